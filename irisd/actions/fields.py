"""Reading a field before and after an action."""

from typing import Any

from irisd.actions.locate import Purpose
from irisd.actions.stage import Stage
from irisd.actions.watch import Watch
from irisd.browser.refs import Handle
from irisd.browser.world import Gone

Field = dict[str, Any]


async def read_field(stage: Stage, handle: Handle, purpose: Purpose) -> tuple[Handle, Field]:
    """The field that an element is, or labels, or wraps. It becomes the step's element."""
    field = await handle.world.call("readField", {"number": handle.number, "purpose": purpose})
    if field is None:
        raise Gone("the field was replaced")
    stage.element = stage.session.refs.element(handle.world, field["element"])
    return Handle(handle.world, field["element"]["number"]), field


async def read_again(watch: Watch, handle: Handle) -> Field | None:
    """The field after the action, through a re-render if need be. None if it has left."""
    stage = watch.stage
    if not stage.tab.frames.is_current(handle.world):
        return None
    try:
        field: Field | None = await handle.world.call(
            "readField", {"number": handle.number, "heir": True}
        )
    except Gone:
        return None
    return field

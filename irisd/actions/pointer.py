"""The mouse: clicking, hovering, dragging and scrolling."""

from dataclasses import dataclass
from typing import Any

from irisd.actions.locate import Matches, Patience, Purpose, locate
from irisd.actions.stage import Stage
from irisd.actions.watch import Watch
from irisd.actions.words.targets import Target
from irisd.browser import input
from irisd.browser.refs import Handle
from irisd.browser.world import Gone, World
from irisd_protocol.actions import Click, Drag, Hover, Scroll
from irisd_protocol.errors import ActionFailed, NotActionable

_OBSTACLE_SECONDS = 0.8
_PRESSES = 3
_HINTS = {
    "is covered": "Close or wait out what covers it.",
    "is behind": "Answer or close the dialog first.",
    "is disabled": "Something on the page must enable it first, such as a required field.",
    "is not visible": "Open or hover over whatever reveals it.",
}


@dataclass(frozen=True)
class Aim:
    handle: Handle
    point: input.Point


async def aim_at(
    stage: Stage,
    target: Target | str | Handle,
    purpose: Purpose = "click",
    *,
    needs_enabled: bool = True,
) -> Aim:
    """Find an element and a point where the mouse reaches it, waiting out what is passing."""
    patience = None
    how = {"needsEnabled": needs_enabled}
    has_hovered = False
    while True:
        matches = None if isinstance(target, Handle) else await locate(stage, target, purpose, how)
        handle = matches.handle if matches else target
        assert isinstance(handle, Handle)
        patience = patience or Patience(stage, _OBSTACLE_SECONDS)
        stage.call.doing(f"waiting to reach {stage.element}")
        try:
            answer = (matches and matches.aim) or await handle.world.call(
                "aim", how | {"number": handle.number}
            )
            answer = await _through_frames(stage, handle.world, answer)
        except Gone as error:
            await stage.outlast(error)
            answer = {"isGone": True}
        if "x" in answer and not _is_one_of_several(matches):
            return Aim(handle, (answer["x"], answer["y"]))
        if answer.get("hoverAt") and handle.world.is_main and not has_hovered:
            has_hovered = True
            await input.move(stage.tab, (answer["hoverAt"]["x"], answer["hoverAt"]["y"]))
        may_appear = bool(matches and matches.hidden and matches.expects_more)
        if not await patience.wait(has_cause=answer.get("isChanging", False) or may_appear):
            problem = answer.get("problem", "keeps being replaced, or has left the page")
            hint = next((hint for start, hint in _HINTS.items() if problem.startswith(start)), "")
            ref = stage.element.ref if stage.element else "TARGET"
            raise NotActionable(
                f"{stage.element} {problem}.", hint=f"{hint} See: iris inspect {ref}".strip()
            )


def _is_one_of_several(matches: Matches | None) -> bool:
    """Several hidden elements fitted, and the first has just been revealed: look again."""
    return matches is not None and matches.count > 1


async def _through_frames(stage: Stage, world: World, answer: dict[str, Any]) -> dict[str, Any]:
    frames = stage.tab.frames
    while "x" in answer and not world.is_main:
        frame = await frames.number_in_parent(world)
        world = frames.parent_of(world) or await frames.main()
        answer = await world.call("lift", {"frame": frame, "point": answer})
    return answer


async def press_on(
    watch: Watch,
    target: Target | str | Handle,
    purpose: Purpose = "click",
    how: Click | None = None,
    *,
    expects_change: bool = True,
) -> Handle:
    """Click, and make sure that the click landed there. One that would not is swallowed."""
    stage = watch.stage
    button, count = (how.button or "left", how.count or 1) if how else ("left", 1)
    for _ in range(_PRESSES):
        aim = await aim_at(stage, target, purpose)
        try:
            await watch.begin(aim.handle, guard=True)
        except Gone as error:
            await stage.outlast(error)
            continue
        stage.call.doing(f"clicking {stage.element}, whose handler does not return")
        try:
            await input.click(stage.tab, aim.point, button, count, how.modifiers if how else ())
        except Gone as error:
            await stage.outlast(error)
        await watch.settle(expects_change=expects_change)
        if watch.delivery is None or watch.delivery["landed"]:
            return aim.handle
    landed_on = (watch.delivery or {}).get("on")
    raise NotActionable(
        f"The click did not reach {stage.element}"
        + (f": {landed_on} took its place." if landed_on else "."),
        hint="The page keeps moving or covering it. Wait for it to settle with: iris wait",
    )


async def click(watch: Watch, action: Click) -> None:
    is_plain = action.button in (None, "left") and action.count in (None, 1)
    handle = await press_on(watch, action.selector, "click" if is_plain else "point", action)
    element = watch.stage.element
    is_field = element and element.role in ("textbox", "searchbox", "spinbutton")
    if (
        is_field
        and not watch.has_left_page
        and await handle.world.call("hasFocus", {"number": handle.number})
    ):
        watch.outcome.notes.append("it has the focus")


async def hover(watch: Watch, action: Hover) -> None:
    aim = await aim_at(watch.stage, action.selector, "point", needs_enabled=False)
    await watch.begin(aim.handle)
    await input.move(watch.stage.tab, aim.point)
    await watch.settle(expects_change=True)


async def drag(watch: Watch, action: Drag) -> None:
    stage = watch.stage
    # A drop zone may show only during the drag, but a name that fits nothing fails before it.
    zone = await locate(stage, action.to, "any")
    start = await aim_at(stage, action.selector, "point")
    dragged = stage.element
    if zone.handle == start.handle:
        raise ActionFailed(f"Both targets are {dragged}.", hint="Name another place to drop it.")
    await watch.begin(start.handle)
    async with input.dragging(stage.tab, start.point):
        stage.element = stage.session.refs.element(*zone.found[0])
        answer = await _aim_for_drop(stage, zone.handle)
        stage.element = dragged
        await input.drag_to(stage.tab, answer)
    await watch.settle(expects_change=True)


async def _aim_for_drop(stage: Stage, zone: Handle) -> input.Point:
    """Whatever is being dragged covers the zone, so being in view is enough."""
    centre = await zone.world.call("centre", {"number": zone.number})
    if "problem" in centre:
        raise NotActionable(
            f"{stage.element} {centre['problem']}.", hint="Name another place to drop it."
        )
    x, y, scale = await stage.tab.frames.origin(zone.world)
    return x + centre["x"] * scale, y + centre["y"] * scale


async def scroll(watch: Watch, action: Scroll) -> None:
    stage = watch.stage
    stage.require_page()
    handle = None
    if action.selector:
        matches = await locate(stage, action.selector, "any")
        if matches.hidden:
            raise NotActionable(
                f"{stage.element} is not visible: {matches.hidden}.", hint=_HINTS["is not visible"]
            )
        handle = matches.handle
    direction = action.direction or (None if handle else "down")
    request = {"number": handle and handle.number, "direction": direction, "pixels": action.pixels}
    scrolled = await watch.begin(handle, then=("scroll", request))
    (watch.outcome.notes if scrolled["hasMoved"] else watch.outcome.remarks).append(
        scrolled["sentence"]
    )
    await watch.settle()

"""`inspect`: an element's box, its styles with their sources, and what keeps it from use."""

from irisd.actions.locate import locate
from irisd.actions.stage import Stage
from irisd.actions.summary import shorten
from irisd.browser.cascade import Declaration, winners
from irisd.browser.refs import Handle
from irisd.browser.sources import Sources
from irisd.browser.styles import stylesheets
from irisd.browser.world import Gone
from irisd_protocol.errors import InvalidValue
from irisd_protocol.operations.eyes import Inspection, InspectParams, Style
from irisd_protocol.shapes import Box

_ALWAYS = ("display", "color", "font-size")
# Set on most elements of most pages, and rarely the answer to anything.
_NOISE = (
    "-",
    "transition",
    "box-sizing",
    "user-select",
    "appearance",
    "font-feature",
    "font-variation",
    "tab-size",
)
_MOST_STYLES = 40


async def inspect(stage: Stage, params: InspectParams) -> Inspection:
    handle = (await locate(stage, params.target, "any")).handle
    state = await handle.world.call("inspect", {"number": handle.number})
    if state is None or stage.element is None:
        raise Gone("the element was replaced")
    (box,) = await stage.tab.frames.in_viewport(handle.world, [state["box"]])
    reasons = [*([state["hidden"]] if state["hidden"] else []), *state["found"]]
    is_off_screen = not state["hidden"] and not state["isInView"]
    return Inspection(
        element=stage.element,
        box=Box(**{side: round(value, 1) for side, value in box}),
        visible=not state["hidden"],
        clickable=not reasons,
        reasons=reasons,
        styles=await _styles(stage, handle, params.properties),
        notices=["It is outside the viewport; an action scrolls to it."] * is_off_screen,
    )


async def _styles(stage: Stage, handle: Handle, asked: list[str]) -> list[Style]:
    sources = Sources(stage.session, stage.call.workspace)
    async with stylesheets(handle.world.channel, sources) as sheets:
        won = winners(await sheets.matched(handle.world, f"iris.held({handle.number})"))
        chosen = {name: _declaration_of(name, won) for name in asked} or _that_matter(won)
        values = await handle.world.call(
            "computed", {"number": handle.number, "names": list(chosen)}
        )
        styles = []
        for (name, declaration), value in zip(chosen.items(), values, strict=True):
            if value is None and asked:
                raise InvalidValue(
                    f"{name!r} is not a CSS property.", hint="Write it as in CSS: background-color."
                )
            style = Style(name=name, value=shorten(value or "", 120))
            if declaration:
                style.declared = shorten(f"{declaration.name}: {declaration.value}", 120)
                style.rule = (
                    "browser default" if declaration.is_default else shorten(declaration.rule, 120)
                )
                style.inherited = declaration.is_inherited
                style.source = await sheets.source_of(declaration)
            styles.append(style)
    return styles


def _declaration_of(name: str, won: dict[str, Declaration]) -> Declaration | None:
    return won.get(name) or next((each for each in won.values() if each.name == name), None)


def _that_matter(won: dict[str, Declaration]) -> dict[str, Declaration | None]:
    """What the author's rules set, under the name that they used, and a few basics."""
    chosen = {name: won.get(name) for name in _ALWAYS}
    for declaration in won.values():
        if not declaration.is_default and not declaration.name.startswith(_NOISE):
            chosen[declaration.name] = chosen.get(declaration.name) or declaration
    return dict(list(chosen.items())[:_MOST_STYLES])

"""The mouse, the keyboard and fields, as Playwright's statements."""

import re

from irisd.actions.words.keys import parse_chord
from irisd.flows.export.locators import Located
from irisd.flows.export.scene import Scene
from irisd.flows.export.script import Code, call, literal, with_secrets
from irisd_protocol.actions import Action, Check, Click, Drag, Fill, Hover, Press, Scroll, Select

_SCROLLED = re.compile(r"(\S+) (?:scrolled to|can scroll no further)")


async def statements(scene: Scene, action: Action) -> list[str]:
    """Each is to be awaited."""
    match action:
        case Click():
            is_double = action.count == 2
            how = {
                "button": None if action.button == "left" else action.button,
                "click_count": action.count if action.count == 3 else None,
                "modifiers": action.modifiers or None,
            }
            target = await scene.code(action.selector)
            return [call(target, "dblclick" if is_double else "click", **how)]
        case Hover():
            return [call(await scene.code(action.selector), "hover")]
        case Drag():
            zone = Code(await scene.code(action.to))
            return [call(await scene.code(action.selector), "dragTo", zone, steps=6)]
        case Press():
            keys = (
                await scene.code(action.selector) if action.selector else f"{scene.page}.keyboard"
            )
            return [call(keys, "press", parse_chord(action.key) or action.key)]
        case Check():
            return _tick(scene, await scene.target(action.selector, "check"), action.type)
        case Fill():
            return await _fill(scene, action)
        case Select():
            return await _select(scene, action)
        case Scroll():
            return [await _scroll(scene, action)]
    raise AssertionError(f"{action.type} is no input")


def _tick(scene: Scene, box: Located, verb: str) -> list[str]:
    was, code = box.field["checked"], box.chain.code(scene.page)
    wanted = was is not True if verb == "toggle" else verb == "check"
    has_left = "it has left the page" in scene.result.effect.notes
    is_box = box.field["element"]["role"] != "button"
    if is_box and box.is_clickable and not has_left and verb != "toggle":
        return [call(code, verb)]
    if was is wanted:
        return []
    return [call(code, "click") if box.is_clickable else call(code, "dispatchEvent", "click")]


async def _fill(scene: Scene, action: Fill) -> list[str]:
    target = await scene.target(action.selector, "fill")
    field, code = target.field, target.chain.code(scene.page)
    held = scene.result.effect.value
    if field["checked"] is not None:
        return _tick(scene, target, "check" if held == "checked" else "uncheck")
    if field["mode"] == "none" and field["number"] is not None:
        key = "ArrowUp" if float(held or 0) > field["number"] else "ArrowDown"
        value = call(code, "getAttribute", "aria-valuenow")
        reading = f"await {call(code, 'press', key)}; return {value};"
        polled = f"expect.poll(async () => {{ {reading} }}, {{ intervals: [0] }})"
        return [call(polled, "toBe", held)] * (float(held or 0) != field["number"])
    if field["mode"] in ("select", "none"):
        return await _select(scene, Select(selector=action.selector, options=[action.text]))
    is_reformatted = field["mode"] == "set" and held is not None
    return [call(code, "fill", with_secrets(held if held and is_reformatted else action.text))]


async def _select(scene: Scene, action: Select) -> list[str]:
    group = await scene.target(action.selector, "choose") if action.selector else None
    if group and group.field["mode"] == "select":
        return [await _select_native(scene, group)]
    lines = []
    for option in action.options:
        if group and not group.field["isExpanded"]:
            opens = group.field["opensList"] or group.field["isPressable"]
            lines += [call(group.chain.code(scene.page), "click")] * bool(opens)
        if group and group.field["mode"] == "type" and not group.field["isReadOnly"]:
            lines.append(call(group.chain.code(scene.page), "fill", option))
        lines += await _pick(scene, option, is_last=option == action.options[-1])
    return lines


async def _pick(scene: Scene, option: str, *, is_last: bool) -> list[str]:
    found, chosen = scene.found.get(option.strip()), scene.result.element
    is_namesake = (
        found and chosen and is_last and scene.stage.session.refs.name(found.handle) != chosen.ref
    )
    if found is None or is_namesake:
        role, name = (chosen.role, chosen.name) if chosen and is_last else ("option", option)
        by_role = call(scene.page, "getByRole", role, name=name, exact=True)
        by_text = call(scene.page, "getByText", name, exact=True) + ".last()"
        return [call(by_text if role == "generic" else by_role, "click")]
    if found.field["mode"] == "select":
        return [await _select_native(scene, found)]
    if found.field["checked"] is not None and not found.field["element"]["role"].startswith("menu"):
        return _tick(scene, found, "check")
    return [call(found.chain.code(scene.page), "click")]


async def _select_native(scene: Scene, select: Located) -> str:
    labels: object = {"label": scene.result.effect.value or ""}
    if select.field["isMultiple"]:
        chosen = select.chain.then("locator", "option:checked").on(scene.stage.tab.page)
        labels = [{"label": text.strip()} for text in await chosen.all_text_contents()]
    return call(select.chain.code(scene.page), "selectOption", labels)


async def _scroll(scene: Scene, action: Scroll) -> str:
    if action.selector and not action.direction:
        return call(await scene.code(action.selector), "scrollIntoViewIfNeeded")
    direction = action.direction or "down"
    is_sideways = direction in ("left", "right")
    screen = f"pane.client{'Width' if is_sideways else 'Height'} * 0.85"
    distance = "pane.scrollHeight" if direction in ("top", "bottom") else action.pixels or screen
    by = Code(f"{'-' * (direction in ('up', 'left', 'top'))}{distance}")
    # The effect names the element that really scrolled, unless that is the page.
    named = next(filter(None, map(_SCROLLED.match, scene.result.effect.notes)), None)
    pane = call(scene.page, "locator", named[1]) + ".first()" if named else None
    if action.selector and not (named and "#" in named[1]):
        pane = await scene.code(action.selector)
    moving = Code(f"(pane) => pane.scrollBy({literal({'left' if is_sideways else 'top': by})})")
    return call(pane or call(scene.page, "locator", "html"), "evaluate", moving)

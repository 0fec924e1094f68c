"""The keyboard: filling fields and pressing keys."""

import re

from irisd.actions import choices, values
from irisd.actions.fields import Field, read_again, read_field
from irisd.actions.locate import locate, look_for
from irisd.actions.pointer import aim_at
from irisd.actions.stage import Stage
from irisd.actions.summary import shorten
from irisd.actions.watch import Watch
from irisd.actions.words.grammar import FOCUSED_FIELD
from irisd.actions.words.keys import parse_chord
from irisd.browser import input
from irisd.browser.policy import origin_of
from irisd.browser.refs import Handle
from irisd.secrets import REFERENCE, has_reference, reveal
from irisd_protocol.actions import Check, Fill, Press, Select
from irisd_protocol.errors import ActionFailed, Blocked, InvalidValue, NotActionable

HIDDEN_VALUE = "••••"
_TICKS = {"on": True, "true": True, "yes": True, "checked": True} | dict.fromkeys(
    ("off", "false", "no", "unchecked"), False
)
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
_MOST_ARROW_PRESSES = 200
_LONGEST_RETYPED = 100
_OTHER_COMMANDS = {"checkbox": "check", "radio": "check", "file": "upload"}


async def fill(watch: Watch, action: Fill) -> None:
    stage = watch.stage
    target = action.selector
    if target == FOCUSED_FIELD and not (await look_for(stage, target, "fill")).count:
        target = "the text field"
    ticked = _TICKS.get(action.text.lower())
    if (
        ticked is not None
        and not (await look_for(stage, target, "fill")).is_sure
        and (await look_for(stage, target, "check")).is_sure
    ):
        await choices.check(watch, Check(type="check" if ticked else "uncheck", selector=target))
        return
    aim = await aim_at(stage, target, "fill")
    handle, field = await read_field(stage, aim.handle, "fill")
    if field["isPassword"] and not has_reference(action.text) and action.text:
        stage.passwords.append(action.text)
    is_list = field["mode"] == "select" or (
        field["mode"] == "none" and field["element"]["role"] == "combobox"
    )
    if is_list and not has_reference(action.text):
        await choices.select(
            watch, Select(selector=stage.session.refs.name(handle), options=[action.text])
        )
        return
    if field["mode"] == "none" and field["element"]["role"] in ("slider", "spinbutton"):
        await _step_to(watch, handle, field, action.text)
        return
    _require_editable(stage, field)
    text = _revealed(stage, action.text, field)
    if field["type"] == "number" and text and not _NUMBER.fullmatch(text.strip()):
        raise ActionFailed(
            f'{stage.element} takes only a number, and still holds "{field["value"]}".',
            hint="Give it digits, with a point for decimals.",
        )
    if field["mode"] == "set":
        text = values.in_input_format(field["type"], text)
        await _set(watch, handle, field, text)
    else:
        await _type(watch, handle, field, text)
    after = await _read_back(watch, handle)
    # Some masks build their value from key events, and ignore text that arrives whole.
    is_short = field["mode"] == "type" and 0 < len(text) <= min(
        _LONGEST_RETYPED, field["maxLength"] or 999
    )
    if (
        after
        and not after.get("isGone")
        and not values.is_kept(text, after["value"])
        and is_short
        and "\n" not in text
    ):
        await _type(watch, handle, after, text, key_by_key=True)
        after = await _read_back(watch, handle)
    _verify(watch, action, field, text, after)


def _require_editable(stage: Stage, field: Field) -> None:
    if field["isDisabled"] or field["isReadOnly"]:
        state = "disabled" if field["isDisabled"] else "read-only (readonly)"
        raise NotActionable(
            f"{stage.element} is {state}, so its value was left alone.",
            hint="The page must make it editable first, or offers a picker to click.",
        )
    if field["mode"] not in ("type", "set"):
        command = _OTHER_COMMANDS.get(
            field["type"], "select" if field["mode"] == "select" else "click"
        )
        raise NotActionable(f"{stage.element} takes no text.", hint=f"Try: iris {command}")


def _revealed(stage: Stage, text: str, field: Field) -> str:
    if not has_reference(text):
        return text
    origin = origin_of(field["origin"])
    if stage.secret_origin is not None and origin != stage.secret_origin:
        raise Blocked(
            f"Secrets are pinned to {stage.secret_origin}, and this field is on {origin}.",
            hint="Start a new run on that origin if you trust it.",
        )
    return reveal(text, stage.call.settings.secrets, stage.session.masker)


async def _set(watch: Watch, handle: Handle, field: Field, text: str) -> None:
    request = {"number": handle.number, "value": text}
    refused = await watch.begin(handle, owns_value=True, then=("setValue", request))
    if refused:
        allowed = values.FORMATS.get(field["type"]) or (
            f"{refused['min'] or 0} to {refused['max'] or 100}, in steps of {refused['step'] or 1}"
        )
        raise ActionFailed(
            f'{watch.stage.element} does not take "{shorten(text, 60)}", and still holds '
            f'"{field["value"]}".',
            hint=f"It takes {allowed}.",
        )
    await watch.settle()


async def _step_to(watch: Watch, handle: Handle, field: Field, text: str) -> None:
    """A slider that the page draws itself is moved with the arrow keys."""
    element = watch.stage.element
    wanted = values.in_input_format("range", text)
    if not _NUMBER.fullmatch(wanted) or field["number"] is None:
        raise NotActionable(f"{element} takes only a number.", hint="Move it with: iris press")
    has_focus = await watch.begin(handle, then=("focus", {"number": handle.number}))
    now, distance = field["number"], float("inf")
    for _ in range(_MOST_ARROW_PRESSES * has_focus):
        if not 0 < abs(now - float(wanted)) < distance:
            break
        distance = abs(now - float(wanted))
        await input.press(watch.stage.tab, "ArrowUp" if now < float(wanted) else "ArrowDown")
        now = (await read_again(watch, handle) or field)["number"]
    await watch.settle()
    watch.outcome.value, watch.outcome.value_changed = f"{now:g}", now != field["number"]
    if now != float(wanted):
        raise ActionFailed(
            f'{element} holds "{now:g}", not "{wanted}".',
            hint="The arrow keys do not bring it there.",
        )


async def _type(
    watch: Watch, handle: Handle, field: Field, text: str, *, key_by_key: bool = False
) -> None:
    stage = watch.stage
    request = {"number": handle.number, "selectAll": True}
    if not await watch.begin(handle, owns_value=True, then=("focus", request)):
        await watch.settle()
        raise NotActionable(
            f"{stage.element} does not keep the focus, so nothing was typed.",
            hint="It may have opened another field. See: iris snapshot",
        )
    stage.call.doing(f"typing into {stage.element}, whose handler does not return")
    if field["value"] and (key_by_key or not text):
        await input.press(stage.tab, "Backspace")
    if text:
        await (input.type_keys if key_by_key else input.insert_text)(stage.tab, text)
    await watch.settle()


async def _read_back(watch: Watch, handle: Handle) -> Field | None:
    """For a field that has left the page, what it held as it went."""
    field = await read_again(watch, handle)
    if field is None and watch.stage.tab.frames.is_current(handle.world):
        last = await handle.world.call("lastValue", {"number": handle.number})
        return None if last is None else {"value": last, "isGone": True}
    return field


def _verify(watch: Watch, action: Fill, before: Field, text: str, after: Field | None) -> None:
    stage, outcome = watch.stage, watch.outcome
    if after is None or after.get("isGone"):
        outcome.remarks.append("the field has left the page")
    if after is None:
        return
    held: str = after["value"]
    secret = REFERENCE.search(action.text)
    if secret and held != text and len(held) >= 3 and held != before["value"]:
        stage.session.masker.remember(secret[1], held)  # cut short or reformatted, it is one still
    is_hidden = bool(secret or before["isPassword"])
    # Nobody sees a hidden value, so only the regrouping of its digits is let pass.
    is_regrouped = (
        text.isdecimal() and not before["isPassword"] and re.sub(r"[ -]", "", held) == text
    )
    is_kept = (held == text or is_regrouped) if is_hidden else values.is_kept(text, held)
    is_kept = is_kept or (before["type"] == "range" and float(held) == float(text))
    outcome.value = (
        held if not (is_hidden and held) else action.text if secret and is_kept else HIDDEN_VALUE
    )
    outcome.value_changed = held != before["value"]
    if is_kept:
        return
    holds = (
        f"another value: {len(held)} characters, for the {len(text)} given"
        if is_hidden
        else f'"{shorten(held, 200)}", not "{shorten(text, 200)}"'
    )
    is_cut = before["maxLength"] and len(text) > before["maxLength"]
    raise ActionFailed(
        f"{stage.element} holds {holds}"
        + (f" (maxlength={before['maxLength']})." if is_cut else "."),
        hint="Give it a shorter value."
        if is_cut
        else "The page changed or refused what was typed.",
    )


async def press(watch: Watch, action: Press) -> None:
    stage = watch.stage
    stage.require_page()
    chord = parse_chord(action.key) or action.key
    if not chord.replace("+", "").isalnum() and parse_chord(action.key) is None:
        raise InvalidValue(
            f"{action.key!r} is not a key.",
            hint="Try Enter, Tab or Ctrl+K. Text goes in: iris fill",
        )
    if action.selector:
        matches = await locate(stage, action.selector, "any")
        aim = await aim_at(stage, matches.handle)
        handle, _ = await read_field(stage, aim.handle, "fill")
        if not await watch.begin(handle, then=("focus", {"number": handle.number})):
            raise NotActionable(
                f"{stage.element} cannot take the focus.", hint="Name a field or a button."
            )
    else:
        await watch.begin()
    stage.call.doing(f"pressing {chord}, whose handler does not return")
    await input.press(stage.tab, chord)
    await watch.settle(expects_change=True)

"""Keys and chords, as people write them."""

import re

_MODIFIERS = {
    "ctrl": "Control",
    "control": "Control",
    "alt": "Alt",
    "option": "Alt",
    "shift": "Shift",
    "meta": "Meta",
    "cmd": "Meta",
    "command": "Meta",
    "mod": "ControlOrMeta",
    "controlormeta": "ControlOrMeta",
}
_ARROWS = {side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")}
_ONLY_KEYS = {
    **{name.lower(): name for name in ("Enter", "Tab", "Escape", "Backspace", "Space")},
    **{name.lower(): name for name in ("PageUp", "PageDown", *(f"F{n}" for n in range(1, 13)))},
    **{f"arrow{side}": key for side, key in _ARROWS.items()},
    **{f"{side}arrow": key for side, key in _ARROWS.items()},
    "esc": "Escape",
    "spacebar": "Space",
}
# A page may have a button of the same name.
_ALSO_NAMES = {
    **{name.lower(): name for name in ("Delete", "Home", "End", "Insert")},
    **_ARROWS,
    **_MODIFIERS,
    "del": "Delete",
    "return": "Enter",
}


def parse_chord(text: str) -> str | None:
    """The chord in Playwright's spelling, or None if the text is not one."""
    modifiers = []
    rest = text.strip() or "space"
    while (held := re.fullmatch(r"([A-Za-z]+)(?:\s*[+-]\s*|\s+)(.+)", rest)) and held[
        1
    ].lower() in _MODIFIERS:
        modifiers.append(_MODIFIERS[held[1].lower()])
        rest = held[2]
    name = re.sub(r"[\s_-]", "", rest.lower())
    key = _ONLY_KEYS.get(name) or _ALSO_NAMES.get(name)
    if not key and len(rest) == 1 and rest.isascii():
        key = rest.upper() if "Shift" in modifiers else rest.lower() if modifiers else rest
    return "+".join([*modifiers, key]) if key else None


def is_only_a_key(text: str) -> bool:
    chord = parse_chord(text)
    is_combination = chord is not None and "+" in chord[:-1]
    return is_combination or re.sub(r"[\s_-]", "", text.lower()) in _ONLY_KEYS

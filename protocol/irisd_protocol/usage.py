"""How a catalogue entry is spelt in `--help` and in the reference."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def synopsis(name: str, command: dict[str, Any]) -> str:
    words = ["iris", name]
    for parameter in command["parameters"]:
        if "flag" not in parameter:
            label = option_label(parameter)
            words.append(label if parameter.get("required") else f"[{label}]")
    return " ".join([*words, "[options]"])


def option_label(parameter: dict[str, Any]) -> str:
    label = parameter["label"] + ("..." if parameter.get("many") else "")
    if "flag" not in parameter:
        return str(label)
    flag = (f"-{parameter['short']}, " if "short" in parameter else "") + f"--{parameter['flag']}"
    return flag if parameter["type"] == "boolean" else f"{flag} {label}"

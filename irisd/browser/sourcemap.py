"""Source maps, version 3: from a place in generated code to the line that was written."""

import json
import string
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

_DIGITS = {
    character: value
    for value, character in enumerate(
        string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    )
}


@dataclass(frozen=True)
class Original:
    url: str
    line: int  # from 0
    text: str | None


def look_up(map_text: str, map_url: str, line: int, column: int) -> Original | None:
    """None if the map is broken, or has nothing for that place."""
    try:
        return _look_up(json.loads(map_text.removeprefix(")]}'")), map_url, line, column)
    except (ValueError, KeyError, IndexError, TypeError, AttributeError):
        return None


def _look_up(data: dict[str, Any], map_url: str, line: int, column: int) -> Original | None:
    for section in reversed(data.get("sections", [])):
        top, left = section["offset"]["line"], section["offset"]["column"]
        if (top, left) <= (line, column):
            return _look_up(section["map"], map_url, line - top, column - left * (top == line))
    source = source_line = 0
    found = None
    for number, segments in enumerate(data["mappings"].split(";", line + 1)[: line + 1]):
        generated = 0
        for segment in filter(None, segments.split(",")):
            fields = _decode(segment)
            generated += fields[0]
            if number == line and generated > column and found:
                break
            if len(fields) >= 4:
                source, source_line = source + fields[1], source_line + fields[2]
                found = (source, source_line) if number == line else None
    if found is None or data["mappings"].count(";") < line:
        return None
    root = data.get("sourceRoot") or ""
    name = (root.rstrip("/") + "/" if root else "") + data["sources"][found[0]]
    texts = data.get("sourcesContent") or []
    text = texts[found[0]] if found[0] < len(texts) else None
    return Original(urljoin(map_url, name), found[1], text)


def _decode(segment: str) -> list[int]:
    """Base64 VLQ: five bits a digit, low bits first, with the sign in the lowest."""
    values, value, shift = [], 0, 0
    for character in segment:
        digit = _DIGITS[character]
        value |= (digit & 31) << shift
        shift += 5
        if not digit & 32:
            values.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return values

"""Writing to a terminal. Text from a page must never act as a control sequence there."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_UNSAFE = (
    *range(9),
    *range(11, 32),
    *range(127, 160),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
)
_ESCAPED = {point: f"\\u{point:04x}" for point in _UNSAFE}


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        can_colour = stream.isatty() and os.environ.get("TERM") != "dumb"
        is_forced = os.environ.get("FORCE_COLOR", "0") != "0"
        self._colours = (can_colour or is_forced) and not os.environ.get("NO_COLOR")

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Each part is text, or text and a style. A line break in one is indented under it."""
        self._stream.write("".join(map(self._paint, parts)).replace("\n", "\n    ") + "\n")

    def block(self, text: str) -> None:
        self._stream.write(safe(text) + "\n")

    def _paint(self, part: str | tuple[str, str]) -> str:
        if isinstance(part, str):
            return safe(part)
        text, style = part
        return f"\x1b[{_CODES[style]}m{safe(text)}\x1b[0m" if self._colours and text else safe(text)


def is_utf8(stream: TextIO) -> bool:
    return stream.encoding.lower().replace("-", "") == "utf8"


def safe(text: str) -> str:
    return text.translate(_ESCAPED)


def show_progress(message: str) -> None:
    """One line on a terminal, which the next replaces. An empty one clears it."""
    sys.stderr.write("\r\x1b[K" + (f"… {safe(message)[:70].splitlines()[0]}" if message else ""))
    sys.stderr.flush()

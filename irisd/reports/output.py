"""Writing a report piece by piece, so that a large one is never held in memory."""

from collections.abc import Iterable
from pathlib import Path

from irisd.workspace import write_atomically


def stream_atomically(path: Path, pieces: Iterable[str]) -> None:
    # UTF-8 has no lone surrogates. They are written as JSON escapes them.
    write_atomically(path, (piece.encode(errors="backslashreplace") for piece in pieces))

"""Finding the project's files by the tail of a URL or a path."""

import os
import time
from collections import defaultdict
from pathlib import Path

from irisd.workspace import Workspace, decode_text

_LARGEST_FILE = 30_000_000
_MOST_CANDIDATES = 20
_LISTING_SECONDS = 10
_LISTINGS_KEPT = 8
_listings: dict[Path, tuple[float, dict[str, list[str]]]] = {}


class SourceFiles:
    """For one reply. A recent listing is reused for as long as it has what is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._made_at = time.monotonic()

    def ending_like(self, parts: list[str]) -> list[str]:
        """Files with that name, relative to the root, those that share more of the path first."""
        if not parts:
            return []
        root = self.workspace.root
        direct = [
            os.path.relpath(path, root)
            for path in (root.joinpath(*parts), Path("/", *parts))
            if "\0" not in str(path) and os.path.isfile(path) and self.workspace.contains(path)
        ]
        named = self._listing(is_fresh=False).get(parts[-1], [])
        if not (named or direct):
            named = self._listing(is_fresh=True).get(parts[-1], [])
        ranked = sorted({*named, *direct}, key=lambda n: (-shared_tail(n, parts), len(n), n))
        return ranked[:_MOST_CANDIDATES]

    def with_endings(self, endings: tuple[str, ...]) -> list[str]:
        listing = self._listing(is_fresh=True)
        return [path for name in listing if name.endswith(endings) for path in listing[name]]

    def read(self, name: str) -> str | None:
        path = self.workspace.root / name
        return read_source(path) if self.workspace.contains(path) else None

    def _listing(self, *, is_fresh: bool) -> dict[str, list[str]]:
        root = self.workspace.root
        listed_at, listing = _listings.get(root, (float("-inf"), {}))
        if listed_at < self._made_at - (0 if is_fresh else _LISTING_SECONDS):
            listing = defaultdict(list)
            for path in self.workspace.source_files():
                listing[os.path.basename(path)].append(path)
            if len(_listings) >= _LISTINGS_KEPT:
                _listings.clear()
            _listings[root] = (time.monotonic(), listing)
        return listing


def shared_tail(name: str, parts: list[str]) -> int:
    pairs = list(zip(reversed(Path(name).parts), reversed(parts), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def shares_path(name: str, parts: list[str]) -> bool:
    """Whether the shorter of the two paths is all there, at the end of the longer."""
    return shared_tail(name, parts) == min(len(parts), len(Path(name).parts))


def read_source(path: Path) -> str | None:
    try:
        is_readable = path.is_file() and path.stat().st_size < _LARGEST_FILE
        return decode_text(path.read_bytes()) if is_readable else None
    except OSError:
        return None

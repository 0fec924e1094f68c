"""The files that were saved, and what each kind of file means for a page."""

import os
from pathlib import Path

from irisd.browser.resources import Resource
from irisd.browser.sources import path_parts
from irisd.look.staleness import CLOCK_SLACK
from irisd.workspace import Workspace

_COMPILED = {".scss", ".sass", ".less", ".styl", ".pcss", ".ts", ".tsx", ".jsx", ".vue", ".svelte"}
_FOR_BROWSERS = {
    *_COMPILED,
    ".css",
    ".js",
    ".mjs",
    ".map",
    ".svg",
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
}
_INERT = {"", ".md", ".txt", ".rst", ".log", ".out", ".lock", ".pyc", ".flow", ".pid", ".jsonl"}
_DATA = {".db", ".sqlite", ".sqlite3", ".db-wal", ".db-shm", ".db-journal"}


def saved_since(workspace: Workspace, moment: float) -> list[Path]:
    saved = []
    for name in workspace.source_files():
        path = os.path.join(workspace.root, name)
        try:
            if os.stat(path).st_ctime > moment - CLOCK_SLACK:
                saved.append(Path(path))
        except OSError:
            continue
    return saved


def is_inert(path: Path) -> bool:
    """Whether no page could look different for it. A database changes with the app's use."""
    is_test = any(
        mark in path.name for mark in (".test.", ".spec.", "test_")
    ) or path.name.endswith(".d.ts")
    return path.suffix in _INERT | _DATA or is_test


def is_built(path: Path, loaded: list[Resource]) -> bool:
    """Whether a build is likely to turn it into something that the page loads."""
    stem = path.name.partition(".")[0]
    names = (path_parts(each.url)[-1] for each in loaded if each.kind in ("Stylesheet", "Script"))
    return path.suffix in _COMPILED or any(name.partition(".")[0] == stem for name in names)


def is_for_servers(path: Path) -> bool:
    return path.suffix not in _FOR_BROWSERS


def may_be_output(path: Path) -> bool:
    return path.suffix in {*_DATA, "", ".txt", ".out", ".json", ".jsonl", ".ndjson"}

"""The files that were saved, and what each kind of file means for a page."""

import os
import re
import time
from pathlib import Path

from irisd.browser.resources import Resource
from irisd.browser.sources import path_parts
from irisd.look.staleness import CLOCK_SLACK, changed_on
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
_OUTPUT_FOLDERS = {"dist", "build", "out", "_site"}
_SERVER_CODE = {".py", ".rb", ".go", ".rs", ".java", ".kt", ".cs", ".ex"}
_SERVER_NAMES = {"server", "routes", "backend"}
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


def is_built(path: Path, loaded: list[Resource], outputs: set[Path], root: Path) -> bool:
    """Whether a build is likely to turn it into something that the page loads."""
    if is_inert(path) or _is_output(path, root):
        return False
    stem = path.name.partition(".")[0]
    names = (path_parts(each.url)[-1] for each in loaded if each.kind in ("Stylesheet", "Script"))
    has_namesake = any(re.split(r"[.-]", name)[0] == stem for name in names)
    has_build = has_namesake or any(_is_output(each, root) for each in outputs)
    return path.suffix in _COMPILED or (has_build and path.suffix in {*_FOR_BROWSERS, ".html"})


def _is_output(path: Path, root: Path) -> bool:
    return not _OUTPUT_FOLDERS.isdisjoint(path.parts[len(root.parts) : -1])


def is_for_servers(path: Path) -> bool:
    return path.suffix not in _FOR_BROWSERS and not is_inert(path)


def is_server_code(path: Path) -> bool:
    is_script = path.suffix in (".js", ".mjs", ".cjs", ".ts") and _SERVER_NAMES & {
        path.stem,
        path.parent.name,
    }
    return (path.suffix in _SERVER_CODE or bool(is_script)) and not is_inert(path)


def latest(paths: list[Path]) -> float:
    """When the last of them was saved. For one that is gone, its folder says."""
    times = (changed_on(path if path.exists() else path.parent) for path in paths)
    return max((moment for moment in times if moment <= time.time() + 1), default=0)


def may_be_output(path: Path) -> bool:
    return path.suffix in {*_DATA, "", ".txt", ".out", ".json", ".jsonl", ".ndjson"}

"""Which of the things that a page has loaded are no longer what its server would give."""

import asyncio
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from irisd.browser.fetch import fetch
from irisd.browser.policy import origin_of
from irisd.browser.resources import Resource
from irisd.browser.session import Session
from irisd.browser.sources import path_parts
from irisd.sourcefiles import SourceFiles
from irisd.workspace import Workspace, decode_text

# A file's time comes from a coarser clock than a request's.
CLOCK_SLACK = 0.01
_FETCH_SECONDS = 3
_MOST_FETCHED = 60
_KEPT = 2000
_SUSPECT_SECONDS = 60
_TOKEN = re.compile(r"[\w+/.=-]{16,}|(?<=value=)\S+|(?<=nonce=)\S+")
_WINDOWS_1252 = {n: bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(128, 160)}


@dataclass
class _Served:
    """What is known of one address."""

    # The file that it has been seen to be a copy of.
    file: Path | None = None
    # Whether it differs each time, as a page with a token in it does, and in more than tokens.
    varies: bool = False
    is_opaque: bool = False
    # The load that was last compared with the file, and the file's time then.
    checked: tuple[Resource, float] | None = None


def changed_on(path: Path) -> float:
    """Infinite for a file that is gone. A copy may keep its old modification time, but not this."""
    try:
        return os.stat(path).st_ctime
    except OSError:
        return float("inf")


class Staleness:
    """A file is quick to check, so the server is asked only for what has no file behind it."""

    def __init__(self) -> None:
        self._known: dict[str, _Served] = {}
        self._saved_at = float("-inf")

    def files(self) -> set[Path]:
        return {served.file for served in self._known.values() if served.file}

    def varies(self, resource: Resource) -> bool:
        return self._known.get(resource.address, _Served()).varies

    async def stale(
        self, session: Session, workspace: Workspace, *, asks_server: bool, saved: list[Path]
    ) -> list[Resource]:
        """Under hot reload, modules are the dev server's business and are left out."""
        tab, files = session.tab, SourceFiles(workspace)
        is_hot, origin = tab.dev_server.is_hot, origin_of(tab.url)
        loaded = [
            each
            for each in tab.resources.loaded()
            if each.method == "GET"
            and (
                origin_of(each.url) == origin
                or urlsplit(each.url).hostname in ("localhost", "127.0.0.1")
            )
            and not (is_hot and each.kind in ("Script", "Document"))
        ]
        if len(self._known) > _KEPT:
            self._known.clear()
        verdicts = await asyncio.gather(*(self._by_file(each, files) for each in loaded))
        stale = [each for each, verdict in zip(loaded, verdicts, strict=True) if verdict]
        names = {path.name for path in saved}
        # Asking for such a page may use up its token, so it takes a recent save to do so.
        self._saved_at = time.monotonic() if saved else self._saved_at
        is_suspect = time.monotonic() - self._saved_at < _SUSPECT_SECONDS
        unsure = [
            each
            for each, verdict in zip(loaded, verdicts, strict=True)
            if verdict is None
            and (is_suspect or not self.varies(each))
            and (path_parts(each.url)[-1] in names or (asks_server and each.kind != "Font"))
        ]
        unsure = sorted(unsure, key=lambda each: each.kind == "Image")[:_MOST_FETCHED]
        answers = await asyncio.gather(*(self._by_server(session, each, files) for each in unsure))
        return stale + [each for each, is_stale in zip(unsure, answers, strict=True) if is_stale]

    async def _by_file(self, resource: Resource, files: SourceFiles) -> bool | None:
        """None if it has no file behind it."""
        is_new = resource.address not in self._known
        served = self._known.setdefault(resource.address, _Served())
        if is_new and resource.url.startswith("file:"):
            served.file = Path(unquote(urlsplit(resource.url).path))
        elif is_new:
            served.file = await _file_holding(await resource.body(), resource, files)
        if served.file is None:
            return None
        saved_on = changed_on(served.file)
        has_failed = resource.status >= 400 or not resource.status
        if has_failed or saved_on == float("inf"):
            return has_failed != (saved_on == float("inf"))
        is_later = not resource.is_cached and resource.started_on > saved_on + CLOCK_SLACK
        if is_later or served.checked == (resource, saved_on):
            return False
        if _is_alike(await resource.body(), await asyncio.to_thread(_read, served.file), resource):
            served.checked = (resource, saved_on)
            return False
        return True

    async def _by_server(self, session: Session, resource: Resource, files: SourceFiles) -> bool:
        served, window = self._known[resource.address], session.window
        now, held = await asyncio.gather(
            fetch(window, resource.address, _FETCH_SECONDS), resource.body()
        )
        if now is None:
            return resource.kind == "Document"  # a reload will say what is wrong
        if not (now.is_ok and 200 <= resource.status < 400):
            return now.is_ok != (200 <= resource.status < 400)
        served.file = await _file_holding(now.body, resource, files)
        if held is None or _is_alike(held, now.body, resource):
            return False
        # A bundle that differs twice in a row is more likely being written just now.
        if served.file is None and resource.kind == "Document" and not served.varies:
            again = await fetch(window, resource.address, _FETCH_SECONDS)
            served.varies = again is not None and again.body != now.body
            served.is_opaque = again is not None and _gist(again.body) != _gist(now.body)
        return not served.varies or (not served.is_opaque and _gist(held) != _gist(now.body))


def _gist(html: bytes) -> str:
    return _TOKEN.sub("", decode_text(html))


async def _file_holding(body: bytes | None, resource: Resource, files: SourceFiles) -> Path | None:
    def find() -> Path | None:
        paths = (
            files.workspace.root / name for name in files.ending_like(path_parts(resource.url))
        )
        twins = [path for path in paths if _is_alike(body, _read(path), resource)]
        # Of a source and its build's copy, there is no telling which one is served.
        return twins[0] if len(twins) == 1 else None

    return await asyncio.to_thread(find) if body else None


def _is_alike(held: bytes | None, served: bytes | None, resource: Resource) -> bool:
    """The browser gives text back as UTF-8 with no BOM, after reading it as it saw fit."""
    if held is None or served is None or held == served:
        return held is not None and held == served
    if resource.kind not in ("Document", "Stylesheet", "Script") and ".svg" not in resource.url:
        return False
    as_windows = served.decode("latin-1").translate(_WINDOWS_1252).encode()
    return decode_text(held) in (decode_text(served), decode_text(as_windows))


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None

"""From a URL and line in the browser to a file and line in the project."""

import asyncio
import base64
import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from irisd.browser import sourcemap
from irisd.browser.fetch import fetch
from irisd.browser.journal import Position
from irisd.browser.policy import origin_of
from irisd.browser.session import Session
from irisd.browser.world import Gone
from irisd.sourcefiles import SourceFiles, read_source, shares_path
from irisd.workspace import Workspace, decode_text
from irisd_protocol.shapes import Source

_MAP_COMMENT = re.compile(r"[#@] sourceMappingURL=([^\s*]+)\s*(?:\*/)?\s*$")
_LIBRARY = re.compile(r"node_modules/|bower_components/|/vendor/|/\.vite/|/@vite/|/@react-refresh")
_FETCH_SECONDS = 2


class Sources:
    """Made for one reply: files change between replies, so nothing is kept longer."""

    def __init__(self, session: Session, workspace: Workspace | None) -> None:
        self._session = session
        self._workspace = workspace
        self.files = SourceFiles(workspace) if workspace else None
        self._texts: dict[str, str | None] = {}
        self._found: dict[Position, Source] = {}

    async def of_stack(self, stack: Sequence[Position]) -> Source | None:
        """The topmost frame that is the project's own code, else the topmost."""
        for position in [at for at in stack if not _LIBRARY.search(at.url)][:3]:
            source = await self.of_position(position)
            if not _LIBRARY.search(source.file):
                return source
        return await self.of_position(stack[0]) if stack else None

    async def locate(self, at: Position, text: str | None, map_url: str | None) -> Source:
        """`text` is the whole of what was served from `at.url`, if it is known."""
        if original := await self.original(at, map_url):
            return original
        return await asyncio.to_thread(self._in_project, at.url, at.line, text)

    async def original(self, at: Position, map_url: str | None) -> Source | None:
        if not map_url:
            return None
        is_inline = map_url.startswith("data:")
        map_url = map_url if is_inline else urljoin(at.url, map_url)
        map_text = _decode_data_url(map_url) if is_inline else await self._fetch(map_url, at.url)
        base = at.url if is_inline else map_url
        found = await asyncio.to_thread(sourcemap.look_up, map_text or "", base, at.line, at.column)
        if found is None:
            return None
        return await asyncio.to_thread(self._in_project, found.url, found.line, found.text)

    async def of_dev_file(self, path: str, line: int, served: str) -> Source:
        """A dev server names the file but may have compiled it, and then the line is not known."""
        on_disk, file = None, Path(path)
        if self._workspace and self._workspace.contains(file):
            on_disk = await asyncio.to_thread(read_source, file)
            path = self._workspace.relative(file)
        is_same = on_disk is not None and _line_of(on_disk, line) == _line_of(served, line)
        return Source(file=path, line=line + 1 if is_same else None)

    async def served_text(self, url: str) -> str | None:
        """What the page really runs, from the browser's memory where it still has it."""
        if url not in self._texts:
            self._texts[url] = None
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_FETCH_SECONDS):
                    self._texts[url] = await self._from_browser(url)
            # A page is never asked for again, as that could repeat what it did.
            if self._texts[url] is None and re.search(
                r"\.([cm]?[jt]sx?|css|vue|svelte)$", urlsplit(url).path
            ):
                self._texts[url] = await self._fetch(url, url)
        return self._texts[url]

    async def of_position(self, at: Position) -> Source:
        if at not in self._found:
            text = await self.served_text(at.url)
            self._found[at] = await self.locate(at, text, map_url_in(text))
        return self._found[at]

    async def _from_browser(self, url: str) -> str | None:
        tab = self._session.tab
        if tab.dialog or tab.loss:
            return None
        if (resource := tab.resources.find(url)) and (text := await resource.text()):
            return text
        for world in await tab.frames.all():
            with contextlib.suppress(Gone):
                request = {"frameId": world.frame_id, "url": url}
                reply = await world.channel.send("Page.getResourceContent", request)
                content: str = reply["content"]
                if content:
                    return (
                        decode_text(base64.b64decode(content))
                        if reply["base64Encoded"]
                        else content
                    )
        return None

    async def _fetch(self, url: str, named_by: str) -> str | None:
        """A script chooses its map's URL, so only the script's own origin is asked."""
        window = self._session.window
        if window.options.policy.refusal(url) or origin_of(url) != origin_of(named_by):
            return None
        if url.startswith("file:"):
            return await asyncio.to_thread(read_source, Path(unquote(urlsplit(url).path)))
        fetched = await fetch(window, url, _FETCH_SECONDS)
        return decode_text(fetched.body) if fetched and fetched.body else None

    def _in_project(self, url: str, line: int, text: str | None) -> Source:
        """A file counts only if that very line is the same in it, or its whole path matches."""
        parts = path_parts(url)
        served = _line_of(text, line) if text else None
        for name in self.files.ending_like(parts) if self.files else []:
            assert self.files
            written = self.files.read(name) or ""
            on_disk = _line_of(written, line)
            if on_disk == served if served else on_disk is not None and shares_path(name, parts):
                return Source(file=name, line=line + 1)
            # A dev server puts lines of its own into the HTML.
            rows = (
                [row.strip() for row in written.split("\n")]
                if served and name.endswith(".html")
                else []
            )
            if shares_path(name, parts) and rows.count(served or "") == 1:
                return Source(file=name, line=rows.index(served or "") + 1)
        return Source(file=re.sub(r"[?#].*", "", url), line=line + 1)


def path_parts(url: str) -> list[str]:
    """The path of the file that a static server would answer a URL with."""
    path = unquote(urlsplit(url).path)
    path += "index.html" if path.endswith("/") else "" if "." in os.path.basename(path) else ".html"
    return [part for part in path.split("/") if part not in ("", ".", "..")]


def map_url_in(text: str | None) -> str | None:
    tail = text[text.rfind("sourceMappingURL=") - 2 :] if text else ""
    comment = _MAP_COMMENT.match(tail)
    return comment[1] if comment else None


def is_library(path: str) -> bool:
    return _LIBRARY.search(path) is not None


def _line_of(text: str, line: int) -> str | None:
    lines = text.split("\n", line + 1)
    return lines[line].strip() if 0 <= line < len(lines) else None


def _decode_data_url(url: str) -> str | None:
    header, _, data = url.partition(",")
    try:
        return base64.b64decode(data).decode() if header.endswith("base64") else unquote(data)
    except ValueError:
        return None

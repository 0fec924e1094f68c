"""Saves, in bursts. A watcher has one thread, which does all of its work with the disk."""

import asyncio
import math
import os
import selectors
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from irisd import log
from irisd.files.bell import Bell
from irisd.files.bursts import QUIET, QUIET_WITHOUT_CLOSE_EVENTS, Burst, Gathering
from irisd.files.scope import Scope
from irisd.files.source import Source
from irisd.files.tree import Tree
from irisd.workspace import Workspace
from irisd_protocol.errors import IrisError, Unavailable

__all__ = ["Burst", "Watcher"]

_MOST_WARNINGS = 20
_LONGEST_SLEEP = 3600.0
_GIT_RECHECK = 0.02


class Watcher:
    def __init__(
        self,
        workspace: Workspace,
        paths: Sequence[str],
        *,
        patterns: Sequence[str] = (),
        ignore: Sequence[str] = (),
        own_output: Sequence[Path] = (),
        debounce_ms: int | None = None,
    ) -> None:
        self.warnings: list[str] = []
        self._make_scope = partial(Scope, workspace, paths, patterns, ignore, own_output)
        self._debounce = (debounce_ms or 0) / 1000
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._news = asyncio.Event()
        self._root = ""
        self._tree: Tree | None = None
        self._failure: IrisError | None = None
        self._has_ended = False

        self._lock = threading.Lock()  # for the rest, which both threads change
        self._bell: Bell | None = None
        self._gathering = Gathering()
        self._waiting_since: float | None = None
        self._is_awaited = False
        self._settled_as_of = -math.inf

    @property
    def has_pending(self) -> bool:
        with self._lock:
            return bool(self._gathering)

    @property
    def watched_folders(self) -> int:
        return self._tree.folder_count if self._tree and not self._has_ended else 0

    async def start(self) -> None:
        """Returns once no later save can be missed."""
        self._loop = asyncio.get_running_loop()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()
        try:
            while self._tree is None:
                await self._wait_for_news()
        except BaseException:
            await self.close()
            raise

    async def next(self) -> Burst:
        """Everything saved since the last burst. Cancelling the call loses nothing."""
        asked_at = time.monotonic()
        self._ring()
        while True:
            with self._lock:
                # An earlier verdict may predate a save that the thread has yet to read.
                if self._settled_as_of >= asked_at and self._gathering:
                    burst = self._gathering.take()
                    self._waiting_since = None
                    break
                self._is_awaited = True
                self._waiting_since = self._waiting_since or asked_at
            await self._wait_for_news()
        return replace(burst, files=tuple(sorted(map(self._name, burst.files))))

    async def close(self) -> None:
        self._stop.set()
        self._ring()
        if self._thread:
            while not self._has_ended:
                self._news.clear()
                await self._news.wait()
            self._thread.join()

    async def _wait_for_news(self) -> None:
        if self._has_ended or self._thread is None:
            raise self._failure or Unavailable("The file watcher is not running.")
        self._news.clear()
        await self._news.wait()

    def _name(self, path: str) -> str:
        return _json_safe(os.path.relpath(path, self._root))

    def _ring(self) -> None:
        with self._lock:
            if self._bell:
                self._bell.ring()

    def _announce(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._news.set)

    def _warn(self, warning: str) -> None:
        warning = _json_safe(warning)
        if warning not in self.warnings and len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(warning)

    def _run(self) -> None:
        try:
            scope = self._make_scope()
            with closing(_open_source()) as source, closing(Bell()) as bell:
                try:
                    with self._lock:
                        self._bell = bell
                    self._listen(self._survey(scope, source), source, bell)
                finally:
                    with self._lock:
                        self._bell = None
        except IrisError as error:
            self._failure = type(error)(_json_safe(error.message), hint=_json_safe(error.hint))
        except OSError as error:
            self._failure = Unavailable(
                _json_safe(f"Files cannot be watched: {error}."),
                hint="Check the folder's permissions and the limit on open files.",
            )
        except Exception as error:
            log.write("error", "the file watcher failed", exception=repr(error))
            self._failure = IrisError(f"The file watcher failed: {error!r}")
        finally:
            self._has_ended = True
            self._announce()

    def _survey(self, scope: Scope, source: Source) -> Tree:
        for warning in scope.warnings:
            self._warn(warning)
        quiet = QUIET if source.tells_of_closing else QUIET_WITHOUT_CLOSE_EVENTS
        self._gathering = Gathering(quiet=quiet, debounce=self._debounce)
        tree = Tree(scope, source, self._warn, self._stop)
        tree.start()
        if not self._stop.is_set():
            self._root, self._tree = scope.root, tree
            self._announce()
        return tree

    def _listen(self, tree: Tree, source: Source, bell: Bell) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(source, selectors.EVENT_READ)
            selector.register(bell, selectors.EVENT_READ)
            while True:
                bell.silence()
                if self._stop.is_set():
                    return
                selector.select(self._catch_up(tree, source))

    def _catch_up(self, tree: Tree, source: Source) -> float | None:
        """Take in what has happened. Returns how long to sleep if nothing more does."""
        # Quiet is only known up to the start of a read, however late this thread gets to run.
        read_at = time.monotonic()
        git_is_busy = tree.repository.is_busy()
        changes = tree.absorb(source.read())
        now = time.monotonic()
        with self._lock:
            for change in changes:
                self._gathering.add(change, now)
            due_at = self._gathering.due_at(self._waiting_since or now, git_is_busy=git_is_busy)
            if due_at is None or due_at > read_at:
                self._settled_as_of = -math.inf
                longest_sleep = _GIT_RECHECK if git_is_busy else _LONGEST_SLEEP
                return None if due_at is None else min(due_at - now, longest_sleep)
            self._settled_as_of = read_at
            if self._is_awaited:
                self._is_awaited = False
                self._announce()
            return None


def _open_source() -> Source:
    if sys.platform == "linux":
        from irisd.files.inotify import Inotify

        return Inotify()
    from irisd.files.portable import Portable

    return Portable()


def _json_safe(text: str) -> str:
    return os.fsencode(text).decode("utf-8", "backslashreplace")

"""A picture of the watched files, which turns the system's notices into changes.

The picture is what tells a `touch` from a `chmod`, names the files of a folder that was moved
away, and makes up for lost events.
"""

import os
import stat
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from irisd.files.bursts import Change, Kind
from irisd.files.gitignore import IGNORE_FILE, Rules
from irisd.files.repository import Repository
from irisd.files.scope import VIRTUALENV_MARK, Scope, View, lineage
from irisd.files.source import Batch, Notice, Source
from irisd_protocol.errors import Unavailable


class _Stamp(NamedTuple):
    modified_ns: int
    size: int
    inode: int


@dataclass
class _Folder:
    view: View
    files: dict[str, _Stamp] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)


class Tree:
    def __init__(
        self, scope: Scope, source: Source, warn: Callable[[str], None], stop: threading.Event
    ) -> None:
        self.repository = Repository.at(scope.root)
        self._scope = scope
        self._source = source
        self._warn = warn
        self._stop = stop
        self._folders: dict[str, _Folder] = {}
        self._lookouts: set[str] = set()
        self._tops_and_above = {step for top in scope.tops for step in lineage(top)}
        self._changes: list[Change] = []
        self._has_started = False

    @property
    def folder_count(self) -> int:
        return len(self._folders)

    def start(self) -> None:
        self._rescan()
        self._changes = []
        self._has_started = True
        if not any(folder.files for folder in self._folders.values()):
            self._warn("No file fits the watched paths yet.")

    def absorb(self, batch: Batch) -> list[Change]:
        if batch.has_gaps or any(map(self._moves_the_ground, batch.notices.items())):
            self._rescan()
        for path, notice in batch.notices.items():
            self._examine(path, notice)
        for path, notice in batch.notices.items():
            if not notice.is_open:
                self._follow_rules(path)
        if batch.has_gaps and not self._changes:
            self._changes.append(Change(self._scope.root, Kind.FOUND))
        changes, self._changes = self._changes, []
        return changes

    def _moves_the_ground(self, heard: tuple[str, Notice]) -> bool:
        path, notice = heard
        git_folders = (self.repository.git_folder, self.repository.info_folder)
        return notice.came_or_went and (path in self._tops_and_above or path in git_folders)

    def _examine(self, path: str, notice: Notice) -> None:
        parent_path, name = os.path.split(path)
        parent = self._folders.get(parent_path)
        if parent is None:
            return
        status = _status(path)
        if path in self._folders:
            if notice.came_or_went:
                self._scan(path)
        elif status and stat.S_ISDIR(status.st_mode):
            self._scan(path)
        if name not in parent.files and not self._scope.reports(parent.view, path):
            return
        before, now = parent.files.get(name), _stamp(status)
        if now is None:
            if parent.files.pop(name, None):
                self._changes.append(Change(path, Kind.DELETED))
            return
        parent.files[name] = now
        if notice.was_written or now != before:
            self._changes.append(Change(path, self._kind_of_save(notice, now), before is None))
        if notice.is_open is False:
            self._changes.append(Change(path, Kind.CLOSED))

    def _kind_of_save(self, notice: Notice, stamp: _Stamp) -> Kind:
        if notice.is_open:
            return Kind.WRITING
        may_be_truncated = stamp.size == 0 and not self._source.tells_of_closing
        return Kind.FOUND if may_be_truncated else Kind.SAVED

    def _follow_rules(self, path: str) -> None:
        """If this file decides what is watched, decide again."""
        folder, name = os.path.split(path)
        if path == self.repository.exclude_file:
            governed = self._scope.root
        elif name in (IGNORE_FILE, VIRTUALENV_MARK):
            governed = folder
        else:
            return
        if governed in self._folders and (status := _status(path) or _status(folder)):
            self._scan(governed, news_since_ns=status.st_ctime_ns)

    def _rescan(self) -> None:
        self.repository = Repository.at(self._scope.root)
        while True:
            self._post_lookouts(self._wanted_lookouts())
            for top in self._scope.tops:
                self._scan(top)
            if self._lookouts == self._wanted_lookouts():  # or a folder came or went meanwhile
                return

    def _post_lookouts(self, wanted: set[str]) -> None:
        for folder in self._lookouts - wanted:
            self._source.unwatch(folder)
        self._lookouts = wanted
        for folder in wanted:
            with suppress(OSError):
                self._watch(self._source.keep_an_eye_on, folder)

    def _wanted_lookouts(self) -> set[str]:
        """Git's own folders, and the places where a top would be seen to go or come back."""
        wanted: set[str] = set()
        for top in self._scope.tops:
            above = [folder for folder in lineage(top)[1:] if os.path.isdir(folder)]
            levels = int(self._source.needs_parent_watched) + int(not os.path.isdir(top))
            wanted.update(above[:levels])
        git_folders = (self.repository.git_folder, self.repository.info_folder)
        return wanted.union(filter(os.path.isdir, git_folders))

    def _scan(self, start: str, news_since_ns: int = 0) -> None:
        """Bring a subtree up to date. Unknown files older than `news_since_ns` are no news."""
        waiting = [start]
        while waiting and not self._stop.is_set():
            path = waiting.pop()
            status = _status(path)
            if not (status and stat.S_ISDIR(status.st_mode)):
                self._forget(path, Kind.DELETED)
            elif (inherited := self._inherited_view(path)) is None:
                self._forget(path, Kind.DISOWNED)
            else:
                waiting += self._scan_folder(path, inherited, news_since_ns)

    def _inherited_view(self, path: str) -> View | None:
        if path in self._scope.tops:
            return View(Rules())
        parent = self._folders.get(os.path.dirname(path))
        return self._scope.descend(parent.view, path) if parent else None

    def _scan_folder(self, path: str, inherited: View, news_since_ns: int) -> set[str]:
        """Returns the folders in it, past and present."""
        try:
            self._watch(self._source.watch, path)  # first, so that nothing falls in between
            with os.scandir(path) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except (FileNotFoundError, NotADirectoryError):
            self._forget(path, Kind.DELETED)
            return set()
        except OSError as error:
            if not self._has_started and path in self._scope.tops:
                raise
            self._warn(f"{path} is not watched: {error.strerror}.")
            self._forget(path, Kind.DISOWNED)
            return set()
        view = self._scope.enter(inherited, path, self.repository)
        folder = self._folders.setdefault(path, _Folder(view))
        folder.view = view
        if path not in self._scope.tops:
            self._folders[os.path.dirname(path)].folders.add(path)
        for name in folder.files.keys() | {name for name in entries if not entries[name]}:
            self._compare(folder, os.path.join(path, name), news_since_ns)
        return folder.folders | {os.path.join(path, name) for name in entries if entries[name]}

    def _compare(self, folder: _Folder, path: str, news_since_ns: int) -> None:
        name = os.path.basename(path)
        is_reported = self._scope.reports(folder.view, path)
        status = _status(path) if is_reported else None
        before, now = folder.files.pop(name, None), _stamp(status)
        if status and now:
            folder.files[name] = now
            is_news = now != before if before else status.st_ctime_ns >= news_since_ns
            if is_news and self._has_started:
                self._changes.append(Change(path, Kind.FOUND, before is None))
        elif before:
            self._changes.append(Change(path, Kind.DELETED if is_reported else Kind.DISOWNED))

    def _forget(self, start: str, kind: Kind) -> None:
        if parent := self._folders.get(os.path.dirname(start)):
            parent.folders.discard(start)
        waiting = [start]
        while waiting:
            path = waiting.pop()
            if path not in self._lookouts:
                self._source.unwatch(path)
            if folder := self._folders.pop(path, None):
                self._changes += [Change(os.path.join(path, name), kind) for name in folder.files]
                waiting += folder.folders

    def _watch(self, watch: Callable[[str], None], folder: str) -> None:
        """Once running, it is better to go on with the watches that there are."""
        try:
            watch(folder)
        except Unavailable as error:
            if not self._has_started:
                raise
            self._warn(f"{error.message} Saves in new folders are missed. {error.hint}")


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _stamp(status: os.stat_result | None) -> _Stamp | None:
    if status and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
        return _Stamp(status.st_mtime_ns, status.st_size, status.st_ino)
    return None

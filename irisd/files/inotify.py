"""Linux's inotify, with one instance for any number of folders.

watchdog's own binding either walks into every folder or spends a thread on each, and it holds
renames back.
"""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterator

from irisd.files.source import Batch, Notice
from irisd_protocol.errors import Unavailable

_MODIFY = 0x2
_ATTRIB = 0x4
_CLOSE_WRITE = 0x8
_MOVED_FROM = 0x40
_MOVED_TO = 0x80
_CREATE = 0x100
_DELETE = 0x200
_DELETE_SELF = 0x400
_MOVE_SELF = 0x800
_UNMOUNT = 0x2000
_OVERFLOW = 0x4000
_ONLY_DIR = 0x1000000
_DONT_FOLLOW = 0x2000000
_EXCL_UNLINK = 0x4000000

_WENT = _MOVED_FROM | _DELETE | _DELETE_SELF | _MOVE_SELF | _UNMOUNT
_CAME = _MOVED_TO | _CREATE
_LIGHT_MASK = _CAME | _WENT | _CLOSE_WRITE | _ONLY_DIR | _DONT_FOLLOW | _EXCL_UNLINK
_FULL_MASK = _LIGHT_MASK | _MODIFY | _ATTRIB

_HEADER = struct.Struct("iIII")
_READ_BYTES = 65_536
_MOST_READS_PER_BATCH = 32

_libc = ctypes.CDLL(None, use_errno=True)


class Inotify:
    tells_of_closing = True
    # A deleted folder says nothing of itself while it is some process's working directory.
    needs_parent_watched = True

    def __init__(self) -> None:
        self._descriptor: int = _libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise Unavailable(
                f"The system refused another file watcher: {os.strerror(ctypes.get_errno())}.",
                hint="Stop other watchers, or raise the limit: "
                "sudo sysctl fs.inotify.max_user_instances=1024",
            )
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}

    def fileno(self) -> int:
        return self._descriptor

    def read(self) -> Batch:
        batch = Batch()
        for watch, mask, name in self._events():
            if mask & _OVERFLOW:
                batch.has_gaps = True
            elif folder := self._folders.get(watch):
                path = os.path.join(folder, name) if name else folder
                _record(batch.about(path), path, mask)
        return batch

    def watch(self, folder: str) -> None:
        self._add(folder, _FULL_MASK)

    def keep_an_eye_on(self, folder: str) -> None:
        self._add(folder, _LIGHT_MASK)

    def unwatch(self, folder: str) -> None:
        if (watch := self._watches.pop(folder, None)) is not None:
            del self._folders[watch]
            _libc.inotify_rm_watch(self._descriptor, watch)

    def close(self) -> None:
        os.close(self._descriptor)

    def _add(self, folder: str, mask: int) -> None:
        watch = _libc.inotify_add_watch(self._descriptor, os.fsencode(folder), mask)
        if watch < 0:
            code = ctypes.get_errno()
            if code == errno.ENOSPC:
                raise Unavailable(
                    "The system's limit on watched folders was reached.",
                    hint="Watch fewer folders, or raise the limit: "
                    "sudo sysctl fs.inotify.max_user_watches=524288",
                )
            raise OSError(code, os.strerror(code), folder)
        if self._watches.get(folder) == watch:
            return
        self.unwatch(folder)
        if former_path := self._folders.get(watch):  # a watch follows its folder through a move
            del self._watches[former_path]
        self._folders[watch] = folder
        self._watches[folder] = watch

    def _events(self) -> Iterator[tuple[int, int, str]]:
        for _ in range(_MOST_READS_PER_BATCH):
            try:
                data = os.read(self._descriptor, _READ_BYTES)
            except BlockingIOError:
                return
            end = 0
            while end < len(data):
                watch, mask, _cookie, length = _HEADER.unpack_from(data, end)
                start = end + _HEADER.size
                end = start + length
                yield watch, mask, os.fsdecode(data[start:end].rstrip(b"\0"))


def _record(notice: Notice, path: str, mask: int) -> None:
    if mask & (_CAME | _WENT):
        notice.came_or_went = True
    if mask & (_CAME | _MODIFY):
        notice.was_written = True
    if mask & _MODIFY:
        notice.is_open = True
    elif mask & _CREATE:
        notice.is_open = _was_made_by_opening(path)
    elif mask & (_CLOSE_WRITE | _MOVED_TO | _WENT):
        notice.is_open = False


def _was_made_by_opening(path: str) -> bool:
    """No close will follow the making of a link."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1

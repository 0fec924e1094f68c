"""Events through watchdog, for macOS, where one stream covers a whole tree at no cost."""

import os
import threading
from contextlib import suppress

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from irisd.files.bell import Bell
from irisd.files.scope import lineage
from irisd.files.source import Batch

_MOST_NOTICES = 50_000
_COMINGS_AND_GOINGS = {"created", "deleted", "moved"}
_READS = {"opened", "closed_no_write"}


class Portable(FileSystemEventHandler):
    """FSEvents repeats old flags, so an event only ever asks for a look at the disk."""

    tells_of_closing = False
    needs_parent_watched = False

    def __init__(self) -> None:
        self._bell = Bell()
        self._lock = threading.Lock()
        self._batch = Batch()
        self._streams: dict[str, ObservedWatch] = {}
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: FileSystemEvent) -> None:
        came_or_went = event.event_type in _COMINGS_AND_GOINGS
        with self._lock:
            if event.event_type == "events_lost" or len(self._batch.notices) >= _MOST_NOTICES:
                self._batch.has_gaps = True
            elif event.event_type in _READS or (event.is_directory and not came_or_went):
                return
            else:
                for path in filter(None, (event.src_path, event.dest_path)):
                    self._batch.about(os.fsdecode(path)).came_or_went |= came_or_went
        self._bell.ring()

    def fileno(self) -> int:
        return self._bell.fileno()

    def read(self) -> Batch:
        self._bell.silence()
        with self._lock:
            batch, self._batch = self._batch, Batch()
        # A stream ends with its folder; the rescan that follows starts another.
        for folder in list(self._streams):
            notice = batch.notices.get(folder)
            if batch.has_gaps or (notice and notice.came_or_went):
                self.unwatch(folder)
        return batch

    def watch(self, folder: str) -> None:
        self._schedule(folder, recursive=True)

    def keep_an_eye_on(self, folder: str) -> None:
        self._schedule(folder, recursive=False)

    def unwatch(self, folder: str) -> None:
        if stream := self._streams.pop(folder, None):
            with suppress(KeyError):
                self._observer.unschedule(stream)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
        self._bell.close()

    def _schedule(self, folder: str, *, recursive: bool) -> None:
        streams = (self._streams.get(step) for step in lineage(folder))
        if folder in self._streams or any(stream and stream.is_recursive for stream in streams):
            return
        self._streams[folder] = self._observer.schedule(self, folder, recursive=recursive)

"""What a watcher needs from the operating system."""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass(slots=True)
class Notice:
    """All that was heard of one path. With nothing set, it only asks for a look at the disk."""

    came_or_went: bool = False
    was_written: bool = False
    is_open: bool | None = None


@dataclass
class Batch:
    notices: dict[str, Notice] = field(default_factory=dict)
    has_gaps: bool = False

    def about(self, path: str) -> Notice:
        return self.notices.setdefault(path, Notice())


class Source(Protocol):
    tells_of_closing: bool
    needs_parent_watched: bool  # to learn that a watched folder is gone

    def fileno(self) -> int:
        """Readable when `read` has something."""

    def read(self) -> Batch:
        """Never blocks."""

    def watch(self, folder: str) -> None:
        """Hear of a folder's entries. Called again when the folder may have been replaced."""

    def keep_an_eye_on(self, folder: str) -> None:
        """Like `watch`, for a folder that holds no source, so that less will do."""

    def unwatch(self, folder: str) -> None: ...

    def close(self) -> None: ...

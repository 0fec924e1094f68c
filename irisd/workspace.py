"""The caller's files. Features reach the project only through a Workspace."""

import codecs
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from irisd_protocol import discovery
from irisd_protocol.errors import InvalidValue, StorageError

_NOT_SOURCE = {"node_modules", "__pycache__", "site-packages", "venv"}
_MOST_FILES_LISTED = 50_000


@dataclass(frozen=True)
class Workspace:
    root: Path
    cwd: Path

    @staticmethod
    def around(cwd: Path) -> "Workspace":
        return Workspace(Path(discovery.project_root(str(cwd))), cwd)

    def path(self, given: str) -> Path:
        """Where a path that the caller typed points."""
        if "\0" in given:
            raise InvalidValue(f"{given!r} is not a path.", hint="Remove the NUL character.")
        return Path(os.path.normpath(self.cwd / os.path.expanduser(given)))

    def existing_file(self, given: str) -> Path:
        path = self.path(given)
        if not os.path.isfile(path):
            raise InvalidValue(
                f"There is no file {path}.", hint=f"Paths are relative to {self.cwd}."
            )
        return path

    def contains(self, path: Path) -> bool:
        """Whether a path lies under the project root, once links are followed."""
        try:
            return path.resolve().is_relative_to(self.root.resolve())
        except (OSError, ValueError, RuntimeError):
            return False

    def relative(self, path: Path) -> str:
        return os.path.relpath(path.resolve(), self.root.resolve())

    def output_path(self, *parts: str) -> Path:
        """A place under `.iris/`, which git is told to ignore."""
        ignore = self.root / ".iris" / ".gitignore"
        if not os.path.exists(ignore):
            write_atomically(ignore, b"/*\n!/baselines/\n!/flows/\n")
        return ignore.parent.joinpath(*parts)

    def source_files(self) -> Iterator[str]:
        """The project's own files, relative to its root."""
        listed = 0
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SOURCE]
            for name in names:
                yield os.path.relpath(os.path.join(folder, name), self.root)
            listed += len(names) + 1
            if listed > _MOST_FILES_LISTED:
                return


def decode_text(data: bytes) -> str:
    """Read text as editors and Windows save it: any BOM, any line ending, or Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, private: bool = False) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".iris-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
            os.chmod(draft, 0o600 if private else 0o644)
            os.replace(draft, path)
        except BaseException:
            os.unlink(draft)
            raise
    except OSError as error:
        raise StorageError(
            f"Could not write {path}: {error.strerror}.",
            hint="Choose another path, or check the folder's permissions and free space.",
        ) from None

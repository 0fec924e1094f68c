"""Writing a report piece by piece, so that a large one is never held in memory."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from irisd_protocol.errors import StorageError


def stream_atomically(path: Path, pieces: Iterable[str]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".iris-")
        try:
            # UTF-8 has no lone surrogates. They are written as JSON escapes them.
            with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.writelines(pieces)
            os.chmod(draft, 0o644)
            os.replace(draft, path)
        except BaseException:
            os.unlink(draft)
            raise
    except OSError as error:
        raise StorageError(
            f"Could not write {path}: {error.strerror}.",
            hint="Choose another path, or check the folder's permissions and free space.",
        ) from None

"""Runs on their way into the database, as JSON Lines.

An append takes microseconds, where a write through SQLAlchemy takes milliseconds and its import
half a second. So a reply waits only for this, and a killed daemon still loses nothing.
"""

import contextlib
import errno
import json
import os
from pathlib import Path
from typing import Any

from irisd.store.location import damaged

FORMAT = 1
_LARGEST = 20_000_000


def append(path: Path, row: dict[str, Any]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "a") as file:
            # It grows only while the database cannot be written.
            if file.tell() > _LARGEST:
                raise OSError(errno.EFBIG, "too many runs are waiting")
            # On a new line, in case a kill left the last one unfinished.
            file.write("\n" + json.dumps({"format": FORMAT, "run": row}))
    except OSError as error:
        raise damaged(path, error.strerror) from None


def read(path: Path) -> list[dict[str, Any]]:
    rows = []
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                rows.append(json.loads(line)["run"])
    return rows

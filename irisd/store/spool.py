"""Runs that wait for the database to open, as JSON Lines.

Importing SQLAlchemy takes longer than opening a page. A run that ends before then is appended
here, so that its reply need not wait and a killed daemon loses nothing.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

FORMAT = 1


def append(path: Path, row: dict[str, Any]) -> None:
    with open(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "w") as file:
        # On a new line, in case a kill left the last one unfinished.
        file.write("\n" + json.dumps({"format": FORMAT, "run": row}))


def read(path: Path) -> list[dict[str, Any]]:
    rows = []
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                rows.append(json.loads(line)["run"])
    return rows

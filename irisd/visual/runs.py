"""A run's folder: its pictures, and the list of them that `iris approve` reads."""

import json
import os
import re
import secrets
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from irisd.workspace import Workspace, write_atomically
from irisd_protocol.errors import NotFound, StorageError
from irisd_protocol.operations.visual import VisualReport

FORMAT = 1
_MANIFEST = "run.json"
_ID = re.compile(r"\d{8}T\d{9}Z-[0-9a-f]{6}")
_ABANDONED_SECONDS = 24 * 3600


class Run:
    def __init__(self, workspace: Workspace, id: str) -> None:
        self.id = id
        self._workspace = workspace
        self._folder = workspace.root / ".iris" / "runs" / id

    @staticmethod
    def start(workspace: Workspace, started: datetime) -> "Run":
        workspace.output_path()
        moment = f"{started.astimezone(UTC):%Y%m%dT%H%M%S%f}"[:-3]
        return Run(workspace, f"{moment}Z-{secrets.token_hex(3)}")

    @staticmethod
    def finished(workspace: Workspace, id: str | None) -> "Run":
        """The one whose id starts or ends so, or else the latest."""
        runs = [run for run in _all(workspace) if (run._folder / _MANIFEST).exists()]
        fitting = [run for run in runs if not id or run.id.startswith(id) or run.id.endswith(id)]
        if not fitting:
            known = f" The latest is {runs[-1].id}." if runs else ""
            raise NotFound(
                f"There is no run {id}.{known}" if id else "There is no run to approve.",
                hint="Make one with: iris visual-diff",
            )
        return fitting[-1]

    def picture(self, kind: Literal["current", "baseline", "diff"], name: str) -> Path:
        return self._folder / kind / f"{name}.png"

    def report_path(self, extension: str) -> Path:
        return self._workspace.output_path("reports", f"visual-report-{self.id}.{extension}")

    def finish(self, report: VisualReport) -> None:
        content = {"format": FORMAT, "report": report.model_dump(mode="json")}
        write_atomically(self._folder / _MANIFEST, json.dumps(content).encode())

    def report(self) -> VisualReport:
        path = self._folder / _MANIFEST
        try:
            content = json.loads(path.read_bytes())
            if content["format"] <= FORMAT:
                return VisualReport.model_validate(content["report"])
            trouble = "was made by a newer IRIS"
        except (OSError, ValueError, KeyError, TypeError):
            trouble = "is damaged"
        raise StorageError(f"{path} {trouble}.", hint="Run iris visual-diff again.")


def prune_runs(workspace: Workspace, kept: int) -> None:
    """One with no list may be under way, and is left for a day."""
    for run in _all(workspace)[:-kept]:
        try:
            age = time.time() - run._folder.stat().st_mtime
            if (run._folder / _MANIFEST).exists() or age > _ABANDONED_SECONDS:
                shutil.rmtree(run._folder)
                for report in run.report_path("").parent.glob(f"visual-report-{run.id}.*"):
                    report.unlink()
        except OSError:
            continue  # another run is pruning too


def _all(workspace: Workspace) -> list[Run]:
    folder = workspace.root / ".iris" / "runs"
    names = os.listdir(folder) if folder.is_dir() else []
    return [Run(workspace, name) for name in sorted(names) if _ID.fullmatch(name)]

"""The history of runs. A failure to record one warns, and never fails the run."""

import asyncio
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from irisd import log
from irisd.call import Call
from irisd.store import spool
from irisd.store.location import choose_database, is_foreign
from irisd_protocol.errors import NotFound, StorageError
from irisd_protocol.operations.history import History, HistoryParams, PastRun

if TYPE_CHECKING:
    from irisd.store.database import Database

# The reply that is on its way goes out before the slow imports begin.
_HEAD_START_SECONDS = 0.05


class RunHistory:
    def __init__(self, data_dir: Path, configured_path: str, runs_kept: int) -> None:
        self._path, passed_over = choose_database(data_dir, configured_path)
        self._unreported = None if self._path.exists() else passed_over
        self._spool = self._path.with_name(f"{self._path.name}.spool")
        self._runs_kept = runs_kept
        self._opening: asyncio.Task[Database] | None = None

    async def record(self, call: Call, run: PastRun) -> None:
        """The run's text must be masked already."""
        fields = run.model_dump(by_alias=False, exclude={"project"})
        row = {"results": [], **fields, "owner": call.owner}
        self._report_other_database(call)
        try:
            if not self._spooled(row):
                await asyncio.shield((await self._database()).add_run(row))
        except StorageError as error:
            log.write("warning", "history not saved", reason=error.message)
            call.warnings.append(f"This run was not saved to history. {error.message} {error.hint}")

    async def list(self, call: Call, params: HistoryParams) -> History:
        equal = {
            "owner": None if params.all else call.owner,
            "status": params.status,
            "session": params.session,
        }
        self._report_other_database(call)
        rows = await (await self._database()).list_runs(equal, params.id, params.limit + 1)
        if params.id and not rows:
            raise NotFound(f"No run's id starts with {params.id}.", hint="See: iris history")
        runs = [PastRun(project=row["owner"], **row) for row in rows[: params.limit]]
        return History(runs=runs, more=len(rows) > params.limit)

    async def close(self) -> None:
        if self._opening:
            with contextlib.suppress(StorageError):
                await (await self._opening).close()

    def _spooled(self, row: dict[str, Any]) -> bool:
        if (self._opening and self._opening.done()) or is_foreign(self._path):
            return False
        try:
            spool.append(self._spool, row)
        except OSError:
            return False
        self._start_opening(_HEAD_START_SECONDS)
        return True

    def _start_opening(self, delay: float = 0) -> "asyncio.Task[Database]":
        if self._opening is None:
            self._opening = asyncio.create_task(self._open(delay))
        return self._opening

    async def _open(self, delay: float) -> "Database":
        def connect() -> "Database":
            from irisd.store.database import Database

            return Database(self._path, self._runs_kept)

        await asyncio.sleep(delay)
        database = await asyncio.to_thread(connect)
        # More runs may be spooled while these are written.
        done = 0
        while waiting := spool.read(self._spool)[done:]:
            for row in waiting:
                if not await database.list_runs({"id": row["id"]}, None, 1):
                    await database.add_run(row)
            done += len(waiting)
        with contextlib.suppress(OSError):
            self._spool.unlink()
        return database

    async def _database(self) -> "Database":
        try:
            return await asyncio.shield(self._start_opening())
        except StorageError:
            self._opening = None  # the next call tries again, as the user may have mended it
            raise

    def _report_other_database(self, call: Call) -> None:
        if self._unreported:
            call.warnings.append(
                f"{self._unreported} is not this IRIS's database (the TypeScript tool's, most "
                f"likely). It is left untouched; history is kept in {self._path}."
            )
            self._unreported = None

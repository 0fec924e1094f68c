"""The history of runs. A failure to record one warns, and never fails the run."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from irisd import log
from irisd.call import Call
from irisd.store.location import choose_database
from irisd_protocol.errors import NotFound, StorageError
from irisd_protocol.operations.history import History, HistoryParams, PastRun

if TYPE_CHECKING:
    from irisd.store.database import Database


class RunHistory:
    def __init__(self, data_dir: Path, configured_path: str, runs_kept: int) -> None:
        self._path, self._passed_over = choose_database(data_dir, configured_path)
        self._runs_kept = runs_kept
        self._opening: asyncio.Task[Database] | None = None

    def prepare(self) -> "asyncio.Task[Database]":
        """Start opening the database, so that it is ready by the time a run ends."""
        if self._opening is None:
            self._opening = asyncio.create_task(asyncio.to_thread(self._open))
        return self._opening

    async def record(self, call: Call, run: PastRun) -> None:
        """The run's text must be masked already."""
        row = {
            "results": [],
            **run.model_dump(by_alias=False, exclude={"project"}),
            "owner": call.owner,
        }
        try:
            database = await self._database(call)
            await asyncio.shield(database.add_run(row))
        except StorageError as error:
            log.write("warning", "history not saved", reason=error.message)
            call.warnings.append(f"This run was not saved to history. {error.message} {error.hint}")

    async def list(self, call: Call, params: HistoryParams) -> History:
        equal = {
            "owner": None if params.all else call.owner,
            "status": params.status,
            "session": params.session,
        }
        database = await self._database(call)
        rows = await database.list_runs(equal, params.id, params.limit + 1)
        if params.id and not rows:
            raise NotFound(f"No run's id starts with {params.id}.", hint="See: iris history")
        runs = [PastRun(project=row["owner"], **row) for row in rows[: params.limit]]
        return History(runs=runs, more=len(rows) > params.limit)

    async def close(self) -> None:
        if self._opening:
            (database,) = await asyncio.gather(self._opening, return_exceptions=True)
            if not isinstance(database, BaseException):
                await database.close()

    def _open(self) -> "Database":
        from irisd.store.database import Database

        return Database(self._path, self._runs_kept)

    async def _database(self, call: Call) -> "Database":
        try:
            database = await asyncio.shield(self.prepare())
        except StorageError:
            self._opening = None  # the next call tries again, as the user may have mended it
            raise
        if database.is_new and self._passed_over:
            call.warnings.append(
                f"{self._passed_over} is not this IRIS's database (the TypeScript tool's, most "
                f"likely). It is left untouched; history is kept in {self._path}."
            )
            self._passed_over = None
        return database

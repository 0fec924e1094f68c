"""The SQLite database: opening, migrating and querying it."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, func, inspect, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.pool import NullPool

from irisd.store.location import APPLICATION_ID, damaged, is_foreign
from irisd.store.schema import REVISION, runs
from irisd_protocol.errors import StorageError

_LOCK_WAIT_SECONDS = 2


class Database:
    """Construct it in a thread: it migrates the file."""

    def __init__(self, path: Path, runs_kept: int) -> None:
        self._path = path
        self._runs_kept = runs_kept
        with self._explained():
            _prepare(path)
        self._engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS},
            isolation_level="AUTOCOMMIT",
            pool_reset_on_return=None,
            pool_size=1,
            max_overflow=0,
        )
        # With a write-ahead log this survives a killed process, and spares each run an fsync.
        event.listen(
            self._engine.sync_engine,
            "connect",
            lambda connection, _: connection.cursor().execute("PRAGMA synchronous=NORMAL"),
        )

    async def add_runs(self, rows: list[dict[str, Any]]) -> None:
        """A run that is there already is skipped, so a spool can be taken in twice."""
        newest = select(func.max(runs.c.seq)).scalar_subquery()
        with self._explained():
            async with self._engine.connect() as connection:
                await connection.execute(runs.insert().prefix_with("OR IGNORE"), rows)
                await connection.execute(
                    runs.delete().where(runs.c.seq <= newest - self._runs_kept)
                )

    async def list_runs(
        self, equal: Mapping[str, str | None], id_prefix: str | None, limit: int
    ) -> list[dict[str, Any]]:
        columns = [column for column in runs.c if id_prefix or column is not runs.c.results]
        query = select(*columns).order_by(runs.c.seq.desc()).limit(limit)
        query = query.where(*(runs.c[name] == value for name, value in equal.items() if value))
        if id_prefix:
            query = query.where(func.substr(runs.c.id, 1, len(id_prefix)) == id_prefix)
        with self._explained():
            async with self._engine.connect() as connection:
                return [dict(row) for row in (await connection.execute(query)).mappings()]

    async def close(self) -> None:
        await self._engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            raise damaged(self._path, getattr(error, "orig", error)) from None


def _prepare(path: Path) -> None:
    """Bring the file to the current schema, ."""
    if is_foreign(path):
        raise sqlite3.DatabaseError("it is damaged, or is not IRIS's")
    path.parent.mkdir(parents=True, exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _LOCK_WAIT_SECONDS},
        isolation_level="AUTOCOMMIT",
        poolclass=NullPool,
    )
    with engine.connect() as connection:
        revision = None
        if inspect(connection).has_table("alembic_version"):
            revision = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
        if revision is not None and revision > REVISION:
            raise StorageError(
                f"The database {path} was written by a newer IRIS (schema {revision}).",
                hint="Upgrade IRIS, or set IRIS_DATA_DIR to another folder.",
            )
        if revision != REVISION:
            # Before the switch to WAL, so that the id reaches the header at once.
            connection.exec_driver_sql(f"PRAGMA application_id={APPLICATION_ID}")
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            _migrate(connection)


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    # sqlite3 starts no transaction for DDL by itself, and half a migration must never stay.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    command.upgrade(config, "head")
    connection.exec_driver_sql("COMMIT")

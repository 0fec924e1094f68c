import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from irisd.store.database import Database
from irisd.store.schema import REVISION, metadata
from irisd_protocol.errors import StorageError


def test_the_migrations_lead_to_the_schema(tmp_path):
    assert [Database(tmp_path / "a.db", 9).is_new for _ in range(2)] == [True, False]
    with create_engine(f"sqlite:///{tmp_path}/a.db").connect() as connection:
        context = MigrationContext.configure(connection)
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (
            REVISION,
            [],
        )


def test_a_newer_schema_is_left_alone(tmp_path):
    Database(tmp_path / "a.db", 9)
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer IRIS"):
        Database(tmp_path / "a.db", 9)


async def test_only_the_latest_runs_are_kept(tmp_path):
    database = Database(tmp_path / "a.db", runs_kept=2)
    row = dict.fromkeys(
        ("owner", "kind", "instruction", "status", "summary", "started_at"), "x'; --"
    )
    for id in "abc":
        await database.add_run(row | {"id": id, "duration": 1, "results": []})
    kept = await database.list_runs({"owner": "x'; --"}, None, 9)
    await database.close()
    assert [run["id"] for run in kept] == ["c", "b"]

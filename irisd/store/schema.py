"""The tables as they stand. `migrations/` says how a database gets there."""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, MetaData, String, Table, Text

REVISION = "0001"

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("kind", String(32), nullable=False),
    Column("session", Text),
    Column("instruction", Text, nullable=False),
    Column("status", String(16), nullable=False),
    Column("summary", Text, nullable=False),
    Column("url", Text),
    Column("started_at", String(32), nullable=False),
    Column("duration", Integer, nullable=False),
    Column("results", JSON, nullable=False),
    Index("runs_by_owner", "owner", "seq"),
)

"""Past runs."""

from typing import Annotated, Any, Literal

from pydantic import Field

from irisd_protocol.operation import Cli, Command, Model, Operation, Params, Result, Sparse


class HistoryParams(Params):
    id: Annotated[str | None, Cli(positional=True)] = Field(
        default=None, description="Show this run with its steps. The start of an id will do."
    )
    limit: int = Field(default=20, ge=1, le=1000, description="The most runs to give.")
    status: Literal["success", "error", "cancelled"] | None = Field(
        default=None, description="Only runs that ended this way."
    )
    session: Annotated[str | None, Cli(label="NAME")] = Field(
        default=None, description="Only this session's runs."
    )
    all: bool = Field(default=False, description="Include other projects' runs.")


class PastRun(Model):
    id: str
    project: str
    kind: str
    session: str | None
    instruction: str
    status: str
    summary: str
    url: str | None
    started_at: str
    duration: int
    results: Annotated[list[dict[str, Any]] | None, Sparse] = None


class History(Result):
    runs: list[PastRun]
    more: bool = Field(description="Whether older runs were left out.")


HISTORY = Operation(
    "history.list",
    "List this project's runs, newest first.",
    HistoryParams,
    History,
    Command("history", "Other", ("iris history --status error", "iris history 3f2a"), "daemon"),
)

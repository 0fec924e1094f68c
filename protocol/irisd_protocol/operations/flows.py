"""Flows: a session's actions, kept in a file and replayed."""

from typing import Annotated, Literal

from pydantic import Field

from irisd_protocol.operation import Cli, Command, Model, Operation, Result, Sparse
from irisd_protocol.operations.hands import ActionResult
from irisd_protocol.operations.sessions import BrowserOptions, SessionName
from irisd_protocol.shapes import Problem


class FlowParams(BrowserOptions):
    verb: Annotated[Literal["save", "run", "export", "list", "show"], Cli(positional=True)] = Field(
        description="What to do."
    )
    names: Annotated[list[str], Cli(positional=True, label="NAME")] = Field(
        default=[], description="A name in .iris/flows, or a path. Without one, run takes all."
    )
    session: Annotated[SessionName | None, Cli(label="NAME")] = Field(
        default=None, description="The session to save from (default), or to run in (a fresh one)."
    )
    last: Annotated[int | None, Cli(label="N")] = Field(
        default=None, ge=1, description="Save the last N actions, not those since the last open."
    )
    all: bool = Field(default=False, description="Save all of the session's actions.")
    force: bool = Field(default=False, description="Let save or export replace a file.")
    base_url: Annotated[str | None, Cli(label="URL")] = Field(
        default=None, description="Run on this origin in place of the saved one (IRIS_BASE_URL)."
    )
    strict: bool = Field(
        default=False, description='Ignore the "may" lines, and wait longer for each effect.'
    )
    timeout: Annotated[int | None, Cli(label="MS")] = Field(
        default=None, ge=1, le=3_600_000, description="Time allowed for each step (30000)."
    )
    format: Literal["json", "junit"] | None = Field(
        default=None, description="Have run write a report of this kind."
    )
    output: Annotated[str | None, Cli(label="PATH")] = Field(
        default=None, description="Where the report or the exported test goes."
    )


class FlowFile(Model):
    name: str
    path: str = Field(description="Relative to the project root.")
    steps: int
    secrets: list[str] = Field(default=[], description="The variables that it needs.")
    text: Annotated[str | None, Sparse] = None
    error: Annotated[str | None, Sparse] = Field(
        default=None, description="Why the file cannot be read."
    )


class FlowStep(Model):
    line: int = Field(description="0 for the opening of a page that the file does not name.")
    text: str
    result: ActionResult


class FlowRun(Model):
    name: str
    path: str
    passed: bool
    duration: int
    steps: list[FlowStep]
    error: Annotated[Problem | None, Sparse] = None


class FlowResult(Result):
    verb: str
    flows: Annotated[list[FlowFile], Sparse] = []
    runs: Annotated[list[FlowRun], Sparse] = []
    output_path: Annotated[str | None, Sparse] = Field(
        default=None, description="The report, or the exported test."
    )
    notices: Annotated[list[str], Sparse] = []
    status: Literal["success", "error"] = "success"
    error: Annotated[Problem | None, Sparse] = None


class StepDifference(Model):
    """The first step at which two replays of a flow part."""

    step: int = Field(description="Counted from 1, with the opening of the page.")
    file: str
    line: int
    text: str
    description: str


FLOW = Operation(
    "flow",
    "Save the session's actions as a flow, replay flows, or export one as a Playwright test.",
    FlowParams,
    FlowResult,
    Command(
        "flow",
        "Hands",
        (
            "iris flow save checkout",
            "iris flow run --base-url localhost:4173 --format junit --output flows.xml",
            "iris flow export checkout --output tests/checkout.spec.ts",
        ),
        reports_progress=True,
    ),
    needs_workspace=True,
)

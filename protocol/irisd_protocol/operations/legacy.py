"""The six methods of the TypeScript tool, with one session for each connection."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, RootModel

from irisd_protocol.actions import Action
from irisd_protocol.operation import Model, Operation, Params, Sparse
from irisd_protocol.operations.hands import ActionResult, Translation
from irisd_protocol.shapes import PageResult


class Tolerant(Params):
    """Older clients send keys that the TypeScript tool ignored."""

    model_config = ConfigDict(extra="ignore")


class InstructionParams(Tolerant):
    instruction: str


class Actions(RootModel[list[Action]]):
    model_config = ConfigDict(defer_build=True)


class BrowserOptions(Tolerant):
    slow_mo: int | float = Field(default=0, ge=0)
    headless: Literal[True] = True
    devtools: Literal[False] = False


class LaunchOptions(Tolerant):
    timeout: int | float = Field(default=30_000, gt=0)
    retry_attempts: int = Field(default=0, ge=0)
    retry_delay: int | float = Field(default=1000, ge=0)
    browser_options: BrowserOptions = Field(default_factory=BrowserOptions)


class LaunchParams(Tolerant):
    options: LaunchOptions = Field(default_factory=LaunchOptions)


class Done(Model):
    success: bool
    message: str


class Launched(Done):
    session_id: str
    options: LaunchOptions


class ExecuteParams(Tolerant):
    instruction: str | None = None
    actions: list[Action] | None = None
    url: str | None = None


class Executed(PageResult):
    success: bool
    results: list[ActionResult]
    translation_result: Translation | None
    error: Annotated[str | None, Sparse] = None


class PageSummary(Model):
    url: str
    title: str


class BrowserStatus(Model):
    is_active: bool
    has_page: bool
    last_activity: int
    context: Annotated[PageSummary | None, Sparse] = None


class ServerStatus(Model):
    status: Literal["ready"] = "ready"
    uptime_ms: int
    active_sessions: int
    has_session: bool


EXECUTE_COMMAND = Operation(
    "executeCommand", "Give an instruction's actions; run nothing.", InstructionParams, Actions
)
LAUNCH_BROWSER = Operation(
    "launchBrowser", "Create this connection's session.", LaunchParams, Launched, needs_socket=True
)
EXECUTE_BROWSER_ACTION = Operation(
    "executeBrowserAction", "Act in this connection's session.", ExecuteParams, Executed
)
GET_BROWSER_STATUS = Operation(
    "getBrowserStatus", "Describe this connection's session.", Tolerant, BrowserStatus
)
CLOSE_BROWSER = Operation("closeBrowser", "Close this connection's session.", Tolerant, Done)
GET_STATUS = Operation("getStatus", "Say that the daemon is ready.", Tolerant, ServerStatus)

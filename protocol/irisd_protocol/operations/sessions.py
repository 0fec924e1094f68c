"""Browser sessions: their options, their tabs and their sign-in."""

from typing import Annotated, Any, Literal

from pydantic import Field

from irisd_protocol.operation import Cli, Command, Model, Operation, Params, Result, Sparse
from irisd_protocol.shapes import PageResult

SessionName = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]+$")]


class InSession(Params):
    session: Annotated[SessionName, Cli(label="NAME")] = Field(
        default="default", description="The browser session."
    )
    timeout: Annotated[int | None, Cli(label="MS")] = Field(
        default=None, ge=1, le=3_600_000, description="Time allowed for each step (30000)."
    )


class BrowserOptions(Params):
    """How the browser behaves, in a session or in an audit."""

    headless: bool | None = Field(default=None, description="--no-headless shows the browser.")
    block_private_hosts: bool | None = Field(
        default=None, description="Refuse loopback and private addresses."
    )
    device: Annotated[str | None, Cli(label="NAME")] = Field(
        default=None, description='desktop, tablet, mobile, or a model such as "iPhone 15".'
    )
    viewport: Annotated[str | None, Cli(label="WxH")] = Field(
        default=None, description="The viewport's size (1280x720)."
    )
    color_scheme: Literal["light", "dark"] | None = Field(
        default=None, description="The colour scheme that the page is asked for."
    )
    ignore_https_errors: bool | None = Field(
        default=None, description="Accept self-signed certificates."
    )
    basic_auth: Annotated[str | None, Cli(label="USER:PASSWORD")] = Field(
        default=None, description="HTTP credentials for the page's origin."
    )
    headers: Annotated[list[str] | None, Cli(flag="header", label="'NAME: VALUE'")] = Field(
        default=None, description="An extra header for the page's host. 'none' clears them."
    )
    mocks: Annotated[list[str] | None, Cli(flag="mock", label="RULE")] = Field(
        default=None,
        description="'[METHOD] URL STATUS [BODY|@FILE]' or '[METHOD] URL fail'. 'none' clears.",
    )
    service_workers: bool | None = Field(default=None, description="Let service workers register.")
    auth: Annotated[str | None, Cli(label="NAME")] = Field(
        default=None, description="Start signed in, from `iris auth save`."
    )
    remote: Annotated[str | None, Cli(label="URL")] = Field(
        default=None, description="Use a remote Playwright server, by its ws:// endpoint."
    )

    def browser_flags(self) -> dict[str, Any]:
        """These options alone, out of a command's parameters."""
        return {name: getattr(self, name) for name in BrowserOptions.model_fields}


class SessionOptions(BrowserOptions):
    """What is not given stays as it is."""

    downloads: Annotated[str | None, Cli(label="DIR")] = Field(
        default=None, description="Let the page download into this folder. 'none' stops it."
    )
    attach: Annotated[str | None, Cli(label="URL")] = Field(
        default=None, description="Use a running Chrome, by its debugging port or URL."
    )
    attach_tab: Annotated[str | None, Cli(label="TEXT")] = Field(
        default=None, description="With --attach, take the tab whose URL or title has this text."
    )


class SessionInfo(Model):
    name: str
    project: str
    url: str | None
    tabs: int
    busy: bool
    idle_ms: int


class ListParams(Params):
    all: bool = Field(default=False, description="Include other projects' sessions.")


class SessionList(Result):
    sessions: list[SessionInfo] = []


class CloseParams(Params):
    name: Annotated[SessionName | None, Cli(positional=True)] = Field(
        default=None, description="The session to close; the same as --session."
    )
    session: Annotated[SessionName, Cli(label="NAME")] = Field(
        default="default", description="The browser session."
    )
    all: bool = Field(default=False, description="Close every session of this project.")


class Closed(Result):
    closed: list[str] = []


class EmulateParams(SessionOptions, InSession):
    pass


class Emulated(PageResult):
    url: str
    viewport: str
    color_scheme: str


class TabsParams(InSession):
    verb: Annotated[str, Cli(positional=True, label="list|switch|new|close")] = Field(
        default="list", description="What to do. A number alone switches to that tab."
    )
    tab: Annotated[str | None, Cli(positional=True)] = Field(
        default=None, description="A tab's number or part of its title or URL; for new, a URL."
    )


class TabInfo(Model):
    number: int
    url: str
    title: str
    current: bool


class TabList(PageResult):
    tabs: list[TabInfo]


class AuthParams(InSession):
    verb: Annotated[Literal["save", "load", "list", "delete"], Cli(positional=True)] = Field(
        description="What to do."
    )
    name: Annotated[str, Cli(positional=True)] = Field(
        default="default", min_length=1, description="A name, or the path of a .json file."
    )


class AuthResult(PageResult):
    path: Annotated[str | None, Sparse] = None
    cookies: Annotated[int | None, Sparse] = None
    origins: Annotated[list[str], Sparse] = []
    saved: list[str] = Field(default=[], description="The names that this project has saved.")


LIST = Operation(
    "session.list",
    "List this project's browser sessions.",
    ListParams,
    SessionList,
    Command("sessions", "Daemon", ("iris sessions --all",), starts="none"),
)
CLOSE = Operation(
    "session.close",
    "Close a browser session.",
    CloseParams,
    Closed,
    Command("close", "Daemon", ("iris close", "iris close --session admin"), starts="none"),
)
EMULATE = Operation(
    "session.emulate",
    "Change the session's device, colour scheme, mocks or other options.",
    EmulateParams,
    Emulated,
    Command(
        "emulate",
        "Hands",
        (
            "iris emulate --device mobile --color-scheme dark",
            "iris emulate --mock 'POST /api/orders 500'",
        ),
    ),
)
TABS = Operation(
    "session.tabs",
    "List, switch, open or close tabs.",
    TabsParams,
    TabList,
    Command(
        "tabs", "Hands", ("iris tabs", "iris tabs 2", "iris tabs new /help", "iris tabs close")
    ),
)
AUTH = Operation(
    "session.auth",
    "Save the session's sign-in, or load a saved one.",
    AuthParams,
    AuthResult,
    Command("auth", "Hands", ("iris auth save admin", "iris auth load admin --session other")),
    needs_workspace=True,
)

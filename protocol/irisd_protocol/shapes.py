"""Shapes that several operations share."""

from typing import Annotated

from pydantic import Field

from irisd_protocol.operation import Model, Result, Sparse


class Problem(Model):
    code: str
    message: str
    hint: str = ""


class Source(Model):
    file: str = Field(description="Relative to the project root where it maps to one, else a URL.")
    line: Annotated[int | None, Sparse] = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Element(Model):
    ref: Annotated[str | None, Sparse] = None
    role: str
    name: str
    selector: str
    context: Annotated[str | None, Sparse] = Field(
        default=None, description="Nearby text that tells it from its twins."
    )

    def __str__(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else f"{self.role} {self.selector}"


class Box(Model):
    x: float
    y: float
    width: float
    height: float


class Request(Model):
    method: str
    url: str
    status: int | None = Field(description="Null while pending, or when no response came.")
    error: Annotated[str | None, Sparse] = None
    body: Annotated[str | None, Sparse] = Field(
        default=None, description="The start of the body, for 4xx and 5xx."
    )

    @property
    def failed(self) -> bool:
        return self.error is not None or (self.status or 0) >= 400


class PageError(Model):
    message: str
    source: Annotated[Source | None, Sparse] = None


class Effect(Model):
    """What an action did."""

    changed: bool = False
    summary: str = Field(default="", description="One line, worst news first.")
    settled: bool = Field(default=True, description="False if `pending` was still under way.")
    url: Annotated[str | None, Sparse] = Field(default=None, description="Set if the URL changed.")
    value: Annotated[str | None, Sparse] = Field(
        default=None, description="What the field holds now."
    )
    appeared: list[str] = []
    disappeared: list[str] = []
    messages: list[str] = Field(default=[], description="Alerts, toasts and dialogs.")
    requests: list[Request] = []
    errors: list[PageError] = []
    notes: Annotated[list[str], Sparse] = Field(
        default=[], description="Other changes: states, focus, scrolling, tabs, downloads."
    )
    blocked: Annotated[list[str], Sparse] = Field(
        default=[], description="What IRIS refused. It is not the page's fault."
    )
    pending: Annotated[list[str], Sparse] = []
    omitted: Annotated[int | None, Sparse] = Field(
        default=None, description="How many entries were left out to stay within the limit."
    )


class LateEffect(Model):
    after: str = Field(description="The earlier action that caused it.")
    effect: Effect


class PageResult(Result):
    """A reply from a session also carries what happened since the one before."""

    notices: Annotated[list[str], Sparse] = []
    late: Annotated[list[LateEffect], Sparse] = []

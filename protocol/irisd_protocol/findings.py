"""What is wrong with a page, and what changed on it."""

from typing import Annotated, Literal

from pydantic import Field

from irisd_protocol.operation import Model, Sparse
from irisd_protocol.shapes import Box, Element, Source

Impact = Literal["critical", "serious", "moderate", "minor"]
Severity = Literal["breaking", "moderate", "minor"]
ChangeKind = Literal["layout", "content", "styling", "animation"]

# Worst first.
IMPACTS: tuple[Impact, ...] = ("critical", "serious", "moderate", "minor")
SEVERITIES: tuple[Severity, ...] = ("breaking", "moderate", "minor")


class Finding(Model):
    rule: str
    outcome: Literal["violation", "review"] = Field(
        default="violation", description="`review` could not be decided, and is never a pass."
    )
    impact: Impact
    message: str
    element: Annotated[Element | None, Sparse] = None
    source: Annotated[Source | None, Sparse] = None
    fix: Annotated[str | None, Sparse] = None
    wcag: list[str] = []
    act: list[str] = []
    device: Annotated[str | None, Sparse] = Field(
        default=None, description="Set if it was seen on another device than the session's."
    )


class PropertyChange(Model):
    name: str
    before: str
    after: str


class Change(Model):
    """One cause, with its consequences and repeats folded into it."""

    kind: ChangeKind
    severity: Severity
    description: str = Field(description="One line that stands alone, with the source in it.")
    element: Annotated[Element | None, Sparse] = None
    box: Box = Field(description="In the new picture; for what is gone, in the old one.")
    properties: list[PropertyChange] = []
    source: Annotated[Source | None, Sparse] = None
    before_box: Annotated[Box | None, Sparse] = Field(
        default=None, description="In the old picture, if it was there."
    )
    mask: Annotated[str | None, Sparse] = Field(
        default=None, description="For a region that will not hold still, the selector to mask."
    )
    device: Annotated[str | None, Sparse] = Field(
        default=None, description="Set if it was seen on another device than the session's."
    )

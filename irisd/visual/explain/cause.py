"""A cause of change, before it is put into words."""

from dataclasses import dataclass, field
from typing import Literal

from irisd.health.fault import Fault
from irisd.state.model import Node, Rect
from irisd.visual.explain.edits import Edit
from irisd_protocol.shapes import Source

Kind = Literal[
    "style",  # a stylesheet did it
    "markup",  # a class or an attribute did it
    "text",
    "picture",
    "added",
    "removed",
    "displaced",
    "motion",  # something moved, and nothing says why
    "pixels",  # and here not even that
]
VAGUE = ("motion", "pixels")


@dataclass(eq=False)
class Cause:
    kind: Kind
    # What it is told of. `node` is None for what was removed, and `old` for what was added.
    node: Node | None
    old: Node | None
    # Where it stands in the new tree. For what was removed, that is its parent.
    anchor: Node
    # For what was removed, the number of the node that has taken its place.
    position: int = -1
    edits: list[Edit] = field(default_factory=list)
    properties: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Every node that it changed itself, and how many of them are its like.
    members: list[Node] = field(default_factory=list)
    repeats: int = 1
    moves_things: bool = False
    followers: list[Node] = field(default_factory=list)
    # Old nodes whose content can no longer be seen, and new ones that now can.
    lost: list[Node] = field(default_factory=list)
    gained: list[Node] = field(default_factory=list)
    harms: list[Fault] = field(default_factory=list)
    # For `pixels`.
    area: Rect | None = None
    pixels: int = 0
    is_vast: bool = False
    source: Source | None = None

    @property
    def place(self) -> int:
        return self.anchor.number if self.position < 0 else self.position

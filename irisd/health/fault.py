"""Something wrong with one node."""

from dataclasses import dataclass

from irisd.state.model import Node
from irisd_protocol.findings import Impact


@dataclass(frozen=True)
class Fault:
    rule: str
    impact: Impact
    node: Node
    message: str
    fix: str
    # What does it to the node: the cover, the clipping box, the other text.
    other: Node | None = None
    # The properties to look at for its source, on `other` if there is one.
    suspects: tuple[str, ...] = ()
    # A page may well mean it, so it is only news as a change from a baseline.
    is_doubtful: bool = False

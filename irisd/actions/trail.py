"""The actions that succeeded in a session, kept in memory so that they can be saved as a flow."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

from irisd.browser.options import Options
from irisd.browser.session import Session
from irisd_protocol.actions import Action
from irisd_protocol.operations.hands import ActionResult

KEPT = 500


@dataclass(frozen=True)
class Footstep:
    action: Action
    result: ActionResult
    # The page that it began on, and what else its addresses and paths are relative to.
    url: str
    cwd: Path | None
    base_url: str
    options: Options
    # Lasting words for those of its targets that would not outlive the page.
    wordings: dict[str, str]
    # The number that the journal knows it by, or 0 if it only looked.
    cause: int
    dialog_answer: str | None
    is_first_of_call: bool
    typed_password: bool


class Trail:
    def __init__(self) -> None:
        self.steps: deque[Footstep] = deque(maxlen=KEPT)
        self.has_overflowed = False

    @staticmethod
    def of(session: Session) -> "Trail":
        trail: Trail = session.memory.setdefault(Trail, Trail())
        return trail

    def add(self, step: Footstep) -> None:
        self.has_overflowed |= len(self.steps) == KEPT
        self.steps.append(step)

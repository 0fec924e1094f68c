"""When a run of changes is over. Everything here receives the time."""

import math
from dataclasses import dataclass
from enum import Enum, auto

QUIET = 0.008
QUIET_WITHOUT_CLOSE_EVENTS = 0.030
QUIET_PER_DOUBLING = 0.035
QUIET_WHEN_UNSURE = 0.100
QUIET_WHILE_GIT_WORKS = 1.0
LONGEST_WRITE = 2.0
LONGEST_WITHOUT_A_NEW_FILE = 2.0
LONGEST_BURST = 30.0


class Kind(Enum):
    SAVED = auto()
    WRITING = auto()
    CLOSED = auto()  # by a writer; no save in itself
    FOUND = auto()  # changed, and nothing says whether its writer has finished
    DELETED = auto()
    DISOWNED = auto()  # ignored from now on


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    kind: Kind
    is_new: bool = False


@dataclass(frozen=True)
class Burst:
    files: tuple[str, ...]  # relative to the project root, sorted
    first_at: float  # time.monotonic()
    last_at: float


class Gathering:
    """The changes that nobody has taken yet. It holds one entry for a file, however busy."""

    _saved_at: float | None

    def __init__(self, *, quiet: float = QUIET, debounce: float = 0.0) -> None:
        self._quiet = quiet
        self._debounce = debounce
        self._kept_open: set[str] = set()  # such as logs, which must not hold up real saves
        self._begin()

    def __bool__(self) -> bool:
        return bool(self._is_new)

    def add(self, change: Change, now: float) -> None:
        path, kind = change.path, change.kind
        if kind in (Kind.CLOSED, Kind.DELETED, Kind.DISOWNED):
            self._kept_open.discard(path)
            self._opened_at.pop(path, None)
        if kind is Kind.DISOWNED or (kind is Kind.DELETED and self._is_new.get(path)):
            self._withdraw(path)
        elif kind is not Kind.CLOSED:
            self._note(change, now)
        elif path in self._is_new:
            self._unsure.discard(path)
            self._last_at = self._saved_at = now

    def due_at(self, waiting_since: float, *, git_is_busy: bool = False) -> float | None:
        """When the burst is over, unless more comes."""
        if not self:
            return None
        patience = 4 * self._debounce
        if self._saved_at is None:
            return self._first_at + max(LONGEST_WRITE, patience)
        settled = min(
            self._saved_at + self._quiet_period(git_is_busy),
            self._grew_at + max(LONGEST_WITHOUT_A_NEW_FILE, patience),
        )
        written = max(self._opened_at.values(), default=-math.inf) + LONGEST_WRITE
        overdue = max(self._first_at, waiting_since) + max(LONGEST_BURST, patience)
        return min(max(settled, written), overdue)

    def take(self) -> Burst:
        burst = Burst(tuple(sorted(self._is_new)), self._first_at, self._last_at)
        self._kept_open.update(self._opened_at)
        self._begin()
        return burst

    def _begin(self) -> None:
        self._is_new: dict[str, bool] = {}
        self._opened_at: dict[str, float] = {}
        self._unsure: set[str] = set()
        self._first_at = self._last_at = self._grew_at = 0.0
        self._saved_at = None

    def _note(self, change: Change, now: float) -> None:
        path = change.path
        if not self:
            self._first_at = now
        if path not in self._is_new:
            self._is_new[path] = change.is_new
            self._grew_at = now
        self._last_at = now
        if path in self._kept_open:
            return
        self._saved_at = now
        if change.kind is Kind.WRITING:
            self._opened_at.setdefault(path, now)
        # A deletion is often the first half of a save.
        if change.kind in (Kind.DELETED, Kind.FOUND):
            self._unsure.add(path)
        else:
            self._unsure.discard(path)

    def _withdraw(self, path: str) -> None:
        self._is_new.pop(path, None)
        self._unsure.discard(path)
        if not self:
            self._begin()

    def _quiet_period(self, git_is_busy: bool) -> float:
        return max(
            self._debounce,
            self._quiet + QUIET_PER_DOUBLING * math.log2(len(self._is_new)),
            QUIET_WHEN_UNSURE if self._unsure else 0.0,
            QUIET_WHILE_GIT_WORKS if git_is_busy else 0.0,
        )

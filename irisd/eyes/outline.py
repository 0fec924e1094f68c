"""Choosing which lines of a page's outline go into a snapshot. All of it is pure."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise

_LONG_LIST = 15
_ROWS_SHOWN = 3
_MOST_ROWS_IN_VIEW = 10
_TEXT_CHARS = 300
_REF_ROOM = 9
_DEEPEST = 8
_GAP_ROOM = _DEEPEST + 28


@dataclass(eq=False)
class Line:
    depth: int
    kind: str  # as in scripts/isolated/outline.js
    text: str
    key: Hashable | None  # what its ref is made from
    in_view: bool
    run: Hashable | None = None  # the run of like siblings that it is in
    item: int = 0
    in_modal: bool = False

    @property
    def is_control(self) -> bool:
        return self.kind in "cl"


@dataclass
class Selection:
    lines: list[Line]
    kept: set[Line]
    folded: set[Line]


def without_empty_groups(lines: list[Line]) -> list[Line]:
    kept: list[Line] = []
    for line in reversed(lines):
        has_content = bool(kept) and kept[-1].depth > line.depth
        if line.kind != "g" or has_content:
            kept.append(line)
    return kept[::-1]


def with_parents(lines: list[Line], chosen: Iterable[Line]) -> list[Line]:
    wanted, parents = set(chosen), _parents(lines)
    for line in list(wanted):
        while (parent := parents.get(line)) and parent not in wanted:
            wanted.add(line := parent)
    return [line for line in lines if line in wanted]


def only_controls(lines: list[Line]) -> list[Line]:
    return with_parents(lines, (line for line in lines if line.is_control))


def matching(lines: list[Line], text: str) -> list[Line]:
    """The lines with the text, and the rest of the row that each is in."""
    wanted = _fold(text)
    found = [line for line in lines if wanted in _fold(line.text)]
    for line in found:
        at = _fold(line.text).find(wanted)
        if line.kind == "t" and at > _TEXT_CHARS / 2:
            line.text = "…" + line.text[line.text.rfind(" ", 0, at - _TEXT_CHARS // 3) + 1 :]
    items = {(line.run, line.item) for line in found if line.run}
    sizes = Counter((line.run, line.item) for line in lines)
    parents, hits = _parents(lines), set(found)

    def belongs(line: Line) -> bool:
        is_in_item = (line.run, line.item) in items and sizes[line.run, line.item] <= 8
        parent = parents.get(line)
        return (
            line in hits
            or is_in_item
            or (parent in hits and parent is not None and parent.kind == "r")
        )

    # A control on the next line is usually the one that the text speaks of.
    following = [b for a, b in pairwise(lines) if a in hits and a.kind == "t" and b.is_control]
    return with_parents(lines, [*filter(belongs, lines), *following])


def select(lines: list[Line], budget: int, *, folds: bool = True) -> Selection:
    """The modal first, then the viewport, then off-screen controls and headings, then the rest."""
    folded = _repeated_rows(lines, strictly=True) if folds else set()
    if folds and sum(_cost(line) for line in lines if line not in folded) > budget:
        folded |= _repeated_rows(lines, strictly=False)
    unfolded = [line for line in lines if line not in folded]
    chooser = _Chooser(lines, budget)
    if chooser.could_take(unfolded):
        return Selection(lines, set(unfolded), folded)
    first = next(
        (
            at
            for at, line in enumerate(unfolded)
            if line.in_view and line.kind in "th" and not line.in_modal
        ),
        0,
    )
    onward = unfolded[first:] + unfolded[:first][::-1]
    for group in (
        [line for line in unfolded if line.in_modal],
        [line for line in unfolded if line.in_view and line.kind != "g"],
    ):
        if not chooser.could_take(group):
            chooser.take([line for line in group if line.kind in "ch"], share=0.6)
        chooser.take(group)
    namesakes = Counter(line.text for line in onward if line.kind == "c")
    chooser.take([line for line in onward if 0 < namesakes[line.text] <= _ROWS_SHOWN], share=0.5)
    chooser.take([line for line in onward if line.kind == "h"], share=0.6)
    chooser.take(onward)
    return Selection(lines, chooser.kept, folded)


def render(selection: Selection, name: Callable[[Hashable], str], *, cuts_text: bool = True) -> str:
    """`name` gives a control's ref. Each run of lines that were left out becomes one marker."""
    written: list[str] = []
    gap: list[Line] = []

    def close_gap() -> None:
        if gap:
            rows = {(line.run, line.item) for line in gap}
            is_fold = all(line in selection.folded for line in gap)
            what = (
                f"{len(rows)} more like these"
                if is_fold
                else f"{len(gap)} line{'s' * (len(gap) > 1)}"
            )
            written.append(f"{_indent(min(gap, key=lambda line: line.depth))}… {what}")
            gap.clear()

    for line in selection.lines:
        if line in selection.kept:
            close_gap()
            written.append(line_text(line, name, cuts_text=cuts_text))
        else:
            gap.append(line)
    close_gap()
    return "\n".join(written)


def line_text(line: Line, name: Callable[[Hashable], str], *, cuts_text: bool = True) -> str:
    # A page's own text must not pass for a ref.
    text = re.sub(r"@(e\d)", r"@\\\1", _shown(line) if cuts_text else line.text)
    return f"{_indent(line)}{name(line.key) + ' ' if line.is_control else ''}{text}"


def omission(selection: Selection) -> str | None:
    missing = [line for line in selection.lines if line not in selection.kept]
    cut = sum(_shown(line) != line.text for line in selection.kept)
    rows = len({(line.run, line.item) for line in selection.folded})
    others = [line for line in missing if line not in selection.folded]
    controls = sum(line.is_control for line in others)
    parts = [
        f"{rows} repeated rows" * bool(rows),
        f"{len(others)} lines ({controls} controls)" * bool(others),
        f"the ends of {cut} long lines" * bool(cut),
    ]
    if not any(parts):
        return None
    return (
        f"Left out: {', '.join(filter(None, parts))}. "
        "Narrow it with --find TEXT, --within TARGET or --interactive, or use --full."
    )


class _Chooser:
    def __init__(self, lines: list[Line], budget: int) -> None:
        self.kept: set[Line] = set()
        self._left = budget - _GAP_ROOM
        # Past the deepest indent, a line's ancestors say nothing of where it is.
        self._parents = _parents(lines, deepest=_DEEPEST)
        self._before = dict(zip(lines[1:], lines, strict=False))
        self._after = dict(pairwise(lines))

    def could_take(self, lines: list[Line]) -> bool:
        wanted = set(lines)
        gaps = sum(self._before.get(line, line) not in wanted for line in lines)
        return sum(map(_cost, lines)) + gaps * _GAP_ROOM <= self._left

    def take(self, lines: list[Line], share: float = 1) -> None:
        """In order, until this share of what is left is spent."""
        floor = self._left * (1 - share)
        for line in lines:
            needed, at = [], self._kept_or(line)
            while at:
                needed.append(at)
                at = self._kept_or(self._parents.get(at))
            if self._left - sum(_cost(each) + _GAP_ROOM for each in needed) < floor:
                return
            for each in needed:
                neighbours = (self._before.get(each), self._after.get(each))
                self._left -= _cost(each) + _GAP_ROOM * (
                    1 - sum(n in self.kept for n in neighbours)
                )
                self.kept.add(each)

    def _kept_or(self, line: Line | None) -> Line | None:
        return None if line in self.kept else line


def _repeated_rows(lines: list[Line], *, strictly: bool) -> set[Line]:
    """Strictly, only rows that offer the same controls: a long menu's links all differ."""
    runs: defaultdict[Hashable, defaultdict[int, list[Line]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for line in lines:
        if line.run:
            runs[line.run][line.item].append(line)
    folded: set[Line] = set()
    for run in runs.values():
        items = list(run.values())
        if len(items) <= _LONG_LIST:
            continue
        shapes = Counter(_shape(item, strictly) for item in items)
        alike = [item for item in items if shapes[_shape(item, strictly)] > _ROWS_SHOWN * 2]
        in_view = [item for item in alike if item[0].in_view][:_MOST_ROWS_IN_VIEW]
        shown = {id(item) for item in in_view + alike[:_ROWS_SHOWN]}
        folded.update(line for item in alike if id(item) not in shown for line in item)
    return folded


def _shape(item: list[Line], strictly: bool) -> Hashable:
    controls = [line for line in item if line.is_control]
    is_record = item[0].kind == "r" or len(controls) < len(item)
    if not strictly or (
        is_record and not any(line.text.startswith(("textbox", "combobox")) for line in controls)
    ):
        return tuple(line.kind for line in item)
    return tuple(re.sub(r"\d+", "", line.text) for line in controls)


def _parents(lines: list[Line], deepest: int = 10_000) -> dict[Line, Line]:
    parents, open_lines = {}, list[Line]()
    for line in lines:
        while open_lines and open_lines[-1].depth >= line.depth:
            open_lines.pop()
        if open_lines:
            parents[line] = open_lines[-1]
        open_lines += [line] * (line.depth < deepest)
    return parents


def _indent(line: Line) -> str:
    return " " * min(line.depth, _DEEPEST)


def _shown(line: Line) -> str:
    is_long = len(line.text) > _TEXT_CHARS and not line.is_control
    return line.text[: _TEXT_CHARS - 1] + "…" if is_long else line.text


def _cost(line: Line) -> int:
    """As JSON, so that the limit holds for `--json` too."""
    text = _shown(line)
    size = (
        len(json.dumps(text, ensure_ascii=False)) if '"' in text or "\\" in text else len(text) + 2
    )
    return size + len(_indent(line)) + text.count("@e") * 2 + _REF_ROOM * line.is_control


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize(
        "NFKD", text.casefold().translate(str.maketrans("‘’“”", "''\"\""))
    )
    return "".join(character for character in plain if not unicodedata.combining(character))

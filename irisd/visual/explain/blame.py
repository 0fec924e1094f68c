"""Which edit, or whose markup, is behind a node's changed property."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from irisd.state.model import Node, PageState
from irisd.state.properties import USUAL, is_inherited, sets
from irisd.visual.explain.edits import Edit, feeds
from irisd.visual.explain.matching import Matching

Values = tuple[str, str]


@dataclass(frozen=True)
class Restyle:
    """One property of one node, with what could have changed it."""

    node: Node
    name: str
    values: Values
    suspects: tuple[Edit, ...]
    # The node at which they apply, or whose markup changed. None if nothing is known.
    at: Node | None


class Blame:
    def __init__(self, after: PageState, matching: Matching, edits: list[Edit]) -> None:
        self._after = after
        self._matching = matching
        self._at_rules = [edit for edit in edits if edit.declared.selector.startswith("@")]
        self._edits: defaultdict[tuple[Node, str], list[Edit]] = defaultdict(list)
        for edit in edits:
            for target in edit.targets:
                self._edits[target].append(edit)

    def restyles(self) -> Iterator[Restyle]:
        known: dict[tuple[int, int], dict[str, Values]] = {}
        for new in self._after.nodes:
            if old := self._matching.old_of.get(new):
                pair = (id(old.looks), id(new.looks))
                if pair not in known:
                    known[pair] = changed_looks(old, new)
                for name, values in known[pair].items():
                    # The browser restyles an image that is broken.
                    if not any("isMasked" in n.more or "isBroken" in n.more for n in (old, new)):
                        yield Restyle(new, name, values, *self._suspects(new, name))

    def _applying(self, node: Node) -> list[Edit]:
        return self._edits.get((node.host, node.tag if node.is_pseudo else ""), [])

    def _suspects(self, node: Node, name: str) -> tuple[tuple[Edit, ...], Node | None]:
        """The nearest evidence wins, and an edit to the very property beats the markup."""
        lineage = list(node.lineage())
        applying = [(edit, at) for at in lineage for edit in self._applying(at)]
        variables = [
            (edit, at)
            for edit, at in applying
            if edit.name.startswith("--") and feeds(self._after, edit.name, name)
        ]
        setting = [(edit, at) for edit, at in applying if sets(edit.name, name)]
        own = [(edit, at) for edit, at in setting if at is node]
        inherited = setting if is_inherited(name) else []
        # A tool such as Tailwind adds a variable when some markup first uses it.
        revalued = [(edit, at) for edit, at in variables if edit.old and edit.new]
        marked = next((at for at in lineage if has_new_markup(self._matching, at)), None)
        if not own and marked is node.host:
            return (), marked
        if found := (own or inherited) + revalued:
            return tuple(edit for edit, _ in found), found[0][1]
        # Sizes in em follow the font's, and colours may follow the text's.
        follows = "color" if name.endswith(("color", "shadow", "fill", "stroke")) else "font-size"
        indirect = [
            (edit, at)
            for edit, at in applying
            if sets(edit.name, follows)
            or (edit.name.startswith("--") and feeds(self._after, edit.name, follows))
            or (sets(edit.name, "display") and at in lineage[:2])
            or (at is node and edit.name in ("position", "float"))
            or edit.name in ("zoom", "direction", "writing-mode")
        ]
        if marked and not (indirect and marked.contains(indirect[0][1])):
            return (), marked
        loose = [(edit, at) for edit, at in applying if edit.name.startswith("--")]
        if found := variables or indirect[:1] or setting[:1] or loose:
            return tuple(edit for edit, _ in found), found[0][1]
        animating = tuple(edit for edit in self._at_rules if sets(edit.name, name))
        return animating[:1], node if animating else None


def has_new_markup(matching: Matching, node: Node) -> bool:
    old = matching.old_of.get(node)
    return old is not None and (
        old.tag != node.tag
        or (old.classes != node.classes and old.stable_classes != node.stable_classes)
        or any(old.more.get(key) != node.more.get(key) for key in ("attributes", "states"))
    )


def changed_looks(old: Node, new: Node) -> dict[str, Values]:
    if not (old.is_rendered and new.is_rendered):
        values = old.looks["display"], new.looks["display"]
        return {"display": values} if values[0] != values[1] else {}
    changed = {}
    for name in (*new.looks, *old.looks) if old.looks != new.looks else ():
        was, now = (node.looks.get(name, USUAL.get(name)) for node in (old, new))
        if was != now and was is not None and now is not None:
            changed[name] = (was, now)
    return changed

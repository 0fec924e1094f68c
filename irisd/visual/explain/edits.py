"""The declarations that differ between two states' stylesheets."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from irisd.state import css
from irisd.state.hashed import stable_class
from irisd.state.model import Declared, Node, PageState, per_state
from irisd.state.properties import sets

_MOST_EDITS = 3000


@dataclass(eq=False)
class Edit:
    old: Declared | None
    new: Declared | None
    # Where its rule applies now, each node with the pseudo-element meant, or "".
    targets: set[tuple[Node, str]] = field(default_factory=set)
    is_of_lost_sheet: bool = False

    @property
    def declared(self) -> Declared:
        declared = self.new or self.old
        assert declared
        return declared

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def group(self) -> Hashable:
        """Lines that are added or deleted together in one rule are one edit to a person."""
        if self.is_of_lost_sheet:
            return self.declared.sheet
        if self.old and self.new and self.old.conditions == self.new.conditions:
            return self
        return self.declared.sheet, self.declared.conditions, self.declared.selector

    def queries(self, spellings: dict[str, list[str]]) -> list[tuple[str, tuple[str, ...], str]]:
        """Each selector to look for, with its conditions and its pseudo-element."""
        if self.declared.selector.startswith("@"):
            return []
        selector = css.respelt(self.declared.selector, spellings)
        conditions = dict.fromkeys(each.conditions for each in (self.old, self.new) if each)
        return [
            (host, each, pseudo) for host, pseudo in css.subjects(selector) for each in conditions
        ]


def find_edits(before: PageState, after: PageState) -> list[Edit]:
    """A rule counts only if both pages have what it selects. Else it is the markup that changed."""
    if before.sheets == after.sheets:
        return []
    same = {name for name, digest in before.sheets.items() if after.sheets.get(name) == digest}
    olds = [
        each
        for each in before.declarations
        if each.sheet not in same and css.could_match(each.selector, after.handles)
    ]
    news = [
        each
        for each in after.declarations
        if each.sheet not in same and css.could_match(each.selector, before.handles)
    ]
    # A bundle's name changes with its content, so the second pass does without it.
    _, olds, news = _pair(olds, news, lambda d: (d.sheet, *_place(d), d.value))
    _, olds, news = _pair(olds, news, lambda d: (*_place(d), d.value))
    revalued, olds, news = _pair(olds, news, _place)
    moved, olds, news = _pair(olds, news, lambda d: (*_place(d)[1:], d.value))
    edits = [Edit(old, new) for old, new in revalued + moved]
    edits += [Edit(None, new) for new in news] + [Edit(old, None) for old in olds]
    # Whether it failed to load or is no longer linked. With a new one there, it was only renamed.
    applied = {each.sheet for each in after.declarations}
    if applied <= before.sheets.keys():
        for edit in edits:
            edit.is_of_lost_sheet = (
                edit.declared.sheet not in applied and "." in edit.declared.sheet
            )
    return edits[:_MOST_EDITS]


def spellings_of(state: PageState) -> dict[str, list[str]]:
    """How the page spells each class whose name has a hash in it."""
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for name in {
        name for classes in {node.classes for node in state.nodes} for name in classes.split()
    }:
        if (stem := stable_class(name)) != name and '"' not in name:
            spellings[stem].append(name)
    return dict(spellings)


def feeds(state: PageState, variable: str, name: str) -> bool:
    """Whether some declaration takes this property's value from the variable, at any remove."""
    users, seen = _variable_users(state), [variable]
    for each in seen:
        for user in users.get(each, ()):
            if sets(user, name):
                return True
            if user.startswith("--") and user not in seen:
                seen.append(user)
    return False


@per_state
def _variable_users(state: PageState) -> dict[str, set[str]]:
    users = defaultdict(set)
    for each in state.declarations:
        for variable in css.variables_in(each.value) if "var(" in each.value else ():
            users[variable].add(each.name)
    return users


def _place(declared: Declared) -> tuple[Hashable, ...]:
    return declared.conditions, css.stable_selector(declared.selector), declared.name


def _pair(
    olds: list[Declared], news: list[Declared], key: Callable[[Declared], Hashable]
) -> tuple[list[tuple[Declared, Declared]], list[Declared], list[Declared]]:
    """Those with equal keys, and the rest of each side. Twins pair off by nearness of line."""
    waiting = defaultdict(list)
    for new in news:
        waiting[key(new)].append(new)
    grouped = defaultdict(list)
    for old in olds:
        grouped[key(old)].append(old)
    pairs = []
    for found, twins in grouped.items():
        others = waiting.get(found, [])
        while twins and others:
            old, new = twins[0], others[0]
            if len(twins) != len(others) and len(twins) * len(others) < 100:
                every = ((a, b) for a in twins for b in others)
                old, new = min(every, key=lambda pair: abs(pair[0].line - pair[1].line))
            twins.remove(old)
            others.remove(new)
            pairs.append((old, new))
    left = (
        sorted((each for rest in side.values() for each in rest), key=_line)
        for side in (grouped, waiting)
    )
    return pairs, next(left), next(left)


def _line(declared: Declared) -> tuple[str, int]:
    return declared.sheet, declared.line

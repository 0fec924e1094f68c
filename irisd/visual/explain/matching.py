"""Which node of the new state is which node of the old."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from irisd.state.hashed import stable_id
from irisd.state.model import Node, PageState, per_state

Pair = tuple[Node, Node]
Key = Callable[[Node], Hashable]

_MOST_WEIGHED_PAIRS = 2500


@dataclass
class Matching:
    old_of: dict[Node, Node] = field(default_factory=dict)
    new_of: dict[Node, Node] = field(default_factory=dict)
    # New nodes that stand elsewhere among their siblings, or under another parent.
    displaced: set[Node] = field(default_factory=set)


@dataclass
class _Prints:
    """By node number: a hash of all that a subtree is, and of only what it says."""

    whole: list[int]
    words: list[int]


@per_state
def _prints(state: PageState) -> _Prints:
    whole, words = [0] * len(state.nodes), [0] * len(state.nodes)
    for node in reversed(state.nodes):
        content = node.more.get("content", "")
        inner = tuple(whole[child.number] for child in node.children)
        whole[node.number] = hash((node.tag, node.stable_classes, node.text, content, inner))
        said = [words[child.number] for child in node.children if not child.is_pseudo]
        own = "" if node.is_pseudo else node.text + content
        said = [part for part in (hash(own) if own else 0, *said) if part]
        words[node.number] = said[0] if len(said) == 1 else hash(tuple(said)) if said else 0
    return _Prints(whole, words)


def match(before: PageState, after: PageState) -> Matching:
    return _Matcher(before, after).run()


class _Matcher:
    def __init__(self, before: PageState, after: PageState) -> None:
        self._states = (before, after)
        self._old, self._new = _prints(before), _prints(after)
        self._found = Matching()

    def run(self) -> Matching:
        before, after = self._states
        if before.nodes and after.nodes:
            self._descend(before.nodes[0], after.nodes[0])
            self._match_strays()
        return self._found

    def _descend(self, old: Node, new: Node) -> None:
        waiting = [(old, new)]
        while waiting:
            old, new = waiting.pop()
            self._found.old_of[new], self._found.new_of[old] = old, new
            waiting += self._pair_children(
                [child for child in old.children if child not in self._found.new_of],
                [child for child in new.children if child not in self._found.old_of],
            )

    def _is_same(self, old: Node, new: Node) -> bool:
        return self._old.whole[old.number] == self._new.whole[new.number]

    def _pair_children(self, olds: list[Node], news: list[Node]) -> list[Pair]:
        if len(olds) == len(news) and all(map(self._is_same, olds, news)):
            return list(zip(olds, news, strict=True))
        sure: dict[Node, Node] = {}
        for old_key, new_key in (
            (_identity, _identity),
            (_by(self._old.whole), _by(self._new.whole)),
            (_by(self._old.words), _by(self._new.words)),
        ):
            taken = set(sure.values())
            free = [n for n in olds if n not in sure], [n for n in news if n not in taken]
            for old, new in _pair_by_key(*free, old_key, new_key):
                if not self._wraps(old, new):
                    sure[old] = new
        in_order = _longest_in_order([(old, sure[old]) for old in olds if old in sure])
        self._found.displaced |= set(sure.values()) - {new for _, new in in_order}
        pairs, taken = list(sure.items()), set(sure.values())
        gaps: defaultdict[int, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for side, nodes in enumerate((olds, news)):
            anchors = [pair[side].number for pair in in_order]
            for node in nodes:
                if node not in sure and node not in taken:
                    gaps[bisect.bisect(anchors, node.number)][side].append(node)
        for gap in gaps.values():
            pairs += self._align(*gap)
        return pairs

    def _wraps(self, old: Node, new: Node) -> bool:
        """Whether one of them is a new or a lost box around the other."""
        if self._is_same(old, new):
            return False
        return any(self._is_same(old, inner) for inner in _only_descendants(new)) or any(
            self._is_same(inner, new) for inner in _only_descendants(old)
        )

    def _align(self, olds: list[Node], news: list[Node]) -> list[Pair]:
        """The pairs, in order, that are most alike in sum."""
        if len(olds) * len(news) > _MOST_WEIGHED_PAIRS:
            tags = ([(node.tag, node.stable_classes) for node in side] for side in (olds, news))
            blocks = SequenceMatcher(None, next(tags), next(tags)).get_matching_blocks()
            return [(olds[a + n], news[b + n]) for a, b, size in blocks for n in range(size)]
        traits = [
            [set(state.text_of(node).lower().split()) for node in side]
            for state, side in zip(self._states, (olds, news), strict=True)
        ]
        best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
        for i in reversed(range(len(olds))):
            for j in reversed(range(len(news))):
                alike = self._likeness(olds[i], news[j], _overlap(traits[0][i], traits[1][j]))
                best[i][j] = max(
                    best[i + 1][j], best[i][j + 1], alike and alike + best[i + 1][j + 1]
                )
        pairs, i, j = [], 0, 0
        while i < len(olds) and j < len(news):
            if best[i][j] == best[i][j + 1] and best[i][j] > 0 and len(news) - j > len(olds) - i:
                j += 1
            elif best[i][j] == best[i + 1][j] and (
                best[i][j] == 0 or len(olds) - i > len(news) - j
            ):
                i += 1
            else:
                alike = self._likeness(olds[i], news[j], _overlap(traits[0][i], traits[1][j]))
                if alike and best[i][j] == alike + best[i + 1][j + 1]:
                    pairs.append((olds[i], news[j]))
                    i, j = i + 1, j + 1
                elif best[i][j] == best[i + 1][j]:
                    i += 1
                else:
                    j += 1
        return pairs

    def _likeness(self, old: Node, new: Node, shared_words: float) -> float:
        """Nothing if they cannot be the same element."""
        shared_classes = _overlap(old.stable_classes, new.stable_classes)
        if self._wraps(old, new):
            return 0
        if old.tag != new.tag:
            is_retagged = shared_classes == 1 and shared_words > 0.5 and not old.is_pseudo
            return 0.5 if is_retagged else 0
        ids = stable_id(old.id), stable_id(new.id)
        is_other = all(ids) or (old.stable_classes and new.stable_classes and not shared_classes)
        if is_other and shared_words < 0.3 and (old.children or new.children):
            return 0
        return 1 + 2 * shared_classes + 2 * shared_words + 4 * self._is_same(old, new)

    def _match_strays(self) -> None:
        """What was wrapped, unwrapped or carried elsewhere is the same if only it looks so."""
        before, after = self._states
        keys = ((_identity,) * 2, (_by(self._old.whole), _by(self._new.whole)), (_shape,) * 2)
        for old_key, new_key in keys:
            olds = [node for node in before.nodes if node not in self._found.new_of]
            news = [node for node in after.nodes if node not in self._found.old_of]
            for old, new in sorted(
                _pair_by_key(olds, news, old_key, new_key), key=lambda pair: pair[0].number
            ):
                is_free = old not in self._found.new_of and new not in self._found.old_of
                if is_free and old_key is _shape:
                    words = (set(s.text_of(n).split()) for s, n in ((before, old), (after, new)))
                    is_free = _overlap(*words) >= 0.5
                if is_free and (self._old.words[old.number] or _identity(old)):
                    self._found.displaced.add(new)
                    self._descend(old, new)


def _identity(node: Node) -> Hashable:
    handle = stable_id(node.id) or node.more.get("testId") or (node.is_pseudo and node.tag)
    return handle or (node.tag if node.tag == "body" else None)


def _shape(node: Node) -> Hashable:
    return node.tag, node.stable_classes


def _by(prints: list[int]) -> Key:
    return lambda node: prints[node.number]


def _pair_by_key(olds: list[Node], news: list[Node], old_key: Key, new_key: Key) -> Iterator[Pair]:
    """Twins are paired in order, but only if there are as many on each side."""
    groups: defaultdict[Hashable, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
    for side, nodes, key in ((0, olds, old_key), (1, news, new_key)):
        for node in nodes:
            if found := key(node):
                groups[found][side].append(node)
    for group in groups.values():
        if len(group[0]) == len(group[1]):
            yield from zip(*group, strict=True)


def _longest_in_order(pairs: list[Pair]) -> list[Pair]:
    tails: list[int] = []
    chains: list[tuple[Pair, object]] = []
    for pair in pairs:
        length = bisect.bisect(tails, pair[1].number)
        tails[length : length + 1] = [pair[1].number]
        chains[length : length + 1] = [(pair, chains[length - 1] if length else None)]
    kept, link = [], chains[-1] if chains else None
    while isinstance(link, tuple):
        kept.append(link[0])
        link = link[1]  # type: ignore[assignment]
    return kept[::-1]


def _only_descendants(node: Node) -> Iterable[Node]:
    while len(node.children) == 1:
        node = node.children[0]
        yield node


def _overlap(first: frozenset[str] | set[str], second: frozenset[str] | set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.5

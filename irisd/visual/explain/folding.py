"""Folding causes that repeat one another into one."""

from collections import defaultdict
from collections.abc import Hashable

from irisd.visual.explain.cause import Cause

# Fewer than this are told one by one, unless they are the very same.
_CROWD = 4


def fold_repeats(causes: list[Cause]) -> list[Cause]:
    families: defaultdict[Hashable, list[Cause]] = defaultdict(list)
    for cause in causes:
        families[_family(cause)].append(cause)
    folded: list[Cause] = []
    for family in families.values():
        twins: defaultdict[Hashable, list[Cause]] = defaultdict(list)
        for cause in family:
            twins[None if len(family) >= _CROWD else _particulars(cause)].append(cause)
        folded += map(_merged, twins.values())
    return folded


def _family(cause: Cause) -> Hashable:
    node = cause.node or cause.old
    if cause.kind in ("style", "motion", "pixels") or node is None:
        return cause
    if cause.kind == "markup" and cause.old:
        return node.stable_classes ^ cause.old.stable_classes, tuple(cause.properties), node.tag
    around = node.parent and (node.parent.tag, node.parent.stable_classes)
    return cause.kind, node.tag, node.stable_classes, around


def _particulars(cause: Cause) -> Hashable:
    if cause.kind == "markup":
        return tuple(cause.properties.values())
    is_plain = all(not node.children for node in (cause.old, cause.node) if node)
    return (
        tuple(node and (node.text, node.name) for node in (cause.old, cause.node))
        if is_plain
        else cause
    )


def _merged(causes: list[Cause]) -> Cause:
    first, *others = sorted(causes, key=lambda cause: not (cause.harms or cause.lost))
    for other in others:
        first.repeats += other.repeats
        first.moves_things |= other.moves_things
        for name in ("members", "followers", "lost", "gained", "harms"):
            getattr(first, name).extend(getattr(other, name))
    return first

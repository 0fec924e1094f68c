"""Folding causes that repeat one another into one."""

from collections import defaultdict
from collections.abc import Hashable

from irisd.state.model import Node
from irisd.visual.explain.cause import Cause
from irisd.visual.explain.edits import Edit

# Fewer than this are told one by one, unless they are the very same.
_CROWD = 4


def with_pseudo_edits(causes: list[Cause], edits: list[Edit]) -> list[Cause]:
    """A ::before or ::after comes, goes and gets its text by a stylesheet's `content`."""
    contents = {target: edit for edit in edits if edit.name == "content" for target in edit.targets}
    styled = {cause.edits[0].group: cause for cause in causes if cause.edits}
    kept = []
    for cause in causes:
        node = cause.node or cause.old
        edit = contents.get((cause.anchor.host, node.tag)) if node and not cause.edits else None
        if edit and edit.group in styled:
            styled[edit.group].members += cause.members
            continue
        cause.edits += [edit] if edit else []
        kept.append(cause)
    return kept


def without_knock_ons(causes: list[Cause]) -> list[Cause]:
    """A new row flips the stripes of those after it, and an open <details> brings its content."""
    reshapers = {
        cause.anchor if cause.kind == "removed" else cause.anchor.parent: cause
        for cause in causes
        if cause.kind in ("added", "removed", "displaced")
    }
    # A change of state is one cause, whether or not styles hang on it too.
    restyled = {
        cause.node: cause for cause in causes if cause.kind == "markup" and cause.properties
    }
    toggles: dict[Node | None, Cause] = {
        c.node: restyled.get(c.node, c)
        for c in causes
        if c.kind == "markup" and c.node and c.node.tag == "details"
    }
    kept = []
    for cause in causes:
        leader = None
        if cause.kind == "style" and not cause.edits:
            around = list(cause.anchor.lineage())[1:4]
            leader = next((reshapers[at] for at in around if at in reshapers), None)
        elif cause.kind in ("added", "removed"):
            leader = toggles.get(cause.anchor if cause.kind == "removed" else cause.anchor.parent)
        elif cause.kind == "text":
            leader = toggles.get(cause.node)
        elif cause.kind == "markup" and not cause.properties:
            leader = restyled.get(cause.node)
        if leader:
            leader.members += cause.members
            leader.moves_things |= cause.moves_things
        else:
            kept.append(cause)
    return kept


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
    if cause.edits:
        return cause.edits[0].group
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

"""What changes on a live page with no edit, and so is no news."""

import re
from dataclasses import dataclass

from irisd.state.model import Node, PageState
from irisd.visual.explain.cause import Cause
from irisd.visual.explain.matching import Matching

_NUMBER = re.compile(r"\d+")
_MOVING_TAGS = ("video", "marquee", "progress", "input", "textarea", "select", "iframe")


def self_changing(before: PageState, after: PageState, matching: Matching) -> frozenset[Node]:
    """Clocks, tickers and spinners. What is known of them is handed on to the new state."""
    found: set[Node] = set()
    for node in after.nodes:
        old = matching.old_of.get(node)
        if old and "ticks" in old.more and node.more.get("ticks") != "all":
            node.more["ticks"] = old.more["ticks"]
        is_animated = "isAnimated" in node.more or (old is not None and "isAnimated" in old.more)
        if node.tag in ("html", "body") and node.more.get("ticks") != "digits":
            continue
        if is_animated or node.more.get("ticks") == "all":
            found.update(after.within(node))
        elif "ticks" in node.more:
            found.update(each for each in after.within(node) if _only_counts(matching, each))
    return frozenset(found)


def _only_counts(matching: Matching, node: Node) -> bool:
    old = matching.old_of.get(node)
    if old is None or old.text == node.text:
        return False
    return _NUMBER.sub("0", old.text) == _NUMBER.sub("0", node.text)


@dataclass(frozen=True)
class Since:
    """What has happened between two looks."""

    has_new_code: bool
    has_new_sheets: bool
    has_actions: bool

    def is_news(self, matching: Matching, cause: Cause) -> bool:
        if self.has_actions and not cause.edits:
            # A menu or a dialog that was opened covers what it is meant to.
            cause.harms = [harm for harm in cause.harms if not harm.is_doubtful]
        if cause.harms or cause.edits:
            return True
        is_restyle = cause.kind in ("style", "markup") and not (cause.lost or cause.gained)
        if is_restyle and all(_is_pointed_at(matching, node) for node in cause.members):
            return False
        if cause.lost:
            return True
        if cause.kind == "style":
            return self.has_new_sheets
        if cause.kind == "pixels":
            node = cause.anchor
            is_moving = node.tag in _MOVING_TAGS or node.role == "textbox"
            return (
                self.has_new_code and not is_moving and ".gif" not in node.more.get("content", "")
            )
        return self.has_new_code or cause.kind != "motion"


def _is_pointed_at(matching: Matching, node: Node) -> bool:
    """Whether the pointer or the focus has come or gone there, with its classes as they were."""
    around = [(at, matching.old_of.get(at)) for at in list(node.lineage())[:3]]
    pairs = [(new, old) for new, old in around if old]
    return all(new.classes == old.classes for new, old in pairs) and any(
        new.more.get("isEngaged") != old.more.get("isEngaged") for new, old in pairs
    )

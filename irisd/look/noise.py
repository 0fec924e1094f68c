"""What changes on a live page with no edit, and so is no news."""

import re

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


def is_news(cause: Cause, *, has_new_code: bool, has_new_sheets: bool) -> bool:
    if cause.harms or cause.lost:
        return True
    if cause.kind == "style" and not cause.edits:
        return has_new_sheets  # else it is :hover or :focus
    if cause.kind == "pixels":
        node = cause.anchor
        is_moving = node.tag in _MOVING_TAGS or node.role == "textbox"
        return has_new_code and not is_moving and ".gif" not in node.more.get("content", "")
    return has_new_code or cause.kind != "motion"

"""Faults of content: text that cannot be read or should not be there, and what did not load."""

import re
from collections.abc import Iterator

from irisd.health.fault import Fault
from irisd.health.layers import Layers, as_hex, blend, contrast
from irisd.state.model import Node, PageState, per_state
from irisd.state.naming import is_icon, label, label_with_text, quoted

_FAINTEST_SEEN = 1.15
_FAINTEST_READ = 1.35
_TINIEST_FONT = 4
_JUNK = re.compile(
    r"\[object \w+\]|(?<![\w\"'`“‘])(undefined|NaN|Invalid Date)(?=px|undefined|NaN|[^\w\"'`”’]|$)"
)
_IN_PLACE_OF_A_NAME = re.compile(r"(,|\b(by|from|[Dd]ear|[Hh]i|[Hh]ello)) undefined[.,!]")
_ANY_SPELLING = re.compile(r"\b(?:nan|undefined)\b", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[$€£¥]\s?(NaN|undefined)|(NaN|undefined)(\s?[%€]|px\b)|NaN\W?NaN")
_PROSE_BEFORE = re.compile(
    r"\b(is|are|be|been|was|were|as|or|and|an?|the|not|left|remains?|returns?|if|when|about|vs)\W+$",
    re.I,
)
_PROSE_AFTER = re.compile(
    r"\W+(behaviou?r|values?|variables?|references?|symbols?|names?|terms?|is|are|means|and|or|vs)\b",
    re.I,
)
_QUOTING_TAGS = {"code", "pre", "kbd", "samp", "var", "tt", "q", "cite"}
_MOST_WORDS = 14


def unreadable_text(layers: Layers) -> Iterator[Fault]:
    state, scene = layers.state, layers.scene
    for node in state.nodes:
        has_text = "hasValue" in node.more or (node.lines and not is_icon(node.text))
        if not has_text or "text-shadow" in node.looks:
            continue
        ink = state.colour(node, "color")
        seen = scene.in_view(node, node.lines[0] if node.lines else None)
        if not seen.area or "isAnimated" in node.more or node.more.get("hasInkEffect"):
            continue
        named = label_with_text(state, node)
        if float(node.looks.get("font-size", "16px")[:-2]) < _TINIEST_FONT:
            message = f"{named} is too small to read ({node.looks['font-size']})"
            yield _unreadable(node, message, ("font-size",), is_doubtful=True)
        elif (behind := layers.backdrop(node, *seen.centre)) is not None:
            if (ratio := contrast(blend(ink, behind), behind)) >= _FAINTEST_READ:
                continue
            verb = "seen" if ratio < _FAINTEST_SEEN else "read"
            message = f"{named} cannot be {verb}: {as_hex(ink)} on {as_hex(behind)}"
            # A spinner or an icon drawn in its place, or a placeholder for what is loading.
            is_stood_in = ink[3] == 0 and (
                bool(node.children) or "background-color" in node.looks or node.role == "textbox"
            )
            is_doubtful = is_stood_in or ratio >= _FAINTEST_SEEN or layers.hides(node, seen)
            yield _unreadable(node, message, ("color", "background-color"), is_doubtful=is_doubtful)


def _unreadable(node: Node, message: str, suspects: tuple[str, ...], *, is_doubtful: bool) -> Fault:
    fix = "Change its colour or its background."
    return Fault("invisible-text", "serious", node, message, fix, None, suspects, is_doubtful)


def broken_images(layers: Layers) -> Iterator[Fault]:
    for node in layers.state.nodes:
        sight = layers.scene[node]
        if "lostImage" in node.more and layers.scene.is_shown(node):
            lost = f"the background of {label(layers.state, node)} is broken"
            message = f"{lost}: {node.more['lostImage']} did not load"
            fix = "Correct its URL, or restore the file."
            yield Fault("broken-image", "moderate", node, message, fix, None, ("background-image",))
        elif "isBroken" in node.more and not sight.is_hidden and sight.opacity:
            file = node.more["content"].partition("?")[0]
            yield Fault(
                "broken-image",
                "serious",
                node,
                f"{label(layers.state, node)} is broken: {file or 'its source'} did not load",
                "Correct its src, or restore the file.",
                # A tracking pixel.
                is_doubtful=node.looks.get("width") in ("0px", "1px"),
            )


def blank_page(layers: Layers) -> Iterator[Fault]:
    state, scene = layers.state, layers.scene

    def draws(node: Node) -> bool:
        is_screen = node.box.width >= state.viewport[0] - 20
        is_shape = any(name.startswith(("background", "border")) for name in node.looks)
        return scene.shows_content(node) or (
            scene.is_shown(node) and (bool(node.text) or (is_shape and not is_screen))
        )

    if state.nodes and not any(map(draws, state.nodes)):
        yield Fault(
            "blank-page",
            "critical",
            state.nodes[0],
            "the page is blank",
            "Look for an exception or a failed script.",
        )


def leaked_values(layers: Layers) -> Iterator[Fault]:
    """What JavaScript prints for a value that is missing. A page may also write about those."""
    state = layers.state
    for node in state.nodes:
        text = node.more.get("junk") or node.text
        if not (found := _JUNK.search(text)) or not layers.scene.shows_content(node):
            continue
        if any(at.tag in _QUOTING_TAGS for at in node.lineage()):
            continue
        if found[1] and not _WITH_UNIT.search(text) and _is_prose(state, node, text, found):
            continue
        where = label(state, node)
        yield Fault(
            "leaked-value",
            "serious",
            node,
            f"{quoted(found[0])} is on screen"
            + (f", in {where}" if '"' in where else f", in {where} {quoted(text)}"),
            "Check the value before it is shown, or give it a default.",
        )


def _is_prose(state: PageState, node: Node, text: str, found: re.Match[str]) -> bool:
    block = next(at for at in node.lineage() if at.looks["display"] != "inline" or not at.parent)
    inline = (state.text_of(at) for at in block.children if at.looks["display"] == "inline")
    return (
        (
            len(" ".join([block.text, *inline]).split()) > _MOST_WORDS
            and not _IN_PLACE_OF_A_NAME.search(text)
        )
        or _PROSE_BEFORE.search(text[: found.start()]) is not None
        or _PROSE_AFTER.match(text, found.end()) is not None
        or found[0].lower() in _terms(state)
    )


@per_state
def _terms(state: PageState) -> set[str]:
    """Of those words, the ones that the page is about: it has them as code, or spelt otherwise."""
    terms = set()
    for node in state.nodes:
        for word in _ANY_SPELLING.findall(node.text):
            if word in ("nan", "NAN") or any(at.tag in _QUOTING_TAGS for at in node.lineage()):
                terms.add(word.lower())
    return terms

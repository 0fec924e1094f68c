"""What to call a node."""

import re

from irisd.state.hashed import stable_class, stable_id
from irisd.state.model import Node, PageState
from irisd_protocol.shapes import Element

_LONGEST_QUOTE = 40
_LANDMARKS = ("main", "nav", "header", "footer", "aside", "form", "table")
_ICON = re.compile(r"[\ue000-\uf8ff\u200b]")
_UTILITY = re.compile(
    r"-?([mp][xytrblse]?|[wh]|d|gap|col|text|bg|font|border|shadow|rounded|justify|align|items|min"
    r"|max|space|flex|grid|order|position|overflow)-.*|flex|grid|block|relative|absolute|border"
    r"|shadow|rounded|fa[srlb]?|.*[:/\[].*"
)


def quoted(text: str, most: int = _LONGEST_QUOTE) -> str:
    return '"' + (text if len(text) <= most else text[: most - 1].rstrip() + "…") + '"'


def is_icon(text: str) -> bool:
    """Whether it holds nothing but an icon font's characters."""
    return not _ICON.sub("", text).strip()


def label(state: PageState, node: Node, *, with_tag: bool = False, hint: str = "") -> str:
    """`button "Save"`, `.card` or `p "Free delivery"`. `hint` is a selector that it matches."""
    if node.is_pseudo:
        return label(state, node.host, with_tag=with_tag, hint=hint) + node.tag
    if node.name:
        return f"{node.role} {quoted(node.name)}"
    if node.tag in ("html", "body"):
        return node.tag
    if handle := _handle(node, hint):
        return node.tag + handle if with_tag else handle
    if node.tag in _LANDMARKS and not node.text:
        return node.tag
    if (text := state.text_of(node, _LONGEST_QUOTE)) and not is_icon(text):
        return f"{node.tag} {quoted(text)}"
    around = next((handle for at in node.lineage() if (handle := _handle(at, "") or at.name)), "")
    return (
        f"{node.tag} in {around if around[0] in '.#' else quoted(around)}" if around else node.tag
    )


def label_with_text(state: PageState, node: Node) -> str:
    """For when what it says matters more than what it is."""
    named, text = label(state, node), state.text_of(node, _LONGEST_QUOTE)
    return named if '"' in named or is_icon(text) else f"{named} {quoted(text)}"


def _handle(node: Node, hint: str) -> str:
    classes = [stem for name in node.classes.split() if (stem := stable_class(name))]
    hinted = [name for name in classes if re.search(rf"\.{re.escape(name)}(?![\w-])", hint)]
    if stable_id(node.id) and not hinted:
        return f"#{node.id}"
    telling = hinted or [name for name in classes if not _UTILITY.fullmatch(name)]
    if not telling and not (node.text or node.children):
        telling = classes
    return f".{telling[0][:_LONGEST_QUOTE]}" if telling else ""


def as_element(state: PageState, node: Node) -> Element:
    host = node.host
    name = host.name or ("" if host.tag in ("html", "body") else state.text_of(host, 100)[:100])
    return Element(role=host.role or "generic", name=name, selector=_selector(host))


def _selector(node: Node) -> str:
    """For a node that may no longer be on the page, and so cannot be asked about."""
    path = []
    for at in node.lineage():
        if re.fullmatch(r"[A-Za-z][\w-]*", at.id):
            path.append(f"#{at.id}")
            break
        named = next((n for n in at.classes.split() if re.fullmatch(r"[A-Za-z_][\w-]*", n)), "")
        has_twins = at.parent and sum(each.tag == at.tag for each in at.parent.children) > 1
        place = f":nth-of-type({at.more.get('nth', 1)})" if has_twins else ""
        path.append(at.tag + (f".{named}" if named else "") + place)
        if at.tag == "body":
            break
    return " > ".join(reversed(path))

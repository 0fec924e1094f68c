"""Which declaration wins each property, from DevTools' matched styles. It is pure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

_INHERITED = (
    "color",
    "font",
    "line-height",
    "visibility",
    "cursor",
    "pointer-events",
    "text-align",
    "letter-spacing",
    "text-transform",
    "white-space",
    "direction",
    "--",
)


@dataclass(frozen=True)
class Declaration:
    name: str
    value: str
    rule: str
    sheet: str | None
    line: int
    column: int
    is_important: bool
    is_default: bool
    is_inherited: bool
    longhands: tuple[str, ...]
    layer: tuple[str, ...] = ()


def winners(matched: Json) -> dict[str, Declaration]:
    """By longhand. The element's own declarations come first, then each ancestor's."""
    won = _cascade(matched, inherited=False)
    for ancestor in matched.get("inherited", []):
        for name, declaration in _cascade(ancestor, inherited=True).items():
            own = won.get(name)
            if (own is None and name.startswith(_INHERITED)) or (own and own.value == "inherit"):
                won[name] = declaration
    return won


def _cascade(node: Json, *, inherited: bool) -> dict[str, Declaration]:
    won: dict[str, Declaration] = {}
    for declaration in _declarations(node, inherited):
        for name in declaration.longhands:
            if name not in won or _beats(declaration, won[name]):
                won[name] = declaration
    return won


def _beats(later: Declaration, earlier: Declaration) -> bool:
    """DevTools lists rules weakest first, as they rank without !important."""
    if not earlier.is_important:
        return True
    # Among important declarations, origins and layers rank the other way round.
    is_peer = later.layer == earlier.layer or later.rule == "style attribute"
    return later.is_important and is_peer and later.is_default == earlier.is_default


def _declarations(node: Json, inherited: bool) -> Iterator[Declaration]:
    styles: list[tuple[Json | None, str, Json]] = [
        (node.get("attributesStyle"), "HTML attribute", {})
    ]
    for match in node.get("matchedCSSRules", []):
        rule = match["rule"]
        selectors = [
            rule["selectorList"]["selectors"][index]["text"] for index in match["matchingSelectors"]
        ]
        conditions = [
            f"@media {media['text']} "
            for media in rule.get("media", [])
            if media["text"] not in ("all", "screen")
        ]
        label = "".join(conditions) + " ".join(
            [*reversed(rule.get("nestingSelectors", [])), ", ".join(selectors)]
        )
        styles.append((rule["style"], label, rule))
    styles.append((node.get("inlineStyle"), "style attribute", {}))
    for style, label, rule in styles:
        properties = style["cssProperties"] if style else []
        # What the author wrote has a range; the rest is DevTools' own expansion of it.
        written = [each for each in properties if "range" in each] or properties
        for each in written:
            if each.get("disabled") or each.get("parsedOk") is False or not each["value"]:
                continue
            place = each.get("range", {})
            yield Declaration(
                name=each["name"].lower() if not each["name"].startswith("--") else each["name"],
                value=each["value"],
                rule=label,
                sheet=rule.get("styleSheetId") if place else None,
                line=place.get("startLine", 0),
                column=place.get("startColumn", 0),
                is_important=each.get("important", False),
                is_default=rule.get("origin") == "user-agent",
                is_inherited=inherited,
                longhands=tuple(part["name"] for part in each.get("longhandProperties", [each])),
                layer=tuple(layer["text"] for layer in rule.get("layers", [])),
            )

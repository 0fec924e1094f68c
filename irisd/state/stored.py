"""A page state as JSON data, and back."""

from typing import Any

from irisd.state.model import Declared, PageState, build_nodes


def to_json(state: PageState) -> dict[str, Any]:
    looks = {id(node.looks): node.looks for node in state.nodes}
    numbers = {key: number for number, key in enumerate(looks)}
    rules: dict[tuple[str, tuple[str, ...], str], list[Any]] = {}
    for each in state.declarations:
        rule = rules.setdefault((each.sheet, each.conditions, each.selector), [])
        rule.append([each.name, each.value, each.line])
    return {
        "viewport": state.viewport,
        "size": state.size,
        "scroll": state.scroll,
        "isCut": state.is_cut,
        "colours": state.colours,
        "looks": list(looks.values()),
        "nodes": [
            [
                node.parent.number if node.parent else -1,
                *(node.tag, node.id, node.classes, node.role, node.name, node.text),
                [
                    round(n, 2)
                    for n in (node.box.left, node.box.top, node.box.width, node.box.height)
                ],
                numbers[id(node.looks)],
                {key: value for key, value in node.more.items() if key != "ticks"},
            ]
            for node in state.nodes
        ],
        "rules": [[*rule, declarations] for rule, declarations in rules.items()],
        "sheets": state.sheets,
        "modules": state.modules,
    }


def from_json(data: dict[str, Any]) -> PageState:
    return PageState(
        nodes=build_nodes(data["nodes"], data["looks"]),
        viewport=tuple(data["viewport"]),
        size=tuple(data["size"]),
        scroll=tuple(data["scroll"]),
        colours={text: tuple(rgba) for text, rgba in data["colours"].items()},
        declarations=[
            Declared(sheet, tuple(conditions), selector, name, value, line, 0)
            for sheet, conditions, selector, declarations in data["rules"]
            for name, value, line in declarations
        ],
        sheets=data["sheets"],
        modules=data["modules"],
        is_cut=data["isCut"],
    )

"""A page state. Its nodes are in document order, so a subtree is a run of numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from operator import attrgetter, eq
from typing import Any, NamedTuple, TypeVar, cast

from irisd.state.hashed import stable_class
from irisd_protocol.shapes import Box

T = TypeVar("T")
Rgba = tuple[int, int, int, int]

CONTROL_ROLES = {
    *("button", "link", "textbox", "searchbox", "spinbutton", "combobox", "slider"),
    *("checkbox", "radio", "switch", "file", "listbox", "option", "menuitem"),
    *("menuitemcheckbox", "menuitemradio", "tab", "treeitem"),
}
PICTURE_TAGS = frozenset({"img", "svg", "canvas", "video", "iframe", "embed", "object", "math"})


class Rect(NamedTuple):
    """In CSS pixels, from the top left of the document."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def sized(x: float, y: float, width: float, height: float) -> "Rect":
        return Rect(x, y, x + width, y + height)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(0, self.right - self.left) * max(0, self.bottom - self.top)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def cut_to(self, other: "Rect") -> "Rect":
        return Rect(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def joined(self, other: "Rect") -> "Rect":
        return Rect(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def padded(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def as_box(self) -> Box:
        x, y, width, height = (round(n, 1) for n in (self.left, self.top, self.width, self.height))
        return Box(x=x, y=y, width=max(0, width), height=max(0, height))


@dataclass(eq=False, slots=True)
class Node:
    """An element, or its ::before or ::after."""

    number: int
    parent: "Node | None"
    tag: str
    id: str
    classes: str
    role: str
    name: str
    text: str  # its own, without its children's
    box: Rect
    looks: dict[str, str]  # shared between nodes that look alike
    more: dict[str, Any]  # what few nodes have; `state.js` lists it
    lines: list[Rect]  # where its own text is drawn
    children: list["Node"] = field(default_factory=list)
    end: int = 0  # the number after its last descendant's

    @property
    def is_pseudo(self) -> bool:
        return self.tag[0] == ":"

    @property
    def is_rendered(self) -> bool:
        return self.looks["display"] != "none"

    @property
    def is_control(self) -> bool:
        return self.role in CONTROL_ROLES

    @property
    def wording(self) -> str:
        """What it says, with its inline children's words in their places."""
        return str(self.more.get("flow") or self.text or self.more.get("content", ""))

    @property
    def host(self) -> "Node":
        return self.parent if self.is_pseudo and self.parent else self

    @property
    def stable_classes(self) -> frozenset[str]:
        return frozenset(filter(None, map(stable_class, self.classes.split())))

    def contains(self, other: "Node") -> bool:
        return self.number <= other.number < self.end

    def lineage(self) -> Iterator["Node"]:
        """Itself, and then each ancestor."""
        at: Node | None = self
        while at:
            yield at
            at = at.parent


class Declared(NamedTuple):
    """One declaration in a stylesheet."""

    sheet: str
    conditions: tuple[str, ...]
    selector: str  # with nesting resolved; an at-rule such as @font-face stands for itself
    name: str
    value: str
    line: int  # from 0
    column: int


@dataclass(eq=False)
class PageState:
    nodes: list[Node]
    viewport: tuple[float, float]
    size: tuple[float, float]
    scroll: tuple[float, float]
    colours: dict[str, Rgba]
    # The declarations whose selectors could match here.
    declarations: list[Declared] = field(default_factory=list)
    # A digest of each stylesheet, and of each project file that the page runs as a module.
    sheets: dict[str, str] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    is_cut: bool = False
    derived: dict[object, object] = field(default_factory=dict)

    def within(self, node: Node) -> list[Node]:
        return self.nodes[node.number : node.end]

    def colour(self, node: Node, name: str) -> Rgba:
        return self.colours.get(node.looks.get(name, ""), (0, 0, 0, 0))

    def text_of(self, node: Node, most: int = 200) -> str:
        if "flow" in node.more:
            return node.wording
        text = ""
        for number in range(node.number, node.end):
            each = self.nodes[number]
            if each.text and not each.is_pseudo:
                text += f" {each.text}"
                if len(text) > most:
                    break
        return text.strip()

    def modules_edited_since(self, old: "PageState") -> set[str]:
        return {name for name, digest in self.modules.items() if old.modules.get(name) != digest}

    def is_same_as(self, other: "PageState") -> bool:
        whole = attrgetter("viewport", "size", "scroll", "sheets", "modules")
        each = attrgetter("box", "text", "end", "tag", "id", "classes", "name", "looks", "more")
        return (
            whole(self) == whole(other)
            and len(self.nodes) == len(other.nodes)
            and all(map(eq, map(each, self.nodes), map(each, other.nodes)))
        )

    @property
    def scrolls(self) -> list[tuple[float, ...]]:
        """Of the page, and of each box in it that is scrolled."""
        inner = (tuple(node.more["scroll"]) for node in self.nodes if "scroll" in node.more)
        return [self.scroll, *inner]

    @cached_property
    def handles(self) -> frozenset[str]:
        """Each `.class` and `#id` on the page, without hashes."""
        spelt = {node.classes for node in self.nodes}
        classes = {f".{stable_class(name)}" for each in spelt for name in each.split()}
        return frozenset(classes | {f"#{node.id}" for node in self.nodes if node.id})


def per_state(work: Callable[[PageState], T]) -> Callable[[PageState], T]:
    """Work something out once for each state. Today's new state is the next look's old one."""

    @wraps(work)
    def remembered(state: PageState) -> T:
        if work not in state.derived:
            state.derived[work] = work(state)
        return cast("T", state.derived[work])

    return remembered


def build_nodes(rows: list[list[Any]], looks: list[dict[str, str]]) -> list[Node]:
    """From rows as `state.js` gives them."""
    nodes: list[Node] = []
    for parent_number, tag, id, classes, role, name, text, box, look, more in rows:
        parent = nodes[parent_number] if parent_number >= 0 else None
        lines = [Rect.sized(*line) for line in more.get("lines", ())]
        node = Node(
            len(nodes), parent, tag, id, classes, role, name, text, Rect.sized(*box),
            looks[look], more, lines,
        )  # fmt: skip
        nodes.append(node)
        if parent:
            parent.children.append(node)
    for node in reversed(nodes):
        node.end = node.children[-1].end if node.children else node.number + 1
    return nodes

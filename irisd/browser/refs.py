"""A session's refs. A number is never used twice, so an old ref cannot name a new element."""

from dataclasses import dataclass
from typing import Any

from irisd.browser.world import World
from irisd_protocol.shapes import Element

_KEPT = 100_000


@dataclass(frozen=True)
class Handle:
    """An element, by the number that its world knows it by."""

    world: World
    number: int


class Refs:
    def __init__(self) -> None:
        self._refs: dict[Handle, int] = {}
        self._handles: dict[int, Handle] = {}
        self.latest = 0

    def name(self, handle: Handle) -> str:
        if handle not in self._refs:
            self.latest += 1
            self._refs[handle], self._handles[self.latest] = self.latest, handle
            if oldest := self._handles.pop(self.latest - _KEPT, None):
                del self._refs[oldest]
        return f"@e{self._refs[handle]}"

    def handle(self, ref: int) -> Handle | None:
        return self._handles.get(ref)

    def element(self, world: World, described: dict[str, Any], *, context: bool = False) -> Element:
        return Element(
            ref=self.name(Handle(world, described["number"])),
            role=described["role"],
            name=described["name"],
            selector=described["selector"],
            context=described.get("context") if context else None,
        )

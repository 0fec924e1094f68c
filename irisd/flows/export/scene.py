"""One replayed action, with all that its code is written from."""

from dataclasses import dataclass, field

from irisd.actions.locate import Purpose
from irisd.actions.stage import Stage
from irisd.flows.export.locators import Located, located, not_exportable
from irisd_protocol.operations.hands import ActionResult


@dataclass
class Scene:
    stage: Stage
    # The variable that holds the page which the action began on.
    page: str
    result: ActionResult
    found: dict[str, Located] = field(default_factory=dict)

    async def target(self, words: str, purpose: Purpose = "any") -> Located:
        """What the words found before the action, or else the element that it reports."""
        if known := self.found.get(words.strip()):
            return known
        ref = self.result.element and self.result.element.ref
        handle = self.stage.session.refs.handle(int(ref[2:])) if ref else None
        if handle is None or not self.stage.tab.frames.is_current(handle.world):
            raise not_exportable(words)
        return await located(self.stage, handle, purpose)

    async def code(self, words: str) -> str:
        return (await self.target(words)).chain.code(self.page)

"""Waiting until a scratch page has nothing left to do, with its clock in our hands."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from irisd.browser.resources import DATA, Resource
from irisd.browser.session import Session
from irisd.call import Call

Json = dict[str, Any]

# In the page's time. Long enough for entrances and charts, and short of most carousels.
_HORIZON_MS = 4000
_AFTERMATH_MS = 1500
# In real seconds.
_ASSET_SECONDS = 10
_DATA_SECONDS = 5
_BODY_SECONDS = 2
_LAST_POLL_SECONDS = 1.5
_RESTLESS_SECONDS = 10
_IDLE_ROUNDS = 12
_AT_ITS_END = "<style>*{animation-duration:0s!important;animation-delay:0s!important}</style>"


@dataclass
class Patience:
    waits_for_fonts: bool = True
    ends_animations: bool = True
    extra_seconds: float = 0
    # Requests that did not answer on an earlier page of the run, such as long polls.
    stalled: set[str] = field(default_factory=set)
    stilled: dict[str, str] = field(default_factory=dict)


class Rest:
    def __init__(self, call: Call, session: Session, patience: Patience) -> None:
        self._call = call
        self._journal = session.journal
        self._tab = session.tab
        self._patience = patience

    async def reach(self, *, whole_page: bool, is_after_actions: bool = False) -> list[str]:
        """Returns the URLs that it gave up waiting for."""
        horizon_ms = _AFTERMATH_MS if is_after_actions else _HORIZON_MS
        await self.quiet_network()
        # A new page has the pointer at its corner, and this only takes once it has loaded.
        away = {"type": "mouseMoved", "x": -1, "y": -1}
        moving = (
            [] if is_after_actions else [self._tab.channel.send("Input.dispatchMouseEvent", away)]
        )
        status = (await asyncio.gather(self.run(horizon_ms), *moving))[0]
        if whole_page:
            main = await self._tab.frames.main()
            if await main.call("spread", status):
                await self.run(_AFTERMATH_MS)
        if self._patience.extra_seconds:
            await asyncio.sleep(self._patience.extra_seconds)
            await self.run(round(self._patience.extra_seconds * 1000))
        if polls := [each for each in self._tab.resources.in_flight() if each.is_poll]:
            await self._last_answers(polls)
            await self.run(0)
        ends = self._patience.ends_animations
        request = {"endsAnimations": ends, "images": await self._stilled_images() if ends else {}}
        await self._tab.frames.each(lambda world: world.call("hold", request))
        late = [each for each in self._tab.resources.in_flight() if self._is_awaited(each)]
        self._patience.stalled |= {each.question for each in late}
        return list(dict.fromkeys(each.url for each in late))

    async def run(self, milliseconds: int) -> Json:
        """Let that much of the page's time pass, and all that it starts come to an end."""
        resources, frames = self._tab.resources, self._tab.frames
        request = {"span": milliseconds, "endsAnimations": self._patience.ends_animations}
        request["isFirst"] = True
        give_up, idle_rounds = self._call.patience(_RESTLESS_SECONDS), 0
        while True:
            await self.quiet_network()
            version = resources.version
            self._call.doing("waiting for the page, whose script does not stop running")
            answers = list((await frames.each(lambda world: world.call("stir", request))).values())
            request["isFirst"] = False
            has_work = any(answer["hasWork"] for answer in answers)
            is_stirring = resources.version != version or any(a["isStirring"] for a in answers)
            # A page that is fed from outside its clock never stops. A second load will show it.
            idle_rounds = 0 if has_work else idle_rounds + 1
            is_endless = idle_rounds > _IDLE_ROUNDS and resources.version == version
            if not (has_work or is_stirring) or is_endless:
                return dict(answers[0])
            if time.monotonic() > give_up and not any(answer["ranTimers"] for answer in answers):
                return dict(answers[0])

    async def _stilled_images(self) -> dict[str, str]:
        """A still copy of each SVG image that CSS animates. Nothing else reaches inside one."""
        copies = self._patience.stilled
        images = [
            each
            for each in self._tab.resources.loaded()
            if each.kind == "Image" and "svg" in each.headers.get("content-type", "")
        ]
        unread = [each for each in images if each.url not in copies]
        for image, text in zip(
            unread, await asyncio.gather(*(each.text() for each in unread)), strict=True
        ):
            start, end, _ = (text or "").rpartition("</svg>")
            is_animated = "@keyframes" in start
            copies[image.url] = (
                f"data:image/svg+xml,{quote(start + _AT_ITS_END + end)}" if is_animated else ""
            )
        return {each.url: copies[each.url] for each in images if copies[each.url]}

    def _is_awaited(self, resource: Resource) -> bool:
        return not resource.is_poll and (resource.kind != "Font" or self._patience.waits_for_fonts)

    def _due(self, resource: Resource) -> float:
        if not self._is_awaited(resource) or resource.question in self._patience.stalled:
            return 0
        if resource.kind not in DATA:
            return resource.started + _ASSET_SECONDS
        if resource.answered:
            return resource.answered + _BODY_SECONDS
        return resource.started + _DATA_SECONDS

    async def quiet_network(self, seconds: float = _ASSET_SECONDS) -> None:
        give_up = time.monotonic() + seconds
        while True:
            version, now = self._journal.version, time.monotonic()
            awaited = [each for each in self._tab.resources.in_flight() if self._due(each) > now]
            if not self._tab.is_navigating and (not awaited or now > give_up):
                return
            url = awaited[0].url if awaited else "the next page"
            self._call.doing(f"waiting for {url[:100]} to answer")
            await self._journal.changed(version, 0.05)

    async def _last_answers(self, polls: list[Resource]) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_POLL_SECONDS):
                while not all(each.is_done for each in polls):
                    await self._journal.changed(self._journal.version, 0.05)

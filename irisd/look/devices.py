"""Looking at a page on other devices, in scratch sessions that the user's page never feels."""

import time
from collections import defaultdict

from irisd.actions.stage import Stage
from irisd.browser.options import Options, Still
from irisd.browser.pool import BrowserPool
from irisd.browser.scratch import Scratch, SignIn
from irisd.call import Call
from irisd.look.reader import Reader
from irisd.look.refresh import Refreshed, Refresher
from irisd.visits.crew import Crew, Device
from irisd_protocol.findings import IMPACTS, SEVERITIES, Change, Finding, Impact
from irisd_protocol.operations.feedback import Look
from irisd_protocol.operations.sessions import BrowserOptions

_AT_ONCE = 3


class OtherDevices:
    def __init__(self, pool: BrowserPool) -> None:
        self._pool = pool
        self._still = Still(round(time.time() * 1000))
        self._readers: defaultdict[str, Reader] = defaultdict(lambda: Reader(with_refs=False))

    def impacts(self, devices: list[Device]) -> list[Impact]:
        return [impact for device in devices for impact in self._readers[device.name].impacts]

    async def look(
        self,
        call: Call,
        devices: list[Device],
        url: str,
        flags: BrowserOptions,
        sign_in: SignIn | None,
        *,
        like: Options | None = None,
        tells_all: bool = False,
    ) -> list[Look]:
        """`like` gives the mocks, headers and policy of a session that is looked at beside them."""

        async def look_on(part: Call, scratch: Scratch, device: Device) -> Look:
            scratch.like = like
            await scratch.make_ready(part, device.applied_to(flags), url)
            stage = Stage(part, scratch)
            async with part.step(f"looking on {device.name}"):
                await Refresher(stage).open(url)
                async with scratch.tab.attended():
                    look = await self._readers[device.name].look(
                        stage, Refreshed("opened"), tells_all=tells_all
                    )
            told: list[Change | Finding] = [*look.changes, *look.findings, *look.resolved]
            for each in told:
                each.device = device.name
            await scratch.discard_window()
            return look

        crew = Crew(call, self._pool, sign_in, self._still)
        try:
            return await crew.each(devices, look_on, _AT_ONCE)
        finally:
            await crew.close()


def merge(look: Look, others: list[Look], told: Look | None = None) -> None:
    """Add what the other devices show, less what is in `look` or `told` already."""
    for other in others:
        known = [look, *filter(None, [told])]
        gists = {_gist(change) for each in known for change in each.changes}
        found = {finding.message for each in known for finding in each.findings}
        mended = {finding.message for each in known for finding in each.resolved}
        look.changes += [change for change in other.changes if _gist(change) not in gists]
        look.findings += [finding for finding in other.findings if finding.message not in found]
        look.resolved += [finding for finding in other.resolved if finding.message not in mended]
        look.changed |= other.changed
        look.standing = max(look.standing, other.standing)
    look.changes.sort(key=lambda change: SEVERITIES.index(change.severity))
    look.findings.sort(key=lambda finding: IMPACTS.index(finding.impact))


def _gist(change: Change) -> tuple[str, str]:
    return change.severity, str(change.source or change.description)

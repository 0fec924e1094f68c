"""The flow operation. Its modules are loaded by the first call."""

from irisd.browser.pool import BrowserPool
from irisd.browser.sessions import Sessions
from irisd.call import Call
from irisd.lazy import preload
from irisd.store.history import RunHistory
from irisd_protocol.operations.flows import FlowParams, FlowResult


class Flows:
    def __init__(self, pool: BrowserPool, sessions: Sessions, history: RunHistory) -> None:
        self._services = (pool, sessions, history)

    async def flow(self, call: Call, params: FlowParams) -> FlowResult:
        await preload("irisd.flows.commands")
        from irisd.flows.commands import Commands

        return await Commands(*self._services).answer(call, params)

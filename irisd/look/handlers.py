"""`look`. numpy and OpenCV are loaded by the first one."""

from irisd.browser.pool import BrowserPool
from irisd.browser.sessions import Sessions
from irisd.call import Call
from irisd.lazy import preload
from irisd_protocol.operations.feedback import Look, LookParams


class Looks:
    def __init__(self, pool: BrowserPool, sessions: Sessions) -> None:
        self._pool = pool
        self._sessions = sessions

    async def look(self, call: Call, params: LookParams) -> Look:
        await preload("irisd.look.command")
        from irisd.look.command import look

        return await look(call, params, self._pool, self._sessions)

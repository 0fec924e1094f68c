"""A few scratch sessions that work through a list together."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from irisd.browser import signin
from irisd.browser.options import Still, find_device
from irisd.browser.pool import BrowserPool
from irisd.browser.scratch import Scratch, SignIn
from irisd.browser.sessions import Sessions
from irisd.call import Call
from irisd_protocol.errors import InvalidValue
from irisd_protocol.operations.sessions import BrowserOptions

J = TypeVar("J")
R = TypeVar("R")
Options = TypeVar("Options", bound=BrowserOptions)

_SIZE = re.compile(r"([1-9]\d{0,3})\s*[xX×]\s*([1-9]\d{0,3})")
# Browser contexts are dear, so all audits together get no more than this many.
_room = asyncio.Semaphore(16)


@dataclass(frozen=True)
class Device:
    name: str
    model: str
    viewport: str | None = None

    def applied_to(self, options: Options) -> Options:
        return options.model_copy(update={"device": self.model, "viewport": self.viewport})


def listed(values: Sequence[str] | None) -> list[str]:
    """An option that may be repeated, or given once with commas."""
    items = (item.strip() for value in values or () for item in value.split(","))
    return list(dict.fromkeys(filter(None, items)))


async def devices_named(pool: BrowserPool, names: Sequence[str]) -> list[Device]:
    devices = []
    for name in listed(names):
        if size := _SIZE.fullmatch(name):
            viewport = f"{size[1]}x{size[2]}"
            devices.append(Device(viewport, "desktop", viewport))
        else:
            await find_device(pool, name)
            devices.append(Device(name.lower(), name))
    if not devices:
        raise InvalidValue("--devices names no device.", hint="For example: desktop,mobile")
    return list({device.name: device for device in devices}.values())


async def sign_in_for(
    call: Call, sessions: Sessions, auth: str | None, session_name: str | None
) -> SignIn | None:
    if auth:
        return signin.load(call.files("--auth"), auth)
    session = sessions.get(call.owner, session_name) if session_name else None
    if session and session.is_open and not session.window.options.fixed.is_users_chrome:
        call.masker = session.masker
        async with call.step(f"copying the sign-in of {session.name}"), session.lock:
            return await session.sign_in()
    if session_name and session_name != "default":
        call.warnings.append(f"The session {session_name} has no sign-in to copy.")
    return None


class Crew:
    def __init__(
        self, call: Call, pool: BrowserPool, sign_in: SignIn | None, still: Still | None
    ) -> None:
        self._call = call
        self._new = partial(Scratch, call, pool, sign_in, still)
        self._idle: list[Scratch] = []

    @contextlib.asynccontextmanager
    async def member(self) -> AsyncIterator[Scratch]:
        async with _room:
            scratch = self._idle.pop() if self._idle else self._new()
            try:
                yield scratch
            finally:
                self._idle.append(scratch)

    async def each(
        self, jobs: Sequence[J], work: Callable[[Call, Scratch, J], Awaitable[R]], at_once: int
    ) -> list[R]:
        """The results, in the order of the jobs. Each gets a call of its own, for its deadline."""
        results: dict[int, R] = {}
        waiting = enumerate(jobs)

        async def take_turns() -> None:
            async with self.member() as scratch:
                for number, job in waiting:
                    results[number] = await work(self._call.part(), scratch, job)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(jobs))):
                    group.create_task(take_turns())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [results[number] for number in range(len(jobs))]

    async def close(self) -> None:
        members, self._idle = self._idle, []
        await asyncio.shield(asyncio.gather(*(scratch.close() for scratch in members)))

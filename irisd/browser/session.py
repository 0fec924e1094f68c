"""One browser session: a window, and all that must outlive the window's crash."""

import asyncio
import contextlib
import time
from typing import Any

from playwright.async_api import Error as PlaywrightError

from irisd.browser import signin
from irisd.browser.journal import Journal
from irisd.browser.options import Options, resolve_options
from irisd.browser.pool import BrowserPool, first_line
from irisd.browser.refs import Refs
from irisd.browser.tab import BLANK, DialogOpened, Tab
from irisd.browser.window import Window
from irisd.browser.world import Gone
from irisd.call import Call
from irisd.secrets import Masker
from irisd_protocol.errors import IrisError, NoBrowser, NoSession
from irisd_protocol.operations.sessions import SessionOptions

_REOPEN_MS = 10_000


class Session:
    def __init__(self, owner: str, name: str, pool: BrowserPool, popups: int) -> None:
        self.owner = owner
        self.name = name
        self.lock = asyncio.Lock()
        self.masker = Masker()
        self.journal = Journal()
        self.refs = Refs()
        self.last_used = time.monotonic()
        self.is_closed = False
        # Made by launchBrowser, so it stays although it has no page yet.
        self.is_kept_empty = False
        # What the next reply must say, such as that the page was lost.
        self.notices: list[str] = []
        # What features remember between calls, each under its own class.
        self.memory: dict[type, Any] = {}
        self._pool = pool
        self._popups = popups
        self._window: Window | None = None
        self._recovery: asyncio.Task[None] | None = None

    @property
    def is_open(self) -> bool:
        return self._window is not None

    @property
    def window(self) -> Window:
        if self._window is None:
            raise NoSession(f"The session {self.name} was closed.", hint="Run: iris open URL")
        return self._window

    @property
    def tab(self) -> Tab:
        return self.window.current

    @property
    def url(self) -> str:
        return self._window.current.url if self._window else BLANK

    async def prepare(self, call: Call, flags: SessionOptions, opening: str | None = None) -> None:
        """Have a live page with these options. `opening` is the URL that the call opens first."""
        if self._recovery:
            await asyncio.shield(self._recovery)
            self._recovery = None
        try:
            await self._prepare(call, flags, opening)
        except (PlaywrightError, Gone):
            # The browser has died, and the news had not reached us yet.
            self.window.is_broken = True
            await self._prepare(call, flags, opening)

    async def _prepare(self, call: Call, flags: SessionOptions, opening: str | None) -> None:
        old, url = self._window, self.url
        options = await resolve_options(
            call,
            self._pool,
            flags,
            old.options if old else None,
            opening or url,
            opening is not None,
        )
        options = self._adjusted(options)
        sign_in = signin.load(call.files("--auth"), flags.auth) if flags.auth else None
        if old is None:
            await self._replace_window(options, sign_in)
            return
        if old.is_lost:
            await old.close()
            await self._replace_window(options, sign_in)
            loss = "The page was lost, with its sign-in: the browser crashed or was closed."
        elif sign_in or options.fixed != old.options.fixed:
            carried = None if old.options.fixed.is_users_chrome else await self.sign_in()
            await self._replace_window(options, sign_in or carried)
            loss = "" if opening or sign_in else "The new options needed a fresh page."
        else:
            await old.update(options)
            if old.current.loss is None:
                return
            loss = await self._replace_tab()
        if not opening and url != BLANK and self.url == BLANK:
            loss += await self._reopen(url)
        if loss and (url != BLANK or "lost" in loss):
            self.notices.append(loss.strip())

    async def sign_in(self) -> dict[str, Any]:
        return dict(await self.window.context.storage_state(indexed_db=True))

    def recover_soon(self) -> None:
        """After a timeout or a cancellation, free the page without holding up the reply."""
        if self._window and not self._recovery:
            self._recovery = asyncio.create_task(self.tab.recover())

    async def close(self) -> None:
        self.is_closed = True
        window, self._window = self._window, None
        if window:
            await window.close()

    def _adjusted(self, options: Options) -> Options:
        """A scratch session adds its own."""
        return options

    async def _replace_window(self, options: Options, sign_in: dict[str, Any] | None) -> None:
        """The old window stays until the new one is up, so a failure loses nothing."""
        for is_last_try in (False, True):
            window = Window(self._pool, options, self.journal, self._popups)
            try:
                await window.open(sign_in)
                break
            except BaseException as error:
                # The pool may have held a browser that had died unnoticed.
                window.is_broken = not isinstance(error, IrisError | asyncio.CancelledError)
                is_broken = window.is_broken
                await asyncio.shield(window.close())
                if not is_broken:
                    raise
                if is_last_try:
                    raise NoBrowser(
                        f"The browser could not open a page: {first_line(error)}",
                        hint="Check it with: iris doctor",
                    ) from None
        old, self._window = self._window, window
        if old:
            await old.close()
        if self.is_closed:
            await self.close()

    async def _replace_tab(self) -> str:
        window, lost = self.window, self.tab
        await lost.close()
        if lost.is_popup and window.live_tabs:
            window.current = window.live_tabs[-1]
            return f"The page was lost: {lost.loss}. The session is back on {self.url}."
        window.current = await window.new_tab()
        return f"The page was lost: {lost.loss}."

    async def _reopen(self, url: str) -> str:
        tab = self.tab
        if self.window.options.policy.refusal(url):
            return f" The policy keeps {url} from being opened again."
        if url.startswith("file:"):
            await self.window.guard_files()
        try:
            with contextlib.suppress(DialogOpened):
                async with tab.attended():
                    await tab.page.goto(url, timeout=_REOPEN_MS)
        except Exception:
            await tab.close()
            self.window.current = await self.window.new_tab()
            return f" {url} did not open again."
        return f" {url} was opened again, without what had been typed or clicked there."

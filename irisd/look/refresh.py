"""Getting a page to run the code that is on disk, with as little loss of its state as can be."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from irisd.actions.navigation import visit
from irisd.actions.perform import perform
from irisd.actions.stage import Stage
from irisd.browser.resources import Resource
from irisd.browser.rest import Patience, Rest
from irisd.browser.session import Session
from irisd.browser.sources import path_parts
from irisd.browser.tab import Tab
from irisd.browser.world import Gone
from irisd.look import saves
from irisd.look.staleness import CLOCK_SLACK, Staleness, changed_on
from irisd.settings import known
from irisd.sourcefiles import shares_path
from irisd_protocol.actions import Navigate, Travel
from irisd_protocol.errors import HttpError
from irisd_protocol.operations.feedback import Refresh

# From a save to a dev server's word of it: for a file that the page may not use, and one it does.
_MAYBE_HOT_SECONDS = 0.35
_SURELY_HOT_SECONDS = 3
_BUILDING_SECONDS = 20
_LOADING_SECONDS = 5
_POLL_SECONDS = 0.1
# In a still page's time.
_HOT_RENDER_MS = 120


@dataclass
class Freshness:
    """Of one tab. All who look at it share this."""

    tab: Tab
    staleness: Staleness = field(default_factory=Staleness)
    patience: Patience = field(default_factory=Patience)
    # When the page was last known to run what was on disk.
    synced_on: float = 0
    page: int = 0
    # The time of the last hot update that has been waited out.
    hot_on: float = 0
    swaps: int = 0

    @staticmethod
    def of(session: Session) -> "Freshness":
        known: Freshness | None = session.memory.get(Freshness)
        if known is None or known.tab is not session.tab:
            known = session.memory[Freshness] = Freshness(session.tab)
        return known

    @property
    def version(self) -> tuple[int, int, float]:
        """Differs whenever the page has been given other code."""
        return self.tab.page_number, self.swaps, self.tab.dev_server.updated_on


@dataclass
class Refreshed:
    how: Refresh = "none"
    # Saved files that nothing on the page has answered to. A build may still be at work.
    unanswered: list[Path] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Refresher:
    def __init__(self, stage: Stage, is_overtaken: Callable[[], bool] = lambda: False) -> None:
        """`is_overtaken` says that there is a newer save, and so no point in waiting."""
        self._stage = stage
        self._session = stage.session
        self._tab = stage.tab
        self._workspace = stage.call.files("A look")
        self._fresh = Freshness.of(stage.session)
        self._is_overtaken = is_overtaken
        self._is_still = stage.session.window.options.fixed.still is not None

    async def open(self, url: str) -> None:
        await self._bypass_cache()
        await self._load(url)

    async def refresh(self, saved: list[Path] | None = None) -> Refreshed:
        """Without `saved`, the project is searched for what was saved since the last time."""
        fresh, started = self._fresh, time.time()
        if saved is None:
            document = self._document()
            since = fresh.synced_on if fresh.page == self._tab.page_number else 0
            since = since or (document.started_on if document else started)
            saved = await asyncio.to_thread(saves.saved_since, self._workspace, since)
        result = await self._refresh(saved)
        fresh.synced_on, fresh.page = started, self._tab.page_number
        fresh.hot_on = self._tab.dev_server.updated_on
        return result

    async def is_behind(self) -> bool:
        """Whether there is something to refresh for, though no file was seen to be saved."""
        server = self._tab.dev_server
        if server.has_hung_up or server.updated_on > self._fresh.hot_on:
            return True
        return bool(await self._find_stale([], asks_server=not server.is_hot))

    async def _find_stale(self, saved: list[Path], *, asks_server: bool) -> list[Resource]:
        staleness = self._fresh.staleness
        return await staleness.stale(
            self._session, self._workspace, asks_server=asks_server, saved=saved
        )

    async def _refresh(self, saved: list[Path]) -> Refreshed:
        tab, result = self._tab, Refreshed()
        document = self._document()
        if tab.is_error_page or tab.dev_server.has_hung_up or (document and document.status >= 500):
            return await self._reload(result)
        page = tab.page_number
        if tab.dev_server.is_hot and not await self._await_hot(saved, result):
            return await self._reload(result)
        if tab.page_number != page or tab.is_navigating:
            await self.settle_load()
            return Refreshed("reloaded")
        stale, unanswered = await self._await_stale(saved, result)
        result.images = [each.address for each in stale if each.kind == "Image"]
        if any(each.kind != "Stylesheet" for each in stale) or self._needs_reload(unanswered):
            return await self._reload(result)
        if stale and not await self._swap(stale):
            return await self._reload(result)
        result.how = "swapped" if stale else result.how
        result.unanswered = unanswered if result.how == "none" else []
        await self._calm(ran_scripts=False)
        return result

    def _document(self) -> Resource | None:
        main = self._tab.frames.main_id
        return next(
            (
                r
                for r in self._tab.resources.loaded()
                if r.kind == "Document" and r.frame_id == main
            ),
            None,
        )

    async def _await_stale(
        self, saved: list[Path], result: Refreshed
    ) -> tuple[list[Resource], list[Path]]:
        """What is stale, and the saves that explain none of it. A source's build is waited for."""
        is_hot = self._tab.dev_server.is_hot
        wait = self._stage.call.settings[known.BUILD_WAIT] / 1000
        while True:
            files = self._fresh.staleness.files()
            is_explained = bool(saved) and all(path in files for path in saved)
            stale = await self._find_stale(saved, asks_server=not (is_hot or is_explained))
            files = self._fresh.staleness.files()
            unanswered = [path for path in saved if path not in files and not saves.is_inert(path)]
            loaded = self._tab.resources.loaded()
            sources = [path for path in unanswered[:50] if saves.is_built(path, loaded)]
            if stale or is_hot or not sources or self._is_overtaken():
                return stale, unanswered
            if (
                time.time()
                > max(
                    min(changed_on(path), time.time() - wait * (not path.exists()))
                    for path in sources
                )
                + wait
            ):
                name = self._workspace.relative(sources[0])
                result.notices.append(
                    f"{name} was saved, but nothing that the page loads has changed. "
                    "Is its build running?"
                )
                return stale, unanswered
            self._stage.call.doing(f"waiting for the build of {sources[0].name}")
            await asyncio.sleep(_POLL_SECONDS)

    def _needs_reload(self, unanswered: list[Path]) -> bool:
        """Whether a server's own code may have changed what it says, where we cannot compare."""
        document, resources = self._document(), self._tab.resources
        is_opaque = resources.has_asked_for_data or (
            document is not None and self._fresh.staleness.varies(document)
        )
        if self._tab.dev_server.is_hot:
            unanswered = [
                path
                for path in unanswered
                if saves.is_for_servers(path) and not self._module_of(path)
            ]
            return resources.has_asked_for_data and any(
                path.suffix != ".html" for path in unanswered
            )
        return is_opaque and any(
            saves.is_for_servers(path) or path.suffix == ".js" for path in unanswered
        )

    def _module_of(self, path: Path) -> list[Resource]:
        """The loads of a file as a module or a page of its own, as Vite serves them."""
        name = self._workspace.relative(path)
        return [
            each
            for each in self._tab.resources.loaded()
            if each.kind in ("Script", "Stylesheet", "Document")
            and (parts := path_parts(each.url))[-1] == path.name
            and shares_path(name, parts)
        ]

    async def _await_hot(self, saved: list[Path], result: Refreshed) -> bool:
        """False if the dev server has not brought the page up to date."""
        tab, server, page = self._tab, self._tab.dev_server, self._tab.page_number
        journal, began = self._session.journal, time.time()
        times = {
            path: min(changed_on(path), began) for path in saved[:200] if not saves.is_inert(path)
        }
        newest = max(times.values(), default=0)
        self._stage.call.doing("waiting for the dev server's hot reload")
        while tab.page_number == page and not tab.is_navigating:
            if server.wants_reload or server.has_hung_up:
                return False
            now, is_answered = time.time(), server.updated_on > newest
            behind = [
                path
                for path, saved_on in times.items()
                if (loads := self._module_of(path))
                and all(each.started_on < saved_on - CLOCK_SLACK for each in loads)
            ]
            # A page that imports nothing anew has been told that it has no use for the file.
            is_over = now > max(newest + _SURELY_HOT_SECONDS, began + _MAYBE_HOT_SECONDS)
            if behind and not (is_answered and server.has_failed):
                if is_over or any(path.suffix == ".html" for path in behind):
                    return False
            elif server.is_building and now < began + _BUILDING_SECONDS:
                pass
            elif is_answered or now > newest + _MAYBE_HOT_SECONDS or self._is_overtaken():
                break
            await journal.changed(journal.version, 0.02)
        if (
            server.updated_on > self._fresh.hot_on
            and tab.page_number == page
            and not tab.is_navigating
        ):
            result.how = "hot"
            with contextlib.suppress(Gone):
                await self._calm(ran_scripts=server.scripts_updated_on > self._fresh.hot_on)
        return not server.wants_reload

    async def _swap(self, stale: list[Resource]) -> bool:
        await self._bypass_cache()
        wanted = list({each.address for each in stale})
        self._stage.call.doing("swapping a stylesheet")
        found = await self._tab.frames.each(
            lambda world: world.call("swapSheets", {"urls": wanted})
        )
        self._fresh.swaps += 1
        await self._rest().quiet_network(_LOADING_SECONDS)
        swapped = {url for urls in found.values() for url in urls}
        # An answer from the browser's memory would look like a save that changed nothing.
        reloaded = {
            each.address
            for each in self._tab.resources.loaded()
            if each not in stale and not each.is_cached
        }
        return set(wanted) <= swapped & reloaded

    async def _reload(self, result: Refreshed) -> Refreshed:
        tab, document = self._tab, self._document()
        if document and document.method != "GET":
            result.notices.append(
                "The page is the answer to a form, which a reload would send again, "
                "so it still runs the old code."
            )
            return result
        await self._bypass_cache()
        positions = []
        with contextlib.suppress(Gone, TimeoutError):
            async with asyncio.timeout(1):
                positions = await (await tab.frames.main()).call("scrollPositions")
        await self._load(tab.url, is_reload=True)
        if positions:
            await (await tab.frames.main()).call("restoreScroll", {"positions": positions})
            await self._calm(ran_scripts=True)
        result.how = "reloaded"
        return result

    async def _load(self, url: str, *, is_reload: bool = False) -> None:
        """A page that answers 500 is something to report, and no reason to stop looking."""
        started = time.time()
        with contextlib.suppress(HttpError) if is_reload else contextlib.nullcontext():
            if self._is_still:
                await visit(self._stage, url)
            else:
                is_there = is_reload and not self._tab.is_error_page
                action = Travel(type="reload") if is_there else Navigate(url=url)
                if failure := (await perform(self._stage, action))[1]:
                    raise failure
        await self.settle_load()
        self._fresh.synced_on, self._fresh.page = started, self._tab.page_number

    async def settle_load(self) -> None:
        while True:
            try:
                if self._is_still:
                    await self._rest().reach(whole_page=False)
                else:
                    await self._calm(ran_scripts=True)
                return
            except Gone as error:
                await self._stage.outlast(error)

    async def _calm(self, *, ran_scripts: bool) -> None:
        frames = self._tab.frames
        await self._rest().quiet_network(_LOADING_SECONDS)
        version = self._tab.resources.version
        if ran_scripts and self._is_still:
            await self._rest().run(_HOT_RENDER_MS)
        request = {"ranScripts": ran_scripts and not self._is_still}
        await frames.each(lambda world: world.call("calm", request))
        if self._tab.resources.version != version:
            await self._rest().quiet_network(_LOADING_SECONDS)
            await frames.each(lambda world: world.call("calm", request))

    def _rest(self) -> Rest:
        return Rest(self._stage.call, self._session, self._fresh.patience)

    async def _bypass_cache(self) -> None:
        """For good, or what the page loads later would be the old code again.

        Each call also empties the browser's memory of the sheets that others import.
        """
        await self._tab.channel.send("Network.setCacheDisabled", {"cacheDisabled": True})

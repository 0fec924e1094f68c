"""The commands that change a session rather than its page: emulate, tabs and auth."""

import asyncio
from typing import Any, get_args

from irisd.actions.late import add_news
from irisd.actions.perform import perform
from irisd.actions.reading import on_stage, read_page
from irisd.actions.stage import Stage
from irisd.browser import signin
from irisd.browser.sessions import Sessions
from irisd.call import Call
from irisd_protocol.actions import TabVerb, UseTab
from irisd_protocol.errors import UsageError
from irisd_protocol.operations.sessions import (
    AuthParams,
    AuthResult,
    Emulated,
    EmulateParams,
    SessionOptions,
    TabInfo,
    TabList,
    TabsParams,
)


class SessionCommands:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    async def emulate(self, call: Call, params: EmulateParams) -> Emulated:
        async with on_stage(self._sessions, call, params, flags=params, needs_page=False) as stage:

            async def describe() -> Emulated:
                main = await stage.tab.frames.main()
                _, seen = await main.calls(("nextFrame", None), ("pageGeometry", None))
                width, height = stage.session.window.options.viewport or (
                    seen["width"],
                    seen["height"],
                )
                scheme = "dark" if seen["isDark"] else "light"
                return Emulated(
                    url=stage.tab.url, viewport=f"{width}x{height}", color_scheme=scheme
                )

            return await read_page(stage, describe)

    async def tabs(self, call: Call, params: TabsParams) -> TabList:
        verb = next((verb for verb in get_args(TabVerb) if verb == params.verb), None)
        if verb is None and params.tab:
            raise UsageError(
                f"tabs cannot {params.verb!r}.", hint="It can list, switch, new and close."
            )
        async with on_stage(self._sessions, call, params, needs_page=verb != "new") as stage:
            if params.verb != "list":
                action = UseTab(verb=verb or "switch", tab=params.tab if verb else params.verb)
                if failure := (await perform(stage, action))[1]:
                    raise failure
            window = stage.session.window
            tabs = window.live_tabs
            titles = await asyncio.gather(*(tab.read_title() for tab in tabs))
            result = TabList(
                tabs=[
                    TabInfo(number=number, url=tab.url, title=title, current=tab is window.current)
                    for number, (tab, title) in enumerate(zip(tabs, titles, strict=True), 1)
                ]
            )
            await add_news(stage, result)
            return result

    async def auth(self, call: Call, params: AuthParams) -> AuthResult:
        workspace = call.files("auth")
        result = AuthResult()
        if params.verb == "delete":
            path = signin.existing(workspace, params.name)
            if params.name.endswith(".json"):
                signin.load(workspace, params.name)  # never delete a file that is not a sign-in
            path.unlink()
            result.path = str(path)
        elif params.verb != "list":
            is_loading = params.verb == "load"
            flags = SessionOptions(auth=params.name) if is_loading else None
            async with on_stage(
                self._sessions, call, params, flags=flags, needs_page=not is_loading
            ) as stage:
                if stage.session.window.options.fixed.is_users_chrome:
                    raise UsageError(
                        "An attached Chrome holds all of your sign-ins, which IRIS will not copy.",
                        hint="Sign in to the app in a session of its own, with --no-headless if "
                        "need be.",
                    )

                async def read() -> AuthResult:
                    state = (
                        signin.load(workspace, params.name)
                        if is_loading
                        else await stage.session.sign_in()
                    )
                    if not is_loading:
                        _warn_of_secrets(stage, state)
                        signin.save(workspace, params.name, state)
                    return AuthResult(
                        path=str(signin.path_for(workspace, params.name)),
                        cookies=len(state["cookies"]),
                        origins=[origin["origin"] for origin in state["origins"]],
                    )

                result = await read_page(stage, read)
        result.saved = signin.saved_names(workspace)
        return result


def _warn_of_secrets(stage: Stage, state: dict[str, Any]) -> None:
    if stage.session.masker.data(state, ours=False) != state:
        stage.call.warnings.append(
            "The page keeps a secret's value in its cookies or storage, so the saved file holds "
            "it, "
            "and a session that loads the file does not mask it."
        )

"""What a dev server's hot-reload socket has told the page."""

import re
import time
from collections.abc import Callable
from typing import Any

from irisd.browser.world import Channel

Json = dict[str, Any]

# Vite greets so, and webpack and Next.js with a hash of the build.
_GREETING = re.compile(
    r'\{"type":"connected"\}|\{"(type|action)":"(hash|sync|turbopack-connected)"'
)
_KIND = re.compile(r'\{"(?:type|action)":"([\w-]+)"')
_BEGINS_BUILD = ("invalid", "building")
_ENDS_BUILD = (
    *("update", "full-reload", "error", "errors", "ok", "still-ok", "warnings", "built"),
    *("static-changed", "serverComponentChanges", "reloadPage"),
)


class DevServer:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.start_page()

    def start_page(self) -> None:
        self._socket: str | None = None
        self.is_hot = False
        self.has_hung_up = False
        self.is_building = False
        self.wants_reload = False
        self.has_failed = False
        # By the wall clock, as files' times are.
        self.updated_on = 0.0
        self.scripts_updated_on = 0.0

    def listen(self, channel: Channel) -> None:
        channel.on("Network.webSocketFrameReceived", self._on_frame)
        channel.on("Network.webSocketClosed", self._on_closed)

    def _on_frame(self, event: Json) -> None:
        text = event["response"]["payloadData"]
        if self._socket is None and _GREETING.match(text):
            self._socket, self.is_hot = event["requestId"], True
        if event["requestId"] != self._socket or not (found := _KIND.match(text)):
            return
        if found[1] in _BEGINS_BUILD:
            self.is_building = True
        elif found[1] in _ENDS_BUILD:
            self.is_building, self.updated_on = False, time.time()
            self.has_failed = found[1].startswith("error")
            self.wants_reload |= found[1] == "full-reload" and '"path":"/' not in text
            paths = re.findall(r'"acceptedPath":"([^"?]*)', text)
            if not paths or not all(path.endswith(("css", ".less", ".styl")) for path in paths):
                self.scripts_updated_on = self.updated_on
        self._on_change()

    def _on_closed(self, event: Json) -> None:
        if event["requestId"] == self._socket:
            self.has_hung_up = True
            self._on_change()

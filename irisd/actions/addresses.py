"""From what people type for a page to a URL."""

import os
import re
from urllib.parse import urljoin

from irisd.browser.policy import as_browsers_read, host_and_port, parse_address
from irisd.workspace import Workspace
from irisd_protocol.errors import InvalidValue

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(
    r"(localhost|\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(:\d+)?(?:[/?#].*)?", re.I
)
_PAGE_FILE = re.compile(r"[^:?#]*\.(?:html?|svg|xhtml)(?:[?#].*)?", re.IGNORECASE)
_LOCAL_NAMES = (".localhost", ".local", ".test", ".internal")


def to_url(typed: str, base: str, workspace: Workspace | None) -> str:
    """`base` is what a relative address is read against: the current page, else the base URL."""
    text = typed.strip()
    if _SCHEME.match(text):
        return as_browsers_read(text)
    if re.fullmatch(r":?\d{2,5}(?:/.*)?", text):
        return f"http://localhost:{text.removeprefix(':')}"
    is_on_site = base.startswith("http")
    name, suffix = re.split(r"(?=[?#])|$", text, maxsplit=1)
    path = workspace.path(name) if workspace and name else None
    if (
        path
        and os.path.isfile(path)
        and not (
            is_on_site
            and (text[0] == "/")
            and not str(path).startswith(str(workspace and workspace.root))
        )
    ):
        return path.as_uri() + suffix
    host = _HOST.fullmatch(text)
    if host and (host[2] or "/" in text or not _PAGE_FILE.fullmatch(text)):
        name = host_and_port(f"http://{text}")[0]
        is_local = f".{name}".endswith(_LOCAL_NAMES) or parse_address(name) is not None
        return f"{'http' if is_local or host[2] not in (None, ':443') else 'https'}://{text}"
    if base.startswith(("http", "file:")) and text and (text[0] in "/.?#" or " " not in text):
        return urljoin(base, text)
    raise InvalidValue(
        f"{typed!r} is not a URL or a file, and no page is open to read it against.",
        hint="Give a whole address, such as localhost:3000/cart, or set IRIS_BASE_URL.",
    )

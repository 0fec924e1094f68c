"""Who may connect, as a pure function of a request's headers."""

import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str


@dataclass(frozen=True)
class Access:
    token: str
    bound_host: str
    allowed_origins: tuple[str, ...] = ()

    def refusal(self, headers: Mapping[str, str], *, needs_token: bool = True) -> Refusal | None:
        host = headers.get("host", "")
        # A web page can point a name of its own at 127.0.0.1, but cannot hide that name.
        if is_loopback(self.bound_host) and not is_loopback(_host_name(host)):
            return Refusal(403, "The Host header must name this machine: use 127.0.0.1.")
        origin = headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", *self.allowed_origins):
            return Refusal(403, "This Origin may not connect. Add it to IRIS_ALLOWED_ORIGINS.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(token.strip().encode("latin-1"), self.token.encode())
        if needs_token and not (scheme.lower() == "bearer" and is_right):
            return Refusal(401, "Send the token of daemon.json as: Authorization: Bearer TOKEN")
        return None


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""

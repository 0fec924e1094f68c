"""The shop's server: its files, a sign-in, and an order route that is out of service on purpose."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from irisd_protocol.errors import Unavailable

SHOP = Path(__file__).with_name("shop")


class _Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            sent = json.loads(self.rfile.read(min(int(self.headers["Content-Length"]), 10_000)))
            email = str(sent.get("email", ""))
        except (ValueError, TypeError, AttributeError):
            email = ""
        if self.path == "/api/orders":
            self._reply(500, {"error": "payment provider timed out"})
        elif self.path != "/api/session":
            self._reply(404, {"error": "no such route"})
        elif "@" in email:
            self._reply(200, {"email": email})
        else:
            self._reply(422, {"error": "Enter an email address."})

    def _reply(self, status: int, content: dict[str, str]) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The tour's own output says what was requested."""


@contextmanager
def serve_shop(port: int, folder: Path = SHOP) -> Iterator[str]:
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise Unavailable(
            f"The shop cannot listen on port {port}: {error.strerror}.",
            hint="Choose another --port.",
        ) from None
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://localhost:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()

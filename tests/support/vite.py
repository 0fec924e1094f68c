"""The fixture app on a real Vite dev server."""

import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


@contextmanager
def vite_app(folder, app="vite-app"):
    """Copies the app into a folder, installs what it needs, and yields its URL."""
    shutil.copytree(FIXTURES / app, folder, dirs_exist_ok=True)
    subprocess.run(
        ["npm", "install", "--no-audit", "--no-fund", "--silent"], cwd=folder, check=True
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with vite_server(folder, port) as url:
        yield url


@contextmanager
def vite_server(folder, port):
    command = ["node_modules/.bin/vite", "--host", "127.0.0.1", "--port", str(port)]
    env = os.environ | {"NO_COLOR": "1"}
    server = subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.communicate()

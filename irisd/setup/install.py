"""Installing a browser: Playwright's download, else the distribution's package."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

from irisd.browser.options import launch_for
from irisd.browser.pool import is_root
from irisd.browser.trial import try_browser
from irisd.call import Call
from irisd.settings import known
from irisd_protocol.errors import NoBrowser
from irisd_protocol.operations.local import Installed

_PLAYWRIGHT = (sys.executable, "-m", "playwright")
_STEP_SECONDS = 900
# For each package manager, ways to get Chromium, best first. Each way is a list of commands.
_PACKAGES = {
    "apt-get": (
        ("update", "install -y --no-install-recommends chromium-headless-shell fonts-liberation"),
        ("install -y chromium",),
        ("install -y chromium-browser",),
    ),
    "dnf": (("install -y chromium",),),
    "zypper": (("--non-interactive install chromium",),),
    "pacman": (("-S --noconfirm chromium",),),
    "apk": (("add chromium",),),
    "brew": (("install --cask google-chrome",),),
}


def install(call: Call) -> Installed:
    failure = _failure(call)
    if failure is None:
        return Installed(browser=launch_for(call, headless=True).executable, installed=False)
    # Another browser would mend neither a wrong IRIS_BROWSER nor the machine's sandbox.
    if call.settings[known.BROWSER] or "sandbox" in failure.message:
        raise failure
    for _ in _attempts():
        if (failure := _failure(call)) is None:
            return Installed(browser=launch_for(call, headless=True).executable, installed=True)
        if "sandbox" in failure.message:
            raise failure
    raise NoBrowser(
        f"No working browser could be installed. {failure.message}",
        hint="Install Chromium or Chrome with your package manager, or name one in IRIS_BROWSER.",
    )


def _failure(call: Call) -> NoBrowser | None:
    try:
        asyncio.run(try_browser(launch_for(call, headless=True)))
    except NoBrowser as error:
        return error
    return None


def _attempts() -> Iterator[None]:
    """Yields after each installation that went through."""
    sudo = (
        ()
        if is_root() or not shutil.which("sudo")
        else ("sudo",)
        if sys.stdin.isatty()
        else ("sudo", "-n")
    )
    if _run(*_PLAYWRIGHT, "install", "chromium"):
        yield
        if _run(*sudo, *_PLAYWRIGHT, "install-deps", "chromium"):
            yield
    manager = next((name for name in _PACKAGES if shutil.which(name)), None)
    for commands in _PACKAGES[manager] if manager else ():
        prefix = () if manager == "brew" else sudo
        # `update` fails if any one source does, which need not stop the install.
        if [_run(*prefix, str(manager), *command.split()) for command in commands][-1]:
            yield


def _run(*command: str) -> bool:
    print(f"Running: {' '.join(command)}", file=sys.stderr, flush=True)
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    try:
        done = subprocess.run(
            command,
            env=env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_STEP_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        print(f"That failed: {error}", file=sys.stderr)
        return False
    if done.returncode:
        lines = (done.stdout + done.stderr).strip().splitlines() or [f"exit {done.returncode}"]
        reason = next((line for line in lines if line.startswith(("Error", "E:"))), lines[-1])
        print(f"That failed: {reason.strip()}", file=sys.stderr)
    return done.returncode == 0

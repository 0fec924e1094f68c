"""Finding a browser: `IRIS_BROWSER`, else Playwright's build, else one on the system."""

import importlib.util
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from irisd_protocol.errors import NoBrowser

_FULL_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
)
# A headless shell opens pages twice as fast, but has no window to show.
_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_PLAYWRIGHT_BUILDS = {
    "chromium-headless-shell": ("*/chrome-headless-shell", "*/headless_shell"),
    "chromium": ("*/chrome", "*/*.app/Contents/MacOS/*"),
}


def find_browser(configured: str, env: Mapping[str, str], *, headless: bool) -> str:
    search_path = env.get("PATH")
    if configured:
        if found := shutil.which(os.path.expanduser(configured), path=search_path):
            return found
        raise NoBrowser(
            f"IRIS_BROWSER names {configured}, which is not an executable file.",
            hint="Point it at Chromium, Chrome or Edge, or unset it and run: iris setup",
        )
    names = (*_playwright_builds(env, headless), *(_HEADLESS_SHELLS * headless), *_FULL_BROWSERS)
    for name in names:
        if found := shutil.which(name, path=search_path):
            return found
    if headless:
        raise NoBrowser(
            "No Chromium, Chrome or Edge was found.",
            hint="Run: iris setup (or name a browser in IRIS_BROWSER)",
        )
    raise NoBrowser(
        "No browser with a window was found, which --no-headless needs.",
        hint="Install Chromium or Chrome, or name one in IRIS_BROWSER.",
    )


def _playwright_builds(env: Mapping[str, str], headless: bool) -> Iterator[str]:
    spec = importlib.util.find_spec("playwright")
    package = Path(spec.origin).parent / "driver" / "package" if spec and spec.origin else Path()
    try:
        browsers = json.loads((package / "browsers.json").read_bytes())["browsers"]
    except (OSError, ValueError):
        return
    revisions = {browser["name"]: browser["revision"] for browser in browsers}
    folder = _playwright_folder(env.get("PLAYWRIGHT_BROWSERS_PATH", ""), package)
    for name, patterns in _PLAYWRIGHT_BUILDS.items():
        if headless or name == "chromium":
            build = folder / f"{name.replace('-', '_')}-{revisions.get(name)}"
            for pattern in patterns:
                yield from map(str, build.glob(pattern))


def _playwright_folder(configured: str, package: Path) -> Path:
    if configured:
        return package / ".local-browsers" if configured == "0" else Path(configured)
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "ms-playwright"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ms-playwright"

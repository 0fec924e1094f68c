import json
import os
from pathlib import Path

import playwright
import pytest

from irisd.browser import pool
from irisd.browser.executable import find_browser
from irisd.browser.sourcemap import look_up
from irisd_protocol.errors import NoBrowser


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return str(path)


def test_the_named_browser_then_playwrights_then_the_systems(tmp_path):
    env = {"PATH": str(tmp_path / "bin"), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    edge, shell = (
        program(tmp_path / "bin/microsoft-edge"),
        program(tmp_path / "bin/chromium-headless-shell"),
    )
    assert [find_browser("", env, headless=headless) for headless in (True, False)] == [shell, edge]
    browsers = json.loads(
        (Path(playwright.__file__).parent / "driver/package/browsers.json").read_text()
    )["browsers"]
    revision = next(browser["revision"] for browser in browsers if browser["name"] == "chromium")
    own = program(tmp_path / f"chromium-{revision}/chrome-linux64/chrome")
    assert find_browser("", env, headless=True) == own
    assert find_browser("microsoft-edge", env, headless=True) == edge
    with pytest.raises(NoBrowser, match="IRIS_BROWSER"):
        find_browser(str(tmp_path / "none"), env, headless=True)


async def test_a_user_gets_the_sandbox_and_is_told_how_to_do_without(tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text(
        f'#!/bin/sh\necho "$@" > "{tmp_path}/flags"\necho "No usable sandbox!" >&2\nexit 1\n'
    )
    browser.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    browsers = pool.BrowserPool()
    try:
        for sandbox in (True, False):
            with pytest.raises(NoBrowser) as failure:
                await browsers.acquire(pool.Launch(str(browser), sandbox=sandbox))
            flags = (tmp_path / "flags").read_text()
            assert (
                "--no-sandbox" not in flags,
                "IRIS_CHROMIUM_SANDBOX=0" in failure.value.hint,
            ) == (sandbox, sandbox)
            assert "--remote-debugging-port" not in flags
    finally:
        await browsers.close()


def test_a_source_map_is_followed_by_column():
    source_map = json.dumps(
        {"sources": ["a.ts", "b.ts"], "sourceRoot": "../src", "mappings": "AAAA,UCgBA;;KDfA"}
    )

    def place(line, column):
        found = look_up(source_map, "http://x.test/js/app.map", line, column)
        return found and (found.url, found.line)

    assert [place(0, 9), place(0, 10), place(2, 7)] == [
        ("http://x.test/src/a.ts", 0),
        ("http://x.test/src/b.ts", 16),
        ("http://x.test/src/a.ts", 1),
    ]
    assert (place(1, 0), place(9, 0), look_up("{", "", 0, 0)) == (None, None, None)

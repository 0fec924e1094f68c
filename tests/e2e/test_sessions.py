"""Sessions and their options."""

import base64
import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme

from irisd.browser.executable import find_browser
from irisd_protocol.errors import NoBrowser
from tests.support.rpc import post
from tests.support.shell import Json, descendants
from tests.support.site import Reply, Site, eventually


def test_sessions_belong_to_a_project_and_a_name(iris, site, project, tmp_path):
    (project / "sub").mkdir()
    iris("open", site.page("<script>document.cookie = 'a=1'</script>"))
    assert iris.within(project / "sub").js("document.cookie") == "a=1"
    other = iris.within(session="other")
    other("open", site.page("Hi"))
    assert other.js("document.cookie") == ""
    iris.within(tmp_path).fails("no_session", "snapshot")
    assert [session.name for session in iris("sessions").sessions] == ["default", "other"]
    assert other("close").closed == ["other"]
    assert iris("close", "other").closed == []


def test_a_url_may_be_typed_loosely(iris, site):
    site.page("<p>Home</p>", "/")
    site.page("<p>Cart</p>", "/cart")
    assert iris.effect("open", f"localhost:{site.port}").url == f"{site.other_url}/"
    assert iris.effect("run", "go to /cart").url == f"{site.other_url}/cart"
    assert "404" in iris.fails("http_error", "open", "/missing").error.message
    iris.fails("http_error", "open", site.route("/empty", "", 500))
    site.close()
    refused = iris.fails(
        "unreachable", "run", "click Go", "--url", f"localhost:{site.port}", exits=3
    )
    assert f"nothing is listening on localhost:{site.port}" in refused.error.message
    assert "did not load" in iris.fails("action_failed", "click", "Go").error.message


def test_each_call_sees_its_own_settings(iris, site, project, tmp_path):
    first, second = (site.page(f"<title>{name}</title><input aria-label=Code>") for name in "AB")
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (project / ".env").write_text(
        f"export IRIS_BASE_URL='{first}'\r\nIRIS_SECRET_C=\"12\" # ours\r\n", encoding="utf-8-sig"
    )
    (elsewhere / ".env").write_text(f"IRIS_BASE_URL={second}\nIRIS_SECRET_C=12345")

    def seen(shell):
        shell("fill", "Code", "{{secret:C}}")
        return shell.js("[document.title, document.querySelector('input').value.length]")

    assert (seen(iris), seen(iris.within(elsewhere))) == (["A", 2], ["B", 5])
    assert seen(iris.having(IRIS_BASE_URL=second, IRIS_SECRET_C="abc")) == ["B", 3]
    iris.within(elsewhere)("close")


def test_devices_viewports_and_colour_schemes(show, iris):
    page = '<meta name=viewport content="width=device-width"><input aria-label=Name><script>localStorage.seen ??= Math.random()</script>'
    state = "[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints > 0]"
    show(page, "--device", "mobile")
    assert iris.js(state) == [375, False, False]
    iris("fill", "Name", "kept")
    seen = iris.js("localStorage.seen")
    assert iris("emulate", "--viewport", "900x500", "--color-scheme", "dark").viewport == "900x500"
    assert (iris.js(state), iris.js("document.querySelector('input').value")) == (
        [900, True, False],
        "kept",
    )
    assert "opened again" in iris("emulate", "--device", "iphone 15").notices[0]
    assert (iris.js(state), iris.js("localStorage.seen")) == ([393, True, True], seen)
    assert "iPhone 15" in iris.fails("invalid_value", "emulate", "--device", "iPone 15").error.hint
    iris.fails("invalid_value", "emulate", "--viewport", "wide")


def test_a_sign_in_is_saved_privately_and_loaded(iris, site, project):
    login = site.route(
        "/login",
        "<script>localStorage.jwt = 'j'</script>",
        headers={"Set-Cookie": "sid=1; HttpOnly"},
    )
    me = site.route(
        "/me",
        lambda hit: Reply(
            f"{hit.headers.get('cookie', 'nobody')} <script>document.write(localStorage.jwt)</script>"
        ),
    )
    iris("open", login)
    path = Path(iris("auth", "save", "admin").path)
    assert (path.stat().st_mode & 0o777, json.loads(path.read_text())["version"]) == (0o600, 1)
    assert "/*" in (project / ".iris/.gitignore").read_text()
    assert iris.within(session="a").effect("open", me, "--auth", "admin").appeared == ["sid=1 j"]
    other = iris.within(session="b")
    assert other.effect("open", me).appeared == ["nobody undefined"]
    other("auth", "load", "admin")
    assert other("snapshot").text == "sid=1 j"
    assert "admin" in iris.fails("not_found", "auth", "load", "admn").error.message
    path.write_text("{")
    iris.fails("storage", "auth", "load", "admin", exits=3)
    assert iris("auth", "delete", "admin").saved == []


def test_self_signed_https_needs_the_flag(iris):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    site = Site(tls=tls)
    url = site.page("Secure")
    try:
        assert "--ignore-https-errors" in iris.fails("unreachable", "open", url, exits=3).error.hint
        assert iris.effect("open", url, "--ignore-https-errors").appeared == ["Secure"]
    finally:
        site.close()


def test_credentials_and_headers_go_only_to_the_pages_host(iris, site, other_site):
    wanted = "Basic " + base64.b64encode(b"me:s3cret-pw").decode()
    challenge = Reply("no", 401, {"WWW-Authenticate": 'Basic realm="x"'})
    other_site.route("/pixel", lambda hit: challenge)
    page = Reply(f'In <img src="{other_site.other_url}/pixel">')
    url = site.route(
        "/", lambda hit: page if hit.headers.get("authorization") == wanted else challenge
    )
    assert "--basic-auth" in iris.fails("http_error", "open", url).error.hint
    iris.having(IRIS_SECRET_P="s3cret-pw")(
        "open", url, "--basic-auth", "me:{{secret:P}}", "--header", "X-Team: blue"
    )
    assert [hit.headers.get("x-team") for hit in site.hits if hit.path == "/"][-1] == "blue"
    assert [hit.headers.keys() & {"authorization", "x-team"} for hit in other_site.hits] == [set()]
    iris.fails("invalid_value", "open", url, "--header", "A: b\r\nC: d")


def test_requests_are_mocked_or_failed(show, iris, site, project):
    site.route("/api/user", "real")
    (project / "user.json").write_text('{"name": "Al"}', encoding="utf-8-sig")
    show(
        """<button onclick="fetch('/api/user?x=1').then(r => r.text()).then(t => out.textContent = t, () => 0)">Go</button><p id=out></p>""",
        "--mock",
        "GET /api/* 200 @user.json",
    )
    effect = iris.effect("click", "Go")
    assert (effect.appeared, "a mock answered" in effect.summary) == (['{"name": "Al"}'], True)
    iris("emulate", "--mock", "/api/user 503 down")
    assert iris.effect("click", "Go").requests[0].body == "down"
    iris("emulate", "--mock", "/api/user fail")
    assert iris.effect("click", "Go").requests[0].error
    assert "/api/user?x=1" not in site.paths()
    iris("emulate", "--mock", "none")
    assert iris.effect("click", "Go").appeared == ["real"]
    iris.fails("invalid_value", "emulate", "--mock", "/api")


@pytest.fixture
def background():
    """Starts programs in groups of their own, and ends them after the test."""
    started = []

    def start(*command, **options):
        started.append(
            subprocess.Popen(
                command, start_new_session=True, text=True, stderr=subprocess.DEVNULL, **options
            )
        )
        return started[-1]

    yield start
    for process in started:
        os.killpg(process.pid, signal.SIGTERM)
        process.communicate(timeout=30)


@pytest.fixture
def full_browser():
    try:
        return find_browser("", os.environ, headless=False)
    except NoBrowser:
        pytest.skip("only a headless shell is installed")


def test_attached_to_chrome_only_our_own_and_given_tabs_are_touched(
    iris, site, background, full_browser, tmp_path
):
    theirs = site.page(
        "<title>Theirs</title><button onclick=\"this.textContent = 'Hit'\">Go</button><script>document.cookie = 'me=1'</script>"
    )
    quiet = (
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    )
    no_sandbox = ["--no-sandbox"] * (os.geteuid() == 0)
    background(
        full_browser,
        "--headless",
        *quiet,
        *no_sandbox,
        "--remote-debugging-port=0",
        f"--user-data-dir={tmp_path}/profile",
        theirs,
    )
    port_file = tmp_path / "profile/DevToolsActivePort"
    port = int(eventually(lambda: port_file.exists() and port_file.read_text()).split()[0])

    def titles():
        tabs = post(Json(port=port, token=""), None, path="/json", method="GET")[1]
        return [tab.title for tab in tabs if tab.type == "page"]

    eventually(lambda: titles() == ["Theirs"])
    framed = site.page("<button onclick=\"this.textContent = 'Paid'\">Pay</button>").replace(
        site.url, site.other_url
    )
    iris(
        "open",
        site.page(f'<title>Ours</title><iframe src="{framed}" style="margin: 50px"></iframe>'),
        "--attach",
        port,
    )
    assert (iris.js("document.cookie"), len(iris("tabs").tabs)) == ("me=1", 1)
    assert 'button "Pay"' in iris("snapshot").text
    assert iris.effect("click", "Pay").appeared == ["Paid"]
    iris.fails("usage", "auth", "save", exits=2)
    iris("close")
    eventually(lambda: titles() == ["Theirs"])
    assert iris.effect("run", "click Go", "--attach", port, "--attach-tab", "Theirs").appeared == [
        "Hit"
    ]
    iris("close")
    assert titles() == ["Theirs"]


def test_a_remote_playwright_server(iris, site, background, tmp_path, project):
    config = tmp_path / "server.json"
    config.write_text(
        json.dumps(
            {
                "executablePath": find_browser(
                    os.environ.get("IRIS_BROWSER", ""), os.environ, headless=True
                ),
                "host": "127.0.0.1",
            }
        )
    )
    server = background(
        sys.executable,
        "-m",
        "playwright",
        "launch-server",
        "--browser",
        "chromium",
        "--config",
        config,
        stdout=subprocess.PIPE,
    )
    (project / "a.txt").write_text("sent")
    url = site.page(
        "<input type=file aria-label=Doc onchange='this.files[0].text().then(t => this.after(t))'>"
    )
    iris(
        "run",
        "upload a.txt to Doc, then wait for sent",
        "--url",
        url,
        "--remote",
        server.stdout.readline().strip(),
    )
    assert any("--type=renderer" in args for args in descendants(server.pid).values())
    iris("close")


def test_a_browser_that_is_not_there_is_named(iris, site, other_site):
    other_site.close()
    assert (
        "--remote-debugging-port"
        in iris.fails(
            "no_browser", "open", site.url, "--attach", other_site.port, exits=3
        ).error.hint
    )


def test_no_headless_shows_a_window_or_says_why_not(alone, site, background, full_browser):
    url = site.page("<button onclick=\"this.textContent = 'Hit'\">Go</button>")
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    unseen = alone.having(DISPLAY=None, WAYLAND_DISPLAY=None, IRIS_BROWSER=None)
    assert (
        "display" in unseen.fails("no_browser", "open", url, "--no-headless", exits=3).error.message
    )
    display = (
        background("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        .stdout.readline()
        .strip()
    )
    assert unseen.having(DISPLAY=f":{display}").effect(
        "run", "click Go", "--url", url, "--no-headless"
    ).appeared == ["Hit"]
    assert "Headless" not in alone.js("navigator.userAgent")
    alone("stop")

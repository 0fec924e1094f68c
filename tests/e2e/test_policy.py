"""The URL policy in a real browser. Every refused address is one of the tests' own servers."""

import json

import pytest

from tests.support.site import eventually

BLOCK = "--block-private-hosts"


@pytest.fixture
def guarded(iris, site):
    return iris.having(IRIS_ALLOW_HOSTS=f"127.0.0.1:{site.port}")


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "app.localhost"]
)
def test_a_private_page_is_refused_before_it_is_asked_for(iris, site, host):
    iris.fails("blocked", "run", "click Go", "--url", f"http://{host}:{site.port}/", BLOCK)
    assert site.hits == []


def test_the_block_holds_for_everything_that_a_page_starts(guarded, site, other_site, chat_server):
    private = other_site.url
    site.route("/hop", "", 302, {"Location": f"{private}/redirected"})
    site.route(
        "/worker.js", f"new WebSocket('{chat_server.url}/worker').onclose = () => postMessage(1)"
    )
    script = f"""fetch('{private}/fetch'); fetch('/hop'); new Image().src = '{private}/image'; window.open('{private}/popup');
        document.body.append(Object.assign(document.createElement('iframe'), {{src: '{private}/frame'}}));
        new WebSocket('{chat_server.url}/socket').onclose = () => window.socket = true; new Worker('/worker.js').onmessage = () => window.worker = true"""
    url = site.page(f'<button onclick="{script}">Go</button>')
    guarded("open", url, BLOCK)
    effect = guarded.effect("click", "Go")
    eventually(lambda: guarded.js("window.socket && window.worker"))
    assert (other_site.hits, chat_server.visits) == ([], 0)
    assert "IRIS blocked" in effect.summary
    assert (effect.errors, [r for r in effect.requests if r.get("error")]) == ([], [])
    logged = guarded("logs").entries
    assert {entry.kind for entry in logged} == {"blocked"}
    for path in ("fetch", "redirected", "image", "frame", "socket"):
        assert f"/{path}" in json.dumps(logged)

    guarded.fails("blocked", "run", f"go to {private}")
    assert "no longer blocked" in guarded("open", url).notices[0]
    guarded("click", "Go")
    eventually(lambda: len(other_site.paths()) == 5 and chat_server.visits == 2)


def test_a_redirect_to_a_private_host_is_named(guarded, site, other_site):
    hop = site.route("/hop", "", 302, {"Location": f"{other_site.url}/admin"})
    assert f"{other_site.url}/admin" in guarded.fails("blocked", "open", hop, BLOCK).error.message
    assert other_site.hits == []


def test_a_project_can_tighten_the_policy_but_not_loosen_it(iris, site, project):
    url = site.page("Hi")
    (project / ".irisrc").write_text(
        '{"policy": {"blockPrivateHosts": true, "allowHosts": ["127.0.0.1"]}}'
    )
    assert "allowHosts" in iris.fails("blocked", "open", url).warnings[0]
    (project / ".irisrc").write_text('{"policy": {"blockPrivateHosts": false}}')
    iris.having(IRIS_BLOCK_PRIVATE_HOSTS=1).fails("blocked", "open", url)
    assert site.hits == []


def test_files_open_only_under_the_project_root(iris, project):
    outside = project.parent / "outside.html"
    outside.write_text("<p>Private words</p>")
    (project / "link.html").symlink_to(outside)
    (project / "page.html").write_text(
        f'<p>Mine</p><iframe src="{outside.as_uri()}"></iframe><a href="../outside.html">Out</a><a href="../outside.html" target=_blank>Pop</a>'
    )
    for url in (outside.as_uri(), "link.html", f"{project.as_uri()}/%2e%2e/outside.html"):
        iris.fails("blocked", "open", url)
    opened = iris.effect("open", "page.html")
    assert ("Mine" in opened.appeared, "outside.html" in opened.blocked[0]) == (True, True)
    said = [
        iris("snapshot"),
        iris("click", "Pop"),
        iris.text("tabs", "2").stdout,
        iris("snapshot"),
        iris("tabs", "1"),
        iris("click", "Out"),
        iris("snapshot"),
    ]
    assert "Private words" not in json.dumps(said)


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "chrome://version", "view-source:about:blank", "ftp://127.0.0.1/"],
)
def test_other_schemes_are_refused(iris, url):
    iris.fails("blocked", "open", url)


def test_downloads_are_refused_until_a_folder_is_given(show, iris, site, project):
    site.route(
        "/report.csv",
        "a,b",
        headers={"Content-Disposition": 'attachment; filename="../report.csv"'},
    )
    link = '<a href="/report.csv">Export</a> <a href="data:,x" download="x.txt">Data</a>'
    show(link)
    assert "report.csv" in iris.effect("click", "Export").blocked[0]
    assert "x.txt" in iris.effect("click", "Data").blocked[0]
    show(link, "--downloads", "got")
    assert all("downloaded" in iris.effect("click", "Export").summary for _ in range(2))
    assert [path.read_text() for path in (project / "got").iterdir()] == ["a,b", "a,b"]


def test_service_workers_are_refused_until_allowed(show, iris, site):
    site.route(
        "/sw.js",
        "oninstall = () => skipWaiting(); onactivate = e => e.waitUntil(clients.claim()); onfetch = e => e.request.url.endsWith('/api') && e.respondWith(new Response('from the worker'))",
    )
    page = "<script>navigator.serviceWorker.register('/sw.js').then(r => r.scope)</script>"
    effect = show(page).results[0].effect
    assert ("service worker" in effect.blocked[0], effect.errors, "/sw.js" in site.paths()) == (
        True,
        [],
        False,
    )
    show(page, "--service-workers")
    eventually(lambda: iris.js("(await fetch('/api')).text()") == "from the worker")


def test_no_permission_is_granted(show, iris):
    show("<p>Hi</p>")
    assert iris.js("Notification.requestPermission()") == "denied"
    assert (
        iris.js(
            "new Promise(r => navigator.geolocation.getCurrentPosition(() => r('given'), e => r(e.code)))"
        )
        == 1
    )

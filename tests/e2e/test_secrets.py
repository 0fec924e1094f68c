import json
from urllib.parse import quote, quote_plus

import pytest
from PIL import Image

from tests.support.rpc import Socket
from tests.support.site import Reply

SECRET = "c0rrect h&rse/bättery=9"
FILL = "fill Password with {{secret:PW}}"


def leaks(text):
    forms = (SECRET, quote(SECRET, safe=""), quote_plus(SECRET), "c0rrect", "ttery")
    return [form for form in forms if form.lower() in text.lower()]


def test_a_secret_is_typed_and_shows_nowhere(alone, site):
    site.route("/echo", lambda hit: Reply(hit.path, 500))
    site.route("/next", lambda hit: Reply("<p>Next</p>"))
    url = site.page("""<form action="/next"><label>Password <input name=pw id=pw></label><button>Send</button></form><p id=out></p>
        <button onclick="const v = pw.value; out.textContent = 'x'.repeat(290) + v; document.title = v.toUpperCase(); console.error(v); fetch('/echo?p=' + encodeURIComponent(v) + '&b=' + btoa(unescape(encodeURIComponent(v)))); alert(v); throw new Error(v)">Echo</button>""")
    alone("open", url)
    with Socket(alone.state) as watcher:
        watcher.call("events.subscribe")
        filled = alone.having(IRIS_SECRET_PW=SECRET)("run", FILL)
        assert filled.results[0].effect.value == "{{secret:PW}}"
        assert alone.js("pw.value.length") == len(SECRET)
        commands = [
            ("click", "Echo"),
            ("snapshot",),
            ("logs",),
            ("js", "({[pw.value]: [pw.value]})"),
            ("js", "throw pw.value"),
            ("inspect", "#pw"),
            ("click", "Send"),
            ("click", "Nope"),
            ("sessions",),
            ("tabs",),
            ("history",),
        ]
        said = [alone.text(*words, "--json") for words in commands]
        watcher.notification(lambda event: "Nope" in json.dumps(event))
    assert f"/next?pw={quote_plus(SECRET)}" in site.paths()
    assert "{{secret:PW}}" in said[0].stdout
    alone("stop")
    stored = [
        path.read_bytes().decode(errors="ignore")
        for path in alone.data_dir.iterdir()
        if path.is_file()
    ]
    everything = [
        json.dumps([filled, watcher.notifications], ensure_ascii=False),
        *(s.stdout + s.stderr for s in said),
        *stored,
    ]
    assert leaks("".join(everything)) == []


def test_a_secret_that_is_cut_short_is_not_quoted(show, iris):
    show("<label>Password <input maxlength=7></label>")
    failed = iris.having(IRIS_SECRET_PW=SECRET).fails("action_failed", "run", FILL)
    assert "7 characters" in failed.error.message
    assert leaks(json.dumps([failed, iris("snapshot")])) == []


def test_a_screenshot_covers_a_secret(show, iris):
    show(
        '<input aria-label="Password" style="position: absolute; left: 0; top: 0; width: 300px; height: 40px">'
    )
    iris.having(IRIS_SECRET_PW=SECRET)("run", FILL)
    assert len(Image.open(iris("screenshot").path).crop((2, 2, 298, 38)).getcolors()) == 1


@pytest.mark.parametrize("text", ["{{secret:PW}}", "{{secret:bad name}}"])
def test_a_reference_with_no_value_types_nothing(show, iris, text):
    show("<label>Password <input id=pw></label>")
    iris.fails("missing_secret", "fill", "Password", text)
    assert iris.js("pw.value") == ""


def test_a_dry_run_never_resolves_a_secret(iris):
    assert iris("run", FILL, "--dry-run").translation.actions[0].text == "{{secret:PW}}"


def test_pinned_secrets_stay_on_the_origin_where_the_run_began(iris, site, other_site):
    form = "<label>Password <input id=pw></label>"
    start = site.page(f'{form}<a href="{other_site.page(form)}">Away</a>')
    shell = iris.having(IRIS_SECRET_PW=SECRET)
    run = shell.fails(
        "blocked", "run", f"{FILL}, then click Away, then {FILL}", "--url", start, "--pin-secrets"
    )
    assert [step.success for step in run.results] == [True, True, False]
    assert iris.js("pw.value") == ""
    iris("open", site.page(f'<iframe src="{other_site.page(form)}"></iframe>'))
    shell.fails("blocked", "run", FILL, "--pin-secrets")


def test_only_the_secrets_that_a_call_names_travel():
    from irisd_client.connection import caller

    env = {"IRIS_SECRET_PW": "a", "IRIS_SECRET_PW2": "b", "AWS_KEY": "c", "IRIS_CONNECT_TOKEN": "d"}
    assert caller({"instruction": FILL}, env, "/")["env"].keys() == {
        "IRIS_SECRET_PW",
        "IRIS_CONFIG_PATH",
    }


def test_a_secret_of_several_lines_or_cut_with_dots_is_masked(show, iris):
    show(
        """<textarea aria-label=Key oninput="out.innerText = this.value + '\\n' + this.value.slice(0, 9) + '...'; localStorage.k = this.value"></textarea><pre id=out></pre>"""
    )
    said = [
        iris.having(IRIS_SECRET_K="BEGIN-c0rrect\nMIIEvQbattery\nEND")(
            "fill", "Key", "{{secret:K}}"
        ),
        iris("history"),
    ]
    assert (leaks(json.dumps(said)), "BEGIN" in json.dumps(said)) == ([], False)
    iris.fails("invalid_value", "run", 'verify that "{{secret:K}}" is not visible')
    assert "secret" in iris("auth", "save").warnings[0]


def test_a_secret_that_the_page_alters_fails(show, iris):
    show('<input aria-label=Key oninput="this.value = this.value.toUpperCase()">')
    iris.having(IRIS_SECRET_K="abcDEF123").fails("action_failed", "fill", "Key", "{{secret:K}}")


def test_the_pin_is_on_the_origin_that_was_asked_for(iris, site, other_site):
    hop = site.route(
        "/hop", "", 302, {"Location": other_site.page("<label>Password <input></label>")}
    )
    iris.having(IRIS_SECRET_PW=SECRET).fails("blocked", "run", FILL, "--url", hop, "--pin-secrets")


def test_a_literal_password_stays_out_of_history_when_its_step_is_not_reached(show, iris):
    show("<p>Hi</p>")
    iris.fails("not_found", "run", "click Nope, then fill Password with c0rrect")
    assert leaks(json.dumps(iris("history"))) == []

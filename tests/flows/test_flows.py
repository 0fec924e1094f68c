from xml.etree import ElementTree

import pytest

from irisd_client.connection import caller


@pytest.fixture
def checkout(iris, shop):
    iris("open", shop)
    iris("fill", iris.ref("Email"), "a@b.co")
    iris("click", iris.ref("Place order"))
    return iris("flow", "save", "checkout").flows[0]


def steps(saved):
    return [line for line in saved.flows[0].text.splitlines()[2:] if "=>" not in line]


def test_a_saved_flow_replays_on_another_origin(iris, checkout, shop, site, other_site):
    assert checkout.text == (
        f"iris flow 1\n\nopen {shop}\n  => ends on /shop\n"
        'fill the "Email" field with "a@b.co"\nclick the "Place order" button\n'
        '  => sends POST /api/orders\n  => shows "Order * placed"\n'
    )
    other_site.routes = site.routes
    assert iris.having(IRIS_BASE_URL=other_site.url)("flow", "run").runs[0].passed
    assert other_site.paths() == ["/shop", "/api/orders"]
    assert "exists already" in iris.fails("invalid_value", "flow", "save", "checkout").error.message
    past = iris("history").runs[0]
    assert past.kind == "flow"
    assert '6 click the "Place order" button' in iris.text("history", past.id).stdout
    assert "checkout  3 steps" in iris.text("flow", "list").stdout
    assert iris.text("flow", "show", "checkout").stdout == checkout.text


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"body": '{"message": "Order 1 placed"}', "status": 500}, "POST /api/orders → 500"),
        ({"body": "{}", "status": 500, "delay": 1}, "POST /api/orders → 500"),
        ({"body": "not JSON"}, "threw"),
        ({"body": '{"message": "Card declined"}'}, 'did not show "Order * placed", but "Card'),
    ],
)
def test_a_step_that_went_wrong_is_no_pass(iris, checkout, site, project, reply, said):
    site.route("/api/orders", **reply)
    hasty = iris.having(IRIS_SETTLE_MS=300)
    failed = hasty.fails("bad_effect", "flow", "run", "--format", "junit", "--output", "out.xml")
    assert failed.error.message.startswith('.iris/flows/checkout.flow:6: click the "Place order"')
    assert said in failed.error.message
    assert said in ElementTree.parse(project / "out.xml").find(".//failure").get("message")


def test_a_slow_answer_is_waited_for(iris, checkout, site):
    site.route("/api/orders", '{"message": "Order 7 placed"}', delay=1)
    iris.having(IRIS_SETTLE_MS=300)("flow", "run")


def test_faults_at_save_time_are_allowed_until_strict(iris, show, flows):
    show("<button>Idle</button><button onclick=\"fetch('/gone/12'); null.x\">Broken</button>")
    iris("run", "click Idle, then click Broken")
    text = iris("flow", "save", "faults").flows[0].text
    assert "=> may change nothing" in text and "=> may fail GET /gone/*" in text
    iris("flow", "run", "faults")
    iris.fails("bad_effect", "flow", "run", "faults", "--strict")
    (flows / "faults.flow").write_text(text.replace("=> may change nothing", ""))
    assert "may change nothing" in iris.fails("bad_effect", "flow", "run").error.hint


def test_targets_are_durable(iris, show):
    show(
        """<body onclick="out.textContent += '.'"><p id=out></p>
        <table><tr><td>Alice<td><button>Delete</button><tr><td>Bob<td><button>Delete</button></table>
        <button class="css-1x2y3z">Say "hi"</button><button data-testid=gear></button>
        <button id=menu></button><nav><a href="#a">Help</a></nav><footer><a href="#b">Help</a></footer>
        <div><button class=twin>Go</button><button class=twin>Go</button></div>"""
    )
    for target in (
        "tr:nth-child(2) button",
        ".css-1x2y3z",
        "body > button:nth-of-type(2)",
        "body > button:nth-of-type(3)",
        "footer > a",
        ".twin:last-child",
        "#menu",
    ):
        iris("click", target)
    iris.fails("not_found", "click", "Nowhere")
    saved = iris("flow", "save", "targets")
    assert steps(saved)[1:] == [
        'click the "Delete" button in the "Bob" row',
        'click the "Say \\"hi\\"" button',
        'click [data-testid="gear"]',
        "click #menu",
        'click the "Help" link in the footer',
        'click the 2nd "Go" button',
        "click #menu",
    ]
    assert "may not last" in saved.warnings[0]
    iris("flow", "run")


def test_refs_are_named_before_their_elements_go(iris, show):
    show(
        """<iframe srcdoc="<label>Card <input></label>"></iframe>
        <ul><li>Milk <input type=checkbox onclick="this.parentNode.remove()"></ul>
        <button onclick="setTimeout(() => this.remove(), 1500); this.after('Going')">Hide</button>"""
    )
    iris("fill", iris.ref("Card"), "4242")
    iris("click", iris.ref("checkbox"))
    hide = iris.ref("Hide")
    iris("run", f"click {hide}, then wait until {hide} is gone")
    assert steps(iris("flow", "save", "refs"))[1:] == [
        'fill the "Card" field with "4242"',
        'click the "Milk" checkbox',
        'click the "Hide" button',
        'wait until the "Hide" button is gone',
    ]
    iris("flow", "run")


def test_a_password_is_saved_as_a_secret(iris, shop, site, other_site, flows):
    iris("open", f"{shop}?token=abc123&tab=2")
    iris("fill", iris.ref("Password"), "hunter2!")
    iris("click", "Place order")
    saved = iris("flow", "save", "login")
    text = saved.flows[0].text
    assert "hunter2" not in text and f"open {shop}?tab=2\n" in text
    assert "Set IRIS_SECRET_PASSWORD" in saved.warnings[0]
    iris.fails("missing_secret", "flow", "run")
    trusted = iris.having(IRIS_SECRET_PASSWORD="another-one")
    assert "another-one" not in str(trusted("flow", "run", "login"))
    assert site.hits[-1].body == b",another-one"

    other_site.routes = site.routes
    (flows / "login.flow").write_text(text.replace("fill ", f"open {other_site.url}/shop\nfill "))
    trusted.fails("blocked", "flow", "run")


def test_only_the_secrets_of_the_flows_travel(project, flows):
    (flows / "a.flow").write_text('fill A with "{{ secret:a }}"\n# {{secret:C}}', "utf-16")
    (flows / "b.flow").write_text('fill B with "{{secret:B}}"')
    env = {f"IRIS_SECRET_{name}": "x" for name in "ABC"}

    def sent(**params):
        return [name[-1] for name in caller(params, env, str(project))["env"] if name in env]

    assert sent(verb="run") == sent(verb="run", names=[".iris/flows"]) == ["A", "B"]
    assert sent(flow="a") == sent(verb="export", names=["a.flow"]) == ["A"]
    assert sent(verb="list") == sent(flow="missing") == []


def test_which_actions_are_saved(iris, shop):
    iris.fails("no_session", "flow", "save", "none")
    iris("run", "fill Email with one", "--url", shop)
    iris("open", "/shop?again")
    iris("run", "fill Email with two, then fill Email with three")
    since_open = iris("flow", "save", "a")
    assert len(steps(since_open)) == 3 and "2 earlier actions" in since_open.notices[0]
    assert steps(iris("flow", "save", "b", "--all"))[2] == "open /shop?again"
    last = iris("flow", "save", "e2e/c.flow", "--last", "1")
    assert steps(last) == [f"open {shop}?again", 'fill Email with "three"']


def test_options_dialogs_and_uploads_are_kept(iris, site, project):
    (project / "data").mkdir()
    (project / "data" / "me.txt").write_text("me")
    url = site.page(
        """<input type=file aria-label=Avatar><p id=out></p><button onclick="if (confirm('Sure?'))
        fetch('/api').then((r) => r.text()).then((t) => out.textContent = t + /iPhone/.test(navigator.userAgent))">Go</button>"""
    )
    below = iris.within(project / "data")
    below("open", url, "--device", "iPhone 15", "--mock", "/api 200 Mocked", "--header", "A: b")
    below("upload", "Avatar", "me.txt")
    below("click", "Go", "--dialog", "accept")
    saved = below("flow", "save", "phone")
    for line in (
        'mock: "/api 200 Mocked"',
        'upload "data/me.txt"',
        "accepts dialogs",
        "Mockedtrue",
    ):
        assert line in saved.flows[0].text
    assert "--header" in saved.warnings[0]
    below("flow", "run")


def test_exit_codes_and_sessions(iris, shop, flows, tmp_path):
    iris.fails("usage", "flow", "run", exits=2)
    (flows / "a.flow").write_text("go to /shop and fill Email with bo@b.co\n")
    iris.fails("usage", "flow", "run", exits=2)
    iris("flow", "run", "--base-url", shop, "--session", "mine")
    assert iris.within(session="mine").js("document.querySelector('input').value") == "bo@b.co"
    (tmp_path / "outside.txt").write_text("x")
    (flows / "b.flow").write_text('open /shop\nupload "../outside.txt" to Email')
    failed = iris.fails("blocked", "flow", "run", "--base-url", shop)
    assert [run.passed for run in failed.runs] == [True, False]
    (flows / "b.flow").write_text("open /shop\nfrobnicate it")
    assert "b.flow:2" in iris.fails("invalid_config", "flow", "run", exits=2).error.message


def test_a_server_that_is_down_is_the_environments_fault(iris, checkout, site):
    site.close()
    iris.fails("unreachable", "flow", "run", exits=3)

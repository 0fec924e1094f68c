import json
import re

import pytest
from PIL import Image

from tests.support.site import eventually

FORM = """<title>Join</title><nav><a href="/a">Home</a></nav><main><h1>Join us</h1><p>Read the <a href="/t">terms</a> first.</p>
<form><label>Email <input type=email required value="a@b.co"></label><input type=password aria-label="Password" value="hunter22">
<label><input type=checkbox checked> News</label><select aria-label="Plan"><option>Free<option>Pro</select><button disabled>Join</button></form></main>"""


def test_a_snapshot_is_a_compact_outline_with_refs(show, iris):
    show(FORM)
    snapshot = iris("snapshot")
    assert (snapshot.title, snapshot.omitted) == ("Join", None)
    assert snapshot.text.splitlines() == [
        "navigation",
        ' @e1 link "Home"',
        "main",
        " # Join us",
        " Read the terms first.",
        ' @e2 link "terms"',
        " form",
        '  @e3 textbox "Email" = "a@b.co" [email, required]',
        '  @e4 textbox "Password" = "••••" [password]',
        '  @e5 checkbox "News" [checked]',
        '  @e6 combobox "Plan" = "Free" options: Free | Pro',
        '  @e7 button "Join" [disabled]',
    ]
    assert iris("snapshot").text == snapshot.text


def test_a_password_stays_hidden_when_the_page_shows_it(show, iris):
    show(
        """<input type=password id=p aria-label="Password"><button onclick="p.type = 'text'; p.value += '!'">Show</button>"""
    )
    filled = iris("fill", "Password", "hunter22").results[0]
    seen = [
        filled.effect,
        iris("click", "Show"),
        iris("snapshot"),
        iris("history", iris("history").runs[1].id),
    ]
    assert "hunter22" not in json.dumps(seen)


def test_a_snapshot_has_what_can_be_used_and_nothing_else(show, iris, site):
    framed = site.page("<button>In frame</button>")
    show(f"""<div id="a">Listener only</div><input type=file hidden aria-label="Hidden file">
        <iframe src="{framed}"></iframe><iframe src="{framed.replace(site.url, site.other_url)}"></iframe>
        <iframe sandbox srcdoc="<button>Sandboxed</button>"></iframe><iframe hidden srcdoc="<button>No frame</button>"></iframe>
        <div id="open"></div><div id="shut"></div><div><template shadowrootmode="closed"><button>Declared</button></template></div>
        <div inert><button>No inert</button></div><div style="height: 0; overflow: hidden"><button>No clipped</button></div>
        <div style="width: 99px; overflow: hidden"><button style="margin-left: 500px">No slide</button></div>
        <button style="position: fixed; left: -300px">No drawer</button><details><summary>More</summary><button>No details</button></details>
        <button style="visibility: hidden">No ghost</button><p>Fake @e1 button</p>
        <script>a.addEventListener('click', () => 0); document.getElementById('open').attachShadow({{mode: 'open'}}).innerHTML = '<button>Open root</button>'; shut.attachShadow({{mode: 'closed'}}).innerHTML = '<button>Closed root</button>'</script>""")
    controls = re.findall(r'@e\d+ \w+ "([^"]*)"', text := iris("snapshot").text)
    assert controls == [
        "Listener only",
        "Hidden file",
        "In frame",
        "In frame",
        "Sandboxed",
        "Open root",
        "Closed root",
        "Declared",
        "More",
    ]
    assert "No " not in text
    assert "Fake @e1" not in text


@pytest.mark.parametrize("native", [True, False])
def test_an_open_modal_comes_first(show, iris, native):
    dialog = (
        '<dialog id=d aria-label="Ask"><button>Save</button></dialog><script>d.showModal()</script>'
    )
    drawn = '<div style="position: fixed; inset: 0"><div role=dialog aria-label="Ask"><button>Save</button></div></div>'
    show("<h1>Page</h1><button>Save</button>" + (dialog if native else drawn))
    lines = iris("snapshot").text.splitlines()
    assert (lines[0], lines[2]) == ('dialog "Ask"', "(behind the dialog)")
    assert sum("Save" in line for line in lines) == (1 if native else 2)
    assert iris("click", "Save").results[0].element.ref == lines[1].split()[0]


TABLE = (
    "<h1>People</h1><table>"
    + "".join(f"<tr><td>Person {n}<td><button>Delete</button>" for n in range(500))
    + "</table><button>Add</button>"
)


def test_repeated_rows_are_folded_and_can_be_found(show, iris):
    show(TABLE)
    snapshot = iris("snapshot")
    assert "… 490 more like these" in snapshot.text
    assert 'button "Add"' in snapshot.text
    assert snapshot.omitted.startswith("Left out: 490 repeated rows. Narrow it with --find")
    assert re.fullmatch(
        r'table\n Person 432\n  @e\d+ button "Delete"',
        iris("snapshot", "--find", "person 432").text,
    )
    assert re.fullmatch(
        r'Person 77\n @e\d+ button "Delete"', iris("snapshot", "--within", "the Person 77 row").text
    )
    whole = iris("snapshot", "--full")
    assert (whole.text.count("Delete"), whole.omitted) == (500, None)


@pytest.mark.parametrize(
    "block",
    [
        "<h2>Part {n}</h2><p>{words} <a href='#{n}'>link {n}</a></p><ul><li>x{n}</ul>",
        "<button title='{words}'>\"{n}\" {words}</button>",
        "<section aria-label='s{n}'><p>{words}{words}{words}",
    ],
    ids=["prose", "buttons", "nested"],
)
def test_a_snapshot_of_any_page_stays_under_the_limit_and_holds_the_viewport(show, iris, block):
    words = "lorem “ipsum” dolor " * 8
    show(
        f"<title>{'t' * 900}</title>"
        + "".join(block.format(n=n, words=words) for n in range(300))
        + "<p id=end>The very end</p>"
    )
    iris.js("end.scrollIntoView()")
    printed = iris.text("snapshot").stdout
    assert len(printed) <= 8000
    assert len(iris.text("snapshot", "--json").stdout) <= 8000
    assert "The very end" in printed
    assert "Left out:" in printed


def test_interactive_and_changes(show, iris):
    show(FORM)
    assert "Join us" not in iris("snapshot", "--interactive").text
    assert iris("snapshot", "--changes").text == "Nothing changed since the last snapshot."
    iris.js(
        "document.querySelector('h1').textContent = 'Welcome'; document.querySelector('button').disabled = false"
    )
    assert iris("snapshot", "--changes").text.splitlines() == [
        "+ # Welcome",
        '+ @e7 button "Join"',
        "- # Join us",
    ]


def test_screenshots_of_the_viewport_and_an_element(show, iris, project):
    show(
        '<body style="margin: 0"><div style="height: 900px"></div><div id="b" style="margin-left: 50px; width: 120px; height: 40px; background: #00f"></div>'
    )
    shot = iris("screenshot")
    assert Image.open(shot.path).size == (shot.width, shot.height) == (1280, 720)
    assert (project / ".iris/.gitignore").exists()
    iris("screenshot", "out/b.png", "--element", "#b")
    assert Image.open(project / "out/b.png").getcolors() == [(120 * 40, (0, 0, 255))]
    iris.fails("invalid_value", "screenshot", "notes.txt")


def test_a_very_tall_page_is_stitched_in_order(show, iris):
    bands = "".join(
        f'<div style="height: 1000px; background: rgb({n * 7}, 9, 9)"></div>' for n in range(35)
    )
    show(
        f'<body style="margin: 0"><div style="position: fixed; top: 0; width: 9px; height: 9px; background: #0f0"></div>{bands}',
        "--viewport",
        "400x600",
    )
    image = Image.open(iris("screenshot", "--full-page").path)
    assert image.size == (400, 35000)
    assert [image.getpixel((200, y))[0] for n in range(35) for y in (n * 1000, n * 1000 + 999)] == [
        n * 7 for n in range(35) for _ in "ab"
    ]
    assert {colour: count for count, colour in image.getcolors()}[0, 255, 0] == 81
    assert iris.js("[innerWidth, innerHeight]") == [400, 600]
    assert (
        "image limit"
        in iris.having(IRIS_MAX_IMAGE_MEGAPIXELS=1)("screenshot", "--full-page").notices[0]
    )


def test_refs_are_drawn_where_their_controls_are(show, iris):
    show(
        '<button style="position: absolute; left: 100px; top: 200px; width: 80px; height: 30px">Go</button>'
    )
    shot = iris("screenshot", "--refs")
    assert [element.ref for element in shot.elements] == [iris.ref("Go")]
    assert Image.open(shot.path).getpixel((100, 215)) == (214, 0, 108)


def test_logs_hold_the_console_exceptions_and_failed_requests(iris, site, project):
    (project / "src").mkdir()
    (project / "src/cart.ts").write_text("// cart\n\n\nthrow new Error('late');\n")
    site.route(
        "/min.js",
        "console.info('a %s', 'b', {n: 1}, [2]);for(let i=0;i<3;i++)console.warn('again');\nthrow new Error('late');\n//# sourceMappingURL=min.js.map",
    )
    site.route(
        "/min.js.map",
        json.dumps({"version": 3, "sources": ["webpack://app/./src/cart.ts"], "mappings": ";AAGA"}),
    )
    iris("open", site.page("<script>console.log('old page')</script>"))
    iris("open", site.page('<script src="/min.js"></script><img src="/gone.png">'))
    entries = {entry.text: entry for entry in iris("logs").entries}
    assert entries.keys() == {"a b {n: 1} [2]", "again", "Error: late", "GET /gone.png → 404"}
    assert (entries["again"].count, entries["Error: late"].source) == (
        3,
        {"file": "src/cart.ts", "line": 4},
    )
    assert len(iris("logs", "--level", "error").entries) == 2
    assert iris("logs", "--all", "--clear").entries[0].text == "old page"
    assert iris("logs").entries == []


def test_a_page_that_logs_without_end_does_not_bury_its_error(show, iris):
    show(
        "<button>Go</button><script>setTimeout(() => { throw new Error('needle') }); n = 0; t = setInterval(() => { for (let i = 0; i < 20; i++) console.log('hay', n++); if (n > 3000) clearInterval(t) }, 4)</script>"
    )
    eventually(lambda: iris.js("n") > 3000)
    logs = iris("logs")
    assert (logs.entries[0].text, len(logs.entries)) == ("Error: needle", 50)
    assert logs.omitted > 1000


CSS = """body { color: #123456; }
.btn { padding: 4px; background-color: blue !important; }
@media (min-width: 100px) {
  #save {
    padding-top: 12px;
    background-color: red;
  }
}
@media (max-width: 100px) { #save { padding-top: 1px; } }
"""


def test_inspect_names_the_rule_and_line_that_wins(iris, site, project):
    (project / "app.css").write_text(CSS)
    (project / "index.html").write_text(
        '<link rel="stylesheet" href="app.css">\n<style>\n\n.btn { width: 90px }</style><div id="save" class="btn" style="height: 20px">Save</div>'
    )
    iris("open", site.url)
    found = iris("inspect", "Save")
    styles = {
        style.name: (style.value, style.get("rule"), *style.get("source", {}).values())
        for style in found.styles
    }
    assert styles["padding-top"] == ("12px", "@media (min-width: 100px) #save", "app.css", 5)
    assert styles["background-color"] == ("rgb(0, 0, 255)", ".btn", "app.css", 2)
    assert styles["color"] == ("rgb(18, 52, 86)", "body", "app.css", 1)
    assert styles["width"] == ("90px", ".btn", "index.html", 4)
    assert styles["height"] == ("20px", "style attribute")
    assert (found.box.width, found.visible, found.clickable) == (98, True, True)
    assert (
        iris("inspect", "#save", "--property", "padding-left").styles[0].declared == "padding: 4px"
    )
    iris.fails("invalid_value", "inspect", "#save", "--property", "colour")


@pytest.mark.parametrize(
    ("html", "visible", "reason"),
    [
        ('<div class="x" hidden><button>Go</button></div>', False, "div.x has display: none"),
        ('<button style="visibility: hidden">Go</button>', False, "visibility: hidden"),
        ('<button style="position: absolute; left: -999px">Go</button>', False, "off the page"),
        (
            '<button>Go</button><div class="promo" style="position: fixed; inset: 0"></div>',
            True,
            "covered by div.promo",
        ),
        (
            '<p style="height: 2000px"></p><div style="position: relative"><button>Go</button><div class="promo" style="position: absolute; inset: 0"></div></div>',
            True,
            "covered by div.promo",
        ),
        ("<button disabled>Go</button>", True, "disabled"),
    ],
)
def test_inspect_says_why_an_element_cannot_be_used(show, iris, html, visible, reason):
    show(html)
    found = iris("inspect", "Go")
    assert (found.visible, found.clickable) == (visible, False)
    assert reason in found.reasons[0]
    assert iris.js("scrollY") == 0


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("answer", 42),
        ("undefined", None),
        ("0 / 0", "NaN"),
        ("{a: 1, b: [new Map([[1, 2]])]}", {"a": 1, "b": [{"1": 2}]}),
        ("await Promise.resolve('x')", "x"),
        ("Promise.resolve(3)", 3),
        ("() => answer + 1", 43),
        ("const n = 2; return n * 2", 4),
        ("document.querySelectorAll('p')", ["<p>Hi</p>"]),
        ("const o = {}; o.o = o; o", {"o": "[circular]"}),
        ("typeof iris + typeof irisReport", "undefinedundefined"),
    ],
)
def test_js_runs_in_the_pages_own_world(show, iris, expression, value):
    show("<p>Hi</p><script>const answer = 42</script>")
    assert iris.js(expression) == value


def test_js_reports_its_effect_its_errors_and_what_it_cut(show, iris):
    show("<p>Hi</p>")
    assert iris("js", "document.body.append('More')").effect.appeared == ["More"]
    assert "ReferenceError" in iris.fails("script_error", "js", "nope").error.message
    assert "SyntaxError" in iris.fails("script_error", "js", "1 +").error.message
    cut = iris("js", "'x'.repeat(99999)")
    assert (len(cut.value), "99999" in cut.omitted) == (20000, True)


def test_a_listener_on_a_list_makes_its_items_clickable(show, iris):
    show(
        "<table id=t><tr><td>Alice<td>Admin<tr><td>Bob<td>Editor</table><p>Was <del>$10</del> $5</p><script>t.addEventListener('click', () => 0)</script>"
    )
    assert iris("snapshot").text.splitlines() == [
        "table",
        ' @e1 clickable "Alice Admin"',
        ' @e2 clickable "Bob Editor"',
        "Was ~~$10~~ $5",
    ]


def test_a_box_on_a_veil_is_a_modal_without_saying_so(show, iris):
    show(
        '<button>OK</button><div style="position: fixed; inset: 0; background: #0008"><div>Expired<button id=ok>OK</button></div></div>'
    )
    assert iris("snapshot").text.splitlines()[:3] == [
        "Expired",
        '@e1 button "OK"',
        "(behind the dialog)",
    ]
    assert iris("click", "OK").results[0].element.selector == "#ok"

"""Each edit to one page, and the one change that it is told as."""

import json
from dataclasses import dataclass

import pytest

from tests.support.shell import Shell
from tests.support.site import Site
from tests.support.visual import Visual, png

CSS = """:root {
  --brand: #2244aa;
  --accent: var(--brand);
  --gap: 8px;
}
body {
  margin: 0;
  color: #222222;
  font: 16px/20px sans-serif;
}
.card-header {
  padding: 12px 10px;
  background: #eeeeee;
}
.badge {
  color: #008000 !important;
  padding: 0.5em;
  font-size: 14px;
}
#state {
  color: #800000;
}
.order {
  display: block;
  margin: var(--gap);
  color: #ffffff;
  background: var(--accent);
}
.order::after {
  content: "!";
}
@media (min-width: 500px) {
  .note {
    margin-left: 20px;
  }
}
.note {
  border: 1px solid #999999;
  & b {
    color: #111111;
  }
}
input::placeholder {
  color: #777777;
}
.promo {
  position: absolute;
  top: 370px;
  left: 0;
  width: 300px;
  height: 30px;
  background: gold;
}
.loud {
  font-weight: 700;
}
._title_1x2y3_4 {
  height: 24px;
}
"""
HTML = """<link rel="stylesheet" href="app.css">
<style>
  li { height: 20px; }
</style>
<div class="card-header">Basket</div>
<button class="order">Place order</button>
<p class="_title_1x2y3_4">Title <span class="badge" id="state">New</span></p>
<p class="note">Free delivery on
  orders over <b>fifty</b></p>
<ul>
  <li>Apples</li>
  <li>Pears</li>
  <li>Plums</li>
</ul>
<img src="logo.png" alt="Logo" width="40" height="40">
<canvas width="40" height="40"></canvas>
<input placeholder="Coupon" aria-label="Coupon">
<div class="promo"></div>
<iframe src="frame.html" width="120" height="40"></iframe>
<script>document.querySelector("canvas").getContext("2d").fillRect(0, 0, 20, 20)</script>
"""
FILES = {
    "app.css": CSS,
    "index.html": HTML,
    "frame.html": "\n<i>Framed</i>",
    "logo.png": png("navy"),
}


@dataclass
class Case:
    severity: str
    kind: str
    says: str
    # Pairs of old and new text. The source is the line of the last, unless `line` says otherwise.
    edits: tuple
    line: int | None = 0


def case(severity, kind, says, *edits, line=0):
    return Case(severity, kind, says, edits, line)


CASES = {
    "shorthand": case("moderate", "layout", ".card-header grew 16px (padding-top 12px → 28px, FILE); ", ("padding: 12px 10px", "padding: 28px 10px 12px")),
    "one-shade": case("minor", "styling", ".card-header changed colour (background-color #eeeeee → #eeeeef", ("#eeeeee", "#eeeeef")),
    "inherited": case("minor", "styling", "body changed colour (color #222222 → #5522aa", ("#222222", "#5522aa")),
    "important": case("minor", "styling", "color #008000 → #0000ff", ("#800000", "#ff00ff"), ("#008000", "#0000ff")),
    "variable": case("minor", "styling", 'button "Place order" changed colour (--brand #2244aa → #aa2244', ("#2244aa", "#aa2244")),
    "spacing-variable": case("moderate", "layout", "--gap 8px → 18px", ("--gap: 8px", "--gap: 18px")),
    "media": case("moderate", "layout", ".note narrowed 20px (margin-left 20px → 40px", ("margin-left: 20px", "margin-left: 40px")),
    "media-condition": case("moderate", "layout", "@media (min-width: 500px) → @media (min-width: 900px)", ("500px", "900px")),
    "nested": case("minor", "styling", "color #111111 → #cc0000", ("#111111", "#cc0000")),
    "em": case("moderate", "layout", "font-size 14px → 20px", ("font-size: 14px", "font-size: 20px")),
    "pseudo": case("moderate", "content", '"!" → "?"', ('"!"', '"?"')),
    "unlisted": case("minor", "styling", "color #777777 → #777778", ("#777777", "#777778")),
    "deleted-line": case("moderate", "layout", "line removed", ("  border: 1px solid #999999;\n", "")),
    "style-element": case("moderate", "layout", "height 20px → 30px, FILE); 2 more like it", ("li { height: 20px", "li { height: 30px")),
    "hashed": case("moderate", "layout", ".title grew 10px", ("_1x2y3_", "_9z8w7_"), ("height: 24px", "height: 34px")),
    "covered": case("breaking", "layout", 'button "Place order" is covered by div.promo (top 370px → 48px', ("top: 370px", "top: 48px")),
    "hidden": case("breaking", "content", 'button "Place order" is gone (display block → none', ("display: block", "display: none")),
    "unreadable": case("breaking", "styling", "cannot be seen: #2244ab on #2244aa", ("#ffffff", "#2244ab")),
    "clipped": case("breaking", "layout", '.card-header "Basket" is cut off', ("padding: 12px 10px;", "padding: 12px 10px; width: 15px; overflow: hidden;")),
    "overflow": case("breaking", "layout", "the page overflows sideways by 322px, because of p.note", ("  border: 1px", "  width: 900px;\n  border: 1px")),
    "text": case("moderate", "content", '"Free delivery on orders over fifty" → "Free delivery on baskets over fifty"', ("orders over", "baskets over")),
    "class": case("moderate", "layout", "class +loud, font-weight 400 → 700", ("<li>Pears", '<li class="loud">Pears')),
    "inserted": case("moderate", "content", 'li "Figs" was added (FILE)', ("  <li>Pears", "  <li>Figs</li>\n  <li>Pears")),
    "removed": case("breaking", "content", 'li "Pears" is gone', ("  <li>Pears</li>\n", "")),
    "reordered": case("moderate", "layout", 'li "Plums" changed places', ("  <li>Plums</li>\n", ""), ("  <li>Apples", "  <li>Plums</li>\n  <li>Apples")),
    "wrapped": case("moderate", "content", "was added", ("</ul>", "</ul></div>"), ("<ul>", '<div style="padding-top:9px"><ul>')),
    "broken-image": case("breaking", "content", 'img "Logo" is broken: lost.png did not load', ("logo.png", "lost.png")),
    "image": case("moderate", "content", 'img "Logo" shows another image', (png("navy"), png((0, 0, 130)))),
    "canvas": case("moderate", "content", "canvas shows something else", ("20, 20)", "40, 20)"), line=None),
    "in-frame": case("moderate", "content", '"Framed" → "Boxed"', ("Framed", "Boxed")),
    "lost-sheet": case("moderate", "layout", "app.css no longer applies", ('<link rel="stylesheet" href="app.css">', ""), line=None),
}  # fmt: skip


def edited(edits):
    """The files, and the place of the last edit."""
    files = dict(FILES)
    for old, new in edits:
        for name, content in files.items():
            if type(content) is type(old) and old in content:
                place = (
                    name,
                    isinstance(old, str) and content.count("\n", 0, content.index(old)) + 1,
                )
                files[name] = content.replace(old, new)
    return files, place


@pytest.fixture(scope="module")
def results(tmp_path_factory, shared_data_dir):
    folder = tmp_path_factory.mktemp("edits").resolve()
    site = Site(folder)
    visual = Visual(Shell(shared_data_dir, folder, {}), site)
    pages = ("--pages", ",".join(f"/{name}/" for name in CASES))
    try:
        for is_edited in (False, True):
            for name, each in CASES.items():
                for file, content in (edited(each.edits)[0] if is_edited else FILES).items():
                    visual.write(f"{name}/{file}", content)
            report = visual.run(*pages, exits=5 * is_edited)
    finally:
        site.close()
    return dict(zip(CASES, report.results, strict=True))


def test_each_edit_is_told_as_one_change_with_its_line(results):
    wrong = {}
    for name, each in CASES.items():
        file, line = edited(each.edits)[1]
        source = (
            None if each.line is None else {"file": f"{name}/{file}", "line": each.line or line}
        )
        source = source and {key: value for key, value in source.items() if value}
        says = each.says.replace("FILE", f"{name}/{file}:{line}")
        told = [
            (c.severity, c.kind, says in c.description, c.get("source"))
            for c in results[name].changes
        ]
        if told != [(each.severity, each.kind, True, source)]:
            wrong[name] = [(c.severity, c.kind, c.description) for c in results[name].changes]
    assert not wrong, "\n".join(f"{name}: {told}" for name, told in wrong.items())

    (change,) = results["shorthand"].changes
    assert change.description.endswith("elements below moved with it")
    assert change.properties == [{"name": "padding-top", "before": "12px", "after": "28px"}]
    assert (change.element.selector, change.box.height, change.beforeBox.height) == (
        "div.card-header",
        60,
        44,
    )
    assert (results["one-shade"].pixelDifference, results["one-shade"].passed) == (0, False)


def test_edits_that_show_nowhere_pass(visual):
    for name, content in FILES.items():
        visual.write(name, content)
    visual.run()
    unseen = (
        ("#800000", "#ff0000"),
        ("_1x2y3_", "_9z8w7_"),
        ("<ul>", "<div><ul data-x>"),
        ("</ul>", "</ul></div>"),
    )
    for name, content in edited(unseen)[0].items():
        visual.write(name, content)
    assert visual.one().status == "passed"

    for name, content in edited([*unseen, ("Pears", "Peas"), ("#eeeeee", "#dddddd")])[0].items():
        visual.write(name, content)
    changes = visual.one(exits=5).changes
    assert [change.source.file for change in changes] == ["index.html", "app.css"], [
        c.description for c in changes
    ]


def test_a_source_map_leads_to_the_line_that_was_written(visual):
    def build(size):
        scss = f"$unused: 1;\n\nh1 {{\n  font-size: {size}px;\n}}\n"
        mapping = {
            "version": 3,
            "sources": ["../src/app.scss"],
            "sourcesContent": [scss],
            "mappings": "AAEA,GACE",
        }
        visual.write("src/app.scss", scss)
        visual.write(f"dist/app-{size}.css.map", json.dumps(mapping))
        visual.write(
            f"dist/app-{size}.css",
            f"h1{{font-size:{size}px}}\n/*# sourceMappingURL=app-{size}.css.map */",
        )
        visual.write(
            "index.html", f'<link rel=stylesheet href="/dist/app-{size}.css"><h1>Title</h1>'
        )

    build(20)
    visual.run()
    build(30)
    assert visual.one(exits=5).changes[0].source == {"file": "src/app.scss", "line": 4}


def test_a_style_that_a_script_sets_has_no_source(visual):
    page = "<h1 id=a>Title</h1><script>document.adoptedStyleSheets = [s = new CSSStyleSheet()]; s.replaceSync('h1{color:' + %r + '}')</script>"
    visual.write("index.html", page % "red")
    visual.run()
    visual.write("index.html", page % "blue")
    (change,) = visual.one(exits=5).changes
    assert (change.properties[0].after, change.get("source")) == ("rgb(0, 0, 255)", None)


def test_unexplained_pixels_the_ratio_and_fail_on(visual):
    page = '<body style="margin:0;color:%s">Chart<canvas id=a width=600 height=300></canvas><script>a.getContext("2d").fillRect(0, 0, %d, 300)</script>'
    visual.write("index.html", page % ("black", 10))
    visual.run()
    visual.write("index.html", page % ("black", 12))
    assert visual.one(exits=5).severity == "moderate"
    assert "600 unexplained pixels" in visual.one("--max-diff-ratio", 0.01).notes[0]

    visual.write("index.html", page % ("black", 300))
    (change,) = visual.one("--max-diff-ratio", 0.01, exits=5).changes
    assert (change.severity, "no explanation" in change.description) == ("breaking", True)

    visual.write("index.html", page % ("navy", 10))
    assert visual.one("--max-diff-ratio", 0.5, exits=5).severity == "minor"
    summary = visual.run("--fail-on", "moderate").summary
    assert (summary.failed, summary.letThrough, summary.severityCounts.minor) == (1, 1, 1)
    said = visual.iris.text("visual-diff", "--devices", "600x400", "--fail-on", "breaking").stdout
    assert "1 let through by --fail-on breaking" in said


def test_an_element_is_compared_wherever_it_has_moved_to(visual):
    page = '<div style="height:%dpx"></div><form style="width:200px"><button>%s</button></form>'
    visual.write("index.html", page % (10, "Send"))
    visual.run("--element", "form")
    visual.write("index.html", page % (900, "Send"))
    assert visual.one("--element", "form").status == "passed"
    visual.write("index.html", page % (900, "Submit"))
    (change,) = visual.one("--element", "form", exits=5).changes
    assert (change.box.x, change.box.y, change.kind) == (0, 0, "content")


STRIPES = (
    "<style>tr:nth-child(odd){background:#eee}</style><table>%s<tr><td>A<tr><td>B<tr><td>C</table>"
)
BAR = (
    '<div style="position:fixed;inset:auto 0 0;height:60px;background:gold"></div>'
    + "<p>Words</p>" * 40
)
SIDEBAR = '<nav style="height:60px;overflow:auto"><p>A</p><p>B</p><p>C</p>%s<p>D</p></nav>'
BACKGROUND = '<div class=hero style="height:40px;background:url(/%s)"></div>'
PAIRS = {
    "twin": ("<div><p>Same<p>Same</div><p>Same", "<div><p>Same</div><p>Same", "breaking", "is gone"),
    "bolded": ("<p>It is not cheap", "<p>It is <b>not</b> cheap", "moderate", '"not" was put in <b>'),
    "unbolded": ("<p>It is <b>not</b> cheap", "<p>It is not cheap", "moderate", "was replaced"),
    "striped": (STRIPES % "", STRIPES % "<tr><td>New", "moderate", 'tr "New" was added'),
    "under-a-bar": ("<h1>Top</h1>" + BAR, '<h1 style="margin-top:70px">Top</h1>' + BAR, "moderate", "margin-top"),
    "scrolled-away": (SIDEBAR % "<button>Log out</button>", SIDEBAR % "", "breaking", '"Log out" is gone'),
    "field": ("<input value=Ada>", '<input value=Ada style="color:#fff">', "breaking", "cannot be seen"),
    "background": (BACKGROUND % "here.png", BACKGROUND % "lost.png", "breaking", "lost.png did not load"),
    "direction": ("<p>Hello", "<p dir=rtl>Hello", "moderate", "direction ltr → rtl"),
    "details": ("<details open><summary>More</summary>Text</details>", "<details><summary>More</summary>Text</details>", "breaking", "state open → none"),
}  # fmt: skip


def test_edits_that_are_easily_misread(visual):
    visual.write("here.png", png("teal"))
    for side in (0, 1):
        for name, pair in PAIRS.items():
            visual.write(f"{name}.html", pair[side])
        report = visual.run("--pages", ",".join(f"/{name}.html" for name in PAIRS), exits=5 * side)
    for result, (*_, severity, says) in zip(report.results, PAIRS.values(), strict=True):
        told = [(change.severity, says in change.description) for change in result.changes]
        assert told == [(severity, True)], [change.description for change in result.changes]

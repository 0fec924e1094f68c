"""What a first look finds, and the near twins that are not faults."""

from tests.support.visual import png

LONG = "A sentence that is far too long for the room that it is given"
FAULTS = {
    "horizontal-overflow": '<main><p>Fine</p><div class="wide" style="width:2000px">Table</div></main>',
    "clipped-text": f'<p style="width:90px;overflow:hidden;white-space:nowrap">{LONG}</p>',
    "overlapping-text": '<p>First line of text</p><p style="margin-top:-32px">Second line on top</p>',
    "covered-control": '<div style="height:2000px"></div><div style="position:relative"><button>Buy</button><div class="promo" style="position:absolute;inset:0;background:gold"></div></div>',
    "invisible-text": '<div style="background:#123"><p style="color:#123">Total</p></div>',
    "broken-image": '<p>Team <img src="/nobody.png" alt="Ada">',
    "blank-page": '<div id="root"></div>',
    "leaked-value": "<p>Welcome back, undefined!</p>",
    "exception": "<p>Hi</p><script>null.length</script>",
    "failed-request": '<p>Hi</p><script>fetch("/api/missing")</script>',
}
ALSO_FAULTS = [
    (
        "covered-control",
        '<div style="height:1500px"></div><button>Buy</button><footer style="position:fixed;inset:auto 0 0;height:80px;background:#ccc"></footer>',
    ),
    ("leaked-value", f"<p>Thank you, undefined. {LONG}. {LONG}."),
    ("leaked-value", "<p>Total: $NaN"),
    ("leaked-value", "<td>[object Object]"),
    ("leaked-value", "<input value=undefined aria-label=Name>"),
    ("clipped-text", f'<p style="width:150px;height:28px;overflow:hidden">{LONG}</p>'),
    ("covered-control", '<button>Buy</button><div style="position:fixed;inset:0"></div>'),
    (
        "covered-control",
        '<button>Buy</button><nav style="position:fixed;inset:0 0 auto;height:60px;background:navy"></nav>',
    ),
    ("horizontal-overflow", f'<p style="white-space:nowrap">{LONG * 6}</p>'),
]
FINE = f"""
<style>.sr {{position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0);white-space:nowrap}}</style>
<header style="position:sticky;top:0;background:#fff;height:50px"><a href="#">Home</a></header>
<p style="width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">{LONG}</p>
<p style="width:90px;overflow:hidden;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2">{LONG}</p>
<span class="sr">{LONG}</span><a href="#" style="position:absolute;left:-9999px">Skip to content</a>
<ul style="max-height:0;overflow:hidden"><li><a href="#">Closed menu</a></ul>
<ul style="position:absolute;visibility:hidden"><li>Another closed menu</ul>
<nav style="position:fixed;top:0;right:0;translate:100%"><a href="#">Drawer</a></nav>
<details><summary>More</summary>Hidden until opened</details>
<div style="width:200px;overflow:auto"><p style="width:3000px">{LONG}</p></div>
<div style="height:30px;overflow:auto"><p>One</p><p>Two</p><button>Scrolled away</button></div><p>Below the box</p>
<div style="position:relative"><img src="/photo.png" width=200 height=60 alt=""><b style="position:absolute;left:5px;color:#fff">On a photo</b></div>
<h2 style="background:linear-gradient(red,blue);background-clip:text;color:transparent">Gradient</h2>
<label style="position:relative"><input type=checkbox><span style="position:absolute;left:0;width:24px;height:24px;background:teal"></span> Agree</label>
<div style="position:relative"><input aria-label=Email><label style="position:absolute;inset:0;pointer-events:none">Email</label></div>
<p>The result is undefined when the list is empty. Use <code>NaN</code> for that. Banana and Nancy.</p><p>NaNoWriMo</p>
<h1 style="line-height:.95;width:200px">Tight <span>heading</span> <span>lines</span></h1>
<div style="height:1500px"></div><button>Far down</button><div style="height:200px"></div>
<footer style="position:fixed;inset:auto 0 0;height:60px;background:#eee">A bar</footer>
"""
MODAL = '<p>Behind</p><button>Also behind</button><div style="position:fixed;inset:0;background:#0008"><form style="background:#fff;margin:0 0 90px"><p>Sure?</p><button>Yes</button></form></div>'


def test_each_kind_of_fault_is_found_alone(iris, site):
    cases = [*FAULTS.items(), *ALSO_FAULTS]
    looks = [iris("look", site.page(html)) for _, html in cases]
    assert [[f.rule for f in look.findings] for look in looks] == [[rule] for rule, _ in cases]
    assert all(look.first and not look.changed and not look.changes for look in looks)
    found = {look.findings[0].rule: look.findings[0] for look in reversed(looks)}
    assert found["horizontal-overflow"].element.selector == "div.wide"
    assert found["covered-control"].message == 'button "Buy" is covered by div.promo'
    assert found["failed-request"].message == "GET /api/missing → 404"


def test_what_is_deliberate_is_no_fault(iris, site):
    site.route("/photo.png", png("black"))
    for html in (
        FINE,
        MODAL,
        '<body style="color-scheme:dark;background:#111;color:#eee"><p>Night',
    ):
        assert iris("look", site.page(html)).findings == []
    iris("open", site.page(FINE))
    for _ in range(3):
        iris("scroll", "down", 90)
        look = iris("look")
        assert (look.findings, look.changes) == ([], [])


def test_a_finding_names_its_line_and_can_fail_the_command(visual, site):
    visual.write("app.css", "p {\n  margin: 0;\n  color: #fff;\n}\n")
    visual.write(
        "index.html",
        '<link rel=stylesheet href=app.css>\n<p>Total</p>\n<img src="no.png" alt=Logo>',
    )
    look = visual.iris("look", "--fail-on", "serious", exits=4)
    assert {f.rule: f.source for f in look.findings} == {
        "broken-image": {"file": "index.html", "line": 3},
        "invisible-text": {"file": "app.css", "line": 3},
    }
    again = visual.iris("look", "--fail-on", "serious", exits=4)
    assert (again.findings, again.standing) == ([], 2)
    assert len(visual.iris("look", "--all", "--fail-on", "critical").findings) == 2
    assert (
        visual.iris.text("look").stdout
        == "nothing changed on screen; 2 earlier findings still stand\n"
    )

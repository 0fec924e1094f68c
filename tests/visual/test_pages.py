"""What `--pages` takes."""

import json


def pages_of(visual, *words):
    return [result.page for result in visual.run(*words).results]


def test_paths_urls_and_files(visual, site, other_site):
    visual.write("index.html", "Home")
    visual.write("docs/a b.html", "File")
    elsewhere = other_site.page("Elsewhere", "/x,y")
    typed = (
        "/, docs/",
        f"{site.url}/index.html#top",
        elsewhere,
        "docs/a b.html",
        "data:text/html,<p>a,b",
        "docs/*.html",
    )
    visual.write("docs/index.html", "Docs")
    assert pages_of(visual, *(f"--pages={each}" for each in typed)) == [
        *(
            "/",
            "/docs/",
            "/index.html#top",
            elsewhere,
            "docs/a b.html",
            "data:text/html,<p>a,b",
            "docs/index.html",
        ),
    ]
    assert visual.one("--base-url", site.other_url).status == "passed"
    for wrong in ("", " , ", f"{site.url}/a,{site.url}/b"):
        visual.iris.fails("invalid_value", "visual-diff", "--pages", wrong)
    for flag, value in (
        ("--devices", "fridge"),
        ("--threshold", "2"),
        ("--color-schemes", "sepia"),
    ):
        visual.iris.fails("invalid_value", "visual-diff", flag, value)


def test_a_glob_follows_links_on_its_origin(visual, site, other_site):
    visual.write(
        "index.html",
        f'<a href="shop/">Shop</a><a href="/logout.html">Out</a><a href="{other_site.url}/x.html">X</a><a href="/gone.html">Gone</a>',
    )
    visual.write(
        "shop/index.html",
        "<script>document.write('<a href=deep/item.html?ref=1#top>Item</a>')</script>",
    )
    visual.write("shop/deep/item.html", '<a href="/">Home</a><a href="/manual.pdf">Manual</a>')
    report = visual.run("--pages", "/**/*.html")
    assert [result.page for result in report.results] == ["/index.html", "/shop/deep/item.html"]
    assert report.warnings == ["/gone.html is linked to but does not load, so it is left out."]
    assert not {"/logout.html", "/manual.pdf"} & set(site.paths()) and other_site.paths() == []
    assert (
        "/blog/*"
        in visual.iris.fails("not_found", "visual-diff", "--pages", "/blog/*").error.message
    )
    (visual.folder / "shop/deep/item.html").unlink()
    assert visual.one("--pages", f"{site.url}/shop/**/i*.html", exits=3).status == "error"


def test_a_glob_prefers_the_sitemap_and_is_bounded(visual, site):
    site.route(
        "/sitemap.xml",
        "<sitemapindex><sitemap><loc>https://live.example/posts.xml</loc></sitemap></sitemapindex>",
    )
    site.route(
        "/posts.xml", "".join(f"<url><loc>https://live.example/blog/{n}</loc></url>" for n in "abc")
    )
    for name in "abc":
        site.page(name, f"/blog/{name}")
    visual.write(".irisrc", '{"limits": {"pages": 2}}')
    report = visual.run("--pages", "/blog/*")
    assert [result.page for result in report.results] == ["/blog/a", "/blog/b"]
    assert "IRIS_MAX_PAGES" in report.warnings[0]


def test_the_stories_of_a_storybook(visual, site):
    entries = {
        id: {"id": id, "type": kind}
        for id, kind in (("button--docs", "docs"), ("button--primary", "story"))
    }
    site.route("/book/index.json", json.dumps({"v": 5, "entries": entries}))
    site.page("<script>document.write(location.search)</script>", "/book/iframe.html")
    assert pages_of(visual, "--storybook", f"{site.url}/book") == ["story:button--primary"]
    assert "/book/iframe.html?id=button--primary&viewMode=story" in site.paths()
    assert visual.one("--pages", "/book/index.json").status == "passed"
    visual.iris.fails("not_found", "visual-diff", "--storybook", site.url)

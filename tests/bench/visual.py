"""`visual-diff` on ten real pages at three widths: beside Playwright Test, under load, and scaled."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

from tests.bench.speed import medians, megabytes, report
from tests.bench.workbench import MODULES, ROOT, copy_admin
from tests.support.site import Site

PAGES = (
    *("index", "login", "register", "buttons", "cards", "charts", "tables", "404"),
    *("utilities-color", "utilities-border"),
)
VIEWPORTS = {"desktop": (1920, 1080), "tablet": (768, 1024), "mobile": (375, 667)}
# The charts are masked for the peer alone. It would wait for them, and at times fail on them.
SPEC = """import { expect, test } from "@playwright/test";
for (const name of %s) {
  test(name, async ({ page }) => {
    await page.goto(`/${name}.html`);
    await expect(page).toHaveScreenshot({ fullPage: true, mask: [page.locator("canvas")] });
  });
}
"""


class PlaywrightTest:
    def __init__(self, bench, url, pages, devices):
        self.folder = ROOT / f"playwright-{len(pages)}"
        self.folder.mkdir(exist_ok=True)
        config = {
            "workers": 2,
            "fullyParallel": True,
            "reporter": "dot",
            "use": {"baseURL": url, "launchOptions": {"executablePath": bench.browser}},
            "projects": [
                {
                    "name": name,
                    "use": {
                        "viewport": dict(zip(("width", "height"), VIEWPORTS[name], strict=True))
                    },
                }
                for name in devices
            ],
        }
        (self.folder / "playwright.config.mjs").write_text(f"export default {json.dumps(config)};")
        (self.folder / "pages.spec.mjs").write_text(SPEC % json.dumps(pages))
        shutil.rmtree(self.folder / "pages.spec.mjs-snapshots", ignore_errors=True)
        self.failures = []
        self("--update-snapshots")

    def __call__(self, *words):
        command = [MODULES / "node/bin/node", MODULES / "@playwright/test/cli.js", "test", *words]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        failed, passed = (
            re.search(rf"(\d+) {word}", done.stdout[-2000:]) for word in ("failed", "passed")
        )
        assert failed or passed, done.stdout + done.stderr
        self.failures.append(int(failed[1]) if failed else 0)


def measure(bench):
    folder = bench.scratch / "visual"
    copy_admin(folder)
    site, iris = Site(folder), bench.iris.within(folder)
    try:
        pages = ",".join(f"/{name}.html" for name in PAGES)
        diff = partial(
            iris,
            "visual-diff",
            "--base-url",
            site.url,
            "--pages",
            pages,
            "--devices",
            ",".join(VIEWPORTS),
        )
        diff()
        _speed(bench, site, diff)
        _stability(diff)
        _scaling(iris, site)
    finally:
        site.close()


def _speed(bench, site, diff):
    peer = PlaywrightTest(bench, site.url, PAGES, VIEWPORTS)
    # The peer runs for longer than a browser lingers, and the figure is for a warm one.
    jobs = {"IRIS, starting its browser": diff, "IRIS": diff, "Playwright Test": peer}
    figures = medians(jobs, 3)
    report("10 pages at 3 widths, unchanged", {"IRIS": figures["IRIS"]} | figures)
    print(f"  false failures in each of Playwright Test's runs: {peer.failures[1:]}")


def _stability(diff):
    def false_changes():
        reports = [diff("--fail-on", "breaking") for _ in range(10)]
        results = [result for each in reports for result in each.results]
        return f"{sum(not result.passed for result in results)} of {len(results)}"

    print(f"\nFalse changes\n  quiet machine: {false_changes()}")
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        print(f"  every core busy: {false_changes()}")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def _scaling(iris, site):
    print("\nMore pages, on one device")
    for copies in (1, 10):
        pages = ",".join(f"/{name}.html?copy={n}" for n in range(copies) for name in PAGES)
        diff = partial(iris, "visual-diff", "--base-url", site.url, "--pages", pages)
        diff()
        iris("stop")
        iris("visual-diff", "--base-url", site.url, "--pages", "/404.html")
        sizes, is_done = [], threading.Event()

        def sample(sizes=sizes, is_done=is_done, pid=iris.state.pid):
            while not is_done.wait(0.5):
                sizes.append(megabytes([pid]))

        sampler = threading.Thread(target=sample)
        sampler.start()
        started = time.perf_counter()
        diff()
        seconds = time.perf_counter() - started
        is_done.set()
        sampler.join()
        print(
            f"  {copies * len(PAGES):>4} pages: {seconds:5.1f} s, daemon at most {max(sizes):.0f} MB"
        )

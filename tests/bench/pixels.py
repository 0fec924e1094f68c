"""From a new PNG file to a count. IRIS holds the baseline decoded; the peers are processes."""

import base64
import subprocess
from functools import partial

from playwright.sync_api import sync_playwright

from irisd.visual.pixels.difference import compare
from irisd.visual.pixels.images import decode
from tests.bench.speed import medians, report
from tests.bench.workbench import MODULES

SCREENS = {"1080p": (1920, 1080), "4K": (3840, 2160)}
# Each is made on top of the one before.
EDITS = {
    "small change": "document.querySelector('.h5').textContent = '$41,500'",
    "page shifted": """document.querySelector('.container-fluid').insertAdjacentHTML(
        'afterbegin', '<div class="alert alert-warning">Your trial ends in three days.</div>')""",
}
CHARTS_AT_REST = "Object.keys(Chart.instances).length && !Chart.animationService.animations.length"


def measure(bench):
    # The native programs, without the Node launchers that their packages put in front.
    blazediff = next(MODULES.glob("@blazediff/bin-*/blazediff"))
    odiff = next(MODULES.glob("@odiff/*/odiff"))
    peers = {
        "BlazeDiff": [blazediff, "--antialiasing"],
        "odiff": [odiff, "--antialiasing"],
        "BlazeDiff, no anti-aliasing test": [blazediff],
        "odiff, no anti-aliasing test": [odiff],
    }
    for title, before, after in _screenshots(bench):
        jobs = {"IRIS": partial(_count, _read(before), after)}
        jobs |= {name: partial(_run, *words, before, after) for name, words in peers.items()}
        medians(jobs, 2)
        report(f"File to verdict: {title}, {jobs['IRIS']():,} pixels", medians(jobs, 21))


def _read(path):
    return decode(path.read_bytes(), path.name, 100)


def _count(baseline, path):
    return compare(baseline, _read(path), 0.1).count


def _run(*command):
    done = subprocess.run(command, capture_output=True)
    assert done.returncode in (1, 22), f"No difference was found: {done}"


def _screenshots(bench):
    """As the browser encodes them for visual-diff. `iris screenshot` would encode them anew."""
    pairs = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=bench.browser)
        for screen, (width, height) in SCREENS.items():
            page = browser.new_page(no_viewport=True)
            devtools = page.context.new_cdp_session(page)
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            devtools.send("Emulation.setDeviceMetricsOverride", metrics)
            page.goto(bench.url("admin/index.html"))
            page.wait_for_function(CHARTS_AT_REST)
            before = _shoot(devtools, bench.scratch / f"{screen}.png")
            for name, edit in EDITS.items():
                page.evaluate(edit)
                after = _shoot(devtools, bench.scratch / f"{screen} {name}.png")
                pairs.append((f"{screen}, {name}", before, after))
        browser.close()
    return pairs


def _shoot(devtools, path):
    shot = devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
    path.write_bytes(base64.b64decode(shot["data"]))
    return path

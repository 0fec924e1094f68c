"""From the write of a file to its `feedback` event, and what a long watch costs."""

import itertools
import os
import time
from pathlib import Path

from tests.bench.speed import medians, megabytes, report
from tests.bench.visual import PlaywrightTest
from tests.bench.workbench import copy_admin
from tests.support.shell import descendants
from tests.support.site import Site
from tests.support.watching import watching

SHEET, PAGE = "css/sb-admin-2.css", "index.html"


class Editor:
    """Each save writes a new number, which the answer must hold."""

    def __init__(self, folder, events):
        self._folder, self._events = folder, events
        self._texts = {name: (folder / name).read_text() for name in (SHEET, PAGE)}
        self._numbers = itertools.count(1)

    def restyle(self):
        size = f"{21 + next(self._numbers) % 17}px"
        rule = "  min-height: 1px;\n  padding: "
        self._save(SHEET, f"{rule}1.25rem;", f"{rule}{size};", f"→ {size}, {SHEET}:")

    def reword(self):
        amount = f"${next(self._numbers)},500"
        self._save(PAGE, "$40,000", amount, f'→ "{amount}" ({PAGE}:')

    def _save(self, name, old, new, expected):
        (self._folder / name).write_text(self._texts[name].replace(old, new, 1))
        event = self._events.next()
        assert any(expected in change.description for change in event.changes), (expected, event)


def measure(bench):
    folder, original = bench.scratch / "watched", bench.scratch / "unwatched"
    for each in (folder, original):
        copy_admin(each)
    site, peer_site, iris = Site(folder), Site(original), bench.iris.within(folder)
    try:
        peer = PlaywrightTest(bench, peer_site.url, ["index"], ["desktop"])
        with watching(iris, "--feedback", "--feedback-url", f"{site.url}/{PAGE}") as events:
            editor = Editor(folder, events)
            jobs = {
                "stylesheet edit": editor.restyle,
                "edit that needs a reload": editor.reword,
                "Playwright Test, one page": peer,
            }
            medians(jobs, 2)
            report("From a save to its feedback, on the dashboard", medians(jobs, 15))
            _endurance(iris, editor)
    finally:
        site.close()
        peer_site.close()


def _endurance(iris, editor):
    pid = iris.state.pid
    print("\n500 saves in a row, one in ten of them a reload; each answer is checked")
    for number in range(1, 501):
        editor.restyle() if number % 10 else editor.reword()
        if number % 100 == 0:
            others = descendants(pid)
            driver = [child for child, args in others.items() if "run-driver" in args]
            browser = [child for child in others if child not in driver]
            print(
                f"  after {number}: daemon {megabytes([pid]):.0f} MB, driver {megabytes(driver):.0f} MB, browser {megabytes(browser):.0f} MB"
            )
    time.sleep(20)  # the browser collects its garbage once it is left alone
    everything = [pid, *descendants(pid)]
    before = _cpu_seconds(everything)
    time.sleep(30)
    print(f"  idle for 30 s: {_cpu_seconds(everything) - before:.2f} s of CPU, browser included")


def _cpu_seconds(pids):
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

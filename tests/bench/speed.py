"""Whole-process timings beside the peers: medians of interleaved runs."""

import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial

from tests.bench.peers import AgentBrowser, DevtoolsCli, Iris, PlaywrightCli
from tests.support.shell import descendants


def medians(jobs, rounds, between=lambda name: None):
    timings = defaultdict(list)
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            timings[name].append((time.perf_counter() - started) * 1000)
            between(name)
    return {name: statistics.median(times) for name, times in timings.items()}


def report(title, figures, unit="ms"):
    print(f"\n{title}")
    ours = next(iter(figures.values()))
    for name, figure in figures.items():
        print(f"  {name:<34}{figure:>10,.0f} {unit}  {figure / ours:6.2f}x")


def megabytes(pids):
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))], text=True)
    return sum(map(int, sizes.split())) / 1024


def measure(bench):
    tools = {kind.name: kind(bench) for kind in (Iris, PlaywrightCli, AgentBrowser, DevtoolsCli)}
    try:
        _first_command(bench, tools)
        _click(bench, tools)
        _status(tools["IRIS"])
        _memory(bench)
        _snapshots(bench, tools)
    finally:
        for tool in tools.values():
            tool.stop()


def _first_command(bench, tools):
    url = bench.url("admin/login.html")
    jobs = {name: partial(tool.open, url) for name, tool in tools.items()}
    stops = {name: tool.stop for name, tool in tools.items()}
    medians(jobs, 1, lambda name: stops[name]())
    new = Iris(bench)
    new.env["IRIS_DATA_DIR"] = str(bench.scratch / "new")
    jobs["IRIS, in a new data directory"] = partial(new.open, url)
    stops["IRIS, in a new data directory"] = lambda: (
        new.stop(),
        shutil.rmtree(bench.scratch / "new"),
    )
    report(
        "First command: open the login page with nothing running",
        medians(jobs, 7, lambda name: stops[name]()),
    )


def _click(bench, tools):
    refs = {}
    for name, tool in tools.items():
        tool.open(bench.url("admin/index.html"))
        refs[name] = tool.ref("Douglas McGee")
    said = [tools["IRIS"].click(refs["IRIS"]) for _ in range(2)]
    assert ("+ Profile" in said[0], "- Profile" in said[1]) == (True, True), said
    jobs = {name: partial(tool.click, refs[name]) for name, tool in tools.items()}
    jobs["IRIS, by words"] = partial(tools["IRIS"].click, "Douglas McGee")
    jobs["agent-browser, click alone"] = partial(
        tools["agent-browser"].run, "click", refs["agent-browser"]
    )
    medians(jobs, 2)
    report("Warm click with its effect: the dashboard's user menu", medians(jobs, 21))


def _status(iris):
    bare = partial(subprocess.run, [sys.executable, "-c", "pass"], capture_output=True)
    report(
        "Start-up",
        medians({"python -c pass": bare, "iris status": partial(iris.run, "status")}, 101),
    )


def _memory(bench):
    pid = bench.iris.state.pid
    drivers = [child for child, args in descendants(pid).items() if "run-driver" in args]
    figures = {"daemon": megabytes([pid]), "Playwright's driver": megabytes(drivers)}
    report("Resident memory with one idle session, without the browser", figures, "MB")


def _snapshots(bench, tools):
    for tool in tools.values():
        tool.open(bench.url("docs/library/stdtypes.html"))
    report(
        "Snapshot of stdtypes.html",
        {name: len(tool.snapshot()) for name, tool in tools.items()},
        "characters",
    )
    report("Time for it", medians({name: tool.snapshot for name, tool in tools.items()}, 5))

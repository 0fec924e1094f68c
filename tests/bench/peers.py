"""Each tool's command lines for the same jobs, on the same browser."""

import os
import platform
import re
import subprocess
import sys
import time

from tests.bench.workbench import MODULES
from tests.support.shell import IRIS


class Tool:
    def __init__(self, bench):
        self.bench = bench
        self.env = bench.iris.env | {
            "PATH": f"{MODULES / 'node/bin'}:{os.environ['PATH']}",
            "HOME": str(bench.scratch),
            "XDG_RUNTIME_DIR": str(bench.scratch),
            "NO_UPDATE_NOTIFIER": "1",
            "AGENT_BROWSER_EXECUTABLE_PATH": bench.browser,
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
            "PLAYWRIGHT_MCP_EXECUTABLE_PATH": bench.browser,
            "PLAYWRIGHT_MCP_BROWSER": "chromium",
            "PLAYWRIGHT_MCP_SANDBOX": str(os.geteuid() != 0).lower(),
            "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
            "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
        }

    def run(self, *words):
        done = subprocess.run(
            [*self.program, *words],
            cwd=self.bench.scratch,
            env=self.env,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == 0, (
            f"{self.name} {words}: {done.stdout[-500:]}{done.stderr[-500:]}"
        )
        return done.stdout

    def open(self, url):
        return self.run("open", url)

    def snapshot(self):
        return self.run("snapshot")

    def ref(self, name):
        line = next(
            line
            for line in self.snapshot().splitlines()
            if name in line and re.search(self.ref_pattern, line)
        )
        return self.ref_prefix + re.search(self.ref_pattern, line)[1]

    def click(self, ref):
        return self.run("click", ref)

    def stop(self):
        self.run("close")


class Iris(Tool):
    name, program = "IRIS", (IRIS,)
    ref_pattern, ref_prefix = r"@(e\d+)", "@"

    def stop(self):
        self.run("stop")


class PlaywrightCli(Tool):
    name, program = "Playwright CLI", (MODULES / ".bin/playwright-cli",)
    ref_pattern, ref_prefix = r"ref=(\w+)", ""


class AgentBrowser(Tool):
    name = "agent-browser"
    machine = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
    program = (MODULES / f"agent-browser/bin/agent-browser-{sys.platform}-{machine}",)
    ref_pattern, ref_prefix = r"ref=(\w+)", "@"

    def __init__(self, bench):
        super().__init__(bench)
        self.program[0].chmod(0o755)

    def click(self, ref):
        """Its click says only "Done", so three more calls are needed to learn the effect."""
        return "".join(
            self.run(*words)
            for words in (("click", ref), ("snapshot",), ("errors",), ("network", "requests"))
        )

    def stop(self):
        super().stop()
        time.sleep(0.5)  # it answers before it has gone


class DevtoolsCli(Tool):
    name, program = "Chrome DevTools MCP", (MODULES / ".bin/chrome-devtools",)
    ref_pattern, ref_prefix = r"uid=(\w+)", ""
    is_started = False

    def open(self, url):
        if not self.is_started:
            unsandboxed = ["--chromeArg=--no-sandbox"] * (os.geteuid() == 0)
            self.run(
                "start",
                "--headless",
                "--isolated",
                f"--executablePath={self.bench.browser}",
                *unsandboxed,
            )
            self.is_started = True
        return self.run("navigate_page", "1", "--url", url)

    def snapshot(self):
        return self.run("take_snapshot", "1")

    def ref(self, name):
        self.run("resize_page", "1", "1280", "720")  # the others' size
        return super().ref(name)

    def click(self, ref):
        return self.run("click", "1", ref)

    def stop(self):
        self.is_started = False
        self.run("stop")

import asyncio
import ctypes
import errno
import os
import sys
import threading
from pathlib import Path

import pytest

from irisd.files import inotify
from irisd.files.watcher import Watcher
from irisd.workspace import Workspace
from irisd_protocol.errors import Unavailable
from tests.files.saving import PATIENCE, burst, save, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are inotify's limits")


def resources():
    return {*threading.enumerate(), *os.listdir("/proc/self/fd")}


def refuse_watches(monkeypatch):
    def refuse(*_):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    monkeypatch.setattr(inotify._libc, "inotify_add_watch", refuse)


async def test_many_folders_cost_one_thread_a_watcher_and_closing_frees_all(watch, project):
    for number in range(2000):
        (project / f"{number % 50}/{number}").mkdir(parents=True)
    before, threads = resources(), threading.active_count()
    watchers = [await watch() for _ in range(3)]
    assert threading.active_count() <= threads + 3
    save(project, "49/1999/a.css")
    for watcher in watchers:
        assert watcher.watched_folders == 2051
        assert await burst(watcher) == ("49/1999/a.css",)
        await watcher.close()
    assert resources() <= before


async def test_a_cancelled_start_leaves_nothing(project, monkeypatch):
    cancelled = threading.Event()
    monkeypatch.setattr(
        "irisd.files.watcher._open_source", lambda: cancelled.wait(PATIENCE) and inotify.Inotify()
    )
    before = resources()
    starting = asyncio.create_task(Watcher(Workspace(project, project), []).start())
    await asyncio.sleep(0)
    starting.cancel()
    cancelled.set()
    await asyncio.wait([starting])
    assert resources() <= before


async def test_closing_ends_a_wait(watch):
    watcher = await watch()
    waiting = asyncio.create_task(burst(watcher))
    await asyncio.sleep(0)
    await watcher.close()
    with pytest.raises(Unavailable):
        await waiting


async def test_the_watch_limit_names_its_sysctl(watch, project, monkeypatch):
    running = await watch()
    refuse_watches(monkeypatch)
    with pytest.raises(Unavailable) as refusal:
        await watch()
    assert "fs.inotify.max_user_watches" in refusal.value.hint
    save(project, "new/a.css", "b.css")
    assert "b.css" in await burst(running)
    await until(lambda: "fs.inotify.max_user_watches" in running.warnings[-1])


@pytest.mark.parametrize(("saved", "expected"), [(["new/a.css"], "new/a.css"), ([], ".")])
async def test_an_overflow_is_made_up_for(watch, project, monkeypatch, saved, expected):
    queue_size = int(
        await asyncio.to_thread(Path("/proc/sys/fs/inotify/max_queued_events").read_text)
    )
    if queue_size > 100_000:
        pytest.skip("the queue is too long to fill")
    save(project, "a~", "b~")
    may_read, read = threading.Event(), inotify.Inotify.read
    monkeypatch.setattr(
        inotify.Inotify, "read", lambda self: may_read.wait(PATIENCE) and read(self)
    )
    watcher = await watch()
    for number in range(queue_size + 1):
        os.utime(project / ("a~", "b~")[number % 2])
    save(project, *saved)
    may_read.set()
    assert await burst(watcher) == (expected,)

import asyncio
import json
import os
import shutil

import pytest

from tests.files.saving import burst, git, reported, run, save, until


@pytest.mark.parametrize("paths", [(), ("a.css", "sentinel.css")])
@pytest.mark.parametrize(
    "script",
    [
        "printf saved > a.css",
        "touch a.css",
        "echo b > a.css.tmp.1234.5678; mv a.css.tmp.1234.5678 a.css",
        "echo b > unheard-of; mv unheard-of a.css",
        "echo b > a.css___jb_tmp___; mv a.css a.css___jb_old___; mv a.css___jb_tmp___ a.css; rm *_",
        "sed -i.bak~ s/saved/b/ a.css",
        "vim -u NONE -i NONE -N -es -c 'set backupskip= backupcopy=no' -c 'normal ix' -c wq a.css",
        "vim -u NONE -i NONE -N -es -c 'set backupskip= backupcopy=yes' -c 'normal ix' -c wq a.css",
    ],
)
async def test_a_save_names_only_the_real_file_once(watch, project, script, paths):
    if not shutil.which(script.split()[0]):
        pytest.skip("the editor is not installed")
    save(project, "a.css", "sentinel.css")
    watcher = await watch(*paths)
    for _ in range(2):
        run(project, "sh", "-c", script)
        assert await burst(watcher) == ("a.css",)
        assert await reported(watcher, project) == []


async def test_scratch_files_reads_and_chmod_are_no_saves(watch, project):
    save(project, "a.css")
    watcher = await watch()
    save(project, ".a.css.swp", ".a.css.swx", "a.css~", ".#a.css", "#a.css#", ".DS_Store", "4913")
    save(project, "a.css.crswap", "vite.config.ts.timestamp-17-ab.mjs", "sedA1b2C3", "sediments")
    (project / "a.css").read_text()
    (project / "a.css").open("a").close()
    (project / "a.css").chmod(0o600)
    assert await reported(watcher, project) == ["sediments"]


async def test_a_new_time_a_rename_and_a_deletion_are_saves(watch, project):
    save(project, "a", "b", "c")
    watcher = await watch()
    os.utime(project / "a", (1, 1))
    (project / "b").rename(project / "renamed")
    (project / "c").unlink()
    assert await burst(watcher) == ("a", "b", "c", "renamed")


async def test_a_burst_waits_for_the_end_of_a_write(watch, project):
    save(project, "a.css")
    watcher = await watch()
    waiting = asyncio.create_task(burst(watcher))
    with (project / "a.css").open("w") as file:
        await until(lambda: watcher.has_pending or waiting.done())
        await asyncio.sleep(0.15)
        assert not waiting.done()
        file.write("whole")
    assert await waiting == ("a.css",)
    assert not watcher.has_pending


async def test_a_cancelled_wait_loses_nothing(watch, project):
    watcher = await watch()
    waiting = asyncio.create_task(watcher.next())
    await asyncio.sleep(0)
    save(project, "a")
    waiting.cancel()
    await until(lambda: watcher.has_pending)
    save(project, "b")
    assert await burst(watcher) == ("a", "b")


async def test_a_branch_switch_is_one_burst(watch, project):
    files = sorted(f"src/{number % 40}/{number}.css" for number in range(1000))
    git(project, "init", "-b", "one")
    git(project, "commit", "--allow-empty", "-m", "one")
    git(project, "checkout", "-b", "two")
    save(project, *files)
    git(project, "add", ".")
    git(project, "commit", "-m", "two")
    watcher = await watch()
    for branch in ("one", "two"):
        switch = asyncio.to_thread(git, project, "checkout", branch)
        assert (await asyncio.gather(burst(watcher), switch))[0] == tuple(files)
        assert await reported(watcher, project) == []


async def test_odd_names_and_link_loops(watch, project):
    (project / "loop").symlink_to(".")
    (project / "self").symlink_to("self")
    watcher = await watch()
    save(project, "new\nline/a")
    expected = ["new\nline/a"]
    if os.uname().sysname == "Linux":
        save(project, os.fsdecode(b"\xff.css"))
        expected.insert(0, "\\xff.css")
    files = await reported(watcher, project)
    assert files == expected
    json.dumps(files, ensure_ascii=False).encode()

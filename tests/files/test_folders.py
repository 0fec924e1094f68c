"""Each case also runs through watchdog, which is how macOS hears of files."""

import os
import shutil

import pytest

from irisd.files.portable import Portable
from tests.files.saving import burst, reported, save


@pytest.fixture(autouse=True, params=["native", "portable"])
def source(request, monkeypatch):
    if request.param == "portable":
        monkeypatch.setattr("irisd.files.watcher._open_source", Portable)
    return request.param


async def expect(watcher, *files):
    seen = set()
    while not seen.issuperset(files):
        seen.update(await burst(watcher))
    assert seen == set(files)


async def test_a_save_is_reported_and_the_ignored_are_not(watch, project):
    save(project, "a.css", "b.css")
    watcher = await watch()
    save(project, "a.css", "a.css~", "node_modules/a.js", text="longer")
    (project / "b.css").chmod(0o600)
    assert await reported(watcher, project) == ["a.css"]


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("doomed", ["web/src/ui", "web/src", "web", ".", ".."])
async def test_a_deleted_folder_may_come_back(watch, project, doomed, at_once):
    save(project, "web/src/ui/a.css")
    watcher = await watch("web/src")
    shutil.rmtree((project / doomed).resolve())
    if not at_once:
        await expect(watcher, "web/src/ui/a.css")
    save(project, "web/src/ui/a.css", "web/src/ui/b.css", text="back")
    await expect(watcher, "web/src/ui/a.css", "web/src/ui/b.css")
    save(project, "web/src/ui/c.css")
    await expect(watcher, "web/src/ui/c.css")


async def test_the_root_may_be_replaced_under_a_process(watch, project, source):
    if source == "portable":
        pytest.skip("on Linux, watchdog hears nothing of a folder that is in use")
    save(project, "a.css")
    watcher = await watch()
    held = os.open(project, os.O_RDONLY)
    shutil.rmtree(project)
    save(project, "b.css")
    await expect(watcher, "a.css", "b.css")
    os.close(held)


async def test_a_folder_moves_in_around_and_out(watch, project):
    outside = project.parent / "outside"
    save(outside, "deep/a.css")
    watcher = await watch()
    outside.rename(project / "one")
    await expect(watcher, "one/deep/a.css")
    (project / "one").rename(project / "two")
    await expect(watcher, "one/deep/a.css", "two/deep/a.css")
    save(project, "two/deep/b.css")
    await expect(watcher, "two/deep/b.css")
    (project / "two").rename(outside)
    await expect(watcher, "two/deep/a.css", "two/deep/b.css")
    save(outside, "deep/c.css")
    assert await reported(watcher, project) == []
    assert watcher.watched_folders == 1


async def test_a_folder_and_a_file_trade_places(watch, project):
    save(project, "a/inner", "b")
    watcher = await watch()
    shutil.rmtree(project / "a")
    (project / "b").unlink()
    save(project, "a", "b/inner")
    await expect(watcher, "a", "a/inner", "b", "b/inner")

import pytest

from irisd.files.watcher import Watcher
from irisd.workspace import Workspace


@pytest.fixture
async def watch(project):
    watchers = []

    async def start(*paths, cwd=project, **options):
        watchers.append(Watcher(Workspace(project, cwd), paths, **options))
        await watchers[-1].start()
        return watchers[-1]

    yield start
    for watcher in watchers:
        await watcher.close()

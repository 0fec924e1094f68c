import asyncio
import os
import subprocess

PATIENCE = 30


def save(folder, *names, text="saved"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(folder, *command):
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        check=True,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=PATIENCE,
    ).stdout


def git(folder, *arguments):
    return run(folder, "git", "-c", "user.name=T", "-c", "user.email=t@example.test", *arguments)


async def burst(watcher):
    async with asyncio.timeout(PATIENCE):
        return (await watcher.next()).files


async def reported(watcher, folder, sentinel="sentinel.css"):
    """Every file named before a sentinel that is saved now, with repeats."""
    save(folder, sentinel)
    files = []
    while not any(file.endswith(sentinel) for file in files):
        files += await burst(watcher)
    return sorted(file for file in files if not file.endswith(sentinel))


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while True:
            if condition():
                return
            await asyncio.sleep(0.005)

"""Where git keeps the few files that matter to a watcher."""

import os
import time
from dataclasses import dataclass

# An older lock was left by a crash, or is held by a commit whose message is being typed.
_STALE_LOCK_SECONDS = 5.0


@dataclass(frozen=True)
class Repository:
    git_folder: str
    info_folder: str

    @staticmethod
    def at(root: str) -> "Repository":
        """In a worktree or a submodule, `.git` is a file that points elsewhere."""
        git_folder = _follow(root, ".git") or os.path.realpath(os.path.join(root, ".git"))
        shared_folder = _follow(git_folder, "commondir") or git_folder
        return Repository(git_folder, os.path.join(shared_folder, "info"))

    @property
    def exclude_file(self) -> str:
        return os.path.join(self.info_folder, "exclude")

    def is_busy(self) -> bool:
        """Whether git may be in the middle of rewriting the work tree."""
        try:
            locked_at = os.stat(os.path.join(self.git_folder, "index.lock")).st_mtime
        except OSError:
            return False
        return abs(time.time() - locked_at) < _STALE_LOCK_SECONDS


def _follow(folder: str, pointer_name: str) -> str | None:
    try:
        with open(os.path.join(folder, pointer_name), "rb") as file:
            target = os.fsdecode(file.readline()).removeprefix("gitdir:").strip()
        return os.path.realpath(os.path.join(folder, target)) if target else None
    except (OSError, ValueError):
        return None

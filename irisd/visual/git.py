"""Reading baselines out of git, with no checkout."""

import asyncio
import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from irisd_protocol.errors import InvalidValue

_SECONDS = 60
_TRUNKS = ("origin/HEAD", "main", "origin/main", "master", "origin/master")
_PREFIXES = {"branch": ("refs/heads/", "refs/remotes/origin/", ""), "tag": ("refs/tags/",)}


@dataclass(frozen=True)
class Revision:
    commit: str
    is_branch: bool


class Git:
    """Each question gives None where git, the repository or the object is missing."""

    def __init__(self, root: Path, env: Mapping[str, str]) -> None:
        self._root = root
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "IRIS_"))}
        self._env = inherited | {"PATH": env.get("PATH", os.defpath), "GIT_TERMINAL_PROMPT": "0"}
        self._env["GIT_NO_LAZY_FETCH"] = "1"

    async def run(self, *words: str, stdin: bytes = b"") -> bytes | None:
        with contextlib.suppress(OSError, ValueError):
            process = await asyncio.create_subprocess_exec(
                *("git", "-C", str(self._root), *words),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=self._env,
            )
            try:
                output, _ = await asyncio.wait_for(process.communicate(stdin), _SECONDS)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    process.kill()
            return output if process.returncode == 0 else None
        return None

    async def line(self, *words: str) -> str | None:
        output = await self.run(*words)
        return output.decode(errors="replace").strip() or None if output else None

    async def commit(self, ref: str) -> str | None:
        return await self.line(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        )

    async def resolve(self, ref: str, strategy: str) -> Revision | None:
        if strategy == "timestamp":
            found = await self.line("rev-list", "-1", f"--before={_moment(ref)}", "HEAD")
            return Revision(found, is_branch=False) if found else None
        for prefix in _PREFIXES.get(strategy, ("",)):
            if found := await self.commit(prefix + ref):
                is_remote = not prefix and await self.commit(f"refs/remotes/{ref}")
                return Revision(found, strategy == "branch" and bool(prefix or is_remote))
        return None

    async def fork_from(self, revision: Revision) -> str | None:
        """The commit after which a baseline's updates count as this branch's own.

        A tag or a commit is usually an ancestor, and all that came after it cannot count, or it
        would never be compared with. There it is what the branch has done since it left the trunk.
        """
        if revision.is_branch:
            return await self.line("merge-base", "HEAD", revision.commit)
        branch = await self.line("symbolic-ref", "-q", "--short", "HEAD")
        for trunk in _TRUNKS if branch not in _TRUNKS else ():
            if found := await self.line("merge-base", "HEAD", trunk):
                return found
        return await self.commit("HEAD")

    async def is_partial(self) -> bool:
        """Whether it is a checkout of the kind that CI makes, which lacks other branches."""
        is_shallow = await self.line("rev-parse", "--is-shallow-repository") != "false"
        return is_shallow or await self.line("symbolic-ref", "-q", "HEAD") is None

    async def files(self, commit: str, folder: str) -> dict[str, str]:
        """Each file's object, by its name."""
        listing = await self.run("ls-tree", "-z", commit, "--", f"{folder}/") or b""
        entries = (
            entry.decode(errors="replace").split(None, 3) for entry in listing.split(b"\0") if entry
        )
        return {os.path.basename(path): id for _, kind, id, path in entries if kind == "blob"}

    async def content(self, id: str) -> bytes | None:
        return await self.run("cat-file", "blob", id)


def _moment(text: str) -> str:
    """Git reads any text as some date, and most as now, so it is read here."""
    try:
        if re.fullmatch(r"@?\d{9,13}", text):
            number = int(text.lstrip("@"))
            return datetime.fromtimestamp(
                number / 1000 if number > 1e11 else number, UTC
            ).isoformat()
        return datetime.fromisoformat(text).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise InvalidValue(
            f"--baseline {text} is not a time.",
            hint="With --baseline-strategy timestamp, write it like 2025-06-01T12:00:00Z.",
        ) from None

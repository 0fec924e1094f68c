"""What the paths and globs that a user typed stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from irisd.files.globs import compile_glob, expand_braces, is_glob
from irisd.workspace import Workspace
from irisd_protocol.errors import InvalidValue


@dataclass(frozen=True)
class NamedFile:
    path: str


@dataclass(frozen=True)
class Subtree:
    """The files under a folder that fit any of the globs, or all of them if there is none."""

    path: str
    globs: tuple[tuple[str, re.Pattern[str]], ...] = ()  # each with the prefix it is relative to
    leading_folders: tuple[re.Pattern[str], ...] = ()
    is_deep: bool = True

    def holds(self, file: str) -> bool:
        return not self.globs or any(
            file.startswith(prefix) and glob.fullmatch(file, len(prefix))
            for prefix, glob in self.globs
        )

    def reaches(self, folder: str) -> bool:
        names = folder[len(self.path) :].lstrip("/").split("/")
        if len(names) > len(self.leading_folders) and not self.is_deep:
            return False
        return all(map(re.Pattern.fullmatch, self.leading_folders, names))


Target = NamedFile | Subtree


def parse_targets(workspace: Workspace, given: str, patterns: Sequence[str]) -> list[Target]:
    path = workspace.path(given)
    if os.path.exists(path):  # even if it looks like a glob, as `app/[id]` does
        return [_existing(workspace, path, patterns)]
    if not is_glob(given):
        raise InvalidValue(
            f"There is no file or folder {path}.", hint=f"Paths are relative to {workspace.cwd}."
        )
    targets: list[Target] = []
    for path in map(workspace.path, expand_braces(given)):
        if os.path.exists(path):
            targets.append(_existing(workspace, path, patterns))
        else:
            targets += _from_glob(path)
    return targets


def _existing(workspace: Workspace, path: Path, patterns: Sequence[str]) -> Target:
    real = os.path.realpath(path)
    if not os.path.isdir(real):
        return NamedFile(real)
    prefixes = {os.path.join(folder, "") for folder in (real, os.path.realpath(workspace.root))}
    globs = [
        compile_glob(glob)
        for pattern in patterns
        for choice in expand_braces(pattern)
        for glob in _with_contents(_at_any_depth(choice))
    ]
    return Subtree(real, tuple((prefix, glob) for prefix in prefixes for glob in globs))


def _from_glob(path: Path) -> Iterator[Subtree]:
    base, *rest = path.parts
    while len(rest) > 1 and (not is_glob(rest[0]) or os.path.isdir(os.path.join(base, rest[0]))):
        base = os.path.join(base, rest.pop(0))
    base = os.path.realpath(base)
    for glob in _with_contents("/".join(rest)):
        segments = glob.split("/")
        leading = takewhile(lambda segment: segment != "**", segments[:-1])
        yield Subtree(
            base,
            globs=((os.path.join(base, ""), compile_glob(glob)),),
            leading_folders=tuple(map(compile_glob, leading)),
            is_deep="**" in segments,
        )


def _at_any_depth(pattern: str) -> str:
    return os.path.normpath(pattern).lstrip("/") if "/" in pattern else f"**/{pattern}"


def _with_contents(glob: str) -> list[str]:
    """`packages/*/src` means folders, while `*.js` does not mean the folder `chart.js`."""
    return [glob] if "." in os.path.basename(glob) else [glob, f"{glob}/**"]

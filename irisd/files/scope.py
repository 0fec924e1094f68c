"""Which folders deserve a watch, and which files a report."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from irisd.files.gitignore import IGNORE_FILE, Rules
from irisd.files.repository import Repository
from irisd.files.scratch import is_scratch
from irisd.files.targets import NamedFile, Subtree, Target, parse_targets
from irisd.workspace import Workspace
from irisd_protocol.errors import InvalidValue

VIRTUALENV_MARK = "pyvenv.cfg"
_NEVER_WATCHED = {".git", ".iris", "node_modules", "__pycache__", ".venv", "site-packages"}
_ANY_NAME = "\0"


@dataclass(frozen=True)
class View:
    """What applies to the entries of one folder."""

    rules: Rules
    is_git_ignored: bool = False
    heeding_git: tuple[Subtree, ...] = ()
    despite_git: tuple[Subtree, ...] = ()


class Scope:
    def __init__(
        self,
        workspace: Workspace,
        paths: Sequence[str],
        patterns: Sequence[str],
        ignore: Sequence[str],
        own_output: Sequence[Path],
    ) -> None:
        self.root = os.path.realpath(workspace.root)
        self.warnings: list[str] = []
        self._ignore = Rules().with_lines(self.root, ignore)
        self._own_output = {os.path.realpath(workspace.cwd / path) for path in own_output}
        self._named_files: set[str] = set()
        self._subtrees: dict[str, list[Subtree]] = {}
        for given in paths or [self.root]:
            for target in parse_targets(workspace, given, patterns):
                self._add(target)
        folders = {*self._subtrees, *map(os.path.dirname, self._named_files)}
        if not folders:
            raise InvalidValue(self.warnings[0], hint="Name a folder or a file of your source.")
        self._on_the_way = {step for folder in folders for step in lineage(folder)}
        # Starting at the root brings in the ignore files that lie above a named folder.
        starts = {self.root if self.root in lineage(folder) else folder for folder in folders}
        self.tops = sorted(start for start in starts if starts.isdisjoint(lineage(start)[1:]))

    def descend(self, parent: View, folder: str) -> View | None:
        """What a folder inherits, or None if nothing in it can matter."""
        is_ignored = parent.is_git_ignored or parent.rules.ignores(folder, is_folder=True)
        heeding = () if is_ignored else _reaching(parent.heeding_git, folder)
        despite = _reaching(parent.despite_git, folder)
        if (heeding or despite) and not self._is_excluded(folder):
            return View(parent.rules, is_ignored, heeding, despite)
        return View(parent.rules, is_ignored) if folder in self._on_the_way else None

    def enter(self, inherited: View, folder: str, repository: Repository) -> View:
        """Add a folder's own ignore file, and the targets that start there."""
        rules, is_ignored = inherited.rules, inherited.is_git_ignored
        if folder == self.root:
            rules, is_ignored = Rules().with_file(folder, repository.exclude_file), False
        rules = rules.with_file(folder, os.path.join(folder, IGNORE_FILE))
        heeding, despite = inherited.heeding_git, inherited.despite_git
        if named := tuple(self._subtrees.get(folder, ())):
            # `dist/*` hides a folder as well as `dist/` does.
            is_emptied = rules.ignores(os.path.join(folder, _ANY_NAME), is_folder=False)
            if is_ignored or (is_emptied and folder != self.root):
                despite += named
            else:
                heeding += named
        return View(rules, is_ignored, heeding, despite)

    def reports(self, view: View, file: str) -> bool:
        if file in self._named_files:
            return True
        is_wanted = any(subtree.holds(file) for subtree in view.despite_git) or (
            any(subtree.holds(file) for subtree in view.heeding_git)
            and not view.rules.ignores(file, is_folder=False)
        )
        return (
            is_wanted
            and not self._is_off_limits(file)
            and not is_scratch(os.path.basename(file))
            and not self._ignore.ignores(file, is_folder=False)
        )

    def _add(self, target: Target) -> None:
        above_project = lineage(self.root)
        steps = [step for step in lineage(target.path) if step not in above_project]
        if any(self._is_off_limits(step) or _is_virtualenv(step) for step in steps):
            self.warnings.append(
                f"{target.path} is not watched: dependencies, git's files and IRIS's own output"
                " never are."
            )
        elif isinstance(target, NamedFile):
            self._named_files.add(target.path)
        else:
            self._subtrees.setdefault(target.path, []).append(target)

    def _is_off_limits(self, path: str) -> bool:
        return os.path.basename(path) in _NEVER_WATCHED or path in self._own_output

    def _is_excluded(self, folder: str) -> bool:
        return (
            self._is_off_limits(folder)
            or self._ignore.ignores(folder, is_folder=True)
            or _is_virtualenv(folder)
        )


def lineage(path: str) -> list[str]:
    """An absolute path, then each folder above it."""
    steps = [path]
    while (parent := os.path.dirname(steps[-1])) != steps[-1]:
        steps.append(parent)
    return steps


def _reaching(subtrees: tuple[Subtree, ...], folder: str) -> tuple[Subtree, ...]:
    return tuple(subtree for subtree in subtrees if subtree.reaches(folder))


def _is_virtualenv(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, VIRTUALENV_MARK))

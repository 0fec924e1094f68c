"""A signed-in state on disk: Playwright's storage state, with a format version."""

import json
import re
from pathlib import Path
from typing import Any

from irisd.workspace import Workspace, decode_text, write_atomically
from irisd_protocol.errors import InvalidValue, NotFound, StorageError

FORMAT = 1


def path_for(workspace: Workspace, name: str) -> Path:
    if name.endswith(".json"):
        return workspace.path(name)
    if not re.fullmatch(r"\w[\w .@-]{0,80}", name):
        raise InvalidValue(
            f"{name!r} cannot name a sign-in.",
            hint="Use letters, digits and dashes, or the path of a .json file.",
        )
    return workspace.root / ".iris" / "auth" / f"{name}.json"


def saved_names(workspace: Workspace) -> list[str]:
    return sorted(path.stem for path in (workspace.root / ".iris" / "auth").glob("*.json"))


def existing(workspace: Workspace, name: str) -> Path:
    path = path_for(workspace, name)
    if not path.is_file():
        saved = ", ".join(saved_names(workspace))
        raise NotFound(
            f"No sign-in is saved as {name!r}." + (f" There is: {saved}." if saved else ""),
            hint=f"Sign in, then run: iris auth save {name}",
        )
    return path


def save(workspace: Workspace, name: str, state: dict[str, Any]) -> Path:
    path = path_for(workspace, name)
    if not name.endswith(".json"):
        workspace.output_path()
    write_atomically(path, json.dumps({"version": FORMAT, **state}).encode(), private=True)
    return path


def load(workspace: Workspace, name: str) -> dict[str, Any]:
    """A file that Playwright wrote, which has no version, loads too."""
    path = existing(workspace, name)
    hint = f"Sign in again, then run: iris auth save {name}"
    try:
        content = json.loads(decode_text(path.read_bytes()))
        state = {"cookies": list(content["cookies"]), "origins": list(content.get("origins", []))}
        is_newer = content.get("version", FORMAT) > FORMAT
        is_whole = all({"name", "value"} <= cookie.keys() for cookie in state["cookies"]) and all(
            "origin" in origin for origin in state["origins"]
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        is_newer = is_whole = False
    if is_newer:
        raise StorageError(f"{path} was saved by a newer IRIS.", hint=f"Upgrade IRIS. Or: {hint}")
    if not is_whole:
        raise StorageError(f"{path} is damaged, or is not a saved sign-in.", hint=hint)
    return state

"""Loads the scripts that run in pages."""

import json
import re
from functools import cache
from pathlib import Path

# Stack frames from these URLs are ours, and never the source of a page's error.
OUR_URL = "iris://"

_SCRIPTS = Path(__file__).with_name("scripts")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)


@cache
def hooks(*, service_workers: bool) -> str:
    options = json.dumps({"serviceWorkers": service_workers})
    return _named("hooks", _read("hooks.js").replace("(OPTIONS)", f"({options})"))


@cache
def still(epoch_ms: int | None, *, runs: bool) -> str:
    options = json.dumps({"time": epoch_ms, "running": runs})
    return _named("still", _read("still.js").replace("(OPTIONS)", f"({options})"))


@cache
def components() -> str:
    return _named("components", _read("components.js"))


@cache
def listeners() -> str:
    return _named("listeners", _read("listeners.js"))


@cache
def serializer() -> str:
    return _read("serialize.js").strip().removesuffix(";")


@cache
def isolated() -> str:
    """The modules of `scripts/isolated` as one script, since a world cannot import them."""
    parts: dict[str, str] = {}

    def add(name: str) -> None:
        source = _read(f"isolated/{name}.js")
        for _, dependency in _IMPORT.findall(source):
            if dependency not in parts:
                add(dependency)
        exported = ", ".join(export[1] for export in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = modules.\2;", source))
        parts[name] = f"modules.{name} = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n"

    add("api")
    script = f'(() => {{ "use strict"; const modules = {{}};\n{"".join(parts.values())}}})();'
    return _named("isolated", script)


def _read(name: str) -> str:
    return (_SCRIPTS / name).read_text(encoding="utf-8")


def _named(name: str, script: str) -> str:
    return f"{script}\n//# sourceURL={OUR_URL}{name}.js\n"

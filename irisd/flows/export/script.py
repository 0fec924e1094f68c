"""Values and Playwright locators, as JavaScript."""

import ast
import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from irisd.secrets import REFERENCE
from irisd_protocol.discovery import SECRET_PREFIX

_SLASH = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|/")
_PROPERTIES = ("first", "last", "content_frame")


class Code(str):
    """JavaScript, as against a string for it to hold."""


def literal(value: object) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        escaped = (
            "\\'" if c == "'" else c if c.isprintable() and c != "\\" else json.dumps(c)[1:-1]
            for c in value
        )
        return f"'{''.join(escaped)}'"
    if isinstance(value, re.Pattern):
        source = _SLASH.sub(lambda hit: r"\/" if hit[0] == "/" else hit[0], value.pattern)
        return f"/{source}/{'i' * bool(value.flags & re.IGNORECASE)}"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{to_camel(k)}: {literal(v)}' for k, v in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value)


def call(subject: str, method: str, *arguments: object, **options: object) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    listed = ", ".join(map(literal, [*arguments, *([given] if given else [])]))
    return f"{subject}.{method}({listed})"


def with_secrets(text: str) -> Code:
    """Text in which each secret's reference reads its variable."""
    pieces = [
        f"secret({literal(SECRET_PREFIX + piece.upper())})" if number % 2 else literal(piece)
        for number, piece in enumerate(REFERENCE.split(text))
        if piece
    ]
    return Code(" + ".join(pieces) or "''")


def escape(text: str, star: str = r"\*") -> str:
    """A pattern that Python and JavaScript read alike. `star` is what `*` stands for."""
    escaped = re.sub(r"[.+?^${}()|[\]\\]", r"\\\g<0>", text).replace("*", star)
    return re.sub(r"\s+", lambda gap: " " if gap[0] == " " else r"\s+", escaped)


def words_pattern(text: str, star: str = r"\*") -> re.Pattern[str]:
    start, end = (r"\b" * bool(re.match(r"\w", at, re.ASCII)) for at in (text[:1], text[-1:]))
    return re.compile(start + escape(text, star) + end, re.IGNORECASE)


@dataclass(frozen=True)
class Chain:
    """A locator, by the calls of Playwright's Python API that make it."""

    links: tuple[tuple[str, tuple[object, ...], dict[str, object]], ...] = ()

    @staticmethod
    def parse(python: str) -> "Chain":
        return _chain(ast.parse(python, mode="eval").body)

    def then(self, method: str, *arguments: object, **options: object) -> "Chain":
        return Chain((*self.links, (method, arguments, options)))

    def __add__(self, inner: "Chain") -> "Chain":
        return Chain(self.links + inner.links)

    def on(self, page: Any) -> Any:
        found = page
        for method, arguments, options in self.links:
            found = getattr(found, method)
            found = found if method in _PROPERTIES else found(*arguments, **options)
        return found

    def code(self, page: str) -> str:
        for method, arguments, options in self.links:
            page = call(page, to_camel(method), *arguments, **options)
        return page


def _chain(node: ast.expr) -> Chain:
    called = node.func if isinstance(node, ast.Call) else node
    if isinstance(called, ast.Attribute):
        before, method = _chain(called.value), called.attr
    elif isinstance(called, ast.Name):
        before, method = Chain(), called.id
    else:
        raise ValueError("not a locator")
    if not isinstance(node, ast.Call):
        return before.then(method)
    options = {str(each.arg): _value(each.value) for each in node.keywords}
    return before.then(method, *map(_value, node.args), **options)


def _value(node: ast.expr) -> object:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "re.compile":
        flags = re.IGNORECASE if len(node.args) > 1 else re.NOFLAG
        return re.compile(ast.literal_eval(node.args[0]), flags)
    return ast.literal_eval(node)

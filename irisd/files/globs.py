"""Globs as regular expressions: `*`, `?`, `[a-z]`, `**` and `{a,b}`."""

import re

from irisd_protocol.errors import InvalidValue

_MOST_ALTERNATIVES = 1_000
_INNERMOST_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_TOKEN = re.compile(r"\\.|\*+|\[[!^]?+\]?+[^\]]*\]|.", re.DOTALL)
_RANGE_OR_CHARACTER = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)


def is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[") or bool(_INNERMOST_BRACES.search(text))


def expand_braces(glob: str) -> list[str]:
    expanded: list[str] = []
    waiting = [glob]
    while waiting:
        text = waiting.pop()
        if braces := _INNERMOST_BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            waiting += [before + choice + after for choice in reversed(braces[1].split(","))]
        else:
            expanded.append(text)
        if len(expanded) > _MOST_ALTERNATIVES:
            raise InvalidValue(
                f"The braces in {glob!r} make more than {_MOST_ALTERNATIVES} patterns.",
                hint="Use * in place of some of them.",
            )
    return list(dict.fromkeys(expanded))


def compile_glob(glob: str) -> re.Pattern[str]:
    """For `fullmatch` on a relative path. Braces are plain characters here, as they are to git."""
    *folders, name = glob.split("/")
    parts = ["(?:.+/)?" if folder == "**" else _segment(folder) + "/" for folder in folders]
    parts.append(".+" if name == "**" else _segment(name))
    return re.compile("".join(parts), re.DOTALL)


def _segment(glob: str) -> str:
    return "".join(_token(token) for token in _TOKEN.findall(glob))


def _token(token: str) -> str:
    if token[0] == "*":
        return "[^/]*"
    if token == "?":
        return "[^/]"
    if token[0] == "[" and len(token) > 1:
        return _character_class(token[1:-1])
    return re.escape(token[-1])


def _character_class(body: str) -> str:
    is_negated = body[0] in "!^"
    members = "".join(
        f"{re.escape(low)}-{re.escape(high)}" if high > low else re.escape(low)
        for low, high in _RANGE_OR_CHARACTER.findall(body[1:] if is_negated else body)
    )
    return f"[^/{members}]" if is_negated else f"(?!/)[{members}]"

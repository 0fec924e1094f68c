"""Names that a build makes up, and that change when nothing on screen does."""

import re
from functools import lru_cache

# Each leaves its stem, if it has one.
_GENERATED = tuple(
    map(
        re.compile,
        (
            r"_(?P<stem>.+)_[a-z0-9]{5}_\d+",  # CSS modules under Vite
            r"(?P<stem>[A-Za-z][\w-]*_[A-Za-z][\w-]*?)__[\w+-]{5}",  # under webpack and Next.js
            r"(?P<stem>[\w-]+-module)_+[\w-]{5,8}_+(?P<local>[\w-]+)",  # under Turbopack
            r"(?:css|emotion)-[a-z0-9]{5,8}-(?P<stem>[A-Za-z][\w-]*)",
            r"(?:css|sc|jsx|svelte|astro|emotion|styled|jss|s)-(?=[\w-]*[\dA-Z])[\w-]{5,}",
            r"(?:svelte|css|astro)-[a-z]{5,8}",
            r"[a-z]{0,2}(?:[A-Z]{1,3}[a-z]{1,2}){2,}[A-Z]?(?<=^.{6})",  # styled-components
            r"(?P<stem>[A-Za-z][\w-]*?)(?:_+|-+)(?=\w*\d[A-Za-z]+\d|\w*[A-Za-z]\d+[A-Za-z])"
            r"[A-Za-z0-9]{5,10}",
            r"_?(?=\w*\d[A-Za-z]+\d|\w*[A-Za-z]\d+[A-Za-z]+\d)\w{5,}",
        ),
    )
)


@lru_cache(maxsize=20_000)
def stable_class(name: str) -> str:
    """A class without its hash. Empty if it is nothing else."""
    for pattern in _GENERATED:
        if found := pattern.fullmatch(name):
            return "_".join(filter(None, found.groupdict().values()))
    return name


def stable_id(id: str) -> str:
    """Empty for an id that a framework numbers, such as React's `:r3:`."""
    is_generated = re.search(r"[:«]|^_[rR]_|\d{3}|[-_]\d+$|^\d", id) or stable_class(id) != id
    return "" if is_generated else id

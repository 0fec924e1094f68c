"""The little language that the grammar is written in.

`click|tap [on] <target>`: a bar offers alternatives, an underscore joins the words of one,
brackets make a part optional, and angle brackets capture one or more words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from irisd.actions.words.tokens import Token

Bindings = dict[str, Sequence[Token]]

_LONGEST_NAME = 40  # words; only a value may be longer


@dataclass(frozen=True)
class Part:
    slot: str = ""
    phrases: tuple[tuple[str, ...], ...] = ()


@cache
def compile_pattern(pattern: str) -> tuple[Part, ...]:
    parts = []
    for piece in pattern.split():
        if piece.startswith("<"):
            parts.append(Part(slot=piece.strip("<>")))
            continue
        phrases = [tuple(phrase.split("_")) for phrase in piece.strip("[]").split("|")]
        phrases.sort(key=len, reverse=True)
        parts.append(Part(phrases=(*phrases, ()) if piece.startswith("[") else tuple(phrases)))
    return tuple(parts)


def match(pattern: str, tokens: Sequence[Token]) -> Iterator[Bindings]:
    """Every way that the tokens fit, with longer keywords and shorter captures first."""
    parts = compile_pattern(pattern)
    words = tuple(token.word for token in tokens)

    def continue_from(step: int, at: int) -> Iterator[Bindings]:
        if step == len(parts):
            if at == len(tokens):
                yield {}
            return
        part = parts[step]
        for phrase in part.phrases:
            if words[at : at + len(phrase)] == phrase:
                yield from continue_from(step + 1, at + len(phrase))
        if part.slot:
            first_end = len(tokens) if step == len(parts) - 1 else at + 1
            last_end = len(tokens) if part.slot == "text" else min(len(tokens), at + _LONGEST_NAME)
            for end in range(max(first_end, at + 1), last_end + 1):
                for bindings in continue_from(step + 1, end):
                    yield {part.slot: tokens[at:end], **bindings}

    return continue_from(0, 0)

"""Every way to read a target. The page decides which reading fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from irisd.actions.words import vocabulary
from irisd.actions.words.tokens import Token, meant, tokenize, written

Query = dict[str, Any]
Tokens = Sequence[Token]

_REF = re.compile(r"@e(\d{1,9})")
_PLAINLY_CSS = re.compile(
    r"[#.][^\W\d]|[#.][-\\]|\[[\w-]+[\]=~|^$*]|\(?//|css=|xpath=|\*$|:[a-z]"
    r"|(?:[a-z][a-z\d-]*\s*[\s>+~,]\s*)*[a-z][a-z\d-]*(?:[#.:][^\W\d]|\[[\w-]+[\]=~|^$*]|\s[#.][a-z]|\s*>)"
)
_TAGS = re.compile(r"[a-z][a-z\d-]*(?:\s+[a-z][a-z\d-]*){0,3}")
_EDGE = re.compile(r"(.+) at the (top|bottom)(?: of the page)?", re.IGNORECASE)
_MOST_QUALIFIED = 5
_MOST_SPLITS = 3
_MOST_TOKENS = 40


@dataclass(frozen=True)
class Target:
    text: str
    ref: int | None = None
    css: str | None = None
    is_plainly_css: bool = False
    queries: tuple[Query, ...] = ()

    @property
    def has_noun(self) -> bool:
        return any("kind" in query and "scope" not in query for query in self.queries)


@lru_cache(maxsize=256)
def parse_target(text: str) -> Target:
    text = text.strip()
    if ref := _REF.fullmatch(text):
        return Target(text, ref=int(ref[1]))
    if text.startswith("text="):
        return Target(text, queries=({"name": meant(text[5:], tokenize(text[5:]))},))
    tokens = tokenize(text)
    whole = meant(text, tokens)
    if _PLAINLY_CSS.match(whole):
        # "#save" must not find the word Save, but "index.html" may be a link's very name.
        scoped = [query for query in _readings(text, tokens) if "scope" in query]
        return Target(text, None, whole, True, ({"name": whole, "verbatim": True}, *scoped))
    css = text if _TAGS.fullmatch(text) else None
    return Target(text, css=css, queries=tuple(_readings(text, tokens)))


def _readings(text: str, tokens: Tokens, depth: int = 0) -> list[Query]:
    """The most literal first."""
    if len(tokens) > _MOST_TOKENS:
        return [{"name": written(text, tokens)}]
    queries = list(_plain_readings(text, tokens, is_scope=depth > 0))
    if edge := _EDGE.fullmatch(written(text, tokens)):
        ordinal = {"ordinal": 1 if edge[2].lower() == "top" else -1}
        queries += [query | ordinal for query in _plain_readings(edge[1], tokenize(edge[1]))]
    for head, relation, tail in islice(_splits(tokens), _MOST_SPLITS if depth < 2 else 0):
        scope = _readings(text, tail, depth + 1)
        queries += [q | {"relation": relation, "scope": scope} for q in _plain_readings(text, head)]
    # "Alice's Delete button"
    for index, token in enumerate(tokens[:-1]):
        if token.word.endswith("'s") and depth < 2:
            owner = written(text, _without_article(tokens[: index + 1]))[:-2]
            heads = list(_plain_readings(text, tokens[index + 1 :]))
            queries += [q | {"name": owner} for q in heads if q.keys() == {"kind"}]
            queries += [q | {"relation": "in", "scope": [{"name": owner}]} for q in heads]
            break
    return queries + (list(_qualified_readings(text, tokens)) if depth == 0 else [])


def _splits(tokens: Tokens) -> Iterator[tuple[Tokens, str, Tokens]]:
    for index in range(1, len(tokens) - 1):
        for phrase in _phrases_at(tokens[index:-1], vocabulary.RELATIONS):
            yield tokens[:index], vocabulary.RELATIONS[phrase], tokens[index + len(phrase) :]


def _qualified_readings(text: str, tokens: Tokens) -> Iterator[Query]:
    """As "the shipping city" is the City under Shipping, and "Edit Bob" the Edit in Bob's row."""
    bare = _without_article(tokens)
    for at in range(1, len(bare) if len(bare) <= _MOST_QUALIFIED else 0):
        for head, owner in ((bare[at:], bare[:at]), (bare[:at], bare[at:])):
            scope = {"relation": "owned", "scope": [{"name": meant(text, owner)}]}
            yield from (q | scope for q in _plain_readings(text, head) if "name" in q)


def _plain_readings(text: str, tokens: Tokens, *, is_scope: bool = False) -> Iterator[Query]:
    bare = _without_article(tokens)
    if len(bare) < len(tokens):
        yield {"name": written(text, tokens)}
    for traits, rest in _without_modifiers(bare):
        name = meant(text, rest)
        if _PLAINLY_CSS.match(name):
            yield traits | {"css": name}
        if name in ("one", "") and traits:
            yield traits
        elif name:
            yield from (
                traits | {"name": n} for n in (name, *vocabulary.OTHER_NAMES.get(name.lower(), ()))
            )
        for noun, words in _without_noun(rest):
            # "Product" and "Item 1" are names; "the product" and "row 1" are kinds.
            is_name = len(rest) == len(tokens) and rest[0].text[0].isupper()
            if not (is_name and (not words or words[0] is not rest[0])):
                yield from (traits | query for query in _kind_readings(noun, meant(text, words)))
    # "order #1002", "user Bob"
    if is_scope and len(bare) > 1 and bare[0].text.islower() and not bare[1].text[0].islower():
        yield {"name": meant(text, bare[1:])}


def _kind_readings(noun: tuple[str, ...], name: str) -> Iterator[Query]:
    number = re.fullmatch(r"(?:number |no\. ?)?([1-9]\d{0,3})", name)
    for kind in (vocabulary.NOUNS[noun], *vocabulary.OTHER_SENSES.get(noun, ())):
        for spelling in (name, *vocabulary.OTHER_NAMES.get(name.lower(), ())):
            yield {"kind": kind} | ({"name": spelling} if name else {})
        if number and kind in ("row", "card"):
            yield {"kind": kind, "ordinal": int(number[1])}
    if _PLAINLY_CSS.match(name):
        yield {"css": name}


def _without_article(tokens: Tokens) -> Tokens:
    return tokens[1:] if len(tokens) > 1 and tokens[0].word in vocabulary.ARTICLES else tokens


def _without_modifiers(tokens: Tokens) -> Iterator[tuple[Query, Tokens]]:
    """The tokens as they are, then with each leading ordinal or colour taken as one."""
    yield {}, tokens
    if len(tokens) < 2:
        return
    word = tokens[0].word
    found: list[tuple[Query, int]] = [
        ({"ordinal": vocabulary.ORDINALS[phrase]}, len(phrase))
        for phrase in _phrases_at(tokens[:-1], vocabulary.ORDINALS)
    ]
    if number := re.fullmatch(r"([1-9]\d{0,3})(?:st|nd|rd|th)", word):
        found.append(({"ordinal": int(number[1])}, 1))
    if word in vocabulary.COLOURS:
        found.append(({"colour": vocabulary.COLOURS[word]}, 1))
    if word == "focused":
        found.append(({"focused": True}, 1))
    if word in vocabulary.FILLERS:
        found.append(({}, 1))
    for trait, length in found:
        for traits, rest in islice(_without_modifiers(tokens[length:]), 4):
            yield trait | traits, rest


def _without_noun(tokens: Tokens) -> Iterator[tuple[tuple[str, ...], Tokens]]:
    """A noun at the end ("Save button") or at the start ("button labelled Save"), and the name."""
    for length in range(min(3, len(tokens)), 0, -1):
        *first, last = _words(tokens[-length:])
        spellings = (
            (*first, word) for word in (last, last.removesuffix("s"), last.removesuffix("es"))
        )
        if noun := next((each for each in spellings if each in vocabulary.NOUNS), None):
            yield noun, tokens[:-length]
    for noun in _phrases_at(tokens[:-1], vocabulary.NOUNS):
        rest = tokens[len(noun) :]
        yield noun, rest
        # "the row where Status is Pending"
        if (words := _words(rest[:-1]))[:1] in (("where",), ("whose",)) and "is" in words:
            yield noun, rest[words.index("is") + 1 :]
        for naming in _phrases_at(rest[:-1], vocabulary.NAMING):
            yield noun, _without_article(rest[len(naming) :])


def _words(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.word for token in tokens)


def _phrases_at(tokens: Tokens, table: Any) -> list[tuple[str, ...]]:
    """The table's phrases that the tokens start with, longest first."""
    starts = (_words(tokens[:length]) for length in range(min(5, len(tokens)), 0, -1))
    return [phrase for phrase in starts if phrase in table]

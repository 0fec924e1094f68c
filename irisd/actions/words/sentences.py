"""Every way to read the first step of a sentence, and where it might end."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from irisd.actions.words.grammar import RULES, Rule
from irisd.actions.words.patterns import compile_pattern, match
from irisd.actions.words.slots import SLOTS
from irisd.actions.words.tokens import Token, tokenize, written
from irisd_protocol.actions import Action, Assert
from irisd_protocol.errors import NotUnderstood

_THEN = r"(?:and\s+)?(?:then|after that|afterwards|finally)\b,?"
_GAP = r"(?<!\s)\s+"
_JOINT = re.compile(
    rf"(?P<strong>(?:[,;.]\s*|{_GAP}){_THEN}\s+|[;\n]\s*(?:and\s+)?|{_GAP}(?:->|→|&&)\s+)"
    rf"|(?P<weak>,?{_GAP}and\s+(?:also\s+)?|[,.!]\s+)",
    re.IGNORECASE,
)
_OPENERS = re.compile(
    r"(?:\s|(?:please|kindly|now|first|next|also|just|then|finally|and|(?:can|could|would|will) you"
    r"|i (?:want|need|would like) (?:you )?to|i'd like (?:you )?to|go ahead and|let's|try "
    r"to)\b[,:]?\s"
    r"|\d{1,2}[.)]\s|[-*•]\s)*",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\s*(?:please )?(?:can|could|would|will) you\b", re.IGNORECASE)
_THANKS = re.compile(rf"(,?){_GAP}(?:please|thanks|thank you|for me)[.!?]?$", re.IGNORECASE)
_KEEPS_FULL_STOP = re.compile(
    r"(?:\b(?:inc|ltd|jr|sr|etc|st|corp)|\.|[.!?]\s.*|\b\w\.\w)\.$", re.I | re.S
)
_MOST_ENDINGS = 6
_MOST_JOINTS = 24
_LOOKAHEAD_CHARS = 300
_MOST_READINGS = 8
_VERBS = frozenset(
    phrase[0] for rule in RULES for phrase in compile_pattern(rule.pattern)[0].phrases if phrase
)


@dataclass(frozen=True)
class Reading:
    actions: tuple[Action, ...]
    rule: Rule
    # The slot that the step's last words fell in, unless they were a keyword or in quotes.
    open_slot: str | None
    # The words in its other slots.
    closed: tuple[object, ...]


@dataclass(frozen=True)
class Ending:
    """One place where the first step could end."""

    readings: tuple[Reading, ...]
    rest: str = ""
    # Joined by "and" or a comma, which names and values hold too.
    is_weak: bool = False
    # The rest has no verb of its own, and has been given this step's.
    is_elliptical: bool = False
    # The rest starts with no verb of ours, only with what may be a button's caption.
    is_before_caption: bool = False


def first_step(sentence: str) -> list[Ending]:
    """Shortest first. Empty if no reading fits."""
    is_question = _ASKS.match(sentence) is not None
    sentence = _without_openers(sentence.rstrip().removesuffix("?") if is_question else sentence)
    joints = _joints(sentence)
    endings = []
    for index, joint in enumerate(joints):
        readings = _read(sentence[: joint.start()])
        rest, is_weak = sentence[joint.end() :], joint["weak"] is not None
        if not readings or not _without_openers(rest):
            continue
        stops = [later.start() - joint.end() for later in joints[index + 1 : index + _MOST_ENDINGS]]
        starts = [rest[: min(stop, _LOOKAHEAD_CHARS)] for stop in [*stops, len(rest)]]
        verb = sentence.split(maxsplit=1)[0]
        following = next(filter(None, (_read(_without_openers(start)) for start in starts)), None)
        if following:
            is_caption = following[0].rule.is_caption
            endings.append(Ending(readings, rest, is_weak, is_before_caption=is_caption))
        elif readings[0].rule.repeats and _repeats(readings[0], verb, starts):
            endings.append(Ending(readings, f"{verb} {rest}", is_weak, is_elliptical=True))
        elif _is_surely_a_step(joint):
            # It is then refused, where taking it for the end of a value would report success.
            endings.append(Ending(readings, rest))
        if len(endings) >= _MOST_ENDINGS:
            return endings
    if readings := _read(sentence):
        endings.append(Ending(readings))
    return endings


def provisional_plan(sentence: str, most: int) -> tuple[list[Action], list[str]]:
    """The actions as they read with no page to ask, up to one past `most`, and their wordings."""
    actions: list[Action] = []
    patterns = []
    while len(actions) <= most:
        ending = likely_ending(sentence)
        actions += ending.readings[0].actions
        patterns.append(
            re.sub(r"\|\S*[^\s\]]|\[\S+\] ?", "", ending.readings[0].rule.pattern).strip()
        )
        if not (sentence := ending.rest):
            break
    return actions, patterns


def likely_ending(sentence: str) -> Ending:
    if not (endings := first_step(sentence)):
        raise not_understood(sentence)
    return next(filter(is_likely, endings), endings[-1])


def is_likely(ending: Ending) -> bool:
    """With no page to ask, "click Terms and Conditions" is one step, and two fields are two."""
    slots = [part for part in compile_pattern(ending.readings[0].rule.pattern) if part.slot]
    if ending.is_before_caption and ending.is_weak:
        return ending.readings[0].open_slot is None
    return not ending.is_elliptical or len(slots) > 1


def not_understood(sentence: str) -> NotUnderstood:
    words = _without_openers(sentence).split()
    near = difflib.get_close_matches(words[0].lower(), _VERBS, 1, 0.75) if words else []
    guess = f'Did you mean "{near[0]}"? ' if near and near[0] != words[0].lower() else ""
    return NotUnderstood(
        f"Could not read {sentence.strip()[:200]!r} as a step."
        if words
        else "The instruction is empty.",
        hint=guess
        + "Steps read like: click Save; fill Email with a@b.co; select Peru from Country;"
        " press Enter; verify that Saved is visible. Put a value in quotes to keep it whole.",
    )


def _without_openers(text: str) -> str:
    opening = _OPENERS.match(text)
    return text[opening.end() if opening else 0 :].rstrip()


def _joints(sentence: str) -> list[re.Match[str]]:
    """The joining words and marks that stand outside quotes and brackets."""
    hidden = list(sentence)
    for token in tokenize(sentence):
        for index in range(token.start, token.end):
            if token.is_quoted or (
                hidden[index].isspace() or ("[" in token.text and index < token.end - 1)
            ):
                hidden[index] = "_"
    joints = _JOINT.finditer("".join(hidden))
    # A semicolon inside a word belongs to it, as in a data: URL.
    spaced = (joint for joint in joints if any(character.isspace() for character in joint[0]))
    # Prose in a value may have any number of commas before the next step begins.
    before_verb = re.compile(r"(?:please )?(\w+)", re.IGNORECASE)
    likely = (
        joint
        for number, joint in enumerate(spaced)
        if number < _MOST_JOINTS
        or joint["strong"]
        or ((word := before_verb.match(sentence, joint.end())) and word[1].lower() in _VERBS)
    )
    return list(islice(likely, _MOST_JOINTS * 2))


def _is_surely_a_step(joint: re.Match[str]) -> bool:
    return (
        re.match(r"[,;.]\s*(?:and\s+)?then\b|\s+(?:->|→|&&)", joint[0], re.IGNORECASE) is not None
    )


def _repeats(reading: Reading, verb: str, starts: list[str]) -> bool:
    again = (_read(f"{verb} {start}") for start in starts)
    return any(readings and readings[0].rule is reading.rule for readings in again)


@lru_cache(maxsize=512)
def _read(step: str) -> tuple[Reading, ...]:
    """Closing words and marks are dropped, unless they are more likely a value's own."""
    thanks = _THANKS.search(step)
    polite = step[: thanks.start()] if thanks else step
    readings = _read_exactly(polite.rstrip(" .!?,;") or polite)
    if not readings or readings[0].open_slot != "text":
        return readings or _read_exactly(step)
    value = getattr(readings[0].actions[0], "text", None) or ""
    if thanks and (thanks[1] or " " not in value):
        step = polite
    is_own_stop = _KEEPS_FULL_STOP.search(step[step.rfind(value) :])
    return _read_exactly(step if is_own_stop else step.removesuffix("."))


def _read_exactly(step: str) -> tuple[Reading, ...]:
    tokens = tokenize(step)
    if not tokens or tokens[0].word not in _VERBS:
        is_claim = any(token.word in ("should", "shouldn't", "must") for token in tokens[1:])
        return _read_exactly(f"verify that {step}") if is_claim else ()
    readings: list[Reading] = []
    for rule in sorted(RULES, key=lambda rule: rule.rank == "last resort"):
        if readings and rule.rank == "last resort" != readings[0].rule.rank:
            break
        if (first := compile_pattern(rule.pattern)[0]).phrases and not any(
            phrase[:1] == (tokens[0].word,) for phrase in first.phrases
        ):
            continue
        found = list(islice(_read_by(rule, step, tokens), _MOST_READINGS))
        # An assertion names nothing that is sure to be there, so the page cannot choose.
        if found and isinstance(found[0].actions[0], Assert):
            found = (
                [] if any(isinstance(known.actions[0], Assert) for known in readings) else found[:1]
            )
        readings += found
        if found and rule.rank == "final":
            return tuple(found)
    return tuple(readings[:_MOST_READINGS])


def _read_by(rule: Rule, step: str, tokens: list[Token]) -> Iterator[Reading]:
    for bindings in islice(match(rule.pattern, tokens), 100):
        values = {
            slot: SLOTS[slot](
                written(step, found).removesuffix("," if slot in ("target", "to") else "")
            )
            for slot, found in bindings.items()
        }
        if None in values.values():
            continue
        built = rule.build(**values)
        last = next((slot for slot, found in bindings.items() if found[-1] is tokens[-1]), None)
        is_closed = last is not None and len(bindings[last]) == 1 and tokens[-1].is_quoted
        yield Reading(
            tuple(built) if isinstance(built, list) else (built,),
            rule,
            None if is_closed else last,
            tuple(value for slot, value in values.items() if slot != last),
        )

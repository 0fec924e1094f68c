"""The `=>` lines under a step: what it must do, and the faults that it may have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from irisd.actions.runner import MUST_CHANGE
from irisd.actions.summary import request_line, shorten
from irisd.browser.journal import Entry
from irisd.browser.recorder import LISTED
from irisd.browser.session import Session
from irisd.flows.noise import fits_route, fits_text, steady_route, steady_text
from irisd.flows.syntax import STRING, quote, unquote
from irisd_protocol.operations.hands import ActionResult
from irisd_protocol.shapes import Effect, PageError, Request

ENDS_ON, SHOWS, SENDS = "ends on", "shows", "sends"
MAY_FAIL, MAY_THROW = "may fail", "may throw"
MAY_IDLE, MAY_HANG = "may change nothing", "may stay pending"
ANSWERS = {"accept": "accepts dialogs", "dismiss": "dismisses dialogs"}
KINDS = (ENDS_ON, SHOWS, SENDS, MAY_FAIL, MAY_THROW, MAY_IDLE, MAY_HANG, *ANSWERS.values())

_REQUEST = r"[A-Z]+ (?:/.*|\*)"
_SUBJECTS = {ENDS_ON: "/.*", SENDS: _REQUEST, MAY_FAIL: _REQUEST, SHOWS: ".+", MAY_THROW: ".+"}
_TELLS_BY_TEXT = (*MUST_CHANGE, "dialog")
_LONGEST_TEXT = 80
_MOST_SENT = 3


@dataclass(frozen=True)
class Expectation:
    kind: str
    subject: str = ""

    def __str__(self) -> str:
        is_bare = self.kind not in (SHOWS, MAY_THROW) and re.fullmatch(
            r"(?:[A-Z]+ )?[\w/*#.!~@:+-]*", self.subject
        )
        return f"{self.kind} {self.subject if is_bare else quote(self.subject)}".strip()

    @staticmethod
    def read(text: str) -> "Expectation | None":
        kind = next((kind for kind in KINDS if f"{text} ".startswith(f"{kind} ")), "")
        subject = text.removeprefix(kind).strip()
        try:
            subject = unquote(subject) if re.fullmatch(STRING, subject) else subject
        except ValueError:
            return None
        is_whole = kind and re.fullmatch(_SUBJECTS.get(kind, ""), subject, re.DOTALL)
        return Expectation(kind, subject) if is_whole else None

    def covers(self, request: Request) -> bool:
        method, _, route = self.subject.partition(" ")
        return method == request.method and fits_route(route, request.url)


def with_aftermath(effect: Effect, session: Session, cause: int) -> Effect:
    """The effect with every request and exception of its action, as they stand now."""
    journal, mask = session.journal, session.masker.text
    entries = [e for e in journal.happenings if cause and e.action == cause]
    calls = [e for e in entries if e.kind == "request" and (e.has_failed or e.resource in LISTED)]
    thrown = [
        shorten(mask(entry.text), 300)
        for entry in entries
        if entry.kind == "exception" and not journal.follows_a_block(entry)
    ]
    told = {error.message for error in effect.errors}
    late = [PageError(message=text) for text in dict.fromkeys(thrown) if text not in told]
    requests = {(e.method, e.text, e.status, e.error): _request(e, session) for e in calls}
    return effect.model_copy(
        update={
            "requests": list(requests.values()) or effect.requests,
            "errors": effect.errors + late,
            "changed": effect.changed or bool(requests),
        }
    )


def _request(entry: Entry, session: Session) -> Request:
    mask = session.masker.text
    return Request(
        method=entry.method,
        url=mask(entry.text),
        status=entry.status,
        error=entry.error,
        body=entry.body and shorten(mask(entry.body), 200),
    )


def expectations_of(result: ActionResult, url_before: str) -> list[Expectation]:
    """Just enough of what a step did to tell later that it no longer does."""
    effect, url, kind = result.effect, result.context.url, result.action.type
    host = urlsplit(url_before).hostname
    sent = [
        _named(request)
        for request in effect.requests
        if request.method not in ("GET", "HEAD", "OPTIONS")
        and request.status
        and not request.failed
        and urlsplit(request.url).hostname == host
    ]
    found = [Expectation(SENDS, each) for each in sorted(set(sent))[:_MOST_SENT]]
    has_moved = kind == "navigate" or steady_route(url) != steady_route(url_before)
    if has_moved and kind != "tab" and url.startswith("http"):
        found.append(Expectation(ENDS_ON, steady_route(url)))
    if kind in _TELLS_BY_TEXT:
        # The browser words a validation in the user's language, and a question has its answer.
        lines = [re.sub(r"(?<= is invalid): .*", "", text) for text in effect.messages]
        lines = [text for text in lines if not re.match("confirm|prompt|beforeunload", text)]
        texts = map(text_pattern, lines + ([] if has_moved else effect.appeared))
        found += [Expectation(SHOWS, t) for t in texts if re.search(r"[^\W\d]{2}|\d", t)][:1]
    return list(dict.fromkeys(found + [allowance for allowance, _ in faults(result)]))


def faults(result: ActionResult) -> list[tuple[Expectation, str]]:
    """What is wrong with a step, each with the line that would allow it."""
    effect, url = result.effect, result.context.url
    found = [
        (Expectation(MAY_FAIL, _named(request)), request_line(request, url))
        for request in effect.requests
        if request.failed
    ]
    found += [
        (
            Expectation(MAY_THROW, text_pattern(error.message)),
            f"threw {error.message}" + (f" at {error.source}" if error.source else ""),
        )
        for error in effect.errors
    ]
    found += [
        (Expectation(MAY_HANG), request_line(request, url))
        for request in effect.requests
        if request.status is None and not request.failed and not effect.settled
    ]
    if result.action.type in MUST_CHANGE and not effect.changed:
        found.append((Expectation(MAY_IDLE), "nothing changed"))
    return found


def without_allowed(result: ActionResult, expected: Sequence[Expectation]) -> ActionResult:
    effect = result.effect
    failing = [each for each in expected if each.kind == MAY_FAIL]
    throwing = [each.subject for each in expected if each.kind == MAY_THROW]
    rest = {
        "requests": [
            request
            for request in effect.requests
            if not (request.failed and any(each.covers(request) for each in failing))
        ],
        "errors": [e for e in effect.errors if not any(fits_text(t, e.message) for t in throwing)],
        "changed": effect.changed or Expectation(MAY_IDLE) in expected,
        "settled": effect.settled or Expectation(MAY_HANG) in expected,
    }
    return result.model_copy(update={"effect": effect.model_copy(update=rest)})


def first_unmet(results: Sequence[ActionResult], expected: Sequence[Expectation]) -> str | None:
    """`results` are those of one line, which may hold several actions."""
    effects, url = [result.effect for result in results], results[-1].context.url
    requests = [request for effect in effects for request in effect.requests]
    lines = [text for effect in effects for text in (*effect.messages, *effect.appeared)]
    for each in expected:
        if each.kind == SENDS and not any(map(each.covers, requests)):
            return f"it did not send {each.subject}"
        if each.kind == ENDS_ON and not fits_route(each.subject, url):
            return f"it ended on {shorten(url, 200)}, not on {each.subject}"
        if each.kind == SHOWS and not any(fits_text(each.subject, text) for text in lines):
            instead = f', but "{shorten(lines[0], 100)}"' if lines else ""
            return f'it did not show "{each.subject}"{instead}'
    return None


def text_pattern(text: str) -> str:
    steady = steady_text(text.strip().partition("\n")[0], keeps_counts=False)
    is_cut = len(steady) > _LONGEST_TEXT or steady.endswith("…")
    return (steady[:_LONGEST_TEXT].removesuffix("…") + "*" * is_cut) or "*"


def _named(request: Request) -> str:
    route = steady_route(request.url)
    return f"{request.method} {route if route.startswith('/') else '*'}"

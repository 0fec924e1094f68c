"""Putting an effect into one line, and into its size limit. Both are pure."""

from irisd.browser.policy import origin_of
from irisd_protocol.shapes import Effect, Request

NOTHING_CHANGED = "nothing changed"
_SUMMARY_CHARS = 360
_LINE_CHARS = 200
# What each list keeps at most, in the order in which they give way.
_MOST = {
    "disappeared": 8,
    "appeared": 12,
    "requests": 10,
    "notes": 6,
    "pending": 4,
    "blocked": 5,
    "messages": 6,
    "errors": 5,
}


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def short_url(url: str, page_url: str) -> str:
    origin = origin_of(page_url)
    return (
        url[len(origin) :]
        if origin and origin != "file://" and url.startswith(f"{origin}/")
        else url
    )


def request_line(request: Request, page_url: str) -> str:
    outcome = request.error or request.status or "pending"
    return f"{request.method} {shorten(short_url(request.url, page_url), 100)} → {outcome}"


def summarise(effect: Effect, page_url: str, *, looks_the_same: bool) -> str:
    """The worst news comes first."""
    parts = [request_line(request, page_url) for request in effect.requests if request.failed][:2]
    for error in effect.errors[:1]:
        parts.append(
            f"threw {shorten(error.message, 120)}" + (f" at {error.source}" if error.source else "")
        )
    parts += [f"IRIS blocked {shorten(what, 140)}" for what in effect.blocked[:1]]
    if not effect.changed:
        parts.append(NOTHING_CHANGED + ("" if effect.settled else " yet"))
    if effect.url:
        parts.append(f"now at {shorten(effect.url, 120)}")
    if effect.value is not None:
        parts.append(f'holds "{shorten(effect.value, 80)}"')
    parts += [f"message {_some(effect.messages)}"] if effect.messages else []
    parts += [shorten(note, 140) for note in effect.notes[:2]]
    for verb, lines in (("appeared", effect.appeared), ("went", effect.disappeared)):
        if news := [line for line in lines if line not in effect.messages]:
            parts.append(f"{_some(news)} {verb}")
    parts += [request_line(r, page_url) for r in effect.requests if not r.failed and r.status][:1]
    if effect.changed and looks_the_same:
        parts.append("the page looks the same")
    waiting = f"; still pending: {shorten(effect.pending[0], 100)}" if effect.pending else ""
    return shorten("; ".join(parts), _SUMMARY_CHARS - len(waiting)) + waiting


def _some(lines: list[str]) -> str:
    more = f" and {len(lines) - 2} more" if len(lines) > 2 else ""
    return ", ".join(f'"{shorten(line, 60)}"' for line in lines[:2]) + more


def fit(effect: Effect, limit: int) -> None:
    """Cut an effect down to `limit` characters of JSON, counting what is left out."""
    omitted = effect.omitted or 0
    for name, most in _MOST.items():
        entries = getattr(effect, name)
        omitted += max(0, len(entries) - most)
        entries[:] = [shorten(e, _LINE_CHARS) if isinstance(e, str) else e for e in entries[:most]]
    for request in effect.requests:
        request.url = shorten(request.url, _LINE_CHARS)
        request.body = request.body and shorten(request.body, _LINE_CHARS)
    for error in effect.errors:
        error.message = shorten(error.message, 300)
    effect.url = effect.url and shorten(effect.url, 300)
    effect.value = effect.value and shorten(effect.value, 300)
    # Lists give way to three entries, then to one, and only then to none.
    for floor in (3, 1, 0):
        for name in _MOST:
            entries = getattr(effect, name)
            while len(entries) > floor and _size(effect) > limit:
                entries.pop()
                omitted += 1
    effect.omitted = omitted or None


def _size(effect: Effect) -> int:
    """With room for `omitted`, and for the spaces and escapes that a client's JSON may add."""
    text = effect.model_dump_json(ensure_ascii=True)
    return len(text) + text.count('":') + text.count(',"') + text.count(",{") + 20

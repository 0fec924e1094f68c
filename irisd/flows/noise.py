"""Taking out of URLs and text what differs each time that a flow is run."""

import re
from urllib.parse import unquote, urlsplit

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_MONEY = r"[$€£¥₹]\s?\d(?:[\d.,]*\d)?|\d(?:[\d.,]*\d)?\s?[$€£¥₹]"
_VOLATILE = (
    r"\{\{secret:\w+\}\}|\bhttps?://\S+"
    r"|\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?|\b\d+[/.]\d+[/.]\d+"
    rf"|\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:\d\d? {_MONTH}|{_MONTH} \d\d?\b)"
    r"|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp][Mm]\b)?"
    r"|\b[\d.]+ ?(?:ms|s|seconds?)\b|\b\w+ \w+ ago\b|\bjust now\b|#\d+\b"
    r"|\b(?i:(?<=order )|(?<=id )|(?<=id: )|(?<=ticket )|(?<=invoice ))\d+\b"
    r"|\b(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[A-Za-z])\w[\w-]{5,}|\d{4,}"
)
_NOISE = re.compile(f"(?P<money>{_MONEY})|{_VOLATILE}")
_NOISE_OR_NUMBER = re.compile(rf"(?P<money>{_MONEY})|{_VOLATILE}|\w*\d(?:[\w.,]*\w)?")
_ID = re.compile(r"(?!v\d+$).*\d.*|(?=.*[a-z].*[A-Z].*[A-Z])[\w-]{12,}|.*\{\{secret:.*")


def steady_text(text: str, *, keeps_counts: bool = True) -> str:
    """With `*` for ids, times and addresses. Amounts of money are never noise."""
    pattern = _NOISE if keeps_counts else _NOISE_OR_NUMBER
    return re.sub(r"\*(?:[\s,:-]*\*)+", "*", pattern.sub(lambda hit: hit["money"] or "*", text))


def route_of(url: str) -> str:
    """The path, with the fragment if an app routes by it. A file goes by its name."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    path = "/" + parts.path.rpartition("/")[2] if parts.scheme == "file" else parts.path or "/"
    route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!")) else ""
    return unquote(path + route) if parts.scheme in ("http", "https", "file") else parts.scheme


def steady_route(url: str) -> str:
    return "/".join("*" if _is_id(part) else part for part in route_of(url).split("/"))


def _is_id(segment: str) -> bool:
    return _ID.fullmatch(segment) is not None and not segment.endswith((".html", ".htm"))


def fits_route(pattern: str, url: str) -> bool:
    """`*` stands for anything within one segment."""
    wanted, found = (text.rstrip("/").split("/") for text in (pattern, route_of(url)))
    return pattern == "*" or (len(wanted) == len(found) and all(map(_fits_whole, wanted, found)))


def fits_text(pattern: str, text: str) -> bool:
    """Whole words anywhere in the text, whatever their case, with `*` for anything."""
    at, text = 0, " ".join(text.casefold().split())
    pieces = " ".join(pattern.casefold().split()).split("*")
    for number, piece in enumerate(pieces):
        start = r"(?<!\w)(?<!\bnot )" if number == 0 and piece[:1].isalnum() else ""
        end = r"(?!\w)" if number == len(pieces) - 1 and piece[-1:].isalnum() else ""
        if not (found := re.compile(start + re.escape(piece) + end).search(text, at)):
            return False
        at = found.end()
    return True


def _fits_whole(pattern: str, text: str) -> bool:
    return re.fullmatch(".*".join(map(re.escape, re.split(r"\*+", pattern))), text) is not None

"""Whether a field holds what it was given, and the formats that date and time inputs take."""

import contextlib
import re
from datetime import datetime
from decimal import Decimal

FORMATS = {
    "date": "YYYY-MM-DD",
    "time": "HH:MM",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    "month": "YYYY-MM",
    "week": "YYYY-Www",
    "color": "#rrggbb",
}
# Only spellings that cannot be misread: 01/02/2026 is two different days.
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_TIMES = ("%H:%M", "%I:%M %p", "%I:%M%p", "%I %p", "%I%p")
_SPELLINGS = {
    "date": (_DATES, "%Y-%m-%d"),
    "time": (_TIMES, "%H:%M"),
    "month": (("%B %Y", "%b %Y"), "%Y-%m"),
    "datetime-local": (
        tuple(f"{date} {time}" for date in _DATES for time in _TIMES),
        "%Y-%m-%dT%H:%M",
    ),
}
_NUMBER = re.compile(r"(-?)\s*[^\w\s.,()+-]?\s*(-?)(\d[\d,. \u00a0\u202f']*|\.\d+)\s*[^\w\s.,]?")


def in_input_format(input_type: str, text: str) -> str:
    if input_type == "range":
        return text.strip().removesuffix("%")
    spellings, wanted = _SPELLINGS.get(input_type, ((), ""))
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", "", text.strip())
    for spelling in spellings:
        with contextlib.suppress(ValueError):
            return datetime.strptime(plain, spelling).strftime(wanted)
    return text.strip()


def is_kept(given: str, held: str) -> bool:
    """True if the field holds the text, or the same text in another format."""
    if " ".join(given.split()).casefold() == " ".join(held.split()).casefold():
        return True
    if not _letters_and_digits(given):
        return not given.strip() and not _letters_and_digits(held)  # an emptied mask shows "__/__"
    # In an amount, a sign or a decimal mark that comes or goes makes another amount.
    is_code = re.fullmatch(r"0\d+", given.strip())  # whose leading zeros count
    if not is_code and (amounts := _amounts(given)) and (held_amounts := _amounts(held)):
        return bool(amounts & held_amounts)
    # A mask adds marks freely, but may drop only those that group digits.
    is_grouped_number = len(re.sub(r"\D", "", given)) * 2 >= len(_letters_and_digits(given))
    droppable = r"[\s()./-]" if is_grouped_number and "@" not in given else r"\s"
    remaining = iter(held.casefold())
    has_all = all(character in remaining for character in re.sub(droppable, "", given.casefold()))
    without_country = re.sub(r"^\+\d{1,3}[ (-]", "", held)
    return has_all and _letters_and_digits(given) in map(
        _letters_and_digits, (held, without_country)
    )


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _amounts(text: str) -> set[Decimal]:
    """What the text is as a number, with either a point or a comma as its decimal mark."""
    if not (number := _NUMBER.fullmatch(text.strip())):
        return set()
    digits = re.sub(r"[\s']", "", number[3])
    amounts = set()
    for mark, grouping in ((".", ","), (",", ".")):
        if re.fullmatch(rf"(\d*|\d{{1,3}}(\{grouping}\d{{3}})+)(\{mark}\d+)?", digits):
            amounts.add(
                Decimal((number[1] or number[2]) + digits.replace(grouping, "").replace(mark, "."))
            )
    return amounts

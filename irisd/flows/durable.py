"""Words for an element that will still find it after the page is built again."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from irisd.actions.locate import Matches, glance
from irisd.actions.stage import Stage
from irisd.actions.words.targets import Query, Target, parse_target
from irisd.state.hashed import stable_class, stable_id

Json = dict[str, Any]

_NOUNS = {
    **{role: role for role in ("button", "link", "tab", "checkbox", "switch", "slider")},
    **{role: role for role in ("option", "heading", "dialog", "form", "table", "navigation")},
    **dict.fromkeys(("textbox", "searchbox", "spinbutton"), "field"),
    **dict.fromkeys(("combobox", "listbox"), "dropdown"),
    **dict.fromkeys(("menuitem", "menuitemradio", "menuitemcheckbox"), "menu item"),
    **dict.fromkeys(("region", "group", "tabpanel"), "section"),
    "radio": "radio button",
    "file": "file input",
    "img": "image",
    "alertdialog": "dialog",
    "complementary": "sidebar",
    "banner": "header",
    "contentinfo": "footer",
    "main": "main content",
}
_POSITIONAL = re.compile(r":(?:nth|first|last|only)-|[>+~]|^(?:xpath=|\(?//)")
_LONGEST_NAME = 80
_MOST_TRIES = 12


def is_durable(target: Target) -> bool:
    selectors = [target.css] if target.css and target.is_plainly_css else []
    return target.ref is None and all(map(_is_lasting_css, selectors + _css_in(target.queries)))


async def durable_wording(stage: Stage, matches: Matches) -> str | None:
    """None if the target will do as typed. Each wording is tried on the page as it stands."""
    if is_durable(matches.target):
        return None
    handle, path = matches.handle, str(matches.found[0][1]["selector"])
    portrait = await handle.world.call("portray", {"number": handle.number})
    wordings = dict.fromkeys(_wordings(portrait)) if portrait else {}
    by_position = []
    for wording in islice(wordings, _MOST_TRIES):
        if stage.session.masker.text(wording) != wording:
            continue
        seen = await glance(stage, parse_target(wording), matches.purpose)
        found = [(world, described["number"]) for world, described in seen.found]
        if found == [(handle.world, handle.number)]:
            return wording
        if (handle.world, handle.number) in found and wording.startswith("the "):
            by_position.append((wording, found.index((handle.world, handle.number))))
    for wording, index in by_position[:1]:
        counted = f"the {index + 1}{('st', 'nd', 'rd', 'th')[min(index, 3)]} {wording[4:]}"
        seen = await glance(stage, parse_target(counted), matches.purpose)
        if seen.count == 1 and seen.handle == handle:
            return counted
    return path if matches.target.ref else None


def _wordings(portrait: Json) -> Iterator[str]:
    """What a person would say first, then what the markup offers."""
    thing = _called(portrait["role"], portrait["name"])
    is_named = thing is not None and '"' in thing
    marks = _marks(portrait)
    records = [
        f"in the {_quoted(words)} row" if portrait["isInRow"] else f"for {_quoted(words)}"
        for words in portrait["recordWords"][:2]
        if len(words) <= _LONGEST_NAME and words != portrait["name"]
    ]
    places = [_called(place["role"], place["name"]) for place in portrait["places"]]
    scopes = [f"in {place}" for place in places if place]
    scopes = records + scopes if portrait["repeats"] else scopes + records
    scopes += [f"in {mark}" for each in portrait["markedAncestors"] for mark in _marks(each)[:1]]
    if thing and is_named:
        # The Delete of a table's only row must not come to mean that of any row.
        if portrait["isInRow"] and portrait["role"] != "link":
            yield from (f"{thing} {record}" for record in records)
        yield thing
        yield from (f"{thing} {record}" for record in records if portrait["repeats"])
    yield from marks
    if portrait["fieldSelector"]:
        yield portrait["fieldSelector"]
    if thing:
        yield from (f"{thing} {scope}" for scope in scopes)
        yield thing


def _called(role: str, name: str) -> str | None:
    noun = _NOUNS.get(role)
    if not name or len(name) > _LONGEST_NAME:
        return noun and f"the {noun}"
    return f"the {_quoted(name)} {noun}" if noun else _quoted(name)


def _marks(marked: Json) -> list[str]:
    has_id = re.fullmatch(r"[A-Za-z][\w-]*", marked["id"] or "") and stable_id(marked["id"])
    return [mark for mark in (marked.get("testId"), has_id and f"#{marked['id']}") if mark]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"'


def _css_in(queries: Iterable[Query]) -> list[str]:
    return [
        css
        for query in queries
        for css in ([query["css"]] if "css" in query else []) + _css_in(query.get("scope", ()))
    ]


def _is_lasting_css(selector: str) -> bool:
    bare = re.sub(r"\[[^\]]*\]|>>>", " ", selector)
    names = re.findall(r"([.#])((?:[\w-]|\\.)+)", bare)
    return not _POSITIONAL.search(bare) and all(
        (stable_class if mark == "." else stable_id)(name) == name for mark, name in names
    )

"""Playwright's locators for what IRIS found, each tried on the live page."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from irisd.actions.locate import Purpose
from irisd.actions.stage import Stage
from irisd.actions.words.targets import Query, parse_target
from irisd.browser.refs import Handle
from irisd.browser.world import Gone
from irisd.flows.export.script import Chain, words_pattern
from irisd_protocol.errors import ActionFailed

_MARK = "data-iris-export"
_TRIAL_MS = 500
_NO_ROLES = ("generic", "paragraph")
_ROLES = {
    **{role: role for role in ("button", "link", "tab", "checkbox", "radio", "switch", "slider")},
    **{role: role for role in ("option", "heading", "row", "dialog", "form", "table", "list")},
    **{role: role for role in ("menu", "navigation", "toolbar", "main")},
    **dict.fromkeys(("field", "textarea"), "textbox"),
    "search": "searchbox",
    "dropdown": "combobox",
    "image": "img",
    "item": "listitem",
    "sidebar": "complementary",
    "header": "banner",
    "footer": "contentinfo",
}
_STYLED = {
    "spinner": "[role=progressbar], [aria-busy=true], .spinner, .loader, .loading",
    "error": "[role=alert], .error, .error-message, .invalid-feedback",
    "message": "[role=alert], [role=status], .toast, .alert, .message, .notification",
    "card": "article, .card, .tile, .product",
    "section": "section, fieldset, [role=region], [role=group]",
    "dialog": "dialog, [role=dialog], [role=alertdialog], .modal",
}
_NAMED_BY_CONTENT = ("row", "item", "dialog", "form", "table", "list", "menu")


@dataclass(frozen=True)
class Located:
    handle: Handle
    chain: Chain
    # As `readField` tells it, before the action.
    field: dict[str, Any]
    is_clickable: bool = True


def not_exportable(what: str) -> ActionFailed:
    return ActionFailed(
        f"Playwright has no locator for {what}.", hint="Name it with a CSS selector in the flow."
    )


async def located(stage: Stage, handle: Handle, purpose: Purpose) -> Located:
    """The field that the element is or stands for, if the action is one on a field."""
    request = {"number": handle.number, "purpose": purpose}
    field = await handle.world.call("readField", request)
    if field is None:
        raise Gone("the element was replaced")
    if field["owner"] and purpose == "option":
        return await located(stage, Handle(handle.world, field["owner"]["number"]), "choose")
    if purpose in ("fill", "check", "choose", "upload", "option"):
        handle = Handle(handle.world, field["element"]["number"])
    chain = await _generated(stage, handle, field["element"])
    if stage.session.masker.text(chain.code("")) != chain.code(""):
        chain = Chain().then("locator", field["element"]["selector"].replace(" >>> ", " "))
    is_clickable = True
    if field["type"] in ("checkbox", "radio"):
        try:
            await chain.on(stage.tab.page).click(trial=True, timeout=_TRIAL_MS)
        except Exception:  # a styled box, whose input is hidden or covered
            is_clickable = False
    return Located(handle, chain, field, is_clickable)


async def _generated(stage: Stage, handle: Handle, described: dict[str, Any]) -> Chain:
    """What Playwright's own recorder would write. It finds the element by a passing mark."""
    element = f"iris.held({handle.number})"
    await handle.world.evaluate(f"{element}?.setAttribute('{_MARK}', '')")
    try:
        for frame in stage.tab.page.frames:
            marked = frame.locator(f"[{_MARK}]")
            if await count(marked) != 1:
                continue
            chain = Chain.parse(str(await marked.normalize()))
            # The recorder's label for a list holds all of its options.
            if chain.links[-1][0] in ("get_by_label", "get_by_text") and described["name"]:
                by_role = Chain(chain.links[:-1]).then(
                    "get_by_role", described["role"], name=described["name"]
                )
                found = by_role.on(stage.tab.page)
                if await count(found) == 1 and await found.get_attribute(_MARK) is not None:
                    return by_role if described["role"] not in _NO_ROLES else chain
            return chain
    finally:
        with contextlib.suppress(Gone):
            await handle.world.evaluate(f"{element}?.removeAttribute('{_MARK}')")
    raise not_exportable("an element in a closed shadow root")


async def count(locator: Any) -> int:
    """-1 if Playwright cannot tell, as for a selector that it does not take."""
    try:
        return int(await locator.count())
    except Exception:
        return -1


async def first_with(stage: Stage, chains: Iterable[Chain], wanted: int | None) -> Chain | None:
    """The first that finds so many visible elements in some frame, or with None, any at all."""
    page = stage.tab.page
    frames = [Chain()]
    for frame in page.main_frame.child_frames if wanted != 0 else ():
        with contextlib.suppress(Exception):
            root = Chain.parse(str(await frame.locator("html").normalize()))
            frames.append(Chain(root.links[:-1]))
    for chain in chains:
        for frame_chain in frames:
            visible = (frame_chain + chain).then("filter", visible=True)
            found = await count(visible.on(page))
            if found == wanted or (wanted is None and found > 0):
                return visible.then("first") if wanted is None and found > 1 else visible
    return None


def for_text(text: str, *, is_gone: bool) -> list[Chain]:
    """The plainest that is no more lenient than IRIS, which matches whole words."""
    plain = Chain().then("get_by_text", text, **({} if is_gone else {"exact": True}))
    return [plain, Chain().then("get_by_text", words_pattern(text))]


def for_words(target: str) -> list[Chain]:
    """For no single element: the readings of the words, the most specific first."""
    parsed = parse_target(target)
    if parsed.css and parsed.is_plainly_css:
        return [Chain().then("locator", parsed.css.replace(">>>", " "))]
    tags = [Chain().then("locator", parsed.css)] if parsed.css else []
    return [*_for_queries(parsed.queries), *tags]


def _for_queries(queries: Iterable[Query], *, is_scope: bool = False) -> Iterator[Chain]:
    plain = [query for query in queries if query.get("relation", "in") == "in"]
    for query in sorted(plain, key=_vagueness):
        if "colour" in query or "focused" in query:
            continue
        places = _for_queries(query["scope"], is_scope=True) if "scope" in query else [Chain()]
        for place in places:
            for chain in _for_query(query, is_scope=is_scope):
                ordinal = query.get("ordinal", 0)
                nth = Chain().then("nth", ordinal - (ordinal > 0)) if ordinal else Chain()
                yield place + chain + nth


def _vagueness(query: Query) -> tuple[bool, int]:
    """A reading that leaves fewer words to the name has understood more of them."""

    def left_over(each: Query) -> int:
        return len(each.get("name", "")) + min(map(left_over, each.get("scope", ())), default=0)

    is_quoted = '"' in query.get("name", "")
    return is_quoted, left_over(query)


def _for_query(query: Query, *, is_scope: bool) -> Iterator[Chain]:
    kind, name, start = query.get("kind"), query.get("name"), Chain()
    if "css" in query:
        yield start.then("locator", query["css"])
    elif kind in _STYLED or kind in _NAMED_BY_CONTENT:
        is_styled = kind in _STYLED
        every = (
            start.then("locator", _STYLED[kind])
            if is_styled
            else start.then("get_by_role", _ROLES[kind])
        )
        yield every.then("filter", has_text=name) if name else every
    elif kind in _ROLES and name:
        yield start.then("get_by_role", _ROLES[kind], name=name)
        yield start.then("get_by_role", _ROLES[kind], name=name, exact=True)
    elif kind in _ROLES:
        yield start.then("get_by_role", _ROLES[kind])
    elif name and is_scope:
        yield start.then("locator", "tr, li, article, section").then("filter", has_text=name)
    elif name:
        yield start.then("get_by_text", name)
        yield start.then("get_by_text", name, exact=True)

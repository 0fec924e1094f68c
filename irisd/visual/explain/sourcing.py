"""Giving each cause the file and line where it was written."""

import asyncio

from irisd.browser.sources import path_parts
from irisd.origins.markup import MarkupOrigins, Wanted
from irisd.origins.styles import StyleOrigins
from irisd.sourcefiles import shares_path
from irisd.state.model import Declared
from irisd.state.reading import Reading
from irisd.visual.explain.cause import VAGUE, Cause
from irisd.visual.explain.causes import Pairing
from irisd.visual.explain.edits import Edit
from irisd_protocol.shapes import Source


async def add_sources(
    pairing: Pairing, reading: Reading, styles: StyleOrigins, causes: list[Cause]
) -> None:
    before, after = pairing.before, pairing.after
    for cause in causes:
        if cause.edits and not cause.edits[0].is_of_lost_sheet:
            edit = cause.edits[0]
            cause.source = await styles.of_declared(
                _as_edited(edit, reading), is_removed=not edit.new
            )
    # No declaration differs, so if the sheets do, it is their order that changed the winner.
    unedited = [
        c for c in causes if c.kind == "style" and not c.edits and before.sheets != after.sheets
    ]
    asked = [(cause.members[0], next(iter(cause.properties))) for cause in unedited]
    for cause, chain in zip(unedited, await styles.winning(asked), strict=True):
        cause.source = chain[0].source if chain else None
    for cause in filter(_is_same_file, causes):
        cause.source = await asyncio.to_thread(_image_file, reading, cause.anchor.more["image"][0])
    edited = after.modules_edited_since(before)
    written = [c for c in causes if _is_markup(c) or _is_in_script(c, reading)]
    wanted = [_wanted(pairing, cause) for cause in written]
    for cause, source in zip(
        written, await MarkupOrigins(reading, edited).find(wanted), strict=True
    ):
        cause.source = source


def _as_edited(edit: Edit, reading: Reading) -> Declared:
    """Where only a condition such as @media changed, that is the line, and not the declaration."""
    declared, sheet = edit.declared, reading.sheets.get(edit.declared.sheet)
    if not (edit.old and edit.new and sheet):
        return declared
    changed = [each for each in edit.new.conditions if each not in edit.old.conditions]
    rows = sheet.text.split("\n")[: declared.line + 1]
    for line in reversed(range(len(rows))) if changed else ():
        if (column := " ".join(rows[line].split()).rfind(changed[0])) >= 0:
            return declared._replace(line=line, column=column if line == declared.line else 0)
    return declared


def _is_markup(cause: Cause) -> bool:
    return not (cause.edits or _is_same_file(cause)) and cause.kind not in (*VAGUE, "style")


def _is_same_file(cause: Cause) -> bool:
    """Whether an image was replaced under its old name, with no line edited."""
    was, now = (node.more.get("image") if node else None for node in (cause.old, cause.node))
    return cause.kind == "picture" and bool(was and now and was[0] == now[0])


def _image_file(reading: Reading, name: str) -> Source | None:
    urls = (each.url for each in reading.session.tab.resources.loaded() if each.kind == "Image")
    parts = next((path_parts(url) for url in urls if url.partition("?")[0].endswith(name)), [])
    found = reading.sources.files.ending_like(parts) if reading.sources.files else []
    return next((Source(file=file) for file in found if shares_path(file, parts)), None)


def _is_in_script(cause: Cause, reading: Reading) -> bool:
    """A style that a component makes up has no file but the component's."""
    sheet = reading.sheets.get(cause.edits[0].declared.sheet) if cause.edits else None
    return sheet is not None and cause.source is None and not sheet.url


def _wanted(pairing: Pairing, cause: Cause) -> Wanted:
    node, old = cause.node, cause.old
    if node is None:
        siblings = [each for each in cause.anchor.children if not each.is_pseudo]
        following = [each for each in siblings if each.number >= cause.position]
        neighbours = following[:1] or siblings[-1:]
        return Wanted(cause.anchor, neighbours=neighbours, is_gap=True, is_last=not following)
    if cause.kind == "markup" and old:
        return Wanted(
            node, [name for name in node.classes.split() if name not in old.classes.split()]
        )
    if cause.kind == "text" and old:
        text = node.text or node.more.get("content", "")
        fresh = [word for word in text.split() if word not in old.text.split()]
        return Wanted(node, [text, *fresh[:3]])
    if cause.kind == "picture":
        return Wanted(node, [node.more.get("content", "").partition("?")[0]])
    if cause.edits:
        return Wanted(node, [cause.edits[0].declared.value], is_scripted=True)
    texts = (each.text for each in pairing.after.within(node) if each.text and not each.is_pseudo)
    return Wanted(node, [next(texts, ""), node.classes])

"""The error that a dev server draws over the page."""

import re
from pathlib import Path

from irisd.actions.summary import shorten
from irisd.sourcefiles import SourceFiles, shares_path
from irisd.state.model import Node, PageState
from irisd.state.sight import scene_of
from irisd_protocol.findings import Finding
from irisd_protocol.shapes import Source

RULE = "error-overlay"
_PLACE = re.compile(
    r"(?P<file>(?:\.?/)?[\w@./ -]*?[\w-]\.[a-z]{2,6})(?::| \(| )(?P<line>\d+)[:,]\d+"
)
_OWN_WORDS = re.compile(r"Click outside|You can also disable|Compiled with problems|^[×✕]$")


def error_overlay(state: PageState, files: SourceFiles | None) -> Finding | None:
    overlay = next((node for node in state.nodes if _is_overlay(state, node)), None)
    if overlay is None:
        return None
    scene = scene_of(state)
    shown = [node for node in state.within(overlay) if node.text and scene.is_shown(node)]

    def part(name: str) -> str:
        boxes = (node for node in state.within(overlay) if name in node.classes.split())
        return next((state.text_of(box, 2000) for box in boxes), "")

    everything = " ".join(node.text for node in shown if not _OWN_WORDS.search(node.text))
    message = part("message-body") or everything
    if files:
        message = message.replace(f"{files.workspace.root}/", "")
    root = f"{files.workspace.root}/" if files else "\0"
    places = (_PLACE.search(text.replace(root, "")) for text in (part("file"), message, everything))
    place = next(filter(None, places), None)
    # What follows is a listing of the code.
    message = re.split(r" (?:> )?\d+ +[|│]|╷", message)[0]
    return Finding(
        rule=RULE,
        impact="critical",
        message=f"the dev server shows an error: {shorten(message.strip(), 300)}",
        source=_source(place["file"].strip(), int(place["line"]), files) if place else None,
    )


def _is_overlay(state: PageState, node: Node) -> bool:
    if node.tag == "nextjs-portal":  # it is always there, with a badge in it
        return any(each.role in ("dialog", "alertdialog") for each in state.within(node))
    return node.is_rendered and (
        node.tag in ("vite-error-overlay", "astro-error-overlay")
        or node.id in ("webpack-dev-server-client-overlay", "react-refresh-overlay")
    )


def _source(file: str, line: int, files: SourceFiles | None) -> Source:
    # Words that come before a path cannot be told from a folder's name with a space in it.
    for path in (file, file.rpartition(" ")[2]):
        parts = [part for part in Path(path).parts if part not in ("/", ".")]
        for name in files.ending_like(parts) if files else ():
            if shares_path(name, parts):
                return Source(file=name, line=line)
    return Source(file=file.rpartition(" ")[2], line=line)

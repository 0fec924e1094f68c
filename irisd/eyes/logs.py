"""`logs`: the console, exceptions and failed requests, with repeats folded."""

from irisd.actions.late import add_news
from irisd.actions.stage import Stage
from irisd.actions.summary import short_url, shorten
from irisd.browser.journal import Entry
from irisd.browser.sources import Sources
from irisd.settings import known
from irisd_protocol.operations.eyes import LogEntry, Logs, LogsParams

_LEVELS = ("debug", "info", "warning", "error")
_ENTRY_CHARS = 500
_ENTRY_ROOM = 100


async def logs(stage: Stage, params: LogsParams) -> Logs:
    """It never touches the page, so it works while a dialog is open."""
    session, journal = stage.session, stage.session.journal
    groups: dict[object, list[Entry]] = {}
    for entry in sorted([*journal.console, *journal.happenings], key=lambda entry: entry.at):
        is_logged = entry.kind in ("console", "exception", "blocked") or entry.has_failed
        is_here = params.all or entry.page in (0, stage.tab.page_number)
        is_wanted = _LEVELS.index(entry.level) >= _LEVELS.index(params.level)
        if (
            is_logged
            and is_here
            and is_wanted
            and not entry.is_cleared
            and not journal.follows_a_block(entry)
        ):
            groups.setdefault((entry.kind, _text(entry, stage), entry.stack[:1]), []).append(entry)

    # When not all fit, errors stay, and of each level the latest.
    ranked = sorted(groups.values(), key=lambda group: (group[0].level != "error", -group[-1].at))
    room = stage.call.settings[known.SNAPSHOT_CHARS] * max(1, params.limit // 50)
    kept = []
    for group in ranked[: params.limit]:
        if (room := room - len(_text(group[0], stage)) - _ENTRY_ROOM) < 0:
            break
        kept.append(group)
    sources = Sources(session, stage.call.workspace)
    entries = []
    for first, *repeats in sorted(kept, key=lambda group: group[0].at):
        fields = {"kind": first.kind, "level": first.level, "text": _text(first, stage)}
        source = await sources.of_stack(first.stack)
        entries.append(
            LogEntry.model_validate(fields | {"source": source, "count": len(repeats) + 1})
        )
        for told in (first, *repeats):
            told.is_reported = True
    for entry_group in groups.values() if params.clear else ():
        for cleared in entry_group:
            cleared.is_cleared = True
    result = Logs(entries=entries, omitted=len(groups) - len(kept))
    await add_news(stage, result)
    return result


def _text(entry: Entry, stage: Stage) -> str:
    text = entry.text
    if entry.kind == "request":
        text = f"{entry.method} {short_url(text, stage.tab.url)} → {entry.error or entry.status}"
        text += f": {entry.body}" if entry.body else ""
    return shorten(stage.session.masker.text(text), _ENTRY_CHARS)

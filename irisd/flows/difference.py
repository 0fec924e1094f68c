"""Where two replays of a flow first part. Pure."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from irisd.actions.summary import shorten
from irisd.flows.noise import steady_route, steady_text
from irisd.flows.replaying import Replay
from irisd_protocol.operations.flows import FlowStep, StepDifference
from irisd_protocol.operations.hands import ActionResult
from irisd_protocol.shapes import Effect


def first_difference(before: Replay, after: Replay) -> StepDifference | None:
    for number, (old, new) in enumerate(zip_longest(before.steps, after.steps), 1):
        step: FlowStep = new or old
        if what := next(_between_steps(old, new), None):
            place = f"{after.flow.path.name}:{step.line or 1}"
            what = " ".join(what.split())
            return StepDifference(
                step=number,
                file=after.flow.shown_path,
                line=step.line,
                text=step.text,
                description=f"step {number}, {shorten(step.text, 100)} ({place}): {what}",
            )
    return None


def _between_steps(old: FlowStep | None, new: FlowStep | None) -> Iterator[str]:
    if old is None or new is None:
        yield "it did not run before" if new else "it no longer runs"
    elif steady_text(old.text) != steady_text(new.text):
        yield f"the step was: {shorten(old.text, 100)}"
    else:
        yield from _between_results(old.result, new.result)


def _between_results(old: ActionResult, new: ActionResult) -> Iterator[str]:
    """The worst news first."""
    was, now = _answers(old.effect), _answers(new.effect)
    for request in sorted(was.keys() & now.keys()):
        if was[request] != now[request]:
            yield f"{request} → {now[request]}, was {was[request]}"
    thrown = [[error.message for error in result.effect.errors] for result in (old, new)]
    yield from (f"threw {shorten(text, 200)}" for text in _only_in(thrown[1], thrown[0]))
    if not new.success and _reason(old) != _reason(new):
        yield f"{'now fails' if old.success else 'fails in another way'}: {new.error}"
    if new.success and not old.success:
        yield f"now passes, after: {old.error}"
    yield from (f"no longer throws {shorten(text, 200)}" for text in _only_in(*thrown))
    if (route := steady_route(new.context.url)) != (old_route := steady_route(old.context.url)):
        yield f"ends on {route}, was {old_route}"
    if steady_text(old.effect.value or "") != steady_text(new.effect.value or ""):
        yield f'holds "{new.effect.value or ""}", was "{old.effect.value or ""}"'
    if old.effect.changed != new.effect.changed and old.action.type not in ("navigate", "scroll"):
        yield (
            f"was: nothing changed; now: {new.effect.summary}"
            if new.effect.changed
            else (f"nothing changed; was: {old.effect.summary}")
        )
    yield from (f"no longer sends {request}" for request in sorted(was.keys() - now.keys()))
    yield from (f"now sends {each} → {now[each]}" for each in sorted(now.keys() - was.keys()))
    yield from _between_texts(old.effect, new.effect)


def _between_texts(old: Effect, new: Effect) -> Iterator[str]:
    was, now = ([*effect.messages, *effect.appeared] for effect in (old, new))
    added, lost = _only_in(now, was), _only_in(was, now)
    if added:
        yield f'shows "{shorten(added[0], 100)}"' + (
            f', was "{shorten(lost[0], 100)}"' if lost else ""
        )
    yield from (f'no longer shows "{shorten(text, 100)}"' for text in lost)
    for verb, lines in (
        ("now removes", _only_in(new.disappeared, old.disappeared)),
        ("no longer removes", _only_in(old.disappeared, new.disappeared)),
    ):
        yield from (f'{verb} "{shorten(text, 100)}"' for text in lines)


def _reason(result: ActionResult) -> str:
    return steady_text(result.error or "", keeps_counts=False)


def _answers(effect: Effect) -> dict[str, str]:
    answers: dict[str, set[str]] = {}
    for request in effect.requests:
        # Whether the cache answered is not the page's doing.
        status = 200 if request.status == 304 else request.status
        answer = str(request.error or status or "pending")
        answers.setdefault(f"{request.method} {steady_route(request.url)}", set()).add(answer)
    return {request: ", ".join(sorted(each)) for request, each in answers.items()}


def _only_in(texts: Iterable[str], others: Iterable[str]) -> list[str]:
    known = set(map(steady_text, others))
    return [text for text in texts if steady_text(text) not in known]

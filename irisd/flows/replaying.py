"""Replaying a flow in a session, and refusing to call it a pass if a step went wrong."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from irisd.actions.addresses import to_url
from irisd.actions.late import Aftermath, read_late_changes
from irisd.actions.locate import Patience
from irisd.actions.perform import perform
from irisd.actions.record import Record
from irisd.actions.runner import next_step
from irisd.actions.stage import Stage
from irisd.browser.policy import origin_of
from irisd.browser.tab import DialogOpened
from irisd.flows.expectations import (
    ANSWERS,
    MAY_HANG,
    Expectation,
    faults,
    first_unmet,
    with_aftermath,
    without_allowed,
)
from irisd.flows.flow import Flow, Step
from irisd.flows.syntax import write_action
from irisd.settings import known
from irisd_protocol.actions import Action, Assert, Navigate, Upload, UseTab
from irisd_protocol.errors import BadEffect, Blocked, IrisError, TimedOut, UsageError
from irisd_protocol.operations.flows import FlowStep
from irisd_protocol.operations.hands import ActionResult, PageContext
from irisd_protocol.shapes import Effect

Performer = Callable[[Stage, Action, Step], Awaitable[tuple[ActionResult, IrisError | None]]]

_LATE_SECONDS = 1.5
_ANSWERS: tuple[Literal["accept", "dismiss"], ...] = ("accept", "dismiss")


@dataclass
class Replay:
    flow: Flow
    # The opening of the page, and each action up to the one that failed.
    steps: list[FlowStep] = field(default_factory=list)
    failure: IrisError | None = None


async def replay(
    stage: Stage,
    flow: Flow,
    *,
    base: str | None = None,
    url: str | None = None,
    performer: Performer | None = None,
) -> Replay:
    """In a prepared session. `url` is opened in place of the flow's own start."""
    player = _Player(stage, flow, performer)
    pinned, answer = stage.secret_origin, stage.session.window.dialog_answer
    try:
        await player.play(base or stage.call.settings[known.BASE_URL], url)
    except IrisError as error:
        if isinstance(error, TimedOut):
            stage.session.recover_soon()
        player.fail(error)
    finally:
        stage.secret_origin = pinned
        if stage.session.is_open:
            stage.session.window.dialog_answer = answer
    return player.redacted()


@dataclass
class _Done:
    step: Step
    result: ActionResult
    # The number that the journal knows it by.
    cause: int


class _Player:
    def __init__(self, stage: Stage, flow: Flow, performer: Performer | None) -> None:
        self._stage = stage
        self._flow = flow
        self._perform = performer or (lambda stage, action, _: perform(stage, action))
        self._done: list[_Done] = []
        self._step = flow.steps[0]
        self._start = ""
        self._failure: IrisError | None = None

    async def play(self, base: str, url: str | None) -> None:
        stage, flow = self._stage, self._flow
        steps = list(flow.steps)
        start = url or flow.start_url(base)
        if not start and stage.tab.is_blank:
            raise UsageError(
                "the flow does not say which site it starts on.",
                hint="Add --base-url URL, or begin it with: open http://localhost:3000",
            )
        if start:
            start = to_url(start, base and to_url(base, "", flow.project), flow.project)
            own = steps.pop(0) if flow.start else Step(0, "", None)
            kept = [e for e in own.expected if not url or e.kind.startswith("may ")]
            opening = Navigate(url=start)
            is_own_file = own.text and not url and start.startswith("file:")
            text = own.text if is_own_file else write_action(opening)
            steps.insert(0, Step(own.line, text, opening, tuple(kept)))
        self._start = start or stage.tab.url
        stage.secret_origin = origin_of(self._start) or "no origin"
        for self._step in steps:
            await self._play_step(self._step, is_opening=bool(start) and self._step is steps[0])
        # A timer of an earlier step may have thrown since.
        for done in self._done:
            self._step = done.step
            self._update(done)
            self._require_no_fault(done)

    def fail(self, error: IrisError) -> None:
        step, flow = self._step, self._flow
        done = next((each for each in self._done[::-1] if each.step is step), None)
        done = next((d for d in self._done if d.result.error), done)
        if done:
            done.result.success, done.result.error = False, error.message
        where = f"{flow.shown_path}:{step.line or 1}: {step.text[:200]}"
        self._failure = type(error)(f"{where}: {error.message}", hint=error.hint)

    def redacted(self) -> Replay:
        record = Record(self._stage.call, self._stage.session.name)
        record.passwords += self._stage.passwords
        record.note_passwords([done.result.action for done in self._done])
        steps = [FlowStep(line=d.step.line, text=d.step.text, result=d.result) for d in self._done]
        if failure := self._failure:
            failure.message = record.redacted(failure.message)
        told = [FlowStep.model_validate(record.redacted(step.model_dump())) for step in steps]
        return Replay(self._flow, told, failure)

    async def _play_step(self, step: Step, *, is_opening: bool) -> None:
        stage = self._stage
        await stage.call.progress(f"{self._flow.name}: line {step.line}")
        stage.session.window.dialog_answer = next(
            (answer for answer in _ANSWERS if Expectation(ANSWERS[answer]) in step.expected), None
        )
        first = len(self._done)
        async for action in self._actions(step):
            await self._act(step, action, is_opening=is_opening)
        async with stage.call.step("waiting for what the step should do"):
            patience = Patience(stage, _LATE_SECONDS)
            while unmet := first_unmet([d.result for d in self._done[first:]], step.expected):
                if not await patience.wait(has_cause=stage.session.journal.is_loading):
                    raise BadEffect(
                        f"{unmet}.", hint="If that is now right, change the step's => line."
                    )
                await self._catch_up(self._done[-1])

    async def _actions(self, step: Step) -> AsyncIterator[Action]:
        if step.action:
            yield step.action
        rest = "" if step.action else step.text
        while rest:
            actions, rest = await next_step(self._stage, rest)
            for action in actions:
                yield action

    async def _act(self, step: Step, action: Action, *, is_opening: bool) -> None:
        stage, journal = self._stage, self._stage.session.journal
        latest, was_held = journal.latest_action, Aftermath.of(stage.session).held
        try:
            result, failure = await self._perform(
                stage, action if is_opening else self._here(action), step
            )
        except IrisError as error:
            result, failure = self._not_done(action), error
        cause = journal.latest_action if journal.latest_action != latest else 0
        if was_held and not cause and self._done:
            cause, self._done[-1].cause = self._done[-1].cause, 0  # the answer carries it on
        done = _Done(step, result, cause)
        self._done.append(done)
        if failure:
            raise failure
        if not result.effect.settled and not stage.tab.dialog:
            await self._outwait(done)
        self._update(done)
        if not stage.tab.dialog:
            self._require_no_fault(done)

    def _not_done(self, action: Action) -> ActionResult:
        context = PageContext(url=self._stage.session.url, title="", timestamp=0)
        return ActionResult(
            success=False, action=action, duration=0, context=context, effect=Effect()
        )

    def _here(self, action: Action) -> Action:
        """The action for this run's origin, and for this copy of the project."""
        flow = self._flow
        if isinstance(action, Navigate):
            return Navigate(url=self._address(action.url))
        if isinstance(action, UseTab) and action.verb == "new" and action.tab:
            return UseTab(verb="new", tab=self._address(action.tab))
        if isinstance(action, Assert) and action.kind == "url_matches":
            return action.model_copy(update={"target": flow.moved(action.target, self._start)})
        if isinstance(action, Upload):
            paths = [flow.project.path(name) for name in action.files]
            if outside := [path for path in paths if not flow.project.contains(path)]:
                raise Blocked(
                    f"A flow uploads only the project's files, and {outside[0]} is not one.",
                    hint="Copy it into the project.",
                )
            return Upload(selector=action.selector, files=list(map(str, paths)))
        return action

    def _address(self, typed: str) -> str:
        base = self._start if self._stage.tab.is_blank else self._stage.tab.url
        return self._flow.moved(to_url(typed, base, self._flow.project), self._start)

    async def _outwait(self, done: _Done) -> None:
        """A slow request may yet fail, so it gets the whole of the step's time."""
        stage, journal = self._stage, self._stage.session.journal
        if Expectation(MAY_HANG) in done.step.expected and not stage.strict:
            return
        async with stage.call.step("waiting for the step's requests"):
            until = stage.call.patience(float("inf"))
            while journal.pending(done.cause) and await stage.pause(until):
                pass
            await self._catch_up(done)

    async def _catch_up(self, done: _Done) -> None:
        stage = self._stage
        with contextlib.suppress(DialogOpened):
            async with stage.tab.attended():
                await read_late_changes(stage)
        effect = done.result.effect
        if late := Aftermath.of(stage.session).changes.pop(done.cause, None):
            effect.appeared += map(stage.session.masker.text, late.appeared)
            effect.messages += map(stage.session.masker.text, late.messages)
            effect.changed = True
        done.result.context.url = stage.tab.url
        self._update(done)

    def _update(self, done: _Done) -> None:
        session = self._stage.session
        if done.cause:
            done.result.effect = with_aftermath(done.result.effect, session, done.cause)
        done.result.effect.settled |= not session.journal.pending(done.cause) or not done.cause

    def _require_no_fault(self, done: _Done) -> None:
        is_strict = self._stage.strict
        allowed = () if is_strict else done.step.expected
        for allowance, fault in faults(without_allowed(done.result, allowed)):
            done.result.error = fault
            hint = f"If that is meant, put this under the step: => {allowance}"
            raise BadEffect(f"{fault}.", hint="--strict allows no fault." if is_strict else hint)

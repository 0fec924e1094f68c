"""What is kept of replays: reports for CI, and history."""

import uuid
from datetime import datetime

from irisd.call import Call
from irisd.reports import junit
from irisd_protocol import errors
from irisd_protocol.operations.flows import FlowRun
from irisd_protocol.operations.history import PastRun


def exit_code(run: FlowRun) -> int:
    return errors.from_json(run.error.model_dump()).exit_code if run.error else 0


def as_junit(runs: list[FlowRun]) -> str:
    return junit.render("IRIS flows", [_case(run) for run in runs])


def _case(run: FlowRun) -> junit.Case:
    log = "\n".join(
        f"{'ok' if step.result.success else 'FAILED'} {run.path}:{step.line}: {step.text}"
        for step in run.steps
    )
    fault = junit.Fault(run.error.message, run.error.code, run.error.hint) if run.error else None
    is_the_pages_fault = exit_code(run) == 1
    return junit.Case(
        run.name,
        run.path,
        run.duration / 1000,
        failure=fault if is_the_pages_fault else None,
        error=None if is_the_pages_fault else fault,
        output=log,
    )


def as_past_run(call: Call, run: FlowRun, session: str | None, started_at: datetime) -> PastRun:
    return PastRun(
        id=uuid.uuid4().hex,
        project=call.owner,
        kind="flow",
        session=session,
        instruction=f"flow run {run.name}",
        status="success" if run.passed else "error",
        summary=run.error.message if run.error else "every step passed",
        url=run.steps[-1].result.context.url if run.steps else None,
        started_at=started_at.isoformat(timespec="milliseconds"),
        duration=run.duration,
        results=[step.model_dump() for step in run.steps],
    )

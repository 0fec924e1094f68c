"""`watch --instruction`: the same steps on every save, shown or performed."""

from irisd.actions.runner import Job
from irisd.call import Call
from irisd.watch.responder import Json, Responder, Save, configured_url
from irisd_protocol.errors import ActionFailed, NotUnderstood
from irisd_protocol.operations.hands import RunResult, Starting
from irisd_protocol.shapes import Problem

_DEFAULT = "click submit"


class Instructions(Responder):
    EVENT = "instruction"

    _page: str | None = None

    def failed(self, problem: Problem) -> RunResult:
        return RunResult(
            instruction=self._params.instruction or _DEFAULT, status="error", error=problem
        )

    async def start(self, call: Call) -> Json:
        result = await self._services.runner.run(call, self._job(None), dry_run=True)
        if result.error:
            raise NotUnderstood(result.error.message, hint=result.error.hint)
        return {"instruction": result.instruction}

    async def answer(self, call: Call, save: Save) -> None:
        params, runner = self._params, self._services.runner
        self._page = configured_url(call, params) or save.page or self._page
        job = self._job(self._page)
        if params.execute and not self._page:
            first = (await runner.translate(job)).actions[0]
            if first.type != "navigate":
                raise ActionFailed(
                    "There is no page to act on, and the saved file is not one.",
                    hint="Set IRIS_BASE_URL, or give --feedback-url.",
                )
        try:
            result = await runner.run(call, job, dry_run=not params.execute)
        finally:
            # The next run starts with no cache, so it gets the code that is on disk then.
            if session := self._services.sessions.get(call.owner, job.params.session):
                await self._services.sessions.close(session)
        self._publish("instruction", save, call.masker.data(result.model_dump(mode="json")))

    def _job(self, url: str | None) -> Job:
        params = self._params
        given = params.browser_flags()
        return Job(
            Starting(session=f"watch-{self._id}", timeout=params.browser_timeout, **given),
            instruction=params.instruction or _DEFAULT,
            url=url,
            retries=params.retry_attempts,
            retry_delay_ms=params.retry_delay,
        )

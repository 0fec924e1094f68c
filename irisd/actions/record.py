"""What is kept of a run, and told to subscribers.

A reply goes only to the caller, who typed any password that is in it. These go further.
"""

import re
import time
import uuid
from datetime import UTC, datetime
from typing import Any

from irisd.actions.keyboard import HIDDEN_VALUE
from irisd.call import Call
from irisd.secrets import FIXED_FIELDS, has_reference
from irisd_protocol.actions import Action, Fill
from irisd_protocol.operations.hands import RunResult
from irisd_protocol.operations.history import PastRun

_SECRET_QUERY = re.compile(
    r"([?&#][\w-]*(?:token|secret|passw|key|auth|signature)[\w-]*=)[^&#\s\"]+", re.IGNORECASE
)
_PASSWORD_FIELD = re.compile(r"pass(?:word|code|phrase)|\bpwd?\b", re.IGNORECASE)


def without_secret_queries(text: str) -> str:
    return _SECRET_QUERY.sub(r"\1[redacted]", text)


def names_a_password(target: str) -> bool:
    return _PASSWORD_FIELD.search(target) is not None


class Record:
    def __init__(self, call: Call, session: str) -> None:
        self.passwords: list[str] = []
        self._call = call
        self._session = session
        self._started_at = datetime.now(UTC)
        self._started = time.monotonic()

    def note_passwords(self, actions: list[Action]) -> None:
        """By the field's name, for a step that fails or is never reached."""
        for action in actions:
            if isinstance(action, Fill) and names_a_password(action.selector):
                is_literal = bool(action.text) and not has_reference(action.text)
                self.passwords += [action.text] * is_literal

    def redacted(self, data: Any) -> Any:
        return self._redact(self._call.masker.data(data))

    def as_past_run(self, result: RunResult, status: str) -> PastRun:
        steps = [*([result.opened] if result.opened else []), *result.results]
        summary = steps[-1].effect.summary if steps else ""
        told = {
            "instruction": result.instruction,
            "summary": result.error.message if result.error else summary,
            "url": steps[-1].context.url if steps else None,
            "results": [step.model_dump() for step in steps],
        }
        return PastRun(
            id=uuid.uuid4().hex,
            project=self._call.owner,
            kind="run",
            session=self._session,
            status=status,
            started_at=self._started_at.isoformat(timespec="milliseconds"),
            duration=round((time.monotonic() - self._started) * 1000),
            **self.redacted(told),
        )

    def _redact(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {k: v if k in FIXED_FIELDS else self._redact(v) for k, v in value.items()}
        if isinstance(value, list):
            return [self._redact(item) for item in value]
        if isinstance(value, str):
            for password in self.passwords:
                value = value.replace(password, HIDDEN_VALUE)
            return without_secret_queries(value)
        return value

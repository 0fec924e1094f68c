"""A way to wake a thread that waits on descriptors."""

import os
from contextlib import suppress

_PIPE_BYTES = 65_536


class Bell:
    def __init__(self) -> None:
        self._heard, self._rung = os.pipe()
        os.set_blocking(self._heard, False)
        os.set_blocking(self._rung, False)

    def fileno(self) -> int:
        return self._heard

    def ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._rung, b"\0")

    def silence(self) -> None:
        with suppress(BlockingIOError):
            os.read(self._heard, _PIPE_BYTES)

    def close(self) -> None:
        os.close(self._heard)
        os.close(self._rung)

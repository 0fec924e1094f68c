"""Every operation, one file for each feature."""

from typing import Any

from irisd_protocol.operation import Operation
from irisd_protocol.operations import (
    daemon,
    eyes,
    feedback,
    flows,
    hands,
    history,
    legacy,
    local,
    sessions,
    visual,
)

ALL: tuple[Operation[Any, Any], ...] = tuple(
    value
    for feature in (hands, eyes, sessions, flows, feedback, visual, daemon, history, local, legacy)
    for value in vars(feature).values()
    if isinstance(value, Operation)
)

"""Every check that needs only a page state."""

from irisd.health import content, layout
from irisd.health.fault import Fault
from irisd.health.layers import Layers
from irisd.state.model import PageState, per_state

_CHECKS = (
    content.blank_page,
    layout.covered_content,
    layout.sideways_overflow,
    content.broken_images,
    content.unreadable_text,
    content.leaked_values,
    layout.clipped_text,
    layout.overlapping_text,
)


@per_state
def find_faults(state: PageState) -> list[Fault]:
    """The worst kinds first."""
    layers = Layers(state)
    return [fault for check in _CHECKS for fault in check(layers)] if state.nodes else []

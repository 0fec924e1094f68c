"""A page state's faults as findings, each with its source and with its repeats folded."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from irisd.health.fault import Fault
from irisd.health.faults import find_faults
from irisd.origins.markup import MarkupOrigins, Wanted
from irisd.origins.styles import StyleOrigins
from irisd.state.model import PageState
from irisd.state.naming import as_element
from irisd.state.reading import Reading
from irisd.visual.explain.cause import Cause
from irisd_protocol.findings import Finding
from irisd_protocol.shapes import Source

_MOST_SOURCED = 8


def sure_faults(state: PageState) -> list[Fault]:
    return [fault for fault in find_faults(state) if not fault.is_doubtful]


def folded(faults: Sequence[Fault]) -> list[list[Fault]]:
    groups: defaultdict[Hashable, list[Fault]] = defaultdict(list)
    for fault in faults:
        node = fault.node
        is_alike = fault.rule != "broken-image" and bool(node.classes or fault.other)
        by: Hashable = (
            fault.other if fault.rule == "covered-control" else (node.tag, node.stable_classes)
        )
        if fault.rule == "overlapping-text" and fault.other:
            by = fault.other.tag, fault.other.stable_classes
        if fault.rule == "invisible-text":
            is_alike, by = True, node.looks.get("color")
        groups[fault.rule, by if is_alike else fault.message].append(fault)
    return list(groups.values())


def as_finding(state: PageState, group: Sequence[Fault], source: Source | None = None) -> Finding:
    fault = group[0]
    return Finding(
        rule=fault.rule,
        impact=fault.impact,
        message=fault.message + (f"; {len(group) - 1} more like it" if group[1:] else ""),
        element=None if fault.rule == "blank-page" else as_element(state, fault.node),
        source=source,
        fix=fault.fix,
    )


async def as_findings(
    reading: Reading, faults: Sequence[Fault], causes: Sequence[Cause], *, with_refs: bool
) -> list[Finding]:
    """The source of one that an edit brought about is that edit."""
    groups = folded(faults)
    firsts = [group[0] for group in groups]
    sources = {harm: cause.source for cause in causes for harm in cause.harms if cause.source}
    unsourced = [f for f in firsts[:_MOST_SOURCED] if f not in sources and f.rule != "blank-page"]
    asked = [(fault, name) for fault in unsourced for name in fault.suspects]
    chains = await StyleOrigins(reading).winning([(f.other or f.node, name) for f, name in asked])
    for (fault, _), chain in zip(asked, chains, strict=True):
        if chain and chain[0].source and chain[0].declaration.value not in ("0", "auto", "100%"):
            sources.setdefault(fault, chain[0].source)
    rest = [fault for fault in unsourced if fault not in sources]
    wanted = [Wanted(fault.other or fault.node) for fault in rest]
    written = await MarkupOrigins(reading, set()).find(wanted)
    sources |= {fault: source for fault, source in zip(rest, written, strict=True) if source}
    described = await reading.describe([fault.node for fault in firsts[:50]], with_refs=with_refs)
    findings = [as_finding(reading.state, group, sources.get(group[0])) for group in groups]
    for finding, fault in zip(findings, firsts, strict=True):
        if finding.element:
            finding.element = finding.element.model_copy(update=described.get(fault.node, {}))
    return findings

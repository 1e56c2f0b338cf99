"""The rules that go by how much an entry point demands of its caller, and how they add to the other access rules."""

from ....codebase.web.application import Application
from ...core.results import CONFIDENT, Finding
from .entries import Entry, entries
from .ineffective import misplaced, without_effect
from .privileges import self_granted
from .weaker import weaker


def with_rights(application: Application, others: list[Finding]) -> list[Finding]:
    """A handler keeps one finding. A guard without effect says most, then a sure finding of the other rules."""
    own, kept = entries(application), list(others)
    judged: set[Entry] = set()
    for is_first, found in ((True, misplaced(own)), (False, weaker(own)), (False, self_granted(own))):
        for entry, finding in found:
            rivals = [other for other in kept if _is_about(other, entry)]
            is_said = not is_first and any(rival.confidence >= min(CONFIDENT, finding.confidence) for rival in rivals)
            if entry not in judged and not is_said:
                judged.add(entry)
                kept = [*(other for other in kept if other not in rivals), finding]
    return [*kept, *without_effect(application, own)]


def _is_about(finding: Finding, entry: Entry) -> bool:
    handler = entry.handler
    is_inside = finding.path == entry.path and entry.line <= finding.line <= entry.end
    return is_inside or (finding.path, finding.line) == (handler.path, handler.line)

"""Guards and checks that are there, and have no effect."""

from collections.abc import Iterator

from ....codebase.web.application import Application
from ....codebase.web.clearance.ineffective import Flaw, Ineffective, IneffectiveChecks
from ....codebase.web.guards import AppliedGuard
from ....config.wording import code
from ...core.results import Finding
from .entries import Entry
from .rules import MISSING_AUTHORIZATION

_SURE = 0.8
# What is wrong, and what mends it.
_TOLD: dict[Flaw, tuple[str, str]] = {
    "goes on": (
        "{} does not end the request, so the code after it runs for a caller who was refused.",
        "Return or raise there.",
    ),
    "unused": ("The answer of {} is not used, so it refuses nobody.", "Refuse the caller when the answer is no."),
    "not awaited": ("{} is not awaited, so the test sees a promise, which is always true.", "Await it."),
}


def misplaced(entries: list[Entry]) -> Iterator[tuple[Entry, Finding]]:
    for entry in entries:
        for layer in entry.application.guards.misplaced(entry.route)[:1]:
            name, place = code(layer.name), entry.application.program.evidence(layer.path, layer.line)
            if layer.path == entry.route.path and layer.line < entry.route.route.line and not entry.route.view:
                message = f"is not guarded by {name}, which stands above the route's decorator and so never runs."
                fix = f"Move {name} below the route's decorator."
            else:
                message = f"is not guarded by {name}, which follows the view among the class's bases and so never runs."
                fix = f"Put {name} first among the bases."
            finding = entry.finding(MISSING_AUTHORIZATION, message, _SURE, fix, more=(place,))
            finding.cause = f"misplaced {layer.name}"
            yield entry, finding


def without_effect(application: Application, entries: list[Entry]) -> Iterator[Finding]:
    """In handlers, and in the middleware and decorators that the repository puts before them."""
    spans = {(entry.path, entry.line, entry.end) for entry in entries}
    for layer in {layer for entry in entries for layer in application.guards.layers_of(entry.route)}:
        if found := application.guards.definition(AppliedGuard(layer.path, layer.line, layer.name, "", True)):
            spans.add((found.path, found.symbol.line, found.symbol.end))
    flaws: dict[tuple[str, Ineffective], None] = {}
    for path, first, last in sorted(spans):
        flaws.update(((path, one), None) for one in IneffectiveChecks(application.program, path).between(first, last))
    for path, one in flaws:
        message, fix = _TOLD[one.flaw]
        place = application.program.evidence(path, one.line)
        yield MISSING_AUTHORIZATION.found(place, "", message.format(code(one.text)), _SURE, [place], fix)

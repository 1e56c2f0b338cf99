"""From writes and readings to findings."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax.lookup import lookup
from ....codebase.web.application import Applications
from ....codebase.web.handlers import READING_METHODS
from ....codebase.web.models import Models
from ....config.wording import code
from ...core.results import CONFIDENT, Finding
from .. import rules
from ..rules import UNSURE
from ..tracing import Flow
from .doubts import Doubts
from .forms import Form, Forms
from .marks import IN_LINK, IN_MARKUP
from .matching import Match, Matching
from .readings import Reading, Readings
from .records import Records
from .table import Table
from .vocabulary import vocabulary
from .writes import FLASH, TOKEN, Write

_LIKELY = 0.6
_PLACES = {
    rules.HTML: "unescaped HTML",
    rules.REDIRECT: "the start of a link, where it may be a `javascript:` address",
    rules.CODE: "a template's source",
    rules.HOST: "the host of an outgoing request",
    rules.SHELL: "a command line",
    rules.PATH: "a file's path",
    rules.SQL: "SQL text",
}
_FIXES = {
    rules.HTML: "Escape it here. If it is meant to hold markup, pass it through an HTML sanitiser.",
    rules.REDIRECT: "Accept only `http` and `https` addresses where it is stored, and test for them here.",
    rules.CODE: "Render it in the engine's sandbox, or keep the template fixed and pass the text as a variable.",
    rules.HOST: "Refuse private addresses as the connection is made, and where the address is stored.",
    rules.SHELL: "Quote it for the shell, or run a fixed program with its arguments as a list.",
}
# The fields that are text by their names, for a client whose server is elsewhere.
_TEXT_FIELD = re.compile(r"(?i)\.(\w*(?:name|title|subject|description|comment|note|email))\b")


class _Joined(NamedTuple):
    # With the trace of both halves.
    flow: Flow
    hazard: str
    # The sentence's subject, and what one edit at the write would mend.
    what: str
    cause: str


def stored_findings(
    codebase: Codebase, paths: list[str], writes: Iterable[Write], applications: Applications
) -> list[Finding]:
    """`writes` are those that were noted while input was followed through `paths`."""
    traced, declared = list(writes), list(Forms(codebase, paths, applications).writes())
    joined = list(_with_writes(codebase, paths, traced, declared)) if traced or declared else []
    if all(endpoint.route.method in READING_METHODS for endpoint in applications.endpoints):
        joined += _without_server(codebase, paths)
    kept: dict[tuple[str, Step], _Joined] = {}
    for one in sorted(joined, key=lambda one: (-one.flow.confidence, len(one.flow.trace), one)):
        kept.setdefault((one.flow.rule, one.flow.at), one)
    return [_finding(codebase, one) for _, one in sorted(kept.items())]


def combined(direct: list[Finding], stored: list[Finding]) -> list[Finding]:
    """One finding for each weakness on a line. Input that gets there within its own request is the plainer fault."""
    places = {(finding.path, finding.line, finding.cwe): finding.confidence for finding in direct}
    added = {
        place: finding
        for finding in stored
        if places.get(place := (finding.path, finding.line, finding.cwe), 0) < min(finding.confidence, CONFIDENT)
    }
    return [*(own for own in direct if (own.path, own.line, own.cwe) not in added), *added.values()]


def _with_writes(
    codebase: Codebase, paths: list[str], traced: list[Write], declared: list[tuple[Form, Write]]
) -> Iterator[_Joined]:
    records = Records(codebase, Models(codebase, paths))
    table = Table(codebase, records, traced, declared)
    families = Counter(family_of(written.write.trace[0].path) for own in table.fields.values() for written in own)
    if not families:
        return
    family = families.most_common(1)[0][0]
    words = vocabulary(codebase.packs, family)
    readings = Readings(codebase, paths, family, frozenset(table.fields) | words.profile_fields, table.path_fields)
    matching, doubts = Matching(codebase, records, table), Doubts(codebase, paths)

    def weighed(reading: Reading) -> Reading:
        return reading._replace(flow=reading.flow._replace(confidence=UNSURE)) if doubts.about(reading) else reading

    for reading in dict.fromkeys(readings.all):
        if match := matching.write_of(reading):
            yield _joined(weighed(reading), match, readings.flashes)
        elif squashed(reading.field) in words.profile_fields:
            names = [reading.owner, *(kind.symbol.name for kind in matching.record_of(reading).kinds)]
            if words.is_a("profile", *(f"{name}.{reading.field}" for name in names)):
                what = f"The claim {code(reading.field)}, which a user has stored at the identity provider,"
                yield _alone(weighed(reading), what)


def _without_server(codebase: Codebase, paths: list[str]) -> Iterator[_Joined]:
    """A client shows no writes. Where it puts tags around a text of an API's, it has still forgotten to escape it."""
    clients = [
        path
        for path in paths
        if any(
            vocabulary(codebase.packs, family_of(path)).is_a("fetches", use.name) for use in codebase.facts(path).uses
        )
    ]
    fields = frozenset(squashed(name) for path in clients for name in _TEXT_FIELD.findall(codebase.text(path)))
    if fields:
        for reading in Readings(codebase, clients, family_of(clients[0]), fields).all:
            if reading.hazard == rules.HTML and IN_MARKUP in reading.marks and reading.flow.at.path in clients:
                yield _alone(reading, f"The field {code(reading.field)}, which is stored behind an API,")


def _alone(reading: Reading, what: str) -> _Joined:
    """A reading whose write is not in the repository."""
    flow = reading.flow._replace(confidence=min(reading.flow.confidence, _LIKELY))
    return _Joined(flow, reading.hazard, what, f"stored {reading.field}")


def _joined(reading: Reading, match: Match, flashes: dict[str, Step]) -> _Joined:
    written, flow = match.written, reading.flow
    write, models = written.write, sorted(model.name for model in written.record.models)
    name = code(f"{models[0]}.{write.field}" if len(models) == 1 else write.field)
    stored_in = {FLASH: "a flash message", TOKEN: f"{name} of a signed token"}.get(written.carrier, name)
    shown = () if reading.flash is None else (flashes[reading.flash],)
    confidence = min(flow.confidence, match.confidence)
    flow = flow._replace(trace=(*write.trace, *flow.trace, *shown), confidence=confidence)
    what = f"Input from {code(write.origin)} is stored in {stored_in}, and later"
    return _Joined(flow, reading.hazard, what, f"stored {stored_in}{' link' if IN_LINK in reading.marks else ''}")


def _finding(codebase: Codebase, joined: _Joined) -> Finding:
    flow, rule = joined.flow, rules.FAULTS[joined.flow.rule].rule
    trace = [place for place in (codebase.evidence(*step) for step in flow.trace) if place.quote]
    message, fix = f"{joined.what} reaches {_PLACES[joined.hazard]}.", _FIXES.get(joined.hazard, "")
    finding = rule.found(codebase.evidence(*flow.at), flow.called, message, flow.confidence, trace, fix)
    # Where one function builds markup of several fields, that function is what has to change.
    function = lookup(codebase, flow.at.path).symbol_at(flow.at.line)
    cause = f"stored in {flow.at.path}:{function.line}" if function and joined.hazard == rules.HTML else joined.cause
    return finding.model_copy(update={"cause": cause})

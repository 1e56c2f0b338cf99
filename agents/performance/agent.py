"""Running all of Performance's checks on some files."""

from collections import defaultdict
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.dataflow.cross_file import CrossFile
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.syntax.extract import FACTS
from ...codebase.syntax.lookup import lookup
from ...codebase.web.models import DECLARED, Models
from ...config.wording import code
from ..core import approaches
from ..core.findings import opposition
from ..core.focus import is_within
from ..core.identity import identified
from ..core.request import Request
from ..core.results import CONFIDENT, Finding, Observation, Report
from . import rules, waste
from .queries_in_loops import QueriesInLoops
from .reach import Reach
from .rows import findings as rows
from .rows.tracing import traced

# What it needs of each file.
ANALYSES = (FACTS, DECLARED, waste.WASTE)
_UNSURE = (rules.POSSIBLE, rules.PLAUSIBLE)
_PER_ROW = frozenset({rules.QUERY_IN_LOOP.id, rules.LAZY.id, rules.DEFEATED.id})


class Examination(NamedTuple):
    # Those of low confidence too.
    findings: list[Finding]
    gave_up: list[Observation]


def examine(codebase: Codebase, paths: list[str], among: list[str] | None = None) -> Examination:
    """`among` are the files that hold the models, the helpers and the routes, when those are more than `paths`."""
    among = among or paths
    models = Models(codebase, among)
    results = traced(CrossFile(codebase), models, among)
    accesses = [access for result in results for access in result.accesses]
    understood = {access.at for access in accesses if access.kind not in ("explicit", "call")}
    in_loops = QueriesInLoops(codebase, models, understood)
    found = [finding for path in paths for finding in in_loops.findings(path)]
    # Where a loop's own file does not show that it is long, the row analysis may know where its rows come from.
    unsure = [finding for finding in found if finding.confidence in _UNSURE]
    found = [finding for finding in found if finding.confidence not in _UNSURE]
    of_rows = list(rows.findings(codebase, models, in_loops, accesses, found))
    covered = {step.place for finding in of_rows if finding.rule == rules.QUERY_IN_LOOP.id for step in finding.trace}
    found += [finding for finding in unsure if finding.evidence.place not in covered]
    found += [*of_rows, *waste.findings(codebase, paths)]
    own, reach = set(paths), Reach(codebase, among)
    kept = [finding for finding in found if own.intersection(step.path for step in (finding.evidence, *finding.trace))]
    gaps = sorted({gap for result in results for gap in result.gaps if gap[0].path in own})
    places = [(codebase.evidence(*at), reason) for at, reason in gaps]
    return Examination(
        list(map(reach.ranked, kept)),
        [
            Observation(text=f"Rows are not followed to their end from {code(at.place)}: {why}.", evidence=[at])
            for at, why in places
            if at.quote
        ],
    )


def performance(request: Request, codebase: Codebase) -> Report:
    paths = request.examined(codebase)
    families = set(map(family_of, paths))
    same_family = sorted({*paths, *(path for path in codebase.paths("source") if family_of(path) in families)})
    codebase.prepare([path for path in same_family if family_of(path)], ANALYSES)
    found, gave_up = examine(codebase, paths, [path for path in same_family if family_of(path)])
    findings = identified((finding for finding in found if finding.confidence >= CONFIDENT), codebase).reported
    if request.focus.task.intent != "review":
        # Waste elsewhere in a long file is real, but has nothing to do with this task.
        spans = defaultdict(list, request.focus.spans())
        for path, line in request.leads:
            if (around := lookup(codebase, path).symbol_at(line)) and around.kind != "class":
                spans[path].append((around.line, around.end))

        def is_in_focus(at: Evidence) -> bool:
            return is_within(spans, at.path, at.line)

        findings = [finding for finding in findings if any(map(is_in_focus, (finding.evidence, *finding.trace)))]
        gave_up = [gap for gap in gave_up if all(map(is_in_focus, gap.evidence))]
    reads = [finding for finding in findings if finding.rule in _PER_ROW]
    stances = opposition(codebase, reads, approaches.RELATED_ROWS, approaches.PER_ITEM, approaches.BATCHED)
    return Report(findings=findings, observations=gave_up, stances=list(stances), examined=paths)

"""From flows to findings."""

from collections.abc import Iterator

from ...codebase.analysis import Analysis, Tree
from ...codebase.codebase import Codebase
from ...codebase.languages import family_of
from .. import approaches
from ..findings import opposition
from ..identity import identified
from ..request import Request
from ..results import Finding, Report
from ..wording import code
from . import catalogue
from .flow import Flow, find_flows

_RULES = {rule.id: rule for rule in catalogue.RULES}


def security(request: Request, codebase: Codebase) -> Report:
    paths = [path for path in request.examined(codebase) if family_of(path) in catalogue.PROFILES]
    findings = identified((found for path in paths for found in scan(codebase, path)), codebase).reported
    in_sql = [finding for finding in findings if finding.cwe == catalogue.SQL_INJECTION.cwe]
    stances = opposition(codebase, in_sql, approaches.DATA_ACCESS, approaches.SPLICED_SQL, approaches.BOUND_SQL)
    return Report(findings=findings, stances=list(stances), examined=paths)


def scan(codebase: Codebase, path: str) -> Iterator[Finding]:
    for flow in codebase.result(FLOWS, path):
        rule = _RULES[flow.rule]
        if rule in catalogue.DESTINATIONS:
            message = f"Request input from {code(flow.origin)} reaches {catalogue.DESTINATIONS[rule]}."
        else:
            message = f"The parameter {code(flow.origin)} is written between quotes in SQL text, unescaped."
        trace = [codebase.evidence(path, line) for line in (*flow.lines, flow.line)]
        yield rule.found(trace[-1], flow.called, message, flow.confidence, trace)


def _flows(tree: Tree) -> list[Flow]:
    profile = catalogue.PROFILES.get(tree.family)
    try:
        return find_flows(tree.root, profile) if profile else []
    except RecursionError:
        # Extracting facts recurses at least as deeply, so the file is already listed as parsed only in part.
        return []


FLOWS = Analysis("flows", list[Flow], _flows, ("agents", "codebase", "config"))

"""From flows to findings."""

from collections.abc import Iterator

from pydantic import TypeAdapter

from ...cache.keys import key
from ...codebase.codebase import Codebase
from ...codebase.extract import is_minified
from ...codebase.languages import family_of, language_of
from ...config.version import fingerprint
from .. import approaches
from ..findings import identified, opposition
from ..request import Request
from ..results import Finding, Report
from ..wording import code
from . import catalogue
from .flow import Flow, find_flows

_FLOWS = TypeAdapter(list[Flow])
_RULES = {rule.id: rule for rule in (*catalogue.DESTINATIONS, catalogue.SQL_QUOTED_VALUE)}


def security(request: Request, codebase: Codebase) -> Report:
    paths = [path for path in request.examined(codebase) if family_of(path) in catalogue.PROFILES]
    findings = identified(found for path in paths for found in scan(codebase, path))
    in_sql = [finding for finding in findings if finding.cwe == catalogue.SQL_INJECTION.cwe]
    stances = opposition(codebase, in_sql, approaches.DATA_ACCESS, approaches.SPLICED_SQL, approaches.BOUND_SQL)
    return Report(findings=findings, stances=list(stances), examined=paths)


def scan(codebase: Codebase, path: str) -> Iterator[Finding]:
    for flow in _flows(codebase, path):
        rule = _RULES[flow.rule]
        if rule in catalogue.DESTINATIONS:
            message = f"Request input from {code(flow.origin)} reaches {catalogue.DESTINATIONS[rule]}."
        else:
            message = f"The parameter {code(flow.origin)} is written between quotes in SQL text, unescaped."
        trace = [codebase.evidence(path, line) for line in (*flow.lines, flow.line)]
        yield rule.found(trace[-1], message, flow.confidence, trace)


def _flows(codebase: Codebase, path: str) -> list[Flow]:
    language, profile = language_of(path), catalogue.PROFILES.get(family_of(path))
    if language is None or profile is None:
        return []
    version = fingerprint("agents", "codebase", "config")
    flows_key = key("flows", hash=codebase.files[path], grammar=language.suffixes, version=version)
    flows = codebase.caches.facts.get(flows_key, _FLOWS)
    if flows is None:
        text = codebase.text(path)
        try:
            flows = [] if is_minified(text) else find_flows(language.lower(text)[0], profile)
        except RecursionError:
            # Extracting facts recurses at least as deeply, so the file is already listed as parsed only in part.
            flows = []
        if path not in codebase.changed:
            codebase.caches.facts.put(flows_key, flows, _FLOWS)
    return flows

"""Wasted memory, work and waiting that one file shows by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.libraries.costs import costs
from ....codebase.libraries.file_names import FileNames
from ....codebase.libraries.loading import Packs
from ....codebase.syntax.analysis import Analysis, Tree
from ....codebase.web.frameworks import frameworks
from ...core.results import Finding
from ..rules import BLOCKING, RULES
from . import algorithms, blocking, caches, overfetching, regexes, repeated_setup, serial_requests
from .diagnostics import Diagnostic
from .exemptions import Exemptions, exemptions
from .file_index import FileIndex
from .loops import LoopCall, LoopSummary, loop_summaries
from .sizes import Growth, Size

__all__ = ["WASTE", "Growth", "LoopCall", "LoopSummary", "Size", "findings"]

_CHECKS = tuple(
    module.check for module in (overfetching, caches, algorithms, regexes, blocking, serial_requests, repeated_setup)
)
_RULE_NAMED = {rule.id: rule for rule in RULES}


class Waste(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()
    loops: tuple[LoopSummary, ...] = ()
    exemptions: Exemptions = Exemptions()


def _waste(tree: Tree, packs: Packs) -> Waste:
    known = costs(packs, tree.family)
    # Without a language's own words for lists, too little of its code would be understood.
    checks = _CHECKS if known.searches else ()
    file = FileIndex(tree.root, known, FileNames(tree, packs), frameworks(packs, tree.family))
    diagnostics = sorted(
        (diagnostic for check in checks for diagnostic in check(file)),
        key=lambda diagnostic: diagnostic.confidence,
    )
    surest = {(diagnostic.line, diagnostic.rule): diagnostic for diagnostic in diagnostics}
    return Waste(tuple(surest[place] for place in sorted(surest)), tuple(loop_summaries(file)), exemptions(file))


WASTE = Analysis("waste", Waste, _waste, layers=("agents", "codebase", "config"), takes_packs=True)


def findings(codebase: Codebase, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        for diagnostic in codebase.result(WASTE, path).diagnostics:
            place, *trace = (codebase.evidence(path, line) for line in (diagnostic.line, *diagnostic.trace))
            finding = _RULE_NAMED[diagnostic.rule].found(
                place, diagnostic.called, diagnostic.message, diagnostic.confidence, trace, diagnostic.fix
            )
            yield finding.model_copy(update={"cause": _cause(finding)})


def _cause(finding: Finding) -> str:
    """All uses of one blocking call have one remedy. Of other findings, only copies belong together."""
    if finding.rule == BLOCKING.id:
        return finding.trace[-1].quote.strip() if len(finding.trace) > 2 else finding.called
    return " ".join(step.quote.strip() for step in finding.trace)

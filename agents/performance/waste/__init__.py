"""Wasted memory, work and waiting that one file shows by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.syntax.analysis import Analysis, Tree
from ...core.results import Finding
from ..rules import RULES
from . import algorithms, blocking, caches, loads, patterns, serial, setups
from .dialects import DIALECTS
from .loops import Turn, spared, turns
from .sites import File
from .sizes import Growth
from .spots import Spot

__all__ = ["WASTE", "Growth", "Turn", "findings"]

_CHECKS = tuple(each.spots for each in (loads, caches, algorithms, patterns, blocking, serial, setups))
_RULE_NAMED = {rule.id: rule for rule in RULES}


class Waste(NamedTuple):
    spots: tuple[Spot, ...] = ()
    turns: tuple[Turn, ...] = ()
    spared: frozenset[int] = frozenset()


def _waste(tree: Tree) -> Waste:
    if tree.family not in DIALECTS:
        return Waste()
    try:
        file = File(tree.root, DIALECTS[tree.family])
        spots = sorted((spot for check in _CHECKS for spot in check(file)), key=lambda spot: spot.confidence)
        surest = {(spot.line, spot.rule): spot for spot in spots}
        return Waste(tuple(surest[place] for place in sorted(surest)), tuple(turns(file)), frozenset(spared(file)))
    except RecursionError:
        # Extracting facts recurses at least as deeply, so the file is already listed as parsed only in part.
        return Waste()


WASTE = Analysis("waste", Waste, _waste, layers=("agents", "codebase", "config"))


def findings(codebase: Codebase, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        for spot in codebase.result(WASTE, path).spots:
            place, *trace = (codebase.evidence(path, line) for line in (spot.line, *spot.trace))
            yield _RULE_NAMED[spot.rule].found(place, spot.called, spot.message, spot.confidence, trace, spot.fix)

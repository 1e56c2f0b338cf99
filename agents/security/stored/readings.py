"""Finding the readings: templates first, then the code around sinks, then its callers. Each file's walk is cached."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from pydantic import TypeAdapter

from ....cache.keys import content_hash
from ....codebase.codebase import Codebase
from ....codebase.dataflow.cross_file import Linked, View, shared_cross_file
from ....codebase.dataflow.frames import Closure, Hit
from ....codebase.dataflow.summaries import is_stand_in
from ....codebase.dataflow.values import DOUBTED, Step, Taint
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax.templates.intrinsics import PRINT_RAW
from .. import rules
from ..knowledge import Knowledge, knowledge
from ..tracing import Flow, flow_of
from .helpers import helpers_in
from .marks import IN_LINK, IN_MARKUP, MEMBER, is_probe, position_of
from .policy import Passer, SkimmingPolicy, Stock, StoredPolicy
from .starts import RULES, Lines, Starts, is_client
from .writes import FLASH

# How many calls may lie between the function that reads a field and the one with the sink.
_ROUNDS = 3
# A call that only asks about a path.
_ASKS = re.compile(r"(?i)exists|^is_?file|^stat")


class Reading(NamedTuple):
    """Plain data, so that it can be cached. Its flow's origin is the chain that was read."""

    flow: Flow
    # Those of `marks` that its taint bears.
    marks: tuple[str, ...] = ()
    # The key of the flash message that takes it to a template, if one does.
    flash: str | None = None

    @property
    def owner(self) -> str:
        return FLASH if self.flow.origin.startswith(FLASH) else self.flow.origin.rpartition(".")[0]

    @property
    def field(self) -> str:
        return self.flow.origin[len(self.owner) + 1 :]

    @property
    def hazard(self) -> str:
        return rules.REDIRECT if IN_LINK in self.marks else rules.FAULTS[self.flow.rule].hazard


class _Walked(NamedTuple):
    readings: tuple[Reading, ...] = ()
    passers: tuple[Passer, ...] = ()


_WALKED = TypeAdapter(_Walked)


class Readings:
    def __init__(
        self,
        codebase: Codebase,
        paths: list[str],
        family: str,
        fields: frozenset[str],
        path_fields: frozenset[str] = frozenset(),
    ) -> None:
        """`family` is that of the code which renders the templates."""
        self._codebase, self._family, self._starts = codebase, family, Starts(codebase, paths, fields)
        self._stock = Stock(fields, path_fields, self._starts.getters(), helpers_in(codebase, paths))
        self._digest = content_hash(
            ascii((sorted(fields), sorted(path_fields), self._stock.getters, self._stock.helpers)).encode()
        )
        self.all: list[Reading] = []
        # Where a template prints the flash messages of each key raw.
        self.flashes: dict[str, Step] = {}
        self._walk_code(self._walk_templates())

    def _walk_templates(self) -> set[str]:
        """Return those that print a variable raw, which their views may fill with a field."""
        sinks = self._starts.sinks
        helpers = {name for name, helper in self._stock.helpers.items() if helper.is_raw or helper.path in sinks}
        pages = self._starts.pages(helpers)
        passers = {path for path, _ in self._walk({path: set() for path in pages})}
        includers = set(self._starts.includers(passers)).difference(pages)
        self._walk({path: set() for path in sorted(includers)})
        for reading in self.all:
            if reading.owner == FLASH:
                self.flashes.setdefault(reading.field, reading.flow.at)
        return passers

    def _walk_code(self, templates: set[str]) -> None:
        self._stock = self._stock._replace(flashes=frozenset(self.flashes))
        flashes = self._starts.flashes() if self.flashes else {}
        starts = _merged([self._starts.sinks, flashes, self._starts.renderers(templates)])
        known = self._walk(starts)
        fresh = set(known)
        for _ in range(_ROUNDS):
            self._stock = self._stock._replace(passers=tuple(sorted({passer for _, passer in known})))
            callers = self._starts.callers({(path, passer.name) for path, passer in fresh}) if fresh else {}
            fresh = self._walk(callers) - known
            known |= fresh

    def _walk(self, starts: Lines) -> set[tuple[str, Passer]]:
        """Return the passers, each with its file."""
        jobs = [self._job(path, sorted(lines)) for path, lines in starts.items()]
        results = shared_cross_file(self._codebase).results(jobs)
        self.all += [reading for result in results for reading in result.readings]
        return {(job.path, own) for job, result in zip(jobs, results, strict=True) for own in result.passers}

    def _job(self, path: str, lines: list[int]) -> Linked[_Walked]:
        stock, is_template = self._stock, role_of(path) == "template"
        family = self._family if is_template else family_of(path)

        def work(view: View) -> _Walked:
            known = knowledge(view.packs, family)
            return _walked(
                _in_template(path, known, view, stock) if is_template else _in_code(path, lines, known, view, stock)
            )

        inputs = ("stored", self._digest, family, lines, stock.passers, sorted(stock.flashes))
        return Linked(path, work, _WALKED, inputs)


def _in_template(path: str, known: Knowledge, view: View, stock: Stock) -> list[Hit]:
    renderer = StoredPolicy(known, view, stock).renderer
    hits = list(renderer.alone(path))
    return [hit for hit in hits if hit.taint and hit.taint.origin not in renderer.escaped]


def _in_code(path: str, lines: list[int], known: Knowledge, view: View, stock: Stock) -> list[Hit]:
    root = view.root(path)
    if known.raw_attribute(path):
        policy = StoredPolicy(known, view, stock)
        return [*policy.walker.walk(path, root), *policy.renderer.markup(policy.walker.linker.modules[path])]
    skimmed = list(SkimmingPolicy(known, view, stock).walker.walk(path, root, partial(_holds_one_of, lines)))
    taints = [hit.taint for hit in skimmed if hit.taint and _may_count(hit, hit.taint, stock)]
    reads = [step.line for taint in taints for step in taint.steps if step.path == path]
    probed = [hit for hit in skimmed if hit.taint and is_probe(hit.taint)]
    if not reads:
        return probed
    policy = StoredPolicy(known, view, stock, set(map(_field_of, taints)) & stock.getters.keys())
    return [*probed, *policy.walker.walk(path, root, partial(_holds_one_of, reads))]


def _field_of(taint: Taint) -> str:
    return squashed(taint.origin.rpartition(".")[2])


def _may_count(hit: Hit, taint: Taint, stock: Stock) -> bool:
    if hit.rule not in RULES or is_probe(taint):
        return False
    return hit.hazard != rules.PATH or _field_of(taint) in stock.path_fields


def _holds_one_of(lines: list[int], closure: Closure) -> bool:
    return any(closure.node.line <= line <= closure.node.end for line in lines)


def _walked(hits: Iterable[Hit]) -> _Walked:
    readings, passers = dict[Reading, None](), set[Passer]()
    for hit in hits:
        if hit.rule not in RULES or hit.taint is None or is_stand_in(hit.taint):
            continue
        if hit.rule != rules.XSS.rule.id and (is_client(hit.at.path) or _ASKS.search(hit.called)):
            continue
        if is_probe(hit.taint):
            # Whatever a query's function is given seems to reach its text, which it builds of many parts.
            if DOUBTED not in hit.taint.safe and hit.hazard != rules.SQL:
                passers.add(Passer(hit.taint.origin, position_of(hit.taint), hit.rule))
        elif "." in hit.taint.origin:
            marks = tuple(sorted(hit.taint.safe & {IN_LINK, IN_MARKUP, MEMBER}))
            flow = flow_of(hit._replace(called="") if hit.called in (FLASH, PRINT_RAW) else hit)
            readings[Reading(flow, marks, hit.subject if hit.called == FLASH else None)] = None
    return _Walked(tuple(readings), tuple(sorted(passers)))


def _merged(groups: Iterable[Lines]) -> Lines:
    merged = defaultdict[str, set[int]](set)
    for group in groups:
        for path, lines in group.items():
            merged[path] |= lines
    return merged

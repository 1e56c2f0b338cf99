"""Queries that are written in a loop, or in a function that a loop calls."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.libraries import queries
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.web.models import DJANGO, ELOQUENT, PRISMA, SQLALCHEMY, Model, Models
from ...config.wording import code
from ..core.results import Finding
from . import rules
from .waste import WASTE, Growth, LoopSummary

_DEEPEST = 4
_CHAIN_LINES = 6
_WRITES = frozenset("update delete insert increment decrement forceDelete upsert detach".split())
_SENDS = re.compile(r"(?i)^_?(send|notify|dispatch|publish|sleep|broadcast|delay$|apply_async)")
_FIXES = {
    DJANGO: "Load the rows before the loop, with `prefetch_related()`, `in_bulk()` or an `__in` filter.",
    SQLALCHEMY: "Load the rows before the loop, with `selectinload()` or an `in_()` filter.",
    ELOQUENT: "Load the rows before the loop, with `with()` or `whereIn()`.",
    PRISMA: "Load the rows before the loop, with `include` or an `in` filter.",
}
_SQL_FIX = "Fetch the rows of all items in one statement, with `IN (...)` or a join, and look them up by key."


class QueryPath(NamedTuple):
    query: Use
    # From the called function down to the query.
    steps: tuple[Step, ...]


class QueriesInLoops:
    def __init__(self, codebase: Codebase, models: Models, understood: set[Step]) -> None:
        """At the `understood` places, following the rows has shown what a relation does."""
        self._codebase, self._calls, self._models, self._understood = codebase, codebase.calls, models, understood
        self._readings: dict[tuple[Definition, int], QueryPath | None] = {}
        self._changing: dict[tuple[Definition, int], bool] = {}

    def findings(self, path: str) -> Iterator[Finding]:
        """Report the first query of each loop. The rest of that loop is mended with it."""
        turns = {each.line: each for each in self._codebase.result(WASTE, path).loops}
        reported: set[tuple[int, str]] = set()
        for use in self._codebase.facts(path).uses:
            turn = turns.get(use.loop) or LoopSummary(use.loop)
            if not use.loop or use.kind != "call" or not turn.growth:
                continue
            kind, reading = self._kind(path, use), QueryPath(use, ())
            if kind is None and (inside := self._called(path, use, _DEEPEST)):
                kind, reading = "read", inside
            if kind and (use.loop, kind) not in reported:
                reported.add((use.loop, kind))
                yield self._finding(path, use, turn, reading, is_write=kind == "write")

    def writes_or_memoises(self, steps: list[Step]) -> bool:
        """Whether the functions on the way to a query also write, or keep what they read."""
        symbols = ((each.path, self._codebase.facts(each.path).symbol_at(each.line)) for each in steps)
        functions = [Definition(path, symbol) for path, symbol in symbols if symbol and symbol.kind != "class"]
        return self._is_spared(steps[-1]) or any(self._changes(each, _DEEPEST) for each in functions)

    def has_costlier_work(self, loop: Step, steps: Sequence[Step] = ()) -> bool:
        """Whether each turn also sends something or calls code that writes, beside which one read counts for little."""
        inside = self._in_loop(loop)
        entered = (self._codebase.facts(at.path).symbol_at(at.line) for at in steps if at.path != loop.path)
        if any(each and each.name in ("save", "delete") for each in entered):
            return True
        conditional = self._summary(loop).conditional_lines
        always = (use for use in inside if use.line not in conditional)
        called = (function for use in always for function in self._calls.called(loop.path, use))
        return any(_SENDS.match(each.last) for each in inside) or any(self._changes(e, _DEEPEST) for e in called)

    def _summary(self, loop: Step) -> LoopSummary:
        summaries = self._codebase.result(WASTE, loop.path).loops if family_of(loop.path) else ()
        return next((summary for summary in summaries if summary.line == loop.line), LoopSummary(loop.line))

    def _in_loop(self, loop: Step) -> list[Use]:
        uses = [each for each in self._codebase.facts(loop.path).uses if each.loop and each.kind == "call"]
        last = max((each.line for each in uses if each.loop == loop.line), default=loop.line)
        return [each for each in uses if each.loop == loop.line or loop.line < each.loop <= last]

    def _is_spared(self, at: Step) -> bool:
        return bool(family_of(at.path)) and at.line in self._codebase.result(WASTE, at.path).exempt_lines

    def _kind(self, path: str, use: Use) -> str | None:
        kind = queries.query_kind(use, family_of(path))
        if kind != "read":
            return kind
        # `where(...)` reads nothing when the chain goes on to `update()` or `delete()`.
        chain = (each for each in self._codebase.facts(path).uses if each.name.startswith(f"{use.name}()."))
        if any(each.last in _WRITES and 0 <= each.line - use.line <= _CHAIN_LINES for each in chain):
            return "write"
        at = Step(path, use.line)
        return "" if at in self._understood or self._is_spared(at) else kind

    def _called(self, path: str, use: Use, depth: int) -> QueryPath | None:
        if not depth or queries.CHANGES_OR_CACHES.search(use.name) or self._is_spared(Step(path, use.line)):
            return None
        return next(
            filter(None, (self._only_reading(function, depth) for function in self._calls.called(path, use))), None
        )

    def _only_reading(self, function: Definition, depth: int) -> QueryPath | None:
        if (function, depth) not in self._readings:
            reading = self._reading(function, depth)
            self._readings[function, depth] = reading if reading and not self._changes(function, depth) else None
        return self._readings[function, depth]

    def _reading(self, function: Definition, depth: int) -> QueryPath | None:
        path, start = function[0], Step(function[0], function[1].line)
        body = [each for each in self._calls.uses_in(function) if each.kind == "call"]
        if own := next((each for each in body if self._kind(path, each) == "read"), None):
            return QueryPath(own, (start, Step(path, own.line)))
        for use in body:
            if inner := self._called(path, use, depth - 1):
                return QueryPath(inner.query, (Step(path, use.line), *inner.steps))
        return None

    def _changes(self, function: Definition, depth: int) -> bool:
        if (function, depth) not in self._changing:
            body = self._calls.uses_in(function)
            own = any(
                each.writes or (each.kind != "read" and queries.CHANGES_OR_CACHES.search(each.name)) for each in body
            )
            called = self._calls.callees(function) if depth > 1 and not own else []
            self._changing[function, depth] = own or any(self._changes(each, depth - 1) for each in called)
        return self._changing[function, depth]

    def _finding(self, path: str, use: Use, turn: LoopSummary, reading: QueryPath, *, is_write: bool) -> Finding:
        steps = [*(Step(path, line) for line in (*turn.origin, turn.line, use.line)), *reading.steps]
        trace = [self._codebase.evidence(*each) for each in steps]
        place, when = self._codebase.evidence(path, use.line), f"for each item of the loop on line {turn.line}"
        if is_write:
            confidence = rules.LIKELY if turn.growth >= Growth.NAMED else rules.DOUBTFUL
            return rules.WRITE_IN_LOOP.found(place, use.last, f"A write runs {when}.", confidence, trace)
        orm = queries.orm_of(reading.query, family_of(path)) or ""
        confidence = rules.LIKELY if reading.steps else rules.SURE
        if turn.is_handful or (self.has_costlier_work(Step(path, turn.line)) and use.line not in turn.invariant_lines):
            confidence = rules.DOUBTFUL
        if use.line in turn.invariant_lines:
            what = f"{code(use.last + '()')} runs the same query" if reading.steps else "The same query runs"
            return rules.REPEATED.found(place, use.last, f"{what} {when}.", confidence, trace)
        if turn.is_parallel and orm == PRISMA and reading.query.last.startswith("findUnique"):
            # Prisma merges these when they are made at once.
            confidence = rules.DOUBTFUL
        what = f"{code(use.last + '()')} runs a query, and is called" if reading.steps else "A query runs"
        fix = self._eager_fix(path, turn, reading) or _FIXES.get(orm, _SQL_FIX if reading.query.sql else "")
        return rules.QUERY_IN_LOOP.found(place, use.last, f"{what} {when}.", confidence, trace, fix)

    def _eager_fix(self, path: str, turn: LoopSummary, reading: QueryPath) -> str:
        """Where the loop's rows have one relation to the model that is asked for."""
        query, home = reading.query, reading.steps[-1].path if reading.steps else path
        outer, inner = self._model_in(path, turn.line, turn.query), self._model_in(home, query.line, query.name)
        relations = outer.relations_to(inner) if outer and inner else []
        if outer is None or len(relations) != 1:
            return ""
        name, is_many = relations[0].name, relations[0].is_many
        included = f"_count: {{ select: {{ {name}: true }} }}" if query.last == "count" else f"{name}: true"
        call = {
            DJANGO: f'{"prefetch" if is_many else "select"}_related("{name}")',
            SQLALCHEMY: f"options(selectinload({outer.name}.{name}))",
            ELOQUENT: f"with('{name}')",
            PRISMA: f"include: {{ {included} }}",
        }[outer.orm]
        return f"Add {code(call)} to the query for the {code(outer.name)} rows, and read {code(name)} from each."

    def _model_in(self, path: str, line: int, chain: str) -> Model | None:
        """The model at which a query starts."""
        words = list(re.finditer(r"\w+", chain))
        if family_of(path) == "javascript":
            # Prisma's client has a member for each model of the schema.
            found = (self._models.named(word[0][0].upper() + word[0][1:], path, "javascript") for word in words)
        else:
            found = (self._models.resolve(path, line, chain[: word.end()]) for word in words)
        return next(filter(None, found), None)

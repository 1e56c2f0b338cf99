"""Queries that are written in a loop, or in a function that a loop calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.libraries.costs import costs
from ...codebase.libraries.format.data import filled
from ...codebase.libraries.queries import Query
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import ByLine, lookup
from ...codebase.web.models import Model, Models, Relation
from ...config.wording import code
from ..core.results import Finding
from . import rules
from .waste import WASTE, Growth, LoopSummary

Effect = Literal["write", "cache"]

_MAX_CALL_DEPTH = 4
# A function that writes has to run for each item anyway, and one that caches may not query at all. A commit is no such
# write, since one at the end would do. An ORM's `remove` is one, but `removeTags` and the like mostly edit a text.
_CHANGES_OR_CACHES = re.compile(
    r"(?i)(^|\.)(save|store|create|update|delete|destroy|trash|insert|exec|begin)\w*$|cache"
    r"|(?-i:\.remove$)"
    r"|or_?create"
    r"|(^self\.\w+|_set)\.add$"
)
_SQL_FIX = "Fetch the rows of all items in one statement, with `IN (...)` or a join, and look them up by key."


class QueryPath(NamedTuple):
    use: Use
    query: Query
    # From the called function down to the query.
    steps: tuple[Step, ...]


class QueriesInLoops:
    def __init__(self, codebase: Codebase, models: Models, understood: set[Step]) -> None:
        """`understood` are the places that the row analysis has judged already, which are not reported here."""
        self._codebase, self._calls, self._models, self._understood = codebase, codebase.calls, models, understood
        self._queries: dict[tuple[Definition, int], QueryPath | None] = {}
        self._summaries: dict[str, ByLine[LoopSummary]] = {}
        self._known_effects: dict[tuple[Definition, int], frozenset[Effect]] = {}

    def findings(self, path: str) -> Iterator[Finding]:
        """Report the first query of each loop. The same change fixes the others."""
        loops = {summary.line: summary for summary in self._codebase.result(WASTE, path).loops}
        reported: set[tuple[int, str]] = set()
        for use in self._codebase.facts(path).uses:
            loop = loops.get(use.loop) or LoopSummary(use.loop)
            if not use.loop or use.kind != "call" or not loop.growth:
                continue
            if query := self._query(path, use):
                reached = QueryPath(use, query, ()) if self._is_reportable(path, use, query) else None
            else:
                reached = self._query_behind(path, use, _MAX_CALL_DEPTH)
            if reached and (use.loop, reached.query.kind) not in reported:
                reported.add((use.loop, reached.query.kind))
                yield self._finding(path, use, loop, reached)

    def writes_or_memoises(self, steps: list[Step]) -> bool:
        """Whether the functions on the way to a query also write, or keep what they read."""
        symbols = ((step.path, lookup(self._codebase, step.path).symbol_at(step.line)) for step in steps)
        functions = [Definition(path, symbol) for path, symbol in symbols if symbol and symbol.kind != "class"]
        return self._is_exempt(steps[-1]) or any(self._effects(function, _MAX_CALL_DEPTH) for function in functions)

    def has_costlier_work(self, loop: Step, steps: Sequence[Step] = ()) -> bool:
        """Whether a loop also sends something, or writes for every item, so that one read is a small part of it."""
        inside = self._in_loop(loop)
        entered = (lookup(self._codebase, at.path).symbol_at(at.line) for at in steps if at.path != loop.path)
        if any(symbol and symbol.name in ("save", "delete") for symbol in entered):
            return True
        conditional = self._summary(loop).conditional_lines
        # A project's own cursor can run any SQL, so a call that gives it a SELECT is judged by that.
        always = (use for use in inside if use.line not in conditional and (use.writes or not use.sql))
        called = (function for use in always for function in self._calls.called(loop.path, use))
        sends = costs(self._codebase.packs, family_of(loop.path)).sends
        return any(use.last.lstrip("_").lower() in sends for use in inside) or any(
            "write" in self._effects(function, _MAX_CALL_DEPTH) for function in called
        )

    def _summary(self, loop: Step) -> LoopSummary:
        if loop.path not in self._summaries:
            loops = self._codebase.result(WASTE, loop.path).loops if family_of(loop.path) else ()
            self._summaries[loop.path] = ByLine(loops)
        return next(iter(self._summaries[loop.path].between(loop.line, loop.line)), LoopSummary(loop.line))

    def _in_loop(self, loop: Step) -> list[Use]:
        """The calls in a loop, and in the loops inside it."""
        calls = lookup(self._codebase, loop.path).calls_by_loop
        last = max((use.line for use in calls.between(loop.line, loop.line)), default=loop.line)
        return calls.between(loop.line, max(last, loop.line))

    def _is_exempt(self, at: Step) -> bool:
        return bool(family_of(at.path)) and at.line in self._codebase.result(WASTE, at.path).exempt_lines

    def _query(self, path: str, use: Use) -> Query | None:
        """The read or the write that a call is."""
        if (query := self._codebase.queries.of(path, use)) is None and (getters := self._getters(path, use)):
            return Query("read", use.line, getters[0][0].orm)
        return query if query and query.kind in ("read", "write") else None

    def _getters(self, path: str, use: Use) -> list[tuple[Model, Relation]]:
        """The relations that a call such as `await user.getPosts()` may fetch."""
        found = self._models.getters.get((family_of(path), use.last), []) if use.fate and "." in use.name else []
        return found if found and not self._codebase.resolver.resolve(path, use.line, use.name).known else []

    def _is_reportable(self, path: str, use: Use, query: Query) -> bool:
        at = Step(path, use.line)
        return query.kind == "write" or not (at in self._understood or self._is_exempt(at))

    def _query_behind(self, path: str, use: Use, depth: int) -> QueryPath | None:
        """A query that a call leads to, within `depth` calls and through functions that only read."""
        if not depth or _CHANGES_OR_CACHES.search(use.name) or self._is_exempt(Step(path, use.line)):
            return None
        found = (self._query_if_read_only(function, depth) for function in self._calls.called(path, use))
        return next(filter(None, found), None)

    def _query_if_read_only(self, function: Definition, depth: int) -> QueryPath | None:
        if (function, depth) not in self._queries:
            reached = self._first_query(function, depth)
            self._queries[function, depth] = reached if reached and not self._effects(function, depth) else None
        return self._queries[function, depth]

    def _first_query(self, function: Definition, depth: int) -> QueryPath | None:
        path, start = function.path, Step(function.path, function.symbol.line)
        body = [use for use in self._calls.uses_in(function) if use.kind == "call"]
        for use in body:
            if (query := self._query(path, use)) and query.kind == "read" and self._is_reportable(path, use, query):
                return QueryPath(use, query, (start, Step(path, use.line)))
        for use in body:
            if inner := self._query_behind(path, use, depth - 1):
                return inner._replace(steps=(Step(path, use.line), *inner.steps))
        return None

    def _effects(self, function: Definition, depth: int) -> frozenset[Effect]:
        """What a function does besides reading, by itself or within `depth` calls."""
        if (function, depth) not in self._known_effects:
            path, queries = function.path, self._codebase.queries
            found: list[Effect | None] = [_effect(use, queries.of(path, use)) for use in self._calls.uses_in(function)]
            effects = frozenset[Effect](effect for effect in found if effect is not None)
            if depth > 1 and "write" not in effects:
                effects = effects.union(*(self._effects(callee, depth - 1) for callee in self._calls.callees(function)))
            self._known_effects[function, depth] = effects
        return self._known_effects[function, depth]

    def _finding(self, path: str, use: Use, loop: LoopSummary, reached: QueryPath) -> Finding:
        steps = [*(Step(path, line) for line in (*loop.origin, loop.line, use.line)), *reached.steps]
        trace = [self._codebase.evidence(*step) for step in steps]
        place, when = self._codebase.evidence(path, use.line), f"for each item of the loop on line {loop.line}"
        query = reached.query
        if query.kind == "write":
            confidence = rules.LIKELY if loop.growth >= Growth.NAMED else rules.DOUBTFUL
            fix = query.orm.fixes.write if query.orm else ""
            return rules.WRITE_IN_LOOP.found(place, use.last, f"A write runs {when}.", confidence, trace, fix)
        confidence = rules.LIKELY if reached.steps else rules.SURE
        if loop.is_handful or (self.has_costlier_work(Step(path, loop.line)) and use.line not in loop.invariant_lines):
            confidence = rules.DOUBTFUL
        if use.line in loop.invariant_lines:
            what = f"{code(use.last + '()')} runs the same query" if reached.steps else "The same query runs"
            return rules.REPEATED.found(place, use.last, f"{what} {when}.", confidence, trace)
        if loop.is_parallel and query.is_merged:
            confidence = rules.DOUBTFUL
        what = f"{code(use.last + '()')} runs a query, and is called" if reached.steps else "A query runs"
        fix = self._eager_fix(path, loop, reached) or (query.orm.fixes.query if query.orm else "")
        fix = fix or (_SQL_FIX if query.is_sql else "")
        return rules.QUERY_IN_LOOP.found(place, use.last, f"{what} {when}.", confidence, trace, fix)

    def _eager_fix(self, path: str, loop: LoopSummary, reached: QueryPath) -> str:
        """Where the loop's rows have one relation to the model that is asked for."""
        found = self._relations(path, loop, reached)
        if len(found) != 1:
            return ""
        ((outer, relation),) = found
        fixes, model, name = outer.orm.fixes, code(outer.name), code(relation.name)
        if relation.is_eager:
            return f"Read {name} from each {model}, with which it is always loaded."
        special = fixes.include_count if reached.use.last == "count" else "" if relation.is_many else fixes.include_one
        call = filled(special or fixes.include, model=outer.name, relation=relation.name)
        return f"Add {code(call)} to the query for the {model} rows, and read {name} from each." if call else ""

    def _relations(self, path: str, loop: LoopSummary, reached: QueryPath) -> list[tuple[Model, Relation]]:
        """Those that lead from the loop's rows to what the query asks for."""
        use, home, models = reached.use, reached.steps[-1].path if reached.steps else path, self._models

        def meant(path: str, line: int, chain: str, lines: Iterable[int]) -> list[Model]:
            if named := models.in_chain(path, line, chain):
                return [named]
            # Where relations load lazily, code that wanted one would read it and make no query of its own.
            return [model for model in models.on_lines(path, lines) if not model.orm.loads_lazily]

        outers = meant(path, loop.line, loop.query, (*loop.origin, loop.line))
        if getters := self._getters(home, use):
            return [(model, relation) for model, relation in getters if model in outers or len(getters) == 1]
        if len(outers) != 1 or outers[0].orm is not reached.query.orm:
            return []
        inners = meant(home, use.line, use.name, range(use.line, reached.query.end + 1))
        return [(outers[0], relation) for inner in inners for relation in outers[0].relations_to(inner)]


def _effect(use: Use, query: Query | None) -> Effect | None:
    if use.writes or (query and query.kind == "write"):
        return "write"
    if query and query.kind == "builds":
        return None
    # `execute` may write, but not when its SQL is in sight and does not.
    if use.kind == "read" or use.sql or not _CHANGES_OR_CACHES.search(use.name):
        return None
    return "cache" if "cache" in use.name.lower() else "write"

"""Queries that are written in a loop, or in a function that a loop calls."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ...codebase.codebase import Codebase
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.libraries.costs import costs
from ...codebase.libraries.format.data import filled
from ...codebase.libraries.queries import Query
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import grouped, lookup
from ...codebase.web.models import Model, Models, Relation
from ...config.wording import code
from ..core.findings import Rule
from ..core.results import Finding
from . import rules
from .effects import EDITOR, MAX_CALL_DEPTH, Effects, QueryPath
from .extents import SHORT, Extent, Extents
from .waste import WASTE, LoopCall, LoopSummary

_SQL_FIX = "Fetch the rows of all items in one statement, with `IN (...)` or a join, and look them up by key."
_TREE_FIX = "Load each level with one query for all its parents, or the whole tree with a recursive query."

# By the weight of a loop's extent.
_READ_CONFIDENCES = (rules.POSSIBLE, rules.PLAUSIBLE, rules.LIKELY, rules.SURE)
_WRITE_CONFIDENCES = {2: rules.POSSIBLE, 3: rules.LIKELY}


class QueriesInLoops:
    def __init__(self, codebase: Codebase, models: Models, understood: set[Step]) -> None:
        """`understood` are the places that the row analysis has judged already, which are not reported here."""
        self._codebase, self._models = codebase, models
        self._effects = Effects(codebase, models, understood)
        self._extents = Extents(codebase, models, self._effects)
        self._loops_at, self._is_busy = cache(self._loops_by_line), cache(self._sends_or_writes)

    def findings(self, path: str) -> Iterator[Finding]:
        found = (finding for loop in self._loops(path) for finding in self._in_loop(path, loop))
        by_line: dict[tuple[int, bool], Finding] = {}
        for finding in sorted(found, key=lambda finding: -finding.confidence):
            by_line.setdefault((finding.line, finding.rule == rules.WRITE_IN_LOOP.id), finding)
        yield from (by_line[key] for key in sorted(by_line))

    def read_at(self, at: Step) -> tuple[Step, ...]:
        """The steps from a line to a read that one of its calls is or leads to."""
        calls = (use for use in lookup(self._codebase, at.path).uses_in(at.line, at.line) if use.kind == "call")
        found = (self._effects.path(at.path, use) for use in calls)
        return next(((at, *one.steps) for one in found if one and not one.is_spared), ())

    def writes_or_memoises(self, steps: list[Step]) -> bool:
        """Whether the functions on the way to a query also write, or keep what they read."""
        effects = self._effects
        entered = [(function, step.line) for step in steps if (function := effects.function_at(step))]
        return effects.is_exempt(steps[-1]) or any(
            effects.function_writes(function) or effects.reads_cache(function, line) for function, line in entered
        )

    def has_costlier_work(self, loop: Step, steps: Sequence[Step] = ()) -> bool:
        """Whether a loop also sends something, or writes for every item, so that one read is a small part of it."""
        entered = (self._effects.function_at(at) for at in steps if at.path != loop.path)
        if any(function and function.symbol.name in ("save", "delete") for function in entered):
            return True
        return self._is_busy(loop)

    def _sends_or_writes(self, loop: Step) -> bool:
        path, sends = loop.path, costs(self._codebase.packs, family_of(loop.path)).sends
        for summary in self._loops_at(path).get(loop.line, []):
            for call in summary.calls:
                use = self._use(path, call)
                if use.last.lstrip("_").lower() in sends:
                    return True
                if summary.line == loop.line and not call.is_conditional and self._effects.writes(path, use):
                    return True
        return False

    def _loops_by_line(self, path: str) -> dict[int, list[LoopSummary]]:
        """The loops on each line, and those right inside them."""
        return grouped(self._loops(path), lambda loop: {loop.line, loop.outer} - {0})

    def _loops(self, path: str) -> tuple[LoopSummary, ...]:
        return self._codebase.result(WASTE, path).loops if family_of(path) else ()

    def _use(self, path: str, call: LoopCall) -> Use:
        """A function that is only named, as in `rows.map(show)`, is no call among the facts."""
        uses = lookup(self._codebase, path).uses_in(call.line, call.line)
        known = (use for use in uses if use.name == call.name and use.kind == "call")
        return next(known, None) or Use("call", call.name, call.line, -1)

    def _in_loop(self, path: str, loop: LoopSummary) -> Iterator[Finding]:
        """Resolving calls takes most of the time, so they are followed far only where the loop may be long."""
        weight = self._longest(path, loop)[1].weight
        found: list[tuple[LoopCall, Finding]] = []
        for call in loop.calls:
            depth = MAX_CALL_DEPTH if weight > 0 else 1 if weight == 0 and call.varies else 0
            if not self._effects.is_idle(path, call.name, depth) and (finding := self._judged(path, loop, call, depth)):
                found.append((call, finding))
        for call, finding in found:
            presenter = self._presenter(path, call) if len(found) == 1 else ""
            yield finding.model_copy(update={"cause": presenter}) if presenter else finding

    def _presenter(self, path: str, call: LoopCall) -> str:
        """The function that is given the item itself. All loops that call it are mended by a batch form of it."""
        called = self._effects.called(path, self._use(path, call)) if call.takes_item or call.is_on_item else []
        return f"{called[0].path}: {called[0].symbol.qualified}" if called else ""

    def _judged(self, path: str, loop: LoopSummary, call: LoopCall, depth: int) -> Finding | None:
        effects, use = self._effects, self._use(path, call)
        query = effects.query(path, use)
        if query and query.kind == "write":
            return self._write(path, loop, call, query)
        reached = effects.path(path, use, depth)
        if reached is None and call.is_on_item and effects.is_item_query(path, use):
            reached = QueryPath(use, Query("read", use.line, way=use.last))
        if reached is None:
            return None
        if reached.steps and effects.function_at(Step(path, use.line)) in effects.called(path, use):
            return self._recursion(path, loop, use, reached)
        # A function that writes has to run for each item anyway.
        return None if reached.steps and effects.writes(path, use) else self._read(path, loop, call, reached)

    def _longest(self, path: str, loop: LoopSummary) -> tuple[LoopSummary, Extent]:
        """Of a loop and those around it."""
        around = [loop]
        for inner in around:
            near = self._loops_at(path).get(inner.outer, [])
            around += [summary for summary in near if summary.line == inner.outer and summary not in around]
        return max(((one, self._extents.of(path, one.size)) for one in around), key=lambda pair: pair[1].weight)

    def _write(self, path: str, inner: LoopSummary, call: LoopCall, query: Query) -> Finding:
        loop, extent = self._longest(path, inner)
        others = (self._use(path, other) for other in inner.calls if not call.line <= other.line <= query.end)
        is_alone = not any(self._effects.writes(path, use) or self._effects.path(path, use) for use in others)
        confidence = _WRITE_CONFIDENCES.get(extent.weight, rules.DOUBTFUL)
        if call.is_conditional or not is_alone:
            confidence = rules.DOUBTFUL
        message = f"A write runs for each item of the loop on line {loop.line}. {extent.reason}"
        fix = query.orm.fixes.write if query.orm else ""
        fix = fix and f"{fix} Updates that give each row its own values can still share one transaction."
        return self._found(rules.WRITE_IN_LOOP, path, loop, call, (), message, confidence, fix)

    def _recursion(self, path: str, loop: LoopSummary, use: Use, reached: QueryPath) -> Finding:
        message = f"{code(use.last + '()')} runs a query and calls itself for each item of the loop on line {loop.line}"
        message += ", so a tree costs a query for each of its nodes."
        is_sure = self._extents.of(path, loop.size).weight > 0 and not reached.is_spared
        confidence = rules.LIKELY if is_sure else rules.DOUBTFUL
        call = LoopCall(use.line, use.name)
        return self._found(rules.QUERY_IN_LOOP, path, loop, call, reached.steps, message, confidence, _TREE_FIX)

    def _read(self, path: str, inner: LoopSummary, call: LoopCall, reached: QueryPath) -> Finding:
        loop, extent = self._longest(path, inner)
        query, name = reached.query, code(call.name.rpartition(".")[2] + "()")
        when = f"for each item of the loop on line {loop.line}. {extent.reason}"
        confidence = self._confidence(path, loop, call, extent)
        is_merged = inner.is_parallel and query.is_merged and call.varies
        is_minor = call.varies and any(self.has_costlier_work(Step(path, one.line)) for one in (inner, loop))
        is_minor |= bool(reached.steps and EDITOR.match(call.name.rpartition(".")[2]))
        # A branch whose query ignores the item is mostly taken for one item.
        if reached.is_spared or is_merged or is_minor or (call.is_conditional and not call.varies):
            confidence = rules.DOUBTFUL
        if not call.varies and loop is inner:
            message = f"{name} runs the same query {when}" if reached.steps else f"The same query runs {when}"
            return self._found(rules.REPEATED, path, loop, call, reached.steps, message, confidence)
        message = f"{name} runs a query, and is called {when}" if reached.steps else f"A query runs {when}"
        fix = self._eager_fix(path, inner, reached) or (query.orm.fixes.query if query.orm else "")
        fix = fix or (_SQL_FIX if query.is_sql else "")
        return self._found(rules.QUERY_IN_LOOP, path, loop, call, reached.steps, message, confidence, fix)

    def _confidence(self, path: str, loop: LoopSummary, call: LoopCall, extent: Extent) -> float:
        if extent is SHORT:
            return rules.DOUBTFUL
        # Lists are shown far more often than they are edited, and what is edited at once is mostly short.
        weight = extent.weight - 1 if self._edits(path, loop) else extent.weight
        if call.is_conditional:
            weight -= 1
        return _READ_CONFIDENCES[max(weight, 0)]

    def _edits(self, path: str, loop: LoopSummary) -> bool:
        function = self._effects.function_at(Step(path, loop.line))
        return function is not None and self._effects.edits(function)

    def _found(
        self,
        rule: Rule,
        path: str,
        loop: LoopSummary,
        call: LoopCall,
        below: Sequence[Step],
        message: str,
        confidence: float,
        fix: str = "",
    ) -> Finding:
        steps = [*(Step(path, line) for line in (*loop.size.lines, loop.line, call.line)), *below]
        trace = [self._codebase.evidence(*step) for step in steps]
        place, called = self._codebase.evidence(path, call.line), call.name.rpartition(".")[2]
        finding = rule.found(place, called, message, confidence, trace, fix)
        return finding.model_copy(update={"cause": self._cause(path, loop)})

    def _cause(self, path: str, loop: LoopSummary) -> str:
        """The same for a loop's copies in other folders, such as one for each database."""
        function = self._effects.function_at(Step(path, loop.line))
        header = self._codebase.evidence(path, loop.line).quote.strip()
        return f"{posixpath.basename(path)} {function.symbol.name if function else loop.line}: {header}"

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

        outers = meant(path, loop.line, loop.query, (*loop.size.lines, loop.line))
        if getters := self._effects.getters(home, use):
            return [(model, relation) for model, relation in getters if model in outers or len(getters) == 1]
        if len(outers) != 1 or outers[0].orm is not reached.query.orm:
            return []
        inners = meant(home, use.line, use.name, range(use.line, reached.query.end + 1))
        return [(outers[0], relation) for inner in inners for relation in outers[0].relations_to(inner)]

"""The policy that marks queries and their rows."""

import re
from collections.abc import Generator
from contextlib import contextmanager

from ....codebase.dataflow import variables
from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Closure, Frame, Instance
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite, Policy
from ....codebase.dataflow.signatures import type_name
from ....codebase.dataflow.values import UNKNOWN, Key, Taint, Value, gathered, joined
from ....codebase.files.families import family_of
from ....codebase.syntax import ir
from ....codebase.syntax.loops import leaves_loop
from ....codebase.web.models import Model, Models
from . import members, prefetches, queries
from .marks import FEW, RELATED, ROW, ROWS, RowMark, Rows, marked, marks, started
from .serialisers import Serialisers
from .templates import RowRenderer
from .tracker import RowTracker, is_template

_SLICE = re.compile(r"\[:(\d*)\]")


class RowPolicy(Policy):
    followed = frozenset({ROWS, ROW, RELATED})

    def __init__(self, models: Models, view: View, path: str, wanted: frozenset[str]) -> None:
        self.walker = Interpreter(self, view, wanted)
        self._tracker = RowTracker(models, self.walker, view, family_of(path))
        self.handling = self._tracker.costs.rows
        self._templates = RowRenderer(self._tracker)
        self.serialisers = Serialisers(self._tracker, self._templates)
        # The functions that return rows.
        self.producers: set[str] = set()

    @contextmanager
    def iterating(self, source: Value, item: Value, node: ir.Loop | ir.Call, frame: Frame) -> Generator[Value]:
        name = ir.dotted(node.callee).rpartition(".")[2] if isinstance(node, ir.Call) else ""
        if not source.taints:
            yield item
        elif name and name not in self.handling.iterating:
            yield source if name in self.handling.chunking else UNKNOWN
        else:
            before = len(frame.hits)
            with self._tracker.looping(source, frame, node.line) as row:
                yield row
            if hits := frame.hits[before:]:
                once = {frame.at(line) for line in _run_once(node)}
                frame.hits[before:] = [hit for hit in hits if not hit.taint or once.isdisjoint(hit.taint.steps)]

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        is_single = not re.search(r"\[|Collection", parameter.type.replace("Optional[", ""))
        model = self._tracker.model_named(type_name(parameter.type), frame) if parameter.type and is_single else None
        return self._row_of_unknown_query(model, value, frame, parameter.line)

    def receiver(self, value: Value, frame: Frame) -> Value:
        kind = value.code.of if isinstance(value.code, Instance) else None
        model = self._tracker.models.defined(frame.path, kind.node.name) if kind else None
        return self._row_of_unknown_query(model, value, frame, frame.start)

    def _row_of_unknown_query(self, model: Model | None, value: Value, frame: Frame, line: int) -> Value:
        if model is None:
            return value
        mark = started(ROW, model, frame.at(line), frame.start, self._tracker.models.perhaps_loaded)
        return value.but(taints=(mark.taint,))

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        if value.taints or "." not in value.chain:
            return value
        mark = queries.of_manager(self._tracker, value, frame, line)
        if mark is None and is_template(frame):
            mark = queries.of_relation_name(self._tracker, value.chain, frame, line)
        return Value(value.chain, (mark.taint,)) if mark else value

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        found = [self._part(mark, owner, key, frame, line) for mark in marks(owner)]
        if not any(found):
            return part.but(taints=())
        return joined(filter(None, found)).renamed(part.chain)

    def _part(self, mark: RowMark, owner: Value, key: Key, frame: Frame, line: int) -> Value | None:
        rows = mark.rows
        if sliced := _SLICE.fullmatch(str(key)):
            is_few = rows.is_few or (bool(sliced[1]) and int(sliced[1]) <= FEW)
            return Value(taints=(mark.became(mark.kind, rows._replace(is_few=is_few)).taint,), shape=owner.shape)
        if isinstance(key, int) or key.startswith("["):
            # A row stays one when a pair such as that of `enumerate` is taken apart.
            return marked(mark.became(ROW, rows))
        if mark.kind == ROW:
            return members.attribute(self._tracker, mark, owner, key, frame, line)
        if key in self.handling.holding:
            return marked(mark)
        is_called = rows.model.orm.rows.templates_call and is_template(frame)
        return queries.called(self._tracker, mark, key, frame, line) if is_called else None

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        members.printed(self._tracker, Value(taints=(taint,)), frame, line)
        return None

    def known(self, site: CallSite) -> Value | None:
        if (result := self._templates.called(site) or self.serialisers.called(site)) is not None:
            return result
        if site.method and site.receiver.shape:
            return site.receiver if site.method in self.handling.keeping else None
        if site.method and site.receiver.taints:
            start = site.receiver.chain.rpartition(".")[2]
            for mark in marks(site.receiver, ROWS):
                orm = mark.rows.model.orm
                if start and (start in orm.rows.attributes or start == orm.models.default_manager):
                    self._tracker.queried(site, mark.rows.model)
            found = list(filter(None, (self._method(mark, site) for mark in marks(site.receiver))))
            return joined(found) if found else queries.start(self._tracker, site) or UNKNOWN
        return queries.start(self._tracker, site) or self._function(site)

    def _method(self, mark: RowMark, site: CallSite) -> Value | None:
        if mark.kind == ROW:
            result = members.called(self._tracker, mark, site)
            return result and queries.returned_to_caller(result, site)
        return queries.called(self._tracker, mark, site.name, site.frame, site.node.line, site)

    def _function(self, site: CallSite) -> Value | None:
        first, frame, line = site.argument(0), site.frame, site.node.line
        if site.written in self.handling.gathering:
            names = [argument.constant for argument in site.arguments if isinstance(argument.constant, str)]
            return Value(fields={name: frame.state.values.get(name, UNKNOWN) for name in names}, shape="record")
        if site.name == self._tracker.costs.views.rows_method and site.written.startswith(("super()", "self.")):
            return self.serialisers.declared_rows(variables.this(frame), frame, line)
        if not site.taints:
            return None
        if entry := self._tracker.eager.wrapping(site.name):
            prefetches.wrapped(self._tracker, entry, site)
        if (entry := self._tracker.eager.entry(site.name)) and entry.is_function:
            for mark in marks(Value(taints=first.deep)):
                prefetches.given_to(self._tracker, mark.rows.model, site)
            paths = self._tracker.eager.loaded_by(site.node)
            return queries.load_in_place(self._tracker, site, site.node.arguments[0], first, paths)
        if site.written == "str":
            members.printed(self._tracker, first, frame, line)
        if picked := [
            mark for mark in marks(first, ROWS, RELATED) if site.name in mark.rows.model.orm.rows.selects_one
        ]:
            return marked(*(mark.became(ROW, mark.rows) for mark in picked))
        if site.name not in self.handling.passing:
            return None
        if (key := site.keywords.get("key")) and isinstance(key.code, Closure):
            with self._tracker.looping(first, frame, line) as row:
                self.walker.calls.invoke(key.code, None, [row], frame, line)
        size = site.argument(1).constant if site.name in self.handling.pagers else None
        if type(size) is int and size <= FEW:
            return UNKNOWN
        passed = Value(taints=gathered(argument.deep for argument in site.arguments))
        loaded = marked(*(mark.became(mark.kind, mark.rows._replace(is_loaded=True)) for mark in marks(passed)))
        return loaded.but(shape="bag" if first.shape else "")

    def unknown(self, site: CallSite) -> Value:
        queries.assume_loaded(self._tracker, site)
        is_helper = self.handling.has_global_helpers and not site.method and site.taints
        return (self._tracker.helper(site.name, site.arguments, site) if is_helper else None) or UNKNOWN

    def followed_call(self, site: CallSite, result: Value) -> Value:
        self.serialisers.constructed(site, result)
        queries.assume_loaded(self._tracker, site)
        related = [mark for mark in marks(site.receiver, ROW) if mark.rows.model.orm.rows.relations_are_methods]
        if related := [mark for mark in related if site.method in mark.rows.model.relations]:
            return joined(filter(None, (members.called(self._tracker, mark, site) for mark in related)))
        return queries.returned_to_caller(result, site) if result.deep else queries.start(self._tracker, site) or result

    def constructed(self, site: CallSite, instance: Value) -> Value:
        return instance.but(taints=())

    def finished(self, closure: Closure, frame: Frame) -> None:
        returned = joined(outcome.value for outcome in frame.returns)
        self.serialisers.returned(closure.node, returned, frame)
        if any(isinstance(taint.state, Rows) and taint.state.origin.line != frame.start for taint in returned.deep):
            self.producers.add(closure.node.name)


def _run_once(loop: ir.Loop | ir.Call) -> set[int]:
    """The lines of the blocks that leave a loop, and so run at most once."""
    if not isinstance(loop, ir.Loop):
        return set()
    branches = [node for node in ir.walk(loop.body) if isinstance(node, ir.Branch)]
    blocks = [
        (loop.body, loop.line),
        *((way, branch.test.line) for branch in branches for way in (branch.then, branch.otherwise)),
    ]
    return {node.line for block, head in blocks if leaves_loop(block) for node in ir.walk(block) if node.line != head}

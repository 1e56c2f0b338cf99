"""The policy that marks queries and their rows."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from functools import lru_cache

from ....codebase.dataflow import variables
from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Class, Closure, Frame, Hit, Instance
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite, Policy
from ....codebase.dataflow.signatures import type_name
from ....codebase.dataflow.values import UNKNOWN, Key, Step, Taint, Value, gathered, joined
from ....codebase.files.families import family_of
from ....codebase.syntax import ir
from ....codebase.syntax.loops import leaves_loop
from ....codebase.web.models import DJANGO, ELOQUENT, Model, Models, eager
from . import members, queries
from .marks import FEW, RELATED, ROW, ROWS, Act, Mark, Rows, marked, marks, started
from .precautions import Precautions, precautions_in
from .serialisers import Serialisers
from .templates import RowRenderer

# These return the rows that they are given, or some of them.
_PASSING = frozenset(
    "list tuple set sorted reversed enumerate zip chain iter filter Paginator paginate paginate_queryset "
    "filter_queryset get_list_or_404 execute exec scalars collect array_values array_filter array_reverse "
    "array_merge array_unique".split()
)
_KEEPING = frozenset("values items filter sortBy sortByDesc unique reverse all concat merge reject".split())
_HOLDING = frozenset("object_list items qs".split())
_ITERATING = frozenset(
    "each map flatMap filter reject transform sortBy sortByDesc groupBy keyBy mapWithKeys mapToGroups sum partition "
    "unique array_map array_filter array_walk".split()
)
_IN_CHUNKS = frozenset({"chunk", "chunkById"})
_SLICE = re.compile(r"\[:(\d*)\]")


class Tracker(Policy):
    followed = frozenset({ROWS, ROW, RELATED})

    def __init__(self, models: Models, view: View, path: str, wanted: frozenset[str]) -> None:
        self.models, self.view, self._family = models, view, family_of(path)
        self.walker = Interpreter(self, view, wanted)
        self.templates, self.serialisers = RowRenderer(self), Serialisers(self)
        # The functions that return rows.
        self.givers: set[str] = set()
        self.method_of = lru_cache(None)(self._method_of)
        self._loops: list[tuple[Step, Frame]] = []
        self._precautions: dict[int, Precautions] = {}

    def precautions(self, frame: Frame) -> Precautions:
        if frame.function and id(frame.function) not in self._precautions:
            self._precautions[id(frame.function)] = precautions_in(frame.function)
        return self._precautions.get(id(frame.function), Precautions())

    def model(self, chain: str, frame: Frame) -> Model | None:
        name = chain.rpartition(".")[2]
        return self.models.named(name, frame.path, self._family) if name[:1].isupper() else None

    def _method_of(self, model: Model, name: str) -> tuple[Class, Closure] | None:
        declared = self.walker.linker.declared(model.path, model.name) if model.path else None
        if declared is None or not isinstance(kind := declared.code, Class):
            return None
        found = self.walker.linker.inherited(kind, name)
        return (kind, found.code) if found and isinstance(found.code, Closure) else None

    def own_model(self, site: CallSite) -> Model | None:
        """The model that `static::`, `self::` or `$this->` means."""
        is_own = site.written.rpartition(".")[0] in ("static", "self", "this") or site.name == "newQuery"
        return next((each.rows.model for each in marks(site.receiver, ROW) if is_own), None)

    def is_repeated(self, rows: Rows) -> bool:
        return any(rows.loop == loop for loop, _ in self._loops)

    def note(self, act: Act, mark: Mark, frame: Frame, line: int, called: str = "") -> None:
        if self.precautions(frame).spare(called if act == "deferred" else "".join(mark.rows.path[-1:]) or "?"):
            act = "served"
        frame.hits.append(Hit(act, act, frame.at(line), frame.start, called, mark.taint.through(frame.at(line))))

    def queried(self, site: CallSite, model: Model) -> None:
        """A query starts. It is repeated if it is given a row of a loop that is written in another function."""
        frame = site.frame
        own = {name for each in ir.walk(site.node) if isinstance(each, ir.Name) for name in [each.id]}
        for value in (frame.state.values[name] for name in sorted(own) if name in frame.state.values):
            for mark in marks(value, ROW):
                if any(mark.rows.loop == loop and holder is not frame for loop, holder in self._loops):
                    self.note("explicit", mark, frame, site.node.line, model.name)

    @contextmanager
    def looping(self, source: Value, frame: Frame, line: int) -> Generator[Value]:
        """Hand out a collection's rows one by one."""
        at = frame.at(line)
        for mark in marks(source, RELATED):
            self.note("served" if mark.rows.is_served else "lazy", mark, frame, line)
        found = [self._row(each, source, at) for each in marks(source)]
        self._loops.append((at, frame))
        try:
            yield marked(*dict.fromkeys(found))
        finally:
            self._loops.pop()

    def _row(self, mark: Mark, source: Value, at: Step) -> Mark:
        rows = mark.rows
        # What is loaded only on some ways to here is mostly read only on those.
        loaded = rows.eager.union(*(each.rows.eager for each in marks(source) if each.rows.origin == rows.origin))
        is_single = rows.is_few or (mark.kind == ROW and rows.loop is None)
        loop = rows.loop if self.is_repeated(rows) else None if is_single else at
        return mark.became(ROW, rows._replace(eager=loaded, loop=loop, read=None), at)

    @contextmanager
    def turns(self, source: Value, item: Value, node: ir.Loop | ir.Call, frame: Frame) -> Generator[Value]:
        name = ir.dotted(node.callee).rpartition(".")[2] if isinstance(node, ir.Call) else ""
        if not source.taints:
            yield item
        elif name and name not in _ITERATING:
            yield source if name in _IN_CHUNKS else UNKNOWN
        else:
            before = len(frame.hits)
            with self.looping(source, frame, node.line) as row:
                yield row
            once = {frame.at(line) for line in _run_once(node)} if len(frame.hits) > before else set[Step]()
            frame.hits[before:] = [h for h in frame.hits[before:] if not (h.taint and once.intersection(h.taint.steps))]

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        is_single = not re.search(r"\[|Collection", parameter.type.replace("Optional[", ""))
        model = self.model(type_name(parameter.type), frame) if is_single else None
        return self._stranger(model, value, frame, parameter.line)

    def receiver(self, value: Value, frame: Frame) -> Value:
        kind = value.code.of if isinstance(value.code, Instance) else None
        model = self.model(kind.node.name, frame) if kind else None
        return self._stranger(model if model and model.path == frame.path else None, value, frame, frame.start)

    def _stranger(self, model: Model | None, value: Value, frame: Frame, line: int) -> Value:
        if model is None:
            return value
        mark = started(ROW, model, frame.at(line), frame.start, self.models.perhaps_loaded)
        return value.but(taints=(mark.taint,))

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        if value.taints or "." not in value.chain:
            return value
        mark = queries.of_chain(self, value.chain, frame, line)
        if mark is None and self.templates.is_in_template(frame):
            mark = queries.of_stranger(self, value.chain, frame, line)
        return Value(value.chain, (mark.taint,)) if mark else value

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        found = [self._part(each, owner, key, frame, line) for each in marks(owner)]
        if not any(found):
            return part.but(taints=())
        return joined(filter(None, found)).renamed(part.chain)

    def _part(self, mark: Mark, owner: Value, key: Key, frame: Frame, line: int) -> Value | None:
        rows = mark.rows
        if sliced := _SLICE.fullmatch(str(key)):
            is_few = rows.is_few or (bool(sliced[1]) and int(sliced[1]) <= FEW)
            return Value(taints=(mark.became(mark.kind, rows._replace(is_few=is_few)).taint,), shape=owner.shape)
        if isinstance(key, int) or key.startswith("["):
            # A row stays one when a pair such as that of `enumerate` is taken apart.
            return marked(mark.became(ROW, rows))
        if mark.kind == ROW:
            return members.attribute(self, mark, owner, key, frame, line)
        if key in _HOLDING:
            return marked(mark)
        is_called = rows.model.orm == DJANGO and self.templates.is_in_template(frame)
        return queries.called(self, mark, key, frame, line) if is_called else None

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        self.printed(Value(taints=(taint,)), frame, line)
        return None

    def printed(self, value: Value, frame: Frame, line: int) -> None:
        for mark in marks(value, ROW):
            if self.is_repeated(mark.rows) and not value.shape:
                members.method(self, mark, value, "__str__", [], frame, line)

    def known(self, site: CallSite) -> Value | None:
        if (result := self.templates.called(site) or self.serialisers.called(site)) is not None:
            return result
        if site.method and site.receiver.shape:
            return site.receiver if site.method in _KEEPING else None
        if site.method and site.receiver.taints:
            if site.receiver.chain.rpartition(".")[2] in ("objects", "query"):
                for mark in marks(site.receiver, ROWS):
                    self.queried(site, mark.rows.model)
            found = list(filter(None, (self._method(each, site) for each in marks(site.receiver))))
            return joined(found) if found else queries.start(self, site) or UNKNOWN
        return queries.start(self, site) or self._function(site)

    def _method(self, mark: Mark, site: CallSite) -> Value | None:
        if mark.kind == ROW:
            result = members.called(self, mark, site)
            return result and queries.received(self, result, site)
        return queries.called(self, mark, site.name, site.frame, site.node.line, site)

    def _function(self, site: CallSite) -> Value | None:
        first, frame, line = site.argument(0), site.frame, site.node.line
        if site.written == "compact":
            names = [each.constant for each in site.arguments if isinstance(each.constant, str)]
            return Value(fields={name: frame.state.values.get(name, UNKNOWN) for name in names}, shape="record")
        if site.name == "get_queryset" and site.written.startswith(("super()", "self.")):
            return self.serialisers.declared_rows(variables.this(frame), frame, line)
        if not site.taints:
            return None
        if site.name == "prefetch_related_objects":
            return queries.load_in_place(self, site, site.node.arguments[0], first, eager.loaded_by(site.node))
        if site.written == "str":
            self.printed(first, frame, line)
        if site.name == "get_object_or_404":
            return marked(*(each.became(ROW, each.rows) for each in marks(first)))
        if site.name not in _PASSING:
            return None
        if (key := site.keywords.get("key")) and isinstance(key.code, Closure):
            with self.looping(first, frame, line) as row:
                self.walker.calls.invoke(key.code, None, [row], frame, line)
        size = site.argument(1).constant if site.name == "Paginator" else None
        if type(size) is int and size <= FEW:
            return UNKNOWN
        passed = Value(taints=gathered(each.deep for each in site.arguments))
        loaded = marked(*(each.became(each.kind, each.rows._replace(is_loaded=True)) for each in marks(passed)))
        return loaded.but(shape="bag" if first.shape else "")

    def unknown(self, site: CallSite) -> Value:
        """PHP's helpers are known everywhere without an import."""
        queries.hand_over(self, site)
        is_helper = self._family == "php" and not site.method and site.taints
        return (self.helper(site.name, site.arguments, site) if is_helper else None) or UNKNOWN

    def helper(self, name: str, given: list[Value], site: CallSite, folder: str = "") -> Value | None:
        homes = [path for path in self.view.defining(name).get("", ()) if folder in path]
        found = self.walker.linker.declared(homes[0], name) if len(homes) == 1 else None
        if found is None or not isinstance(closure := found.code, Closure):
            return None
        takes_context = [each.name for each in closure.node.parameters[:1]] == ["context"]
        given = [UNKNOWN] * takes_context + given
        return self.walker.calls.invoke(closure, None, given, site.frame, site.node.line, site.keywords)

    def followed_call(self, site: CallSite, result: Value) -> Value:
        self.serialisers.constructed(site, result)
        queries.hand_over(self, site)
        related = [each for each in marks(site.receiver, ROW) if each.rows.model.orm == ELOQUENT]
        if related := [each for each in related if site.method in each.rows.model.relations]:
            return joined(filter(None, (members.called(self, each, site) for each in related)))
        return queries.received(self, result, site) if result.deep else queries.start(self, site) or result

    def constructed(self, site: CallSite, instance: Value) -> Value:
        return instance.but(taints=())

    def finished(self, closure: Closure, frame: Frame) -> None:
        returned = joined(each.value for each in frame.returns)
        self.serialisers.returned(closure.node, returned, frame)
        if any(isinstance(each.state, Rows) and each.state.origin.line != frame.start for each in returned.deep):
            self.givers.add(closure.node.name)


def _run_once(loop: ir.Loop | ir.Call) -> set[int]:
    """The lines of the blocks that end a loop."""
    if not isinstance(loop, ir.Loop):
        return set()
    branches = [each for each in ir.walk(loop.body) if isinstance(each, ir.Branch)]
    blocks = [
        (loop.body, loop.line),
        *((way, each.test.line) for each in branches for way in (each.then, each.otherwise)),
    ]
    return {each.line for block, head in blocks if leaves_loop(block) for each in ir.walk(block) if each.line != head}

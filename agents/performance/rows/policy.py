"""The policy that marks queries and their rows."""

import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager

from ....codebase.dataflow import variables
from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Class, Closure, Frame, Instance
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite, Policy
from ....codebase.dataflow.signatures import type_name
from ....codebase.dataflow.values import UNKNOWN, Key, Taint, Value, constant, gathered, joined
from ....codebase.files.words import words_of
from ....codebase.libraries.format.chains import chain_set
from ....codebase.syntax import ir
from ....codebase.syntax.loops import leaves_loop
from ....codebase.web.models import Model, Models
from . import members, origins, prefetches, queries
from .bodies import head_of
from .marks import FEW, RELATED, ROW, ROWS, RowMark, Rows, marked, marks, started
from .serialisers import Serialisers
from .tables import Tables
from .templates import RowRenderer
from .tracker import RowTracker, is_template
from .views import Views

_SLICE = re.compile(r"\[:(\d*)\]")


class RowPolicy(Policy):
    followed = frozenset({ROWS, ROW, RELATED})

    def __init__(
        self, models: Models, view: View, family: str, wanted: frozenset[str], aliases: Mapping[str, str]
    ) -> None:
        self.walker = Interpreter(self, view, wanted)
        self.tracker = RowTracker(models, self.walker, view, family)
        self.handling = self.tracker.costs.rows
        self.templates = RowRenderer(self.tracker, aliases)
        self._serialisers = Serialisers(self.tracker)
        self._views = Views(self.tracker, self._serialisers, self.templates)
        self._accessor_makers = chain_set(tuple(one for orm in self.tracker.orms for one in orm.rows.accessor_makers))
        # The functions that return rows. A model's method is among them with its class too, as `Post.replies`.
        self.producers: set[str] = set()

    def declared(self, root: ir.Node, module: Frame) -> None:
        """Do what libraries do with the classes of a file."""
        frame = Frame(module.path, module, hits=module.hits)
        for kind in [value.code for value in module.state.values.values() if isinstance(value.code, Class)]:
            if kind.body.path == module.path:
                self._views.shown(kind, frame)
        Tables(self.tracker, self._views).shown(root, frame)

    @contextmanager
    def iterating(self, source: Value, item: Value, node: ir.Loop | ir.Call, frame: Frame) -> Generator[Value]:
        name = ir.dotted(node.callee).rpartition(".")[2] if isinstance(node, ir.Call) else ""
        if not source.taints:
            yield item
        elif name and name not in self.handling.iterating:
            yield source if name in self.handling.chunking else UNKNOWN
        else:
            before = len(frame.hits)
            with self.tracker.looping(source, frame, node.line) as row:
                yield row
            queries.assume_supplied(self.tracker, node.source if isinstance(node, ir.Loop) else head_of(node), frame)
            if hits := frame.hits[before:]:
                once = {frame.at(line) for line in _run_once(node)}
                frame.hits[before:] = [hit for hit in hits if not hit.taint or once.isdisjoint(hit.taint.steps)]

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        is_single = not re.search(r"\[|Collection", parameter.type.replace("Optional[", ""))
        model = self.tracker.model_named(type_name(parameter.type), frame) if parameter.type and is_single else None
        return self._row_of_unknown_query(model, value, frame, parameter.line)

    def receiver(self, value: Value, frame: Frame) -> Value:
        kind = value.code.of if isinstance(value.code, Instance) else None
        model = self.tracker.models.defined(frame.path, kind.node.name) if kind else None
        return self._row_of_unknown_query(model, value, frame, frame.start)

    def _row_of_unknown_query(self, model: Model | None, value: Value, frame: Frame, line: int) -> Value:
        if model is None:
            return value
        mark = started(ROW, model, frame.at(line), frame.start, self.tracker.models.perhaps_loaded)
        return value.but(taints=(mark.taint,))

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        if value.taints or "." not in value.chain:
            return value
        return origins.of_member(self.tracker, value, frame, line) or value

    def operated(self, node: ir.Operation, operands: list[Value], result: Value, frame: Frame) -> Value:
        """A view picks its query by tests such as `self.action in ("list", "retrieve")`."""
        if node.operator not in ("in", "not in") or not isinstance(operands[0].constant, str):
            return result
        items = [item.constant for item in operands[1].fields.values()]
        if operands[1].shape != "list" or not isinstance(node.operands[1], ir.Items) or ... in items:
            return result
        return constant((operands[0].constant in items) == (node.operator == "in"))

    def follows(self, site: CallSite) -> bool | None:
        """A function that returns rows is worth asking the resolver for, unless many may have its name."""
        if site.receiver.taints and site.method and self._is_presented(site):
            return False
        return True if site.name in self.walker.wanted and words_of(site.name)[1:] else None

    def _is_presented(self, site: CallSite) -> bool:
        return any(site.method == mark.rows.model.orm.rows.presenter_method for mark in marks(site.receiver, ROW))

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        found = [self._part(mark, owner, key, frame, line) for mark in marks(owner)]
        if not any(found):
            return part.but(taints=())
        return joined(filter(None, found)).renamed(part.chain)

    def _part(self, mark: RowMark, owner: Value, key: Key, frame: Frame, line: int) -> Value | None:
        rows = mark.rows
        if sliced := _SLICE.fullmatch(str(key)):
            is_few = rows.is_few or (bool(sliced[1]) and int(sliced[1]) <= FEW)
            rows = rows._replace(is_few=is_few, form=rows.form._replace(limit=int(sliced[1] or rows.form.limit)))
            return Value(taints=(mark.became(mark.kind, rows).taint,), shape=owner.shape)
        if isinstance(key, int) or key.startswith("["):
            # A row stays one when a pair such as that of `enumerate` is taken apart.
            return marked(mark.became(ROW, rows))
        if mark.kind == ROW:
            return members.attribute(self.tracker, mark, owner, key, frame, line)
        if key in self.handling.holding:
            return marked(mark)
        is_called = rows.model.orm.rows.templates_call and is_template(frame)
        return queries.called(self.tracker, mark, key, frame, line) if is_called else None

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        members.printed(self.tracker, Value(taints=(taint,)), frame, line)
        return None

    def known(self, site: CallSite) -> Value | None:
        if result := self.templates.called(site) or self._views.called(site) or self._serialisers.called(site):
            return result
        if result := self._implicit(site) or self._merged(site):
            return result
        if site.method and site.receiver.shape:
            return site.receiver if site.method in self.handling.keeping else None
        if site.method and site.receiver.taints:
            start = site.receiver.chain.rpartition(".")[2]
            for mark in marks(site.receiver, ROWS):
                orm = mark.rows.model.orm
                if start and (start in orm.rows.attributes or start == orm.models.default_manager):
                    self.tracker.queried(site, mark.rows.model)
            found = list(filter(None, (self._method(mark, site) for mark in marks(site.receiver))))
            return joined(found) if found else origins.of_call(self.tracker, site) or UNKNOWN
        return origins.of_call(self.tracker, site) or self._function(site)

    def _implicit(self, site: CallSite) -> Value | None:
        """Run the code that a library calls for each row. Only an accessor's result is that of the call."""
        tracker, frame, line = self.tracker, site.frame, site.node.line
        if site.written in self._accessor_makers and isinstance(
            getter := site.keywords.get("get", UNKNOWN).code, Closure
        ):
            return self.walker.calls.bodies.inline(getter, self.walker.parameters(getter, frame), frame)
        rows = site.receiver if site.receiver.taints else next((one for one in site.arguments if one.taints), UNKNOWN)
        if (mark := next(marks(rows), None)) is None:
            return None
        known, is_many = mark.rows.model.orm.rows, mark.kind == ROWS or bool(rows.shape)
        if site.name in known.policy_checks:
            members.authorised(tracker, site.argument(0), site.argument(1), frame, line)
        is_in_memory = is_many and (mark.rows.is_loaded or bool(rows.shape))
        if is_in_memory and site.name in known.exports:
            with tracker.looping(rows, frame, line) as row:
                members.exported(tracker, row, frame, line)
        elif is_in_memory and site.method in known.reads_path and (path := site.argument(0).text):
            with tracker.looping(rows, frame, line) as row:
                members.along(tracker, row, path, frame, line)
        elif is_many and site.name in self.handling.iterating and ir.Function not in map(type, site.node.arguments):
            named = (self.walker.linker.resolved(one).code for one in site.arguments if one is not rows)
            for function in (code for code in named if isinstance(code, Closure)):
                with tracker.looping(rows, frame, line) as row:
                    self.walker.calls.invoke(function, None, [row], frame, line)
        return None

    def _merged(self, site: CallSite) -> Value | None:
        """A map that is made of others keeps their keys, which a template's variables need."""
        if site.name not in self.handling.merging or not site.taints or site.receiver.taints:
            return None
        maps = [given.fields for given in (site.receiver, *site.arguments, *site.spread) if not given.is_list]
        fields = {key: value for own in (*maps, site.keywords) for key, value in own.items()}
        if not any(value.deep for value in fields.values()):
            return None
        merged = Value(fields=fields, shape="record")
        if isinstance(site.node.callee, ir.Member) and site.method.islower():
            variables.change(self.walker, site.node.callee.owner, merged, site.frame)
        return merged

    def _method(self, mark: RowMark, site: CallSite) -> Value | None:
        if mark.kind == ROW:
            result = members.called(self.tracker, mark, site)
            return result and queries.returned_to_caller(result, site)
        return queries.called(self.tracker, mark, site.name, site.frame, site.node.line, site)

    def _function(self, site: CallSite) -> Value | None:
        first, frame, line = site.argument(0), site.frame, site.node.line
        if site.written in self.handling.gathering:
            names = [argument.constant for argument in site.arguments if isinstance(argument.constant, str)]
            values = {name: frame.state.values.get(name, UNKNOWN) for name in names or frame.state.values}
            return Value(
                fields={name: value if names or value.deep else UNKNOWN for name, value in values.items()},
                shape="record",
            )
        if not site.taints:
            return None
        if entry := self.tracker.eager.wrapping(site.name):
            prefetches.wrapped(self.tracker, entry, site)
        if (entry := self.tracker.eager.entry(site.name)) and entry.is_function:
            for mark in marks(Value(taints=first.deep)):
                prefetches.given_to(self.tracker, mark.rows.model, site)
            paths = self.tracker.eager.loaded_by(site.node)
            return queries.load_in_place(self.tracker, site, site.node.arguments[0], first, paths)
        if site.written == "str":
            members.printed(self.tracker, first, frame, line)
        if picked := [
            mark for mark in marks(first, ROWS, RELATED) if site.name in mark.rows.model.orm.rows.selects_one
        ]:
            return marked(*(mark.became(ROW, mark.rows) for mark in picked))
        if site.name not in self.handling.passing:
            return None
        if (key := site.keywords.get("key")) and isinstance(key.code, Closure):
            with self.tracker.looping(first, frame, line) as row:
                self.walker.calls.invoke(key.code, None, [row], frame, line)
        size = site.argument(1).constant if site.name in self.handling.pagers else None
        if type(size) is int and size <= FEW:
            return UNKNOWN
        passed = Value(taints=gathered(argument.deep for argument in site.arguments))
        loaded = marked(*(mark.became(mark.kind, mark.rows._replace(is_loaded=True)) for mark in marks(passed)))
        return loaded.but(shape="bag" if first.shape else "")

    def unknown(self, site: CallSite) -> Value:
        queries.assume_loaded(self.tracker, site)
        self.tracker.passed_on(site)
        is_helper = self.handling.has_global_helpers and not site.method and site.taints
        found = self.tracker.helper(site.name, site.arguments, site) if is_helper else None
        return found[1] if found else UNKNOWN

    def followed_call(self, site: CallSite, result: Value) -> Value:
        self._serialisers.constructed(site, result)
        if not site.taints and not site.receiver.taints:
            self.tracker.passed_on(site)
        if site.taints and site.written == f"self.{self.tracker.costs.views.serialiser_method}":
            self._views.serialised(site)
        queries.assume_loaded(self.tracker, site)
        related = [mark for mark in marks(site.receiver, ROW) if mark.rows.model.orm.rows.relations_are_methods]
        if related := [mark for mark in related if site.method in mark.rows.model.relations]:
            return joined(filter(None, (members.called(self.tracker, mark, site) for mark in related)))
        return (
            queries.returned_to_caller(result, site) if result.deep else origins.of_call(self.tracker, site) or result
        )

    def constructed(self, site: CallSite, instance: Value) -> Value:
        # A paginator or a filter of the repository's own holds its rows as the library's does.
        return instance.but(taints=site.taints if site.name in self.handling.passing else ())

    def finished(self, closure: Closure, frame: Frame) -> None:
        returned = joined(outcome.value for outcome in frame.returns)
        if not returned.deep:
            return
        self._serialisers.returned(closure.node, returned, frame)
        self.templates.returned(closure.node, returned, frame, closure.node.line)
        if any(isinstance(taint.state, Rows) and taint.state.origin.line != frame.start for taint in returned.deep):
            self.producers.add(closure.node.name)
            owner = closure.owner.node.name if closure.owner else ""
            if self.tracker.models.defined(frame.path, owner) and any(marks(returned, ROWS)):
                self.producers.add(f"{owner}.{closure.node.name}")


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

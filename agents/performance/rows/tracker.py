"""What the analysis of one file knows as it goes: the models, the loops that are running, and what rows have done."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from functools import lru_cache

from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Class, Closure, Elsewhere, Frame, Hit
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.questions import Functions, Origin
from ....codebase.dataflow.values import UNKNOWN, Step, Value
from ....codebase.files.roles import role_of
from ....codebase.libraries.costs import costs
from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.orms import orms
from ....codebase.syntax import ir
from ....codebase.web.models import Model, Models
from ....codebase.web.models.eager import eager_loading
from .bodies import Body
from .classes import Classes
from .manual_loading import ManualLoading, manual_loading_in
from .marks import RELATED, ROW, AccessKind, InnerQuery, RowMark, Rows, marked, marks

# The name of a column that identifies a row, or another that it points to.
_KEY = re.compile(r"(id|pk|uuid|\w+(_id|Id))$")


class RowTracker:
    def __init__(self, models: Models, walker: Interpreter, view: View, family: str) -> None:
        self.models, self.walker, self.view, self.family = models, walker, view, family
        self.costs, self.eager = costs(view.packs, family), eager_loading(view.packs, family)
        self.orms = [orm for orm in orms(view.packs, family) if orm.loads_lazily]
        self.classes = Classes(walker)
        self.class_of, self.method_of = lru_cache(None)(self._class_of), lru_cache(None)(self._method_of)
        # By name, the models that have a method which returns rows.
        self.producing = defaultdict[str, list[Model]](list)
        for owner, _, name in (producer.rpartition(".") for producer in sorted(walker.wanted)):
            if model := models.only_named(owner, family):
                self.producing[name].append(model)
        # The loops that a serialiser runs, and those that a table does.
        self.serialised, self.tabled = set[Step](), set[Step]()
        # By the id of their call, those that can only be judged with the query that they are given to.
        self.inner_queries: dict[int, list[InnerQuery]] = {}
        self._loops: list[tuple[Step, Frame]] = []
        self._manual_loading: dict[int, ManualLoading] = {}
        self._bodies: dict[int, Body] = {}
        self._tests = WordSet(word for orm in self.orms for word in orm.rows.tests_loading | orm.rows.gives_if_loaded)

    def body(self, frame: Frame) -> Body:
        if id(frame.function) not in self._bodies:
            self._bodies[id(frame.function)] = Body(frame.function, self.costs)
        return self._bodies[id(frame.function)]

    def manual_loading(self, frame: Frame) -> ManualLoading:
        if frame.function and id(frame.function) not in self._manual_loading:
            self._manual_loading[id(frame.function)] = manual_loading_in(frame.function, self.eager, self._tests)
        return self._manual_loading.get(id(frame.function), ManualLoading())

    def model(self, value: Value) -> Model | None:
        """The model whose class a value is."""
        code = value.code
        if isinstance(code, Class):
            return self.models.defined(code.body.path, code.node.name)
        if isinstance(code, Elsewhere):
            if self.walker.linker.is_library(value):
                return self.models.of_library(
                    ".".join([code.module.replace("/", "."), *code.names]).replace(".()", "()")
                )
            for origin in self.view.ask(Origin(code.importer, code.module, code.names)):
                if origin.steps == len(code.names) and self.models.is_class(origin.path, origin.name):
                    return self.models.defined(origin.path, origin.name)
        return self.models.only_named(value.chain.rpartition(".")[2], self.family)

    def model_named(self, written: str, frame: Frame) -> Model | None:
        """The model that a dotted name means in a frame."""
        return self.models.of_library(written) or self.model(self.walker.linker.named(written, frame))

    def type_argument(self, kind: Class) -> Model | None:
        """The one model among the type arguments that a class gives to its bases."""
        arguments = (written.partition("[")[2] for written in kind.node.supertypes)
        named = (one for written in arguments for one in self.classes.in_type(written, kind.body))
        found = {model for one in named if (model := self.model(Value(code=one)))}
        return found.pop() if len(found) == 1 else None

    def _class_of(self, model: Model) -> Class | None:
        declared = self.walker.linker.declared(model.path, model.name) if model.path else None
        return declared.code if declared and isinstance(declared.code, Class) else None

    def _method_of(self, model: Model, name: str) -> tuple[Class, Closure] | None:
        kind = self.class_of(model)
        method = kind and self.classes.method(kind, name)
        return (kind, method) if kind and method else None

    def own_model(self, site: CallSite) -> Model | None:
        """The model that `static::`, `self::` or `$this->` means."""
        is_own = site.written.rpartition(".")[0] in ("static", "self", "this")
        models = (mark.rows.model for mark in marks(site.receiver, ROW))
        return next((model for model in models if is_own or site.name in model.orm.rows.row_queries), None)

    def is_repeated(self, rows: Rows) -> bool:
        """Whether the loop that hands out these rows is running."""
        return any(rows.loop == loop for loop, _ in self._loops)

    def note(self, access_kind: AccessKind, mark: RowMark, frame: Frame, line: int, called: str = "") -> None:
        """Record an access to a row."""
        if self.manual_loading(frame).is_fallback(
            called if access_kind == "deferred" else "".join(mark.rows.path[-1:]) or "?"
        ):
            access_kind = "served"
        frame.hits.append(
            Hit(access_kind, access_kind, frame.at(line), frame.start, called, mark.taint.through(frame.at(line)))
        )

    def queried(self, site: CallSite, model: Model) -> None:
        """A query starts. It is repeated if it depends on a row of a loop that is written in another function."""
        frame, body = site.frame, self.body(site.frame)
        if self._loops and not body.is_subquery(site.node):
            for mark in self._handed_in(body.behind(body.whole_chain(site.node)), frame):
                self.note("explicit", mark, frame, site.node.line, model.name)

    def passed_on(self, site: CallSite) -> None:
        """A call is not followed. If it is given the key of such a row, it may look something up by that."""
        if not self._loops or is_template(site.frame) or self.body(site.frame).is_subquery(site.node):
            return
        parts = (part for argument in site.node.arguments for part in ir.walk(argument))
        keyed = [part.owner for part in parts if isinstance(part, ir.Member) and _KEY.match(part.name)]
        first = site.node
        while isinstance(first.callee, ir.Member) and isinstance(first.callee.owner, ir.Call):
            first = first.callee.owner
        for mark in self._handed_in(keyed, site.frame):
            self.note("call", mark, site.frame, first.line)

    def _handed_in(self, nodes: Iterable[ir.Node], frame: Frame) -> list[RowMark]:
        """The rows that some variables hold, whose loop is out of sight. A row that is probed may have a shortcut."""
        names = {node.id for node in nodes if isinstance(node, ir.Name)} - self.manual_loading(frame).probed
        outside = {loop for loop, holder in self._loops if holder is not frame or is_template(frame)}
        values = (frame.state.values.get(name, UNKNOWN) for name in sorted(names))
        return [mark for value in values for mark in marks(value, ROW) if mark.rows.loop in outside]

    @contextmanager
    def looping(self, source: Value, frame: Frame, line: int) -> Generator[Value]:
        """Hand out a collection's rows one by one."""
        at = frame.at(line)
        for mark in marks(source, RELATED):
            self.note("served" if mark.rows.is_served else "lazy", mark, frame, line)
        found = [self._row(mark, source, at) for mark in marks(source)]
        self._loops.append((at, frame))
        try:
            yield marked(*dict.fromkeys(found))
        finally:
            self._loops.pop()

    def _row(self, mark: RowMark, source: Value, at: Step) -> RowMark:
        rows = mark.rows
        # A relation that only some branches load is usually read only after those, so it counts as loaded.
        loaded = rows.eager.union(*(other.rows.eager for other in marks(source) if other.rows.origin == rows.origin))
        is_single = rows.is_few or (mark.kind == ROW and rows.loop is None)
        loop = rows.loop if self.is_repeated(rows) else None if is_single else at
        return mark.became(ROW, rows._replace(eager=loaded, loop=loop, read=None), at)

    def helper(self, name: str, given: list[Value], site: CallSite, folder: str = "") -> tuple[Closure, Value] | None:
        """Call a function that is known by its bare name, if just one file in such a folder defines it."""
        homes = [place.path for place in self.view.ask(Functions(name)) if folder in place.path]
        found = self.walker.linker.declared(homes[0], name) if len(homes) == 1 else None
        if found is None or not isinstance(closure := found.code, Closure):
            return None
        if closure.node.parameters and closure.node.parameters[0].name == self.costs.templates.context_parameter:
            # Such a tag is given the template's variables first.
            given = [UNKNOWN, *given]
        return closure, self.walker.calls.invoke(closure, None, given, site.frame, site.node.line, site.keywords)


def is_template(frame: Frame) -> bool:
    return role_of(frame.path) == "template"

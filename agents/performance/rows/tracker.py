"""What the analysis of one file knows as it goes: the models, the loops that are running, and what rows have done."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import lru_cache

from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Class, Closure, Frame, Hit
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Step, Value
from ....codebase.files.roles import role_of
from ....codebase.syntax import ir
from ....codebase.web.models import Model, Models
from .marks import RELATED, ROW, Act, Mark, Rows, marked, marks
from .precautions import Precautions, precautions_in


class RowTracker:
    def __init__(self, models: Models, walker: Interpreter, view: View, family: str) -> None:
        self.models, self.walker, self.view, self.family = models, walker, view, family
        self.method_of = lru_cache(None)(self._method_of)
        self._loops: list[tuple[Step, Frame]] = []
        self._precautions: dict[int, Precautions] = {}

    def precautions(self, frame: Frame) -> Precautions:
        if frame.function and id(frame.function) not in self._precautions:
            self._precautions[id(frame.function)] = precautions_in(frame.function)
        return self._precautions.get(id(frame.function), Precautions())

    def model(self, chain: str, frame: Frame) -> Model | None:
        name = chain.rpartition(".")[2]
        return self.models.named(name, frame.path, self.family) if name[:1].isupper() else None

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

    def helper(self, name: str, given: list[Value], site: CallSite, folder: str = "") -> Value | None:
        homes = [path for path in self.view.defining(name).get("", ()) if folder in path]
        found = self.walker.linker.declared(homes[0], name) if len(homes) == 1 else None
        if found is None or not isinstance(closure := found.code, Closure):
            return None
        takes_context = [each.name for each in closure.node.parameters[:1]] == ["context"]
        given = [UNKNOWN] * takes_context + given
        return self.walker.calls.invoke(closure, None, given, site.frame, site.node.line, site.keywords)


def is_template(frame: Frame) -> bool:
    return role_of(frame.path) == "template"

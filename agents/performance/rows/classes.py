"""Reading the classes by which a framework is told what to do with rows."""

import re
from collections.abc import Iterable, Iterator

from ....codebase.dataflow.frames import Class, Closure, Frame, Instance
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.values import UNKNOWN, Value
from ....codebase.libraries.format.calls import WordSet
from ....codebase.syntax import ir
from ....codebase.web.models.classes import attributes

_TYPE_NAME = re.compile(r"\b(?:\w+\.)*[A-Z]\w+")


class Classes:
    def __init__(self, walker: Interpreter) -> None:
        self._walker, self._linker = walker, walker.linker

    def of(self, value: Value) -> Class | None:
        """The class that a value is, or of which it is an instance."""
        code = self._linker.resolved(value).code
        return code.of if isinstance(code, Instance) else code if isinstance(code, Class) else None

    def named(self, name: str, frame: Frame) -> Class | None:
        name = name.removesuffix(".class")
        return self.of(self._linker.named(name, frame)) if name.rpartition(".")[2][:1].isupper() else None

    def among(self, nodes: Iterable[ir.Node], frame: Frame) -> list[Class]:
        """Those that some nodes name, in code or in a string."""
        own = (node for node in nodes if isinstance(node, ir.Name | ir.Member | ir.Text))
        found = (self.named(ir.literal(node) or ir.dotted(node), frame) for node in own)
        return list(dict.fromkeys(filter(None, found)))

    def in_type(self, written: str, frame: Frame) -> list[Class]:
        return list(filter(None, (self.named(name, frame) for name in _TYPE_NAME.findall(written))))

    def attribute(self, kind: Class | None, name: str) -> Value:
        return (self._linker.inherited(kind, name) if kind and name else None) or UNKNOWN

    def assignment(self, kind: Class, name: str) -> tuple[Class, ir.Assign] | None:
        """The statement that gives a class an attribute, and the class that has it."""
        found = ((ancestor, attributes(ancestor.node).get(name)) for ancestor in self._linker.lineage(kind))
        return next(((ancestor, node) for ancestor, node in found if node), None)

    def texts(self, kind: Class, name: str) -> list[str]:
        """The strings in the list that an attribute holds."""
        items = self.attribute(kind, name).fields.values()
        return [item.text for item in items if item.text]

    def method(self, kind: Class, name: str) -> Closure | None:
        code = self.attribute(kind, name).code
        return code if isinstance(code, Closure) else None

    def methods(self, kind: Class, name: str) -> Iterator[ir.Function]:
        """A method, and then those that it overrides."""
        for ancestor in self._linker.lineage(kind):
            if isinstance(code := ancestor.body.state.values.get(name, UNKNOWN).code, Closure):
                yield code.node

    def keeps_default(self, kind: Class, name: str) -> bool:
        """Whether the library's own method of a name still runs, because each override calls it."""
        return all(
            any(isinstance(node, ir.Member) and node.name == name for node in ir.walk(method.body))
            for method in self.methods(kind, name)
        )

    def bases(self, kind: Class) -> list[str]:
        return [base for ancestor in self._linker.lineage(kind) for base in ancestor.node.bases]

    def invoke(
        self, kind: Class, name: str, this: Value, given: list[Value], frame: Frame, line: int = 0
    ) -> Value | None:
        """Call a method, if the repository defines it. Without a line, the trace goes straight to its definition."""
        if (closure := self.method(kind, name)) is None:
            return None
        at = frame if line else Frame(closure.outer.path, hits=frame.hits, depth=frame.depth)
        return self._walker.calls.invoke(closure, this, given, at, line or closure.node.line)


def instance_of(kind: Class) -> Value:
    return Value("self", code=Instance(kind))


def body_of(kind: Class, frame: Frame) -> Frame:
    """A frame in which a class's declarations are read, and whose hits are those of `frame`."""
    return Frame(kind.body.path, kind.body, hits=frame.hits, depth=frame.depth)


def has_base(bases: Iterable[str], wanted: WordSet) -> bool:
    return any(base.rpartition(".")[2] in wanted for base in bases)


def last_name(call: ir.Call) -> str:
    return ir.dotted(call.callee).rpartition(".")[2]


def option(call: ir.Call, names: WordSet) -> ir.Node | None:
    return next(filter(None, map(call.option, names)), None)

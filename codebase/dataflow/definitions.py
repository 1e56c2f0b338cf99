"""Imports, functions and classes, as the statements that give them their names."""

from ..syntax import ir
from . import control
from .frames import Class, Closure, Elsewhere, Frame, State
from .values import UNKNOWN, Value
from .walker import Walker


def hoist(body: ir.Node, frame: Frame) -> None:
    """A function may be called above its definition. A method outside its type, as in Go, has no bare name."""
    for node in body.children():
        if type(node) is ir.Group:
            hoist(node, frame)
        elif isinstance(node, ir.Function) and node.name and not node.owner:
            frame.state.values.setdefault(node.name, Value(truth=True, code=Closure(node, frame)))


def top_level(walker: Walker, node: ir.Node, frame: Frame) -> None:
    """One statement that ends the program, or that is too deep, does not hide the definitions after it."""
    for statement in node.children():
        if type(statement) is ir.Group:
            top_level(walker, statement, frame)
        else:
            try:
                walker.value(statement, frame)
            except RecursionError:
                walker.give_up(frame.at(statement.line), "the code nests too deeply")
            frame.state.ended, frame.conditions, frame.loops = False, 0, 0


def imported(walker: Walker, node: ir.Import, frame: Frame) -> Value:
    module = node.module.removeprefix("node:").replace("/", ".")
    for name, original in node.bound.items():
        if "." in name:
            # `import a.b` gives the name `a`.
            top = name.partition(".")[0]
            frame.state.values[top] = Value(top, code=Elsewhere(frame.path, top))
        elif original and original != "default":
            # A class may have a file of its own, and be imported by that file's name.
            is_whole = node.module.endswith(f"/{original}") and original[:1].isupper()
            code = Elsewhere(frame.path, node.module, (original,))
            frame.state.values[name] = Value(original if is_whole else f"{module}.{original}", code=code)
        else:
            frame.state.values[name] = Value(
                module, code=Elsewhere(frame.path, node.module, is_default=name == node.default or bool(original))
            )
    return Value(module, code=Elsewhere(frame.path, node.module))


def exported(walker: Walker, node: ir.Default, frame: Frame) -> Value:
    frame.state.values["exports"] = control.block(walker, node.items, frame)
    return UNKNOWN


def define(walker: Walker, node: ir.Function | ir.Type, frame: Frame) -> Value:
    if isinstance(node, ir.Function):
        value = closure_of(walker, node, frame)
        name = f"{node.owner}.{node.name}" if node.owner else node.name
    else:
        value, name = _class(walker, node, frame), node.name
    if name:
        frame.state.values[name] = value
    return value


def closure_of(walker: Walker, node: ir.Function, frame: Frame) -> Value:
    closure, state = Closure(node, frame), frame.state
    if frame.function and walker.policy.follows_closures:
        tainted = {name: value for name, value in state.values.items() if walker.policy.is_marked(value)}
        closure.captured = State(tainted, state.checked) if tainted else None
    frame.pending.append(closure)
    return Value(truth=True, code=closure)


def _class(walker: Walker, node: ir.Type, frame: Frame) -> Value:
    kind = Class(node, Frame(frame.path, frame, hits=frame.hits, depth=frame.depth))
    walker.linker.classes[frame.path, node.name, node.line] = kind
    top_level(walker, node.body, kind.body)
    for closure in (closure for closure in kind.body.pending if closure.outer is kind.body):
        # A method does not see the names of its class's body.
        closure.outer, closure.owner = frame, kind
    frame.pending += kind.body.pending
    return Value(node.name, truth=True, code=kind)

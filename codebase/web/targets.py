"""From what a registration is given to the code that answers, through wrappers, `bind` and factories."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from ..files.families import family_of
from ..program import Program
from ..semantic.sources import Definition
from ..syntax import ir
from .arguments import may_be_handler
from .frameworks import frameworks
from .guard_names import purposes_in_front
from .layers import Layer, layers_in
from .signatures import may_take_request
from .sketch import SKETCH
from .trees import shared_trees

_DEEPEST = 6
# `NoteController@show`, perhaps with a namespace or with another sign between the two.
_CLASS_AND_METHOD = re.compile(r"(?:.*[\\/])?([A-Z]\w*)(?:@|::?|\.|#)(\w+)")
_CLASS_IN_TEXT = re.compile(r"((?:\w*\\+)*[A-Z]\w*)(?:@(\w+))?")


class Target(NamedTuple):
    # The chain that names it. It is empty for a function that is written in place.
    name: str
    line: int
    definition: Definition | None = None
    inline: ir.Function | None = None
    # The wrappers around it, outermost first.
    layers: tuple[Layer, ...] = ()
    # Whether it is known to be a function or a class, and not just a variable.
    is_code: bool = False
    # Whether a method such as `bind` made a handler of it, and the HTTP methods and actions that this was given.
    is_bound: bool = False
    actions: tuple[tuple[str, str], ...] = ()
    # Whether the handler is the result of calling it.
    is_called: bool = False
    # Whether only its name led to the definition.
    is_guess: bool = False

    @property
    def kind(self) -> Definition | None:
        """Its definition, if that is a class."""
        return self.definition if self.definition and self.definition.symbol.kind == "class" else None


class Targets:
    def __init__(
        self, program: Program, path: str, earlier: Callable[[ir.Node], ir.Node | None] = lambda _: None
    ) -> None:
        """`earlier` gives what was last assigned to a local variable."""
        self._program, self._path, self._earlier = program, path, earlier
        self._known = frameworks(program.packs, family_of(path))

    def of(self, node: ir.Node, controller: str = "", depth: int = 0) -> Target | None:
        if depth > _DEEPEST:
            return None
        match node:
            case ir.Function():
                return Target("", node.line, inline=node, is_code=True)
            case ir.Items(items=[ir.Name() | ir.Member() as owner, ir.Text() as action]):
                return self.named(f"{ir.dotted(owner).removesuffix('.class')}.{ir.literal(action)}", action.line, depth)
            case ir.Items(items=[*before, last]) if type(node) is ir.Items and may_be_handler(last):
                return self._behind(before, self.of(last, "", depth + 1))
            case ir.Text() if match := _CLASS_AND_METHOD.fullmatch(ir.literal(node) or ""):
                return self.named(f"{match[1]}.{match[2]}", node.line, depth)
            case ir.Text() if controller and (ir.literal(node) or "").isidentifier():
                return self.named(f"{controller}.{ir.literal(node)}", node.line, depth)
            case ir.Name() | ir.Member():
                return self._variable(node, depth)
            case ir.Call():
                return self._call(node, depth)
            case ir.Operation(operator="&", operands=[operand]):
                return self.of(operand, "", depth + 1)
            case _:
                return None

    def named(self, name: str, line: int, depth: int = 0) -> Target:
        resolver = self._program.resolver
        likely = resolver.resolve(self._path, line, name).likely
        holder = next((found for found in likely if found.symbol.kind == "constant"), None)
        code = [found for found in likely if found.symbol.kind not in ("constant", "field")]
        if holder and len(code) == 1 and code[0].symbol.name and not code[0].symbol.parent:
            holder = None
        if holder and self._functions_in(holder):
            return Target(name, line, holder, is_code=True)
        # A wrapper's result stands for its closure, and then for the function that it was given.
        if code and (holder or resolver.definition(self._path, line, name) or _is_closure(code[0])):
            path, symbol = code[-1]
            # A closure or a default export has no name of its own.
            found = Definition(path, symbol._replace(name=symbol.name or name.rpartition(".")[2]))
            return Target(name, line, found, is_code=True)
        if holder:
            held = self.held(holder, depth + 1)
            return held._replace(name=name, line=line) if held and held.is_code else Target(name, line, holder)
        for kind in resolver.classes(self._path, line, name)[:1]:
            return Target(name, line, kind, is_code=True)
        return Target(name, line) if likely else self._guessed(name, line)

    def in_namespace(self, node: ir.Node, namespace: str) -> Target | None:
        """For a text such as `Admin\\Notes@show`, or one that only names a class."""
        match = _CLASS_IN_TEXT.fullmatch(ir.literal(node) or "")
        if not match or not (kind := class_named(self._program, family_of(self._path), f"{namespace}\\{match[1]}")):
            return None
        found = self._program.resolver.hierarchy.methods(kind, match[2]) if match[2] else [kind]
        name = ".".join(filter(None, [kind.symbol.name, match[2]]))
        return Target(name, node.line, found[-1], is_code=True) if found else None

    def class_of(self, node: ir.Node) -> Definition | None:
        """The class of which an expression is an instance."""
        resolver = self._program.resolver
        if isinstance(node, ir.Call):
            found = resolver.classes(self._path, node.line, ir.dotted(node))
            maker = None if found else resolver.definition(self._path, node.line, ir.dotted(node.callee))
            made = self._returned(maker) if maker and maker.symbol.kind != "class" else []
            targets = (Targets(self._program, maker.path).of(value) for value in made if maker)
            return next(iter([*found, *(target.kind for target in targets if target and target.kind)]), None)
        return next(iter(resolver.classes(self._path, node.line, ir.dotted(node))), None)

    def passed_on(self, export: ir.Import, name: str) -> Target:
        """What a file exports straight from another. A library's has its qualified name."""
        for path, symbol in self._program.resolver.imported(self._path, export.module, (name,)).known[:1]:
            holder = Definition(path, symbol)
            held = self.held(holder) if symbol.kind == "constant" else None
            target = Targets(self._program, path).named(symbol.name, symbol.line)
            return target._replace(name=name, line=export.line, layers=held.layers if held else ())
        return Target(f"{export.module}.{name}", export.line)

    def held(self, holder: Definition, depth: int = 0) -> Target | None:
        """What a variable at the top of a file is given."""
        assignment = shared_trees(self._program).assignment(holder.path, holder.symbol.line)
        return Targets(self._program, holder.path).of(assignment.value, "", depth) if assignment else None

    def answers(self, target: Target) -> bool:
        """Whether its signature allows that it is given requests."""
        if target.inline:
            return may_take_request(target.inline, self._known)
        if target.definition is None or target.kind or not (target.is_code or target.is_called):
            return False
        path, symbol = target.definition
        lines = self._program.result(SKETCH, path).answering
        first = bisect_left(lines, symbol.line + target.is_called)
        last = symbol.end if target.is_called or symbol.kind == "constant" else symbol.line
        return first < len(lines) and lines[first] <= last

    def _guessed(self, name: str, line: int) -> Target:
        resolver, (owner, _, last) = self._program.resolver, name.rpartition(".")
        # A text may name a class in a namespace that the file does not import.
        namesakes = resolver.definitions(owner, family_of(self._path)) if owner else []
        classes = [found for found in namesakes if found.symbol.kind == "class"]
        if len(classes) == 1:
            candidates = resolver.imported(classes[0].path, "", (owner, last)).known
        else:
            # A handler is nearly always the project's own, so the only function of that name will do.
            candidates = [target.definition for target in resolver.resolve(self._path, line, name).targets]
        if len(candidates) != 1 or candidates[0].symbol.kind == "field":
            return Target(name, line)
        is_code = candidates[0].symbol.kind != "constant"
        return Target(name, line, candidates[0], is_code=is_code, is_guess=len(classes) != 1)

    def _variable(self, node: ir.Node, depth: int) -> Target:
        earlier = self._earlier(node)
        if earlier and (local := self.of(earlier, "", depth + 1)) and local.definition:
            return local
        return self.named(ir.dotted(node).removesuffix(".class"), node.line, depth)

    def _call(self, call: ir.Call, depth: int) -> Target | None:
        if isinstance(call.callee, ir.Member) and call.callee.name in self._known.same_handler:
            pairs = (pair for record in call.positional if type(record) is ir.Record for pair in record.items)
            actions = ((pair.key.upper(), ir.literal(pair.value) or "") for pair in pairs if type(pair) is ir.Pair)
            target = self.of(call.callee.owner, "", depth + 1)
            return target and target._replace(is_bound=True, actions=tuple(actions))
        callee = self.named(ir.dotted(call.callee).removesuffix("()"), call.line, depth)
        nodes = (node for node in call.positional if may_be_handler(node))
        inner = [(node, target) for node in nodes if (target := self.of(node, "", depth + 1))]
        inner = [pair for pair in inner if not self._is_options(pair[1])]
        functions = [pair for pair in inner if pair[1].is_bound or (pair[1].is_code and not pair[1].kind)]
        made = [pair for pair in inner if pair[1].is_called and pair[1].definition and not pair[1].kind]
        is_factory = callee.is_code and not callee.is_guess and not purposes_in_front(callee.name)
        wrapped = [pair for pair in functions if self.answers(pair[1])] or functions or made
        nests = callee.definition is not None and self._functions_in(callee.definition) > 1
        product = callee._replace(is_called=True, is_code=bool(callee.kind) or nests)
        # A factory of handlers is given settings, helpers and services, which calls have made too.
        given = (one for _, one in (*functions, *made))
        if is_factory and self.answers(product) and not any(one.is_bound or self.answers(one) for one in given):
            wrapped = []
        if not wrapped and (is_factory or not inner):
            return product._replace(layers=self._around_result(product)) if nests and not callee.kind else product
        chosen, target = (wrapped or inner)[-1]
        return self._behind([call, *(node for node, _ in functions if node is not chosen)], target)

    def _around_result(self, factory: Target) -> tuple[Layer, ...]:
        """The wrappers in a factory's `return signedIn(func…)`."""
        if factory.definition is None or not self.answers(factory):
            return ()
        match self._returned(factory.definition):
            case [ir.Call() as result] if any(type(node) is ir.Function for node in ir.walk(result)):
                layers: list[Layer] = []
                while isinstance(result, ir.Call) and result.positional:
                    layers += layers_in([result], factory.definition.path, self._known)
                    inner = (node for node in result.positional if isinstance(node, ir.Function | ir.Call))
                    result = min(inner, key=lambda node: isinstance(node, ir.Call), default=None)
                return tuple(layers)
            case _:
                return ()

    def _returned(self, function: Definition) -> list[ir.Node]:
        """What it gives in the end."""
        node = shared_trees(self._program).definition(function.path, function.symbol.line, function.symbol.end)
        last = ir.final_exit(node.body) if node else None
        if last is None or last.kind != "return":
            return []
        return last.value.items[:1] if type(last.value) is ir.Items else [last.value]

    def _is_options(self, target: Target) -> bool:
        """An object is no handler, although there may be callbacks in it."""
        if target.definition is None or target.definition.symbol.kind != "constant":
            return False
        assignment = shared_trees(self._program).assignment(target.definition.path, target.definition.symbol.line)
        return assignment is not None and type(assignment.value) is ir.Record

    def _behind(self, nodes: list[ir.Node], target: Target | None) -> Target | None:
        if target is None:
            return None
        # A wrapper that only carries the handler would name the handler as a layer.
        layers = [layer for layer in layers_in(nodes, self._path, self._known) if layer.name != target.name]
        return target._replace(layers=tuple(dict.fromkeys((*layers, *target.layers))))

    def _functions_in(self, definition: Definition) -> int:
        path, symbol = definition
        sources = self._program.resolver.sources
        lines = self._program.remembered(
            (Targets, path), lambda: sorted(function.line for function in sources.scopes(path).functions)
        )
        return bisect_left(lines, symbol.end + 1) - bisect_left(lines, symbol.line)


def class_named(program: Program, family: str, written: str) -> Definition | None:
    """Among namesakes, the one whose folders agree most with the namespace, and then the one that is least deep."""
    *namespace, name = re.split(r"\\+", written)

    def fit(kind: Definition) -> tuple[int, int]:
        folders = kind.path.lower().split("/")[:-1]
        agree = (ours == theirs.lower() for ours, theirs in zip(reversed(folders), reversed(namespace), strict=False))
        return len(list(takewhile(bool, agree))), -len(folders)

    classes = (found for found in program.resolver.definitions(name, family) if found.symbol.kind == "class")
    return max(classes, key=fit, default=None)


def _is_closure(definition: Definition) -> bool:
    symbol = definition.symbol
    return symbol.kind == "function" and (not symbol.name or bool(symbol.parent))

"""An index of one file's scopes, loops, calls and assignments. One walk builds it, and all checks share it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from ....codebase.libraries.file_names import FileNames
from ....codebase.libraries.format.calls import Calls, WordSet
from ....codebase.libraries.format.chains import ChainIndex, chain_set
from ....codebase.libraries.format.performance import Performance
from ....codebase.syntax import ir
from ....codebase.syntax.loops import iteration
from ....codebase.web.frameworks import Frameworks
from ....codebase.web.signatures import may_handle_requests
from .expressions import last_name, names_in, root_of

N = TypeVar("N", bound=ir.Node, covariant=True)

_ANNOTATED = re.compile(r"^Annotated\[\s*([\w.]+).*", re.DOTALL)
_RARE = re.compile(r"(^|[_.]|(?<=[a-z])(?=[A-Z]))(?i:debug|dev|development|testing|reload)(?![a-z])")
_APPLIES = re.compile(r"(?i)map|each")
_MAX_HOPS = 4


@dataclass(eq=False)
class LoopContext:
    """A loop, or a callback written as one. `scope` is the one around it."""

    node: ir.Loop
    scope: "LexicalScope"

    @cached_property
    def is_per_item(self) -> bool:
        return iteration(self.node) is not None

    @cached_property
    def assigned(self) -> Counter[str]:
        """The variables that take a new value on each iteration, with the number of places where they do."""
        names = Counter[str]()
        for node in ir.everything(self.node):
            if isinstance(node, ir.Assign) and not isinstance(node.target, ir.Index):
                names.update(ir.bound_names(node.target))
            elif isinstance(node, ir.Loop) and node.item:
                names.update(ir.bound_names(node.item))
            elif isinstance(node, ir.Parameter):
                names[node.name] += 1
        return names

    @cached_property
    def mentions(self) -> dict[str, list[ir.Node]]:
        """By variable or field: its assignments, members and indexes."""
        found = defaultdict[str, list[ir.Node]](list)
        for node in ir.walk(self.node.body):
            if isinstance(node, ir.Assign | ir.Member | ir.Index):
                found[ir.dotted(node.target if isinstance(node, ir.Assign) else node.owner)].append(node)
        return found

    def varies(self, node: ir.Node) -> bool:
        return any(name in self.assigned for name in names_in(node))


@dataclass(eq=False)
class LexicalScope:
    """The file, a class or a function."""

    node: ir.Node
    web: Frameworks
    outer: "LexicalScope | None" = None
    is_callback: bool = False
    bindings: dict[str, list["Located[ir.Node]"]] = field(default_factory=dict[str, list["Located[ir.Node]"]])

    @property
    def runner(self) -> "LexicalScope":
        """The scope itself or, for a loop's callback, the function that holds the loop."""
        return self.outer.runner if self.is_callback and self.outer else self

    @property
    def function(self) -> ir.Function | None:
        return self.node if isinstance(self.node, ir.Function) else None

    @cached_property
    def is_handler(self) -> bool:
        return self.function is not None and may_handle_requests(self.function, self.web)

    @cached_property
    def parents(self) -> dict[int, ir.Node]:
        return {id(child): node for node in ir.everything(self.node) for child in node.children()}

    @cached_property
    def mentions(self) -> dict[str, list[ir.Node]]:
        found = defaultdict[str, list[ir.Node]](list)
        for node in ir.walk(self.node):
            if isinstance(node, ir.Name | ir.Member):
                found[last_name(node)].append(node)
        return found

    def above(self, node: ir.Node) -> Iterator[ir.Node]:
        while parent := self.parents.get(id(node)):
            yield (node := parent)

    def is_rare(self, node: ir.Node) -> bool:
        """Whether something runs only after an error, or only in development."""
        for parent in self.above(node):
            if type(parent) is ir.Arm and isinstance(self.parents.get(id(parent)), ir.Try):
                return True
            if isinstance(parent, ir.Branch) and node is parent.then and _is_rare(parent.test):
                return True
            node = parent
        return False

    def binder(self, name: str) -> "LexicalScope | None":
        """The scope that binds a name. A method does not see the names of its class's body."""
        scope = self
        while scope and (name not in scope.bindings or (scope is not self and isinstance(scope.node, ir.Type))):
            scope = scope.outer
        return scope

    def bound(self, node: ir.Node) -> list["Located[ir.Node]"]:
        """The assignments, parameters and loops that give a variable its values."""
        scope = self.binder(node.id) if isinstance(node, ir.Name) else None
        return scope.bindings[last_name(node)] if scope else []

    def value(self, node: ir.Node) -> ir.Node:
        """What a variable that is assigned once stands for. Any other expression stands for itself."""
        match self.bound(node):
            case [Located(node=ir.Assign(extends=False, value=value))]:
                return value
            case _:
                return node


def _is_rare(test: ir.Node) -> bool:
    match test:
        case ir.Operation(operator="!=", operands=[ir.Name(id="err"), _]):
            return True
        case ir.Operation(operator="and" | "==", operands=parts):
            return any(map(_is_rare, parts))
        case _:
            return _RARE.search(ir.literal(test) or ir.dotted(test)) is not None


def _function_named(argument: ir.Node) -> ir.Node | None:
    """`show`, `this.show` or `this.show.bind(this)`."""
    match argument:
        case ir.Name() | ir.Member():
            return argument
        case ir.Call(callee=ir.Member(name="bind", owner=function)):
            return function
        case _:
            return None


@dataclass(slots=True, eq=False)
class Located(Generic[N]):
    """A node, with the scope and the loops around it."""

    node: N
    scope: LexicalScope
    # Outermost first.
    loops: tuple[LoopContext, ...]


@lru_cache(maxsize=50)
def _settings(patterns: tuple[str, ...]) -> ChainIndex[bool]:
    return chain_set(patterns)


class FileIndex:
    def __init__(self, root: ir.Node, costs: Performance, names: FileNames, web: Frameworks) -> None:
        self.costs, self._names = costs, names
        self.top = LexicalScope(root, web)
        self.scopes = [self.top]
        # By the last name of what is called.
        self.calls = defaultdict[str, list[Located[ir.Call]]](list)
        self.awaited: list[Located[ir.Call]] = []
        # Assignments to an index.
        self.stores: list[Located[ir.Assign]] = []
        # The assignments, operations and loops that are inside a loop.
        self.repeated: list[Located[ir.Node]] = []
        self.constants: list[ir.Constant] = []
        self.callbacks: dict[int, LoopContext] = {}
        # The call that `rows.map(show)` stands for, in a loop of its own.
        self.applied: list[Located[ir.Call]] = []
        self.imports: dict[str, str] = {}
        self._visit([root], self.top, ())

    def named(self, names: Iterable[str]) -> Iterator[Located[ir.Call]]:
        called = names.among(self.calls) if isinstance(names, WordSet) and names.is_wild else names
        return (site for name in sorted(called) for site in self.calls.get(name, ()))

    def matching(self, entry: Calls) -> Iterator[Located[ir.Call]]:
        return (site for site in self.named(entry.last_names) if self.is_one_of([entry], site.node.callee, site.scope))

    def is_one_of(self, entries: Iterable[Calls], callee: ir.Node, scope: LexicalScope) -> bool:
        """Going by its qualified name, or by how it is written: here, or from its origin."""
        name = last_name(callee)
        own = [entry for entry in entries if name in entry.last_names]
        if not own or self._names.first(own, callee):
            return bool(own)
        return any(entry.is_written(self.spelled(callee, scope)) for entry in own if entry.written)

    def is_setting(self, node: ir.Node) -> bool:
        return ir.dotted(node) in _settings(self.costs.settings)

    def callers(self, scope: LexicalScope) -> list[Located[ir.Call]]:
        """The calls of a function by its bare name, or of a method from its own class."""
        function = scope.function
        return self._callers.get((scope.outer, function.name), []) if function and not function.owner else []

    @cached_property
    def _callers(self) -> dict[tuple[LexicalScope | None, str], list[Located[ir.Call]]]:
        defined = {
            (scope.outer, scope.function.name) for scope in self.scopes if scope.function and scope.function.name
        }
        found = defaultdict[tuple[LexicalScope | None, str], list[Located[ir.Call]]](list)
        for site in self.named({name for _, name in defined}):
            callee, home = site.node.callee, site.scope
            name, is_method = last_name(callee), isinstance(callee, ir.Member)
            if ir.dotted(callee) in (name, f"self.{name}", f"this.{name}") and not site.scope.bound(callee):
                while home and not ((home, name) in defined and isinstance(home.node, ir.Type) == is_method):
                    home = home.outer
                found[home, name].append(site)
        return found

    def spelled(self, node: ir.Node, scope: LexicalScope, hops: int = _MAX_HOPS) -> str:
        """Spell a chain from its origin: `s.get` is `http.Session().get`. An unknown local starts with `?`."""
        root, chain = root_of(node), ir.dotted(node)
        if not isinstance(root, ir.Name):
            return chain
        rest = chain[len(root.id) :]
        match scope.bound(root):
            case []:
                return self.imports.get(root.id, root.id) + rest
            case [Located(node=ir.Assign(extends=False, value=value)) as site] if hops:
                return self.spelled(value, site.scope, hops - 1) + rest
            case [Located(node=ir.Parameter(type=kind))] if kind:
                return f"{self._type(kind)}(){rest}"
            case _:
                return "?" + chain

    def _type(self, written: str) -> str:
        match self.top.value(ir.Name(0, written)):
            case ir.Index(owner=ir.Name(id="Annotated"), key=ir.Group(items=[first, *_])):
                written = ir.dotted(first)
            case _:
                written = _ANNOTATED.sub(r"\1", written)
        return self.imports.get(written, written)

    def _visit(self, pending: list[ir.Node], scope: LexicalScope, loops: tuple[LoopContext, ...]) -> None:
        while pending:
            node = pending.pop()
            # Comparing types is several times as fast as `match`, and this runs for every node.
            if type(node) is ir.Name:
                continue
            if type(node) is ir.Member:
                pending.append(node.owner)
            elif type(node) is ir.Call:
                pending += self._call(Located(node, scope, loops))
            elif type(node) is ir.Assign:
                self._assign(Located(node, scope, loops))
                pending += (node.value, node.target)
            elif type(node) is ir.Constant:
                self.constants.append(node)
            elif type(node) is ir.Loop:
                site = Located(node, scope, loops)
                if node.item:
                    self._bind(node.item, site)
                if loops:
                    self.repeated.append(site)
                self._visit([node.body], scope, (*loops, LoopContext(node, scope)))
                pending.append(node.source)
            elif type(node) is ir.Function or type(node) is ir.Type:
                self._enter(LexicalScope(node, scope.web, scope), ())
            elif type(node) is ir.Import:
                module = node.module.removeprefix("node:").replace("/", ".")
                self.imports |= {name: f"{module}.{inner}".rstrip(".") for name, inner in node.bound.items()}
            else:
                if loops and type(node) is ir.Operation:
                    self.repeated.append(Located(node, scope, loops))
                pending += node.children()

    def _enter(self, scope: LexicalScope, loops: tuple[LoopContext, ...]) -> None:
        self.scopes.append(scope)
        if scope.function:
            for parameter in scope.function.parameters:
                scope.bindings[parameter.name] = [Located(parameter, scope, loops)]
        self._visit(list(scope.node.children()), scope, loops)

    def _call(self, site: Located[ir.Call]) -> list[ir.Node]:
        """Return the parts that run once."""
        call, name = site.node, last_name(site.node.callee)
        self.calls[name].append(site)
        if call.is_awaited:
            self.awaited.append(site)
        if name in self.costs.callback_methods or name in self.costs.callback_functions:
            given = [argument.value if isinstance(argument, ir.Pair) else argument for argument in call.arguments]
            callback = next((argument for argument in given if isinstance(argument, ir.Function)), None)
            if callback is None:
                self._apply(site)
            elif source := self._iterated(call, given, callback):
                item = ir.Items(call.line, [ir.Name(call.line, parameter.name) for parameter in callback.parameters])
                loop = LoopContext(ir.Loop(call.line, item, source, callback), site.scope)
                self.callbacks[id(callback)] = loop
                self._enter(LexicalScope(callback, site.scope.web, site.scope, is_callback=True), (*site.loops, loop))
                return [call.callee, *(argument for argument in given if argument is not callback)]
        return [call.callee, *call.arguments]

    def _iterated(self, call: ir.Call, given: list[ir.Node], callback: ir.Node) -> ir.Node | None:
        """The collection whose items a call gives to its callback."""
        name = last_name(call.callee)
        if isinstance(call.callee, ir.Member) and given[0] is callback:
            return call.callee.owner if name in self.costs.callback_methods else None
        others = (argument for argument in given if argument is not callback)
        return next(others, None) if name in self.costs.callback_functions else None

    def _apply(self, site: Located[ir.Call]) -> None:
        call = site.node
        if not _APPLIES.search(last_name(call.callee)) or len(given := call.positional) not in (1, 2):
            return
        # A function's place differs from language to language, and a collection resolves to no function.
        for argument in given:
            if (function := _function_named(argument)) and (source := self._iterated(call, given, argument)):
                item = ir.Name(call.line, ir.TEMPORARY)
                made = ir.Call(argument.line, function, [item])
                loop = LoopContext(ir.Loop(call.line, item, source, made), site.scope)
                self.applied.append(Located(made, site.scope, (*site.loops, loop)))

    def _assign(self, site: Located[ir.Assign]) -> None:
        if isinstance(site.node.target, ir.Index):
            self.stores.append(site)
        else:
            self._bind(site.node.target, site)
        if site.loops:
            self.repeated.append(site)

    def _bind(self, target: ir.Node, site: Located[ir.Node]) -> None:
        for name in ir.bound_names(target):
            site.scope.bindings.setdefault(name, []).append(site)

"""Reading one file's statements for what they bind: variables, functions, classes, imports and exports.

A function's body is read after the code around it has ended, so that it sees the names which are defined below it.
Within a body the statements are read once, in order. An assignment in a branch or a loop adds to what a variable may
hold, and any other replaces it.
"""

from collections import deque
from collections.abc import Callable
from functools import partial

from ..syntax import ir, types
from ..syntax.analysis import Analysis, Tree
from ..syntax.languages import SCOPING
from ..syntax.languages.base import Scoping
from ..syntax.languages.comments import RESULT, VARIABLE
from . import terms
from .bindings import Scope
from .expressions import Expressions, spelled_type
from .terms import DEFAULT, SELF, UNKNOWN, WHOLE_MODULE, ClassInfo, FunctionInfo, Scopes, TermId

# In these languages a constructor's parameter may be a field as well.
_PROMOTING_CONSTRUCTORS = frozenset({"constructor", "__construct"})
_PROPERTIES = ("property", "setter", "getter")
_OWN_OBJECT = frozenset({"this", "self", "cls"})
# The analyses of one file run in turn, and more than one of them asks for its scopes.
_latest: deque[tuple[Tree, Scopes]] = deque(maxlen=1)


def read_scopes(tree: Tree) -> Scopes:
    for known, scopes in list(_latest):
        if known is tree:
            return scopes
    scopes = _Statements(SCOPING.get(tree.family, Scoping())).read(tree.root)
    _latest.append((tree, scopes))
    return scopes


SCOPES = Analysis("scopes", Scopes, read_scopes)


class _Statements(Expressions):
    def __init__(self, scoping: Scoping) -> None:
        super().__init__(scoping)
        self._waiting: deque[Callable[[], object]] = deque()
        self._functions: dict[int, TermId] = {}

    def read(self, root: ir.Node) -> Scopes:
        self._waiting.append(partial(self.visit, root, self.module))
        while self._waiting:
            try:
                self._waiting.popleft()()
            except RecursionError:
                self.file.is_whole = False
        self._merge_attached()
        return self.file

    # Variables

    def _assign(self, node: ir.Assign, scope: Scope) -> TermId:
        value = self.visit(node.value, scope)
        if node.extends:
            return self.visit(node.target, scope)
        declared = self.typed(node.type, scope, node.line) if node.type != "TypeAlias" else UNKNOWN
        if cast := self.either(
            self.typed(node.cast, scope, node.line), self.documented(node.documented, scope, node.line)
        ):
            value = self.term(terms.FirstKnown((cast, value)))
        if self.scoping.has_explicit_self and scope.kind == "module" and type(node.target) is ir.Name:
            value = self._named_type(node, scope) or value
        if declared:
            value = self.term(terms.FirstKnown((declared, value))) if value else declared
        self._bind(node.target, value, scope, declares=node.declares, is_typed=bool(declared))
        return value

    def _named_type(self, node: ir.Assign, scope: Scope) -> TermId:
        """Python gives names to types with assignments: `T = TypeVar("T")`, `Db = Annotated[Session, ...]`."""
        name, value = ir.dotted(node.target), node.value
        if type(value) is ir.Call and ir.dotted(value.callee).endswith("TypeVar"):
            bound = value.option("bound")
            return self.term(terms.TypeVariable(name, self.typed(spelled_type(bound or value), scope, node.line)))
        is_generic = type(value) is ir.Index and not ir.dotted(value.owner).isupper()
        is_alias = node.type == "TypeAlias" or (is_generic and name.lstrip("_")[:1].isupper() and not name.isupper())
        return self.typed(spelled_type(value), scope, node.line) if is_alias else UNKNOWN

    def _declaration(self, node: ir.Declaration, scope: Scope) -> TermId:
        value = self.typed(node.type, scope, node.line)
        is_typed = self.scoping.has_block_scope and bool(value)
        self._bind(ir.Name(node.line, node.name), value, scope, declares=True, is_typed=is_typed)
        return UNKNOWN

    def _bind(self, target: ir.Node, value: TermId, scope: Scope, *, declares: bool, is_typed: bool = False) -> None:
        match target:
            case ir.Name() if scope.kind == "class" and scope.members is not None:
                self._add_member(target.id, self.term(terms.Variable(target.id, target.line, value)), scope)
            case ir.Name() if not declares and self._is_implicit_field(target.id, scope):
                self.visit(target, scope)
            case ir.Name():
                self._set(target, value, scope, declares=declares, is_typed=is_typed)
            case ir.Member():
                self.visit(target, scope)
                self._attach(ir.dotted(target), value, scope, target.line)
            case ir.Index():
                self.visit(target, scope)
            case ir.Record():
                for entry in target.items:
                    key = entry.key if type(entry) is ir.Pair else "".join(ir.bound_names(entry)[:1])
                    part = value if type(entry) is ir.Spread else self.attribute(value, key)
                    self.occurs(entry.line, f"?.{key}", part)
                    self._bind(entry, part, scope, declares=declares)
            case ir.Assign():
                with_default = self.either(value, self.visit(target.value, scope))
                self._bind(target.target, with_default, scope, declares=declares)
            case ir.Pair() | ir.Spread():
                for child in target.children():
                    self._bind(child, value, scope, declares=declares)
            case _:
                picked = terms.Result if self.scoping.has_multiple_results else terms.Subscript
                for position, child in enumerate(target.children()):
                    part = value if is_typed or not value else self.term(picked(value, position))
                    self._bind(child, part, scope, declares=declares, is_typed=is_typed)

    def _is_implicit_field(self, name: str, scope: Scope) -> bool:
        """Where `this` may be left out, an assignment makes no variable."""
        return self.scoping.has_implicit_self and self.holder(name, scope) in (None, self.module)

    def _set(self, target: ir.Name, value: TermId, scope: Scope, *, declares: bool, is_typed: bool) -> None:
        name = target.written or target.id
        is_new = declares and self.scoping.has_block_scope
        holder = scope if is_new else self._home_of(name, scope)
        if name in holder.typed and not is_new:
            return
        if is_typed:
            holder.typed.add(name)
        earlier = holder.names.get(name, UNKNOWN)
        if holder is not self.module:
            holder.names[name] = self.local(value if holder is scope else self.either(earlier, value))
        elif isinstance(variable := self.file.terms[earlier], terms.Variable):
            holder.names[name] = self.term(terms.Variable(name, variable.line, self.either(variable.value, value)))
        elif not earlier:
            # `view = cached(view)` leaves the name to the function, and `json = None` to the import before it.
            holder.names[name] = self.term(terms.Variable(name, target.line, value))

    def _home_of(self, name: str, scope: Scope) -> Scope:
        """Where an assignment puts a variable that it does not declare."""
        if self.scoping.has_block_scope and (holder := self.holder(name, scope)):
            return holder
        while scope.kind == "block" and scope.outer and name not in scope.names:
            scope = scope.outer
        return scope

    def _add_member(self, name: str, value: TermId, scope: Scope) -> None:
        if scope.members is not None:
            scope.members[name] = self.either(scope.members.get(name, UNKNOWN), value)
            if self.scoping.has_explicit_self and scope.kind == "class":
                scope.names[name] = scope.members[name]

    def _attach(self, chain: str, value: TermId, scope: Scope, line: int) -> None:
        """An assignment to a member: of the object at hand, of the module's exports, or of a class."""
        owner, _, name = chain.replace(".prototype.", ".").rpartition(".")
        is_function = type(self.file.terms[value]) in (terms.FunctionAt, terms.ClassAt)
        if chain == WHOLE_MODULE:
            self.file.exports[WHOLE_MODULE] = value
        elif owner in ("exports", WHOLE_MODULE):
            self.file.exports[name] = value
        elif owner in _OWN_OBJECT and scope.members is not None:
            self._add_member(name, value if is_function else self.term(terms.Variable(name, line, value)), scope)
        elif owner.isidentifier() and (is_function or scope is self.module):
            self.file.attached.setdefault(owner, {})[name] = value

    def _merge_attached(self) -> None:
        """Members that are added to the file's own classes and objects go where the others are."""
        for owner, members in list(self.file.attached.items()):
            bound = self.file.names.get(owner, UNKNOWN)
            term = self.file.terms[bound]
            if type(term) is terms.ClassAt:
                self.file.classes[term.position].supertypes += self.file.implemented.pop(owner, [])
                own = self.file.classes[term.position].members
                own |= {name: self.either(own.get(name, UNKNOWN), value) for name, value in members.items()}
            elif type(term) in (terms.Variable, terms.FunctionAt):
                added = self.term(terms.Record(tuple(members), tuple(members.values())))
                self.file.names[owner] = self.either(bound, added)
            else:
                continue
            del self.file.attached[owner]

    # Control flow

    def _branch(self, node: ir.Branch, scope: Scope) -> TermId:
        self.visit(node.test, scope)
        then = self.visit(node.then, scope.block())
        return self.either(then, self.visit(node.otherwise, scope.block()))

    def _arm(self, node: ir.Arm, scope: Scope) -> TermId:
        inner = scope.inner("block") if self.scoping.has_block_scope else scope.block()
        return self.either(*[self.visit(item, inner) for item in node.items][-1:])

    def _loop(self, node: ir.Loop, scope: Scope) -> TermId:
        inner = scope.inner("block")
        source, item = self.visit(node.source, inner), node.item
        if item is not None and self.scoping.loops_with_keys:
            *keys, last = item.children() if isinstance(item, ir.Group) and item.items else [item]
            for key in keys:
                self._bind(key, UNKNOWN, inner, declares=True)
            self._bind_item(last, source and self.term(terms.Subscript(source)), inner)
        elif item is not None:
            self._bind_item(item, source and self.term(terms.Element(source)), inner)
        body = self.visit(node.body, inner)
        made = self.file.terms[body]
        is_nested = type(node.body) is ir.Loop and type(made) is terms.Builtin
        if not self.scoping.has_block_scope and type(node.body) is ir.Group:
            # The variables of a loop that is no comprehension outlive it.
            for name, value in inner.names.items():
                self._home_of(name, scope).names.setdefault(name, value)
        return body if is_nested else self.term(terms.Builtin(types.LIST, (body,)))

    def _bind_item(self, item: ir.Node, value: TermId, loop: Scope) -> None:
        for node in ir.walk(item):
            if type(node) is ir.Name:
                loop.names[node.written or node.id] = UNKNOWN
        self._bind(item, value, loop, declares=True)

    def _exit(self, node: ir.Exit, scope: Scope) -> TermId:
        value = self.used(node.value, scope, "raise") if node.kind == "raise" else self.visit(node.value, scope)
        if node.kind == "return":
            is_own_object = type(node.value) is ir.Name and node.value.id in _OWN_OBJECT and scope.this
            scope.returned.append(self.term(terms.TypeVariable(SELF, scope.this)) if is_own_object else value)
        return UNKNOWN

    # Modules

    def _import(self, node: ir.Import, scope: Scope) -> TermId:
        if node.is_wildcard and node.is_export:
            self.file.passed_on.append(node.module)
        is_only_passed_on = node.is_export and self.scoping.has_exports
        if node.is_wildcard and not is_only_passed_on:
            self.file.opened.append(node.module)
        self.file.hidden += [(node.module, name) for name in node.hidden]
        for name, original in node.bound.items():
            # Python's `import a.b` binds `a`.
            name, dot, _ = name.partition(".")
            imported = terms.Imported(name if dot else node.module, DEFAULT if name == node.default else original)
            names = self.file.exports if is_only_passed_on else self._home_of(name, scope).names
            names[name] = self.either(names.get(name, UNKNOWN), self.term(imported))
        return self.term(terms.Imported(node.module))

    def _export(self, node: ir.Export, scope: Scope) -> TermId:
        for name, own in node.names.items():
            self.file.exports[name] = self.lookup(own, scope)
        return UNKNOWN

    def _default_export(self, node: ir.Default, scope: Scope) -> TermId:
        self.file.exports[DEFAULT] = self.either(*(self.visit(item, scope) for item in node.items))
        return UNKNOWN

    # Definitions

    def _define(self, node: ir.Function | ir.Type, value: TermId, scope: Scope) -> TermId:
        name = node.assigned_to or node.name
        if "." in name:
            self._attach(name, value, scope, node.line)
        elif name and scope.kind == "class":
            self._add_member(node.name, value, scope)
        elif name:
            holder = scope if self.scoping.has_block_scope else self._home_of(name, scope)
            holder.names[name] = self.either(holder.names.get(name, UNKNOWN), value)
        return value

    def _function_definition(self, node: ir.Function, scope: Scope) -> TermId:
        owner = node.owner or node.assigned_to.replace(".prototype.", ".").rpartition(".")[0]
        around = scope
        if owner.isidentifier() and owner not in (*_OWN_OBJECT, "exports", "module"):
            around = scope.inner("block")
            around.this, around.members = self.term(terms.InstanceOf(self.lookup(owner, scope))), None
        value = self.function(node, around)
        if self.scoping.has_implicit_self and scope.kind == "class" and node.name == self._class_name(scope):
            # A constructor must not hide its class.
            return value
        if node.owner:
            self.file.attached.setdefault(node.owner, {})[node.name] = value
            return value
        return self._define(node, value, scope)

    def _class_name(self, body: Scope) -> str:
        kind = self.file.terms[self._class_of(body.this)]
        return self.file.classes[kind.position].name if type(kind) is terms.ClassAt else ""

    def function(self, node: ir.Function, scope: Scope, given: dict[int, TermId] | None = None) -> TermId:
        if known := self._functions.get(id(node)):
            return known
        decorators = [ir.dotted(decorator).removesuffix("()") for decorator in node.decorators]
        for decorator in node.decorators:
            self.used(decorator, scope, "decorator")
        info = FunctionInfo(node.name, node.line, node.end)
        info.is_property = node.is_getter or any(name.endswith(_PROPERTIES) for name in decorators)
        if scope.kind == "class" or node.owner:
            info.owner = scope.this
            info.is_abstract = _is_abstract(node, decorators)
        self.file.functions.append(info)
        value = self._functions[id(node)] = self.term(terms.FunctionAt(len(self.file.functions) - 1))
        self._waiting.append(partial(self._body, node, info, scope, decorators, given or {}))
        return value

    def _body(
        self, node: ir.Function, info: FunctionInfo, around: Scope, decorators: list[str], given: dict[int, TermId]
    ) -> None:
        scope, parameters = around.inner("function"), node.parameters
        self.declare_type_parameters(node.type_parameters, scope, node.line)
        takes_self = self.scoping.has_explicit_self and around.kind == "class" and "staticmethod" not in decorators
        if takes_self and parameters:
            own, *parameters = parameters
            is_class = "classmethod" in decorators
            scope.names[own.name] = self.local(self._class_of(scope.this) if is_class else scope.this)
        elif node.receiver:
            scope.names[node.receiver] = self.local(scope.this)
        # A parameter's name must not hide a type or a default value of the same name.
        values = [self._parameter(parameter, node, scope, given) for parameter in parameters]
        documented = node.documented.get(VARIABLE if node.is_getter and RESULT not in node.documented else RESULT, "")
        declared = self.either(
            self.typed(node.returns, scope, node.line),
            self.documented(documented, scope, node.line),
        )
        for parameter, value in zip(parameters, values, strict=True):
            name = self.scoping.sigil + parameter.name
            scope.names[name] = self.local(value)
            if parameter.type and self.scoping.has_block_scope:
                scope.typed.add(name)
            if node.name in _PROMOTING_CONSTRUCTORS and value:
                self._attach(f"this.{parameter.name}", value, scope, parameter.line)
        info.parameters = tuple(values)
        self._hoist(node.body, scope)
        last = self.visit(node.body, scope)
        if declared and any(name.endswith("contextmanager") for name in decorators):
            declared = self.term(terms.Element(declared))
        inferred = self.either(*scope.returned, last if node.is_expression else UNKNOWN)
        info.returns = (
            self.term(terms.FirstKnown((declared, inferred))) if declared and inferred else declared or inferred
        )

    def _class_of(self, instance: TermId) -> TermId:
        term = self.file.terms[instance]
        return term.kind if type(term) is terms.InstanceOf else UNKNOWN

    def _parameter(
        self, parameter: ir.Parameter, function: ir.Function, scope: Scope, given: dict[int, TermId]
    ) -> TermId:
        extras = [self.visit(extra, scope) for extra in parameter.extras]
        declared = self.typed(parameter.type, scope, parameter.line)
        documented = self.documented(function.documented.get(parameter.name, ""), scope, parameter.line)
        value = self.either(declared, documented) or given.get(parameter.position, UNKNOWN)
        if parameter.is_rest and value and "[" not in parameter.type:
            value = self.term(terms.Builtin(types.LIST, (value,)))
        for key in parameter.keys:
            value = self.attribute(value, key)
        return value or self.either(*extras[-1:])

    def _hoist(self, block: ir.Node, scope: Scope) -> None:
        """A function may be called above its definition."""
        for node in block.children():
            if type(node) is ir.Group:
                self._hoist(node, scope)
            elif type(node) is ir.Function and node.name and not node.assigned_to and self.scoping.has_block_scope:
                self._function_definition(node, scope)

    def _class(self, node: ir.Type, scope: Scope) -> TermId:
        for decorator in node.decorators:
            self.used(decorator, scope, "decorator")
        around = scope.inner("block")
        self.declare_type_parameters(node.type_parameters, around, node.line)
        written = node.supertypes or [*node.mixins, *node.bases]
        role = "read" if node.kind == "alias" else "base"
        supertypes = [self.typed(supertype, around, node.line, role) for supertype in written]
        body = around.inner("class")
        if node.reopens:
            return self._reopen(node, supertypes, body)
        info = ClassInfo(node.name, node.line, node.end, node.kind, tuple(node.type_parameters), supertypes)
        self.file.classes.append(info)
        value = self.term(terms.ClassAt(len(self.file.classes) - 1))
        body.this, body.members = self.term(terms.InstanceOf(value)), info.members
        for name, kind in node.documented.items():
            self._bind(ir.Name(node.line, name), self.documented(kind, body, node.line), body, declares=True)
        self.visit(node.body, body)
        return self._define(node, value, scope)

    def _reopen(self, node: ir.Type, supertypes: list[TermId], body: Scope) -> TermId:
        """A block that adds methods, and perhaps an interface, to a class that is declared elsewhere."""
        kind = self.lookup(node.name, body)
        self.occurs(node.line, node.name, kind)
        body.this, body.members = self.term(terms.InstanceOf(kind)), self.file.attached.setdefault(node.name, {})
        self.file.implemented.setdefault(node.name, []).extend(supertypes)
        self.visit(node.body, body)
        return UNKNOWN

    handlers = {
        ir.Name: Expressions.name,
        ir.Member: Expressions.member,
        ir.Mention: Expressions.mention,
        ir.Call: Expressions.call,
        ir.Index: Expressions.index,
        ir.Operation: Expressions.operation,
        ir.Text: Expressions.text,
        ir.Spread: Expressions.spread,
        ir.Items: Expressions.items,
        ir.Record: Expressions.record,
        ir.Assign: _assign,
        ir.Declaration: _declaration,
        ir.Branch: _branch,
        ir.Arm: _arm,
        ir.Case: _arm,
        ir.Loop: _loop,
        ir.Exit: _exit,
        ir.Import: _import,
        ir.Export: _export,
        ir.Default: _default_export,
        ir.Function: _function_definition,
        ir.Type: _class,
    }


def _is_abstract(method: ir.Function, decorators: list[str]) -> bool:
    last = ir.final_exit(method.body)
    is_refusal = last is not None and last.kind == "raise" and ir.dotted(last.value).startswith("NotImplemented")
    return not method.body.children() or is_refusal or any(name.endswith("abstractmethod") for name in decorators)

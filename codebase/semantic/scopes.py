"""Reading one file for what it binds: its functions, classes, imports and exports.

A function's body is read after the code around it has ended, so that it sees the names which are defined below it.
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
from .aliases import aliases_in
from .bindings import Scope
from .expressions import Expressions
from .statements import OWN_OBJECT, Statements
from .terms import DEFAULT, UNKNOWN, ClassInfo, FunctionInfo, Scopes, TermId

# In these languages a constructor's parameter may be a field as well.
_PROMOTING_CONSTRUCTORS = frozenset({"constructor", "__construct"})
_PROPERTIES = ("property", "setter", "getter")
# The analyses of one file run in turn, and more than one of them asks for its scopes.
_latest: deque[tuple[Tree, Scopes]] = deque(maxlen=1)


def read_scopes(tree: Tree) -> Scopes:
    for known, scopes in list(_latest):
        if known is tree:
            return scopes
    scopes = _FileReader(SCOPING.get(tree.family, Scoping())).read(tree.root)
    scopes.aliases = aliases_in(scopes)
    _latest.append((tree, scopes))
    return scopes


SCOPES = Analysis("scopes", Scopes, read_scopes)


class _FileReader(Statements):
    def __init__(self, scoping: Scoping) -> None:
        super().__init__(scoping)
        self._waiting: deque[Callable[[], object]] = deque()
        self._functions: dict[int, TermId] = {}

    def read(self, root: ir.Node) -> Scopes:
        self._waiting.append(partial(self.visit, root, self.module))
        while self._waiting:
            self._waiting.popleft()()
        self.merge_attached()
        return self.file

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
            names = self.file.exports if is_only_passed_on else self.home_of(name, scope).names
            names[name] = self.either(names.get(name, UNKNOWN), self.term(imported))
        return self.term(terms.Imported(node.module))

    def _package(self, node: ir.Package, scope: Scope) -> TermId:
        self.file.package = node.name
        return UNKNOWN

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
            self.attach(name, value, scope, node.line)
        elif name and scope.kind == "class":
            self.add_member(node.name, value, scope)
        elif name:
            holder = scope if self.scoping.has_block_scope else self.home_of(name, scope)
            holder.names[name] = self.either(holder.names.get(name, UNKNOWN), value)
        return value

    def _function_definition(self, node: ir.Function, scope: Scope) -> TermId:
        owner = node.owner or node.assigned_to.replace(".prototype.", ".").rpartition(".")[0]
        around = scope
        if owner.isidentifier() and owner not in (*OWN_OBJECT, "exports", "module"):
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
                self.attach(f"this.{parameter.name}", value, scope, parameter.line)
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
            self.bind(ir.Name(node.line, name), self.documented(kind, body, node.line), body, declares=True)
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
        ir.Assign: Statements.assign,
        ir.Declaration: Statements.declaration,
        ir.Branch: Statements.branch,
        ir.ElseIfChain: Statements.else_if_chain,
        ir.Arm: Statements.arm,
        ir.Case: Statements.arm,
        ir.Loop: Statements.loop,
        ir.Exit: Statements.exit,
        ir.Import: _import,
        ir.Package: _package,
        ir.Export: _export,
        ir.Default: _default_export,
        ir.Function: _function_definition,
        ir.Type: _class,
    }


def _is_abstract(method: ir.Function, decorators: list[str]) -> bool:
    last = ir.final_exit(method.body)
    is_refusal = last is not None and last.kind == "raise" and ir.dotted(last.value).startswith("NotImplemented")
    return not method.body.children() or is_refusal or any(name.endswith("abstractmethod") for name in decorators)

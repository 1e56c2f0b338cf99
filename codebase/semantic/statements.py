"""What a file's assignments, branches and loops do to its variables.

The statements are read once, in order. An assignment in a branch or a loop adds to what a variable may hold, and any
other replaces it.
"""

from ..syntax import ir, types
from . import terms
from .bindings import Scope
from .expressions import Expressions, spelled_type
from .terms import SELF, UNKNOWN, WHOLE_MODULE, TermId

OWN_OBJECT = frozenset({"this", "self", "cls"})


class Statements(Expressions):
    # Variables

    def assign(self, node: ir.Assign, scope: Scope) -> TermId:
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
        self.bind(node.target, value, scope, declares=node.declares, is_typed=bool(declared))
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

    def declaration(self, node: ir.Declaration, scope: Scope) -> TermId:
        value = self.typed(node.type, scope, node.line)
        is_typed = self.scoping.has_block_scope and bool(value)
        self.bind(ir.Name(node.line, node.name), value, scope, declares=True, is_typed=is_typed)
        return UNKNOWN

    def bind(self, target: ir.Node, value: TermId, scope: Scope, *, declares: bool, is_typed: bool = False) -> None:
        match target:
            case ir.Name() if scope.kind == "class" and scope.members is not None:
                self.add_member(target.id, self.term(terms.Variable(target.id, target.line, value)), scope)
            case ir.Name() if not declares and self._is_implicit_field(target.id, scope):
                self.visit(target, scope)
            case ir.Name():
                self._set(target, value, scope, declares=declares, is_typed=is_typed)
            case ir.Member():
                self.visit(target, scope)
                self.attach(ir.dotted(target), value, scope, target.line)
            case ir.Index():
                self.visit(target, scope)
            case ir.Record():
                for entry in target.items:
                    key = entry.key if type(entry) is ir.Pair else "".join(ir.bound_names(entry)[:1])
                    part = value if type(entry) is ir.Spread else self.attribute(value, key)
                    self.occurs(entry.line, f"?.{key}", part)
                    self.bind(entry, part, scope, declares=declares)
            case ir.Assign():
                with_default = self.either(value, self.visit(target.value, scope))
                self.bind(target.target, with_default, scope, declares=declares)
            case ir.Pair() | ir.Spread():
                for child in target.children():
                    self.bind(child, value, scope, declares=declares)
            case _:
                picked = terms.Result if self.scoping.has_multiple_results else terms.Subscript
                for position, child in enumerate(target.children()):
                    part = value if is_typed or not value else self.term(picked(value, position))
                    self.bind(child, part, scope, declares=declares, is_typed=is_typed)

    def _is_implicit_field(self, name: str, scope: Scope) -> bool:
        """Where `this` may be left out, an assignment makes no variable."""
        return self.scoping.has_implicit_self and self.holder(name, scope) in (None, self.module)

    def _set(self, target: ir.Name, value: TermId, scope: Scope, *, declares: bool, is_typed: bool) -> None:
        name = target.written or target.id
        is_new = declares and self.scoping.has_block_scope
        holder = scope if is_new else self.home_of(name, scope)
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

    def home_of(self, name: str, scope: Scope) -> Scope:
        """Where an assignment puts a variable that it does not declare."""
        if self.scoping.has_block_scope and (holder := self.holder(name, scope)):
            return holder
        while scope.kind == "block" and scope.outer and name not in scope.names:
            scope = scope.outer
        return scope

    def add_member(self, name: str, value: TermId, scope: Scope) -> None:
        if scope.members is not None:
            scope.members[name] = self.either(scope.members.get(name, UNKNOWN), value)
            if self.scoping.has_explicit_self and scope.kind == "class":
                scope.names[name] = scope.members[name]

    def attach(self, chain: str, value: TermId, scope: Scope, line: int) -> None:
        """An assignment to a member: of the object at hand, of the module's exports, or of a class."""
        owner, _, name = chain.replace(".prototype.", ".").rpartition(".")
        is_function = type(self.file.terms[value]) in (terms.FunctionAt, terms.ClassAt)
        if chain == WHOLE_MODULE:
            self.file.exports[WHOLE_MODULE] = value
        elif owner in ("exports", WHOLE_MODULE):
            self.file.exports[name] = value
        elif owner in OWN_OBJECT and scope.members is not None:
            self.add_member(name, value if is_function else self.term(terms.Variable(name, line, value)), scope)
        elif owner.isidentifier() and (is_function or scope is self.module):
            self.file.attached.setdefault(owner, {})[name] = value

    def merge_attached(self) -> None:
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

    def branch(self, node: ir.Branch, scope: Scope) -> TermId:
        self.visit(node.test, scope)
        then = self.visit(node.then, scope.block())
        return self.either(then, self.visit(node.otherwise, scope.block()))

    def else_if_chain(self, node: ir.ElseIfChain, scope: Scope) -> TermId:
        inner = scope.block()
        values = [(item, self.visit(item, inner)) for item in node.items]
        return self.either(*(value for item, value in values if type(item) is ir.Branch or item is node.items[-1]))

    def arm(self, node: ir.Arm, scope: Scope) -> TermId:
        inner = scope.inner("block") if self.scoping.has_block_scope else scope.block()
        return self.either(*[self.visit(item, inner) for item in node.items][-1:])

    def loop(self, node: ir.Loop, scope: Scope) -> TermId:
        inner = scope.inner("block")
        source, item = self.visit(node.source, inner), node.item
        if item is not None and self.scoping.loops_with_keys:
            *keys, last = item.children() if isinstance(item, ir.Group) and item.items else [item]
            for key in keys:
                self.bind(key, UNKNOWN, inner, declares=True)
            self._bind_item(last, source and self.term(terms.Subscript(source)), inner)
        elif item is not None:
            self._bind_item(item, source and self.term(terms.Element(source)), inner)
        body = self.visit(node.body, inner)
        made = self.file.terms[body]
        is_nested = type(node.body) is ir.Loop and type(made) is terms.Builtin
        if not self.scoping.has_block_scope and type(node.body) is ir.Group:
            # The variables of a loop that is no comprehension outlive it.
            for name, value in inner.names.items():
                self.home_of(name, scope).names.setdefault(name, value)
        return body if is_nested else self.term(terms.Builtin(types.LIST, (body,)))

    def _bind_item(self, item: ir.Node, value: TermId, loop: Scope) -> None:
        for node in ir.walk(item):
            if type(node) is ir.Name:
                loop.names[node.written or node.id] = UNKNOWN
        self.bind(item, value, loop, declares=True)

    def exit(self, node: ir.Exit, scope: Scope) -> TermId:
        value = self.used(node.value, scope, "raise") if node.kind == "raise" else self.visit(node.value, scope)
        if node.kind == "return":
            is_own_object = type(node.value) is ir.Name and node.value.id in OWN_OBJECT and scope.this
            scope.returned.append(self.term(terms.TypeVariable(SELF, scope.this)) if is_own_object else value)
        return UNKNOWN

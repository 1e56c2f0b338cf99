"""What one file declares about models."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...syntax import ir
from ...syntax.analysis import Analysis, Tree
from . import eager

DJANGO, SQLALCHEMY, ELOQUENT, PRISMA = "the Django ORM", "SQLAlchemy", "Eloquent", "Prisma"
# The target of a relation to Django's user model, whatever that is called.
USER = "User"
# A prefix of a target: the relation is the named one with conditions, as in `return $this->posts()->where(...)`.
NARROWS = "@"

_DJANGO_RELATION = re.compile(r"(ForeignKey|OneToOneField|ManyToManyField|GenericRelation)$")
_LOADED_ANYWAY = frozenset("joined selectin subquery immediate raise raise_on_sql noload False".split())
_ELOQUENT_ONE = frozenset("belongsTo hasOne hasOneThrough morphTo morphOne".split())
_ELOQUENT_MANY = frozenset("hasMany belongsToMany hasManyThrough morphMany morphToMany morphedByMany".split())
_NARROWING = re.compile(r"(or)?[wW]here|order|latest|oldest|scopes|with(?!Count)")
_MAKES_QUERIES = re.compile(r"Manager|QuerySet|Builder")
_WRAPPERS = frozenset("Mapped Optional Union List Set Dict Sequence WriteOnlyMapped DynamicMapped None".split())


class Relation(NamedTuple):
    name: str
    # The other model, as the source names it. Empty when it varies.
    target: str
    is_many: bool
    # The other model's name for it, and whether that side has many.
    back: str = ""
    is_back_many: bool = False
    # Whether it is loaded without being asked for, and whether it is a query and never a list.
    is_eager: bool = False
    is_query: bool = False
    # Whether this model's own column holds the key.
    has_column: bool = False
    # Whether `target` is a string that the ORM looks up, and no name in the language.
    is_quoted: bool = False


class QueryMethod(NamedTuple):
    """A method that builds on a query: a manager's, a queryset's or a scope."""

    name: str
    # The paths that it loads eagerly, and the methods that it calls.
    loads: tuple[str, ...]
    calls: tuple[str, ...]


class Declared(NamedTuple):
    """A class that may be a model, a part of one, or a maker of their queries."""

    name: str
    line: int
    # The ORM that its own members show, if any does.
    orm: str = ""
    relations: tuple[Relation, ...] = ()
    columns: tuple[str, ...] = ()
    # What is loaded with every row.
    always: tuple[str, ...] = ()
    # Each manager's attribute, with the names in its value, among which are its classes.
    managers: tuple[tuple[str, tuple[str, ...]], ...] = ()
    query_methods: tuple[QueryMethod, ...] = ()


class Declarations(NamedTuple):
    classes: tuple[Declared, ...] = ()
    # The paths of several steps that any query in the file loads.
    nested: tuple[str, ...] = ()
    # Whether it tells the ORM to load each relation for a whole collection at once.
    automates: bool = False


def statements(kind: ir.Type) -> Iterator[ir.Node]:
    """The statements of a class's body."""
    pending = [kind.body]
    while pending:
        node = pending.pop()
        if type(node) is ir.Group:
            pending += reversed(node.items)
        else:
            yield node


def attributes(kind: ir.Type) -> dict[str, ir.Assign]:
    assigned = (statement for statement in statements(kind) if isinstance(statement, ir.Assign))
    return {assignment.target.id: assignment for assignment in assigned if isinstance(assignment.target, ir.Name)}


def _declarations(tree: Tree) -> Declarations:
    if tree.family not in ("python", "php"):
        return Declarations()
    classes, nested, automates = list[Declared](), set[str](), False
    for node in ir.walk(tree.root):
        if type(node) is ir.Type:
            classes.append(_python(node) if tree.family == "python" else _php(node))
            automates |= any(base.startswith("auto_prefetch.") for base in node.bases)
        elif type(node) is ir.Call and type(node.callee) is ir.Member:
            automates |= node.callee.name == "automaticallyEagerLoadRelationships"
            nested.update(eager.loaded_by(node) if node.callee.name in eager.LOADING else ())
    return Declarations(tuple(classes), tuple(sorted(path for path in nested if "." in path)), automates)


def _last(node: ir.Node | None) -> str:
    return (ir.literal(node) or ir.dotted(node)).rpartition(".")[2] if node else ""


def _target(node: ir.Node | None) -> tuple[str, bool]:
    """How an argument names a model, and whether it does so in a string."""
    if (text := ir.literal(node)) is not None:
        return text, True
    return ir.dotted(node) if node else "", False


def _python(kind: ir.Type) -> Declared:
    orm = ""
    relations, columns, managers = list[Relation](), list[str](), list[tuple[str, tuple[str, ...]]]()
    for name, node in attributes(kind).items():
        if not isinstance(call := node.value, ir.Call):
            continue
        called = _last(call.callee)
        if called in ("relationship", "Relationship"):
            orm = SQLALCHEMY
            relations.append(_sqlalchemy(name, call, node.type))
        elif called in ("Column", "mapped_column"):
            orm = SQLALCHEMY
        elif _DJANGO_RELATION.search(called):
            orm = DJANGO
            relations.append(_django(name, call, kind.name))
        elif called.endswith("Field"):
            columns.append(name)
        elif _MAKES_QUERIES.search(ir.dotted(call.callee)):
            chains = (ir.dotted(part) for part in ir.walk(call) if isinstance(part, ir.Name | ir.Member))
            managers.append((name, tuple(chains)))
    methods = tuple(_query_methods(kind, "")) if any(map(_MAKES_QUERIES.search, kind.bases)) else ()
    return Declared(kind.name, kind.line, orm, tuple(relations), tuple(columns), (), tuple(managers), methods)


def _django(name: str, call: ir.Call, owner: str) -> Relation:
    called = _last(call.callee)
    target, is_quoted = _target(call.option("to") or next(iter(call.positional), None))
    if called == "GenericRelation":
        return Relation(name, target, is_many=True, is_quoted=is_quoted)
    if "Generic" in called:
        return Relation(name, "", is_many=False)
    if target == "self":
        target = owner
    elif re.search(r"(?i)user_?model", target):
        target, is_quoted = USER, True
    is_many, is_one = called.endswith("ManyToManyField"), called.endswith("OneToOneField")
    back = ir.literal(call.option("related_name")) or ("%(class)s" if is_one else "%(class)s_set")
    back = "" if back.endswith("+") else back
    return Relation(name, target, is_many, back, not is_one, has_column=not is_many, is_quoted=is_quoted)


def _sqlalchemy(name: str, call: ir.Call, written: str) -> Relation:
    typed = [word for word in re.findall(r"\b(?:\w+\.)*[A-Z]\w*", written) if word.rpartition(".")[2] not in _WRAPPERS]
    first = next(iter(call.positional), None)
    if isinstance(first, ir.Function) and first.body.children():
        first = first.body.children()[0]
    target, is_quoted = _target(first)
    if not target and typed:
        target, is_quoted = typed[-1], '"' in written or "'" in written
    options = {node.key: node.value for node in ir.walk(call) if isinstance(node, ir.Pair)}
    own = {argument.key: argument.value for argument in call.arguments if isinstance(argument, ir.Pair)}
    own = own if "backref" in own else options
    lazy, uselist = (_spelled(own.get(key)) for key in ("lazy", "uselist"))
    if uselist:
        is_many = uselist == "True"
    elif written:
        is_many = bool(re.search(r"(?i)\b(list|set|dict|sequence)\[|(Only|Dynamic)Mapped", written))
    else:
        # The foreign keys decide, and a plural name mostly says the same.
        is_many = bool(re.search(r"(?<![su])s$|children$", name))
    back = own.get("backref")
    if isinstance(back, ir.Call):
        back = next(iter(back.positional), None) if not back.option("lazy") else None
    is_query = lazy in ("dynamic", "write_only") or bool(re.search(r"(Only|Dynamic)Mapped", written))
    back_name = ir.literal(back or own.get("back_populates")) or ""
    return Relation(
        name,
        target,
        is_many=is_many or is_query,
        back=back_name,
        is_back_many=not is_many,
        is_eager=lazy in _LOADED_ANYWAY,
        is_query=is_query,
        is_quoted=is_quoted,
    )


def _spelled(node: ir.Node | None) -> str:
    return node.text if isinstance(node, ir.Constant) else ir.literal(node) or ""


def _php(kind: ir.Type) -> Declared:
    methods = [statement for statement in statements(kind) if isinstance(statement, ir.Function)]
    relations = tuple(filter(None, map(_eloquent, methods)))
    listed = attributes(kind).get("with")
    always = list(filter(None, map(ir.literal, listed.value.children()))) if listed else []
    always += [path for method in methods if method.name.startswith("boot") for path in sorted(eager.loaded_in(method))]
    is_model = any(not relation.target.startswith(NARROWS) for relation in relations)
    scopes = _query_methods(kind, "" if any(map(_MAKES_QUERIES.search, kind.bases)) else "scope")
    return Declared(kind.name, kind.line, ELOQUENT if is_model else "", relations, (), tuple(always), (), tuple(scopes))


def _eloquent(method: ir.Function) -> Relation | None:
    last = ir.final_exit(method.body)
    calls: list[ir.Call] = []
    node = last.value if last and not method.parameters else None
    while isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
        calls.insert(0, node)
        node = node.callee.owner
    if not calls or not isinstance(node, ir.Name) or node.id != "this":
        return None
    called, *rest = (_last(call.callee) for call in calls)
    if called not in _ELOQUENT_ONE | _ELOQUENT_MANY:
        return Relation(method.name, NARROWS + called, True) if rest and all(map(_NARROWING.match, rest)) else None
    first = next(iter(calls[0].positional), None) if called != "morphTo" else None
    is_many = called in _ELOQUENT_MANY and "one" not in rest
    if isinstance(first, ir.Member):
        return Relation(method.name, ir.dotted(first.owner), is_many)
    return Relation(method.name, (ir.literal(first) or "").rpartition("\\")[2], is_many, is_quoted=True)


def _query_methods(kind: ir.Type, prefix: str) -> Iterator[QueryMethod]:
    for method in statements(kind):
        is_marked = isinstance(method, ir.Function) and "Scope()" in map(ir.dotted, method.decorators)
        if isinstance(method, ir.Function) and (is_marked or method.name.startswith(prefix)):
            name = method.name.removeprefix(prefix)
            calls = {_last(node.callee) for node in ir.walk(method) if isinstance(node, ir.Call)}
            loads = tuple(sorted(eager.loaded_in(method)))
            yield QueryMethod(name[:1].lower() + name[1:], loads, tuple(sorted(calls)))


DECLARED = Analysis("models", Declarations, _declarations, ("agents", "codebase", "config"))

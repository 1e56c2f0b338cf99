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
_ELOQUENT_BASES = frozenset("Model Authenticatable Pivot MorphPivot Eloquent".split())
_MAKES_QUERIES = re.compile(r"Manager|QuerySet|Builder")
_WRAPPERS = frozenset("Mapped Optional Union List Set Dict Sequence WriteOnlyMapped DynamicMapped None".split())


class Relation(NamedTuple):
    name: str
    # The other model's name. Empty when it varies.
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


class Declared(NamedTuple):
    """A class that may be a model, a part of one, or a maker of their queries."""

    name: str
    bases: tuple[str, ...]
    orm: str = ""
    relations: tuple[Relation, ...] = ()
    columns: tuple[str, ...] = ()
    # What is loaded with every row.
    always: tuple[str, ...] = ()
    # Each manager's attribute, with the classes that it is made of.
    managers: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Each method that builds on a query, with the paths that it loads and the methods that it calls.
    scopes: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...] = ()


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


def _python(kind: ir.Type) -> Declared:
    orm = (
        DJANGO
        if any(base.endswith(("models.Model", "AbstractUser", "AbstractBaseUser")) for base in kind.bases)
        else ""
    )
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
            managers.append((name, tuple(node.id for node in ir.walk(call) if isinstance(node, ir.Name))))
    bases = tuple(base.rpartition(".")[2] for base in kind.bases)
    scopes = tuple(_scopes(kind, "")) if any(map(_MAKES_QUERIES.search, bases)) else ()
    return Declared(kind.name, bases, orm, tuple(relations), tuple(columns), (), tuple(managers), scopes)


def _django(name: str, call: ir.Call, owner: str) -> Relation:
    called, target = _last(call.callee), _last(call.option("to") or next(iter(call.positional), None))
    if "Generic" in called:
        return Relation(name, target if called == "GenericRelation" else "", called == "GenericRelation")
    target = owner if target == "self" else USER if re.search(r"(?i)user_?model", target) else target
    is_many, is_one = called.endswith("ManyToManyField"), called.endswith("OneToOneField")
    back = ir.literal(call.option("related_name")) or ("%(class)s" if is_one else "%(class)s_set")
    return Relation(name, target, is_many, "" if back.endswith("+") else back, not is_one, has_column=not is_many)


def _sqlalchemy(name: str, call: ir.Call, written: str) -> Relation:
    typed = [word for word in re.findall(r"\b[A-Z]\w*", written) if word not in _WRAPPERS]
    first = next(iter(call.positional), None)
    target = _last(first.body.children()[0] if isinstance(first, ir.Function) and first.body.children() else first)
    options = {node.key: node.value for node in ir.walk(call) if isinstance(node, ir.Pair)}
    own = {argument.key: argument.value for argument in call.arguments if isinstance(argument, ir.Pair)}
    own = own if "backref" in own else options
    lazy, uselist = (_spelled(own.get(key)) for key in ("lazy", "uselist"))
    # Without a type or `uselist`, the keys decide, and the name mostly says the same.
    is_many = bool(re.search(r"(?i)\b(list|set|dict|sequence)\[|(Only|Dynamic)Mapped", written))
    is_many = uselist == "True" if uselist else is_many if written else bool(re.search(r"(?<![su])s$|children$", name))
    back = own.get("backref")
    if isinstance(back, ir.Call):
        back = next(iter(back.positional), None) if not back.option("lazy") else None
    is_query = lazy in ("dynamic", "write_only") or bool(re.search(r"(Only|Dynamic)Mapped", written))
    back_name = ir.literal(back or own.get("back_populates")) or ""
    return Relation(
        name,
        target or "".join(typed[-1:]),
        is_many or is_query,
        back_name,
        not is_many,
        lazy in _LOADED_ANYWAY,
        is_query,
    )


def _spelled(node: ir.Node | None) -> str:
    return node.text if isinstance(node, ir.Constant) else ir.literal(node) or ""


def _php(kind: ir.Type) -> Declared:
    methods = [statement for statement in statements(kind) if isinstance(statement, ir.Function)]
    relations = tuple(filter(None, map(_eloquent, methods)))
    listed = attributes(kind).get("with")
    always = list(filter(None, map(ir.literal, listed.value.children()))) if listed else []
    always += [path for method in methods if method.name.startswith("boot") for path in sorted(eager.loaded_in(method))]
    is_model = bool(_ELOQUENT_BASES.intersection(kind.bases)) or any(
        relation.target[:1] != NARROWS for relation in relations
    )
    scopes = _scopes(kind, "" if any(map(_MAKES_QUERIES.search, kind.bases)) else "scope")
    bases = (*kind.mixins, *kind.bases)
    return Declared(kind.name, bases, ELOQUENT if is_model else "", relations, (), tuple(always), (), tuple(scopes))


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
    target = _last(first.owner) if isinstance(first, ir.Member) else (ir.literal(first) or "").rpartition("\\")[2]
    return Relation(method.name, target, called in _ELOQUENT_MANY and "one" not in rest)


def _scopes(kind: ir.Type, prefix: str) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    for method in statements(kind):
        is_marked = isinstance(method, ir.Function) and "Scope()" in map(ir.dotted, method.decorators)
        if isinstance(method, ir.Function) and (is_marked or method.name.startswith(prefix)):
            name = method.name.removeprefix(prefix)
            calls = {_last(node.callee) for node in ir.walk(method) if isinstance(node, ir.Call)}
            yield name[:1].lower() + name[1:], tuple(sorted(eager.loaded_in(method))), tuple(sorted(calls))


DECLARED = Analysis("models", Declarations, _declarations, ("agents", "codebase", "config"))

"""Which relations a call loads together with its rows. A path is written with dots, as `author.team`."""

from collections.abc import Iterable, Iterator

from ...syntax import ir

# Stands for relations whose names cannot be read from the code.
ANY = "*"
LOADING = frozenset(
    "select_related prefetch_related prefetch_related_objects with withOnly withWhereHas load loadMissing "
    "setRelation options withRelationshipAutoloading fetch_mode".split()
)
_ADD_NOTHING = frozenset("load_only defer undefer undefer_group with_expression lazyload".split())


def loaded_by(call: ir.Call) -> frozenset[str]:
    """The paths that a call of one of the LOADING methods names."""
    name = ir.dotted(call.callee).rpartition(".")[2]
    given = call.arguments[1:] if name == "prefetch_related_objects" else call.arguments
    if name == "options":
        return frozenset(filter(None, map(_option, given)))
    if name == "setRelation":
        return frozenset(f"{path}.{ANY}" for argument in given[:1] for path in _paths(argument))
    if len(given) == 2 and isinstance(given[1], ir.Function):
        given = [ir.Pair(call.line, ir.literal(given[0]) or "", given[1])]
    return frozenset(path for argument in given for path in _paths(argument)) if given else frozenset({ANY})


def loaded_in(node: ir.Node) -> frozenset[str]:
    """The paths that all the calls in some code load."""
    calls = (part for part in ir.walk(node) if isinstance(part, ir.Call))
    loading = (call for call in calls if ir.dotted(call.callee).rpartition(".")[2] in LOADING)
    return frozenset(path for call in loading for path in loaded_by(call))


def may_load(paths: Iterable[str], relation: str) -> bool:
    return any(path.partition(".")[0] in (relation, ANY) for path in paths)


def surely_loads(paths: Iterable[str], relation: str) -> bool:
    """Whether a relation is known to be loaded, and not only supposed to be."""
    return any(path.partition(".")[0] == relation and not path.endswith(ANY) for path in paths)


def below(paths: Iterable[str], relation: str) -> frozenset[str]:
    """What is loaded with the rows of one relation."""
    parts = (path.partition(".") for path in paths)
    return frozenset(rest or ANY for head, _, rest in parts if head == ANY or (head == relation and rest))


def _paths(node: ir.Node) -> Iterator[str]:
    match node:
        case ir.Text() if (text := ir.literal(node)) is not None:
            yield _dotted(text)
        case ir.Items() | ir.Spread():
            yield from (path for item in node.items for path in _paths(item))
        case ir.Pair(key=key) if key:
            inner = loaded_in(node.value) if isinstance(node.value, ir.Function) else _paths(node.value)
            yield from (_dotted(key), *(f"{_dotted(key)}.{path}" for path in inner))
        case ir.Call(arguments=[first, *_]) if ir.dotted(node.callee).endswith("Prefetch"):
            rows = node.option("queryset") or next(iter(node.positional[1:]), None)
            inner = [ANY] if isinstance(rows, ir.Name) else loaded_in(rows) if rows else ()
            # Rows that go to another attribute leave the relation itself unloaded.
            for head in _paths(node.option("to_attr") or first):
                yield from (head, *(f"{head}.{path}" for path in inner))
        case _:
            yield ANY


def _dotted(written: str) -> str:
    return written.partition(":")[0].replace("__", ".")


def _option(node: ir.Node) -> str:
    """The path of a SQLAlchemy option such as `selectinload(Post.author).joinedload(User.team)`."""
    if not isinstance(node, ir.Call):
        return ANY
    before = node.callee.owner if isinstance(node.callee, ir.Member) else None
    head = _option(before) if isinstance(before, ir.Call) else ""
    name = ir.dotted(node.callee).rpartition(".")[2]
    if name in _ADD_NOTHING:
        return head
    first = node.arguments[0] if node.arguments and name != "options" else None
    own = first.name if isinstance(first, ir.Member) else ir.literal(first) or ANY
    return f"{head}.{own}" if head else own

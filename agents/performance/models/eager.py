"""Which relations a call loads together with its rows. A path is written with dots, as `author.team`."""

from collections.abc import Iterable, Iterator

from ....codebase import form

# Stands for relations whose names cannot be read from the code.
ANY = "*"
LOADING = frozenset(
    "select_related prefetch_related prefetch_related_objects with withOnly withWhereHas load loadMissing "
    "setRelation options withRelationshipAutoloading fetch_mode".split()
)
_ADD_NOTHING = frozenset("load_only defer undefer undefer_group with_expression lazyload".split())


def loaded_by(call: form.Call) -> frozenset[str]:
    name = form.dotted(call.callee).rpartition(".")[2]
    given = call.arguments[name == "prefetch_related_objects" :]
    if name == "options":
        return frozenset(filter(None, map(_option, given)))
    if name == "setRelation":
        return frozenset(f"{path}.{ANY}" for each in given[:1] for path in _paths(each))
    if len(given) == 2 and isinstance(given[1], form.Function):
        given = [form.Pair(call.line, form.literal(given[0]) or "", given[1])]
    return frozenset(path for each in given for path in _paths(each)) if given else frozenset({ANY})


def loaded_in(node: form.Node) -> frozenset[str]:
    calls = (each for each in form.walk(node) if isinstance(each, form.Call))
    loading = (each for each in calls if form.dotted(each.callee).rpartition(".")[2] in LOADING)
    return frozenset(path for each in loading for path in loaded_by(each))


def holds(paths: Iterable[str], relation: str) -> bool:
    return any(path.partition(".")[0] in (relation, ANY) for path in paths)


def names(paths: Iterable[str], relation: str) -> bool:
    """Whether a relation is known to be loaded, and not only supposed to be."""
    return any(path.partition(".")[0] == relation and not path.endswith(ANY) for path in paths)


def below(paths: Iterable[str], relation: str) -> frozenset[str]:
    """What is loaded with the rows of one relation."""
    parts = (path.partition(".") for path in paths)
    return frozenset(rest or ANY for head, _, rest in parts if head == ANY or (head == relation and rest))


def _paths(node: form.Node) -> Iterator[str]:
    match node:
        case form.Text() if (text := form.literal(node)) is not None:
            yield _dotted(text)
        case form.Items() | form.Spread():
            yield from (path for each in node.items for path in _paths(each))
        case form.Pair(key=key) if key:
            inner = loaded_in(node.value) if isinstance(node.value, form.Function) else _paths(node.value)
            yield from (_dotted(key), *(f"{_dotted(key)}.{path}" for path in inner))
        case form.Call(arguments=[first, *_]) if form.dotted(node.callee).endswith("Prefetch"):
            rows = node.option("queryset") or next(iter(node.positional[1:]), None)
            inner = [ANY] if isinstance(rows, form.Name) else loaded_in(rows) if rows else ()
            # Rows that go to another attribute leave the relation itself unloaded.
            for head in _paths(node.option("to_attr") or first):
                yield from (head, *(f"{head}.{path}" for path in inner))
        case _:
            yield ANY


def _dotted(written: str) -> str:
    return written.partition(":")[0].replace("__", ".")


def _option(node: form.Node) -> str:
    """The path of a SQLAlchemy option such as `selectinload(Post.author).joinedload(User.team)`."""
    if not isinstance(node, form.Call):
        return ANY
    before = node.callee.owner if isinstance(node.callee, form.Member) else None
    head = _option(before) if isinstance(before, form.Call) else ""
    name = form.dotted(node.callee).rpartition(".")[2]
    if name in _ADD_NOTHING:
        return head
    first = node.arguments[0] if node.arguments and name != "options" else None
    own = first.name if isinstance(first, form.Member) else form.literal(first) or ANY
    return f"{head}.{own}" if head else own

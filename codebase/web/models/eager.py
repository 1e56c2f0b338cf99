"""Which relations a call loads together with its rows. A path is written with dots, as `author.team`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ...libraries.format.calls import WordSet
from ...libraries.format.data import EagerCall
from ...libraries.loading import Packs
from ...libraries.orms import orms
from ...syntax import ir

# Stands for relations whose names cannot be read from the code.
ANY = "*"


class EagerLoading:
    """The calls that load relations, in one family of languages."""

    def __init__(self, entries: list[EagerCall]) -> None:
        self._entries = entries
        self.methods = WordSet(method for entry in entries for method in entry.methods)

    def entry(self, name: str) -> EagerCall | None:
        return next(entry for entry in self._entries if name in entry.methods) if name in self.methods else None

    def wrapping(self, name: str) -> EagerCall | None:
        """The entry for which a call of this name stands for a relation and its inner query."""
        return next((entry for entry in self._entries if entry.wrapper and name.endswith(entry.wrapper)), None)

    def loaded_by(self, call: ir.Call) -> frozenset[str]:
        """The paths that a call names. There are none if it is no call that loads."""
        if (entry := self.entry(_last_name(call))) is None:
            return frozenset()
        given = call.arguments[1:] if entry.is_function else call.arguments
        if entry.takes == "options":
            return frozenset(path for argument in given for path in _options(entry, argument))
        if entry.takes == "value":
            return frozenset(f"{path}.{ANY}" for argument in given[:1] for path in self._paths(entry, argument))
        if len(given) == 2 and isinstance(given[1], ir.Function):
            given = [ir.Pair(call.line, ir.literal(given[0]) or "", given[1])]
        return frozenset([path for argument in given for path in self._paths(entry, argument)] if given else [ANY])

    def loaded_in(self, node: ir.Node) -> frozenset[str]:
        """The paths that all the calls in some code load."""
        return frozenset(path for part in ir.walk(node) if isinstance(part, ir.Call) for path in self.loaded_by(part))

    def _paths(self, entry: EagerCall, node: ir.Node) -> Iterator[str]:
        match node:
            case ir.Text() if (text := ir.literal(node)) is not None:
                yield _dotted(entry, text)
            case ir.Items() | ir.Spread():
                yield from (path for item in node.items for path in self._paths(entry, item))
            case ir.Pair(key=key, value=value) if key:
                inner = self.loaded_in(value) if isinstance(value, ir.Function) else self._paths(entry, value)
                yield from (_dotted(entry, key), *(f"{_dotted(entry, key)}.{path}" for path in inner))
            case ir.Call(arguments=[first, *_]) if entry.wrapper and _last_name(node).endswith(entry.wrapper):
                rows = node.option(entry.query_option) or next(iter(node.positional[1:]), None)
                inner = [ANY] if isinstance(rows, ir.Name) else self.loaded_in(rows) if rows else ()
                # Rows that go to another attribute leave the relation itself unloaded.
                for head in self._paths(entry, node.option(entry.attribute_option) or first):
                    yield from (head, *(f"{head}.{path}" for path in inner))
            case _:
                yield ANY


@lru_cache(maxsize=50)
def eager_loading(packs: Packs, family: str) -> EagerLoading:
    return EagerLoading([entry for orm in orms(packs, family) for entry in orm.data.eager])


def may_load(paths: Iterable[str], relation: str) -> bool:
    return any(path.partition(".")[0] in (relation, ANY) for path in paths)


def surely_loads(paths: Iterable[str], relation: str) -> bool:
    """Whether a relation is known to be loaded, and not only supposed to be."""
    return any(path.partition(".")[0] == relation and not path.endswith(ANY) for path in paths)


def below(paths: Iterable[str], relation: str) -> frozenset[str]:
    """What is loaded with the rows of one relation."""
    parts = (path.partition(".") for path in paths)
    return frozenset(rest or ANY for head, _, rest in parts if head == ANY or (head == relation and rest))


def _last_name(call: ir.Call) -> str:
    return ir.dotted(call.callee).rpartition(".")[2]


def _dotted(entry: EagerCall, written: str) -> str:
    """A colon begins the columns to load."""
    return written.partition(":")[0].replace(entry.separator or ".", ".")


def _options(entry: EagerCall, node: ir.Node) -> Iterator[str]:
    """The paths of a list of options, or of one with those that are nested in it."""
    match node:
        case ir.Items() | ir.Spread():
            yield from (path for item in node.items for path in _options(entry, item))
        case ir.Call(callee=ir.Member(owner=ir.Call() as owner, name=name)) if name in entry.methods:
            for head in _options(entry, owner):
                yield head
                yield from (f"{head}.{path}" for argument in node.arguments for path in _options(entry, argument))
        case _:
            yield from filter(None, [_option(entry, node)])


def _option(entry: EagerCall, node: ir.Node) -> str:
    """The path of an option such as `selectinload(Post.author).joinedload(User.team)`."""
    if not isinstance(node, ir.Call):
        return ANY
    before = node.callee.owner if isinstance(node.callee, ir.Member) else None
    head, name = _option(entry, before) if isinstance(before, ir.Call) else "", _last_name(node)
    if name in entry.ignores:
        return head
    first = node.arguments[0] if node.arguments and name not in entry.methods else None
    own = first.name if isinstance(first, ir.Member) else ir.literal(first) or ANY
    return f"{head}.{own}" if head else own

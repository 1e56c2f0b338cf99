"""Which functions of a file are worth walking. In most, no mark can begin and nothing can be unsafe by itself.

The test is by words, and errs towards walking. The words follow from the dialect's patterns, so a new entry needs
nothing here.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from ...codebase.dataflow.calls import CONSTRUCTORS
from ...codebase.dataflow.limits import MAX_IDLE_DEPTH
from ...codebase.syntax import ir
from .catalogue import Dialect
from .origins import is_request
from .prefilter import Patterns
from .tracker import NO_CSRF, PLACEHOLDER, SHOWS_HTML, SQL_WORD

# A text that ends, or has a field, where a value would land between quotes.
_QUOTES = re.compile(r"(?i)(?:(?:[=<>(,]|like)\s*|(?:^|\0)\s*)\\?'%*(?:$|\0|(?<=%)[(s\[\d]|\{)")
_SQL = re.compile(r"(?i)\b(select|where|insert|update|delete|values)\b")
# Quicker to rule out than a placeholder.
_PLACES = re.compile(r"[%?$:]")
_NAME = re.compile(r"\w+")
_MOST_HOPS = 12
# What a word may lead to: marked data that others get too, a fault on the spot, a sound way of dealing with a hazard,
# and the end of the request or the program.
_SOURCE, _FAULT, _REMEDY, _STOP = 1, 2, 4, 8


class _Unit(NamedTuple):
    """A function, or a statement outside any."""

    node: ir.Node
    # The names through which other code gets at its values.
    gives: set[str]
    words: set[str]
    leads_to: int
    remedies: Set[str] = frozenset()
    # None when it can return. Else it may never do so: by itself when this is empty, or if one of these never does.
    stops_if: set[str] | None = None


class Screen:
    """Answers with the ids of functions that stand in no other. What their parameters bring is not considered."""

    def __init__(self, root: ir.Node, dialect: Dialect) -> None:
        self._units = list(_units(root, dialect, ""))

    def promising(self) -> set[int]:
        units = self._units
        shared = [e for e in units if e.leads_to & (_SOURCE if isinstance(e.node, ir.Function) else _SOURCE | _FAULT)]
        # A file's first use of each remedy is the one that is cited.
        firsts = {word: id(each.node) for each in reversed(units) for word in each.remedies}
        stopping = _spread([each for each in units if each.stops_if == set()], units, lambda e: e.stops_if or set())
        faulty = {id(each.node) for each in units if each.leads_to & _FAULT}
        return _spread(shared, units) | faulty | stopping | set(firsts.values())

    def using(self, names: Set[str]) -> set[int]:
        return _spread([each for each in self._units if not names.isdisjoint(each.words)], self._units)


def _spread(
    first: list[_Unit], units: list[_Unit], words: Callable[[_Unit], Set[str]] = attrgetter("words")
) -> set[int]:
    """Those that come first, those that name one of them, and so on for as many calls as a walk follows blindly."""
    reached, calls = set[int](), 0
    for _ in range(_MOST_HOPS):
        if not first:
            break
        reached.update(id(each.node) for each in first)
        calls += any(isinstance(each.node, ir.Function) for each in first)
        giving = (e for e in first if calls <= MAX_IDLE_DEPTH or not isinstance(e.node, ir.Function))
        names = {name for each in giving for name in each.gives}
        first = [each for each in units if id(each.node) not in reached and not names.isdisjoint(words(each))]
    return reached


def _units(node: ir.Node, dialect: Dialect, owner: str) -> Iterator[_Unit]:
    # Each `elif` nests one level deeper, so a long chain of them is too deep for recursion.
    pending = list(reversed(node.children()))
    while pending:
        each = pending.pop()
        if isinstance(each, ir.Type):
            yield from _units(each.body, dialect, each.name)
        elif isinstance(each, ir.Import):
            for name, original in each.bound.items():
                words = set(_NAME.findall(f"{each.module} {original}"))
                yield _Unit(each, {name.partition(".")[0]}, words, _lead(dialect, words))
        elif isinstance(each, ir.Group | ir.Branch | ir.Loop):
            pending += reversed(each.children())
        else:
            yield _unit(each, dialect, owner)
            if not isinstance(each, ir.Function):
                inner = (part for part in ir.walk(each) if isinstance(part, ir.Function))
                yield from (_unit(function, dialect, owner) for function in inner)


def _unit(top: ir.Node, dialect: Dialect, owner: str) -> _Unit:
    nodes: defaultdict[type[ir.Node], list[Any]] = defaultdict(list)
    for node in ir.everything(top):
        nodes[type(node)].append(node)
    texts = ["\0".join([part if type(part) is str else "" for part in each.parts]) for each in nodes[ir.Text]]
    words: set[str] = {each.id for each in nodes[ir.Name]} | {each.name for each in nodes[ir.Parameter]}
    words.update(_NAME.findall(" ".join(name for each in nodes[ir.Import] for name in (each.module, *each.names))))
    # A short text may be a key.
    keys = [*(each.key for each in nodes[ir.Pair]), *(each for each in texts if " " not in each and "/" not in each)]
    members: set[str] = {each.name for each in nodes[ir.Member]}.union(_NAME.findall(" ".join(keys)))
    leads_to = _lead(dialect, members) & ~_REMEDY
    is_quoted = any("'" in each and _QUOTES.search(each) for each in texts) and any(map(SQL_WORD.search, texts))
    if is_quoted or any(_may_be_handler(each, dialect) for each in nodes[ir.Function] if each is not top):
        leads_to |= _FAULT
    if not isinstance(top, ir.Function):
        return _Unit(top, _assigned(nodes[ir.Assign]), words | members, leads_to | _lead(dialect, words))

    gives, given = {top.name}, {each.name for each in top.parameters}
    if top.name in CONSTRUCTORS:
        gives, given = {owner, *_assigned(e for e in nodes[ir.Assign] if type(e.target) is ir.Member)}, set[str]()
    # What comes in through a parameter is the caller's, and so nothing that the function gives to others.
    leads_to |= _lead(dialect, words - given)
    if any(_lead_of(dialect, each.name) & _SOURCE and not is_request(dialect, each) for each in top.parameters):
        leads_to |= _FAULT
    remedies = {each for each in words - given if _lead_of(dialect, each) & _REMEDY}
    remedies.update(each for each in texts if _PLACES.search(each) and PLACEHOLDER.search(each) and _SQL.search(each))
    # `join` is a remedy only after `shlex`.
    cued = {each for each in members if _lead_of(dialect, each) & _REMEDY}
    chains = (ir.dotted(each) for each in nodes[ir.Member] if each.name in cued)
    remedies.update(each.rpartition(".")[2] for each in chains if _patterns(dialect)[_REMEDY].fitting(each))
    returns = any(each.kind == "return" for each in nodes[ir.Exit])
    return _Unit(top, gives, words | members, leads_to, remedies, None if returns else _stops_if(top.body, dialect))


def _assigned(assignments: Iterable[ir.Assign]) -> set[str]:
    return {name.rpartition(".")[2] for each in assignments for name in ir.bound_names(each.target)}


def _may_be_handler(inner: ir.Function, dialect: Dialect) -> bool:
    """Only a walk shows what a function is handed to. Where routes are found by decorators, that does not matter."""
    if not dialect.url_parameters:
        return bool(inner.parameters)
    return bool(inner.decorators) or any(is_request(dialect, each) for each in inner.parameters)


def _stops_if(block: ir.Node, dialect: Dialect) -> set[str] | None:
    """Going by the last statement."""
    while type(block) is ir.Group and block.items:
        block = block.items[-1]
    if isinstance(block, ir.Call):
        name = ir.dotted(block.callee).rpartition(".")[2]
        return set() if _lead_of(dialect, name) & _STOP else {name}
    if isinstance(block, ir.Branch):
        ways = _stops_if(block.then, dialect), _stops_if(block.otherwise, dialect)
        return None if None in ways else ways[0] or ways[1]
    return set() if isinstance(block, ir.Exit | ir.Try | ir.Switch) else None


def _lead(dialect: Dialect, words: Iterable[str]) -> int:
    found = 0
    for word in words:
        found |= _lead_of(dialect, word)
    return found


@lru_cache(maxsize=100_000)
def _lead_of(dialect: Dialect, word: str) -> int:
    return sum(lead for lead, own in _patterns(dialect).items() if own.may_fit(word))


@cache
def _patterns(dialect: Dialect) -> dict[int, Patterns]:
    unsafe = [*(each.target for each in dialect.settings), *(each.callee for each in dialect.unsafe_calls)]
    return {
        _SOURCE: Patterns([dialect.requests, dialect.readers, *(each.chain for each in dialect.sources)]),
        _FAULT: Patterns([*unsafe, SHOWS_HTML.pattern, NO_CSRF.pattern]),
        _REMEDY: Patterns(each.callee for each in (*dialect.sanitisers, *dialect.checks)),
        _STOP: Patterns([dialect.stops]),
    }

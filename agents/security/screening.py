"""Which functions of a file are worth walking. In most, no taint can begin and nothing can be unsafe by itself.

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
from .policy import NO_CSRF, PLACEHOLDER, SHOWS_HTML, SQL_WORD
from .prefilter import Patterns

# A text that ends, or has a field, where a value would land between quotes.
_QUOTES = re.compile(r"(?i)(?:(?:[=<>(,]|like)\s*|(?:^|\0)\s*)\\?'%*(?:$|\0|(?<=%)[(s\[\d]|\{)")
_SQL = re.compile(r"(?i)\b(select|where|insert|update|delete|values)\b")
# Quicker to rule out than a placeholder.
_PLACES = re.compile(r"[%?$:]")
_NAME = re.compile(r"\w+")
_MOST_HOPS = 12
# What a word may lead to: tainted data that others get too, a fault on the spot, a sound way of dealing with a hazard,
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
    """Picks outermost functions, as `id(node)`. Taints that come in through parameters are not considered."""

    def __init__(self, root: ir.Node, dialect: Dialect) -> None:
        self._units = list(_units(root, dialect, ""))

    def promising(self) -> set[int]:
        """The functions that may reach a source, hold a fault, show a remedy or never return."""
        units = self._units
        shared = [
            unit
            for unit in units
            if unit.leads_to & (_SOURCE if isinstance(unit.node, ir.Function) else _SOURCE | _FAULT)
        ]
        # A file's first use of each remedy is the one that is cited.
        firsts = {word: id(unit.node) for unit in reversed(units) for word in unit.remedies}
        stopping = _with_users(
            [unit for unit in units if unit.stops_if == set()], units, lambda unit: unit.stops_if or set()
        )
        faulty = {id(unit.node) for unit in units if unit.leads_to & _FAULT}
        return _with_users(shared, units) | faulty | stopping | set(firsts.values())

    def using(self, names: Set[str]) -> set[int]:
        """The functions that mention one of the names, or call one that does."""
        return _with_users([unit for unit in self._units if not names.isdisjoint(unit.words)], self._units)


def _with_users(
    first: list[_Unit], units: list[_Unit], words: Callable[[_Unit], Set[str]] = attrgetter("words")
) -> set[int]:
    """The units `first`, those that name one of them, and so on, as deep as calls without a taint are followed."""
    reached, calls = set[int](), 0
    for _ in range(_MOST_HOPS):
        if not first:
            break
        reached.update(id(unit.node) for unit in first)
        if any(isinstance(unit.node, ir.Function) for unit in first):
            calls += 1
        giving = (unit for unit in first if calls <= MAX_IDLE_DEPTH or not isinstance(unit.node, ir.Function))
        names = {name for unit in giving for name in unit.gives}
        first = [unit for unit in units if id(unit.node) not in reached and not names.isdisjoint(words(unit))]
    return reached


def _units(node: ir.Node, dialect: Dialect, owner: str) -> Iterator[_Unit]:
    pending = list(reversed(node.children()))
    while pending:
        statement = pending.pop()
        if isinstance(statement, ir.Type):
            yield from _units(statement.body, dialect, statement.name)
        elif isinstance(statement, ir.Import):
            for name, original in statement.bound.items():
                words = set(_NAME.findall(f"{statement.module} {original}"))
                yield _Unit(statement, {name.partition(".")[0]}, words, _lead(dialect, words))
        elif isinstance(statement, ir.Group | ir.Branch | ir.Loop):
            pending += reversed(statement.children())
        else:
            yield _unit(statement, dialect, owner)
            if not isinstance(statement, ir.Function):
                inner = (part for part in ir.walk(statement) if isinstance(part, ir.Function))
                yield from (_unit(function, dialect, owner) for function in inner)


def _unit(top: ir.Node, dialect: Dialect, owner: str) -> _Unit:
    nodes: defaultdict[type[ir.Node], list[Any]] = defaultdict(list)
    for node in ir.everything(top):
        nodes[type(node)].append(node)
    texts = ["\0".join([part if type(part) is str else "" for part in literal.parts]) for literal in nodes[ir.Text]]
    words: set[str] = {name.id for name in nodes[ir.Name]} | {parameter.name for parameter in nodes[ir.Parameter]}
    words.update(
        _NAME.findall(" ".join(name for statement in nodes[ir.Import] for name in (statement.module, *statement.names)))
    )
    # A short text may be a key.
    keys = [*(pair.key for pair in nodes[ir.Pair]), *(text for text in texts if " " not in text and "/" not in text)]
    members: set[str] = {member.name for member in nodes[ir.Member]}.union(_NAME.findall(" ".join(keys)))
    leads_to = _lead(dialect, members) & ~_REMEDY
    is_quoted = any("'" in text and _QUOTES.search(text) for text in texts) and any(map(SQL_WORD.search, texts))
    if is_quoted or any(_may_be_handler(function, dialect) for function in nodes[ir.Function] if function is not top):
        leads_to |= _FAULT
    if not isinstance(top, ir.Function):
        return _Unit(top, _assigned(nodes[ir.Assign]), words | members, leads_to | _lead(dialect, words))

    gives, given = {top.name}, {parameter.name for parameter in top.parameters}
    if top.name in CONSTRUCTORS:
        gives, given = (
            {owner, *_assigned(assignment for assignment in nodes[ir.Assign] if type(assignment.target) is ir.Member)},
            set[str](),
        )
    # What comes in through a parameter is the caller's, and so nothing that the function gives to others.
    leads_to |= _lead(dialect, words - given)
    if any(
        _lead_of(dialect, parameter.name) & _SOURCE and not is_request(dialect, parameter)
        for parameter in top.parameters
    ):
        leads_to |= _FAULT
    remedies = {word for word in words - given if _lead_of(dialect, word) & _REMEDY}
    remedies.update(text for text in texts if _PLACES.search(text) and PLACEHOLDER.search(text) and _SQL.search(text))
    # `join` is a remedy only after `shlex`.
    candidates = {name for name in members if _lead_of(dialect, name) & _REMEDY}
    chains = (ir.dotted(member) for member in nodes[ir.Member] if member.name in candidates)
    remedies.update(chain.rpartition(".")[2] for chain in chains if _patterns(dialect)[_REMEDY].fitting(chain))
    returns = any(jump.kind == "return" for jump in nodes[ir.Exit])
    return _Unit(top, gives, words | members, leads_to, remedies, None if returns else _stops_if(top.body, dialect))


def _assigned(assignments: Iterable[ir.Assign]) -> set[str]:
    return {name.rpartition(".")[2] for assignment in assignments for name in ir.bound_names(assignment.target)}


def _may_be_handler(inner: ir.Function, dialect: Dialect) -> bool:
    """Only a walk shows what a function is handed to. Where routes are found by decorators, that does not matter."""
    if not dialect.url_parameters:
        return bool(inner.parameters)
    return bool(inner.decorators) or any(is_request(dialect, parameter) for parameter in inner.parameters)


def _stops_if(block: ir.Node, dialect: Dialect) -> set[str] | None:
    """`_Unit.stops_if` for a block, judged by its last statement."""
    while type(block) is ir.Group and block.items:
        block = block.items[-1]
    if isinstance(block, ir.Call):
        name = ir.dotted(block.callee).rpartition(".")[2]
        return set() if _lead_of(dialect, name) & _STOP else {name}
    if isinstance(block, ir.Branch):
        sides = _stops_if(block.then, dialect), _stops_if(block.otherwise, dialect)
        return None if None in sides else sides[0] or sides[1]
    return set() if isinstance(block, ir.Exit | ir.Try | ir.Switch | ir.ElseIfChain) else None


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
    unsafe = [*(setting.target for setting in dialect.settings), *(call.callee for call in dialect.unsafe_calls)]
    return {
        _SOURCE: Patterns([dialect.requests, dialect.readers, *(source.chain for source in dialect.sources)]),
        _FAULT: Patterns([*unsafe, SHOWS_HTML.pattern, NO_CSRF.pattern]),
        _REMEDY: Patterns(entry.callee for entry in (*dialect.sanitisers, *dialect.checks)),
        _STOP: Patterns([dialect.stops]),
    }

"""Which functions of a file are worth walking. In most, no taint can begin and nothing can be unsafe by itself.

The test is by words, and errs towards walking. The words follow from the names in the packs, so a new entry needs
nothing here.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from operator import attrgetter
from typing import Any, NamedTuple

from ...codebase.dataflow.calls import CONSTRUCTORS
from ...codebase.dataflow.limits import MAX_IDLE_DEPTH
from ...codebase.syntax import ir
from .knowledge import Knowledge
from .origins import is_request
from .policy import PLACEHOLDER, SQL_WORD
from .prefilter import FAULT, REMEDY, SOURCE, STOP, Prefilter

# A text that ends, or has a field, where a value would land between quotes.
_QUOTES = re.compile(r"(?i)(?:(?:[=<>(,]|like)\s*|(?:^|\0)\s*)\\?'%*(?:$|\0|(?<=%)[(s\[\d]|\{)")
_SQL = re.compile(r"(?i)\b(select|where|insert|update|delete|values)\b")
# Quicker to rule out than a placeholder.
_PLACES = re.compile(r"[%?$:]")
_NAME = re.compile(r"\w+")
_MOST_HOPS = 12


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

    def __init__(self, root: ir.Node, known: Knowledge) -> None:
        self._units = list(_units(root, Prefilter(known), ""))

    def promising(self) -> set[int]:
        """The functions that may reach a source, hold a fault, show a remedy or never return."""
        units = self._units
        shared = [
            unit for unit in units if unit.leads_to & (SOURCE if isinstance(unit.node, ir.Function) else SOURCE | FAULT)
        ]
        # A file's first use of each remedy is the one that is cited.
        firsts = {word: id(unit.node) for unit in reversed(units) for word in unit.remedies}
        stopping = _with_users(
            [unit for unit in units if unit.stops_if == set()], units, lambda unit: unit.stops_if or set()
        )
        faulty = {id(unit.node) for unit in units if unit.leads_to & FAULT}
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


def _units(node: ir.Node, prefilter: Prefilter, owner: str) -> Iterator[_Unit]:
    pending = list(reversed(node.children()))
    while pending:
        statement = pending.pop()
        if isinstance(statement, ir.Type):
            yield from _units(statement.body, prefilter, statement.name)
        elif isinstance(statement, ir.Import):
            for name, original in statement.bound.items():
                words = set(_NAME.findall(f"{statement.module} {original}"))
                prefilter.seen |= words
                yield _Unit(statement, {name.partition(".")[0]}, words, prefilter.leads(words))
        elif isinstance(statement, ir.Group | ir.Branch | ir.Loop):
            pending += reversed(statement.children())
        else:
            yield _unit(statement, prefilter, owner)
            if not isinstance(statement, ir.Function):
                inner = (part for part in ir.walk(statement) if isinstance(part, ir.Function))
                yield from (_unit(function, prefilter, owner) for function in inner)


def _unit(top: ir.Node, prefilter: Prefilter, owner: str) -> _Unit:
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
    prefilter.seen |= words
    known, leads_to = prefilter.known, prefilter.leads(members) & ~REMEDY
    is_quoted = any("'" in text and _QUOTES.search(text) for text in texts) and any(map(SQL_WORD.search, texts))
    if is_quoted or any(_may_be_handler(function, known) for function in nodes[ir.Function] if function is not top):
        leads_to |= FAULT
    if not isinstance(top, ir.Function):
        return _Unit(top, _assigned(nodes[ir.Assign]), words | members, leads_to | prefilter.leads(words))

    gives, given = {top.name}, {parameter.name for parameter in top.parameters}
    if top.name in CONSTRUCTORS:
        gives, given = (
            {owner, *_assigned(assignment for assignment in nodes[ir.Assign] if type(assignment.target) is ir.Member)},
            set[str](),
        )
    # What comes in through a parameter is the caller's, and so nothing that the function gives to others.
    leads_to |= prefilter.leads(words - given)
    if any(
        prefilter.leads([parameter.name]) & SOURCE and not is_request(known, parameter) for parameter in top.parameters
    ):
        leads_to |= FAULT
    remedies = {word for word in words - given if prefilter.leads([word]) & REMEDY}
    remedies.update(text for text in texts if _PLACES.search(text) and PLACEHOLDER.search(text) and _SQL.search(text))
    # A member such as `join` is a remedy only in some chains.
    candidates = {name for name in members if prefilter.leads([name]) & REMEDY}
    chains = (ir.dotted(member) for member in nodes[ir.Member] if member.name in candidates)
    remedies.update(chain.rpartition(".")[2] for chain in chains if known.may_clear(chain))
    returns = any(jump.kind == "return" for jump in nodes[ir.Exit])
    return _Unit(top, gives, words | members, leads_to, remedies, None if returns else _stops_if(top.body, prefilter))


def _assigned(assignments: Iterable[ir.Assign]) -> set[str]:
    return {name.rpartition(".")[2] for assignment in assignments for name in ir.bound_names(assignment.target)}


def _may_be_handler(inner: ir.Function, known: Knowledge) -> bool:
    """Only a walk shows what a function is handed to. Where routes are found by decorators, that does not matter."""
    if not known.url_parameters:
        return bool(inner.parameters)
    return bool(inner.decorators) or any(is_request(known, parameter) for parameter in inner.parameters)


def _stops_if(block: ir.Node, prefilter: Prefilter) -> set[str] | None:
    """`_Unit.stops_if` for a block, judged by its last statement."""
    while type(block) is ir.Group and block.items:
        block = block.items[-1]
    if isinstance(block, ir.Call):
        name = ir.dotted(block.callee).rpartition(".")[2]
        return set() if prefilter.leads([name]) & STOP else {name}
    if isinstance(block, ir.Branch):
        sides = _stops_if(block.then, prefilter), _stops_if(block.otherwise, prefilter)
        return None if None in sides else sides[0] or sides[1]
    return set() if isinstance(block, ir.Exit | ir.Try | ir.Switch | ir.ElseIfChain) else None

"""Which functions of a file are worth walking. In most, no mark can begin and nothing can be unsafe by itself.

The test is by words, and errs towards walking. The words follow from the dialect's patterns, so a new entry needs
nothing here.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ...codebase import form
from ..dataflow.calls import CONSTRUCTORS
from .catalogue import NEVER, Dialect
from .cues import cues_of
from .tracker import NO_CSRF, PLACEHOLDER, SHOWS_HTML

# A text that ends, or has a field, where a value would land between quotes.
_QUOTES = re.compile(r"(?i)(?:(?:[=<>(,]|like)\s*|(?:^|\0)\s*)\\?'%*(?:$|\0|(?<=%)[(s\[\d]|\{)")
_SQL = re.compile(r"(?i)\b(select|where|insert|update|delete|values)\b")
_NAME = re.compile(r"\w+")
# What a word may lead to: marked data that others get too, a fault on the spot, a sound way of dealing with a hazard,
# and the end of the request or the program.
_SOURCE, _FAULT, _REMEDY, _STOP = 1, 2, 4, 8


class _Unit(NamedTuple):
    """A function, or a statement outside any."""

    node: form.Node
    # The names through which other code gets at its values.
    gives: set[str]
    words: set[str]
    leads_to: int
    may_stop: bool = False


def worth_walking(root: form.Node, dialect: Dialect) -> set[int]:
    """Return the ids of those functions that stand in no other. Their parameters are not considered."""
    units = list(_units(root, dialect, ""))
    is_shared = (e for e in units if e.leads_to & (_SOURCE if isinstance(e.node, form.Function) else ~_STOP))
    endless = [each for each in units if each.may_stop]
    stopping = _spread([each for each in endless if each.leads_to & _STOP], endless)
    return _spread(list(is_shared), units) | stopping | {id(each.node) for each in units if each.leads_to & ~_STOP}


def _spread(first: list[_Unit], units: list[_Unit]) -> set[int]:
    """Those that come first, those that name one of them, and so on."""
    reached: set[int] = set()
    while first:
        reached.update(id(each.node) for each in first)
        names = {name for each in first for name in each.gives}
        first = [each for each in units if id(each.node) not in reached and not names.isdisjoint(each.words)]
    return reached


def _units(node: form.Node, dialect: Dialect, owner: str) -> Iterator[_Unit]:
    for each in node.children():
        if isinstance(each, form.Type):
            yield from _units(each.body, dialect, each.name)
        elif isinstance(each, form.Import):
            for name, original in each.bound.items():
                words = set(_NAME.findall(f"{each.module} {original}"))
                yield _Unit(each, {name.partition(".")[0]}, words, _lead(dialect, words))
        elif isinstance(each, form.Group | form.Branch | form.Loop):
            yield from _units(each, dialect, owner)
        else:
            yield _unit(each, dialect, owner)
            if not isinstance(each, form.Function):
                inner = (part for part in form.walk(each) if isinstance(part, form.Function))
                yield from (_unit(function, dialect, owner) for function in inner)


def _unit(top: form.Node, dialect: Dialect, owner: str) -> _Unit:
    gives, words, members, leads_to, returns = set[str](), set[str](), set[str](), 0, False
    is_function = isinstance(top, form.Function)
    pending = [top]
    for node in pending:
        if type(node) is form.Name:
            words.add(node.id)
            continue
        pending += node.children()
        if type(node) is form.Member:
            members.add(node.name)
            # `join` is a remedy only after `shlex`.
            if _lead_of(dialect, node.name) & _REMEDY and _is_remedy(dialect, form.dotted(node)):
                leads_to |= _REMEDY
        elif type(node) is form.Text:
            text = "\0".join(part if isinstance(part, str) else "" for part in node.parts)
            leads_to |= _FAULT if "'" in text and _QUOTES.search(text) else 0
            leads_to |= _REMEDY if _SQL.search(text) and PLACEHOLDER.search(text) else 0
            # It may be a key.
            members.update(() if " " in text else _NAME.findall(text))
        elif type(node) is form.Pair:
            members.update(_NAME.findall(node.key))
        elif type(node) is form.Assign and not (is_function and type(node.target) is form.Name):
            gives.update(name.rpartition(".")[2] for name in form.bound_names(node.target))
        elif type(node) is form.Exit:
            returns |= node.kind == "return"
            leads_to |= _STOP * (node.kind == "raise")
        elif type(node) is form.Parameter:
            words.add(node.name)
        elif type(node) is form.Import:
            words.update(_NAME.findall(" ".join([node.module, *node.names])))
        elif type(node) is form.Function and node is not top and node.parameters:
            # Only a walk shows whether it is a handler.
            leads_to |= _FAULT
    if not isinstance(top, form.Function):
        return _Unit(top, gives, words | members, leads_to | _lead(dialect, words) | _lead(dialect, members) & ~_REMEDY)
    gives.add(owner if top.name in CONSTRUCTORS else top.name)
    # What comes in through a parameter is the caller's.
    own = {each.name for each in top.parameters} if top.name not in CONSTRUCTORS else set[str]()
    leads_to |= _lead(dialect, words - own) | _lead(dialect, members) & ~_REMEDY
    leads_to |= _FAULT if _lead(dialect, own) & _SOURCE else 0
    return _Unit(top, gives, words | members, leads_to, not returns and not _runs_out(top.body))


def _runs_out(block: form.Node) -> bool:
    """Whether its last statement plainly has a way to its end."""
    while type(block) is form.Group and block.items:
        block = block.items[-1]
    if isinstance(block, form.Branch):
        return _runs_out(block.then) or _runs_out(block.otherwise)
    return type(block) in (form.Group, form.Assign, form.Loop)


@lru_cache(maxsize=50_000)
def _is_remedy(dialect: Dialect, written: str) -> bool:
    return any(re.search(each, written) for each in patterns(dialect)[_REMEDY])


def _lead(dialect: Dialect, words: Iterable[str]) -> int:
    found = 0
    for word in words:
        found |= _lead_of(dialect, word)
    return found


@lru_cache(maxsize=100_000)
def _lead_of(dialect: Dialect, word: str) -> int:
    name = _NAME.findall(word.lower())
    return sum(lead for lead, cues in _cues(dialect).items() if cues.search(f".{'.'.join(name)}."))


def patterns(dialect: Dialect) -> dict[int, list[str]]:
    return {
        _SOURCE: [dialect.requests, dialect.readers, *(each.chain for each in dialect.sources)],
        _FAULT: [
            *(SHOWS_HTML.pattern, NO_CSRF.pattern),
            *(each.target for each in dialect.settings),
            *(each.callee for each in dialect.unsafe_calls),
        ],
        _REMEDY: [each.callee for each in (*dialect.sanitisers, *dialect.checks)],
        _STOP: [dialect.stops],
    }


@cache
def _cues(dialect: Dialect) -> dict[int, re.Pattern[str]]:
    def any_of(own: list[str]) -> re.Pattern[str]:
        words = sorted({re.escape(word) for pattern in own for word in cues_of(pattern)})
        return re.compile("|".join(words) if words else NEVER)

    return {lead: any_of(own) for lead, own in patterns(dialect).items()}

"""The plan for taking a part out of a file or a class: the functions to move, and what ties them to the rest."""

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.roles import role_of
from ...codebase.search.query import parse_query
from ...codebase.semantic.calls import Reference
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Symbol
from ...config.wording import code
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.results import Answer, Step
from .draft import Draft, holders_of, names_of, places_at

# These speak of the move, and not of what is moved.
_OF_MOVING = frozenset(words.stems("split extract move pull break separate module file class package function logic"))
_MOST_MOVED = 12


def moved(focus: Focus, codebase: Codebase) -> Draft | None:
    """None unless the request names the file, the class or the functions."""
    path = next(iter([*focus.subject.files, *(path for path, _ in focus.named)]), None)
    functions = _functions(path, focus, codebase) if path else []
    if path is None or not functions:
        return None
    called = [found for function in functions for found in codebase.calls.callees(Definition(path, function))]
    beside = list(dict.fromkeys(symbol for other, symbol in called if other == path and symbol not in functions))
    helpers = [symbol for symbol in beside if not _users([symbol], functions, path, codebase)]
    shared, going = [symbol for symbol in beside if symbol not in helpers], [*functions, *helpers]
    steps = [_step(f"Move {names_of(functions)}.", path, functions, codebase)]
    if helpers:
        steps.append(_step(f"Move {names_of(helpers)} too, which nothing else uses.", path, helpers, codebase))
    if shared:
        steps.append(_step(f"Pass in or import what stays behind: {names_of(shared)}.", path, shared, codebase))
    users = _users(going, going, path, codebase)
    if users:
        callers = [holder for user in users for holder in holders_of(user.path, [user.use.line], codebase)]
        evidence = [codebase.evidence(user.path, user.use.line) for user in users]
        action = f"Update what uses the moved code{': ' if callers else ''}{names_of(callers)}."
        steps.append(Step(action=action, paths=list(dict.fromkeys(user.path for user in users)), evidence=evidence))
    is_spelled = all((path, function) in focus.named for function in functions)
    answer = Answer(
        summary=f"Move {names_of(going)} out of {code(path)}.",
        certainty="sure" if is_spelled else "likely",
        excerpts=[excerpt(path, functions[0].line, codebase)],
        advice="" if is_spelled else "The functions were chosen by their names. Spell out any others that should move.",
        is_exhaustive=True,
    )
    return Draft(answer, steps)


def _functions(path: str, focus: Focus, codebase: Codebase) -> list[Symbol]:
    """Those that the request spells, or else those with its words in their names."""
    symbols = codebase.outline(path).symbols
    every = [symbol for symbol in symbols if symbol.kind in ("function", "method")]
    if spelled := [symbol for symbol in every if (path, symbol) in focus.named]:
        return spelled
    place = {*words.stems(path), *(stem for name in focus.subject.names for stem in words.stems(name.text))}
    terms = [term for term in parse_query(focus.subject.prose).terms if not set(term.own) & (place | _OF_MOVING)]
    outer = [s for s in every if not any(other.line < s.line <= other.end for other in every)]
    return [symbol for symbol in outer if any(term.strength_in(words.stems(symbol.name)) for term in terms)][
        :_MOST_MOVED
    ]


def _users(symbols: list[Symbol], outside: list[Symbol], path: str, codebase: Codebase) -> list[Reference]:
    """The uses of some symbols that lie in none of the functions `outside`."""
    users = (user for symbol in symbols for user in codebase.uses.users(path, symbol))
    kept = [user for user in users if user.path != path or not any(s.line <= user.use.line <= s.end for s in outside)]
    return sorted(kept, key=lambda user: role_of(user.path) != "source")


def _step(action: str, path: str, symbols: list[Symbol], codebase: Codebase) -> Step:
    return Step(action=action, paths=[path], evidence=places_at(path, (symbol.line for symbol in symbols), codebase))

"""Steps for the code that search finds: what to read, how it is linked, and who calls it."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.roles import role_of
from ...codebase.search.graph import Link
from ...codebase.search.matches import Match
from ...codebase.semantic.calls import Reference
from ...codebase.syntax.facts import Symbol
from ...codebase.web.wiring import routes_in
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.results import Option, Step
from .draft import holders_of, names_of
from .options import callee_or_caller

# The uses of a function that only words point to are worth a step when they are this few.
_FEW_USES = 6


def reading(core: list[Match], edited: list[Match], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """A step for each of search's best files, which says how it is linked to an earlier one."""
    every = [*edited, *core]
    links = {match.path: links_between(match, every, focus) for match in every}
    done = [match.path for match in edited]
    for match in core:
        before = [link for link in links[match.path] if link.target in done]
        after = [link for path in done for link in links[path] if link.target == match.path]
        tie = "".join(_tie(link, codebase) for link in [*before, *after][:1])
        yield Step(
            action=f"{'Read' if done else 'Start at'} {names_of(targets(match)) or code(match.path)}.{tie}",
            paths=[match.path],
            evidence=places(match, codebase),
            options=_options([*before, *after], focus, codebase) if len(done) == 1 and not focus.lacking else [],
        )
        done.append(match.path)


def callers(match: Match, read: list[Match], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """All uses of what the request spells, and those of the best function when they are few and not `read` already."""
    users: dict[Symbol, list[Reference]] = {}
    named = [symbol for symbol in targets(match) if (match.path, symbol) in focus.named]
    for symbol in named or targets(match)[:1]:
        found = _in_source(codebase.uses.users(match.path, symbol), codebase)
        is_few = symbol.kind in ("function", "method") and len(found) <= _FEW_USES
        if kept := [user for user in found if named or (is_few and not _is_read(user, read))]:
            users[symbol] = kept
    if found := [user for own in users.values() for user in own]:
        holders = [holder for user in found for holder in holders_of(user.path, [user.use.line], codebase)]
        who = names_of(holders) or counted(len(found), "line")
        yield _at(f"Check what uses {listed(code(symbol.name) for symbol in users)}: {who}.", found, codebase)


def places(match: Match, codebase: Codebase) -> list[Evidence]:
    found = [codebase.evidence(match.path, symbol.line) for symbol in targets(match)]
    return found or ([match.file.evidence] if match.file.evidence else [])


def _is_read(user: Reference, read: list[Match]) -> bool:
    symbols = (symbol for match in read if match.path == user.path for symbol in targets(match))
    return any(symbol.line <= user.use.line <= symbol.end for symbol in symbols)


def _in_source(users: list[Reference], codebase: Codebase) -> list[Reference]:
    """A route's reference to its handler is left out."""
    return [
        user
        for user in users
        if role_of(user.path) == "source"
        if not any(
            route.handler and route.line <= user.use.line <= route.end for route in routes_in(codebase, user.path)
        )
    ]


def targets(match: Match) -> list[Symbol]:
    """A class is left out where one of its own members is named."""
    owners = {symbol.parent for symbol in match.symbols}
    return [symbol for symbol in match.symbols if symbol.name not in owners]


def links_between(match: Match, others: list[Match], focus: Focus) -> list[Link]:
    """The links from the symbols to change in one file to those in the others. Merely using a class is no link."""
    spans = [(symbol.line, symbol.end) for symbol in targets(match)]
    return [
        link
        for other in others
        for link in focus.graph.between(match.path, other.path)
        if not spans or any(first <= link.line <= last for first, last in spans)
        if link.is_to_page or (link.symbol in targets(other) and link.kind != "uses")
    ]


def _tie(link: Link, codebase: Codebase) -> str:
    """The sentence that says how a step's code is linked to an earlier step's."""
    holder = codebase.facts(link.source).symbol_at(link.line)
    source, target = holder.qualified if holder else link.source, link.symbol.qualified if link.symbol else link.target
    return f" {code(source)} {link.kind} {code(target)}."


def _options(links: list[Link], focus: Focus, codebase: Codebase) -> list[Option]:
    calls = [link for link in links if link.kind == "calls" and link.symbol and link.symbol.kind != "class"]
    return [] if focus.named or not calls else callee_or_caller(calls[0], focus, codebase)


def _at(action: str, users: list[Reference], codebase: Codebase) -> Step:
    users = sorted(users, key=lambda user: role_of(user.path) != "source")
    evidence = [codebase.evidence(user.path, user.use.line) for user in users]
    return Step(
        action=action, paths=list(dict.fromkeys(user.path for user in users)), evidence=list(dict.fromkeys(evidence))
    )

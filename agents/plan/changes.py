"""Steps for changing code that exists: what to change in which order, and who calls it."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.roles import is_changelog, role_of
from ...codebase.search.graph import Link
from ...codebase.search.lookup import definitions
from ...codebase.search.matches import Match
from ...codebase.semantic.calls import Reference
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.results import Option, Step
from .options import callee_or_caller
from .precedents import migration

_IMPORTING = re.compile(r"\b(import|require)\b")
_VERBS = {
    "add": "Extend",
    "change": "Change",
    "fix": "Look for the fault in",
    "rename": "Rename",
    "remove": "Remove",
    "review": "Read",
}


def everywhere(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """For renaming or removing a symbol: its definition, then every line that spells it."""
    known: set[str] = set()
    done = {(path, symbol.line) for path, symbol in focus.named}
    for path, symbol in focus.named:
        action = f"{_VERBS[focus.task.intent]} {code(symbol.qualified)}."
        yield Step(action=action, paths=[path], evidence=[codebase.evidence(path, symbol.line)])
        lines = [place for place in _lines_using(path, symbol, focus, codebase) if (place.path, place.line) not in done]
        if paths := list(dict.fromkeys(place.path for place in lines)):
            action = f"Update what uses it: {counted(len(lines), 'line')} in {counted(len(paths), 'file')}."
            yield Step(action=action, paths=paths, evidence=lines)
        known.update([path, *paths])
        done.update((place.path, place.line) for place in lines)
    for name in dict.fromkeys(filter(None, [focus.undefined, *(symbol.name for _, symbol in focus.named)])):
        holders = codebase.index.holding("identifiers", (name,))
        others = sorted((holder for holder in holders if not _is_past(holder)), key=lambda holder: holder in known)
        if lines := [place for place in _spelling(name, others, codebase) if (place.path, place.line) not in done]:
            paths = list(dict.fromkeys(place.path for place in lines))
            action = f"Go through {counted(len(lines), 'other line')} where {code(name)} may mean the same."
            yield Step(action=action, paths=paths, evidence=lines)
        if migrations := [holder for holder in holders if role_of(holder) == "migration"]:
            yield from migration(
                migrations[-1], f"{focus.task.intent} {name}", f"an earlier one names {code(name)}", codebase
            )


def _lines_using(path: str, symbol: Symbol, focus: Focus, codebase: Codebase) -> list[Evidence]:
    """Uses leave out imports and strings, and a new name must reach those too."""
    users = sorted(codebase.uses.users(path, symbol), key=lambda user: role_of(user.path) != "source")
    files = [file for file in dict.fromkeys([path, *(user.path for user in users)]) if not _is_past(file)]
    lines = _spelling(symbol.name, files, codebase)
    if all(definition in focus.named for definition in definitions(codebase, symbol.name)):
        return lines
    # Another symbol has the same name, so keep only the lines that resolve to this one.
    sure = {(user.path, user.use.line) for user in (*users, *codebase.uses.of(Definition(path, symbol)).sure)}
    if not symbol.parent:
        sure |= {(place.path, place.line) for place in lines if _IMPORTING.search(place.quote)}
    return [place for place in lines if (place.path, place.line) in sure]


def _is_past(path: str) -> bool:
    return role_of(path) == "migration" or is_changelog(path)


def _spelling(name: str, paths: list[str], codebase: Codebase) -> list[Evidence]:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = ((path, number, text) for path in paths for number, text in enumerate(codebase.lines(path), start=1))
    return [codebase.evidence(path, number) for path, number, text in lines if word.search(text)]


def in_order(core: list[Match], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """What others build on is changed first. A fault is looked for in the likeliest place first."""
    links = {match.path: links_between(match, core, focus) for match in core}
    is_search = focus.task.intent in ("fix", "review")
    done: list[str] = []
    ordered = core if is_search else _foundations_first(core, links)
    for match in ordered:
        names = listed(code(symbol.qualified) for symbol in targets(match))
        # Only a symbol that the task spells out is itself what is renamed or removed.
        verb = "Change" if focus.task.intent in ("rename", "remove") else _VERBS[focus.task.intent]
        verb = "Then in" if done and focus.task.intent == "fix" else verb
        before = [link for link in links[match.path] if link.target in done]
        after = [link for path in done for link in links[path] if link.target == match.path]
        callers = [link for other in core for link in links[other.path] if link.target == match.path]
        yield Step(
            action=f"{verb} {names or code(match.path)}{_tie(before, after, codebase)}.",
            paths=[match.path],
            evidence=places(match, codebase),
            options=[] if is_search or done else _options(callers, focus, codebase),
        )
        done.append(match.path)


def callers(core: list[Match], planned: list[str], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """The uses that no other step leads to."""
    users = {
        symbol: found
        for match in core
        for symbol in targets(match)
        if symbol.kind != "class" or (match.path, symbol) in focus.named
        if (found := _outside(codebase.uses.users(match.path, symbol), planned, codebase))
    }
    if users:
        found = [user for own in users.values() for user in own]
        names, files = listed((code(symbol.name) for symbol in users), 3), len({user.path for user in found})
        count = f"{counted(len(found), 'more use')} in {counted(files, 'file')}"
        yield _at(f"Check what else would feel a change to {names}: {count}.", found, codebase)


def places(match: Match, codebase: Codebase) -> list[Evidence]:
    found = [codebase.evidence(match.path, symbol.line) for symbol in targets(match)]
    return found or ([match.file.evidence] if match.file.evidence else [])


def _outside(users: list[Reference], planned: list[str], codebase: Codebase) -> list[Reference]:
    """The uses in source files that no step covers. A route's reference to its handler is left out."""
    return [
        user
        for user in users
        if user.path not in planned and role_of(user.path) == "source"
        if not any(
            route.handler and route.line <= user.use.line <= route.end for route in codebase.facts(user.path).routes
        )
    ]


def targets(match: Match) -> list[Symbol]:
    """A class is left out where one of its own members is named."""
    owners = {symbol.parent for symbol in match.symbols}
    return [symbol for symbol in match.symbols if symbol.name not in owners][:2]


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


def _foundations_first(core: list[Match], links: dict[str, list[Link]]) -> list[Match]:
    """Code comes after what it calls, and a page after the code that fills it."""
    sorter = TopologicalSorter[str]({match.path: [] for match in core})
    for link in chain.from_iterable(links.values()):
        sorter.add(*((link.target, link.source) if link.is_to_page else (link.source, link.target)))
    try:
        order = list(sorter.static_order())
    except CycleError:
        return core
    return sorted(core, key=lambda match: order.index(match.path))


def _tie(before: list[Link], after: list[Link], codebase: Codebase) -> str:
    """The clause that says how a step's code is linked to an earlier step's."""
    if before:
        link = before[0]
        return f", which {link.kind} {code(link.symbol.qualified if link.symbol else link.target)}"
    if after:
        link = after[0]
        holder = codebase.facts(link.source).symbol_at(link.line)
        return f", which {code(holder.qualified if holder else link.source)} {link.kind}"
    return ""


def _options(links: list[Link], focus: Focus, codebase: Codebase) -> list[Option]:
    calls = [link for link in links if link.kind == "calls" and link.symbol and link.symbol.kind != "class"]
    return [] if focus.named or not calls else callee_or_caller(calls[0], focus, codebase)


def _at(action: str, users: list[Reference], codebase: Codebase) -> Step:
    users = sorted(users, key=lambda user: role_of(user.path) != "source")
    evidence = [codebase.evidence(user.path, user.use.line) for user in users]
    return Step(
        action=action, paths=list(dict.fromkeys(user.path for user in users)), evidence=list(dict.fromkeys(evidence))
    )

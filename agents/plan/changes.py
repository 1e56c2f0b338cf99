"""Steps for changing code that exists: what to change in which order, and who calls it."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.facts import Symbol
from ...codebase.lookup import definitions
from ...codebase.query import parse_query
from ...codebase.references import Reference
from ...codebase.roles import role_of
from ...codebase.search import Match
from ..focus import Focus
from ..results import Step
from ..wording import code, counted, listed

_VERBS = {
    "add": "Extend",
    "change": "Change",
    "fix": "Look for the fault in",
    "rename": "Rename",
    "remove": "Remove",
    "review": "Read",
}
_CORE_FILES = 4
# A file joins the plan when it scores at least this share of the best.
_CORE_SHARE = 0.8
_MAX_DEFINITIONS = 4


def named_symbols(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """For a task that spells out a symbol: its definition, then every use."""
    for name in parse_query(focus.task.subject.partition("\n")[0]).names[:2]:
        defined = [(path, symbol) for path, symbol in definitions(codebase, name) if role_of(path) == "source"]
        for path, symbol in defined if len(defined) <= _MAX_DEFINITIONS else ():
            place = codebase.evidence(path, symbol.line)
            yield Step(action=f"{_VERBS[focus.task.intent]} {code(symbol.qualified)}.", paths=[path], evidence=[place])
            users = focus.references.users(path, symbol)
            if users:
                verb = "Update" if focus.task.intent in ("rename", "remove") else "Check"
                files = counted(len({user.path for user in users}), "file")
                yield _at(f"{verb} its {counted(len(users), 'use')} in {files}.", users, codebase)
        if defined and focus.task.intent in ("rename", "remove"):
            yield from _other_mentions(name, defined, focus, codebase)


def _other_mentions(name: str, defined: list[tuple[str, Symbol]], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    known = {path for path, _ in defined} | {u.path for path, s in defined for u in focus.references.users(path, s)}
    others = [path for path in codebase.index.holding("identifiers", (name,)) if path not in known]
    lines = [(path, next((n for n, text in enumerate(codebase.lines(path), 1) if name in text), 0)) for path in others]
    if others:
        yield Step(
            action=f"Go through {counted(len(others), 'more file')} with the word {code(name)}, which may or may not mean it.",
            paths=others,
            evidence=[codebase.evidence(path, line) for path, line in lines if line],
        )


def matched_code(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """For a task in plain words: the best files, those that others build on first, and then their callers."""
    best = max((match.score for match in focus.matches), default=0.0)
    core = [m for m in focus.matches if role_of(m.path) != "test" and (not m.score or m.score >= _CORE_SHARE * best)]
    core = core[:_CORE_FILES]
    users = {match.path: _users(match, focus) for match in core}
    if focus.task.intent not in ("fix", "review"):
        core = _callees_first(core, users)
    for match in core:
        names = listed(code(symbol.qualified) for symbol in _targets(match))
        calling = listed(code(user.path) for user in users[match.path] if user.path in users)
        action = f"{_VERBS[focus.task.intent]} {names or code(match.path)}"
        yield Step(
            action=action + (f", called from {calling}." if calling and focus.task.intent != "fix" else "."),
            paths=[match.path],
            evidence=[codebase.evidence(match.path, s.line) for s in _targets(match)]
            or [*filter(None, [match.file.evidence])],
        )
    outside = [user for match in core for user in users[match.path] if user.path not in users]
    if outside:
        called = listed((code(user.use.last) for user in outside), 3)
        files = counted(len({user.path for user in outside}), "other file")
        yield _at(f"Check the callers of {called} in {files}.", outside, codebase)


def _targets(match: Match) -> list[Symbol]:
    """A class is left out where one of its own members is named."""
    owners = {symbol.parent for symbol in match.symbols}
    return [symbol for symbol in match.symbols if symbol.name not in owners][:2]


def _users(match: Match, focus: Focus) -> list[Reference]:
    return [
        user
        for symbol in _targets(match)
        if symbol.kind in ("function", "method")
        for user in focus.references.users(match.path, symbol)
        if user.path != match.path and role_of(user.path) == "source"
    ]


def _callees_first(core: list[Match], users: dict[str, list[Reference]]) -> list[Match]:
    ordered: list[Match] = []
    waiting = list(core)
    while waiting:
        callers = {user.path for match in waiting for user in users[match.path]}
        ordered.append(next((match for match in waiting if match.path not in callers), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _at(action: str, users: list[Reference], codebase: Codebase) -> Step:
    users = sorted(users, key=lambda user: role_of(user.path) != "source")
    evidence = [codebase.evidence(user.path, user.use.line) for user in users]
    return Step(
        action=action, paths=list(dict.fromkeys(user.path for user in users)), evidence=list(dict.fromkeys(evidence))
    )

"""Steps for changing code that exists: what to change in which order, and who calls it."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.evidence import Evidence
from ...codebase.facts import Symbol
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
_CANDIDATES = 6
# Shares of the best file's score.
_CANDIDATE_SHARE = 0.15
_TIE_SHARE = 0.7


def named_symbols(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """For a task that spells out a symbol: its definition, then every use."""
    reaches_all = focus.task.intent in ("rename", "remove")
    for path, symbol in focus.named:
        action = f"{_VERBS[focus.task.intent]} {code(symbol.qualified)}."
        yield Step(action=action, paths=[path], evidence=[codebase.evidence(path, symbol.line)])
        if users := focus.references.users(path, symbol):
            files = counted(len({user.path for user in users}), "file")
            yield _at(
                f"{'Update' if reaches_all else 'Check'} its {counted(len(users), 'use')} in {files}.", users, codebase
            )
    for name in dict.fromkeys(symbol.name for _, symbol in focus.named) if reaches_all else ():
        yield from _other_mentions(name, [each for each in focus.named if each[1].name == name], focus, codebase)


def _other_mentions(name: str, defined: list[tuple[str, Symbol]], focus: Focus, codebase: Codebase) -> Iterator[Step]:
    known = {path for path, _ in defined} | {u.path for path, s in defined for u in focus.references.users(path, s)}
    others = [path for path in codebase.index.holding("identifiers", (name,)) if path not in known]
    lines = [(path, next((n for n, text in enumerate(codebase.lines(path), 1) if name in text), 0)) for path in others]
    if others:
        yield Step(
            action=f"Go through {counted(len(others), 'more file')} where {code(name)} may mean the same.",
            paths=others,
            evidence=[codebase.evidence(path, line) for path, line in lines if line],
        )


def matched_code(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """For a task in plain words: the best files, those that others call first, and then their callers.

    Words alone are weak evidence. A runner-up is to be changed only when it nearly ties or is linked to the best
    file by a call, and is otherwise only to be read.
    """
    candidates = [match for match in focus.matches if role_of(match.path) != "test" and match.score]
    candidates = [match for match in candidates if match.score >= _CANDIDATE_SHARE * candidates[0].score][:_CANDIDATES]
    users = {match.path: _users(match, focus) for match in candidates}
    if focus.task.intent in ("fix", "review"):
        core = candidates[:_CORE_FILES]
    else:
        best = candidates[:1]
        linked = [m for m in candidates if any(user.path == best[0].path for user in users[m.path])]
        tied = [match for match in candidates if match.score >= _TIE_SHARE * best[0].score]
        core = _callees_first([match for match in candidates if match in linked + tied][:_CORE_FILES], users)
    for match in core:
        names = listed(code(symbol.qualified) for symbol in _targets(match))
        action = f"{_VERBS[focus.task.intent]} {names or code(match.path)}."
        yield Step(action=action, paths=[match.path], evidence=_places(match, codebase))
    callers = [user for match in core for user in users[match.path]]
    if callers:
        called = listed((code(user.use.last) for user in callers), 3)
        yield _at(f"Check the callers of {called}.", callers, codebase)
    done = {match.path for match in core} | {user.path for user in callers}
    if rest := [match for match in candidates if match.path not in done]:
        yield Step(
            action="Read these too. They match the task's words, but no call ties them to the steps above.",
            paths=[match.path for match in rest],
            evidence=[place for match in rest for place in _places(match, codebase)[:1]],
        )


def _places(match: Match, codebase: Codebase) -> list[Evidence]:
    places = [codebase.evidence(match.path, symbol.line) for symbol in _targets(match)]
    return places or ([match.file.evidence] if match.file.evidence else [])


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

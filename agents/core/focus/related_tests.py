"""The tests that are nearest a task."""

import posixpath
from collections import Counter
from collections.abc import Iterable

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.evidence import Evidence
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of, tested_name
from ....codebase.libraries.testing import idioms_of
from ....codebase.search.matches import search
from ....codebase.search.query import parse_query
from ....codebase.semantic.calls import Reference
from .focus import Focus

_OF_ANY_TEST = set(words.stems("page view list service controller api model"))
_MOST = 3
_FILES_FOLLOWED = 4
# Points for each kind of tie to the task. A test needs _ENOUGH.
_PART_OF_PRECEDENT = 12
_NAMES_PRECEDENT = 6
_NAMED_FOR_TASK = 4
_ENOUGH = 3


def related_tests(focus: Focus, codebase: Codebase) -> list[Evidence]:
    def is_runnable(path: str) -> bool:
        return role_of(path) == "test" and family_of(path) == focus.family and has_cases(codebase, path)

    scores: Counter[str] = Counter()
    places: dict[str, Evidence] = {}
    if way := focus.way:
        counterparts = [path for path in way.own.values() if path and path in codebase.files]
        scores.update(dict.fromkeys(counterparts or way.own, _PART_OF_PRECEDENT))
    for site in [*(way.sites if way else []), *(site for sites in focus.spelled.values() for site in sites)]:
        scores[site.path] += _NAMES_PRECEDENT + min(len(site.lines), _NAMES_PRECEDENT)
        places[site.path] = codebase.evidence(site.path, site.lines[0])
    for position, match in enumerate(focus.sources[:_FILES_FOLLOWED]):
        points = _FILES_FOLLOWED + 1 - position
        for test in focus.graph.named_tests(match.path):
            is_close = test.startswith(posixpath.dirname(match.path)) or len(tested_name(test)) > 1
            if is_close or focus.graph.uses_file(test, match.path):
                scores[test] += points
        if not focus.endpoints:
            for symbol in match.symbols[:2]:
                users = _few_tests(
                    user for user in codebase.uses.users_in("test", match.path, symbol) if is_runnable(user.path)
                )
                for test, user in users.items():
                    scores[test] += points
                    places.setdefault(test, codebase.evidence(test, user.use.line))
    for test, points, place in _named_for_task(focus, codebase):
        scores[test] += points
        places[test] = place
    ranked = [test for test in scores if scores[test] >= _ENOUGH and is_runnable(test)]
    ranked.sort(key=lambda test: (-scores[test], test))
    ranked = [test for test in ranked if 2 * scores[test] >= scores[ranked[0]]][:_MOST]
    return [places.get(test) or codebase.evidence(test, codebase.facts(test).uses[0].line) for test in ranked]


def _few_tests(users: Iterable[Reference]) -> dict[str, Reference]:
    """The first use in each test. A symbol that many tests use singles none of them out."""
    firsts: dict[str, Reference] = {}
    for user in users:
        firsts.setdefault(user.path, user)
        if len(firsts) > _MOST:
            return {}
    return firsts


def _named_for_task(focus: Focus, codebase: Codebase) -> list[tuple[str, int, Evidence]]:
    """Words in a test's body may be incidental. In its file's name they are not."""
    task = focus.task
    text = f"{task.routes} {task.model or 'auth'} {task.thing}" if focus.endpoints else f"{task.subject} {task.model}"
    query = parse_query(text)
    found = search(codebase, query, 4 * _MOST, roles=("test",))
    named: list[tuple[str, int, Evidence]] = []
    for match in found:
        subject = tested_name(match.path)
        shared = {stem for term in query.terms for phrase in term.phrases for stem in phrase}.intersection(subject)
        # `about-page.test.js` has "page" in common with half the tests, and with half the requests.
        shared -= _OF_ANY_TEST if len(subject) > 1 else set[str]()
        is_near = not focus.endpoints or set(words.stems(task.routes or "")) <= set(words.stems(match.path))
        if (
            match.file.evidence
            and is_near
            and (1 if focus.way and focus.way.own else 2) * len(shared) >= len(subject) > 0
        ):
            named.append(
                (match.path, _NAMED_FOR_TASK + (match is found[0]) + (len(shared) == len(subject)), match.file.evidence)
            )
    return named


def has_cases(codebase: Codebase, path: str) -> bool:
    """Helpers and fixtures live among the tests, but cannot be run."""
    facts = codebase.facts(path)
    is_named = any(symbol.kind != "class" and symbol.name.lower().startswith("test") for symbol in facts.symbols)
    case = idioms_of(codebase.packs, family_of(path)).case
    return bool(facts.uses) and (is_named or any(case.match(use.name) for use in facts.uses))

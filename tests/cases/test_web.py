"""Holds the table of entry points against `route` and `entry` comments, which docs/development.md describes."""

from collections import Counter

import pytest

from hybridflow.codebase.web.application import Applications


def listed(codebase):
    """Each entry point as the comment that expects it."""
    for application in Applications(codebase, codebase.paths("source")).values():
        for found in application.routes.entry_points:
            path, line = found.code[:2] if found.code else (found.path, found.route.line)
            is_route = found.kind == "route"
            address = f"{found.method or 'ANY'} {found.pattern}" if is_route else f"{found.kind} {found.pattern}"
            guards = ", ".join(dict.fromkeys(guard.name for guard in application.guards.of_route(found)))
            notes = {f"[{guards}]": guards, "public": application.guards.waiver(found), "unresolved": not found.code}
            text = " ".join([address, *(note for note, holds in notes.items() if holds)])
            yield path, line, "route" if is_route else "entry", text


@pytest.mark.cases("web")
def test_entry_points_are_those_that_the_comments_say(case, codebase_of):
    expected, found = Counter(map(tuple, case.expected("route", "entry"))), Counter(listed(codebase_of(case)))
    problems = [
        f"{case.where(path, line)}: {what} `{keyword}: {text}` ({path}:{line})"
        for what, entries in (("missing", expected - found), ("unexpected", found - expected))
        for path, line, keyword, text in entries
    ]
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)

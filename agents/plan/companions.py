"""Steps for what goes with a change: files that history ties to it, documentation and tests."""

import posixpath
from collections.abc import Iterator

from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.query import parse_query
from ...codebase.roles import role_of
from ...codebase.search import search
from ...codebase.stack import test_command
from ..focus import Focus
from ..request import Request
from ..results import Step
from ..wording import code, listed
from . import history

_COMPANIONS = 2
_PAGES_LOOKED_AT = 4


def from_history(path: str, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    usual = [
        (other, f"{code(other)} ({together} of {total} commits)")
        for other, together, total in history.changed_with(codebase, path)
        if other not in planned and role_of(other) not in ("test", "translation", "generated")
    ][:_COMPANIONS]
    if usual:
        action = f"Check what usually changes with {code(path)}: {listed(text for _, text in usual)}."
        yield Step(action=action, paths=[other for other, _ in usual])


def documentation(request: Request, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    """Name a page only when it is named for the task, as `api.md` is for a change to the API."""
    if any(role_of(path) == "docs" for path in planned) or request.focus.task.intent == "fix":
        return
    query = parse_query(request.prompt)
    said = {stem for term in query.terms for stem in term.own}
    for match in search(codebase, query, _PAGES_LOOKED_AT, roles=("docs",)):
        if said.issuperset(words.stems(posixpath.basename(match.path).partition(".")[0])) and match.file.evidence:
            yield Step(action="Update the documentation.", paths=[match.path], evidence=[match.file.evidence])
            return


def tests(focus: Focus, steps: list[Step], codebase: Codebase) -> Iterator[Step]:
    new = [path for step in steps for path in step.new_paths if role_of(path) == "test"]
    paths = [test.path for test in focus.tests]
    if new and paths:
        if command := test_command(codebase, new, like=paths[0]):
            yield Step(action="Run the new tests.", paths=[], command=command)
    elif paths:
        verb = (
            "Reproduce it in"
            if focus.task.intent == "fix"
            else "Run"
            if focus.task.intent == "review"
            else "Extend and run"
        )
        yield Step(
            action=f"{verb} the nearest tests.",
            paths=paths,
            evidence=focus.tests,
            command=test_command(codebase, paths, like=paths[0]),
        )
    elif focus.sources and codebase.paths("test") and focus.task.intent != "review":
        path = focus.sources[0].path
        yield Step(action=f"Write a test: none was found for {code(path)}.", paths=[path])

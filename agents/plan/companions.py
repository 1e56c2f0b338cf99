"""Steps for what goes with a change: files that history ties to it, documentation and tests."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.roles import role_of
from ...codebase.search import search
from ...codebase.stack import test_command
from ..focus import Focus
from ..request import Request
from ..results import Step
from ..wording import code, listed
from . import history

_COMPANIONS = 3


def from_history(planned: list[str], codebase: Codebase) -> Iterator[Step]:
    found: dict[str, str] = {}
    for path in planned[:3]:
        for other, together, total in history.changed_with(codebase, path):
            if other not in planned and role_of(other) not in ("test", "translation", "generated"):
                found.setdefault(other, f"{code(other)} (in {together} of {total} commits to {code(path)})")
    if chosen := list(found)[:_COMPANIONS]:
        yield Step(action=f"Check what usually changes too: {listed(found[path] for path in chosen)}.", paths=chosen)


def documentation(request: Request, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    """Name a page only when it is named for the task, as `api.md` is for a change to the API."""
    if any(role_of(path) == "docs" for path in planned) or request.focus.task.intent == "fix":
        return
    for match in search(codebase, request.prompt, 1, roles=("docs",)):
        if "location" in match.fields and match.file.evidence:
            yield Step(action="Update the documentation.", paths=[match.path], evidence=[match.file.evidence])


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
    elif focus.sources and codebase.paths("test"):
        path = focus.sources[0].path
        yield Step(action=f"No test was found for {code(path)}, so write one first.", paths=[path])

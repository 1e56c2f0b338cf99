"""The step for the tests: which to extend, where a new one goes, and the command that runs them."""

import posixpath
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.roles import role_of, stem_of
from ...codebase.libraries.runners import test_command
from ...config.wording import code
from ..core.focus import Focus
from ..core.focus.related_tests import has_cases
from ..core.results import Step, paths_of

_VERBS = {"fix": "Reproduce it in", "review": "Run", "rename": "Run", "remove": "Run", "split": "Run"}
_SIBLINGS_TRIED = 30
_RESULTS = (".html", ".log")


def tests(focus: Focus, steps: list[Step], likely: dict[str, Evidence | None], codebase: Codebase) -> Iterator[Step]:
    """`likely` holds the tests that the change will probably touch, each with the line that ties it to the task."""
    nearest = {test.path: test for test in focus.tests}
    found = {path: place or nearest.get(path) for path, place in likely.items()} or dict(nearest)
    found = {path: place for path, place in found.items() if not path.endswith(_RESULTS)}
    runnable = [path for path in found if has_cases(codebase, path)] or list(nearest)
    # One command runs tests in one language, and those in the task's own come first.
    runnable.sort(key=lambda path: family_of(path) != focus.family)
    runnable = [path for path in runnable if family_of(path) == family_of(runnable[0])]
    new = [path for step in steps for path in step.new_paths if role_of(path) == "test"]
    sources = [match.path for match in focus.sources if match.path in paths_of(steps)]
    verb = _VERBS.get("fix" if focus.kind == "diagnose" else focus.task.intent, "Extend and run")
    if new:
        if runnable and (command := test_command(codebase, codebase.packs, new, like=runnable[0])):
            yield Step(action="Run the new tests.", paths=[], command=command)
    elif found:
        yield Step(
            action=f"{verb} the nearest tests.",
            paths=list(found),
            evidence=[place for place in found.values() if place],
            command=test_command(codebase, codebase.packs, runnable, like=runnable[0]) if runnable else None,
        )
    elif sources and codebase.paths("test") and verb != "Run":
        yield from _first_test(sources[0], focus, codebase)


def _first_test(path: str, focus: Focus, codebase: Codebase) -> Iterator[Step]:
    """Place and name a file's first test like the test of another file in its folder."""
    siblings = [other for other in codebase.paths("source") if posixpath.dirname(other) == posixpath.dirname(path)]
    for sibling in siblings[:_SIBLINGS_TRIED]:
        for model in focus.graph.named_tests(sibling):
            folder, name = posixpath.split(model)
            new = posixpath.join(folder, name.replace(stem_of(sibling), stem_of(path), 1))
            if new not in codebase.files:
                yield Step(
                    action=f"Write the first test for {code(path)}, on the model of the one for {code(sibling)}.",
                    paths=[model],
                    new_paths=[new],
                    command=test_command(codebase, codebase.packs, [new], like=model),
                )
                return

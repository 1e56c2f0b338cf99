"""The plan for another version of a library: its pins, the code that imports it and the tests that reach that."""

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import role_of
from ...codebase.libraries.importers import Importers
from ...codebase.libraries.package_names import ecosystem_of
from ...codebase.libraries.pins import Package, Pin
from ...codebase.libraries.runners import test_command
from ...config.wording import code, listed
from ..core.focus import Focus
from ..core.focus.phrasing import asking_clause, is_replacement
from ..core.focus.related_tests import has_cases
from ..core.results import Step

_IMPORTERS_FOLLOWED, _TESTS = 12, 5
_FOR_IMPORTERS = {
    "Change the pin of": "Check what its importers use against its changelog.",
    "Replace": "Rewrite its importers.",
    "Take out": "Rewrite its importers without it.",
}


def upgrade(focus: Focus, codebase: Codebase) -> list[Step]:
    pins = focus.subject.dependencies
    pins = [pin for pin in pins if pin.name == pins[0].name]
    if not pins:
        return []
    verb, versions = _verb(focus), listed(code(pin.version) for pin in pins if pin.version)
    steps = [
        Step(
            action=f"{verb} {code(pins[0].name)}{f', now {versions}' if versions else ''}.",
            paths=list(dict.fromkeys(pin.evidence.path for pin in pins)),
            evidence=[pin.evidence for pin in pins],
        )
    ]
    importers = _importers(pins[0], codebase)
    sources = [path for path in importers if role_of(path) == "source"][:_IMPORTERS_FOLLOWED]
    if sources:
        steps.append(Step(action=_FOR_IMPORTERS[verb], paths=sources))
    reaching = [
        *(test for path in sources for test in focus.graph.named_tests(path)),
        *(test for path in sources for test in codebase.imports.importers(path)),
        *importers,
    ]
    tests = [path for path in dict.fromkeys(reaching) if role_of(path) == "test" and has_cases(codebase, path)]
    if tests := [path for path in tests if family_of(path) == family_of(tests[0])][:_TESTS]:
        command = test_command(codebase, codebase.packs, tests, like=tests[0])
        steps.append(Step(action="Run the tests that reach the code that imports it.", paths=tests, command=command))
    return steps


def _verb(focus: Focus) -> str:
    if is_replacement(focus.subject.prose):
        return "Replace"
    # To drop support for an old version is to move the pin.
    verb = None if "support" in focus.subject.prose else asking_clause(focus.subject.prose)
    return "Take out" if verb and verb.intent == "remove" else "Change the pin of"


def _importers(pin: Pin, codebase: Codebase) -> list[str]:
    importers = Importers(codebase, codebase.modules, codebase.resolver)
    found = importers.of(Package(pin.name, ecosystem_of(pin.evidence.path)))
    return list(dict.fromkeys(imported.path for imported in found))

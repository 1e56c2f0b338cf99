"""What a model is shown: the task, an agent's results and the code that they cite, within a budget."""

from collections.abc import Iterable, Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.search.matches import File
from ..core.results import Convention, Finding, Observation, Position, Report, Step

_BEFORE, _AFTER = 4, 14
_WIDEST_LINE = 200
# The shares of the budget that the task and the results may take. The code gets the rest.
_TASK, _RESULTS = 0.25, 0.7
_CITED = 4

# A result in words, and its places.
Entry = tuple[str, list[Evidence]]


def dossier(task: str, entries: Iterable[Entry], codebase: Codebase, characters: int) -> str:
    most = int(characters * _TASK)
    parts = ["# Task", task if len(task) <= most else f"{task[:most]} […]", "\n# Results"]
    used, places = sum(map(len, parts)), list[list[Evidence]]()
    for text, evidence in entries:
        entry = "\n".join([text, *(f"  {cited.place}  {cited.quote}" for cited in evidence)])
        if used + len(entry) > characters * _RESULTS:
            parts.append("[More results were left out.]")
            break
        parts.append(entry)
        places.append(evidence)
        used += len(entry)
    if parts[-1] == "\n# Results":
        parts.append("The analysis found nothing.")
    parts.append("\n# Code")
    # Each result's first place comes before any result's second.
    ordered = (own[rank] for rank in range(max(map(len, places), default=0)) for own in places if rank < len(own))
    for excerpt in _excerpts(ordered, codebase):
        if used + len(excerpt) <= characters:
            parts.append(excerpt)
            used += len(excerpt)
    return "\n".join(parts).encode(errors="replace").decode()


def _excerpts(places: Iterable[Evidence], codebase: Codebase) -> Iterator[str]:
    shown: set[tuple[str, int]] = set()
    for at in places:
        if (at.path, at.line) in shown:
            continue
        lines = codebase.lines(at.path)
        numbers = range(max(at.line - _BEFORE, 1), min(at.line + _AFTER, len(lines)) + 1)
        if numbers := [number for number in numbers if (at.path, number) not in shown and lines[number - 1].strip()]:
            shown.update((at.path, number) for number in numbers)
            yield "\n".join([f"\n{at.path}", *(f"{number}  {lines[number - 1][:_WIDEST_LINE]}" for number in numbers)])


def of_report(report: Report) -> Iterator[Entry]:
    """Counts that any edit would change, such as a folder's size, are left out."""
    yield from of_findings(report.findings)
    yield from of_plan(report.plan)
    yield from map(of_convention, report.conventions)
    yield from map(of_file, report.files)
    yield from map(of_observation, report.observations)


def of_file(file: File) -> Entry:
    names = ", ".join(symbol.name for symbol in file.symbols)
    return f"File {file.path}: {names}", [file.evidence] if file.evidence else []


def of_findings(findings: list[Finding]) -> Iterator[Entry]:
    for number, finding in enumerate(findings, start=1):
        doubt = f" Disputed: {finding.review.text}" if finding.review and not finding.review.stands else ""
        text = f"Finding {number}, {finding.rule}, {finding.severity}: {finding.message} Fix: {finding.fix}{doubt}"
        yield text, list(dict.fromkeys([finding.evidence, *finding.trace]))


def of_plan(steps: list[Step]) -> Iterator[Entry]:
    for number, step in enumerate(steps, start=1):
        options = [f"  Option {at}: {option.choice} {option.cost}" for at, option in enumerate(step.options, start=1)]
        if step.advice:
            options.append(f"  Advice: {step.advice.text}")
        cited = [*step.evidence[:_CITED], *(place for option in step.options for place in option.evidence[:1])]
        yield "\n".join([f"Step {number}: {step.action} {' '.join(step.paths[:_CITED])}", *options]), cited


def of_convention(convention: Convention) -> Entry:
    spread = "everywhere" if convention.support == convention.total else "mostly"
    caution = f" Do not copy it: {convention.caution}." if convention.caution else ""
    return f"Convention for {convention.topic}: {spread} {convention.choice}.{caution}", convention.examples[:2]


def of_observation(observation: Observation) -> Entry:
    return observation.text, observation.evidence[:_CITED]


def of_position(number: int, position: Position) -> Entry:
    return f"Position {number}, of {position.agent.title()}: {position.choice} ({position.reason})", position.evidence

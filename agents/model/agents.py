"""The questions that an agent may ask a model, and what becomes of each reply. An analysed claim is never removed."""

from collections.abc import Callable, Iterator

from ...codebase.codebase import Codebase
from ...codebase.search.matches import File, SymbolRef, explain
from ...config.agent_templates import AgentTemplate
from ...config.agents import AgentName
from ..core.agent import ModelQuestion
from ..core.findings import Rule
from ..core.focus import Focus
from ..core.identity import identified
from ..core.request import Request
from ..core.results import WHERE, Finding, Observation, Outcome, Position, Report, Review, Stance, Step
from ..registry import REGISTRY
from . import dossiers, forms
from .consultant import Consultant, Hearing

RERANKED = 20
# The place is real, and no analysis has confirmed the fault.
_CONFIDENCE = 0.5
_SHORTLIST = 3


def consult(
    name: AgentName, template: AgentTemplate, request: Request, outcome: Outcome, consultant: Consultant
) -> Outcome:
    """The agent sees only its own analysis. On a fault, that analysis stands."""
    report = outcome.report
    if report is None:
        return outcome
    with consultant.hearing(template.model) as hearing:
        ask = _QUESTIONS[REGISTRY[name].model_question]
        report = ask(name, asked(template, request.prompt), report, request.focus, consultant.codebase, hearing)
    return Outcome(hearing.noted_on(outcome.run), outcome.report if hearing.error else report)


def asked(template: AgentTemplate, prompt: str) -> str:
    question = template.prompt if "{user_prompt}" in template.prompt else f"{template.prompt}\n{{user_prompt}}"
    return question.replace("{user_prompt}", prompt).strip()


def reranked(task: str, files: list[File], codebase: Codebase, hearing: Hearing) -> tuple[list[File], forms.Ranking]:
    """The files that the model picks, in its order."""
    reply, known = hearing.ask(task, map(dossiers.of_file, files), forms.Ranking), {each.path: each for each in files}
    picked: dict[str, File] = {}
    for each in reply.files:
        if place := hearing.placed(each.at, each.reason):
            around = codebase.facts(place.path).symbol_at(place.line)
            symbols = known[place.path].symbols if place.path in known else []
            symbols = [SymbolRef(name=around.qualified, line=around.line)] if around else symbols
            file = File(path=place.path, reason=each.reason, symbols=symbols, evidence=place, model=hearing.model)
            picked.setdefault(place.path, file)
    return list(picked.values()), reply


def _files(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, hearing: Hearing) -> Report:
    files, ranking = {each.path: each for each in report.files}, focus.ranking
    further = [path for path in ranking.scores if path not in files][: max(RERANKED - len(files), 0)] if ranking else []
    candidates = [*report.files, *(explain(codebase, ranking, path).file for path in further if ranking)]
    picked, reply = reranked(task, candidates, codebase, hearing)
    positions = [
        Position(agent=name, choice=each.path, evidence=[each.evidence], reason=each.reason, model=each.model)
        for each in picked[:_SHORTLIST]
        if each.evidence
    ]
    # The agent has one voice, with a model or without.
    stances = [each for each in report.stances if each.topic != WHERE or not positions]
    stances += [Stance(topic=WHERE, basis="a model's ranking", positions=positions)] * bool(positions)
    rest = [each for each in report.files if all(each.path != other.path for other in picked)]
    return _with_notes(report, reply, hearing, files=picked + rest, stances=stances)


def _notes(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, hearing: Hearing) -> Report:
    return _with_notes(report, hearing.ask(task, _with_files(report, focus), forms.Notes), hearing)


def _plan(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, hearing: Hearing) -> Report:
    reply, steps = hearing.ask(task, _with_files(report, focus), forms.Weighing), list(report.plan)
    for each in reply.choices:
        fits = 1 <= each.step <= len(steps) and 1 <= each.option <= len(steps[each.step - 1].options)
        if why := hearing.observed(each.why, fits=fits):
            steps[each.step - 1] = steps[each.step - 1].model_copy(update={"advice": why, "advised": each.option - 1})
    placed = [(float(number), step) for number, step in enumerate(steps, start=1)]
    for each in reply.steps:
        if action := hearing.observed(each.action):
            paths = list(dict.fromkeys(place.path for place in action.evidence))
            placed.append(
                (each.after + 0.5, Step(action=action.text, paths=paths, evidence=action.evidence, model=action.model))
            )
    return _with_notes(report, reply, hearing, plan=[step for _, step in sorted(placed, key=lambda pair: pair[0])])


def _findings(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, hearing: Hearing) -> Report:
    reply = hearing.ask(task, _with_files(report, focus), forms.Examination)
    taken = {(e.path, e.line) for e in report.findings}
    added: list[Finding] = []
    for each in reply.findings:
        if (place := hearing.placed(each.at, each.message)) and (place.path, place.line) not in taken:
            taken.add((place.path, place.line))
            own = Rule(f"model-{name}", name, each.severity, each.cwe if (each.cwe or 0) > 0 else None, "", "")
            finding = own.found(place, "", each.message, _CONFIDENCE, [place], each.fix)
            added.append(finding.model_copy(update={"model": hearing.model}))
    findings = reviewed(report.findings, reply, hearing) + identified(added, codebase).reported
    return report.model_copy(update={"findings": findings})


def reviewed(findings: list[Finding], reply: forms.Verdicts, hearing: Hearing) -> list[Finding]:
    result = list(findings)
    for each in reply.verdicts:
        if why := hearing.observed(each.why, fits=1 <= each.finding <= len(result)):
            review = Review(stands=each.stands, text=why.text, evidence=why.evidence, model=why.model)
            result[each.finding - 1] = result[each.finding - 1].model_copy(update={"review": review})
    return result


def _with_files(report: Report, focus: Focus) -> Iterator[dossiers.Entry]:
    yield from dossiers.of_report(report)
    yield from (dossiers.of_file(each.file) for each in focus.sources)


def _with_notes(report: Report, reply: forms.Notes, hearing: Hearing, **changes: object) -> Report:
    notes: list[Observation] = list(filter(None, map(hearing.observed, reply.notes)))
    return report.model_copy(update={"observations": [*report.observations, *notes], **changes})


_QUESTIONS: dict[ModelQuestion, Callable[[AgentName, str, Report, Focus, Codebase, Hearing], Report]] = {
    "notes": _notes,
    "files": _files,
    "plan": _plan,
    "findings": _findings,
}

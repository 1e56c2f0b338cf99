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
from .consultant import Consultant, Exchange

RERANKED = 20
# The place is real, and no analysis has confirmed the fault.
_CONFIDENCE = 0.5
_SHORTLIST = 3


def consult(
    name: AgentName, template: AgentTemplate, request: Request, outcome: Outcome, consultant: Consultant
) -> Outcome:
    """The model sees only this agent's report. If the model fails, the report is returned unchanged."""
    report = outcome.report
    if report is None:
        return outcome
    with consultant.exchange(template.model) as exchange:
        ask = _QUESTIONS[REGISTRY[name].model_question]
        report = ask(name, asked(template, request.prompt), report, request.focus, consultant.codebase, exchange)
    return Outcome(exchange.noted_on(outcome.run), outcome.report if exchange.error else report)


def asked(template: AgentTemplate, prompt: str) -> str:
    question = template.prompt if "{user_prompt}" in template.prompt else f"{template.prompt}\n{{user_prompt}}"
    return question.replace("{user_prompt}", prompt).strip()


def reranked(task: str, files: list[File], codebase: Codebase, exchange: Exchange) -> tuple[list[File], forms.Ranking]:
    """The files that the model picks, in its order."""
    reply, known = exchange.ask(task, map(dossiers.of_file, files), forms.Ranking), {file.path: file for file in files}
    picked: dict[str, File] = {}
    for ranked_file in reply.files:
        if place := exchange.placed(ranked_file.at, ranked_file.reason):
            around = codebase.facts(place.path).symbol_at(place.line)
            symbols = known[place.path].symbols if place.path in known else []
            symbols = [SymbolRef(name=around.qualified, line=around.line)] if around else symbols
            file = File(
                path=place.path, reason=ranked_file.reason, symbols=symbols, evidence=place, model=exchange.model
            )
            picked.setdefault(place.path, file)
    return list(picked.values()), reply


def _files(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, exchange: Exchange) -> Report:
    files, ranking = {file.path: file for file in report.files}, focus.ranking
    further = [path for path in ranking.scores if path not in files][: max(RERANKED - len(files), 0)] if ranking else []
    candidates = [*report.files, *(explain(codebase, ranking, path).file for path in further if ranking)]
    picked, reply = reranked(task, candidates, codebase, exchange)
    positions = [
        Position(agent=name, choice=file.path, evidence=[file.evidence], reason=file.reason, model=file.model)
        for file in picked[:_SHORTLIST]
        if file.evidence
    ]
    stances = report.stances
    if positions:
        # The model's ranking replaces the analysis's, so that the agent still has one vote.
        stances = [stance for stance in stances if stance.topic != WHERE]
        stances.append(Stance(topic=WHERE, basis="a model's ranking", positions=positions))
    rest = [file for file in report.files if all(file.path != other.path for other in picked)]
    return _with_notes(report, reply, exchange, files=picked + rest, stances=stances)


def _notes(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, exchange: Exchange) -> Report:
    return _with_notes(report, exchange.ask(task, _with_files(report, focus), forms.Notes), exchange)


def _plan(name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, exchange: Exchange) -> Report:
    reply, steps = exchange.ask(task, _with_files(report, focus), forms.Weighing), list(report.plan)
    for choice in reply.choices:
        fits = 1 <= choice.step <= len(steps) and 1 <= choice.option <= len(steps[choice.step - 1].options)
        if why := exchange.observed(choice.why, fits=fits):
            steps[choice.step - 1] = steps[choice.step - 1].model_copy(
                update={"advice": why, "advised": choice.option - 1}
            )
    placed = [(float(number), step) for number, step in enumerate(steps, start=1)]
    for missing in reply.steps:
        if action := exchange.observed(missing.action):
            paths = list(dict.fromkeys(place.path for place in action.evidence))
            placed.append(
                (
                    missing.after + 0.5,
                    Step(action=action.text, paths=paths, evidence=action.evidence, model=action.model),
                )
            )
    return _with_notes(report, reply, exchange, plan=[step for _, step in sorted(placed, key=lambda pair: pair[0])])


def _findings(
    name: AgentName, task: str, report: Report, focus: Focus, codebase: Codebase, exchange: Exchange
) -> Report:
    reply = exchange.ask(task, _with_files(report, focus), forms.Examination)
    taken = {(finding.path, finding.line) for finding in report.findings}
    added: list[Finding] = []
    for fault in reply.findings:
        if (place := exchange.placed(fault.at, fault.message)) and (place.path, place.line) not in taken:
            taken.add((place.path, place.line))
            own = Rule(f"model-{name}", name, fault.severity, fault.cwe if (fault.cwe or 0) > 0 else None, "", "")
            finding = own.found(place, "", fault.message, _CONFIDENCE, [place], fault.fix)
            added.append(finding.model_copy(update={"model": exchange.model}))
    findings = reviewed(report.findings, reply, exchange) + identified(added, codebase).reported
    return report.model_copy(update={"findings": findings})


def reviewed(findings: list[Finding], reply: forms.Verdicts, exchange: Exchange) -> list[Finding]:
    result = list(findings)
    for verdict in reply.verdicts:
        if why := exchange.observed(verdict.why, fits=1 <= verdict.finding <= len(result)):
            review = Review(stands=verdict.stands, text=why.text, evidence=why.evidence, model=why.model)
            result[verdict.finding - 1] = result[verdict.finding - 1].model_copy(update={"review": review})
    return result


def _with_files(report: Report, focus: Focus) -> Iterator[dossiers.Entry]:
    yield from dossiers.of_report(report)
    yield from (dossiers.of_file(match.file) for match in focus.sources)


def _with_notes(report: Report, reply: forms.Notes, exchange: Exchange, **changes: object) -> Report:
    notes: list[Observation] = list(filter(None, map(exchange.observed, reply.notes)))
    return report.model_copy(update={"observations": [*report.observations, *notes], **changes})


_QUESTIONS: dict[ModelQuestion, Callable[[AgentName, str, Report, Focus, Codebase, Exchange], Report]] = {
    "notes": _notes,
    "files": _files,
    "plan": _plan,
    "findings": _findings,
}

"""A model's opinion of an audit's new findings. It changes no severity, gate or baseline."""

from multiprocessing.pool import ThreadPool

from ...config.agent_templates import AgentTemplates
from ...config.agents import AgentName
from ...config.wording import counted
from ..audit.results import Audit
from ..core.results import Finding
from ..registry import AUDITORS
from . import dossiers, forms
from .agents import reviewed
from .allowance import REVIEWED, REVIEWED_AT_ONCE
from .consultant import Consultant, Hearing

_TASK = "An audit reports these findings. For each, read the code and say whether a maintainer should act on it."
_AT_ONCE = 4


def review(audit: Audit, templates: AgentTemplates, consultant: Consultant) -> Audit:
    # Other scanners answer for their own findings.
    own = [each for each in audit.findings if each.sources]
    batches: list[tuple[AgentName, list[Finding]]] = []
    for agent in AUDITORS:
        found = sorted((each for each in own[:REVIEWED] if each.agent == agent), key=lambda e: (e.path, e.line))
        for at in range(0, len(found), REVIEWED_AT_ONCE):
            batches.append((agent, found[at : at + REVIEWED_AT_ONCE]))

    def hear(batch: tuple[AgentName, list[Finding]]) -> tuple[Hearing, list[Finding]]:
        agent, findings = batch
        with consultant.hearing(templates.templates[templates.defaults[agent]].model) as hearing:
            findings = reviewed(findings, hearing.ask(_TASK, dossiers.of_findings(findings), forms.Verdicts), hearing)
        return hearing, findings

    runs, judged = {each.name: each for each in audit.agents}, dict[str, Finding]()
    # Unlike an executor's, these threads do not keep the process alive after Ctrl-C.
    with ThreadPool(_AT_ONCE) as pool:
        for (agent, _), (hearing, findings) in zip(batches, pool.map(hear, batches), strict=True):
            runs[agent] = hearing.noted_on(runs[agent])
            judged |= {each.id: each for each in findings}
    has_failed, left = any(each.error for each in consultant.hearings), len(own) - REVIEWED
    notes = [f"The model reviewed the first {REVIEWED} findings, and not the other {counted(left, 'finding')}."]
    return audit.model_copy(
        update={
            "findings": [judged.get(each.id, each) for each in audit.findings],
            "agents": list(runs.values()),
            "model": consultant.use(),
            "complete": audit.complete and not has_failed,
            "summary": f"Incomplete. {audit.summary}" if audit.complete and has_failed else audit.summary,
            "notes": audit.notes + notes * (left > 0),
        }
    )

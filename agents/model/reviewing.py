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
from .consultant import Consultant, Exchange

_TASK = "An audit reports these findings. For each, read the code and say whether a maintainer should act on it."
_AT_ONCE = 4


def review(audit: Audit, templates: AgentTemplates, consultant: Consultant) -> Audit:
    # Imported findings are not reviewed.
    own = [finding for finding in audit.findings if finding.sources]
    batches: list[tuple[AgentName, list[Finding]]] = []
    for agent in AUDITORS:
        found = sorted(
            (finding for finding in own[:REVIEWED] if finding.agent == agent),
            key=lambda finding: (finding.path, finding.line),
        )
        for at in range(0, len(found), REVIEWED_AT_ONCE):
            batches.append((agent, found[at : at + REVIEWED_AT_ONCE]))

    def ask(batch: tuple[AgentName, list[Finding]]) -> tuple[Exchange, list[Finding]]:
        agent, findings = batch
        with consultant.exchange(templates.templates[templates.defaults[agent]].model) as exchange:
            findings = reviewed(findings, exchange.ask(_TASK, dossiers.of_findings(findings), forms.Verdicts), exchange)
        return exchange, findings

    runs, judged = {run.name: run for run in audit.agents}, dict[str, Finding]()
    # Unlike an executor's, these threads do not keep the process alive after Ctrl-C.
    with ThreadPool(_AT_ONCE) as pool:
        for (agent, _), (exchange, findings) in zip(batches, pool.map(ask, batches), strict=True):
            runs[agent] = exchange.noted_on(runs[agent])
            judged |= {finding.id: finding for finding in findings}
    has_failed, left = any(exchange.error for exchange in consultant.exchanges), len(own) - REVIEWED
    notes = list(audit.notes)
    if left > 0:
        notes.append(f"The model reviewed the first {REVIEWED} findings, and not the other {counted(left, 'finding')}.")
    return audit.model_copy(
        update={
            "findings": [judged.get(finding.id, finding) for finding in audit.findings],
            "agents": list(runs.values()),
            "model": consultant.use(),
            "complete": audit.complete and not has_failed,
            "summary": f"Incomplete. {audit.summary}" if audit.complete and has_failed else audit.summary,
            "notes": notes,
        }
    )

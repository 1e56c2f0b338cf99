"""The delegation check as a part of Pattern's audit."""

from collections.abc import Iterator

from ...cache.snapshot import Skipped
from ...codebase.codebase import Codebase
from ...config.plugins import Plugins
from ...config.wording import code, listed
from ..core.findings import Rule
from ..core.identity import fingerprint_of
from ..core.results import Finding

_HYBRID = Rule(
    "hybrid-agent",
    "pattern",
    "low",
    None,
    "An assistant's agent both orchestrates and executes",
    "Move the work into skills. `hybridflow check-agents --verbose` gives the steps.",
)
_UNREADABLE = Rule(
    "unreadable-agent", "pattern", "low", None, "An agent's header never ends", "End it with a line of `---`."
)
RULES = (_HYBRID, _UNREADABLE)
_CONFIDENCE, _TRACED = 0.8, 8


def is_agent_file(path: str, plugins: Plugins) -> bool:
    """Whether an assistant would load it: from `.claude/agents/`, or as a plugin's."""
    return path.endswith(".md") and (".claude/agents/" in path or plugins.scope_of(path) is not None)


def scan(codebase: Codebase, paths: list[str]) -> Iterator[tuple[Finding, bool]]:
    """Yield each finding, and whether it is one to report."""
    if not paths:
        return
    # Most repositories have no agents, and need neither a Markdown nor a YAML parser.
    from ...components.delegation.files import as_agent
    from ...components.delegation.judging import in_words, judge

    plugins = Plugins(codebase.root)
    for path in paths:
        agent = as_agent(path, codebase.text(path), plugins.scope_of(path))
        if isinstance(agent, Skipped):
            first = next(number for number, line in enumerate(codebase.lines(path), start=1) if line.strip())
            found = _UNREADABLE.found(codebase.evidence(path, first), "", f"This agent {agent.reason}.", 1.0, [])
            yield found.model_copy(update={"fingerprint": fingerprint_of(found.rule, path.rpartition("/")[2])}), True
        elif agent and (verdict := judge(agent).verdict).hybrid:
            work = [at for execution in verdict.execution_patterns for at in execution.evidence]
            work.sort(key=lambda at: (at.declared, at.line))
            trace = [codebase.evidence(path, at.line) for at in (*verdict.orchestration_evidence[:1], *work[:_TRACED])]
            kinds = listed(in_words(execution.pattern_type) for execution in verdict.execution_patterns)
            does = "has tools for" if work[0].declared else "does its own"
            message = f"The agent {code(agent.scoped_name)} orchestrates, and also {does} {kinds}."
            found = _HYBRID.found(trace[1], "", message, _CONFIDENCE, trace, verdict.recommendation)
            yield found.model_copy(update={"fingerprint": fingerprint_of(found.rule, agent.name)}), not verdict.silenced

"""One agent's score, and the work that it does itself."""

import re
from dataclasses import dataclass
from typing import get_args

import yaml

from ...codebase.files.secrets import quotable
from ...config.assistant import Definition
from ...config.limits import MAX_QUOTE_CHARACTERS
from ...config.settings import SEVERITIES, Severity
from ...config.wording import code, listed
from . import tools
from .results import Allowed, Band, Breakdown, ExecutionPattern, Instance, ToolUsage, Verdict
from .tools import Grants, Kind
from .uses import Use, uses_in

RULE = "hybrid-agent"
# The upper bound of each, which is inclusive.
BANDS: dict[Band, float] = {"pure_orchestrator": 0.2, "mostly_orchestrator": 0.5, "hybrid": 0.8, "pure_executor": 1.0}
EXTENSIVE = 3
_SILENCED = re.compile(rf"hybridflow:\s*ignore\s*\[[^\]\n]*{RULE}")


@dataclass(frozen=True)
class Judged:
    agent: Definition
    verdict: Verdict
    usage: ToolUsage
    # The work that its body tells it to do, and that could move into a skill.
    work: list[Use]


def judge(agent: Definition) -> Judged:
    grants = Grants.of(agent)
    uses, lines = uses_in(agent, grants), (agent.head + agent.body).split("\n")
    work = [use for use in uses if use.kind and not use.allowed]

    def quote(line: int) -> str:
        return quotable(lines[line - 1])[:MAX_QUOTE_CHARACTERS]

    def instance(line: int, tool: str, *, declared: bool = False) -> Instance:
        return Instance(path=agent.path, line=line, quote=quote(line), tool=tool or None, declared=declared)

    spelled: dict[str, str] = {}
    for tool in (*(grants.declared or ()), *(use.tool for use in uses if use.tool and not use.allowed)):
        spelled.setdefault(tools.identity(tool), tool)
    # A granted tool counts as evidence unless the body shows its use. Keeping its own state explains all file tools.
    explained = {tools.identity(use.tool) for use in uses}
    if any(use.allowed == "its own state" for use in uses):
        explained |= {"Read", "Write", "Edit"}
    granted = [
        instance(line, tool, declared=True)
        for tool, line in (grants.declared or {}).items()
        if tools.identity(tool) not in explained
    ]
    patterns: list[ExecutionPattern] = []
    for kind in get_args(Kind):
        found = [instance(use.line, use.tool) for use in work if use.kind == kind]
        found += [
            grant for grant in granted if tools.executes(grant.tool or "") and tools.kind_of(grant.tool or "") == kind
        ]
        if found:
            severity = _severity(kind, found)
            patterns.append(
                ExecutionPattern(pattern_type=kind, instances=len(found), evidence=found, severity=severity)
            )
    instances = [*(instance(use.line, use.tool) for use in uses), *granted]
    directing = [place for place in instances if tools.identity(place.tool or "") in tools.ORCHESTRATING]
    executes = any(place.tool for pattern in patterns for place in pattern.evidence)
    usage = _usage(agent, list(spelled.values()), orchestrates=bool(directing), executes=executes)
    verdict = Verdict(
        agent_name=agent.scoped_name,
        file=agent.path,
        hybrid_score=usage.hybrid_score,
        band=usage.band,
        hybrid=bool(directing) and executes,
        severity=max(patterns, key=lambda pattern: SEVERITIES.index(pattern.severity)).severity if executes else None,
        execution_patterns=patterns,
        allowed_execution=[
            Allowed(path=agent.path, line=use.line, quote=quote(use.line), reason=use.allowed)
            for use in uses
            if use.allowed
        ],
        orchestration_present=bool(directing),
        orchestration_evidence=directing,
        recommendation=_recommendation(usage, bool(directing), patterns if executes else []),
        silenced=bool(_SILENCED.search(agent.head + agent.body)),
        warnings=[*_broken_header(agent), *_not_granted(uses, grants)],
    )
    return Judged(agent, verdict, usage, work)


def _severity(kind: Kind, found: list[Instance]) -> Severity:
    """A grant shows less than a use does, so grants alone are never high."""
    used = sum(not instance.declared for instance in found)
    if kind != "data_processing" and used >= EXTENSIVE:
        return "high"
    return "medium" if len(found) >= EXTENSIVE or (used and kind in ("data_processing", "api_calls")) else "low"


def _usage(agent: Definition, used: list[str], *, orchestrates: bool, executes: bool) -> ToolUsage:
    executing = list(filter(tools.executes, used))
    share = len(executing) / len(used) if used else None
    band: Band | None = None if share is None else next(name for name, most in BANDS.items() if share <= most)
    if share is None:
        verdict = "Unscored - it names no tool"
    elif orchestrates and executes:
        verdict = f"Hybrid - primarily {'execution' if share > BANDS['mostly_orchestrator'] else 'orchestration'}"
    else:
        verdict = "Executor - it delegates nothing" if executes else "Orchestrator - it does no work itself"
    return ToolUsage(
        agent_name=agent.scoped_name,
        file=agent.path,
        tools_used=used,
        orchestration_tools=[tool for tool in used if tool not in executing],
        execution_tools=executing,
        hybrid_score=None if share is None else round(share, 2),
        band=band,
        tool_usage_breakdown=Breakdown(
            orchestration_percentage=None if share is None else round(1 - round(share, 2), 2),
            execution_percentage=None if share is None else round(share, 2),
        ),
        verdict=verdict,
    )


def _recommendation(usage: ToolUsage, orchestrates: bool, patterns: list[ExecutionPattern]) -> str:
    if usage.hybrid_score is None:
        return "List its tools in the header, so that it can be scored."
    if not patterns:
        return "Nothing to change."
    if not orchestrates:
        return "Nothing to change, unless it is meant to direct other work."
    kinds = [pattern.pattern_type for pattern in patterns if any(not at.declared for at in pattern.evidence)]
    idle = [code(at.tool) for pattern in patterns for at in pattern.evidence if at.declared and at.tool]
    moving = f"Move its {listed(map(in_words, kinds))} into skills." if kinds else ""
    removing = f"Its text shows no use of {listed(idle, 8)}: hand that work to a skill, and shorten `tools`."
    return " ".join(filter(None, (moving, removing if idle else "")))


def in_words(kind: str) -> str:
    return kind.replace("_", " ").replace("api", "API")


def _broken_header(agent: Definition) -> list[str]:
    try:
        # Parsing builds nothing, so no tag or alias has any effect.
        list(yaml.parse(agent.head, yaml.SafeLoader))  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]
    except yaml.YAMLError as error:
        mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
        place = f" at line {mark.line + 1}" if mark else ""
        return [f"The header is not valid YAML{place}, and was read line by line. Quote a value that holds a colon."]
    return []


def _not_granted(uses: list[Use], grants: Grants) -> list[str]:
    lines = {use.tool: use.line for use in reversed(uses) if use.tool and not grants.allow(use.tool)}
    return [f"Line {line} uses {code(tool)}, which `tools` does not grant." for tool, line in sorted(lines.items())]

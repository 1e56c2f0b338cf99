"""What the delegation check returns."""

from typing import Literal

from pydantic import BaseModel

from ...cache.snapshot import Skipped
from ...codebase.files.evidence import Evidence
from ...config.gate import Gate
from ...config.settings import Severity
from ...routing.router import Document
from .tools import Kind

Band = Literal["pure_orchestrator", "mostly_orchestrator", "hybrid", "pure_executor"]


class Instance(Evidence):
    tool: str | None
    # Whether the line only grants the tool.
    declared: bool = False


class Allowed(Evidence):
    reason: str


class ExecutionPattern(BaseModel):
    pattern_type: Kind
    instances: int
    evidence: list[Instance]
    severity: Severity


class Verdict(BaseModel):
    agent_name: str
    file: str
    hybrid_score: float | None
    band: Band | None
    # Whether it both orchestrates and executes.
    hybrid: bool
    # That of its gravest pattern.
    severity: Severity | None
    execution_patterns: list[ExecutionPattern]
    allowed_execution: list[Allowed]
    orchestration_present: bool
    orchestration_evidence: list[Instance]
    recommendation: str
    migration_steps: list[str] = []
    # Whether a comment in the file keeps it from failing a gate.
    silenced: bool = False
    warnings: list[str]


class Breakdown(BaseModel):
    orchestration_percentage: float | None
    execution_percentage: float | None


class ToolUsage(BaseModel):
    agent_name: str
    file: str
    tools_used: list[str]
    orchestration_tools: list[str]
    execution_tools: list[str]
    hybrid_score: float | None
    band: Band | None
    tool_usage_breakdown: Breakdown
    verdict: str


class Separation(BaseModel):
    """Sizes are estimates, in tokens."""

    agent_name: str
    file: str
    estimated: Literal[True] = True
    current_agent_size: int
    execution_logic_size: int
    projected_agent_size: int
    new_skills_created: int
    skills: list[str]
    skills_total_size: int
    context_reduction: int
    reduction_percentage: float
    reusability_score: float
    benefits: list[str]


class Counts(BaseModel):
    pure_orchestrators: int
    hybrid_agents: int
    pure_executors: int
    unscored: int


class Summary(BaseModel):
    project: str
    hybrid_agents: int
    average_hybrid_score: float | None
    context_savings: int
    reduction_percentage: float
    new_skills: int


class Check(Document):
    status: Literal["success", "incomplete"]
    message: str
    hybrid_agents_detected: bool
    total_hybrid_agents: int
    agents: list[Verdict]
    unreadable: list[Skipped]
    # Markdown files without an agent's header.
    not_agents: list[str]
    tool_analysis: list[ToolUsage]
    patterns: Counts
    separation_benefits: list[Separation]
    total_context_savings: int
    total_new_skills: int
    summary: Summary
    gate: Gate | None = None

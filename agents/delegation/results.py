"""The released path of what the delegation check returns."""

from ...components.delegation.results import (
    Allowed,
    Breakdown,
    Check,
    Counts,
    ExecutionPattern,
    Instance,
    Separation,
    Summary,
    ToolUsage,
    Verdict,
)

__all__ = [
    "Allowed",
    "Breakdown",
    "Check",
    "Counts",
    "ExecutionPattern",
    "Instance",
    "Separation",
    "Summary",
    "ToolUsage",
    "Verdict",
]

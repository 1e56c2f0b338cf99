"""The one list of the agents, with the little that routing and reports need to know without importing them.

Each name is a package in `agents/`, whose `AGENT` declares the rest.
"""

from typing import TYPE_CHECKING, Literal, NamedTuple


class AgentRow(NamedTuple):
    # What `/help` says that its command gives.
    gives: str
    # For an agent that finds faults: the end of "Security found no ...". Its command needs no task.
    looks_for: str = ""


# Briefs list the agents in this order.
AGENTS: dict[str, AgentRow] = {
    "explore": AgentRow("what is already here for it"),
    "plan": AgentRow("ordered steps"),
    "pattern": AgentRow("the conventions to follow"),
    "security": AgentRow("security faults in its code", "unsafe use of input, unsafe setting or missing guard"),
    "performance": AgentRow("wasted work in its code", "waste that concerns the task"),
}

# A type checker cannot compute a `Literal`. Pydantic can: it refuses other names, and lists these in JSON schemas.
if TYPE_CHECKING:
    AgentName = str
else:
    AgentName = Literal[tuple(AGENTS)]

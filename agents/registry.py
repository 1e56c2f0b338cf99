"""The declaration of each agent that `config/agents.py` lists. Importing this imports them all."""

from importlib import import_module

from ..config.agents import AGENTS, AgentName
from .core.agent import Agent, Auditor

REGISTRY: dict[AgentName, Agent] = {name: import_module(f".{name}", __package__).AGENT for name in AGENTS}


def _auditors() -> dict[AgentName, Auditor]:
    auditors = {name: agent.auditor for name, agent in REGISTRY.items() if agent.auditor}
    return dict(sorted(auditors.items(), key=lambda item: -item[1].priority))


AUDITORS = _auditors()

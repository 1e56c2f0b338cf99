"""Explore: what is already here."""

from ..core.agent import Agent
from .agent import explore

AGENT = Agent(
    explore,
    uses_history=True,
    model_question="files",
    follows_up="conflicts",
)

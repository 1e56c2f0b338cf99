"""Explore: what is already here."""

from ..core.agent import Agent
from .agent import explore

AGENT = Agent(
    explore,
    reads=("source", "test", "template", "migration", "config"),
    model_question="files",
    follows_up="conflicts",
)

"""Explore: what is already here."""

from ..core.agent import Agent
from .agent import explore
from .dead_ends import check_place

AGENT = Agent(
    explore,
    uses_history=True,
    check_step=check_place,
    model_question="files",
    follows_up="conflicts",
)

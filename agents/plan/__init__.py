"""Plan: ordered steps that name files, callers and tests."""

from ..core.agent import Agent
from .agent import plan

AGENT = Agent(plan, uses_history=True, model_question="plan")

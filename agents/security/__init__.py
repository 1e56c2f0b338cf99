"""Security: faults that a caller can use, each with the path that leads to it."""

from .agent import RULES, examine, security

__all__ = ["RULES", "examine", "security"]

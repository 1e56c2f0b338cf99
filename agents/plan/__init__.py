"""Plan: ordered steps that name files, callers and tests."""

from .agent import plan

__all__ = ["plan"]

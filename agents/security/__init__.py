"""Security: a caller's input reaching SQL, a shell or an interpreter."""

from .agent import scan, security

__all__ = ["scan", "security"]

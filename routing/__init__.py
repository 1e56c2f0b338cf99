"""How much research a prompt needs, and from which agents."""

from .router import Route, route

__all__ = ["Route", "route"]

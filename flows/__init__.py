"""Running research and audits. Prefect is imported only once a flow has to run."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .asking import ask
    from .auditing import audit

__all__ = ["ask", "audit"]


def __getattr__(name: str) -> object:
    """A cache hit passes through this package, and should not wait for the audit's modules."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module({"ask": ".asking", "audit": ".auditing"}[name], __name__), name)

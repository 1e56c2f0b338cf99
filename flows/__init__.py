"""Running research and audits. Prefect is imported only once a flow has to run."""

from .asking import ask
from .auditing import audit

__all__ = ["ask", "audit"]

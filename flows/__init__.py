"""Running research. Prefect is imported only once a flow has to run."""

from .asking import ask

__all__ = ["ask"]

"""The released path of the advisor's stored formats."""

from ...components.advisor import history, ledger

__all__ = ["history", "ledger"]

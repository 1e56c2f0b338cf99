"""Whether something could be done: the code that is tied to today's choice, counted, and no verdict."""

from .answer import assess

__all__ = ["assess"]

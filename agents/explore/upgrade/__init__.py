"""What moving to another version of a library, or away from it, would touch."""

from .answer import upgrade

__all__ = ["upgrade"]

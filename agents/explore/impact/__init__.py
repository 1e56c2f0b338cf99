"""What a change to something would reach: every use of it by layer, and what could not be followed."""

from .answer import impact

__all__ = ["impact"]

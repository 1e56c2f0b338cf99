"""Explore: what is already here."""

from .agent import explore

__all__ = ["explore"]

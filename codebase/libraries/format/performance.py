"""Calls that are slow, or that block."""

from .entry import Entry


class Performance(Entry):
    pass

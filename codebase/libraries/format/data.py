"""Data models and queries."""

from .entry import Entry


class Data(Entry):
    pass

"""The ways into a program, and the checks in front of them."""

from .entry import Entry


class Web(Entry):
    pass

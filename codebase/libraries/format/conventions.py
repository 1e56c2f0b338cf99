"""How programs are written, tested and migrated with a library."""

from .entry import Entry


class Conventions(Entry):
    pass

"""Where data comes from, what must not receive it, and what makes it safe."""

from .entry import Entry


class Security(Entry):
    pass

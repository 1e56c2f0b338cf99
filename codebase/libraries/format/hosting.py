"""What ties a program to one product, or to one process."""

from typing import Literal

from .entry import Entry
from .texts import Text, Texts

Purpose = Literal[
    "database", "file storage", "queue or cache", "search engine", "language model", "payment provider", "mail service"
]
StateKind = Literal["connections", "caches", "timers", "locks", "files"]


class Backend(Entry):
    """Those of one purpose can stand in for one another."""

    title: Text
    purpose: Purpose
    # Its other names in requests, in code and in packages, each as lower-case words.
    names: Texts = ()
    # Text that only it understands.
    dialect: Texts = ()
    # The tables in which a database describes itself.
    catalogues: Texts = ()

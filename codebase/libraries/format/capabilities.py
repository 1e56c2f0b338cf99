"""How a program does something through a library, such as starting a process."""

from typing import Literal

from .chains import Chains
from .entry import Entry
from .names import Pattern
from .texts import Texts

# `capabilities.toml` has the words for each.
CapabilityName = Literal[
    "process", "http", "outside", "schedule", "worker", "listener", "command", "environment", "mail", "sql", "file",
    "cookie", "model", "password",
]  # fmt: skip


class Written(Entry):
    """By kind of use. They count where they do not mean the repository's own code."""

    calls: Chains = ()
    decorators: Chains = ()
    bases: Chains = ()
    reads: Chains = ()


class CapabilityUse(Entry):
    # By imported module: the last one or two parts of the qualified names that do it. `*` is any, and `()` the module.
    members: dict[Pattern, Chains] = {}
    # Modules of which any call counts, with the modules below them. A file is listed once.
    clients: Texts = ()
    written: Written = Written.model_construct()
    # More phrases with which people ask for it.
    asked: Texts = ()

"""How work is handed on where no call shows it, and which calls store data."""

from typing import Literal

from .chains import Chains
from .entry import Entry
from .texts import Markers, Texts

Effect = Literal["database", "storage"]


class Hops(Entry):
    """Keys without a comment on their form hold the last names of calls, methods or decorators."""

    # What the library calls on an object that it is given.
    run_methods: Texts = ()
    # By the end of a base class's name: patterns for the methods that the library calls.
    hooks: dict[str, Chains] = {}
    # By what an entry is called, the decorators that make one. Those of resolvers are in `[web]`.
    entries: dict[str, Texts] = {}

    # Called on a task or on a job's class, these have a worker run it, or run it at once.
    queues: Texts = ()
    runs: Texts = ()
    # By what becomes of it: text that stands before a function which is given to a call.
    handed_to: dict[Literal["schedule", "task", "background"], Texts] = {}
    # These send an event or a job under the key that they are given first. `adds` do if they are called on a queue.
    sends: Texts = ()
    sends_job: Texts = ()
    adds: Texts = ()
    # These receive one. The decorators of the capabilities `listener` and `worker` need no entry.
    listens: Texts = ()
    # Chains that look like sending a message and are not.
    no_message: Chains = ()

    # The end of a chain that saves a model, the signals that this sends, and patterns for an observer's methods.
    saves: Markers = ()
    save_signals: Texts = ()
    observes_save: Chains = ()
    # Text that stores a model's rows, and text that reads them.
    stores: Markers = ()
    reads: Markers = ()
    # Matched against qualified names, with dots for slashes, and against chains as they are written.
    effects: dict[Effect, Chains] = {}

    # Patterns for a client's calls that take a URL, and its calls of a remote procedure.
    requests: Chains = ()
    calls_procedure: Texts = ()

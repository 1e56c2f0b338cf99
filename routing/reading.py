"""What a request is, once the repository has had its say: its kind, and the signals of its size."""

from pydantic import BaseModel, TypeAdapter

from ..cache.keys import key
from ..codebase.codebase import Codebase
from ..config.version import fingerprint
from .kinds import RequestKind, likeliest, odds
from .signals import Signal, research_signals
from .subject import Subject, read_subject

# What the repository adds to the log-odds of a kind. The classifier cannot know whether a word is a dependency's name.
_NAMES_A_DEPENDENCY, _NAMES_NONE = 1.0, -1.5
_NAMES_NOTHING = -1.0


class Reading(BaseModel):
    kind: RequestKind = "other"
    signals: list[Signal] = []
    # The few words that a follow-up would take over.
    topic: str = ""


_READING = TypeAdapter(Reading)


def read_request(task: str, codebase: Codebase) -> Reading:
    """It is cached, so that a repeated prompt does not open the index."""
    version = fingerprint("routing", "codebase", "config")
    snapshot = codebase.snapshot
    name = key("reading", task=task, files=snapshot.digest, history=snapshot.history, version=version)

    def compute() -> Reading:
        subject = read_subject(task, codebase)
        kind = kind_of(subject)
        topic = subject.topic if kind != "other" else ""
        return Reading(kind=kind, signals=research_signals(kind, subject, codebase), topic=topic)

    return codebase.caches.results.get_or_compute(name, _READING, compute, keep=lambda _: codebase.is_whole)


def kind_of(subject: Subject) -> RequestKind:
    by_kind = odds(subject.utterance)
    by_kind["upgrade"] += _NAMES_A_DEPENDENCY if subject.dependencies else _NAMES_NONE
    # What changes is spelled as code. Where that is only a library's name, it is an upgrade.
    is_library = bool(subject.dependencies) and not any(name.definitions for name in subject.names)
    if is_library or not (subject.names or subject.options or subject.urls):
        by_kind["impact"] += _NAMES_NOTHING
    return likeliest(by_kind)

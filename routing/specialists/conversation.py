"""Who led the user's last prompts on a repository, and a few words of each. The prompts themselves are not kept."""

import time
from dataclasses import dataclass

from pydantic import TypeAdapter

from ...cache.keys import content_hash, key
from ...codebase.codebase import Codebase

TURNS = 5
HOURS = 4


@dataclass(frozen=True)
class Turn:
    at: float
    digest: str
    led: tuple[str, ...]
    mentioned: tuple[str, ...]
    # What it was about. Empty for a greeting or the like.
    topic: str = ""


_TURNS = TypeAdapter(list[Turn])


def earlier_turns(codebase: Codebase, prompt: str) -> list[Turn]:
    """Earlier runs of the same prompt are left out, so that a repeat routes as the first did."""
    stored = codebase.caches.results.get(_key(codebase), _TURNS) or []
    digest, since = content_hash(prompt.encode()), time.time() - HOURS * 3600
    return [turn for turn in stored if turn.digest != digest and turn.at > since][-TURNS:]


def remember(codebase: Codebase, prompt: str, led: list[str], mentioned: list[str], topic: str) -> None:
    turn = Turn(time.time(), content_hash(prompt.encode()), tuple(led), tuple(mentioned), topic)
    codebase.caches.results.put(_key(codebase), [*earlier_turns(codebase, prompt), turn], _TURNS)


def _key(codebase: Codebase) -> str:
    return key("conversation", root=str(codebase.root))

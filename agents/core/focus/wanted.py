"""What each word of a request says for a name that has it."""

from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.search.lookup import rarity
from ....codebase.search.query import parse_query
from .task import Task

# A word this rare counts in full, and the commonest still counts half.
_RARE, _LEAST = 3.0, 0.5
_OF_MODEL, _OF_THING = 1.6, 1.3
# These say what sort of thing is wanted, and nothing of which.
_OF_NO_THING = frozenset(
    words.stems("env var variable environment config configurable setting option flag field column default value admin")
)


class Wanted(NamedTuple):
    """Each is by stem."""

    anywhere: dict[str, float]
    in_model: dict[str, float]
    # For the name of the class or command that is to get the thing.
    in_owner: dict[str, float]


def wanted_words(task: Task, codebase: Codebase) -> Wanted:
    in_model = _worth(task.model, _OF_MODEL, codebase)
    anywhere = _worth(task.subject, 1.0, codebase) | _worth(f"{task.thing} {task.target}", _OF_THING, codebase)
    anywhere |= in_model
    # In "a summary field for steps", the owner is not `Summary`.
    thing = words.stems(task.thing if task.target else "")
    elsewhere = {stem: worth / 2 for stem, worth in anywhere.items() if stem not in thing}
    # A command may be named by a word that search passes over, such as "build".
    elsewhere |= dict.fromkeys(words.stems(task.target), _LEAST * _OF_THING)
    return Wanted(anywhere, in_model, elsewhere | _worth(task.target, _OF_THING, codebase))


def likeness(stems: tuple[str, ...], worth: dict[str, float]) -> float:
    """The worth of a name's words, and up to half less when it has others too."""
    shared = [worth[stem] for stem in dict.fromkeys(stems) if stem in worth]
    return sum(shared) * (1 + len(shared) / len(stems)) / 2 if shared else 0.0


def _worth(text: str, factor: float, codebase: Codebase) -> dict[str, float]:
    worth: dict[str, float] = {}
    for term in parse_query(" ".join(text.split())).headline:
        weight = factor * min(1.0, max(_LEAST, rarity(codebase, term) / _RARE))
        for (stem, *others), strength in term.phrases.items():
            if not others and stem not in _OF_NO_THING:
                worth[stem] = max(worth.get(stem, 0.0), weight * strength)
    return worth

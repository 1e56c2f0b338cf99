"""The words without which code cannot match a pack's entry.

`hashlib.{md5,sha1}` needs `md5` or `sha1`, in a file that also says `hashlib`. The last word is the one that is looked
for, since earlier ones often come from a variable that was set elsewhere.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ...codebase.dataflow.naming import canonical, unimported
from ...codebase.libraries.format.names import spellings
from ...codebase.libraries.format.security import Calls, Security
from ...codebase.libraries.format.written import WrittenIndex
from .knowledge import Knowledge

# What a word may lead to: tainted data that others get too, a fault on the spot, a sound way of dealing with a hazard,
# and the end of the request or the program.
SOURCE, FAULT, REMEDY, STOP = 1, 2, 4, 8

_WORD = re.compile(r"[\w*]*[^\W_][\w*]*")


class _Cue(NamedTuple):
    leads_to: int
    # The module's word, which the file has to hold as well.
    module: str = ""


class Prefilter:
    """For one file."""

    def __init__(self, known: Knowledge) -> None:
        self.known, self._cues = known, _cues(known).find
        # The names that the file has imported or used so far.
        self.seen: set[str] = set()

    def leads(self, words: Iterable[str]) -> int:
        found = 0
        for word in words:
            for leads_to, module in self._cues(word.lstrip("$#")):
                if not module or module in self.seen:
                    found |= leads_to
        return found


@lru_cache(maxsize=20)
def _cues(known: Knowledge) -> WrittenIndex[_Cue]:
    cues: set[tuple[str, _Cue]] = set()
    for section, is_own in known.sections:
        for leads_to, qualified, written in _patterns(section):
            names = {canonical(name) for pattern in qualified for name in spellings(pattern)}
            for name in names.union(*(unimported(name, known.family) for name in names)):
                module, dot, _ = name.rpartition("/")[2].partition(".")
                # The repository's own functions are also called in their own module, and under other paths.
                is_needed = dot and not is_own and module.isidentifier()
                cues.add((_last_word(name), _Cue(leads_to, module if is_needed else "")))
            cues.update((_last_word(name), _Cue(leads_to)) for pattern in written for name in spellings(pattern))
    return WrittenIndex(([word], cue) for word, cue in cues)


def _patterns(section: Security) -> Iterator[tuple[int, tuple[str, ...], tuple[str, ...]]]:
    """What some patterns lead to, the qualified ones and the written ones."""
    calls: list[tuple[int, Calls | None]] = [
        (SOURCE, section.effects.get("reads_request")),
        (STOP, section.effects.get("stops")),
        *((SOURCE, source) for source in section.sources),
        *((FAULT, call) for call in section.unsafe_calls),
        *((REMEDY, remedy) for remedy in (*section.sanitisers, *section.checks)),
    ]
    yield from ((leads_to, entry.calls, entry.written) for leads_to, entry in calls if entry)
    yield from ((SOURCE, entry.values, entry.written) for entry in (*section.requests, *section.sources))
    yield from ((FAULT, (), setting.written) for setting in section.settings)
    yield SOURCE, (), (*section.names.get("form_data", ()), *section.names.get("form_submitted", ()))
    yield FAULT, (), (*section.names.get("raw_html", ()), *section.names.get("csrf_exempt", ()))


def _last_word(name: str) -> str:
    return ["*", *_WORD.findall(name)][-1]

"""Signals from what a task spells out: files, modules, the frames of a stack trace and names from the code."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from ...files.roles import Role, role_of
from ..corpus import Corpus
from ..query import Query, paths_in, without_urls
from ..traces import FileFinder, frames_in, without_frames
from ..vocabulary import STOP_WORDS
from .scale import PRODUCT, Signals, relative, saturated

_CHAIN = re.compile(r"(?<!\w)[A-Za-z_]\w*(?:(?:\.|::|\\|#|->)[A-Za-z_]\w*)+")
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_NAMES, _CHAINS, _HITS = 150, 60, 400
# A name that more files than this define, such as `save`, points nowhere.
_MOST_DEFINITIONS = 60


@dataclass
class Mentions:
    signals: Signals = field(default_factory=Signals)
    # By path: the innermost line that a stack trace gives, or 0, and the task's name that the file best stands for.
    frames: dict[str, int] = field(default_factory=dict[str, int])
    defined: dict[str, str] = field(default_factory=dict[str, str])


def by_mentions(codebase: Corpus, query: Query, roles: tuple[Role, ...]) -> Mentions:
    finder, found, text = _Finder(codebase), Mentions(), without_urls(query.text)
    for frame in frames_in(query.text)[: 2 * _CHAINS]:
        if len(paths := finder.of_frame(frame)) == 1 and role_of(paths[0]) != "test":
            found.frames.setdefault(paths[0], frame.line)
    headline = text.partition("\n")[0]
    chains = [re.findall(r"\w+", chain) for chain in dict.fromkeys(_CHAIN.findall(text))][:_CHAINS]
    members = [
        f"{a}.{b}" for chain in _CHAIN.findall(headline)[:_CHAINS] for a, b in pairwise(re.findall(r"\w+", chain))
    ]
    # A prompt that is one name asks for its definitions.
    sought = finder.definers(query.names[0]) if query.names and text.strip("`()") == query.names[0] else []
    counts = Counter(_WORD.findall(text))
    code = sorted({*query.names, *(part for chain in chains for part in chain)})[:_NAMES]
    hits = codebase.index.find("identifiers", [{(n,): 1 + math.log(counts[n] or 1)} for n in code], _HITS, roles)
    defining = finder.defining(Counter(_WORD.findall(headline)), code, found.defined)
    found.signals = {
        "named file": _named(finder, query),
        "named module": saturated(_spread([finder.module(chain) for chain in chains])),
        "in the stack trace": dict.fromkeys(found.frames, 1.0),
        "deep in the stack trace": {path: 1 / depth for depth, path in enumerate(found.frames, start=1)},
        "defines a named member": saturated(_spread([finder.definers(member) for member in members]))
        | dict.fromkeys(sought, 1.0),
        "defines a name of the first line": defining,
        "defines a name": finder.defining(counts, code, found.defined),
        "holds the names": relative({hit.path: hit.score for hit in hits}),
    }
    found.defined |= {path: member for member in members for path in finder.definers(member)}
    return found


def _named(finder: "_Finder", query: Query) -> dict[str, float]:
    """Each file's share of its mention, less when many are named. `README` needs no suffix."""
    found: dict[str, float] = {}
    for written in paths_in(without_frames(query.text)):
        for path in (paths := finder.files(written)):
            found[path] = max(found.get(path, 0.0), 1 / len(paths))
    labels = {term.label.upper() for term in query.headline}
    top_level = (path for path in finder.codebase.files if "/" not in path and role_of(path) in ("docs", "config"))
    found |= {path: 1.0 for path in top_level if path[:1].isupper() and path.partition(".")[0].upper() in labels}
    rivals = max(1.0, sum(share for path, share in found.items() if role_of(path) in PRODUCT))
    return {path: share / math.sqrt(rivals) for path, share in found.items()}


def _spread(meanings: list[list[str]]) -> dict[str, float]:
    """Each mention is shared by the files that it may mean."""
    scores: defaultdict[str, float] = defaultdict(float)
    for paths in meanings:
        for path in paths:
            scores[path] += 1 / len(paths)
    return scores


class _Finder(FileFinder):
    def __init__(self, codebase: Corpus) -> None:
        super().__init__(codebase.files)
        self.codebase = codebase
        self._definers: dict[str, list[str]] = {}

    def module(self, chain: list[str]) -> list[str]:
        """The files of the longest start of a chain such as `shop.orders.total` that is a module."""
        for size in range(len(chain), 1, -1):
            ending = "/" + "/".join(chain[:size])
            paths = [p for p in self.by_stem.get(chain[size - 1], ()) if f"/{p}".rpartition(".")[0].endswith(ending)]
            if paths:
                return paths
        return []

    def definers(self, name: str) -> list[str]:
        if name not in self._definers:
            index = self.codebase.index
            is_telling = 0 < index.count("defined", (name,)) <= _MOST_DEFINITIONS
            paths = index.holding("defined", (name,)) if is_telling else []
            self._definers[name] = [path for path in paths if role_of(path) != "test"] or paths[: len(paths) == 1]
        return self._definers[name]

    def defining(self, counts: Counter[str], code: list[str], names: dict[str, str]) -> dict[str, float]:
        """Score files by the most telling of the words that they define, and note in `names` those spelled as code."""
        index = self.codebase.index
        scores: dict[str, float] = {}
        for name, count in counts.most_common(_NAMES):
            paths = self.definers(name) if name in code or name.lower() not in STOP_WORDS else []
            rare = math.log(1 + index.size / (1 + index.count("identifiers", (name,)))) if paths else 0.0
            for path in paths:
                if (score := (1 + math.log(count)) * rare / len(paths)) > scores.get(path, 0.0):
                    scores[path] = score
                    names |= {path: name} if name in code and path not in names else {}
        return relative(scores)

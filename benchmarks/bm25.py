"""The baseline for search: plain BM25 over the source files that are not tests."""

import math
import re
from collections import Counter

from hybridflow.codebase.codebase import Codebase

SATURATION, LENGTH_EFFECT = 1.2, 0.75
WORD = re.compile(r"\w+")


class Baseline:
    def __init__(self) -> None:
        self._by_hash: dict[str, Counter[str]] = {}

    def rank(self, codebase: Codebase, text: str) -> list[str]:
        counts = {path: self._words(codebase, path) for path in codebase.paths("source")}
        lengths = {path: counted.total() for path, counted in counts.items()}
        usual = sum(lengths.values()) / len(lengths)
        scores: Counter[str] = Counter()
        for word, repeats in Counter(WORD.findall(text.lower())).items():
            holders = {path: counted[word] for path, counted in counts.items() if word in counted}
            rarity = math.log(1 + (len(counts) - len(holders) + 0.5) / (len(holders) + 0.5))
            for path, count in holders.items():
                damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths[path] / usual)
                scores[path] += repeats * rarity * count / (count + damping)
        return sorted(scores, key=lambda path: (-scores[path], path))

    def _words(self, codebase: Codebase, path: str) -> Counter[str]:
        if (digest := codebase.files[path]) not in self._by_hash:
            self._by_hash[digest] = Counter(WORD.findall(codebase.text(path).lower()))
        return self._by_hash[digest]

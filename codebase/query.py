"""A prompt as search terms."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from . import words
from .vocabulary import ROLE_WORDS, STOP_WORDS, SYNONYMS

Phrase = tuple[str, ...]

SYNONYM_WEIGHT = 0.6
PAIR_WEIGHT = 0.7
# Later lines of a long report count for less than the line that sums it up.
DETAIL_WEIGHT = 0.4
_MAX_TERMS = 80
_MAX_CHARACTERS = 20_000

_TOKEN = re.compile(r"\w+|[^\w\s'\u2019-]")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,200}\.[A-Za-z]\w{0,7}\b")
_CODE_NAME = re.compile(
    r"`([A-Za-z_][\w.]*)(?:\(\))?`|\b([A-Za-z_]\w*)\(|\b(_*[A-Za-z0-9]+_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*)\b"
)


@dataclass(frozen=True)
class Term:
    # As the user wrote it.
    label: str
    # The ways in which it may be written in code, with the user's own first.
    phrases: dict[Phrase, float]

    @property
    def own(self) -> Phrase:
        return next(iter(self.phrases))

    @property
    def weight(self) -> float:
        return self.phrases[self.own]

    def strength_in(self, stems: Phrase) -> float:
        """The weight of the best phrase that stands in `stems`, or 0."""
        return max((weight for phrase, weight in self.phrases.items() if words.contains(stems, phrase)), default=0.0)


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    # Words that are spelled as code is, and words that look like files.
    names: tuple[str, ...]
    paths: tuple[str, ...]
    # Kinds of file that the task speaks of.
    roles: frozenset[str]
    # By path: how much more or less a file counts, whatever its words.
    bias: Callable[[str], float] | None = None


def parse_query(prompt: str) -> Query:
    text = prompt.strip()[:_MAX_CHARACTERS]
    headline, _, detail = text.partition("\n")
    found = _candidates(headline)
    weights = dict.fromkeys(found, 1.0)
    later = _candidates(detail)
    repeats = Counter(words.stems(detail))
    for phrase in sorted(later, key=lambda each: (len(each), -repeats[each[0]])):
        found.setdefault(phrase, later[phrase])
        weights.setdefault(phrase, DETAIL_WEIGHT)
    # A prompt made only of stop words, such as `build`, still deserves a search.
    if not found and (whole := words.stems(headline)) and len(headline.split()) <= 2:
        found[whole], weights[whole] = headline, 1.0
    said = set(words.parts(headline))
    names = (next(group for group in match.groups() if group) for match in _CODE_NAME.finditer(text))
    return Query(
        terms=tuple(_term(label, phrase, weights[phrase]) for phrase, label in list(found.items())[:_MAX_TERMS]),
        names=tuple(dict.fromkeys(name.rpartition(".")[2] for name in names))[:_MAX_TERMS],
        paths=tuple(dict.fromkeys(path.replace("\\", "/") for path in _PATH.findall(text)))[:_MAX_TERMS],
        roles=frozenset(role for role, cues in ROLE_WORDS.items() if said.intersection(cues.split())),
    )


def _candidates(text: str) -> dict[Phrase, str]:
    """Single words, the parts of compound names, and pairs of neighbouring words, each with its spelling."""
    found: dict[Phrase, str] = {}
    previous = ""
    for token in _TOKEN.findall(text):
        stems = words.stems(token)
        pair = words.stems(f"{previous} {token}")
        is_subject = bool(stems) and token.lower() not in STOP_WORDS and not token.isdigit() and len(token) > 1
        if len(pair) == 2 and previous and (is_subject or pair in _synonyms()):
            found.setdefault(pair, f"{previous} {token}")
        if is_subject:
            found.setdefault(stems, token)
            for part in words.parts(token) if len(stems) > 1 else ():
                if part not in STOP_WORDS and len(part) > 1 and (stem := words.stems(part)):
                    found.setdefault(stem, part)
        previous = token if is_subject else ""
    return found


def _term(label: str, phrase: Phrase, weight: float) -> Term:
    is_loose_pair = " " in label and phrase not in _synonyms()
    weight *= PAIR_WEIGHT if is_loose_pair else 1.0
    phrases = {phrase: weight}
    if len(phrase) > 1 and (joined := words.stems("".join(words.parts(label)))):
        phrases.setdefault(joined, weight)
    for other in _synonyms().get(phrase, ()):
        phrases.setdefault(other, weight * SYNONYM_WEIGHT)
    return Term(label, phrases)


@cache
def _synonyms() -> dict[Phrase, list[Phrase]]:
    groups = [[words.stems(word) for word in group] for group in SYNONYMS]
    return {phrase: group for group in groups for phrase in group}

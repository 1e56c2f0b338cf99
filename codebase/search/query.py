"""A prompt as search terms."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from ..files import words
from .vocabulary import ROLE_HINTS, ROLE_REQUESTS, STOP_WORDS, SYNONYMS

Phrase = tuple[str, ...]

SYNONYM_WEIGHT = 0.6
PAIR_WEIGHT = 0.7
# Later lines of a long report count for less than the line that sums it up.
DETAIL_WEIGHT = 0.6
_MAX_TERMS = 200
_MAX_NAMES = 80
_MAX_CHARACTERS = 20_000
_PROSE_CHARACTERS = 1200
_PROSE_TERMS = 50

_TOKEN = re.compile(r"\w+|[^\w\s'\u2019-]")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,200}\.[A-Za-z]\w{0,7}\b")
_CODE_NAME = re.compile(
    r"`([A-Za-z_][\w.]*)(?:\(\))?`|\b([A-Za-z_]\w*)\(|\b(_*[A-Za-z0-9]+_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*)\b"
)
# Forms for reporting a bug leave their instructions in comments.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_URL = re.compile(r"https?://\S+")
_NOT_PROSE = re.compile(r"```.*?```|^(?:[ \t#]|>>>|In \[|Out\[|Traceback)[^\n]*", re.DOTALL | re.MULTILINE)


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
    text: str
    # The terms of all the text, of its first line, and of its opening sentences without code and logs.
    terms: tuple[Term, ...]
    headline: tuple[Term, ...]
    prose: tuple[Term, ...]
    # Words that are spelled as code is, and words that look like files.
    names: tuple[str, ...]
    paths: tuple[str, ...]
    # Kinds of file that the task asks for, and kinds that its words point to.
    roles: frozenset[str]
    hints: frozenset[str]
    # By path: how much more or less a file counts, whatever its words.
    bias: Callable[[str], float] | None = None


def parse_query(prompt: str) -> Query:
    whole = words.unglued(prompt.strip()[:_MAX_CHARACTERS])
    text = _COMMENT.sub("", whole).strip() or whole
    plain = without_urls(text)
    headline, _, detail = plain.partition("\n")
    if headline.startswith("Traceback (") and detail.strip():
        # Python sums a fault up in its last line.
        headline = detail.strip().rpartition("\n")[2]
    found = _candidates(headline)
    # A prompt made only of stop words, such as `build`, still deserves a search.
    if not found and (stems := words.stems(headline)) and len(headline.split()) <= 2:
        found[stems] = headline
    first = tuple(_term(label, phrase, 1.0) for phrase, label in list(found.items())[:_MAX_TERMS])
    said = set(words.parts(headline))
    names = (next(group for group in match.groups() if group) for match in _CODE_NAME.finditer(plain))
    prose = _candidates(_NOT_PROSE.sub("", plain)[:_PROSE_CHARACTERS]) if detail.strip() else found
    return Query(
        text=text,
        terms=_weighted(found, plain) if detail.strip() else first,
        headline=first,
        prose=tuple(_term(label, phrase, 1.0) for phrase, label in list(prose.items())[:_PROSE_TERMS]),
        names=tuple(dict.fromkeys(name.rpartition(".")[2] for name in names))[:_MAX_NAMES],
        paths=paths_in(text),
        roles=frozenset(role for role, cue in ROLE_REQUESTS.items() if re.search(cue, headline[:300].lower())),
        hints=frozenset(role for role, cues in ROLE_HINTS.items() if said.intersection(cues.split())),
    )


def without_urls(text: str) -> str:
    """A text that is nothing but an address keeps it."""
    return _URL.sub("", text).strip() or text


def paths_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path.replace("\\", "/") for path in _PATH.findall(text)))[:_MAX_NAMES]


def _weighted(headline: dict[Phrase, str], text: str) -> tuple[Term, ...]:
    """A report's terms, by how often it repeats them. Two neighbouring words count as one only if they recur."""
    stems = words.stems(text)
    repeats = Counter(run for size in range(1, 5) for run in zip(*(stems[at:] for at in range(size)), strict=False))
    later = {phrase: label for phrase, label in _candidates(text).items() if " " not in label or repeats[phrase] > 1}
    spellings = headline | later | headline
    order = sorted(spellings, key=lambda phrase: (phrase not in headline, -repeats[phrase]))[:_MAX_TERMS]
    return tuple(
        _term(
            spellings[stems], stems, (1 + math.log(repeats[stems] or 1)) * (1.0 if stems in headline else DETAIL_WEIGHT)
        )
        for stems in order
    )


def _candidates(text: str) -> dict[Phrase, str]:
    """Single words, the parts of compound names, and pairs of neighbouring words, each with its spelling."""
    found: dict[Phrase, str] = {}
    previous = ""
    for token in _TOKEN.findall(words.paired(text)):
        stems = words.stems(token)
        pair = words.stems(f"{previous} {token}")
        is_subject = bool(stems) and token.lower() not in STOP_WORDS and not token.isdigit() and len(token) > 1
        if len(pair) == 2 and previous and (is_subject or pair in _synonyms()):
            found.setdefault(pair, f"{previous} {token}")
        if is_subject:
            found.setdefault(stems, token)
        if is_subject and len(stems) > 1:
            for part in words.parts(token):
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

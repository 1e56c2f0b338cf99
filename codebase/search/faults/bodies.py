"""How well the words of a report fit each function."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from ...files import words
from ...syntax.analysis import is_minified
from ...web.hops.units import FileUnits, Unit, Units
from ...web.wiring import routes_in
from ..corpus import Corpus
from ..lookup import rarity
from ..query import Query, Term
from .symptoms import REPORTING

_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|<!--)")
_IMPORT = re.compile(r"""(?:import|from|use|package|namespace|require)\s|\} from ["']|\s+"[\w./-]+"$""")
_BRANCH = re.compile(r"\b(?:if|unless|for|while|case|catch|except)\b|&&|\|\||\?\?")
_GENERATED = re.compile(r"(?i)\bdo not edit\b")
_HEADER_LINES, _MOST_LINES = 30, 10_000
_MOST_TERMS, _FEW_ROUTES = 80, 20
# Two neighbouring words have each counted once already.
_PAIR_WEIGHT = 0.3
# A word counts half when it stands this often in a short text, and once more for each so many words of a longer one.
_HALF_COUNT, _WORDS_PER_COUNT = 0.5, 300
_PIECES, _TITLES = 150, 60
_FILES_BY_PIECE, _FILES_BY_TITLE = 20, 10
SUSPECT_ROLES = ("source", "template")


class _Text:
    def __init__(self, lines: Iterable[str]) -> None:
        self._stems = words.analyzer().analyze(words.searchable("\n".join(lines)))
        self.size, self.counts = len(self._stems), Counter(self._stems)

    def count(self, phrase: tuple[str, ...]) -> int:
        if len(phrase) == 1 or not all(stem in self.counts for stem in phrase):
            return min(self.counts.get(stem, 0) for stem in phrase)
        return self._spelled.count(f" {' '.join(phrase)} ")

    @cached_property
    def _spelled(self) -> str:
        return f" {' '.join(self._stems)} "


class Body:
    """A unit's own lines, by their numbers, without imports."""

    def __init__(self, unit: Unit, lines: dict[int, str]) -> None:
        self.unit, prose = unit, set(_docstring(lines))
        self.code = {number: text for number, text in lines.items() if not (number in prose or _COMMENT.match(text))}
        self.code_words = _Text(self.code.values())
        self.comment_words = _Text(text for number, text in lines.items() if number not in self.code)


def _docstring(lines: dict[int, str]) -> Iterator[int]:
    above, is_open = "", False
    for number, text in lines.items():
        if is_open or (above.endswith(":") and text.lstrip().startswith('"""')):
            is_open ^= text.count('"""') == 1
            yield number
        above = text


def is_handwritten(path: str, corpus: Corpus) -> bool:
    """Generated clients and copies of libraries have every word, and are nobody's to mend."""
    lines = corpus.lines(path)
    is_generated = corpus.facts(path).generated or any(map(_GENERATED.search, lines[:_HEADER_LINES]))
    return not is_generated and len(lines) <= _MOST_LINES and not is_minified(corpus.text(path))


def is_data(unit: Unit, corpus: Corpus) -> bool:
    """A variable such as `save = guarded(() => { … })` is a function in all but form."""
    functions = corpus.resolver.sources.scopes(unit.path).functions if unit.kind == "table" else []
    return unit.kind == "table" and not any(unit.line <= own.line < own.end <= unit.end for own in functions)


def bodies_in(file: FileUnits, corpus: Corpus) -> list[Body]:
    return corpus.remembered((Body, file.path), partial(_bodies, file, corpus))


def _bodies(file: FileUnits, corpus: Corpus) -> list[Body]:
    owned: defaultdict[Unit, dict[int, str]] = defaultdict(dict)
    routes = routes_in(corpus, file.path)
    # A long table of routes has every word of the application.
    listing = {route.line for route in routes} if len(routes) > _FEW_ROUTES else set[int]()
    for number in range(1, len(corpus.lines(file.path)) + 1):
        unit, text = file.at(number), file.text(number)
        if text.strip() and not (unit.kind == "file" and (number in listing or _IMPORT.match(text))):
            owned[unit][number] = text
    return [body for unit, lines in owned.items() if (body := Body(unit, lines)).code]


class _Measures(NamedTuple):
    # By a term's position: how much of it a unit has, where its name and its path count in full.
    shares: dict[int, float]
    # The signals that no other unit bears on.
    own: dict[str, float]


class Likeness:
    """The units of the files that were read so far, each with the report's terms that it has."""

    def __init__(self, query: Query, units: Units, corpus: Corpus) -> None:
        self._units, self._corpus = units, corpus
        telling = (term for term in query.terms if not _is_reporting(term))
        known = (term for term in telling if any(corpus.index.count("body", phrase) for phrase in term.phrases))
        self._terms = list(known)[:_MOST_TERMS]
        self._weights = [term.weight * (_PAIR_WEIGHT if " " in term.label else 1) for term in self._terms]
        self._worth = [rarity(corpus, term) * weight for term, weight in zip(self._terms, self._weights, strict=True)]
        self._starting: defaultdict[str, set[int]] = defaultdict(set)
        for position, term in enumerate(self._terms):
            for phrase in term.phrases:
                self._starting[phrase[0]].add(position)
        self.bodies: dict[Unit, Body] = {}
        # By a term's position: how much of it the unit's text has, from 0 to 1.
        self._held: dict[Unit, dict[int, float]] = {}
        self._measures: dict[Unit, _Measures] = {}
        # By path: how many of its units have each term.
        self._holders: dict[str, Counter[int]] = {}
        self._sizes: dict[str, int] = {}

    def best_files(self) -> list[str]:
        """The files of the best single functions, which search may rank low for what else they hold."""
        groups, index = [term.phrases for term in self._terms], self._corpus.index
        by_piece = dict.fromkeys(hit.path for hit in index.find("piece", groups, _PIECES, SUSPECT_ROLES))
        by_title = dict.fromkeys(hit.path for hit in index.find("title", groups, _TITLES, SUSPECT_ROLES))
        return [*list(by_piece)[:_FILES_BY_PIECE], *list(by_title)[:_FILES_BY_TITLE]]

    def read(self, paths: Iterable[str]) -> None:
        fresh = [path for path in dict.fromkeys(paths) if path not in self._holders]
        self._corpus.prepare_facts(fresh)
        for path in fresh:
            bodies = bodies_in(self._units[path], self._corpus)
            self.bodies |= {body.unit: body for body in bodies}
            self._held |= {body.unit: self._terms_of(body) for body in bodies}
            self._holders[path] = Counter(position for body in bodies for position in self._held[body.unit])
            self._sizes[path] = len(bodies)

    def matching(self) -> list[Unit]:
        return [unit for unit, held in self._held.items() if held]

    def signals(self, units: list[Unit], callers: Mapping[Unit, list[Unit]]) -> dict[str, dict[Unit, float]]:
        """A symptom tells of a whole action, so some of its words are in the faulty function and some in its caller."""
        shares = {unit: self._measured(unit).shares for unit in units}
        # Every file that was read is about the report's topic. A word that few of them have tells them apart.
        files = Counter(position for holders in self._holders.values() for position in holders)
        apart = [math.log((1 + len(self._holders)) / (1 + files[at])) * own for at, own in enumerate(self._weights)]

        def with_caller(unit: Unit) -> float:
            theirs = (self._measured(caller).shares for caller in callers.get(unit, ()))
            return max(_total(_joined(shares[unit], other), self._worth) for other in ({}, *theirs))

        totals = {
            "words": {unit: _total(shares[unit], self._worth) for unit in units},
            "words with a caller's": {unit: with_caller(unit) for unit in units},
            "words that few suspects have": {unit: _total(shares[unit], apart) for unit in units},
        }
        signals: defaultdict[str, dict[Unit, float]] = defaultdict(dict)
        for name, total in totals.items():
            most = max(total.values(), default=0.0) or 1.0
            signals[name] = {unit: value / most for unit, value in total.items()}
        most = max(totals["words"].values(), default=0.0) or 1.0
        for unit in units:
            for name, value in self._measured(unit).own.items():
                signals[name][unit] = value / most if name == "words only in comments" else value
        return dict(signals)

    def words_of(self, unit: Unit) -> list[str]:
        """The report's own words that a unit has, the most telling first. A synonym is not quoted as one."""
        body, held = self.bodies[unit], self._held[unit]
        order = sorted(held, key=lambda position: (-held[position] * self._worth[position], position))
        terms = (self._terms[position] for position in order)
        said = (term for term in terms if body.code_words.count(term.own) or body.comment_words.count(term.own))
        return [term.label for term in said if " " not in term.label]

    def telling_line(self, unit: Unit) -> int:
        """The line of code with most of the report's rarer words. Those of the unit's own name count less."""
        body, holders = self.bodies[unit], self._holders[unit.path]
        in_name = self._among(words.stems(unit.name))

        def worth(number: int) -> float:
            found = self._among(words.stems(body.code[number]))
            shares = {at: 0.3 if at in in_name else 1.0 for at in found}
            return sum(shares[at] * self._worth[at] / math.sqrt(holders[at] or 1) for at in found)

        return max((number for number in body.code if number >= unit.line), key=worth, default=next(iter(body.code)))

    def _among(self, stems: Iterable[str]) -> list[int]:
        stems = tuple(stems)
        return [position for position in self._possible(stems) if self._terms[position].strength_in(stems)]

    def _possible(self, stems: Iterable[str]) -> list[int]:
        return sorted({position for stem in self._starting.keys() & stems for position in self._starting[stem]})

    def _terms_of(self, body: Body) -> dict[int, float]:
        texts = (body.code_words, body.comment_words)
        half = _HALF_COUNT + sum(text.size for text in texts) / _WORDS_PER_COUNT
        possible = self._possible([stem for text in texts for stem in text.counts])
        counts = {position: sum(_count(self._terms[position], text) for text in texts) for position in possible}
        return {position: count / (count + half) for position, count in counts.items() if count}

    def _measured(self, unit: Unit) -> _Measures:
        if unit not in self._measures:
            body, held = self.bodies[unit], self._held[unit]
            name = words.stems(unit.name) if unit.kind not in ("file", "template") else ()
            in_name, in_path = self._among(name), self._among(words.stems(unit.path.rpartition(".")[0]))
            in_comments = {at: share for at, share in held.items() if not _count(self._terms[at], body.code_words)}
            single_words = sum(" " not in self._terms[at].label for at in in_name)
            own = {
                "words only in comments": _total(in_comments, self._worth),
                "name made of the words": min(1, single_words / (len(name) or 1)),
                "branches": math.log1p(len(_BRANCH.findall("\n".join(body.code.values())))),
                "others in its file": math.log(self._sizes[unit.path]),
                "is a table": float(is_data(unit, self._corpus)),
                **{f"is a {kind}": float(unit.kind == kind) for kind in ("class", "file", "template")},
            }
            self._measures[unit] = _Measures(held | dict.fromkeys([*in_name, *in_path], 1.0), own)
        return self._measures[unit]


def _total(shares: dict[int, float], worth: list[float]) -> float:
    return sum(share * worth[position] for position, share in shares.items())


def _joined(own: dict[int, float], other: dict[int, float]) -> dict[int, float]:
    return own | {position: share for position, share in other.items() if share > own.get(position, 0.0)}


def _is_reporting(term: Term) -> bool:
    """The class of an exception is named where it is caught."""
    return REPORTING.issuperset(term.own) or (" " not in term.label and term.label.endswith(("Error", "Exception")))


def _count(term: Term, text: _Text) -> float:
    return sum(text.count(phrase) * weight / term.weight for phrase, weight in term.phrases.items())

"""The place of what a request only describes: a text without its quotation marks, or whatever its words fit best."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import Role, is_tooling, role_of, stem_of
from ....codebase.search.lookup import rarity
from ....codebase.search.matches import search
from ....codebase.search.query import Term
from ....codebase.search.shown_text import places_of_text
from ....codebase.search.vocabulary import STOP_WORDS
from ....codebase.syntax.facts import Symbol
from ....config.wording import code
from ..focus import Focus
from ..results import Answer
from .writing import answer_at, quoted, text_answer

# They say what kind of thing is sought, or that it is sought, and seldom stand in its name.
_OF_SEEKING = frozenset(
    words.stems(
        """find locate located location live lives defined definition declared declaration set configured kept point
        jump track down open show path file name line folder directory module package function method class constant
        helper component source wheres wher somewhere enough remember come comes text copy string wording"""
    )
)
# These may stand in its name or its path, and as well may not.
_OF_KINDS = frozenset(
    words.stems("template page screen view config configuration setting model handler logic regex hook")
)
_ASKS_FOR_WORDING = re.compile(r"(?i)\b(?:text|copy|wording)\b")
_SPEAKS_OF_TEXT = re.compile(
    r"(?i)\b(?:text|says?|saying|reads|reading|message|label|string|copy|wording|button|link|title|heading|tooltip"
    r"|banner|placeholder|error|warning)\b"
)
_NAME = re.compile(r"[\w-]+")
_STATUS = re.compile(r"\b[45]\d\d\b")
_WORD = re.compile(r"\w+(?:['\u2019]\w+)?")
_WORDS_READ, _RUNS_TRIED, _FILES_READ, _LONGEST_LINE = 60, 6, 8, 300
_SHORTEST_TEXT = 3
# A place is likely when it has this share of the words by weight, and its file has this chance.
_LIKELY_SHARE, _LIKELY_CHANCE = 0.75, 0.3
# What a word counts for when it is only in the path, and what a line counts for beside a name.
_IN_PATH, _AS_LINE = 0.6, 0.75
# What a word for a kind of thing counts for, and a line that has the words only inside longer names.
_AS_KIND, _INSIDE_NAME = 0.3, 0.8
_LEAST_CHANCE, _CHANCE_POWER = 0.03, 0.12
# A place with this share of the best score is named too, and one with that share makes the best a guess.
_WORTH_NAMING, _CLOSE, _RIVALS = 0.8, 0.93, 2


class _Spot(NamedTuple):
    # The share of the request's words that it has, and that less for a name with other words.
    share: float
    worth: float
    line: int
    label: str


def unquoted_text(focus: Focus, codebase: Codebase) -> Answer | None:
    """The longest run of the request's words that is a whole text of the program."""
    prose = focus.subject.prose
    runs = sorted(_runs(prose, codebase), key=lambda run: -len(run.split()))
    is_about_text = _SPEAKS_OF_TEXT.search(prose) is not None
    for run in runs[:_RUNS_TRIED]:
        # A short run is a text only when it is spelled as one.
        is_short = len(run.split()) < _SHORTEST_TEXT
        if is_short and (run[0].islower() or prose.startswith(run)):
            continue
        if len(run.split()) <= _SHORTEST_TEXT and not is_about_text:
            continue
        if found := [shown for shown in places_of_text(run, codebase) if shown.fit == "whole"]:
            return text_answer(found, "likely", codebase)
    return None


def _runs(prose: str, codebase: Codebase) -> Iterator[str]:
    """The runs of words that some file has, and that say more than that something is sought."""
    tokens = list(_WORD.finditer(prose))[:_WORDS_READ]
    for at, first in enumerate(tokens):
        for last in tokens[at:]:
            run = prose[first.start() : last.end()]
            if not (stems := words.stems(run)) or not codebase.index.count("body", stems):
                break
            if any(word not in STOP_WORDS and not _is_seeking(word) for word in words.parts(run)):
                yield run


def _is_seeking(word: str) -> bool:
    return _OF_SEEKING.issuperset(words.stems(word))


def best_by_words(focus: Focus, codebase: Codebase) -> Answer | None:
    """Search chooses the files, and among those a name that is made of the words goes before a line that has them."""
    subject = focus.subject
    terms = [term for term in subject.terms if not _is_seeking(term.label) and term.label not in subject.unknown_words]
    terms += [Term(number, {(number,): 1.0}) for number in _STATUS.findall(subject.prose)]
    if not terms or not all(map(_is_seeking, subject.absent)):
        return None
    weights = [(term, rarity(codebase, term) * (_AS_KIND if _OF_KINDS.issuperset(term.own) else 1)) for term in terms]
    chances = _candidates(terms, focus, codebase)
    spots = [(path, spot) for path in chances if (spot := _best_spot(path, weights, codebase))]
    if not spots:
        return None
    scores = {path: spot.worth * _standing(path, chances[path]) for path, spot in spots}
    (path, spot), *behind = sorted(spots, key=lambda pair: -scores[pair[0]])
    place = codebase.evidence(path, spot.line)
    rivals = [(other, own) for other, own in behind[:_RIVALS] if scores[other] >= _WORTH_NAMING * scores[path]]
    is_clear = all(scores[other] < _CLOSE * scores[path] for other, _ in rivals)
    is_likely = spot.share >= _LIKELY_SHARE and (
        spot.worth > _AS_LINE or (is_clear and chances[path] >= _LIKELY_CHANCE)
    )
    where = code(place.place) + (f", in {code(spot.label)}" if spot.label else "")
    summary = f"Most likely {where}." if is_likely else f"Perhaps {where}, which has the most of those words."
    advice = "" if is_likely else "Quote a text that it shows, or give a name from the code."
    claims = [quoted("Place", code(spot.label) if spot.label else "", [place])]
    claims += [
        quoted("Or else", code(own.label) if own.label else "", [codebase.evidence(other, own.line)])
        for other, own in rivals
    ]
    return answer_at(summary, "likely" if is_likely else "guess", claims, codebase, advice)


def _candidates(terms: list[Term], focus: Focus, codebase: Codebase) -> dict[str, float]:
    """Search's best files with their chances, and the files whose paths have the words."""
    roles: tuple[Role, ...] = ("source", "template", "translation")
    if _ASKS_FOR_WORDING.search(focus.subject.prose):
        matches = search(codebase, " ".join(term.label for term in terms), _FILES_READ, roles)
    else:
        matches = focus.matches[:_FILES_READ]
    telling = [term.phrases for term in terms if not _OF_KINDS.issuperset(term.own)]
    named = codebase.index.find("location", telling, _FILES_READ // 2, roles)
    return {hit.path: 0.0 for hit in named} | {match.path: match.score for match in matches}


def _standing(path: str, chance: float) -> float:
    """Search's chances differ by orders of magnitude, and here they only tip the scale."""
    return (chance + _LEAST_CHANCE) ** _CHANCE_POWER * (_AS_KIND if is_tooling(path) else 1.0)


def _best_spot(path: str, weights: list[tuple[Term, float]], codebase: Codebase) -> _Spot | None:
    outline, lines = codebase.outline(path), codebase.lines(path)
    in_path, total = words.stems(path), sum(weight for _, weight in weights)

    def spot(stems: tuple[str, ...], line: int, label: str, *, is_name: bool) -> _Spot:
        own = [(term.strength_in(stems), term.strength_in(in_path), weight) for term, weight in weights]
        share = sum(max(here, there) * weight for here, there, weight in own) / total
        worth = sum(max(here, _IN_PATH * there) * weight for here, there, weight in own) / total
        held = sum(len(term.own) for term, _ in weights if term.strength_in(stems))
        return _Spot(share, worth * (min(1.0, held / len(stems)) ** 0.25 if is_name else _AS_LINE), line, label)

    named = [(symbol, stems) for symbol in outline.symbols if (stems := words.stems(symbol.name))]
    spots = [spot(stems, symbol.line, symbol.qualified, is_name=True) for symbol, stems in named if _is_notable(symbol)]
    longest = max(outline.symbols, key=lambda symbol: symbol.end - symbol.line, default=None)
    filled = (number for number, text in enumerate(lines, start=1) if text.strip())
    if (stems := words.stems(stem_of(path))) and (line := longest.line if longest else next(filled, 0)):
        spots.append(spot(stems, line, longest.qualified if longest else "", is_name=True))
    # A stem is the start of its word, but for its last letter.
    starts = {phrase[0][: max(3, len(phrase[0]) - 1)] for term, _ in weights for phrase in term.phrases}
    asked = {stem for term, _ in weights for phrase in term.phrases for stem in phrase}
    for number, text in enumerate(lines, start=1):
        if len(text) < _LONGEST_LINE and any(start in text.lower() for start in starts) and not _is_aside(text, path):
            holder = outline.symbol_at(number)
            found = spot(words.stems(text), number, holder.qualified if holder else "", is_name=False)
            has_own_name = any(asked.issuperset(words.stems(name) or ("",)) for name in _NAME.findall(text))
            spots.append(found if has_own_name else found._replace(worth=found.worth * _INSIDE_NAME))
    return max((spot for spot in spots if spot.worth), key=lambda spot: spot.worth, default=None)


def _is_notable(symbol: Symbol) -> bool:
    return symbol.kind != "field" or len(words.parts(symbol.name)) > 1


def _is_aside(line: str, path: str) -> bool:
    """An import or a comment only mentions a thing."""
    return role_of(path) != "docs" and line.lstrip().startswith(("import ", "from ", "use ", "# ", "//", "*", "/*"))

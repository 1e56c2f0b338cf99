"""The code that is written for today's database, store, queue or other choice."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_script, role_of, stem_of
from ....codebase.libraries.backends import DATABASE, Backend, backends
from ....codebase.libraries.pins import pins_in
from ....codebase.search.usages import lines_with
from ....codebase.search.vocabulary import STOP_WORDS
from ....config.wording import code, counted, listed
from ...core.focus import Focus
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import Lines, by_file, evidence_of, size_of

_TIED = r"(?:tied to|coupled to|assumes?|assuming|hard-?(?:coded|wired)(?: to| for)?|specific to|locked into|baked in)"
# Only a word that ends its phrase names the choice. In "assumes the current scheme", "current" does not.
_CHOICE = (
    r"""(?:the |an? )?[`'"]?([A-Za-z][\w-]+)"""
    r"(?=[`'\"]|\s*(?:[^\w\s-]|$)"
    r"| (?:and|or|but|in|on|for|to|as|at|is|are|so|only|today|now|right|every\w*|through\w*)\b)"
)
_INSTEAD_OF = re.compile(rf"(?i)\b(?:instead of|rather than|away from) {_CHOICE}")
_TIED_TO = re.compile(rf"(?i)\b{_TIED} {_CHOICE}")
_IS_LEFT = re.compile(rf"(?i)\b(?:{_TIED}|from|off|instead of|rather than|replac\w+|drop\w*|without|rid of|swap\w*)$")
# "Other databases" asks about the choice, and "people's databases" does not.
_OTHERS = r"\b(?:an?other|other|different|more|multiple|several|two|second|(?:switch|swap|chang|support)\w*(?: the)?)"
_WRITTEN = ("source", "migration", "config", "test")
_ANYTHING = re.compile("")
_FILES_SHOWN, _BESIDE_SHOWN, _MARKERS_SHOWN, _WORDS_BEFORE = 10, 4, 8, 3
# A word that more source files have is no choice, but the application's own subject.
_COMMON = 60


class Ties(NamedTuple):
    backend: Backend
    lines: Lines
    # How often each piece of its dialect is written.
    dialect: Counter[str]


def ties(focus: Focus, codebase: Codebase) -> Answer | None:
    return (
        _word_ties(_TIED_TO, focus, codebase)
        or _backend_ties(focus, codebase)
        or _word_ties(_INSTEAD_OF, focus, codebase)
    )


def _word_ties(cue: re.Pattern[str], focus: Focus, codebase: Codebase) -> Answer | None:
    """The request itself says what today's choice is: "How much of it is tied to English?"."""
    for word in cue.findall(focus.subject.prose)[:2]:
        if word.lower() in STOP_WORDS or any(one.is_named_in(word) for one in backends(codebase.libraries)):
            continue
        pattern = re.compile(rf"(?<![A-Za-z])(?i:{re.escape(word.removesuffix('s'))}s?)(?![a-z])")
        found = (place for place in lines_with(codebase, pattern, [word]) if role_of(place[0]) in _WRITTEN)
        used, asides = listing.split(by_file(found), codebase)
        if 0 < len(used) <= _COMMON:
            used = _ranked(used, word, focus)
            return Answer(
                summary=f"{code(word)} is written on {size_of(used)}, starting with {code(next(iter(used)))}"
                f"{_besides(asides)}.",
                certainty="likely",
                claims=[*_file_claims(f"Names {word}", used, codebase), *_aside_claims(asides, codebase)],
                unfollowed=[Observation(text="Code that assumes it without naming it.", evidence=[])],
                is_exhaustive=True,
            )
    return None


def _backend_ties(focus: Focus, codebase: Codebase) -> Answer | None:
    text, known = focus.subject.prose, backends(codebase.libraries)
    named = [backend for backend in known if backend.is_named_in(text)]
    purposes = [backend.purpose for backend in named] or [
        one.purpose for one in known if re.search(rf"(?i){_OTHERS} {one.purpose}s?\b", text)
    ]
    if not purposes:
        return None
    left = [backend for backend in named if _is_left(backend, text)]
    purpose = (left or named)[0].purpose if named else purposes[0]
    every = [_ties(backend, codebase) for backend in known if backend.purpose == purpose]
    present = [one for one in every if listing.split(one.lines, codebase)[0]]
    if not present:
        return None
    # What the request leaves, or else the commonest of those that it does not ask for.
    present.sort(
        key=lambda one: (
            one.backend not in left,
            not _pins(one.backend, codebase),
            one.backend in named,
            -len(one.lines),
        )
    )
    return _answer(present[0], present[1:], named, focus, codebase)


def _is_left(backend: Backend, text: str) -> bool:
    said = text.split()
    before = (
        " ".join(said[max(0, at - _WORDS_BEFORE) : at]) for at, word in enumerate(said) if backend.is_named_in(word)
    )
    return any(map(_IS_LEFT.search, before))


def _ties(backend: Backend, codebase: Codebase) -> Ties:
    found, dialect = list[tuple[str, int]](), Counter[str]()
    spellings = [*backend.names, *(f"{name}{digit}" for name in backend.names for digit in "23")]
    for path, line in lines_with(codebase, _ANYTHING, spellings):
        text = codebase.lines(path)[line - 1]
        if role_of(path) != "other" and backend.is_named_in(text[:200]):
            found.append((path, line))
    found += [(path, line) for path in _named_for(backend, codebase) for line in _definitions(path, codebase)]
    if backend.dialect and _pins(backend, codebase) + found:
        pattern = backend.in_dialect
        for path, line in lines_with(codebase, pattern, [marker for marker in backend.dialect if marker[0] != ":"]):
            if role_of(path) in ("source", "migration"):
                found.append((path, line))
                dialect.update(marker.upper() for marker in pattern.findall(codebase.lines(path)[line - 1]))
    return Ties(backend, by_file(sorted(found)), dialect)


def _named_for(backend: Backend, codebase: Codebase) -> list[str]:
    """All of such a file is written for it, though its lines may not say so."""
    return [path for path in codebase.paths("source") if backend.is_named_in(stem_of(path))]


def _definitions(path: str, codebase: Codebase) -> list[int]:
    return [symbol.line for symbol in codebase.outline(path).symbols if symbol.kind in ("function", "method")][:1]


def _pins(backend: Backend, codebase: Codebase) -> list[tuple[str, int]]:
    pins = pins_in(codebase)
    own = (package for package in pins.packages if backend.is_named_in(package.name))
    return [(pin.evidence.path, pin.evidence.line) for package in own for pin in pins.of(package)]


def _answer(today: Ties, others: list[Ties], named: list[Backend], focus: Focus, codebase: Codebase) -> Answer:
    backend, pinned = today.backend, by_file(_pins(today.backend, codebase))
    used, asides = listing.split({path: own for path, own in today.lines.items() if path not in pinned}, codebase)
    used = _ranked(used, backend.title, focus)
    in_code = {path: lines for path, lines in used.items() if _is_code(path)}
    around = {path: lines for path, lines in used.items() if path not in in_code}
    migrations = [path for path in codebase.files if backend.purpose == DATABASE and codebase.is_migration(path)]
    if migrations:
        asides.pop("migration", None)
    rivals = [other for other in others if other.backend in named or _pins(other.backend, codebase)]
    by_hand = _raw_sql(codebase) if backend.purpose == DATABASE else {}
    by_hand = {
        path: left for path, lines in by_hand.items() if (left := [n for n in lines if n not in used.get(path, ())])
    }
    claims = [
        *_file_claims(f"Tied to {backend.title}", in_code, codebase),
        *_dialect(today),
        *listing.file_claims("Reaches it through that code", _callers(in_code, codebase), codebase, _BESIDE_SHOWN),
        *listing.file_claims("Other SQL written by hand", by_hand, codebase, _BESIDE_SHOWN),
        *_migrations(migrations, today, codebase),
        *listing.file_claims("Packages", pinned, codebase, _BESIDE_SHOWN, quotes=True),
        *listing.file_claims("Settings, deployment and scripts", around, codebase, _BESIDE_SHOWN),
        *(_rival(other, focus, codebase) for other in rivals),
        *listing.aside_claims(asides, codebase),
    ]
    parts = [f"{backend.title} is named or assumed on {size_of(used)}"]
    parts += [f", starting with {code(path)}" for path in [*in_code, *around][:1]]
    if by_hand:
        parts.append(f"; other SQL is written by hand on {size_of(by_hand)}")
    if migrations:
        parts.append(
            f"; the schema's history is {counted(len(migrations), 'file')} in {listing.folders_of(migrations)}"
        )
    if installed := listed(
        other.backend.title for other in rivals if other.backend in named and _pins(other.backend, codebase)
    ):
        parts.append(f"; there is a package for {installed} already")
    unnamed = Observation(text=f"Code that relies on how {backend.title} behaves without naming it.", evidence=[])
    return Answer(
        summary="".join(parts) + ".", certainty="likely", claims=claims, unfollowed=[unnamed], is_exhaustive=True
    )


def _is_code(path: str) -> bool:
    return role_of(path) == "source" and not path.endswith(".sh")


def _dialect(today: Ties) -> Iterator[Claim]:
    if today.dialect:
        yield Claim(heading=f"Tied to {today.backend.title}", text=f"Its own SQL: {_counts(today)}.", evidence=[])


def _counts(found: Ties) -> str:
    counts = (f"{code(marker.strip('( '))} ({count})" for marker, count in found.dialect.most_common())
    return listed(counts, _MARKERS_SHOWN)


def _rival(other: Ties, focus: Focus, codebase: Codebase) -> Claim:
    lines = _ranked(listing.split(other.lines, codebase)[0], other.backend.title, focus)
    shown = {path: own[:1] for path, own in list(lines.items())[:_BESIDE_SHOWN]}
    own_sql = f", with its own SQL such as {_counts(other)}" if other.dialect else ""
    text = f"{other.backend.title}, on {size_of(lines)}{own_sql}:"
    return Claim(heading="Alternatives that the code names", text=text, evidence=evidence_of(shown, codebase))


def _callers(tied: Lines, codebase: Codebase) -> Lines:
    """Where a few functions wrap it, their callers are written for it too, without naming it."""
    holders = ((path, codebase.outline(path).symbol_at(line)) for path, lines in tied.items() for line in lines)
    wrappers = list(dict.fromkeys((path, symbol) for path, symbol in holders if symbol and symbol.kind == "function"))
    users = (user for path, symbol in wrappers for user in codebase.uses.users(path, symbol) if user.path not in tied)
    few = users if len(wrappers) <= _BESIDE_SHOWN else ()
    return listing.split(by_file((user.path, user.use.line) for user in few), codebase)[0]


def _raw_sql(codebase: Codebase) -> Lines:
    """The calls that are given SQL as text, whose dialect may not have been recognised."""
    holders = {path for word in ("select", "raw", "sql") for path in codebase.index.holding("body", (word,))}
    paths = [path for path in codebase.paths("source") if path in holders and layer_of(path) != "clients"]
    calls = by_file((path, use.line) for path in paths for use in codebase.facts(path).uses if use.sql)
    return listing.split({path: calls[path] for path in sorted(calls, key=lambda path: -len(calls[path]))}, codebase)[0]


def _migrations(paths: list[str], today: Ties, codebase: Codebase) -> Iterator[Claim]:
    if tied := [path for path in paths if path in today.lines]:
        text = f"{len(tied)} of {len(paths)} name it or use its own SQL, such as"
        last = {tied[-1]: today.lines[tied[-1]][:1]}
        yield Claim(heading="Migrations", text=text, evidence=evidence_of(last, codebase))


def _ranked(lines: Lines, name: str, focus: Focus) -> Lines:
    """By how many lines are tied, and by how well the file fits the rest of the request."""
    scores = focus.ranking.scores if focus.ranking else {}
    ranks = {path: at for at, path in enumerate(scores)}

    def weight(path: str) -> float:
        is_named_for_it = bool(family_of(path)) and words.contains(words.stems(path), words.stems(name))
        is_code = _is_code(path) and not is_script(path) and not path.endswith(".sql")
        fit = 2 / math.sqrt(1 + ranks[path]) if path in ranks else 0
        return math.log(1 + len(lines[path])) + fit + is_named_for_it + 2 * is_code - (layer_of(path) == "clients")

    return {path: lines[path] for path in sorted(lines, key=lambda path: (-round(weight(path), 3), path))}


def _file_claims(heading: str, lines: Lines, codebase: Codebase) -> list[Claim]:
    return list(listing.file_claims(heading, lines, codebase, _FILES_SHOWN, quotes=True))


def _aside_claims(asides: dict[str, Lines], codebase: Codebase) -> list[Claim]:
    """What a migration made is still in the database."""
    migrations = asides.get("migration", {})
    others = {kind: lines for kind, lines in asides.items() if kind != "migration"}
    return [*_file_claims("Migrations", migrations, codebase), *listing.aside_claims(others, codebase)]


def _besides(asides: dict[str, Lines]) -> str:
    return f", and in {listing.asides_counted(asides)}" if asides else ""

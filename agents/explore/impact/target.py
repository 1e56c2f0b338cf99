"""Which of the things that a request names is the one that changes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of
from ....codebase.search.lookup import definitions
from ....codebase.search.usages import core_of, declarations, members_of
from ....codebase.search.vocabulary import STOP_WORDS
from ....codebase.semantic.sources import Definition
from ....routing.subject import Name, Subject

_KINDS = "field|column|attribute|property|flag|setting|option|key|value|method|function|helper|enum|constant|status"
_IS_A_KIND = re.compile(rf"`? (?:{_KINDS})s?\b", re.IGNORECASE)
# What the thing is to become, or is to take or give.
_BECOMES = re.compile(
    r"(?i)(?:\b(?:to|into|with|as|than|of|becomes?|returns?|returned|takes?|took|yields?|yielded)|[-=]>|\u2192)"
    r"(?: (?:an?|the|just|only))* `?$"
)
_IS_A_PARAMETER = re.compile(r"`? (?:param|arg|kwarg)", re.IGNORECASE)
_JOINS = re.compile(r"`?(?:\(\))?`?(?:,|,? and|,? or| ?/) ?`?")
# What stands between a field and its owner: "the title column on notes", and "a note's title".
_OWNER_AFTER = re.compile(
    rf"(?i)`?(?: (?:{_KINDS}))?(?: \w+)?? (?:on|of|from|in|off) "
    r"(?:(?:the|an?|our|each|every) )?`?(\w+(?: \w+){0,2})"
)
_OWNER_BEFORE = re.compile(r"((?:\w+ ){0,2}\w+)(?:['\u2019]s? | |\.|#|::)`?$")
_TOKEN = re.compile(r"[A-Za-z]\w*")
_LONGEST_PHRASE, _TOKENS_READ, _MOST_TARGETS = 4, 80, 3


class Target(NamedTuple):
    word: str
    owner: str
    # Whether the request spells it as code. Otherwise it was put together from plain words.
    is_spelled: bool
    start: int
    end: int
    weight: float


def targets(subject: Subject, codebase: Codebase) -> list[Target]:
    """The likeliest, with those that are joined to it by "and"."""
    text = subject.prose.replace('"', "`")
    spelled = [target for name in subject.names if (target := _spelled(name, text, subject, codebase))]
    candidates = [*spelled, *_from_words(text, codebase)]
    if not candidates:
        return []
    chosen = [max(candidates, key=lambda target: (target.weight, -target.start))]
    for target in spelled:
        is_another = all(words.parts(target.word) != words.parts(other.word) for other in chosen)
        if is_another and len(chosen) < _MOST_TARGETS and _JOINS.fullmatch(text[chosen[-1].end : target.start]):
            chosen.append(target._replace(owner=target.owner or chosen[0].owner))
    return chosen


def _spelled(name: Name, text: str, subject: Subject, codebase: Codebase) -> Target | None:
    declared = declarations(codebase, name.word)
    stems = words.stems(name.word)
    if not (name.holders or declared or (len(stems) > 1 and codebase.index.count("body", stems))):
        return None
    match = re.search(rf"(?<!\w){re.escape(name.text)}(?!\w)", text)
    start, end = match.span() if match else (0, 0)
    kinds = {found.symbol.kind for found in declared if found.symbol.name == name.word}
    # A capital and no definition make a product's name, and a class is often named only as the owner.
    is_product = not declared and name.word[0].isupper() and "_" not in name.word and not name.owner
    weight = 1.0 if is_product else 3.0 if kinds == {"class"} else 5.0
    if _BECOMES.search(text[:start]) and any(text.find(other.text) < start for other in subject.names):
        weight -= 1.5
    if _IS_A_PARAMETER.match(text, end):
        weight -= 2.5
    is_member = name.owner and not name.owner.startswith(("self", "this"))
    owner = name.owner if is_member else _owner(text, start, end, declared, codebase)
    owner = owner or ("" if is_member else _owner_anywhere(text[:start] + text[end:], declared))
    if is_member and not _is_owner(name.owner, declared, codebase) and declared:
        # A module or a variable: `billing.charge`.
        owner = ""
    return Target(name.word, "" if kinds == {"class"} else owner, True, start, end, weight)


def _from_words(text: str, codebase: Codebase) -> Iterator[Target]:
    """Neighbouring words that make one of the code's names, as "last login" makes `last_login`."""
    tokens = list(_TOKEN.finditer(text))[:_TOKENS_READ]
    for at, first in enumerate(tokens):
        for last in tokens[at : at + _LONGEST_PHRASE]:
            phrase = text[first.start() : last.end()]
            parts = re.split("[ -]", phrase.lower())
            if not all(map(str.isalnum, parts)) or len(words.parts(phrase)) != len(parts):
                break
            if STOP_WORDS.issuperset(parts) or not codebase.index.count("body", words.stems(phrase)):
                continue
            if target := _from_phrase("_".join(parts), text, first.start(), last.end(), codebase):
                yield target


def _from_phrase(word: str, text: str, start: int, end: int, codebase: Codebase) -> Target | None:
    size, is_marked = word.count("_") + 1, _IS_A_KIND.match(text, end) is not None
    is_beside = _OWNER_AFTER.match(text, end) or re.search(r"(?:[A-Z]\w+ |['\u2019]s? |\w\.)$", text[1:start][-40:])
    if size == 1 and not (is_marked or is_beside or definitions(codebase, word)):
        return None
    declared = [found for found in declarations(codebase, word) if found.symbol.kind != "class" or size > 1]
    is_column = (is_marked or size > 1) and any(role_of(path) == "migration" for path in codebase.holding(word))
    if not declared and not is_column:
        return None
    owner = _owner(text, start, end, declared, codebase)
    has_it = members_of(codebase, owner, declared)
    is_data = is_column or any(found.symbol.kind in ("field", "constant") for found in has_it or declared)
    models = {
        core_of(symbol.parent) for path, symbol in declared if symbol.kind == "field" and layer_of(path) == "storage"
    }
    is_telling = size > 1 or len(models) == 1
    if not (has_it or (is_marked and (owner or is_telling or len(declared) == 1)) or (is_telling and is_data)):
        return None
    weight = 0.5 + 0.4 * size + (2.4 if has_it and is_data else 0.8 if owner else 0) + (0.7 if is_marked else 0)
    known = has_it or sorted(declared, key=lambda found: layer_of(found.path) != "storage")
    owner = owner or (known[0].symbol.parent if len(models) == 1 else "")
    return Target(known[0].symbol.name if known else word, owner, False, start, end, min(weight, 4.9))


def _owner(text: str, start: int, end: int, declared: list[Definition], codebase: Codebase) -> str:
    """The class or table that is named beside a field."""
    after, before = _OWNER_AFTER.match(text, end), _OWNER_BEFORE.search(text[max(0, start - 60) : start])
    following, preceding = after[1].split() if after else [], before[1].split() if before else []
    phrases = [following[:size] for size in range(len(following), 0, -1)]
    phrases += [preceding[at:] for at in range(len(preceding))]
    names = ["".join(word[0].upper() + word[1:] for word in phrase) for phrase in phrases]
    for name in names:
        if parent := next((found.symbol.parent for found in declared if _names(name, found.symbol.parent)), ""):
            return parent
    is_code = bool(declared) and all(found.symbol.kind != "field" for found in declared)
    return "" if is_code else next(filter(None, (_model_named(name, codebase) for name in names)), "")


def _owner_anywhere(text: str, declared: list[Definition]) -> str:
    """Of several classes that have the name, the one that the request speaks of."""
    parents, said = dict.fromkeys(found.symbol.parent for found in declared), words.stems(text)
    named = [parent for parent in parents if core_of(parent) and words.contains(said, core_of(parent))]
    return max(named, key=lambda parent: (len(core_of(parent)), -len(parent)), default="")


def _is_owner(name: str, declared: list[Definition], codebase: Codebase) -> bool:
    return any(_names(name, found.symbol.parent) for found in declared) or bool(_model_named(name, codebase))


def _names(said: str, name: str) -> bool:
    return bool(said) and words.stems(said) == words.stems(name)


def _model_named(said: str, codebase: Codebase) -> str:
    name = "".join(part.capitalize() for part in words.parts(said))
    spellings = dict.fromkeys((name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)))
    found = (found for spelling in spellings if spelling for found in definitions(codebase, spelling))
    return next((symbol.name for path, symbol in found if symbol.kind == "class" and layer_of(path) == "storage"), "")

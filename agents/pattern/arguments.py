"""Arguments: the form that nearly all calls give to one parameter of one function."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...codebase.syntax.usage import OWN_OBJECT, Argument
from ...config.wording import code
from ..core.conventions import PREVAILING_SHARE, TOLERATED_FILES, CodeSite, Departure, Norm, commonest, split
from . import catalogue
from .letter_case import case_of
from .survey import Survey

# Every parameter of every function is tried, so some will agree by chance unless this many do.
AGREEING = 12
# Texts follow a scheme only when this many different ones do.
SCHEME_TEXTS = 10
_PREFIX = re.compile(r"[a-z]{2,}[-.:](?=\w)")
_LITERAL, _SENTENCE, _KEY = "literal", "sentences", "keys"
_OUTSIDE_ANY_SCHEME = frozenset({_LITERAL, _SENTENCE, "snake_case", "camelCase", "kebab-case"})
_NAME = re.compile(r"[A-Za-z][\w.:-]*")
_PROSE = re.compile(r"[A-Z][a-z]* [a-z]|[a-z]+ [a-z]+ [a-z]")
# What these are given was named by somebody else.
_LOOKS_UP = re.compile(r"(?i)(^|\.)(get|has|input|query|_|\$|\w*attr\w*)$")

_Given = Sequence[tuple[str, Argument]]


def departures(survey: Survey) -> Iterator[Departure]:
    slots: defaultdict[tuple[str, str], list[tuple[str, Argument]]] = defaultdict(list)
    for callee, calls in survey.calls.items():
        if len(calls) > AGREEING / 2 and "?" not in callee:
            for path, call in calls:
                for argument in call.arguments:
                    slots[callee, argument.slot].append((path, argument))
    for (callee, slot), given in slots.items():
        # A text may stand for a type that is not defined yet.
        if len(given) > AGREEING / 2 and not survey.means(callee, "takes_type_names"):
            yield from _literals(callee, given)
        if (slot == "0" or slot.isidentifier()) and not _LOOKS_UP.search(callee):
            yield from _schemes(callee, [passed for passed in given if passed[1].shape == "text"])
        if slot.isidentifier() and sum(argument.shape == "number" for _, argument in given) > len(given) / 2:
            yield from _omitted(survey, callee, slot, len(given))


def _literals(callee: str, given: _Given) -> Iterator[Departure]:
    """A literal where the others give a constant, a list or a translation. A variable may hold any of those."""
    literals = [
        CodeSite(path, argument.line, callee.rpartition(".")[2], _LITERAL)
        for path, argument in given
        if argument.shape == "built" or (argument.shape in ("text", "number") and argument.text not in ("", "0", "1"))
    ]
    others = (
        [CodeSite(path, argument.line, "", way) for path, argument in given if (way := _form(argument))]
        if literals
        else []
    )
    usual = commonest("", others)
    if usual.way == "lists":
        numbers = {(path, argument.line) for path, argument in given if argument.shape == "number"}
        literals = [site for site in literals if site[:2] not in numbers]
    norm = Norm(usual.way, "", usual.following, literals)
    if norm.support <= len(given) / 2:
        return
    for site in norm.outnumbered:
        message = f"This gives {code(callee)} a literal, while {norm.share('such arguments')} are {norm.way}."
        yield Departure(catalogue.ARGUMENT_FORM, site, norm, message, norm.is_near_unanimous(AGREEING))


def _form(argument: Argument) -> str:
    match argument.shape:
        case "constant":
            owner = argument.text.rpartition(".")[0]
            return f"constants of {code(owner)}" if owner else code(argument.text)
        case "wrapped":
            owner = argument.text.rpartition(".")[0]
            is_module = owner.isidentifier() and owner not in OWN_OBJECT and len(owner) > 1
            return f"passed through {code(owner if is_module else argument.text)}"
        case "list":
            return "lists"
        case _:
            return ""


def _schemes(callee: str, texts: _Given) -> Iterator[Departure]:
    """Keys and names that are given as text have a case or a prefix, and are no sentences."""
    times = Counter(argument.text for _, argument in texts)
    if len(times) <= SCHEME_TEXTS:
        return
    for way_of in (_key_or_sentence, _prefix, _case):
        sites = [
            CodeSite(path, argument.line, argument.text, way)
            for path, argument in texts
            if (way := way_of(argument.text))
        ]
        norm = commonest("", sites)
        if norm.way in (_LITERAL, _SENTENCE) or norm.support <= len(norm.departing):
            continue
        # Another prefix is another family of keys, and a capital marks somebody else's name.
        strays = [
            site for site in norm.departing if site.way in _OUTSIDE_ANY_SCHEME and f"`{site.word}" not in norm.way
        ]
        strays = [site for site in strays if way_of != _key_or_sentence or site.way == _SENTENCE]
        is_scheme = norm.is_strong and len({site.word for site in norm.following}) >= SCHEME_TEXTS
        for site in strays:
            usual = norm.share(f"texts given to {code(callee)}")
            message = f"{code(site.word)} is outside the scheme: {usual} are {norm.way}."
            # A key that several places use is settled.
            is_due = is_scheme and len(strays) <= TOLERATED_FILES and times[site.word] == 1
            yield Departure(catalogue.KEY_SCHEME, site, norm, message, is_due, f"{callee} {site.word}")


def _prefix(text: str) -> str:
    prefix = _PREFIX.match(text)
    return f"prefixed with {code(prefix[0])}" if prefix else _LITERAL if text else ""


def _case(text: str) -> str:
    return case_of(text.rpartition(".")[2]) if _NAME.fullmatch(text) else ""


def _key_or_sentence(text: str) -> str:
    if _NAME.fullmatch(text):
        return _KEY
    return _SENTENCE if _PROSE.match(text) else _LITERAL


def _omitted(survey: Survey, callee: str, keyword: str, given: int) -> Iterator[Departure]:
    """A limit, such as a timeout, that all other calls give. A call with more arguments may give it by position."""
    calls = survey.calls[callee]
    if not len(calls) * PREVAILING_SHARE < given < len(calls):
        return
    fewest = min(call.positional for _, call in calls if any(argument.slot == keyword for argument in call.arguments))
    sites = (
        CodeSite(
            path, call.line, call.last, keyword if any(argument.slot == keyword for argument in call.arguments) else ""
        )
        for path, call in calls
        if call.arguments and call.positional <= fewest
    )
    norm = split(keyword, "", sites, lambda site: bool(site.way))
    for site in norm.departing:
        message = f"This leaves out {code(keyword)}, which {norm.share(f'calls of {code(callee)}')} give."
        yield Departure(catalogue.ARGUMENT_FORM, site, norm, message, norm.is_near_unanimous(AGREEING, 1))

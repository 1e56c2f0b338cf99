"""The place of what a request spells: a quoted text, an option, a route, a name, a file or a dependency."""

import re

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.evidence import Evidence
from ....codebase.files.roles import Role, is_tooling, role_of
from ....codebase.search.lookup import definitions
from ....codebase.semantic.sources import Definition
from ....config.wording import code
from ....routing.subject import Name
from ..focus import Focus
from ..results import Answer, Claim
from .writing import MOST_PLACES, answer_at, others, quoted, text_answer

_DECLARES_OPTION = re.compile(r"(?i)option|argument|flag|\bArg\b|signature")
_OF_DEPENDENCIES = re.compile(r"(?i)\b(?:versions?|pin(?:ned|s)?|dependenc\w+|librar\w+|installed|requirements?)\b")
# With these, a name or a file is only the way to what is asked for.
_ASKS_FOR_USES = re.compile(r"(?i)\b(?:used|called(?! *,)|referenced|callers?|usages?)\b")
_ASKS_FOR_TESTS = re.compile(r"(?i)\b(?:tests?|specs?) (?:for|of)\b|\btested\b")
_ROLES: tuple[Role, ...] = (
    "source",
    "template",
    "style",
    "config",
    "migration",
    "translation",
    "other",
    "test",
    "docs",
)
_FILES_READ = 30
_COMMENT = ("#", "//", "*", "/*", "<!--")


def quoted_text(focus: Focus, codebase: Codebase) -> Answer | None:
    texts = focus.subject.texts
    own = [shown for shown in texts if shown.text == texts[0].text]
    return text_answer(own, "sure" if own[0].fit != "filled" else "likely", codebase) if own else None


def option(focus: Focus, codebase: Codebase) -> Answer | None:
    for flag, places in (option for option in focus.subject.options if option.places):
        ranked = sorted(places, key=lambda place: (not _declares(flag, place, codebase), is_tooling(place.path)))
        is_declared = _declares(flag, ranked[0], codebase)
        summary = f"{code(flag)} is {'declared' if is_declared else 'spelled'} at {code(ranked[0].place)}."
        return answer_at(summary, "sure" if is_declared else "likely", [quoted("Place", code(flag), ranked)], codebase)
    return None


def _declares(flag: str, place: Evidence, codebase: Codebase) -> bool:
    """Its name begins a string, in or just below a call that speaks of options."""
    opening = r"""(?:^|[(\[,=:]\s*)["'`](?:-\w[, |]+)?(?:--)?|\{--"""
    is_own_string = re.search(rf"""(?:{opening}){re.escape(flag.lstrip("-"))}(?:["'`=}}]| [<\[:])""", place.quote)
    call = " ".join(codebase.lines(place.path)[max(0, place.line - 3) : place.line])
    return is_own_string is not None and _DECLARES_OPTION.search(call) is not None


def route(focus: Focus, codebase: Codebase) -> Answer | None:
    routes = focus.subject.routes[:MOST_PLACES]
    claims: list[Claim] = []
    for mounted in routes:
        places = [(mounted.handler.path, mounted.handler.line)] if mounted.handler else []
        places = list(dict.fromkeys([*places, (mounted.path, mounted.route.line)]))
        label = code(f"{mounted.method} {mounted.pattern}".strip())
        claims.append(quoted("Place", label, [codebase.evidence(path, line) for path, line in places]))
    if not claims:
        return None
    first, verb = claims[0], "answered" if routes[0].handler else "registered"
    summary = f"{first.text} is {verb} at {code(first.evidence[0].place)}.{others(len(claims), 'such route')}"
    is_one = len({mounted.pattern for mounted in routes}) == 1
    return answer_at(summary, "sure" if is_one else "likely", claims, codebase)


def name(focus: Focus, codebase: Codebase) -> Answer | None:
    subject = focus.subject
    if _ASKS_FOR_TESTS.search(subject.prose):
        return None
    # A capital alone may only say where to look, as in "the retry delay of the Slack client".
    names = [one for one in subject.names if len(words.parts(one.text)) > 1 or not one.word.istitle()]
    for one in names or (subject.names if len(subject.terms) <= len(subject.names) + 1 else []):
        if found := one.definitions or definitions(codebase, one.word):
            return _defined(found, focus, codebase)
        if one.holders:
            return _written(one, codebase)
    return None


def _defined(found: list[Definition], focus: Focus, codebase: Codebase) -> Answer:
    """Of several namesakes, the one in the file that the other words point to comes first."""
    chances = focus.ranking.scores if focus.ranking else {}
    found = sorted(found, key=lambda one: (one.symbol.kind == "field", -chances.get(one.path, 0.0)))
    claims = [quoted("Place", code(symbol.qualified), [codebase.evidence(path, symbol.line)]) for path, symbol in found]
    first = claims[0]
    summary = f"{first.text} is defined at {code(first.evidence[0].place)}.{others(len(found), 'definition')}"
    claims = claims[:MOST_PLACES]
    if _ASKS_FOR_USES.search(focus.subject.prose):
        users = sorted(codebase.uses.users(*found[0]), key=lambda user: role_of(user.path) != "source")
        places = [codebase.evidence(path, use.line) for path, use in users]
        claims.append(Claim(heading="Used at", text="", evidence=places))
    return answer_at(summary, "sure" if len(found) == 1 else "likely", claims, codebase)


def _written(name: Name, codebase: Codebase) -> Answer | None:
    """A setting, a variable of the environment or a key has no definition. It is declared where it is given a value."""
    word = re.escape(name.word)
    spelled, given = re.compile(rf"(?<!\w){word}(?!\w)"), re.compile(rf"""{word}["']?\s*(?::|=[^=]|,\s*\S)""")
    paths = sorted((path for path in name.holders if role_of(path) in _ROLES), key=_closeness)[:_FILES_READ]
    places = [
        codebase.evidence(path, number)
        for path in paths
        for number, line in enumerate(codebase.lines(path), start=1)
        if spelled.search(line)
    ]
    places.sort(
        key=lambda place: (_closeness(place.path), place.quote.startswith(_COMMENT), not given.search(place.quote))
    )
    if not places:
        return None
    summary = f"{code(name.word)} is at {code(places[0].place)}.{others(len(places), 'such line')}"
    is_one = len({place.path for place in places if _closeness(place.path) == _closeness(places[0].path)}) == 1
    return answer_at(summary, "sure" if is_one else "likely", [quoted("Place", code(name.word), places)], codebase)


def _closeness(path: str) -> tuple[bool, int]:
    return is_tooling(path), _ROLES.index(role_of(path))


def file(focus: Focus, codebase: Codebase) -> Answer | None:
    """Only when the file is all that is asked for."""
    paths = focus.subject.files
    spelled = {stem for path in paths for stem in words.stems(f"{path} file")}
    if not paths or not all(spelled.issuperset(term.own) for term in focus.subject.terms):
        return None
    summary = f"It is {code(paths[0])}." + "".join(f" There is also {code(path)}." for path in paths[1:])
    return answer_at(summary, "sure", [], codebase)


def dependency(focus: Focus, codebase: Codebase) -> Answer | None:
    pins = focus.subject.dependencies if _OF_DEPENDENCIES.search(focus.subject.prose) else []
    pins = [pin for pin in pins if not _OF_DEPENDENCIES.fullmatch(pin.name)]
    if not pins:
        return None
    first = pins[0]
    places = [pin.evidence for pin in pins if pin.name == first.name]
    summary = f"{code(f'{first.name} {first.version}'.strip())} is asked for at {code(first.evidence.place)}."
    claims = [quoted("Place", code(first.name), places)]
    return answer_at(summary + others(len(places), "such line"), "sure", claims, codebase)

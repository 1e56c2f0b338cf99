"""The lines that depend on a name, an option, a route, a file or a piece of text."""

import re
from dataclasses import dataclass, field, replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.conventions import route_links
from ....codebase.search.usages import Usage, Usages, find_usages, lines_with, url_usages
from ....codebase.semantic.sources import Definition
from ....config.wording import code
from ....routing.subject import CommandOption, Subject
from ...core.results import Certainty
from ..listing import aside_of
from .target import Target, targets

_LITERAL = re.compile(r"(?<![\w/.:-])[A-Za-z]\w+(?:[.:-]\w{2,})+(?![\w/])")
_ROUTE_NAME = re.compile(r"""\b(?:name|as)\W{1,4}["']([\w.:-]+)["']""")
_LITERALS_TRIED = 6
# A target of this weight is spelled out or has its owner beside it.
_CLEAR = 3.0

Place = tuple[str, int]


@dataclass(frozen=True)
class Reach:
    # As the summary names it.
    label: str
    # Where it is defined, the likeliest first.
    homes: list[Place]
    usages: list[Usage]
    certainty: Certainty
    is_data: bool = False
    overrides: list[Definition] = field(default_factory=list[Definition])
    unread: int = 0
    advice: str = ""
    # False when the first home is only the line on which its model first lists it.
    is_defined: bool = True


def reaches(subject: Subject, codebase: Codebase) -> list[Reach]:
    if option := next((option for option in subject.options if option.places), None):
        return [_of_option(option, codebase)]
    chosen = targets(subject, codebase)
    first = chosen[0] if chosen and chosen[0].weight >= _CLEAR else None
    if not (first and first.is_spelled) and (other := _of_route(subject, codebase) or _of_file(subject, codebase)):
        return [other]
    if not first and (literal := _of_literal(subject, codebase)):
        return [literal]
    # Plain words are no stand-in for a name that the request spells and the repository lacks.
    if not first and any(not name.holders for name in subject.names[:1]) and not any(t.owner for t in chosen):
        return []
    return [reach for target in chosen if (reach := _of_name(target, codebase)).usages]


def _of_name(target: Target, codebase: Codebase) -> Reach:
    found = find_usages(codebase, target.word, target.owner)
    homes = [(path, symbol.line) for path, symbol in found.definitions if not aside_of(path, codebase)]
    owners = list(dict.fromkeys(symbol.parent for _, symbol in found.definitions))
    is_ambiguous = not found.owner and len(homes) > 1 and (found.is_code or not found.is_distinct)
    is_parsed = all(family_of(path) for path, _ in homes)
    is_clear = found.is_distinct or (found.is_code and is_parsed)
    certainty: Certainty = "sure" if target.is_spelled and is_clear and not is_ambiguous else "likely"
    advice = ""
    if target.weight < _CLEAR or not (is_clear or found.owner):
        certainty, advice = "guess", "If you mean something else, spell it as the code does, as in `Class.field`."
    elif not target.is_spelled:
        advice = "The name was chosen from your words."
    if is_ambiguous and owners[0]:
        advice = f"Several things have that name. To follow one, ask about {code(f'{owners[0]}.{target.word}')}."
    name = f"{found.owner}.{target.word}" if found.owner else target.word
    reach = Reach(code(name), homes, found.lines, certainty, not found.is_code, found.overrides, found.unread, advice)
    listing = _in_its_model(found, codebase) if not homes else None
    return replace(reach, homes=[listing], is_defined=False) if listing else reach


def _in_its_model(found: Usages, codebase: Codebase) -> Place | None:
    """Some models do not declare their columns."""
    for usage in found.lines if found.owner else ():
        if usage.grade == "named" and layer_of(usage.path) == "storage" and role_of(usage.path) == "source":
            holder = codebase.outline(usage.path).symbol_at(usage.line)
            if holder and words.stems(found.owner) in (words.stems(holder.name), words.stems(holder.parent)):
                return usage.path, usage.line
    return None


def _of_option(option: CommandOption, codebase: Codebase) -> Reach:
    """Its value is read under the flag's own words, from an object such as `args`."""
    word = option.flag.lstrip("-")
    found = find_usages(codebase, word.replace("-", "_"), "" if "-" in word else "args")
    spelled = lines_with(codebase, re.compile(rf"(?<![\w-]){re.escape(option.flag)}(?![\w-])"), [word])
    usages = {(usage.path, usage.line): usage for usage in found.lines}
    for path, line in (*spelled, *((place.path, place.line) for place in option.places)):
        usages[path, line] = Usage(path, line, "named", option.flag)
    home = min(option.places, key=lambda place: not re.search(rf"""["'](--)?{re.escape(word)}["'=]""", place.quote))
    certainty: Certainty = "sure" if "-" in word else "likely"
    return Reach(code(option.flag), [(home.path, home.line)], sorted(usages.values()), certainty, unread=found.unread)


def _of_route(subject: Subject, codebase: Codebase) -> Reach | None:
    if not subject.urls:
        return None
    method, url = subject.urls[0]
    usages, homes = url_usages(codebase, url), list[Place]()
    links = "|".join(["url", "route", "redirect", *map(re.escape, route_links(codebase.libraries))])
    for mounted in subject.routes:
        route = mounted.route
        if mounted.handler:
            homes.append((mounted.handler.path, mounted.handler.line))
        homes.append((mounted.path, route.line))
        # Templates and redirects ask for a route by its name.
        registration = " ".join(codebase.lines(mounted.path)[route.line - 1 : route.last_line][:5])
        for name in _ROUTE_NAME.findall(registration)[:1] if route.handler else ():
            quoted = re.compile(rf"""(?:{links})\w*[ (]+["'](?:\w+:)?{re.escape(name)}["']""")
            usages += [Usage(path, line, "named", url) for path, line in lines_with(codebase, quoted, [name])]
    advice = "Calls are matched by the end of the URL's text, whatever their method."
    reach = Reach(code(f"{method} {url}".strip()), list(dict.fromkeys(homes)), usages, "likely", advice=advice)
    return reach if homes or usages else None


def _of_file(subject: Subject, codebase: Codebase) -> Reach | None:
    if not subject.files:
        return None
    target = subject.files[0]
    usages = [
        Usage(path, line, "resolved", target)
        for path in codebase.imports.importers(target)
        for line, files in codebase.imports.lines(path)
        if target in files
    ]
    name = target.rpartition("/")[2]
    named = lines_with(codebase, re.compile(rf"(?<![\w.-]){re.escape(name)}(?!\w)"), [name])
    is_unique = sum(path.rpartition("/")[2] == name for path in codebase.files) == 1
    usages += [Usage(path, line, "named" if is_unique else "possible", target) for path, line in named]
    # Files of one package need no import.
    for symbol in codebase.outline(target).symbols if codebase.modules.package(target) else ():
        users = codebase.uses.users(target, symbol) if not symbol.parent else []
        usages += [Usage(path, use.line, "resolved", target) for path, use in users if path != target]
    return Reach(code(target), [], usages, "sure" if family_of(target) else "likely")


def _of_literal(subject: Subject, codebase: Codebase) -> Reach | None:
    """An event, a permission or a key of the settings, which the code has as a string."""
    for text in _LITERAL.findall(subject.prose)[:_LITERALS_TRIED]:
        anywhere = re.compile(rf"(?<![\w-]){re.escape(text)}(?![\w-])")
        usages = [Usage(path, line, "named", text) for path, line in lines_with(codebase, anywhere, [text])]
        lines = (codebase.lines(usage.path)[usage.line - 1] for usage in usages if role_of(usage.path) == "source")
        if any(f"{quote}{text}{quote}" in line for line in lines for quote in "\"'`"):
            reach = Reach(code(text), [], usages, "likely")
            return replace(reach, advice="If a constant holds this text, ask about that constant too.")
    return None

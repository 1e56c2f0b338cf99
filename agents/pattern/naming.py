"""Naming: the case of names, and the word that ends the names of one kind."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ...codebase.files.roles import stem_of
from ...codebase.files.words import words_of
from ...codebase.syntax.text_forms import NEVER
from ...codebase.web.handlers import Handlers
from ...config.wording import code
from ..core.conventions import ENOUGH_PLACES, Census, CodeSite, Departure, Norm, commonest, folders
from ..core.file_groups import file_ending
from ..core.siblings import handler_site
from . import catalogue
from .classes import Classes
from .letter_case import case_of, respelled
from .survey import Survey

# A file with this many names in one case follows something else, such as a protocol or a library that it wraps.
OWN_CASE_NAMES = 3
_CAMEL_OR_PASCAL = "camelCase or PascalCase"
_UPPER = "UPPER_CASE"
_FAMILIES = {"camelCase": _CAMEL_OR_PASCAL, "PascalCase": _CAMEL_OR_PASCAL, _UPPER: "snake_case"}
_SMALL = "in small letters"
_SHARED_FILES = frozenset({"index", "__init__", "base", "types", "utils", "doc"})
_CALLED_LIKE_FUNCTIONS = frozenset({"__call__", "__get__", "__enter__"})


def departures(survey: Survey, classes: Classes, handlers: Handlers) -> Iterator[Departure]:
    named: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.paths:
        for symbol in survey.codebase.facts(path).symbols:
            # With a capital, a constant or a variable may hold a class.
            if symbol.kind != "constant" or case_of(symbol.name) != "PascalCase":
                named[symbol.kind].append(CodeSite(path, symbol.line, symbol.name))
    named["variable"] = [site for site in survey.mark_sites("variable") if not site.word[0].isupper()]
    for kind, sites in named.items():
        yield from (
            departure
            for departure in miscased("classes" if kind == "class" else f"{kind}s", sites)
            if not _is_imposed(survey, kind, departure.site)
        )
    yield from _acronyms([site for sites in named.values() for site in sites])
    yield from _receiver_names(survey)
    yield from _class_endings(survey, classes)
    yield from _handler_endings(handlers)
    yield from _file_cases(survey)
    yield from _file_endings(survey)
    yield from _handler_files(survey, handlers)
    yield from _serialised_names(survey)


def _is_imposed(survey: Survey, kind: str, site: CodeSite) -> bool:
    """Whether something other than its author's taste decided a name."""
    name, symbols = site.word, survey.codebase.facts(site.path).symbols
    if survey.means(name, "imposed_names"):
        return True
    if kind == "variable":
        return name in survey.members_used
    if kind == "constant":
        return survey.forms.mixes_constants and case_of(name) in ("camelCase", _UPPER)
    if kind == "field":
        return case_of(name) == "PascalCase" or _is_data(survey, site)
    if kind == "class":
        return any(symbol.parent == name and symbol.name in _CALLED_LIKE_FUNCTIONS for symbol in symbols)
    if kind == "function":
        # The key of a map, such as a library's option.
        return re.search(rf"(^|[{{,])\s*(async )?{re.escape(name)}\s*(:(?!=)|\()", survey.text_at(site)) is not None
    is_shared = len({(path, symbol.parent) for path, symbol in survey.named(name)}) > 1
    return is_shared or any(f"{owner}.{name}" in survey.uses for owner in ("super", "super()", "parent"))


def _is_data(survey: Survey, field: CodeSite) -> bool:
    """Whether a field belongs to a class without methods, which usually mirrors another system's record."""
    facts = survey.codebase.facts(field.path)
    owner = next(
        (symbol.parent for symbol in facts.symbols if symbol.line == field.line and symbol.name == field.word), ""
    )
    return not any(symbol.parent == owner and symbol.kind == "method" for symbol in facts.symbols)


def _acronyms(named: list[CodeSite]) -> Iterator[Departure]:
    """`userId` among `userID` and `feedID`."""
    by_word: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in named:
        if case_of(site.word) in ("camelCase", "PascalCase"):
            for word in words_of(site.word)[1:]:
                by_word[word.lower()].append(CodeSite(*site[:3], word))
    for sites in (spellings for spellings in by_word.values() if len(spellings) >= ENOUGH_PLACES):
        norm = commonest("", sites)
        if not norm.way.isupper():
            continue
        for site in norm.departing:
            message = f"{code(site.word)} has {code(site.way)}, while {norm.share('names')} spell it {code(norm.way)}."
            fix = f"Rename it to {code(site.word.replace(site.way, norm.way))}."
            yield Departure(catalogue.NAME_SPELLING, site, norm, message, norm.is_strict, site.word, fix)


def _receiver_names(survey: Survey) -> Iterator[Departure]:
    by_type: defaultdict[tuple[str, str], list[CodeSite]] = defaultdict(list)
    for path in survey.paths:
        for line, match in survey.text_matches(survey.forms.receiver, path):
            by_type[folders(path)[0], match[2]].append(CodeSite(path, line, match[1], match[1]))
    for (folder, owner), sites in by_type.items():
        norm = commonest(folder, sites)
        for site in norm.departing:
            usual = f"{norm.share(f'methods of {code(owner)}')} call it {code(norm.way)}"
            message, fix = f"The receiver is {code(site.way)}, while {usual}.", f"Rename it to {code(norm.way)}."
            around = survey.function_at(site)
            yield Departure(
                catalogue.NAME_SPELLING, site, norm, message, norm.is_strict, around.qualified if around else owner, fix
            )


def miscased(noun: str, named: Iterable[CodeSite]) -> Iterator[Departure]:
    """A first capital may mean something, such as exported or a component, so only snake_case stands against it."""
    cased = [(site, case) for site in named if (case := case_of(site.word)) and (case != _UPPER or noun == "constants")]
    census = Census(CodeSite(*site[:3], _FAMILIES.get(case, case)) for site, case in cased)
    alike = Counter((site.path, site.way) for site in census.sites)
    for site in census.departing():
        norm, is_due = census.judge(site, strict=True)
        # Among snake_case, a mixed name quotes another, as `get_FOO_display` does.
        if alike[site.path, site.way] >= OWN_CASE_NAMES or (site.way, norm.way) == ("Mixed_Case", "snake_case"):
            continue
        cases = Counter(case_of(other.word) for other in norm.following)
        usual = cases.most_common(1)[0][0]
        way = " or ".join(sorted(cases, key=str.lower))
        keeps_capital = site.word[0].isupper() and "PascalCase" in cases
        fix = f"Rename it to {code(respelled(site.word, 'PascalCase' if keeps_capital else usual))}."
        message = f"{code(site.word)} is {case_of(site.word)}, while {norm.share(noun)} are {way}."
        yield Departure(catalogue.NAME_CASE, site, norm, message, is_due, site.word, fix)


def common_ending(scope: str, sites: Iterable[CodeSite]) -> Norm:
    return commonest(scope, [site._replace(way="".join(words_of(site.word)[-1:])) for site in sites])


def _class_endings(survey: Survey, classes: Classes) -> Iterator[Departure]:
    for base, members in classes.by_ancestor.items():
        if (norm := common_ending("", members)).way in words_of(base):
            yield from _without_ending(norm, f"classes that extend {code(base)}")
    for group, paths in survey.members.items():
        if group.endswith("/"):
            norm = common_ending(group, [own[0] for path in paths if len(own := classes.by_file.get(path, [])) == 1])
            # A class that extends something other than the rest do is their helper.
            kin = {base for site in norm.following for base in classes.ancestors[site._replace(way="")]}
            for departure in _without_ending(norm, "classes"):
                bases = classes.ancestors[departure.site._replace(way="")]
                if not bases or kin.intersection(bases):
                    yield departure


def _handler_endings(handlers: Handlers) -> Iterator[Departure]:
    by_folder: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for handler in handlers.comparable:
        if handler.symbol:
            by_folder[folders(handler.path)[0]].append(handler_site(handler))
    for folder, sites in by_folder.items():
        yield from _without_ending(common_ending(folder, sites), "handlers")


def _without_ending(norm: Norm, noun: str) -> Iterator[Departure]:
    # Where all have one name, as `Command` or `GET`, a framework asks for it.
    if norm.support > len(norm.departing) and len({site.word for site in norm.following}) > 1:
        for site in norm.departing:
            if norm.way not in site.word:
                message = f"{code(site.word)} does not end in {code(norm.way)}, as {norm.share(noun)} do."
                yield Departure(catalogue.NAME_SUFFIX, site, norm, message, norm.is_strict, site.word)


def _file_cases(survey: Survey) -> Iterator[Departure]:
    by_suffix: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in survey.file_sites(survey.served):
        if not survey.means(site.word, "imposed_files"):
            by_suffix[posixpath.splitext(site.path)[1]].append(site)
    for sites in by_suffix.values():
        # Names of one word show no case, but they do show whether capitals are used.
        by_case = Census(site._replace(way=case) for site in sites if (case := case_of(stem_of(site.path))))
        by_capitals = Census(site._replace(way=_SMALL if site.word.islower() else "not") for site in sites)
        capitalised = () if by_case.norm("").way in ("camelCase", "PascalCase") else by_capitals.of("not")
        for census, departing in ((by_case, by_case.departing()), (by_capitals, capitalised)):
            for site in departing:
                norm, is_due = census.judge(site, strict=True)
                stem = stem_of(site.path)
                defined = {symbol.name for symbol in survey.codebase.facts(site.path).symbols}
                if norm.way != site.way and not (stem in defined and norm.way in _CAMEL_OR_PASCAL):
                    message = f"{code(site.word)} is not {norm.way}, as {norm.share('file names')} are."
                    fix = f"Rename it to {code(site.word.replace(stem, respelled(stem, norm.way), 1))}."
                    yield Departure(catalogue.FILE_NAME, site, norm, message, is_due, site.word, fix)


def _serialised_names(survey: Survey) -> Iterator[Departure]:
    """Each folder may speak to another service, so only its own names count."""
    if survey.forms.serialised_name == NEVER:
        return
    pattern = re.compile(survey.forms.serialised_name)
    by_folder: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.served:
        for line, text in enumerate(survey.codebase.lines(path), start=1):
            if (match := pattern.search(text)) and (case := case_of(match[1])):
                by_folder[folders(path)[0]].append(CodeSite(path, line, match[1], case))
    for folder, sites in by_folder.items():
        norm = commonest(folder, sites)
        for site in norm.departing:
            message = f"{code(site.word)} is {site.way}, while {norm.share('serialised names')} are {norm.way}."
            yield Departure(
                catalogue.NAME_CASE, site, norm, message, norm.is_near_unanimous(ENOUGH_PLACES, 1), site.word
            )


def _handler_files(survey: Survey, handlers: Handlers) -> Iterator[Departure]:
    """A folder's other files may be called anything, and a plural is the same ending."""
    by_folder: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in survey.file_sites(sorted({handler.path for handler in handlers.comparable if handler.symbol})):
        by_folder[folders(site.path)[0]].append(site._replace(way=file_ending(site.path).replace("s.", ".")))
    for folder, sites in by_folder.items():
        norm = commonest(folder, sites)
        if not norm.way:
            continue
        for site in norm.outnumbered:
            if not survey.named(stem_of(site.path)):
                usual = file_ending(norm.following[0].path)
                message = f"{code(site.word)} is not named {code(usual)}, as {norm.share('files of handlers')} are."
                yield Departure(catalogue.FILE_NAME, site, norm, message, norm.is_strict, site.word)


def common_file_ending(survey: Survey, folder: str) -> Norm:
    sites = survey.file_sites(survey.members.get(folder, ()))
    return commonest(folder, [site._replace(way=file_ending(site.path)) for site in sites])


def _file_endings(survey: Survey) -> Iterator[Departure]:
    for folder in (group for group in survey.members if not group.startswith("**/")):
        norm = common_file_ending(survey, folder)
        word = norm.way.strip("*_.-").partition(".")[0].lower()
        if not norm.way:
            continue
        for site in norm.outnumbered:
            stem = stem_of(site.path)
            # A file that is named after its class is judged with the class.
            is_free = stem.lower() not in _SHARED_FILES and not survey.named(stem)
            if is_free and word not in site.word.lower():
                message = f"{code(site.word)} is not named {code(norm.way)}, as {norm.share('files')} are."
                yield Departure(catalogue.FILE_NAME, site, norm, message, norm.is_strict, site.word)

"""Naming: the case of names, and the word that ends the names of one kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ...codebase.files.words import words_of
from ...config.wording import code
from ..core.conventions import Census, CodeSite, Departure, Norm, commonest
from ..core.file_groups import file_ending
from . import catalogue
from .letter_case import case_of, respelled
from .survey import Survey

# A file with this many names in one case follows something else, such as a protocol or a library that it wraps.
OWN_CASE_NAMES = 3
_CAMEL_OR_PASCAL = "camelCase or PascalCase"
_UPPER = "UPPER_CASE"
_FAMILIES = {"camelCase": _CAMEL_OR_PASCAL, "PascalCase": _CAMEL_OR_PASCAL, _UPPER: "snake_case"}
_CALLED_LIKE_FUNCTIONS = frozenset({"__call__", "__get__", "__enter__"})


def departures(survey: Survey) -> Iterator[Departure]:
    """Fields and methods are left alone: a column, a wire format or a library's base class may need their names."""
    named: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.paths:
        for symbol in survey.codebase.facts(path).symbols:
            # With a capital, a constant may hold a class, and a function may stand in for one.
            is_like_class = symbol.kind != "class" and case_of(symbol.name) == "PascalCase"
            if symbol.kind not in ("field", "method") and not is_like_class:
                named[symbol.kind].append(CodeSite(path, symbol.line, symbol.name))
    named["variable"] = [site for site in survey.mark_sites("variable") if not site.word[0].isupper()]
    for kind, sites in named.items():
        yield from (
            departure
            for departure in miscased("classes" if kind == "class" else f"{kind}s", sites)
            if not _is_imposed(survey, kind, departure.site)
        )


def _is_imposed(survey: Survey, kind: str, site: CodeSite) -> bool:
    """Whether something other than its author's taste decided a name."""
    name, symbols = site.word, survey.codebase.facts(site.path).symbols
    if survey.means(name, "imposed_names"):
        return True
    if kind == "variable":
        return name in survey.members_used
    if kind == "constant":
        return survey.forms.mixes_constants and case_of(name) in ("camelCase", _UPPER)
    if kind == "class":
        return any(symbol.parent == name and symbol.name in _CALLED_LIKE_FUNCTIONS for symbol in symbols)
    # The key of a map or a member of an object, such as a library's option.
    key = rf"(^|[{{,])\s*(async )?{re.escape(name)}\s*(:(?!=)|\()|\.{re.escape(name)} = "
    return re.search(key, survey.text_at(site)) is not None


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
        fix = f"Rename it and its uses to {code(respelled(site.word, 'PascalCase' if keeps_capital else usual))}."
        message = f"{code(site.word)} is {case_of(site.word)}, while {norm.share(noun)} are {way}."
        yield Departure(catalogue.NAME_CASE, site, norm, message, is_due, site.word, fix)


def common_ending(scope: str, sites: Iterable[CodeSite]) -> Norm:
    return commonest(scope, [site._replace(way="".join(words_of(site.word)[-1:])) for site in sites])


def common_file_ending(survey: Survey, folder: str) -> Norm:
    sites = survey.file_sites(survey.members.get(folder, ()))
    return commonest(folder, [site._replace(way=file_ending(site.path)) for site in sites])

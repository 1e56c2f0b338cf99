"""Error handling: what is raised, what ends the program, and how a request is refused."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...config.wording import code
from ..core.conventions import (
    STRONG_SHARE,
    UNANIMOUS,
    Census,
    CodeSite,
    Departure,
    Norm,
    commonest,
    folders,
)
from . import catalogue
from .survey import Survey, site_of

# By status: how helpers that answer with it are named.
_REFUSALS = {
    "400": r"(?i)bad_?request$",
    "401": r"(?i)unauthori[sz]ed$",
    "403": r"(?i)forbidden$|\.\w+permission_?error$",
    "404": r"(?i)not_?found$",
    "500": r"(?i)server_?error$",
}
# Functions that run at start-up, or that say in their name that they do not return from a failure.
MAY_EXIT = re.compile(r"^(main|init)$|^[mM]ust|(?i:exit|fatal|shutdown|die$)")
_CANNOT_HAPPEN = re.compile(r"(?i)unreachable|impossible|not implemented")
_LOGS = re.compile(r"(?i)^(self\.|this\.)?(log(ger)?|console)\b")
_LOGGED_WITHIN_LINES = 8
_NOT_MODIFIED = re.compile(r"NotModified|\b304\b")
_JSON = re.compile(r"(?i)json")
_ABSTRACT = re.compile(r"NotImplemented|Assertion|Stop(Async)?Iteration")


def departures(survey: Survey) -> Iterator[Departure]:
    raised = [site_of(path, use, use.last) for path, use in survey.using("", "raise") if not _ABSTRACT.search(use.name)]
    yield from _generic(survey, raised)
    yield from _exits(survey, raised)
    yield from _unprefixed(survey)
    yield from _responses(survey)


def _generic(survey: Survey, raised: list[CodeSite]) -> Iterator[Departure]:
    generic = {site.way for site in raised if survey.means(site.way, "generic_errors")}
    own = {symbol.name for _, symbol in survey.definitions if symbol.kind == "class"}
    by_type = Census(raised, survey.kinds)
    for site in raised:
        if site.way not in own and (site.way in generic or survey.means(site.way, "builtin_errors")):
            norm, is_due = by_type.judge(site, strict=True)
            message = f"This raises {code(site.way)}, while {norm.share('errors')} are {code(norm.way)}."
            fix = f"Raise {code(norm.way)}."
            yield Departure(
                catalogue.GENERIC_ERROR,
                site,
                norm,
                message,
                is_due and norm.way in own and norm.files >= UNANIMOUS,
                fix=fix,
            )
    kinds = (site._replace(way="generic" if site.way in generic else "specific") for site in raised)
    census = Census(kinds, survey.kinds)
    for site in census.of("generic"):
        norm, is_due = census.judge(site)
        message = (
            f"This raises a bare {code(site.word)}, while {norm.share('errors')} have a type that says what failed."
        )
        yield Departure(catalogue.GENERIC_ERROR, site, norm, message, is_due and site.word not in own)


def _exits(survey: Survey, raised: list[CodeSite]) -> Iterator[Departure]:
    reported = [site._replace(way="error") for site in raised] + survey.sites_doing("makes_error", "error", "call")
    census = Census(reported + survey.sites_doing("exits", "exit", "call"))
    for site in census.of("exit"):
        around = survey.function_at(site)
        # A file with a `main` is a program of its own, wherever it lies.
        is_program = any(symbol.qualified == "main" for symbol in survey.codebase.facts(site.path).symbols)
        if around and not MAY_EXIT.search(around.name) and not is_program:
            norm, is_due = census.judge(site)
            message = f"This stops with {code(site.word)}, while {norm.share('failures')} reach the caller as errors."
            # Code that logs the reason first has decided that the program cannot go on.
            earlier = (use for use in survey.calls_around(site) if 0 < site.line - use.line <= _LOGGED_WITHIN_LINES)
            is_meant = _CANNOT_HAPPEN.search(survey.text_at(site)) or any(_LOGS.search(use.name) for use in earlier)
            yield Departure(catalogue.ABRUPT_EXIT, site, norm, message, is_due and not is_meant)


def prefixes(survey: Survey) -> list[Norm]:
    """For each folder, the word with which its errors' messages begin."""
    by_folder: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path, mark in survey.marks("message"):
        by_folder[folders(path)[0]].append(CodeSite(path, mark.line, mark.name.rpartition(".")[2], mark.detail))
    return [commonest(folder, sites) for folder, sites in by_folder.items()]


def _unprefixed(survey: Survey) -> Iterator[Departure]:
    own = prefixes(survey)
    # A package with few errors follows its neighbours, where each begins them with a word of its own.
    families: defaultdict[str, list[Norm]] = defaultdict(list)
    for norm in own:
        families[folders(norm.scope.rstrip("/"))[0]].append(norm)
    pooled = [
        Norm(
            norm.way, parent, [site for package in family if package.way for site in package.following], norm.departing
        )
        for parent, family in families.items()
        if sum(bool(package.way) for package in family) >= max(UNANIMOUS, STRONG_SHARE * len(family))
        for norm in family
        if norm.support > len(norm.departing) == 1 and not norm.is_strong
    ]
    for norm in own + pooled:
        for site in norm.departing:
            # A message outside a function is a sentinel, which callers wrap or show as it is.
            if norm.way and not site.way and survey.function_at(site):
                like = "a prefix such as" if norm in pooled else "the prefix"
                message = f"This message lacks {like} {code(norm.way + ':')}, which {norm.share('errors')} have."
                yield Departure(catalogue.ERROR_PREFIX, site, norm, message, norm.is_strong)


def _responses(survey: Survey) -> Iterator[Departure]:
    """A response whose status is known is held against the helpers for that status, and any other against all."""
    helped = {status: survey.sites(pattern, "helper", "call") for status, pattern in _REFUSALS.items()}
    helped[""] = [site for sites in helped.values() for site in sites]
    by_hand: defaultdict[str, list[CodeSite]] = defaultdict(list)
    by_hand[""] = survey.sites_doing("raw_responses", "by hand", "call")
    for path, mark in survey.marks("status"):
        by_hand[mark.detail].append(CodeSite(path, mark.line, mark.name.rpartition(".")[2], "by hand"))
    names = {site.word for site in helped[""]}
    # The helpers themselves have to write by hand.
    makers = {folders(path)[0] for path, symbol in survey.definitions if symbol.name in names}
    for status, sites in by_hand.items():
        census = Census((site for site in helped[status] + sites if folders(site.path)[0] not in makers), survey.kinds)
        for site in census.of("by hand"):
            norm, is_due = census.judge(site, strict=True)
            helper = norm.examples(site.path)[0]
            usual = f"{norm.share('refusals')} use a helper such as {code(helper.word)}"
            message = f"This writes a response by hand, while {usual}."
            is_near = not {*survey.groups(site.path)}.isdisjoint(survey.groups(helper.path))
            # A helper for pages cannot answer in JSON.
            fits = _JSON.search(helper.word) or not _JSON.search(site.word) or helper.word[0].islower()
            is_due = is_due and is_near and bool(fits) and not _NOT_MODIFIED.search(survey.text_at(site))
            yield Departure(catalogue.RESPONSE_BY_HAND, site, norm, message, is_due)

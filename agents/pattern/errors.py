"""Error handling: what is raised, what is dropped, and how a request is refused."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...codebase.files.words import words_of
from ...codebase.syntax.text_forms import NEVER
from ...config.wording import code
from ..core.conventions import (
    ENOUGH_PLACES,
    STRONG_SHARE,
    UNANIMOUS,
    Census,
    CodeSite,
    Departure,
    Norm,
    commonest,
    folders,
    split,
)
from . import catalogue
from .marks import Mark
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
    yield from _swallowed(survey)
    yield from _empty_catches(survey)
    yield from _dropped(survey)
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


def _swallowed(survey: Survey) -> Iterator[Departure]:
    sites: list[CodeSite] = []
    for path in survey.served:
        empty = {line for line, _ in survey.text_matches(survey.forms.swallow, path)}
        for line, _ in survey.text_matches(survey.forms.hides_error, path):
            around = survey.function_at(CodeSite(path, line, ""))
            header = survey.text_at(CodeSite(path, around.line, "")) if around else ""
            if re.compile(survey.forms.returns_error).search(header):
                empty.add(line)
        for line, _ in survey.text_matches(survey.forms.catch, path):
            if not survey.codebase.lines(path)[line - 1].lstrip().startswith(("#", "//")):
                sites.append(CodeSite(path, line, "", "swallowed" if line in empty else "handled"))
    census = Census(sites)
    for site in census.of("swallowed"):
        norm, is_due = census.judge(site)
        message = f"This drops every error unseen, while {norm.share('error handlers')} name it or act on it."
        around = survey.function_at(site)
        yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, is_due, around.qualified if around else "top")


def _empty_catches(survey: Survey) -> Iterator[Departure]:
    """To ignore one kind of error is often right, so it takes a repository that hardly ever does."""
    if survey.forms.empty_catch == NEVER:
        return
    sites: list[CodeSite] = []
    for path in survey.served:
        empty = {line for line, _ in survey.text_matches(survey.forms.empty_catch, path)}
        broad = {line for line, _ in survey.text_matches(survey.forms.swallow, path)} if empty else empty
        lines = (line for line, _ in survey.text_matches(survey.forms.catch, path) if line not in broad)
        sites += [CodeSite(path, line, "", "empty" if line in empty else "") for line in lines]
    norm = split("", "", sites, lambda site: not site.way)
    for site in norm.outnumbered:
        message = f"This catches an error and does nothing, while {norm.share('error handlers')} act or say why not."
        around, is_due = survey.function_at(site), norm.is_near_unanimous(ENOUGH_PLACES)
        yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, is_due, around.qualified if around else "top")


def _dropped(survey: Survey) -> Iterator[Departure]:
    """Some errors are dropped by most who call the function, so each function's callers are counted first."""
    returns_error = re.compile(survey.forms.returns_error)

    def can_fail(path: str, mark: Mark) -> bool:
        """Whether the call is of a function of the project's that returns an error."""
        called = survey.codebase.resolver.resolve(path, mark.line, mark.name).likely
        headers = (survey.text_at(CodeSite(home, symbol.line, "")) for home, symbol in called)
        return bool(called) and all(map(returns_error.search, headers))

    by_callee: defaultdict[str, list[CodeSite]] = defaultdict(list)
    failing: set[CodeSite] = set()
    for path, mark in survey.marks("checked", "dropped"):
        site = CodeSite(path, mark.line, mark.name.rpartition(".")[2], mark.kind)
        if can_fail(path, mark):
            failing.add(site)
        is_statement = site in failing and survey.text_at(site).lstrip().startswith(mark.name)
        if is_statement or not mark.detail:
            by_callee[mark.name].append(site)
    own: list[CodeSite] = []
    for callee, sites in by_callee.items():
        if survey.means(callee, "seldom_fails"):
            continue
        yield from _unchecked(sites, f"calls of {code(callee)}")
        is_habit = sum(site.way == "dropped" for site in sites) > 1
        # The error of a function with a name of one word, such as `Close`, is often dropped on purpose.
        own += [site for site in sites if not is_habit and len(words_of(site.word)) > 1 and site in failing]
    yield from _unchecked(own, "calls of the project's functions")


def _unchecked(sites: list[CodeSite], noun: str) -> Iterator[Departure]:
    norm = split("checked", "", sites, lambda site: site.way == "checked")
    if not norm.following:
        return
    for site in norm.departing:
        message = f"This drops the error of {code(site.word)}, while {norm.share(noun)} check theirs."
        yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, norm.is_strong)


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

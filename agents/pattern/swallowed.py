"""Errors that are dropped: by a handler that does nothing, or by a call whose result nobody looks at.

To lose the error of a call that changes data is a form of its own, since the caller then takes it for saved.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...codebase.files.words import words_of
from ...config.wording import code
from ..core.conventions import ENOUGH_PLACES, Census, CodeSite, Departure, Norm
from . import catalogue
from .marks import IN_FAILURE, STANDS_ALONE, Mark, is_write
from .survey import Survey

# A handler that does nothing fits in so many lines after its first.
_HANDLER_LINES = 4
_RETURNS_A_VALUE = re.compile(r"\breturn[ \t]+\w|\w+ = ")
_WRITES_TO_STREAM = re.compile(r"Write|Flush|Fprint|Send\(")
_EXCUSE = re.compile(
    r"(?i)(//|#).*(ignor|best.effort|optional|nolint|nosec|errcheck|on purpose|intention|deliberate|don't care|fail"
    r"|n(on|ot).(fatal|critical)|error)"
)
_EXCUSE_LINES = 2
# A team that drops the error of one write more often than this has decided that the write may fail.
_LOST_WRITES = 3


def departures(survey: Survey) -> Iterator[Departure]:
    yield from _idle_handlers(survey)
    yield from _dropped(survey)


def _idle_handlers(survey: Survey) -> Iterator[Departure]:
    """To ignore one kind of error is often right, so that takes a repository that hardly ever does."""
    handled = survey.mark_sites("handler", way="handled")
    broad, narrow = dict[CodeSite, tuple[Mark, bool]](), dict[CodeSite, Mark]()
    for path, mark in survey.marks("idle handler"):
        site = CodeSite(path, mark.line, "", "swallowed")
        if body := _starting_at(survey, site, survey.forms.swallow):
            # A value in place of the result, such as None, tells the caller.
            broad[site] = mark, _RETURNS_A_VALUE.search(body.replace("_ = err", "")) is None
        elif _starting_at(survey, site, survey.forms.hides_error) and _returns_errors(survey, site):
            # When the other end has gone, there is nobody to tell.
            broad[site] = mark, _WRITES_TO_STREAM.search(survey.text_at(site)) is None
        elif _starting_at(survey, site, survey.forms.empty_catch):
            narrow[site] = mark
        else:
            handled.append(site._replace(way="handled"))
    census = Census([*handled, *(site._replace(way="handled") for site in narrow), *broad])
    for site, (mark, is_unseen) in broad.items():
        norm, is_due = census.judge(site)
        failures = f"every error of {code(mark.name)}" if mark.name else "every error"
        message = f"This drops {failures} unseen, while {norm.share('error handlers')} name it or act on it."
        is_due = is_due and is_unseen and not mark.detail
        form = catalogue.LOST_WRITE if mark.name else ""
        yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, is_due, _holder(survey, site), form=form)
    norm = Norm("", "", handled, list(narrow))
    for site in norm.outnumbered:
        message = f"This catches an error and does nothing, while {norm.share('error handlers')} act or say why not."
        is_due = norm.is_near_unanimous(ENOUGH_PLACES) and not narrow[site].detail
        yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, is_due, _holder(survey, site))


def _starting_at(survey: Survey, site: CodeSite, pattern: str) -> str:
    """The text that fits a pattern and begins on a site's line."""
    text = survey.text_at(site, _HANDLER_LINES)
    match = re.compile(pattern).search(text)
    return match[0] if match and "\n" not in text[: match.start()] else ""


def _returns_errors(survey: Survey, site: CodeSite) -> bool:
    around = survey.function_at(site)
    return around is not None and _is_fallible(survey, site.path, around.line)


def _is_fallible(survey: Survey, path: str, line: int) -> bool:
    """Whether the function that begins on a line returns an error."""
    return re.compile(survey.forms.returns_error).search(survey.text_at(CodeSite(path, line, ""))) is not None


def _holder(survey: Survey, site: CodeSite) -> str:
    around = survey.function_at(site)
    return around.qualified if around else "top"


def _dropped(survey: Survey) -> Iterator[Departure]:
    """A call is held against the others of its function, and one of the project's also against all checked calls."""
    checked: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path, mark in survey.marks("checked"):
        checked[mark.name].append(CodeSite(path, mark.line, mark.name.rpartition(".")[2]))
    dropped: defaultdict[str, list[CodeSite]] = defaultdict(list)
    own: list[CodeSite] = []
    tidying: set[CodeSite] = set()
    for path, mark in survey.marks("dropped"):
        site, is_alone = CodeSite(path, mark.line, mark.name.rpartition(".")[2]), STANDS_ALONE in mark.detail
        is_deferred = is_alone and not survey.text_at(site).lstrip().startswith(mark.name)
        if is_deferred or survey.means(mark.name, "seldom_fails"):
            continue
        if is_own := _can_fail(survey, site, mark.name):
            own.append(site)
        if is_own or not is_alone:
            dropped[mark.name].append(site)
        if IN_FAILURE in mark.detail:
            tidying.add(site)

    def unchecked(norm: Norm, noun: str) -> Iterator[Departure]:
        for site in norm.outnumbered:
            message = f"This drops the error of {code(site.word)}, while {norm.share(noun)} check theirs."
            is_due = norm.is_strong and site not in tidying and not _is_excused(survey, site)
            form = catalogue.LOST_WRITE if site in own and is_write(site.word) else ""
            yield Departure(catalogue.SWALLOWED_ERROR, site, norm, message, is_due, form=form, cause=site.word)

    for callee, sites in dropped.items():
        yield from unchecked(Norm("", "", checked[callee], sites), f"calls of {code(callee)}")
    # What several callers drop, and the error of a function such as `Close`, is often dropped on purpose.
    times = Counter(site.word for site in own)
    strays = [site for site in own if is_write(site.word) and times[site.word] <= _LOST_WRITES]
    strays += [site for site in own if times[site.word] == 1 and words_of(site.word)[1:] and not is_write(site.word)]
    everywhere = [site for sites in checked.values() for site in sites]
    yield from unchecked(Norm("", "", everywhere, strays), "calls that can fail")


def _can_fail(survey: Survey, site: CodeSite, callee: str) -> bool:
    """Whether a call is of a function of the project's that returns an error. Names rule out most calls cheaply."""
    if not any(_is_fallible(survey, path, symbol.line) for path, symbol in survey.named(site.word)):
        return False
    called = survey.codebase.resolver.resolve(site.path, site.line, callee).likely
    return bool(called) and all(_is_fallible(survey, path, symbol.line) for path, symbol in called)


def _is_excused(survey: Survey, site: CodeSite) -> bool:
    """Whether a comment on the line or just above it speaks of the failure."""
    return _EXCUSE.search(survey.text_up_to(site, _EXCUSE_LINES)) is not None

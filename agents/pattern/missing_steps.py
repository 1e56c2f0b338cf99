"""Steps that go together: what nearly always follows a call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...codebase.files.words import words_of
from ...codebase.syntax.usage import HANDED_ON, TESTED, Call
from ...config.wording import code
from ..core.conventions import UNANIMOUS, CodeSite, Departure, Norm, folders
from . import catalogue
from .survey import Called, Survey

# Outside one file, this many have to agree.
AGREEING = 10
# A step that fewer take is not looked at further.
USUAL_SHARE = 0.75
# Much else is done with most results, but only leaving out one of these is a fault.
_FINISHES = re.compile(r"(?i)[.>](close|commit|rollback|unlock|release|dispose|cancel|stop|flush|wait|save|err)$")
_CHECKS = re.compile(r"(?i)\._?(check|ensure|verify|validate|require|authori[sz]e)")
_ANSWERS = re.compile(r"(?i)^(?!.*log).*(respon|^res\.|^http\.|redirect|abort|send.*error|write.*error)")
# The compiler knows what may be null.
_TYPED = (".ts", ".tsx", ".rs", ".dart")


def departures(survey: Survey) -> Iterator[Departure]:
    for callee, calls in survey.calls.items():
        if len(calls) > UNANIMOUS and "?" not in callee:
            yield from _without_return(callee, calls)
            by_subject: defaultdict[str, list[Called]] = defaultdict(list)
            for called in calls:
                if called.call.bound not in ("", "_", "err") and not _is_keyed(called.call):
                    by_subject[_subject(called.call)].append(called)
            for alike in by_subject.values():
                for scope, near in _scopes(alike):
                    yield from _without_follow_up(survey, callee, scope, near)


def _is_keyed(call: Call) -> bool:
    """A function that is given a key, as `setting("theme")` is, returns another thing for each."""
    return any(argument.shape == "text" and " " not in argument.text for argument in call.arguments[:1])


def _subject(call: Call) -> str:
    """A function that is given a class, as `load(Note)` is, does another job for each."""
    told = [argument.text for argument in call.arguments[:1] if argument.shape == "constant"]
    return " ".join(told + [argument.slot for argument in call.arguments[1:2]]) if told else ""


def _scopes(calls: Sequence[Called]) -> Iterator[tuple[str, list[Called]]]:
    found: defaultdict[str, list[Called]] = defaultdict(list)
    for called in calls:
        for scope in dict.fromkeys(("", folders(called.path)[0], called.path)):
            found[scope].append(called)
    return ((scope, near) for scope, near in found.items() if len(near) > UNANIMOUS)


def _without_follow_up(survey: Survey, callee: str, scope: str, calls: list[Called]) -> Iterator[Departure]:
    for fate, count in Counter(fate for _, call in calls for fate in call.fates).most_common():
        if not len(calls) * USUAL_SHARE <= count < len(calls) or not _matters(survey, calls[0], fate):
            continue
        following = [CodeSite(path, call.line, call.last) for path, call in calls if fate in call.fates]
        # A result that is returned or stored may be dealt with elsewhere.
        # A method that the others test may also be called so that it raises.
        excuses = {fate, HANDED_ON, fate.removeprefix(TESTED)}
        lacking = [called for called in calls if excuses.isdisjoint(called.call.fates)]
        norm = Norm(fate, scope, following, [CodeSite(path, call.line, call.last) for path, call in lacking])
        is_due = norm.is_near_unanimous(AGREEING, 1 if fate.startswith(TESTED + ".") else 2)
        is_due |= scope == calls[0].path and fate[0] != ">" and norm.is_near_unanimous(UNANIMOUS, 1)
        for site, (_, call) in zip(norm.departing, lacking, strict=True):
            usual = norm.share(f"results of {code(callee)}")
            message = f"Nothing here {_step(call.bound, fate)}, as is done with {usual}."
            yield Departure(catalogue.MISSING_STEP, site, norm, message, is_due)


def _matters(survey: Survey, called: Called, fate: str) -> bool:
    """Whether leaving a step out is a fault. A library's `get` or `next` has too many uses to need one test."""
    last = called.call.last
    # A new object need not be kept.
    if last[:1].isupper() and not survey.forms.capitalises_functions:
        return False
    if fate == TESTED:
        return len(words_of(last)) > 1 and bool(survey.named(last)) and not called.path.endswith(_TYPED)
    is_check = _CHECKS.search(fate) or survey.means(fate[1:].rpartition(".")[2], "checks")
    return fate.startswith(TESTED) or bool(is_check or _FINISHES.search(fate))


def _step(variable: str, fate: str) -> str:
    if fate.startswith(TESTED):
        return f"tests {code(variable + fate[1:])}"
    return f"calls {code(variable + fate)}" if fate[0] != ">" else f"gives {code(variable)} to {code(fate[1:])}"


def _without_return(callee: str, calls: Sequence[Called]) -> Iterator[Departure]:
    """A refusal after which the function carries on."""
    leaving = [CodeSite(path, call.line, call.last) for path, call in calls if call.ending == "leaves"]
    if len(leaving) > len(calls) / 2 and _ANSWERS.search(callee):
        going_on = [CodeSite(path, call.line, call.last) for path, call in calls if call.ending == "falls through"]
        norm = Norm("", "", leaving, going_on)
        for site in going_on:
            message = f"The function carries on after {code(callee)}, while {norm.share('such branches')} return."
            yield Departure(catalogue.MISSING_STEP, site, norm, message, norm.is_near_unanimous(AGREEING))

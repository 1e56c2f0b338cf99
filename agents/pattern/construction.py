"""How objects are obtained: rows through the project's loaders, and services through constructors."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...codebase.files.roles import stem_of
from ...codebase.files.words import words_of
from ...codebase.syntax.usage import TESTED, Call
from ...config.wording import code
from ..core.conventions import UNANIMOUS, CodeSite, Departure, Norm
from . import catalogue
from .classes import Classes
from .survey import Called, Survey, sites_of

# A class is a service when this many constructors ask for it.
INJECTIONS = 3
# How a row is loaded, least direct first: `note_for(…)`, `load(Note, …)` and `Note.find(…)`.
_BY_HELPER, _BY_LIBRARY, _ON_CLASS = range(3)
_LOOKS_UP = re.compile(r"(?i)\.(get|find|first)\w*$")
_OWNED = re.compile(r"(?i)id$|owner|user")
_CONSTRUCTORS = frozenset({"__construct", "__init__", "constructor"})


def departures(survey: Survey, classes: Classes) -> Iterator[Departure]:
    yield from _loaded(survey, classes)
    yield from _injected(survey)


def _loaded(survey: Survey, classes: Classes) -> Iterator[Departure]:
    """`note = Note.find(…)`, where the files around get each `note` from a function that does more."""
    named = {"".join(words_of(site.word)).lower(): site.word for site in classes.ancestors if classes.ancestors[site]}
    groups: defaultdict[tuple[str, str], list[tuple[int, Called]]] = defaultdict(list)
    for path in survey.served:
        for call in survey.usage(path).calls:
            model = named.get(call.bound.replace("_", "").lower())
            if model and (level := _directness(survey, call, model)) is not None:
                for scope in (path, *survey.groups(path)):
                    groups[model, scope].append((level, Called(path, call)))
    for (model, scope), loads in groups.items():
        for level in (_BY_LIBRARY, _ON_CLASS):
            helped = [called for own, called in loads if own < level]
            helpers = {call.last for _, call in helped}
            # A caller that limits the query or tests its result does the helper's work itself.
            direct = [
                called
                for own, called in loads
                if own == level and not (level == _BY_LIBRARY and _is_compared(called.call))
            ]
            direct = [site for site in sites_of(direct) if not _is_inside(survey, site, helpers)]
            if len(helped) <= len(direct):
                continue
            for site in direct:
                usual = Counter(call.callee for _, call in helped).most_common(1)[0][0]
                norm = Norm(usual, scope, sites_of(helped), direct)
                message = (
                    f"This loads {code(model)} itself, while {norm.share('loads')} use a helper such as {code(usual)}."
                )
                yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, norm.is_near_unanimous(UNANIMOUS, 1))


def _is_inside(survey: Survey, site: CodeSite, functions: set[str]) -> bool:
    around = survey.function_at(site)
    return around is not None and around.name in functions


def _directness(survey: Survey, call: Call, model: str) -> int | None:
    """How directly a call loads a row of a model, or None if it loads none."""
    if call.root == model:
        return _ON_CLASS if _LOOKS_UP.search(call.name) and not call.is_tried and TESTED not in call.fates else None
    if any(argument.shape == "constant" and argument.text == model for argument in call.arguments[:1]):
        return _BY_LIBRARY
    return _BY_HELPER if call.root != call.bound and call.last != model and survey.named(call.last) else None


def _is_compared(call: Call) -> bool:
    is_limited = any(_OWNED.search(argument.slot) for argument in call.arguments[2:])
    return is_limited or any(fate.startswith(TESTED) and _OWNED.search(fate) for fate in call.fates)


def _injected(survey: Survey) -> Iterator[Departure]:
    """A class that constructors ask for, and that one place makes or fetches itself."""
    asked: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path in survey.served:
        for signature in survey.usage(path).signatures:
            if signature.name in _CONSTRUCTORS:
                for _, kind in signature.parameters:
                    asked[kind].append(CodeSite(path, signature.line, signature.name))
    injected = {site.path for kind, sites in asked.items() if survey.named(kind) for site in sites}
    fetched: defaultdict[str, list[Called]] = defaultdict(list)
    for callee in (callee for callee in survey.calls if survey.means(callee, "containers")):
        for called in survey.calls[callee]:
            for argument in called.call.arguments[:1]:
                fetched[argument.text.removesuffix(".class")].append(called)
    for kind, sites in asked.items():
        homes = {path for path, _ in survey.named(kind)}
        # What has no dependencies of its own, such as a row, may be made anywhere.
        made = fetched[kind] + (survey.calls.get(kind, []) if homes & injected else []) if homes else []
        norm = Norm(kind, "", sites, sites_of(made))
        for site in norm.outnumbered:
            message = f"This gets its own {code(kind)}, while {norm.share('places')} have it injected."
            is_due = (
                norm.is_near_unanimous(INJECTIONS, 1)
                and site.path in injected - homes
                and stem_of(site.path) not in survey.calls
            )
            yield Departure(
                catalogue.BYPASSED_HELPER, site, norm, message, is_due, fix="Ask for it in the constructor."
            )

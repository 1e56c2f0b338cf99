"""Going round what the project provides: its helpers, its subclasses, its loaders and its injected services."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..wording import code
from . import catalogue
from .classes import Classes
from .norms import ENOUGH_PLACES, UNANIMOUS, Departure, Norm, Site
from .spelling import stem_of, words_of
from .survey import Called, Survey
from .usage import OWN_OBJECT, TESTED, Call

# A helper has to be called this often before going round it is a departure.
HELPER_CALLS = 12
# Where the project's class is named after the one that it replaces, fewer uses show what is meant.
REPLACING = 5
WRAPPER_LINES = 8
FEW = 3
# How a row is loaded: by a function of the project's, by a library's that is told the class, or on the class itself.
_HELPED, _TOLD, _LOOKED_UP = range(3)
_LOOKS_UP = re.compile(r"(?i)\.(get|find|first)\w*$")
_OWNED = re.compile(r"(?i)id$|owner|user")
_CONSTRUCTORS = frozenset({"__construct", "__init__", "constructor"})
_CONTAINER = re.compile(r"^(app|resolve)$|\.make$")


def departures(survey: Survey, classes: Classes) -> Iterator[Departure]:
    by_last: defaultdict[str, list[Called]] = defaultdict(list)
    for callee, calls in survey.calls.items():
        by_last[callee.rpartition(".")[2]] += calls
    yield from _namesakes(survey, by_last)
    yield from _wrapped(survey, by_last)
    yield from _replaced(classes, by_last)
    yield from _loaded(survey, classes)
    yield from _injected(survey)


def _sites(calls: list[Called]) -> list[Site]:
    return [Site(path, call.line, call.last, call.callee) for path, call in calls]


def _bypass(norm: Norm, is_due: bool) -> Iterator[Departure]:
    for site in norm.departing if norm.support > len(norm.departing) else ():
        message = f"This uses {code(site.way)}, while {norm.share('places')} use {code(norm.way)}."
        fix = f"Use {code(norm.way)}."
        yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, is_due and norm.reaches(site.path), fix=fix)


def _namesakes(survey: Survey, by_last: dict[str, list[Called]]) -> Iterator[Departure]:
    """`requests.post` among `self.post`, and `request.validate` among `this.validate(request)`."""
    for last, calls in by_last.items():
        if len(calls) <= HELPER_CALLS or not last.isidentifier():
            continue
        homes = {path for path, symbol in survey.references.definitions(last) if symbol.kind != "field"}
        by_scope: defaultdict[str, list[Called]] = defaultdict(list)
        for each in calls:
            for scope in ("", *survey.kinds(each.path)) if each.path not in homes else ():
                by_scope[scope].append(each)
        for scope, near in by_scope.items():
            usual, count = Counter(call.name for _, call in near).most_common(1)[0]
            if count >= max(HELPER_CALLS, len(near) / 2) and count < len(near):
                following = [each for each in near if each.call.name == usual]
                # A library's function is the project's choice only if it is imported by name, and often.
                is_chosen = usual == last and last.islower() and count >= ENOUGH_PLACES and _module(survey, following[0])
                if is_chosen or any(_is_call_of(following[0].call, home) for home in homes):
                    norm = Norm(usual, scope, _sites(following), _sites(_rivals(survey, following, near)))
                    yield from _bypass(norm, norm.is_near_unanimous(HELPER_CALLS, 4) and norm.files >= UNANIMOUS)


def _is_call_of(call: Call, home: str) -> bool:
    """Whether a call may mean a function of that file: bare, on the object at hand, or by the module's name."""
    owner = call.name.rpartition(".")[0]
    return owner in ("", *OWN_OBJECT) or owner in (stem_of(home), posixpath.basename(posixpath.dirname(home)))


def _rivals(survey: Survey, following: list[Called], near: list[Called]) -> list[Called]:
    """Calls on what the helper is given, and calls of a library that take as many arguments as the helper."""
    firsts = Counter(each.text for _, call in following for each in call.arguments[:1] if each.shape == "variable")
    taken = {name for name, times in firsts.items() if times > len(following) / 2}
    counts, model = {call.positional for _, call in following}, following[0]
    return [
        each
        for each in near
        if each.call.name != model.call.name
        if (each.call.name.rpartition(".")[0] in taken and each.call.positional + 1 in counts)
        or (each.call.positional in counts and _is_library(survey, each, model))
    ]


def _module(survey: Survey, called: Called) -> str:
    """Where the first name of a call's chain is imported from, or nothing."""
    root = called.call.root
    imports = survey.codebase.facts(called.path).imports
    return next((each.module for each in imports if root in (each.names or each.module.split("/")[-1:])), "")


def _is_library(survey: Survey, rival: Called, model: Called) -> bool:
    """Whether a call is of a function in another module than the model's, and not in a class of the project's."""
    call, module = rival.call, _module(survey, rival)
    if call.is_on_variable or call.name.count(".") != 1 or survey.references.definitions(call.root):
        return False
    is_same = stem_of(_module(survey, model)) in (call.root, stem_of(module) or None)
    return not is_same and not module.startswith(".") and bool(module or call.root[:1].isupper())


def _wrapped(survey: Survey, by_last: dict[str, list[Called]]) -> Iterator[Departure]:
    """A short and much used function around one call, which another place makes itself with the same constants."""
    for path, symbol in survey.definitions:
        users = by_last.get(symbol.name, [])
        if len(users) < HELPER_CALLS or symbol.kind == "class" or symbol.end - symbol.line > WRAPPER_LINES:
            continue
        users = [each for each in users if _is_call_of(each.call, path)]
        inside = [call for call in survey.usage(path).calls if symbol.line <= call.line <= symbol.end]
        if len(survey.references.definitions(symbol.name)) > 1 or not inside:
            continue
        core = max(inside, key=lambda call: len(call.name))
        is_alone = all(core.name.startswith(each.name) for each in inside if "." in each.name)
        if core.is_on_variable or core.root in OWN_OBJECT or "." not in core.name or not is_alone:
            continue
        fixed = {each[:3] for each in core.arguments if each.shape in ("text", "constant", "number")}
        if any(each.shape == "list" for each in core.arguments):
            continue
        direct = [
            each
            for each in survey.calls.get(core.callee, [])
            if each.path != path and each.call.name == core.name and fixed <= {a[:3] for a in each.call.arguments}
        ]
        norm = Norm(symbol.name, "", _sites(users), _sites(direct))
        yield from _bypass(norm, norm.is_near_unanimous(HELPER_CALLS) and norm.files >= FEW)


def _replaced(classes: Classes, by_last: dict[str, list[Called]]) -> Iterator[Departure]:
    """A library's class, where the rest makes the project's only subclass of it."""
    own = {site.word for site in classes.ancestors}
    for base, members in classes.by_ancestor.items():
        if len(members) == 1 and base not in own and (name := members[0].word).endswith(base):
            norm = Norm(name, "", _sites(by_last.get(name, [])), _sites(by_last.get(base, [])))
            yield from _bypass(norm, norm.is_near_unanimous(REPLACING, 1))


def _loaded(survey: Survey, classes: Classes) -> Iterator[Departure]:
    """`note = Note.objects.get(…)`, where the files around get each `note` from a function that does more."""
    named = {"".join(words_of(site.word)).lower(): site.word for site in classes.ancestors if classes.ancestors[site]}
    groups: defaultdict[tuple[str, str], list[tuple[int, Called]]] = defaultdict(list)
    for path in survey.served:
        for call in survey.usage(path).calls:
            model = named.get(call.bound.replace("_", "").lower())
            if model and (level := _directness(survey, call, model)) is not None:
                for scope in (path, *survey.groups(path)):
                    groups[model, scope].append((level, Called(path, call)))
    for (model, scope), loads in groups.items():
        for level in (_TOLD, _LOOKED_UP):
            helped = [each for own, each in loads if own < level]
            helpers = {call.last for _, call in helped}
            # One who tests what was loaded does the helper's work on the spot.
            direct = [each for own, each in loads if own == level and not (level == _TOLD and _is_compared(each.call))]
            direct = [s for s in _sites(direct) if not ((around := survey.function_at(s)) and around.name in helpers)]
            for site in direct if len(helped) > len(direct) else ():
                usual = Counter(call.callee for _, call in helped).most_common(1)[0][0]
                norm = Norm(usual, scope, _sites(helped), direct)
                message = f"This loads {code(model)} itself, while {norm.share('loads')} use a helper such as {code(usual)}."
                yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, norm.is_near_unanimous(UNANIMOUS, 1))


def _directness(survey: Survey, call: Call, model: str) -> int | None:
    if call.root == model:
        return _LOOKED_UP if _LOOKS_UP.search(call.name) and not call.is_tried and TESTED not in call.fates else None
    if any(each.shape == "constant" and each.text == model for each in call.arguments[:1]):
        return _TOLD
    return _HELPED if call.root != call.bound and call.last != model and survey.references.definitions(call.last) else None


def _is_compared(call: Call) -> bool:
    return any(fate.startswith(TESTED) and _OWNED.search(fate) for fate in call.fates)


def _injected(survey: Survey) -> Iterator[Departure]:
    """A class that constructors ask for, and that one place makes or fetches itself."""
    asked: defaultdict[str, list[Site]] = defaultdict(list)
    for path in survey.served:
        for signature in survey.usage(path).signatures:
            for _, kind in signature.parameters if signature.name in _CONSTRUCTORS else ():
                asked[kind].append(Site(path, signature.line, signature.name))
    injected = {site.path for kind, sites in asked.items() if survey.references.definitions(kind) for site in sites}
    fetched: defaultdict[str, list[Called]] = defaultdict(list)
    for callee in filter(_CONTAINER.search, survey.calls):
        for each in survey.calls[callee]:
            for argument in each.call.arguments[:1]:
                fetched[argument.text.removesuffix(".class")].append(each)
    for kind, sites in asked.items():
        made = survey.calls.get(kind, []) + fetched[kind] if survey.references.definitions(kind) else []
        norm = Norm(kind, "", sites, _sites(made))
        homes = {path for path, _ in survey.references.definitions(kind)} if made else set[str]()
        for site in norm.departing if norm.support > len(made) else ():
            message = f"This gets its own {code(kind)}, while {norm.share('places')} have it injected."
            is_due = norm.is_near_unanimous(FEW, 1) and site.path in injected - homes
            yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, is_due, fix="Ask for it in the constructor.")

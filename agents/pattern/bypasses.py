"""Code that goes round what the project provides: its helpers, its subclasses and its HTTP client."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...codebase.files.roles import stem_of
from ...codebase.syntax.usage import OWN_OBJECT, Call
from ...config.wording import code
from ..core.conventions import ENOUGH_PLACES, UNANIMOUS, CodeSite, Departure, Norm, commonest, folders
from . import catalogue
from .classes import Classes
from .layering import Imports
from .survey import Called, Survey, sites_of

# A helper has to be called this often before going round it is a departure.
HELPER_CALLS = 12
# Where the project's class is named after the one that it replaces, fewer uses show what is meant.
REPLACING = 5
# Calls of a second way in, at most.
FEW = 3
STRAY_CALLS = 4
_OPENS = re.compile(r"make|get|to|create|of|route")
_DOTTED_KEY = re.compile(r"([a-z_]+)\.[\w.]+")
_VARIANT = re.compile(r"(\w+)\.([A-Z]{3,})(?:[A-Z][a-z]\w*)?")


def departures(survey: Survey) -> Iterator[Departure]:
    by_last: defaultdict[str, list[Called]] = defaultdict(list)
    for callee, calls in survey.calls.items():
        by_last[callee.rpartition(".")[2]] += calls
    yield from _namesakes(survey, by_last)
    yield from _second_entrances(survey)
    yield from _variants(survey)
    yield from _base_for_subclass(Classes(survey), by_last)
    yield from _clients(survey, Imports(survey))


def _bypass(norm: Norm, is_due: bool) -> Iterator[Departure]:
    for site in norm.outnumbered:
        message = f"This uses {code(site.way)}, while {norm.share('places')} use {code(norm.way)}."
        fix = f"Use {code(norm.way)}."
        yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, is_due and norm.reaches(site.path), fix=fix)


def _namesakes(survey: Survey, by_last: dict[str, list[Called]]) -> Iterator[Departure]:
    """`client.post` among `self.post`, and `request.validate` among `this.validate(request)`."""
    for last, calls in by_last.items():
        is_class = last[:1].isupper() and not survey.forms.capitalises_functions
        if len(calls) <= HELPER_CALLS or not last.isidentifier() or is_class:
            continue
        homes = {path for path, symbol in survey.named(last) if symbol.kind != "field"}
        by_scope: defaultdict[str, list[Called]] = defaultdict(list)
        for called in calls:
            if called.path not in homes:
                for scope in ("", *survey.kinds(called.path)):
                    by_scope[scope].append(called)
        for scope, near in by_scope.items():
            usual, count = Counter(call.name for _, call in near).most_common(1)[0]
            if max(ENOUGH_PLACES if usual == last else HELPER_CALLS, len(near) / 2) <= count < len(near):
                following = [called for called in near if called.call.name == usual]
                # A library's function is the project's choice only if it is imported by name, and often.
                is_chosen = usual == last and last.islower() and _module(survey, following[0])
                if is_chosen or _is_call_of(survey, following[0], homes):
                    # From another package the helper itself goes by a longer name.
                    rivals = (
                        rival for rival in _rivals(survey, following, near) if not _is_call_of(survey, rival, homes)
                    )
                    norm = Norm(usual, scope, sites_of(following), sites_of(rivals))
                    yield from _bypass(
                        norm, norm.is_near_unanimous(HELPER_CALLS, STRAY_CALLS) and norm.files >= UNANIMOUS
                    )


def _is_call_of(survey: Survey, called: Called, homes: set[str]) -> bool:
    """Whether a call may be of a helper in some files: bare, on the object at hand, or through one of those modules."""
    owner = called.call.name.rpartition(".")[0]
    if owner in ("", *OWN_OBJECT):
        return bool(homes)
    is_module = owner.isidentifier() and not called.call.is_on_variable
    return is_module and (callee := survey.callee(called)) is not None and callee.path in homes


def _rivals(survey: Survey, following: list[Called], near: list[Called]) -> list[Called]:
    """Calls on what the helper is given, and calls of a library that take as many arguments as the helper."""
    firsts = Counter(
        argument.text for _, call in following for argument in call.arguments[:1] if argument.shape == "variable"
    )
    taken = {name for name, times in firsts.items() if times > len(following) / 2}
    # A method is at hand only to the classes that have it.
    reach = {group for called in following for group in survey.kinds(called.path) or survey.groups(called.path)}
    near = [
        called for called in near if following[0].call.root not in OWN_OBJECT or reach & {*survey.groups(called.path)}
    ]
    counts, model = {call.positional for _, call in following}, following[0]
    return [
        called
        for called in near
        if called.call.name != model.call.name
        if (called.call.name.rpartition(".")[0] in taken and called.call.positional + 1 in counts)
        or (called.call.positional in counts and _is_library(survey, called, model))
    ]


def _module(survey: Survey, called: Called) -> str:
    """Where the first name of a call's chain is imported from, or nothing."""
    root = called.call.root
    imports = survey.codebase.facts(called.path).imports
    return next((entry.module for entry in imports if root in (entry.names or entry.module.split("/")[-1:])), "")


def _is_library(survey: Survey, rival: Called, model: Called) -> bool:
    """Whether a call is of a function in another module than the model's, and not in a class of the project's."""
    call, module = rival.call, _module(survey, rival)
    if call.is_on_variable or call.name.count(".") != 1 or survey.named(call.root):
        return False
    # Their functions have everyday names, such as `create` and `from`, which no helper means to replace.
    if survey.means(call.root, "everyday_classes"):
        return False
    is_same = stem_of(_module(survey, model)) in (call.root, stem_of(module) or None)
    return not is_same and not module.startswith(".") and bool(module or call.root[:1].isupper())


def _second_entrances(survey: Survey) -> Iterator[Departure]:
    """A second way into a library: `Config::get` among `config`, or another function given the keys of `trans`."""
    helpers = {
        callee: calls
        for callee, calls in survey.calls.items()
        if len(calls) >= ENOUGH_PLACES
        and callee.rpartition(".")[0] in ("", *OWN_OBJECT)
        and calls[0].call.last.islower()
    }
    by_stem = {_stem(calls[0].call.last): callee for callee, calls in helpers.items() if "." not in callee}
    keyed = Counter((_family(call), callee) for callee, calls in helpers.items() for _, call in calls)
    by_family = {family: callee for (family, callee), count in keyed.items() if family and count >= HELPER_CALLS}
    rivals: defaultdict[str, list[Called]] = defaultdict(list)
    for callee, calls in survey.calls.items():
        call = calls[0].call
        if len(calls) <= FEW and not call.is_on_variable and not survey.named(call.root):
            if call.root[:1].isupper() and call.name.count(".") == 1 and _OPENS.fullmatch(call.last):
                rivals[by_stem.get(_stem(call.root), "")] += calls
            elif callee == call.root and (helper := by_family.get(_family(call), "")) not in callee:
                rivals[helper] += calls
    for helper, calls in rivals.items():
        norm = Norm(helper, "", sites_of(helpers.get(helper, [])), sites_of(calls))
        yield from _bypass(norm, norm.is_near_unanimous(ENOUGH_PLACES))


def _stem(name: str) -> str:
    return re.sub(r"(e|or|er)$", "", name.lower())


def _family(call: Call) -> str:
    """The first part of the dotted key that a call is given."""
    keys = (_DOTTED_KEY.fullmatch(argument.text) for argument in call.arguments[:1] if argument.shape == "text")
    return next((key[1] for key in keys if key), "")


def _variants(survey: Survey) -> Iterator[Departure]:
    """`response.HTMLError` in a folder that calls `response.JSONError` and nothing else for HTML."""
    groups: defaultdict[tuple[str, str], list[CodeSite]] = defaultdict(list)
    for callee, calls in survey.calls.items():
        if len(calls) >= UNANIMOUS and (match := _VARIANT.fullmatch(callee)):
            for path, call in calls:
                groups[folders(path)[0], match[1]].append(CodeSite(path, call.line, call.last, match[2]))
    for (folder, owner), sites in groups.items():
        norm = commonest(folder, sites)
        for site in norm.outnumbered:
            if (twin := f"{owner}.{site.word.replace(site.way, norm.way, 1)}") in survey.calls:
                usual = norm.share(f"calls of {code(owner)}")
                message = f"This is the call for {site.way}, while {usual} are for {norm.way}."
                is_due = norm.is_near_unanimous(ENOUGH_PLACES, 1)
                yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, is_due, fix=f"Use {code(twin)}.")


def _base_for_subclass(classes: Classes, by_last: dict[str, list[Called]]) -> Iterator[Departure]:
    """A library's class, where the rest makes the project's only subclass of it."""
    own = {site.word for site in classes.ancestors}
    for base, members in classes.by_ancestor.items():
        if len(members) == 1 and base not in own and (name := members[0].word).endswith(base):
            norm = Norm(name, "", sites_of(by_last.get(name, [])), sites_of(by_last.get(base, [])))
            yield from _bypass(norm, norm.is_near_unanimous(REPLACING, 1))


def _clients(survey: Survey, imports: Imports) -> Iterator[Departure]:
    """The project's own client is a file that uses a library's, and that many import. It has the limits and checks."""
    direct = survey.sites_doing("http_clients", "", "call")
    makers = {site.path for site in direct}
    users = [
        (target, site)
        for path in survey.served
        if makers
        for target, site in imports.of(path).items()
        if target in makers
    ]
    counts = Counter(target for target, _ in users)
    own = {folders(target)[0] for target, count in counts.items() if count >= UNANIMOUS}
    if own:
        client = counts.most_common(1)[0][0]
        strays = [site for site in direct if folders(site.path)[0] not in own]
        used = Norm(client, "", [site for target, site in users if target == client], [])
        norm = Norm(client, "", used.following, [site for site in strays if used.reaches(site.path)])
        for site in norm.departing:
            message = f"This sends a request itself, while {norm.share('places')} go through {code(client)}."
            yield Departure(catalogue.BYPASSED_HELPER, site, norm, message, norm.is_near_unanimous(UNANIMOUS))

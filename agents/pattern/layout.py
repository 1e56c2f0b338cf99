"""Layout: where each kind of code lives, and what the classes of one kind extend."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...codebase.files.roles import stem_of
from ...codebase.files.words import words_of
from ...codebase.syntax.lookup import lookup
from ...codebase.web.handlers import Handlers
from ...codebase.web.wiring import routes_in
from ...config.wording import code
from ..core.conventions import ENOUGH_PLACES, UNANIMOUS, CodeSite, Departure, Norm, commonest, folders, split
from ..core.siblings import handler_site
from . import catalogue
from .classes import Classes
from .survey import Survey

# One file or two that hold all of a kind are a module, and no place where others have to go.
HOME_FILES = 3
_NAMED_FOR_A_VERB = re.compile(r"(?i)([^/]*)(?:[eo]r|ion)s?/$")
_RESPONDS = re.compile(r"Response$|^(render|redirect)$")


def departures(survey: Survey, classes: Classes, handlers: Handlers) -> Iterator[Departure]:
    kinds = [
        *classes.kinds(),
        ("handlers", [*map(handler_site, handlers.comparable), *_stray_handlers(survey, handlers)]),
        *_function_kinds(survey),
        *_shaped_kinds(survey, classes),
    ]
    routes = [
        CodeSite(path, route.line, route.pattern)
        for path in survey.served
        for route in routes_in(survey.codebase, path)[:1]
    ]
    kinds.append(("lists of routes", routes))
    for noun, members in kinds:
        for norm in map(_without_second_homes, homes(survey, members)):
            for site in norm.departing:
                # A file that is named after its class is misnamed with it, and a module may have grown into a package.
                is_misnamed = norm.way.startswith("**/*") and site.word == stem_of(site.path)
                is_grown = f"/{stem_of(norm.way)}/" in site.path and not norm.way.endswith("/")
                if not (is_misnamed or is_grown or classes.is_beside_base(site)):
                    where = f"{norm.support:,} of {norm.total:,} {noun} are in {code(norm.way)}"
                    message = f"{code(site.word)} is here, while {where}."
                    yield Departure(catalogue.MISPLACED, site, norm, message, norm.is_strict, site.word)
    for ending, members in classes.by_ending.items():
        yield from _outside_shared_file(ending, members)
        if len(members) >= UNANIMOUS:
            norm = common_base(classes, "", members)
            yield from _without_base(survey, classes, norm, f"classes named {code('…' + ending)}")
    for group in survey.members:
        yield from _without_base(survey, classes, base_in(survey, classes, group), "main classes")


def _outside_shared_file(ending: str, members: Sequence[CodeSite]) -> Iterator[Departure]:
    """A folder may keep all types of one kind in one file."""
    if len(members) <= UNANIMOUS:
        return
    by_folder: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in members:
        by_folder[folders(site.path)[0]].append(site._replace(way=site.path))
    for folder, sites in by_folder.items():
        norm = commonest(folder, sites)
        for site in norm.outnumbered:
            where = f"{norm.share('types named ' + code('…' + ending))} are in {code(posixpath.basename(norm.way))}"
            is_due = norm.is_near_unanimous(UNANIMOUS, 1) and stem_of(site.path) != site.word
            yield Departure(
                catalogue.MISPLACED, site, norm, f"{code(site.word)} is here, while {where}.", is_due, site.word
            )


def _stray_handlers(survey: Survey, handlers: Handlers) -> Iterator[CodeSite]:
    """Unused functions in files without handlers that take a request and are decorated, or answer, as handlers do."""
    served = {handler.path for handler in handlers.comparable}
    own_uses = (use for handler in handlers.comparable for _, use in handlers.own_uses(handler))
    usual = {use.name for use in own_uses if use.kind == "decorator"}
    for path, receiver in handlers.receivers:
        symbol = None if path in served else lookup(survey.codebase, path).symbol_at(receiver.line)
        if symbol is None or symbol.parent or symbol.name in survey.uses:
            continue
        uses = [use for _, use in handlers.uses_in(path, receiver.line, receiver.end, symbol)]
        is_decorated = any(use.kind == "decorator" and use.name in usual for use in uses)
        calls = (use.name for use in uses if use.kind == "call")
        if is_decorated or any(_RESPONDS.search(name) or survey.means(name, "responses") for name in calls):
            yield CodeSite(path, receiver.line, receiver.name)


def _shaped_kinds(survey: Survey, classes: Classes) -> Iterator[tuple[str, list[CodeSite]]]:
    """Classes without a base are of one kind when a framework calls them alike, as it does `handle(request, next)`."""
    by_method: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path, own in classes.by_file.items():
        if len(own) == 1 and not classes.ancestors[own[0]]:
            for signature in survey.usage(path).signatures:
                if len(signature.parameters) > 1 and signature.name.isalpha():
                    names = ", ".join(name for name, _ in signature.parameters[:2])
                    by_method[f"{signature.name}({names})"] += own
    return ((f"classes with {code(method)}", members) for method, members in by_method.items())


def homes(survey: Survey, members: Sequence[CodeSite]) -> Iterator[Norm]:
    """The folders and kinds of file that hold most of `members`."""
    if len(members) < UNANIMOUS:
        return
    for home, count in Counter(group for site in members for group in survey.groups(site.path)).most_common():
        if count <= len(members) / 2:
            return
        norm = split(home, "", members, lambda site, home=home: home in survey.groups(site.path))
        if not home or norm.files < HOME_FILES:
            continue
        yield norm
        if home.startswith("**/") and home.endswith("/"):
            # A small module may do without subfolders. One that has this subfolder has no such excuse.
            modules = tuple({posixpath.dirname(posixpath.dirname(site.path)) + "/" for site in norm.following})
            yield Norm(home, "", norm.following, [site for site in norm.departing if site.path.startswith(modules)])


def _without_second_homes(norm: Norm) -> Norm:
    """A folder with several files of the kind keeps its own, and so does another project in the repository."""
    files = Counter(folders(path)[0] for path in {site.path for site in norm.departing})
    strays = [site for site in norm.departing if files[folders(site.path)[0]] < HOME_FILES]
    return replace(norm, departing=[site for site in strays if norm.reaches(site.path)])


def common_base(classes: Classes, scope: str, members: Sequence[CodeSite]) -> Norm:
    """Of bases that are as common, the nearest is the one to name."""
    counts = Counter(base for site in members for base in classes.ancestors[site])
    base = max(counts, key=counts.__getitem__, default="")
    return split(base, scope, members, lambda site: base in classes.ancestors[site])


def base_in(survey: Survey, classes: Classes, group: str) -> Norm:
    """Files hold helpers too, so each is judged by the class that comes closest to what the others have."""
    files = [own for path in survey.members[group] if (own := classes.by_file.get(path))]
    if len(files) <= len(survey.file_sites(survey.members[group])) / 2:
        # These are files of functions, and their classes are helpers.
        files = []
    inherited = (dict.fromkeys(base for site in own for base in classes.ancestors[site]) for own in files)
    counts = Counter(base for bases in inherited for base in bases)
    base = max(counts, key=counts.__getitem__, default="")
    mains = [max(own, key=lambda site: (base in classes.ancestors[site], classes.lengths[site])) for own in files]
    return split(base, group, mains, lambda site: base in classes.ancestors[site])


def _without_base(survey: Survey, classes: Classes, norm: Norm, noun: str) -> Iterator[Departure]:
    """A class with an unrelated base is something else by the same name, as is one that lives far from the rest."""
    for site in norm.outnumbered:
        places = {
            group for group in survey.groups(site.path) if not group.startswith("**/*") or norm.support >= ENOUGH_PLACES
        }
        beside = sum(not places.isdisjoint(survey.groups(other.path)) for other in norm.following)
        is_plainer = set(classes.ancestors[site]) <= classes.lineage(norm.way)
        is_enumeration = re.search(r"\(.*Enum\b", survey.text_at(site)) is not None
        if site.word != norm.way and is_plainer and not is_enumeration and beside > norm.support / 2:
            message = f"{code(site.word)} does not extend {code(norm.way)}, as {norm.share(noun)} do."
            yield Departure(catalogue.BASE_CLASS, site, norm, message, norm.is_strict, site.word)


def _function_kinds(survey: Survey) -> Iterator[tuple[str, list[CodeSite]]]:
    """Functions whose folder is named for their verb, as `ValidateUser` in `validator/`."""
    by_verb: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for path, symbol in survey.definitions:
        if symbol.kind == "function" and not symbol.parent and len(parts := words_of(symbol.name)) > 1:
            by_verb[parts[0]].append(CodeSite(path, symbol.line, symbol.name))
    for verb, members in by_verb.items():
        folder = Counter(folders(site.path)[0] for site in members).most_common(1)[0][0]
        if (named := _NAMED_FOR_A_VERB.search(folder)) and named[1].lower() == verb.removesuffix("e").lower():
            yield f"functions named {code(verb + '…')}", members

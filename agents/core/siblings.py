"""Holding handlers against their siblings: which belong together, and which lack what the others have."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from ...codebase.files.families import family_of
from ...codebase.files.words import words_of
from ...codebase.syntax.usage import USAGE
from ...codebase.web.application import Application
from ...codebase.web.guard_names import OWNER, RIGHTS
from ...codebase.web.guards import AppliedGuard
from ...codebase.web.handlers import CHANGES_DATA, Handler
from ...config.wording import code
from .conventions import CodeSite, Norm
from .file_groups import FileGroups

# Handlers in one file or under one URL were put together on purpose, so fewer of them make a convention.
CLOSE_SIBLINGS = 4
# Each handler is alike to others in many ways, and some group will agree by chance. So these have to be larger.
ALIKE_SIBLINGS = 9
# The `way` of a site at which a guard runs before the handler does.
IN_FRONT = "in front"
_URL_NOISE = re.compile(r"^(api|v\d+)$|[{<:(\[]")

# By purpose, the site at which each handler is guarded, if it is.
GuardSites = dict[str, dict[Handler, CodeSite | None]]


class Siblings(NamedTuple):
    """Handlers that have something in common. `noun` says what, and `scope` where."""

    noun: str
    scope: str
    # Whether they were put together by their author, in a file or under a URL, and are not merely alike.
    is_close: bool = False


class Unguarded(NamedTuple):
    handler: Handler
    siblings: Siblings
    # Its way is the siblings' commonest guard, and its sites are the lines on which they are guarded.
    norm: Norm
    is_strong: bool
    purpose: str
    # Whether one of the guarded siblings only reads.
    guards_reading: bool


def handler_site(handler: Handler) -> CodeSite:
    return CodeSite(handler.path, handler.line, handler.short_name)


def guard_site(guard: AppliedGuard) -> CodeSite:
    return CodeSite(guard.path, guard.line, guard.name, IN_FRONT if guard.is_in_front else "")


def guard_sites(application: Application, handlers: Sequence[Handler], purposes: Iterable[str]) -> GuardSites:
    def site(handler: Handler, purpose: str) -> CodeSite | None:
        guard = application.guards.of(handler, purpose)
        return guard_site(guard) if guard else None

    return {purpose: {handler: site(handler, purpose) for handler in handlers} for purpose in purposes}


def siblings_by_place(handler: Handler, files: FileGroups) -> list[Siblings]:
    """The groups that a handler is in by its file, its URL and the first word of its name."""
    groups = files.groups(handler.path)
    found = [Siblings("handlers", handler.path, is_close=True), *(Siblings("handlers", group) for group in groups)]
    if handler.writes:
        found += [siblings._replace(noun="handlers that change data") for siblings in found]
    if handler.endpoints:
        registered_in, pattern = handler.endpoints[0].path, handler.endpoints[0].route.pattern
        parts = [part for part in pattern.strip("^$/").split("/") if part and not _URL_NOISE.search(part)]
        if parts:
            prefix = code(f"/{parts[0].removesuffix('s')}…")
            found.append(Siblings(f"handlers under {prefix}", registered_in, is_close=True))
        if len(parts) > 1:
            found.append(Siblings(f"handlers at {code('…/' + parts[-1])}", registered_in))
    if handler.symbol and (words := words_of(handler.short_name)):
        found += [Siblings(f"handlers named {code(words[0] + '…')}", group) for group in groups]
    return found


def lacking(
    having: dict[Handler, CodeSite | None], siblings: Callable[[Handler], Sequence[Siblings]]
) -> Iterator[tuple[Handler, Siblings, Norm]]:
    """Yield each handler without something, with each group of its siblings, those that have it most firmly first."""
    following, departing = defaultdict[Siblings, list[CodeSite]](list), defaultdict[Siblings, list[CodeSite]](list)
    groups = {handler: list(dict.fromkeys(siblings(handler))) for handler in having}
    for handler, site in having.items():
        for group in groups[handler]:
            if site:
                following[group].append(site)
            else:
                departing[group].append(handler_site(handler))
    shared = {group: Norm("", group.scope, following[group], sites) for group, sites in departing.items()}
    for handler in (handler for handler, site in having.items() if site is None):
        norms = [(group, shared[group]) for group in groups[handler]]
        for group, norm in sorted(norms, key=lambda pair: -pair[1].support / len(pair[1].departing)):
            yield handler, group, norm


def unguarded(
    application: Application, guards: GuardSites, more_siblings: Callable[[Handler], list[Siblings]] = lambda _: []
) -> Iterator[Unguarded]:
    """Yield each handler that lacks a guard which most of some group of siblings have, with the firmest group first."""
    files = FileGroups(application.paths)
    handlers = dict.fromkeys(handler for having in guards.values() for handler in having)
    application.program.prepare(sorted({handler.path for handler in handlers}), [USAGE])
    siblings = {
        handler: siblings_by_place(handler, files) + _siblings_by_code(application, handler) + more_siblings(handler)
        for handler in handlers
    }
    for purpose, having in guards.items():
        reading = {group for peer, site in having.items() if site and not peer.writes for group in siblings[peer]}
        commonest: dict[Siblings, tuple[Norm, int]] = {}
        for handler, group, norm in lacking(having, siblings.__getitem__):
            if norm.support <= len(norm.departing) or application.guards.is_open(handler):
                continue
            # Much data that is read has no owner, and a caller with the rights may change another's.
            if purpose == OWNER and (not handler.writes or guards[RIGHTS][handler]):
                continue
            if group not in commonest:
                usual, alike = Counter(site.word for site in norm.following).most_common(1)[0]
                commonest[group] = Norm(usual, norm.scope, norm.following, norm.departing), alike
            named, alike = commonest[group]
            is_strong = norm.is_strict and norm.is_overwhelming and norm.support >= ALIKE_SIBLINGS
            is_strong |= group.is_close and norm.support >= CLOSE_SIBLINGS and len(norm.departing) == 1
            # Rights are mostly over an object. Without one, only near siblings say that any are needed.
            if purpose == RIGHTS and not handler.has_target:
                is_strong &= "*" not in group.scope if handler.writes else group.is_close and alike == norm.support
            yield Unguarded(handler, group, named, is_strong, purpose, group in reading)


def _siblings_by_code(application: Application, handler: Handler) -> list[Siblings]:
    """Handlers that use the same function or type of the project's, or that begin by loading the same thing."""
    handlers, resolver = application.handlers, application.program.resolver
    compound = (reference for reference in handlers.own_uses(handler) if len(words_of(reference.use.last)) > 1)
    names = {reference.use.last for reference in compound if handlers.definition(reference)}
    # Groups go by name, and many classes have a `getUrl`.
    names = {name for name in names if len(resolver.definitions(name, family_of(handler.path))) == 1}
    found = [Siblings(f"handlers that use {code(name)}", "") for name in sorted(names)]
    every, line = application.program.result(USAGE, handler.path).calls, attrgetter("line")
    calls = every[bisect_right(every, handler.line, key=line) : bisect_right(every, handler.end, key=line)]
    # A page may save a preference on the side, in a branch of its own.
    changes = [call for call in calls if CHANGES_DATA.match(call.last) and call.ending != "falls through"]
    changed = {name for call in changes for name in (call.root, *(argument.text for argument in call.arguments))}
    if (loaded := next((call.bound for call in calls if call.bound), "")) and loaded in changed:
        found.append(Siblings(f"handlers that load and change {code(loaded)}", handler.path, is_close=True))
    return found

"""Authentication guards: the handlers that lack a check which nearly all of their siblings have."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from ...codebase.syntax.facts import Use
from ...config.wording import code
from . import catalogue
from .handlers import Handler, Handlers, Siblings, Sought, lacking
from .norms import Departure, Norm, Site
from .spelling import words_of
from .survey import site_of

# Handlers in one file or under one URL were put together on purpose, so fewer of them make a convention.
CLOSE_SIBLINGS = 4
# Each handler is alike to others in many ways, and some group will agree by chance. So these have to be larger.
ALIKE_SIBLINGS = 9

IDENTITY, RIGHTS, OWNER = "who is calling", "what they may do", "whose data it is"
# Matched against a name's words. Guards of one purpose stand in for one another.
_PURPOSES = {
    IDENTITY: re.compile(
        r"\b(login|auth|jwt|token) (required|guard|middleware)\b"
        r"|\b(check|requires?|ensure|verify|with) (log ?in|auth)\b"
        r"|\bauthenticated$|^authenticate\b|^authorize( \w+)?$|^(get )?current (active )?(super)?user$"
        r"|^(auth|use guards|secured)$"
    ),
    RIGHTS: re.compile(
        r"\b(check|requires?|ensure|verify|assert|has)\b.*\b(permissions?|perms?|admin|roles?|access)\b"
        r"|\b(permission|admin|staff|role|member|superuser)s? (required|denied|error)\b|\bforbidden$"
        r"|^(user |current user )?can\b|^(pre )?authorize( \w+)?$|\bactive superuser$"
    ),
    OWNER: re.compile(r"^(get |current )?user id$"),
}
_QUESTION = re.compile(r"^(can|has|is)[A-Z_]|Can$|^can$")
_OPEN_BY_DESIGN = re.compile(
    r"\b(log ?(in|out)|sign ?(in|up|out)|register|callback|health\w*|heartbeat|unsubscribe|verify|confirm|forgot|reset"
    r"|recover\w*|public|robots|favicon|fallback|not found|setup|disconnect|close|error)\b"
)

# By purpose, the line on which each handler is guarded, if it is.
Guards = dict[str, dict[Handler, Site | None]]


class Unguarded(NamedTuple):
    handler: Handler
    siblings: Siblings
    # Its way is the siblings' commonest guard, and its sites are the lines on which they are guarded.
    norm: Norm
    is_strong: bool
    purpose: str


def guards_of(handlers: Handlers, judged: list[Handler]) -> Guards:
    found: Guards = {}
    for purpose in _PURPOSES:
        is_guard, is_check = partial(_serves, purpose), partial(_checks, purpose)
        found[purpose] = {handler: _guard(handlers, handler, is_guard, is_check) for handler in judged}
    return found


def unguarded(
    handlers: Handlers, guards: Guards, more: Callable[[Handler], list[Siblings]] = lambda _: []
) -> Iterator[Unguarded]:
    """Yield each handler that lacks a guard which most of some group of siblings have, with the firmest group first."""
    siblings = {each: handlers.siblings(each) + handlers.companions(each) + more(each) for each in guards[IDENTITY]}
    for purpose, having in guards.items():
        for handler, group, norm in lacking(having, siblings.__getitem__):
            if norm.support <= len(norm.departing) or is_open(handlers, handler):
                continue
            # Much is read that is nobody's, and one with the rights may change what is another's.
            if purpose == OWNER and (not handler.writes or guards[RIGHTS][handler]):
                continue
            usual, alike = Counter(site.word for site in norm.following).most_common(1)[0]
            is_strong = norm.is_strict and norm.is_overwhelming and norm.support >= ALIKE_SIBLINGS
            is_strong |= group.is_close and norm.support >= CLOSE_SIBLINGS and len(norm.departing) == 1
            # Rights are mostly over an object. Without one, only near siblings say that any are needed.
            if purpose == RIGHTS and not handler.has_target:
                is_strong &= "*" not in group.scope if handler.writes else group.is_close and alike == norm.support
            yield Unguarded(handler, group, Norm(usual, norm.scope, norm.following, norm.departing), is_strong, purpose)


def departures(handlers: Handlers) -> Iterator[Departure]:
    # Middleware that is named in a string may check anything.
    judged = [each for each in handlers.all if all(r.use.last != "middleware" for r in handlers.surrounding_uses(each))]
    for handler, group, norm, is_strong, _ in unguarded(handlers, guards_of(handlers, judged)):
        message = f"{code(handler.name)} lacks a guard such as {code(norm.way)}, which {norm.share(group.noun)} have."
        yield Departure(catalogue.MISSING_GUARD, handler.site, norm, message, is_strong, handler.name)


def is_guard_name(name: str) -> bool:
    return bool(purposes_of(name))


def _guard(handlers: Handlers, handler: Handler, is_guard: Sought, is_check: Sought) -> Site | None:
    own = handlers.own_uses(handler)
    found = handlers.reaches([*own, *handlers.surrounding_uses(handler)], is_guard, depth=0)
    found = found or handlers.reaches(own, is_check)
    return site_of(*found) if found else None


def _serves(purpose: str, use: Use) -> bool:
    # As middleware `auth` is a guard, and as a function it tells who is there. A field `UserID` may be anyone's.
    is_misread = use.name == "auth" if use.kind == "call" else purpose == OWNER
    return not is_misread and purpose in purposes_of(use.name)


def _checks(purpose: str, use: Use) -> bool:
    """Further down only what refuses counts, since code may ask who is there for any reason."""
    is_asking = _QUESTION.search(use.last) or (use.kind == "read" and purpose != RIGHTS)
    return not is_asking and _serves(purpose, use)


@lru_cache(maxsize=20_000)
def purposes_of(name: str) -> tuple[str, ...]:
    spoken = " ".join(words_of(name.rpartition(".")[2])).lower()
    return tuple(purpose for purpose, pattern in _PURPOSES.items() if pattern.search(spoken))


def is_open(handlers: Handlers, handler: Handler) -> bool:
    """Whether its name or its URL says that anyone may call it, or all that it does is redirect."""
    names = [handler.site.word, *(route.pattern or path for path, route in handler.routes)]
    calls = [each.use.name for each in handlers.own_uses(handler) if each.use.kind == "call"]
    return bool(_OPEN_BY_DESIGN.search(" ".join(words_of(" ".join(names))).lower())) or calls == ["redirect"]

"""Handlers that lack a check which their siblings make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ....codebase.files.words import parts, spoken
from ....codebase.web.clearance import Level
from ....codebase.web.guard_names import IDENTITY, RIGHTS
from ....codebase.web.handlers import Handler
from ....config.wording import code
from ...core.conventions import CodeSite, Norm, folders
from ...core.findings import Rule
from ...core.identity import fingerprint_of
from ...core.results import Finding
from ...core.siblings import ALIKE_SIBLINGS, CLOSE_SIBLINGS, IN_FRONT, Siblings, Unguarded, handler_site, unguarded
from .guarding import Guarding
from .ownership import ChosenId
from .vocabulary import ACCESS, LOOKS_UP

MISSING_AUTHORIZATION = Rule(
    "missing-authorization",
    "security",
    "high",
    862,
    "A route without the guard of its siblings",
    "Add the guard, or silence this with the reason why the route is open.",
)

_SURE, _LIKELY, _DOUBTFUL = 0.8, 0.6, 0.3
# Handlers of one kind of record or under one URL are closely related, so few of them make a convention.
_FEWEST_SIBLINGS = 2
_SIBLINGS_PER_EXCEPTION = 4
_MOST_EXCEPTIONS = 2
_GENERIC_PREFIX = re.compile(r"((api|v\d+|\$[\w.]+)/?)+")
# Tried on a URL's words. A hash in it is as good as a token.
_FOR_VISITORS = re.compile(
    r"\b(public|shared?|embed|hash|img|logo|avatar|icon|cover|picture|feedback|newsletter|waitlist|magic link)\b"
)
_UP_TO_PARAMETER = re.compile(r"^.*?[{<:(\[][^/]*")


def findings(guarding: Guarding) -> list[Finding]:
    """One for each handler: the surest, and of those the one that says most."""
    kept: dict[Handler, Finding] = {}
    for handler, finding in (
        *_without_guard(guarding),
        *_without_condition(guarding),
    ):
        is_surer = handler not in kept or kept[handler].confidence < min(finding.confidence, _LIKELY)
        if is_surer and not guarding.application.guards.is_declared_open(handler):
            kept[handler] = finding
    return list(kept.values())


def _without_guard(guarding: Guarding) -> Iterator[tuple[Handler, Finding]]:
    def siblings_by_url(handler: Handler) -> list[Siblings]:
        if handler.found_by == "event":
            return [Siblings("event handlers", handler.path, is_close=True)]
        routes = guarding.application.routes.to(handler)
        steps = routes[0].pattern.strip("/").split("/") if routes else []
        prefixes = ("/".join(steps[:end]) for end in range(1, len(steps)))
        telling = (prefix for prefix in prefixes if not _GENERIC_PREFIX.fullmatch(prefix))
        return [Siblings(f"routes under {code(f'/{prefix}/')}", "", is_close=True) for prefix in telling]

    guards = {
        purpose: {handler: site for handler, site in having.items() if _is_comparable(guarding, handler, purpose)}
        for purpose, having in guarding.guards.items()
    }
    for missing in unguarded(guarding.application, guards, siblings_by_url):
        handler, group, norm = missing.handler, missing.siblings, missing.norm
        is_likely = _is_likely(guarding, missing)
        is_notable = group.is_close and norm.support >= _SIBLINGS_PER_EXCEPTION * len(norm.departing)
        if len(norm.departing) <= _MOST_EXCEPTIONS and (missing.is_strong or is_likely or is_notable):
            confidence = _DOUBTFUL
            if (missing.is_strong or is_likely) and not _is_excused(guarding, missing):
                confidence = _SURE if missing.is_strong else _LIKELY
            message = f"lacks a guard such as {code(norm.way)}, which {norm.share(group.noun)} have."
            yield _finding(guarding, MISSING_AUTHORIZATION, handler, handler_site(handler), norm, message, confidence)


def _is_comparable(guarding: Guarding, handler: Handler, purpose: str) -> bool:
    """False where having a guard, or lacking one, says nothing of what its siblings need."""
    application, site = guarding.application, guarding.guards[purpose][handler]
    clearances = [application.clearances.of(route) for route in application.routes.to(handler)]
    # A login page beside guarded routes is no sign that they may do without a guard.
    if not guarding.guards[IDENTITY][handler]:
        takes_credential = any(clearance.verifies or clearance.is_behind_token for clearance in clearances)
        if takes_credential or application.guards.is_open(handler):
            return False
    level = Level.USER if purpose == IDENTITY else Level.PERMITTED
    if site is None:
        # It makes a test that has no guard's name.
        return not clearances or any(clearance.least.level < level for clearance in clearances)
    # Code may ask about a right just to choose what it shows.
    is_only_asked = purpose == RIGHTS and site.way != IN_FRONT and bool(clearances)
    return not is_only_asked or any(clearance.least.level >= level or clearance.refuses for clearance in clearances)


def _is_likely(guarding: Guarding, missing: Unguarded) -> bool:
    """In one file or under one URL, one sibling fewer is enough if the handler changes data or picks a record."""
    handler, group, norm, _, purpose, _ = missing
    is_near = group.is_close and not group.noun.startswith("handlers that load")
    if not is_near or len(norm.departing) > 1 or norm.support < CLOSE_SIBLINGS - 1:
        return False
    if purpose == IDENTITY:
        return handler.has_target or handler.writes
    return handler.has_target and not guarding.ownership[handler].is_tied and bool(guarding.guards[IDENTITY][handler])


def _is_excused(guarding: Guarding, missing: Unguarded) -> bool:
    """Whether the handler shows that its author thought about access, or that it has little to protect."""
    handler, group, norm, _, purpose, guards_reading = missing
    ownership, folder = guarding.ownership[handler], folders(handler.path)[0]
    loads = any(given.load for given in ownership.ids.values())
    is_near = any(folders(site.path)[0] == folder for site in norm.following)
    if guarding.is_hollow(handler) or not (handler.writes or loads or is_near):
        return True
    if _is_open_on_purpose(guarding, missing):
        return True
    # Guards that stand only before changes say that anyone may read.
    if not (handler.writes or guards_reading):
        return True
    # Most sites have public pages among their private ones, so only a URL or a record says that a page is private.
    if not handler.writes and not (group.noun.startswith("routes under") or (loads and group.is_close)):
        return True
    if purpose == IDENTITY and (right := guarding.guards[RIGHTS][handler]) and right.way == IN_FRONT:
        return True
    if purpose == IDENTITY:
        return ownership.admits_strangers or any(given.gates and not given.check for given in ownership.ids.values())
    if ownership.changes_own or ownership.refusals:
        return True
    if ownership.is_tied:
        return not handler.writes or norm.support < ALIKE_SIBLINGS or not (group.is_close or group.scope)
    # A check in the body is about a record, and one that is being created has no owner yet.
    if not (handler.has_target or loads) and all(site.way != IN_FRONT for site in norm.following):
        return True
    is_mixed = any(site.word != norm.way for site in norm.following)
    return (is_mixed and not handler.has_target) or not (group.is_close or loads)


def _is_open_on_purpose(guarding: Guarding, missing: Unguarded) -> bool:
    """Every site has a few open routes, so it takes near siblings to say that this one should not be among them."""
    handler, group, norm, _, purpose, _ = missing
    application = guarding.application
    routes = application.routes.to(handler)
    if handler.found_by == "neighbours" or (purpose == RIGHTS and not handler.writes):
        return True
    if purpose == RIGHTS or handler.found_by == "event":
        return False
    if not group.is_close or any(_FOR_VISITORS.search(" ".join(parts(route.pattern))) for route in routes):
        return True
    # A route for all that lies under a URL hands the request on to a router, which has the guards.
    if any("[..." in route.pattern and route.code and route.code[1] == route.code[2] for route in routes):
        return True
    if any(application.clearances.of(route).knows_caller for route in routes):
        return True
    calls = (spoken(use.name) for _, use in application.handlers.own_uses(handler) if use.line > handler.line)
    # A list that is shown as a page is often public.
    is_inner = any({"api", "admin"}.intersection(parts(route.pattern)) for route in routes)
    has_data = handler.has_target or (is_inner and any(map(LOOKS_UP.search, calls)))
    return not handler.writes and not (has_data and missing.is_strong and len(norm.departing) == 1)


def _without_condition(guarding: Guarding) -> Iterator[tuple[Handler, Finding]]:
    """Routes under one id that all ask something about its record before they answer, such as whether it is public."""
    groups: defaultdict[tuple[str, str], dict[Handler, ChosenId]] = defaultdict(dict)
    for handler, ownership in guarding.ownership.items():
        patterns = (route.pattern for route in guarding.application.routes.to(handler))
        for prefix in filter(None, map(_UP_TO_PARAMETER.match, patterns)):
            for name, given in ownership.ids.items():
                if name in re.findall(r"\w+", prefix[0].rpartition("/")[2]) and not given.check:
                    groups[prefix[0], name][handler] = given
    for (prefix, name), members in groups.items():
        for word, _ in Counter(word for given in members.values() for word in given.gates).most_common(1):
            norm = _norm("", [(handler, given.gates.get(word)) for handler, given in members.items()])
            for handler, given in members.items():
                if given.load is None or word in given.gates or any(map(ACCESS.search, given.gates)):
                    continue
                if norm.support >= max(_FEWEST_SIBLINGS, len(norm.departing)):
                    confidence = (
                        _confidence(norm) if ACCESS.search(word) or norm.support > _FEWEST_SIBLINGS else _DOUBTFUL
                    )
                    message = f"passes the caller's {code(name)} to {code(given.load.word)} without the check of "
                    message += f"{code(norm.way)} that {norm.support} of {norm.total} routes under {code(prefix)} make."
                    yield _finding(guarding, MISSING_AUTHORIZATION, handler, given.load, norm, message, confidence)


def _norm(scope: str, checks: list[tuple[Handler, CodeSite | None]]) -> Norm:
    following = [check for _, check in checks if check]
    usual = next((word for word, _ in Counter(check.word for check in following).most_common(1)), "")
    return Norm(usual, scope, following, [handler_site(handler) for handler, check in checks if not check])


def _confidence(norm: Norm) -> float:
    if norm.support >= _SIBLINGS_PER_EXCEPTION * len(norm.departing):
        return _SURE if len(norm.departing) == 1 else _LIKELY
    return _LIKELY if len(norm.departing) == 1 else _DOUBTFUL


def _finding(
    guarding: Guarding, rule: Rule, handler: Handler, site: CodeSite, norm: Norm, message: str, confidence: float
) -> tuple[Handler, Finding]:
    evidence = guarding.program.evidence
    example = next(example for example in norm.examples(site.path) if example.word == norm.way)
    place, model = evidence(site.path, site.line), evidence(example.path, example.line)
    route = next(
        (evidence(endpoint.path, endpoint.route.line) for endpoint in handler.endpoints),
        evidence(handler.path, handler.line),
    )
    loads = [evidence(*given.load[:2]) for given in guarding.ownership[handler].ids.values() if given.load]
    trace = [route, place, *(loads[:1] if site == handler_site(handler) else ()), model]
    fix = f"Make the check that {code(model.place)} makes with {code(norm.way)}."
    finding = rule.found(place, site.word, f"{code(guarding.label(handler))} {message}", confidence, trace, fix)
    # Where routes are files, every handler is called `GET` or `POST`.
    finding.fingerprint = fingerprint_of(rule.id, guarding.label(handler) if handler.name.isupper() else handler.name)
    return handler, finding

"""Records that are loaded by the caller's id without the ownership check that sibling handlers make."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from ....codebase.web.guard_names import IDENTITY, RIGHTS
from ....codebase.web.handlers import Handler
from ....config.wording import code
from ...core.conventions import CodeSite, Norm, folders
from ...core.findings import Rule
from ...core.identity import fingerprint_of
from ...core.results import Finding
from ...core.siblings import IN_FRONT, handler_site
from .guarding import Guarding
from .ownership import SCOPED, ChosenId

MISSING_OWNERSHIP_CHECK = Rule(
    "missing-ownership-check",
    "security",
    "high",
    639,
    "A record that is loaded by the caller's id without its siblings' ownership check",
    "Limit the lookup to the caller's records.",
)

_SURE, _LIKELY, _DOUBTFUL = 0.8, 0.6, 0.3
_FEWEST_SIBLINGS = 2
_SIBLINGS_PER_EXCEPTION = 4


def without_ownership_check(guarding: Guarding) -> Iterator[tuple[Handler, Finding]]:
    kinds: defaultdict[tuple[str, bool], list[tuple[Handler, ChosenId]]] = defaultdict(list)
    for handler, ownership in guarding.ownership.items():
        for given in ownership.ids.values():
            # Handlers are alike in the id that they take, and more so in the table or model that they load by it.
            keys = [(kind, False) for kind in sorted({given.kind, given.model})] + [(given.model, True)]
            for kind, is_model in keys:
                if kind and (given.load or given.check):
                    kinds[kind, is_model].append((handler, given))
    identity, rights = guarding.guards[IDENTITY], guarding.guards[RIGHTS]

    @cache
    def norm_among(kind: tuple[str, bool], scope: str, needs_login: bool, layer: str | None) -> Norm:
        """An open route takes the id as its secret, and one for administrators is about anyone's records."""
        checks = [
            (peer, peer_id.check)
            for peer, peer_id in kinds[kind]
            if peer.path.startswith(scope) and bool(identity[peer]) == needs_login
            if layer is None or _is_layer(rights[peer], layer)
        ]
        return _norm(scope, checks)

    for (kind, is_model), members in kinds.items():
        for handler, given in members:
            if given.check or given.load is None:
                continue
            right = rights[handler]
            layer = right.word if right and not guarding.ownership[handler].is_tied else None
            for scope in (handler.path, folders(handler.path)[0], ""):
                norm = norm_among((kind, is_model), scope, bool(identity[handler]), layer)
                if norm.support >= max(_FEWEST_SIBLINGS, len(norm.departing)):
                    is_apart = all(folders(site.path)[0] != folders(handler.path)[0] for site in norm.following)
                    is_excused = bool(given.gates) or (is_apart and norm.support < _SIBLINGS_PER_EXCEPTION)
                    # Among routes for staff, the caller is mostly passed along to record who acted.
                    is_recorded = right is not None and right.way == IN_FRONT
                    is_recorded = is_recorded and all(site.way == SCOPED for site in norm.following)
                    is_excused |= is_recorded or guarding.ownership[handler].is_for_staff
                    confidence = (
                        _DOUBTFUL if is_excused or guarding.application.guards.is_open(handler) else _confidence(norm)
                    )
                    share = norm.share("handlers that load one" if is_model else "handlers that take such an id")
                    message = f"passes the caller's {kind} id to {code(given.load.word)} and does not check whose it is"
                    message += f", as {share} do."
                    yield _finding(guarding, MISSING_OWNERSHIP_CHECK, handler, given.load, norm, message, confidence)


def _is_layer(site: CodeSite | None, word: str) -> bool:
    return site is not None and site.word == word and site.way == IN_FRONT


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

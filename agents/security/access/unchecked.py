"""Records that a handler reaches by its caller's id, without the check that shows them to be the caller's.

That a check is needed is learnt in one of these ways, of which the first that holds gives the finding:

| Ground | Holds when |
| --- | --- |
| declared | A pack says whose the records are. |
| siblings | Most handlers that do the same with that kind of record check it. |
| parent | The handler checks a record of which this one is a part, and never holds the two against each other. |
| claimed user | The caller says which user it is, and that user's records are changed or their secrets read. |
| model | The record has an owner, is changed, and the application checks nearly all other records that have one. |
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....codebase.files.families import family_of
from ....codebase.files.roles import is_script
from ....codebase.files.words import parts
from ....codebase.libraries.format.security import Records
from ....codebase.web.application import Application
from ....codebase.web.clearance import Level
from ....codebase.web.guard_names import IDENTITY
from ....codebase.web.handlers import Handler
from ....codebase.web.models.ownership import USER, Ownerships, kind_of
from ....codebase.web.routes import MountedRoute
from ....config.wording import code, listed
from ...core.conventions import CodeSite
from ...core.findings import Rule
from ...core.identity import fingerprint_of
from ...core.results import Finding, Observation
from .records import words
from .records.accesses import Access, accesses
from .records.entries import Trace, Tracer
from .records.events import Waiver
from .records.views import RelationField

MISSING_OWNERSHIP_CHECK = Rule(
    "missing-ownership-check",
    "security",
    "high",
    639,
    "A record that is loaded by the caller's id without its siblings' ownership check",
    "Limit the lookup to the caller's records.",
)

SURE, LIKELY, DOUBTFUL = 0.8, 0.6, 0.3
# The share of checked accesses from which checking is the rule, and that from which it is all but universal.
_MOST, _NEARLY_ALL = 0.6, 0.8
# Where the data model shows no owner, it takes more handlers to say that there is one.
_FEWEST_CHECKS, _MANY_CHECKS = 3, 5
_VERBS = {"reads": "loads", "changes": "changes", "refers": "links to"}


class Ground(NamedTuple):
    confidence: float
    # The end of the message.
    reason: str
    fix: str
    example: CodeSite | None = None


def records_syntax(application: Application) -> Records:
    """What the packs of its language say together."""
    packs = application.program.packs.of(family_of(application.paths[0]))
    sections = [pack.security.records for pack in packs if pack.security.records.model_fields_set]
    values: dict[str, object] = {}
    for name, field in Records.model_fields.items():
        own = [getattr(section, name) for section in sections]
        values[name] = any(own) if field.annotation is bool else tuple(word for listed in own for word in listed)
    return Records.model_validate(values)


class Survey:
    """All accesses of one application, and the findings among them."""

    def __init__(self, application: Application) -> None:
        self.application, self.records = application, records_syntax(application)
        self.ownerships = Ownerships(application.program, application.paths)
        tracer = Tracer(application, self.ownerships, self.records)
        self.views = tracer.views
        self.traces: list[Trace] = []
        # The handlers whose code is nested too deeply to be followed.
        self.unread: list[Handler] = []
        for handler, routes in _served(application).items():
            try:
                self.traces.append(tracer.trace(handler, routes))
            except RecursionError:
                self.unread.append(handler)
        self.accesses = [access for trace in self.traces for access in accesses(trace, self.ownerships)]
        self._ordinary = _ordinary(self.accesses)
        self._by_kind = defaultdict[str, list[Access]](list)
        for access in self.accesses:
            if access.is_example or not (access.check or self._is_exempt(access)):
                self._by_kind[access.kind].append(access)

    def beside(self, others: list[Finding]) -> list[Finding]:
        """Its findings, and of another rule's those about other handlers. Where both speak of one, the surer stays."""
        own, at = list(self.findings()), self.application.handlers.at
        surest: dict[Handler, Finding] = {}
        for finding in (*own, *others):
            for handler in at(finding.path, finding.line):
                if handler not in surest or surest[handler].confidence < min(finding.confidence, LIKELY):
                    surest[handler] = finding
        return [
            finding
            for finding in (*own, *others)
            if all(surest[handler].rule == finding.rule for handler in at(finding.path, finding.line))
        ]

    def gave_up(self) -> Iterator[Observation]:
        for handler in self.unread:
            place = self.application.program.evidence(handler.path, handler.line)
            text = f"The records that the code at {code(place.place)} loads are not checked: it is nested too deeply."
            yield Observation(text=text, evidence=[place])

    def findings(self) -> Iterator[Finding]:
        """At most one for each action of a handler."""
        best: dict[object, tuple[Access, Ground]] = {}
        for access in self.accesses:
            if not self._only_forwards(access) and (ground := self._ground(access)):
                action = access.trace.handler, access.action
                if action not in best or best[action][1].confidence < ground.confidence:
                    best[action] = access, ground
        yield from (self._finding(access, ground) for access, ground in best.values())
        yield from self._open_fields()

    def _only_forwards(self, access: Access) -> bool:
        """Whether it leaves the request to another handler of its own name, which is judged by itself."""
        own = access.trace.handler
        others = (other.trace.handler for other in self.accesses if other.event.inner == access.event.inner)
        return access.site.word == own.short_name and any(
            other.short_name == own.short_name
            and other.path != own.path
            and other.end - other.line > own.end - own.line
            for other in others
        )

    def _open_fields(self) -> Iterator[Finding]:
        """One for each form or serialiser that lets its sender point at anyone's records."""
        views = [trace for trace in self.traces if not any(self._is_for_staff(route) for route in trace.routes)]
        forms = {trace.handler: self.views.relation_fields(trace.handler, trace.routes) for trace in views}
        checks = [field for fields in forms.values() for field in fields if field.check]
        reported: set[CodeSite] = set()
        for handler, fields in forms.items():
            examples = {field: self._example(field, fields, checks) for field in fields if not field.check}
            found = [(field, example) for field, example in examples.items() if example]
            if not found or found[0][0].site in reported:
                continue
            (first, example), evidence = found[0], self.application.program.evidence
            reported.add(first.site)
            names = listed([code(field.site.word) for field, _ in found])
            message = (
                f"{code(first.form)} takes the id of anyone's record in {names}, and {code(handler.name)} saves it "
            )
            message += "without checking whose that is."
            fix = f"Accept only the caller's records there, as {code(f'{example.path}:{example.line}')} does."
            steps = [(handler.path, handler.line), *(field.site[:2] for field, _ in found), example[:2]]
            finding = MISSING_OWNERSHIP_CHECK.found(
                evidence(*first.site[:2]), "", message, LIKELY, [evidence(*step) for step in steps], fix
            )
            finding.fingerprint = fingerprint_of(finding.rule, first.form)
            yield finding

    def _is_for_staff(self, route: MountedRoute) -> bool:
        return self.application.clearances.of(route).in_front.level == Level.ADMINISTRATOR

    def _example(
        self, field: RelationField, beside: list[RelationField], checks: list[RelationField]
    ) -> CodeSite | None:
        """A check which shows that a field needs one: in its form, on a field like it, or in most handlers."""
        owner = self.ownerships.owner(field.kind)
        if owner is None or owner.is_maker or self.ownerships.is_scoped(field.kind):
            return None
        if check := next((other.check for other in beside if other.check), None):
            return check
        own = self.ownerships.owner(field.model)
        # Records that point in many ways and have no owner of their own are settings, which speak for all.
        if len(beside) > 1 and (own is None or len(own.through) > 1):
            return None
        if check := next((other.check for other in checks if other.kind == field.kind), None):
            return check
        reads = [access for access in self._by_kind[field.kind] if access.how == "reads"]
        checked = [access.check.site for access in reads if access.check]
        return checked[0] if len(checked) >= max(_FEWEST_CHECKS, _MOST * len(reads)) else None

    def _ground(self, access: Access) -> Ground | None:
        if self.application.guards.is_declared_open(access.trace.handler):
            return None
        ground = self._declared(access)
        if ground is None and access.check is None:
            found = (self._parent(access), self._claimed_user(access), self._siblings(access), self._model(access))
            ground = max(filter(None, found), key=lambda one: one.confidence, default=None)
            if self._is_exempt(access) and any(map(self._is_for_staff, access.trace.routes)):
                return None
            if ground and not self._parent(access) and self.ownerships.is_scoped(access.kind):
                return None
        return ground._replace(confidence=DOUBTFUL) if ground and self._is_exempt(access) else ground

    def _labels(self, access: Access) -> set[str]:
        """What its caller is asked for, as far as that may take the place of a check of the record."""
        return {demand.label for demand in access.demands} - self._ordinary

    def _is_exempt(self, access: Access) -> bool:
        """Staff deal with anyone's records, and an open route takes the id as its secret."""
        is_for_staff = any(demand.is_for_staff and demand.label not in self._ordinary for demand in access.demands)
        if is_for_staff or words.CREDENTIAL.search(access.use.key):
            return True
        trace = access.trace
        if any(type(event.fact) is Waiver for event in trace.events):
            return True
        if any(words.STAFF.search(words.said(route.pattern)) for route in trace.routes):
            return True
        return not self._has_login(trace) and (
            self.application.guards.is_open(trace.handler) or any(map(words.CREDENTIAL.search, trace.url))
        )

    def _has_login(self, trace: Trace) -> bool:
        guards = self.application.guards
        found = (guard for route in trace.routes for guard in guards.of_route(route))
        return any(guard.purpose == IDENTITY for guard in found) or bool(guards.of(trace.handler, IDENTITY))

    def _declared(self, access: Access) -> Ground | None:
        packs = self.application.program.packs.of(family_of(access.site.path))
        for owner in (owner for pack in packs for owner in pack.security.owners):
            way = set(parts(owner.through)) - {"id"}
            is_tied = access.check and any(not columns or way & columns for columns in access.columns)
            if kind_of(owner.model) == access.kind and access.how != "refers" and not is_tied:
                through = code(owner.through)
                confidence = DOUBTFUL if access.demands else LIKELY if access.check else SURE
                fix = f"Limit the lookup to the records whose {through} is the caller."
                return Ground(confidence, f"does not check that {through} is the caller.", fix)
        return None

    def _peers(self, access: Access) -> list[Access]:
        """Those that need a check no less than this one would."""
        owner = self.ownerships.owner(access.kind)
        is_private = access.how == "changes" or (owner and owner.is_tenant)
        peers: dict[object, Access] = {}
        for peer in self._by_kind[access.kind]:
            if peer.check:
                # Whoever is asked for a permission may need no more, unless others are asked for both.
                is_alike = bool(access.checked) or self._is_exempt(access) or self._labels(access) <= self._labels(peer)
                is_alike &= bool(is_private) or _is_as_harmless(peer, access)
            else:
                is_alike = (peer.how == "changes") >= (access.how == "changes") and self._labels(peer) <= self._labels(
                    access
                )
                is_alike &= self._has_login(peer.trace) or access.how != "changes"
            if is_alike and (peer.use.is_bound == access.use.is_bound or (peer.check and not access.use.is_bound)):
                peers.setdefault(_decision(peer), peer)
        peers[_decision(access)] = access
        return list(peers.values())

    def _siblings(self, access: Access) -> Ground | None:
        peers = self._peers(access)
        checks = [peer.check.site for peer in peers if peer.check]
        if not checks or len(checks) < len(peers) / 2:
            return None
        share, owner = len(checks) / len(peers), self.ownerships.owner(access.kind)
        is_private = owner is not None and not owner.is_maker and (access.how == "changes" or owner.is_tenant)
        confidence = DOUBTFUL
        is_nobodys = owner is None and access.kind in self.ownerships and access.kind != USER
        if len(checks) >= (_MANY_CHECKS if is_nobodys else _FEWEST_CHECKS) and share >= _NEARLY_ALL:
            confidence = SURE
        elif is_private or (len(checks) > 1 and share >= _MOST and not is_nobodys):
            confidence = LIKELY
        if self._may_be_link(access) and sum(self._has_login(peer.trace) for peer in peers) > len(checks) / 2:
            confidence = DOUBTFUL
        if access.kind == USER and access.how != "changes":
            confidence = DOUBTFUL
        example = _nearest(checks, access.site)
        reason = f"does not check whose it is, as {len(checks)} of {len(peers)} handlers that take one do."
        return Ground(confidence, reason, _like(example), example)

    def _may_be_link(self, access: Access) -> bool:
        """Without a login, a page or a code is something that is meant to be handed on."""
        trace, name = access.trace, access.use.name
        if self._has_login(trace) or access.checked or trace.handler.found_by == "procedure":
            return False
        return access.how != "changes" or name.rpartition(" ")[2] not in ("id", "pk")

    def _parent(self, access: Access) -> Ground | None:
        if access.use.parent or access.use.key not in access.trace.url:
            return None
        for kind, check in access.checked.items():
            if kind != USER and (way := self.ownerships.way_to(access.kind, kind)):
                parent = code(self.ownerships.name(kind) or kind)
                reason = f"checks only the {parent}, which need not be the one that it belongs to."
                fix = f"Look it up within the {parent} that was checked, by its {code('.'.join(way))}."
                return Ground(SURE, reason, fix, check.site)
        return None

    def _claimed_user(self, access: Access) -> Ground | None:
        use = access.use
        if access.kind != USER or self._labels(access) or access.checked or not self._has_login(access.trace):
            return None
        if not words.ID.search(use.name) or use.name.endswith("email") or access.how == "refers":
            return None
        if access.how == "changes" or (use.parent and words.SECRET.search(use.table)):
            fix = "Use the id of the user who is logged in, or refuse any other."
            return Ground(LIKELY, "never compares that id with the caller's own.", fix)
        return None

    def _model(self, access: Access) -> Ground | None:
        owner = self.ownerships.owner(access.kind)
        if owner is None or owner.is_maker or self._labels(access) or access.use.is_bound or access.how == "refers":
            return None
        checks, total = self._habit
        unchecked = [peer for peer in self._by_kind[access.kind] if not peer.check]
        is_habit = len(checks) >= _FEWEST_CHECKS and len(checks) >= _MOST * total
        if not is_habit or len(unchecked) > _FEWEST_CHECKS or not self._has_login(access.trace):
            return None
        is_private = access.how == "changes" or (owner.is_tenant and len(owner.through) == 1)
        way = code(".".join(owner.through))
        reason = (
            f"does not check its {way}, although {len(checks)} of {total} lookups of records with an owner are checked."
        )
        fix = f"Limit the lookup to the records whose {way} is the caller's."
        return Ground(LIKELY if is_private else DOUBTFUL, reason, fix, _nearest(checks, access.site))

    @cached_property
    def _habit(self) -> tuple[list[CodeSite], int]:
        """The checks among all accesses to records with an owner, and the number of those accesses."""
        owned = [access for kind, own in self._by_kind.items() if self.ownerships.owner(kind) for access in own]
        counted = [access for access in owned if access.check or not (access.use.is_bound or self._labels(access))]
        return [access.check.site for access in counted if access.check], len(counted)

    def _finding(self, access: Access, ground: Ground) -> Finding:
        evidence, trace, use = self.application.program.evidence, access.trace, access.use
        handler, label = trace.handler, label_of(trace)
        kind = use.table if use.parent and use.how != "refers" and use.table else access.kind
        what = code(self.ownerships.name(kind) or kind)
        message = f"{code(label)} {_VERBS[access.how]} {what} by the caller's {code(use.name.replace(' ', '_'))} and "
        start = (trace.routes[0].path, trace.routes[0].route.line) if trace.routes else (handler.path, handler.line)
        steps = [start, access.site[:2], access.event.inner[:2], *([ground.example[:2]] if ground.example else [])]
        finding = MISSING_OWNERSHIP_CHECK.found(
            evidence(*access.site[:2]),
            access.site.word,
            message + ground.reason,
            ground.confidence,
            [evidence(*step) for step in steps],
            ground.fix,
        )
        # Where routes are files, every handler is called `GET` or `POST`.
        finding.fingerprint = fingerprint_of(finding.rule, label if handler.name.isupper() else handler.name)
        finding.cause = f"{access.event.inner.path}:{access.event.inner.line}:{access.site.path}"
        return finding


def label_of(trace: Trace) -> str:
    if not trace.routes:
        return trace.handler.name
    # A class answers with several methods.
    method = trace.routes[0].method if len({route.action for route in trace.routes}) == 1 else ""
    return f"{method} {trace.routes[0].pattern}".strip()


def _served(application: Application) -> dict[Handler, list[MountedRoute]]:
    """The handlers that clients call, each with its entry points."""
    served: dict[Handler, list[MountedRoute]] = {handler: [] for handler in application.handlers.comparable}
    for route in application.routes.entry_points:
        if route.handler and (route.handler in served or route.kind in ("procedure", "resolver")):
            served.setdefault(route.handler, []).append(route)
    is_followed = application.routes.is_followed
    return {
        handler: routes for handler, routes in served.items() if is_followed(handler) and not is_script(handler.path)
    }


def _ordinary(every: list[Access]) -> set[str]:
    """The roles and permissions that do not give everyone's records: most handlers that ask for one check as well."""
    kinds = {access.kind for access in every if access.is_example}
    asking = Counter(
        label for access in every if access.kind in kinds for label in {demand.label for demand in access.demands}
    )
    checking = Counter(label for one in every if one.is_example for label in {demand.label for demand in one.demands})
    for_staff = {demand.label for access in every for demand in access.demands if demand.is_for_staff}
    # Staff are ordinary users only where the application is mostly for them.
    fewest = dict.fromkeys(for_staff, sum(access.is_example for access in every) / 2)
    return {
        label
        for label, count in checking.items()
        if count >= max(_FEWEST_CHECKS, _MOST * asking[label], fewest.get(label, 0))
    }


def _decision(access: Access) -> object:
    """Handlers that leave it to one helper to take a key from the request have made one mistake between them."""
    is_helpers = access.event.inner != access.site and access.use.key not in access.trace.url
    return (access.event.inner, access.site.word) if is_helpers else (access.trace.handler, access.action)


def _is_as_harmless(peer: Access, access: Access) -> bool:
    """A handler that checks before it acts on a record says nothing of who may look at it."""
    is_looking = not peer.trace.handler.writes or not peer.trace.url
    if not peer.use.table:
        return is_looking or access.trace.handler.writes
    return peer.how == "refers" or (peer.how == "reads" and (is_looking or access.trace.handler.writes))


def _nearest(sites: list[CodeSite], to: CodeSite) -> CodeSite:
    return min(sites, key=lambda site: (site.path != to.path, abs(site.line - to.line), site.path))


def _like(example: CodeSite) -> str:
    return f"Make the check that {code(f'{example.path}:{example.line}')} makes with {code(example.word)}."

"""Why a record should have been checked.

That a check is needed is learnt in one of these ways, of which the surest gives the finding:

| Ground | Holds when |
| --- | --- |
| declared | A pack says whose the records are. |
| siblings | Most handlers that do the same with that kind of record check it. |
| parent | The handler checks a record of which this one is a part, and never holds the two against each other. |
| further check | Its lookup knows the caller, and nearly all who use that lookup check the record as well. |
| claimed user | The caller says which user it is, and that user's records are changed or their secrets read. |
| model | The record has an owner, is changed, and the application checks nearly all other records that have one. |
"""

from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from .....codebase.files.families import family_of
from .....codebase.files.words import parts
from .....codebase.libraries.format.security import Records
from .....codebase.syntax.lookup import nearest
from .....codebase.web.application import Application
from .....codebase.web.clearance import Level
from .....codebase.web.guard_names import IDENTITY
from .....codebase.web.models.ownership import USER, Ownerships, kind_of
from .....codebase.web.routes import MountedRoute
from .....config.wording import code
from ....core.conventions import CodeSite
from . import words
from .accesses import Access
from .entries import Trace
from .events import Waiver
from .views import RelationField

SURE, LIKELY, DOUBTFUL = 0.8, 0.6, 0.3
# The share of checked accesses from which checking is the rule, and that from which it is all but universal.
_MOST, _NEARLY_ALL = 0.6, 0.8
# Where the data model shows no owner, it takes more handlers to say that there is one.
_FEWEST_CHECKS, _MANY_CHECKS = 3, 5
_MOST_PEERS = 50
_FEW_EXCEPTIONS, _CLEAR_MAJORITY = 2, 0.7


class Ground(NamedTuple):
    confidence: float
    # The end of the message.
    reason: str
    fix: str
    example: CodeSite | None = None


class Grounds:
    def __init__(self, application: Application, ownerships: Ownerships, records: Records, every: list[Access]) -> None:
        self.application, self.ownerships, self.records, self.accesses = application, ownerships, records, every
        self._positions = {access: position for position, access in enumerate(every)}
        self._ordinary = _ordinary(self.accesses)
        self._by_kind = defaultdict[str, list[Access]](list)
        for access in self.accesses:
            if access.is_example or not (access.check or self._is_exempt(access)):
                self._by_kind[access.kind].append(access)

    def of(self, access: Access) -> Ground | None:
        if self.application.guards.is_declared_open(access.trace.handler):
            return None
        ground = self._declared(access)
        if ground is None and access.check:
            ground = self._further_check(access)
        elif ground is None:
            found = (self._parent(access), self._claimed_user(access), self._siblings(access), self._model(access))
            ground = max(filter(None, found), key=lambda one: one.confidence, default=None)
            if self._is_exempt(access) and any(map(self.is_for_staff, access.trace.routes)):
                return None
            if ground and not self._parent(access) and self.ownerships.is_scoped(access.kind):
                return None
        return ground._replace(confidence=DOUBTFUL) if ground and self._is_exempt(access) else ground

    def of_field(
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

    def is_for_staff(self, route: MountedRoute) -> bool:
        return self.application.clearances.of(route).in_front.level == Level.ADMINISTRATOR

    def _labels(self, access: Access) -> set[str]:
        """What its caller is asked for, as far as that may take the place of a check of the record."""
        return {demand.label for demand in access.demands} - self._ordinary

    def _is_exempt(self, access: Access) -> bool:
        """Staff deal with anyone's records, and an open route takes the id as its secret."""
        is_for_staff = any(demand.is_for_staff and demand.label not in self._ordinary for demand in access.demands)
        if is_for_staff or (words.CREDENTIAL.search(access.use.key) and not access.use.name.endswith(" id")):
            return True
        trace = access.trace
        if any(type(event.fact) is Waiver for event in trace.events):
            return True
        is_second_secret = access.use.key == "code" and "id" in trace.url
        if is_second_secret or any(words.BOUND_BY_SECRET.search(route.pattern) for route in trace.routes):
            return True
        urls = [words.said(route.pattern) for route in trace.routes]
        if any(words.STAFF.search(url) or (words.EXCHANGES.search(url) and not trace.url) for url in urls):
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
        position_of = self._positions.__getitem__
        for peer in nearest(self._by_kind[access.kind], position_of(access), position_of, _MOST_PEERS):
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
        # Where many do without a check, they mostly have one that was not understood.
        if len(peers) - len(checks) >= _FEW_EXCEPTIONS and share < _CLEAR_MAJORITY:
            confidence = DOUBTFUL
        # Where handlers beside it check the record and show no login either, the login is only out of sight.
        beside = [peer for peer in peers if peer.check and peer.site.path == access.site.path]
        if self._may_be_link(access) and sum(self._has_login(peer.trace) for peer in beside) >= len(beside) / 2:
            confidence = DOUBTFUL
        if (access.kind == USER and access.how != "changes") or self._is_public(access):
            confidence = DOUBTFUL
        example = _nearest(checks, access.site)
        reason = f"does not check whose it is, as {len(checks)} of {len(peers)} handlers that take one do."
        return Ground(confidence, reason, _like(example), example)

    def _further_check(self, access: Access) -> Ground | None:
        """A lookup may keep to the caller's tenant, and still leave it to each handler to ask about the record."""
        is_by_lookup = access.check is not None and access.check.site == access.site != access.event.inner
        if access.further or not is_by_lookup or self._labels(access):
            return None
        peers = [
            peer
            for peer in self._by_kind[access.kind]
            if (peer.event.inner, peer.site.word) == (access.event.inner, access.site.word) and peer is not access
            if not peer.further or access.how == "changes" or _is_as_harmless(peer, access)
        ]
        checks = [peer.further.site for peer in peers if peer.further]
        if len(checks) < _MANY_CHECKS or len(checks) < _NEARLY_ALL * (len(peers) + 1):
            return None
        example = _nearest(checks, access.site)
        share = f"{len(checks)} of {len(peers) + 1} handlers that use {code(access.site.word)}"
        reason = f"makes no further check, as {share} do."
        return Ground(LIKELY, reason, _like(example), example)

    def _may_be_link(self, access: Access) -> bool:
        """Without a login, a page or a code is something that is meant to be handed on."""
        trace, name = access.trace, access.use.name
        if self._has_login(trace) or access.checked or trace.handler.found_by == "procedure":
            return False
        return access.how != "changes" or name.rpartition(" ")[2] not in ("id", "pk")

    def _parent(self, access: Access) -> Ground | None:
        use = access.use
        if (use.parent and use.how != "refers") or (use.is_bound and self._scopes_bindings(access.trace)):
            return None
        for kind, check in access.checked.items():
            if (
                kind not in (USER, access.kind)
                and self._is_under(access, kind)
                and (way := self.ownerships.way_to(access.kind, kind))
            ):
                parent = code(self.ownerships.name(kind) or kind)
                reason = f"checks only the {parent}, which need not be the one that it belongs to."
                fix = f"Look it up within the {parent} that was checked, by its {code('.'.join(way))}."
                return Ground(SURE if use.key in access.trace.url else LIKELY, reason, fix, check.site)
        return None

    def _is_under(self, access: Access, kind: str) -> bool:
        """Where two kinds point at one another, the URL says which is the part: it comes last."""
        return not self.ownerships.way_to(kind, access.kind) or list(access.trace.url)[-1:] == [access.use.key]

    def _scopes_bindings(self, trace: Trace) -> bool:
        """Whether the file of its route tells the framework to look each record up within the one before it."""
        uses = (use for route in trace.routes for use in self.application.program.facts(route.path).uses)
        return any(use.last in self.records.binding_scopes for use in uses)

    def _is_public(self, access: Access) -> bool:
        """Whether a user's records of that kind are shown to those who have not logged in."""
        owner = self.ownerships.owner(access.kind)
        if access.how == "changes" or (owner and owner.is_tenant) or not self._has_login(access.trace):
            return False
        pages = (
            one for one in self.accesses if one.kind == access.kind and not (one.check or one.trace.handler.writes)
        )
        # What has an author is often for all to see, so for that any open page will do.
        is_published = owner is not None and owner.is_maker
        near = (page for page in pages if is_published or page.site.path == access.site.path)
        return any(not self._has_login(page.trace) and page.use.name.endswith(("id", "slug")) for page in near)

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

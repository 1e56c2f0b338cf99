"""From a handler's events to what it does with each key, and whether that key is tied to the caller."""

from collections.abc import Iterator
from dataclasses import dataclass

from .....codebase.web.models.ownership import Ownerships, kind_of
from ....core.conventions import CodeSite
from . import words
from .entries import Trace
from .events import Arm, Change, Demand, Event, How, Scope, Tie, Use
from .values import CALLER, EVERY_KEY


@dataclass(eq=False)
class Access:
    trace: Trace
    # The use of the key that says most of what it picks.
    event: Event
    use: Use
    kind: str
    how: How
    check: Event | None
    # Whether the check is evident, so that it shows what others should do.
    is_example: bool
    # A check that is made apart from the lookup.
    further: Event | None
    # For each tie to the caller, the words of the columns that it is seen to go through.
    columns: list[frozenset[str]]
    demands: list[Demand]
    # The handler's other keys that are tied to the caller, by their kinds.
    checked: dict[str, Event]
    # The keys that are held against this one.
    linked: frozenset[str]

    @property
    def site(self) -> CodeSite:
        return self.event.site

    @property
    def action(self) -> tuple[Arm, ...]:
        return _action(self.event)


def accesses(trace: Trace, known: Ownerships) -> Iterator[Access]:
    """One for each key in each action of the handler."""
    seen: list[tuple[str, Event]] = []
    for event in trace.events:
        use = event.fact
        if type(use) is not Use or any(key == use.key and _may_meet(event, first) for key, first in seen):
            continue
        events = [other for other in trace.events if _may_meet(event, other)]
        if access := _Reading(trace, events, known).access(use.key):
            seen.append((use.key, event))
            yield access
    # A check is an example to others even where the lookup behind it could not be read.
    for key in sorted(trace.url.keys() - {key for key, _ in seen}):
        checks = (one for one in trace.events if type(one.fact) is Tie and {key, CALLER} <= one.fact.origins)
        if check := next(checks, None):
            use = check._replace(fact=Use(key, key, "changes" if trace.handler.writes else "reads", ""))
            yield from filter(None, [_Reading(trace, [*trace.events, use], known).access(key)])


def _action(event: Event) -> tuple[Arm, ...]:
    return tuple(arm for arm in event.arms if arm.sort == "action")


def _may_meet(one: Event, other: Event) -> bool:
    """Whether one request may run both."""
    own = {arm.branch: arm.position for arm in one.arms if arm.sort == "action"}
    return all(own.get(arm.branch, arm.position) == arm.position for arm in other.arms)


class _Reading:
    """The events of one action."""

    def __init__(self, trace: Trace, events: list[Event], known: Ownerships) -> None:
        self._trace, self._events, self._known = trace, events, known
        self._uses = [(event, event.fact) for event in events if type(event.fact) is Use]
        self._picked = {(use.key, use.table) for _, use in self._uses if not use.parent}

    def access(self, key: str) -> Access | None:
        trusted = self._trusted(self._events)
        own = [(event, use) for event, use in self._uses if use.key == key]
        # A list of the caller's own records may be filtered by any id.
        exposed = [(event, use) for event, use in own if not self._is_within_trusted(use, trusted)]
        if not (uses := own if key in trusted else exposed):
            return None
        event, use = min(uses, key=lambda pair: (bool(pair[1].parent), pair[1].how == "refers"))
        if not (kind := self._kind(use)):
            return None
        changes = self._changes(key, uses) or self._is_changed_by_method(key, kind)
        check = trusted.get(key)
        if check and (unchecked := self._before_check(key, uses)):
            (event, use), check = unchecked, None
        evident = self._trusted([one for one in self._events if type(one.fact) is not Tie or one.fact.is_evident])
        check = check and evident.get(key, check)
        ties = [(one, fact) for one in self._events if (fact := self._tie(one)) and key in fact.origins]
        return Access(
            self._trace,
            event,
            use,
            kind,
            "changes" if changes else use.how,
            check,
            check is not None and key in evident,
            next((one for one, fact in ties if fact.is_stated and one.site != event.site), None),
            [fact.columns if CALLER in fact.origins else frozenset() for _, fact in ties],
            [one.fact for one in self._events if type(one.fact) is Demand],
            {
                self._kind_of_key(other): tie
                for other, tie in evident.items()
                if other != key and self._picks_record(other)
            },
            frozenset(origin for _, fact in ties for origin in fact.origins) - {key},
        )

    def _picks_record(self, key: str) -> bool:
        return key in self._trace.url or kind_of(key) in self._known or any(use.key == key for _, use in self._uses)

    def _kind(self, use: Use) -> str:
        named = self._named(use.key)
        return use.parent or use.table or (named if named in self._known or self._known.is_empty else "")

    def _named(self, key: str) -> str:
        return kind_of(key) or self._trace.url.get(key, "")

    def _kind_of_key(self, key: str) -> str:
        return next((self._kind(use) for _, use in self._uses if use.key == key), self._named(key))

    def _changes(self, key: str, uses: list[tuple[Event, Use]]) -> bool:
        tables = {use.table for _, use in uses if use.how != "refers"}
        later = (event.fact for event in self._events if type(event.fact) is Change)
        return any(use.how == "changes" for _, use in uses) or any(
            key in change.keys and change.table in tables for change in later
        )

    def _is_changed_by_method(self, key: str, kind: str) -> bool:
        """`DELETE /notes/{id}` changes a note, whether or not the code that does it can be read."""
        routes = self._trace.routes
        if not routes or any(route.method not in ("PUT", "PATCH", "DELETE") for route in routes):
            return False
        ends_url = routes[0].pattern.rstrip("/").rpartition("/")[2].startswith(tuple("{:<[("))
        return ends_url and list(self._trace.url.items())[-1:] == [(key, kind)]

    def _tie(self, event: Event) -> Tie | None:
        fact = event.fact
        if type(fact) is Scope:
            # One key that picks the row is enough: if the row is the caller's, so are the parents that it names.
            is_picked = not fact.table or any((key, fact.table) in self._picked for key in fact.origins)
            return Tie(fact.origins, fact.columns) if is_picked else None
        return fact if type(fact) is Tie else None

    def _trusted(self, events: list[Event]) -> dict[str, Event]:
        """The keys that are tied to the caller, each with the event that does it."""
        ties = [(event, tie.origins) for event in events if (tie := self._tie(event))]
        trusted: dict[str, Event] = {}
        ids = {use.key for _, use in self._uses if use.name.endswith(" id")}
        roots = {CALLER, *(key for _, origins in ties for key in origins - ids if words.CREDENTIAL.search(key))}
        is_growing = True
        while is_growing:
            is_growing = False
            for event, origins in ties:
                keys = {use.key for _, use in self._uses} if EVERY_KEY in origins else origins
                # A credential vouches for others, and is itself checked only by something else.
                new = [key for key in sorted(keys - {CALLER, *trusted}) if not roots.isdisjoint(origins - {key})]
                if new:
                    trusted |= dict.fromkeys(new, event)
                    roots.update(new)
                    is_growing = True
        return trusted

    def _is_within_trusted(self, use: Use, trusted: dict[str, Event]) -> bool:
        scopes = (event.fact for event in self._events if type(event.fact) is Scope)
        return use.how != "refers" and any(
            scope.table == use.table and use.key in scope.origins and not scope.origins.isdisjoint({CALLER, *trusted})
            for scope in scopes
        )

    def _before_check(self, key: str, uses: list[tuple[Event, Use]]) -> tuple[Event, Use] | None:
        """A change that is made before the check, or a use that follows it on a way on which it is skipped."""
        for event, use in uses:
            at = self._events.index(event)
            if use.how == "changes":
                earlier = [
                    one
                    for index, one in enumerate(self._events)
                    if index < at or one.site == event.site or type(one.fact) is not Tie
                ]
            elif use.how == "refers" and event.arms == _action(event):
                earlier = [one for one in self._events if all(arm.sort != "fallback" for arm in one.arms)]
            else:
                continue
            if key not in self._trusted(earlier):
                return event, use
        return None

"""Each handler's guards from the table, together with the checks that following its data shows."""

import re
from collections.abc import Iterator

from ....codebase.files.words import spoken
from ....codebase.web.application import Application
from ....codebase.web.guard_names import IDENTITY, RIGHTS
from ....codebase.web.handlers import Handler
from ....codebase.web.routes import MountedRoute
from ....config.wording import code
from ...core.conventions import CodeSite
from ...core.results import Guard, GuardedRoute, Observation
from ...core.siblings import IN_FRONT, guard_site, guard_sites
from . import vocabulary as says
from .ownership import SCOPED, Ownership, OwnershipReader

_URL_PARAMETER = re.compile(r"(\w*)/?(?:<(?:\w+:)?|\(\?P<|[{:\[])(\w+)")


class Guarding:
    def __init__(self, application: Application) -> None:
        self.application, self.program = application, application.program
        self._reader = OwnershipReader(application)
        handlers = filter(application.routes.is_followed, application.handlers.comparable)
        ownerships = {handler: self._ownership(handler) for handler in handlers}
        # A handler that could not be read is neither judged nor held against others.
        self.ownership = {handler: ownership for handler, ownership in ownerships.items() if ownership}
        self.guards = guard_sites(application, list(self.ownership), (IDENTITY, RIGHTS))
        for handler, ownership in self.ownership.items():
            if self.guards[IDENTITY][handler] is None and ownership.refusals:
                self.guards[IDENTITY][handler] = ownership.refusals[0]

    def routes(self) -> Iterator[GuardedRoute]:
        evidence = self.program.evidence
        for route in self.application.routes.entry_points:
            if (kind := route.kind) != "route" and kind != "procedure" and kind != "handler":
                continue
            checks = {
                f"{site.word} (scoped)" if site.way == SCOPED else site.word: evidence(site.path, site.line)
                for site in self._checks(route)
            }
            yield GuardedRoute(
                method=route.method,
                pattern=route.pattern,
                handler=route.name,
                evidence=evidence(route.path, route.route.line),
                guards=[Guard(name=name, evidence=place) for name, place in checks.items()],
                kind=kind,
                handler_place=f"{route.code[0]}:{route.code[1]}" if route.code else "",
                inputs=self.application.inputs(route),
            )

    def gave_up(self) -> Iterator[Observation]:
        """The code that is too deep or too long to be checked."""
        for path, line in self.application.routes.too_deep.items():
            text = (
                f"The routes and middleware in {code(path)} are not checked for access: the code is nested too deeply."
            )
            yield self._gap(text, path, line)
        for (path, line), reason in sorted(set(self._reader.gaps)):
            yield self._gap(f"The code at {code(f'{path}:{line}')} is not checked for access: {reason}.", path, line)

    def is_hollow(self, handler: Handler) -> bool:
        """Whether it only redirects, or hands the request to another view, which is judged by itself."""
        calls = [use for _, use in self.application.handlers.own_uses(handler) if use.kind == "call"]
        inner = [use.last for use in calls if use.line > handler.line or not handler.symbol]
        is_plain = all(says.POINTS.search(name) or says.PREDICATE.search(spoken(name)) for name in inner)
        return "as_view" in inner or (is_plain and "redirect" in inner)

    def label(self, handler: Handler) -> str:
        routes = self.application.routes.to(handler)
        # A class answers with several methods.
        method = routes[0].method if len({route.action for route in routes}) == 1 else ""
        return f"{method} {routes[0].pattern}".strip() if routes else handler.name

    def _checks(self, route: MountedRoute) -> list[CodeSite]:
        """All that stands in front of a route, and of the checks in its handler's code the first on each line."""
        sites = [guard_site(guard) for guard in self.application.guards.of_route(route)]
        if route.handler and (ownership := self.ownership.get(route.handler)):
            inner = [*ownership.refusals]
            for given in ownership.ids.values():
                inner += filter(None, (given.check, *given.gates.values()))
            # A class is read as a whole, and its other actions do not run on this route.
            others = [one.action.symbol for one in route.handler.endpoints if one.action and one.action != route.action]
            sites += [site for site in inner if not any(other.line <= site.line <= other.end for other in others)]
        first = {(site.path, site.line): site for site in reversed(sites)}
        return list(dict.fromkeys(site for site in sites if site in first.values() or site.way == IN_FRONT))

    def _ownership(self, handler: Handler) -> Ownership | None:
        patterns = (route.pattern for route in self.application.routes.to(handler))
        named = {name: says.kind_of(before) for url in patterns for before, name in _URL_PARAMETER.findall(url)}
        body = self.application.trees.definition(handler.path, handler.line, handler.end)
        if body is None:
            return Ownership()
        ownership = self._reader.read(handler.path, body, named, is_event=handler.found_by == "event")
        if ownership:
            is_for_guests = self.application.guards.is_for_guests
            ownership.refusals = [site for site in ownership.refusals if not is_for_guests(site.path, site.line)]
        return ownership

    def _gap(self, text: str, path: str, line: int) -> Observation:
        place = self.program.evidence(path, line)
        return Observation(text=text, evidence=[place] if place.quote else [])

"""Authentication guards: the handlers that lack a check which nearly all of their siblings have."""

from collections.abc import Iterator

from ...codebase.web.application import Application
from ...codebase.web.guard_names import PURPOSES
from ...config.wording import code
from ..core.conventions import Departure
from ..core.siblings import Siblings, guard_sites, handler_site, unguarded
from . import catalogue


def departures(application: Application) -> Iterator[Departure]:
    handlers = application.handlers
    # Middleware that is named in a string may check anything.
    judged = [
        handler
        for handler in handlers.comparable
        if application.routes.is_followed(handler)
        if all(use.last != "middleware" for _, use in handlers.surrounding_uses(handler))
    ]
    on_routers: dict[tuple[str, Siblings], int] = {}
    sites = guard_sites(application, judged, PURPOSES)
    for handler, group, norm, is_strong, purpose, _ in unguarded(application, sites):
        # A route is seldom left outside a guarded router by accident. Security weighs those with more care.
        if (purpose, group) not in on_routers:
            layers = application.routes.router_layers
            on_routers[purpose, group] = sum((site.path, site.line) in layers for site in norm.following)
        is_due = is_strong and on_routers[purpose, group] <= norm.support / 2
        message = f"{code(handler.name)} lacks a guard such as {code(norm.way)}, which {norm.share(group.noun)} have."
        yield Departure(catalogue.MISSING_GUARD, handler_site(handler), norm, message, is_due, handler.name)

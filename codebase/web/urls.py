"""Which routes answer a URL."""

import re
from itertools import dropwhile

from .application import Application, Applications
from .routes import MountedRoute

_PARAMETER = re.compile(r"[{<:(\[*$]")
# What a client keeps in its base URL.
_PREFIX = re.compile(r"\.*|_?api|rest|v\d+|\{\}|\$[\w.]+")


def routes_answering(method: str, url: str, applications: Applications) -> list[MountedRoute]:
    """The routes that fit best. Either side may lack a prefix, and an empty method stands for any."""
    asked = _segments(url.partition("?")[0])
    routes = [route for application in applications.values() for route in application.routes.all]
    fits = [
        (_fit(asked, _segments(route.pattern)), route)
        for route in routes
        if not method or not route.method or method in route.method
    ]
    best = max((fit for fit, _ in fits), default=0)
    return [route for fit, route in fits if fit == best] if best else []


def routes_requested(method: str, url: str, applications: Applications) -> list[MountedRoute]:
    """The same for a URL in a client's code, which has `{}` for each value. Only a usual prefix may be lacking."""
    asked = _without_prefix(_segments(url))
    fits: list[tuple[int, MountedRoute]] = []
    for route in (route for application in applications.values() for route in routes_of(application)):
        if not method or not route.method or method in route.method:
            pattern = _without_prefix(_segments(route.pattern))
            if len(pattern) == len(asked) and (fit := _fit(asked, pattern)):
                fits.append((fit, route))
    best = max((fit for fit, _ in fits), default=0)
    return [route for fit, route in fits if fit == best]


def routes_of(application: Application) -> list[MountedRoute]:
    """A client has none, and reading its wiring to find that out is slow."""
    return application.routes.all if application.handlers.endpoints else []


def _without_prefix(segments: list[str]) -> list[str]:
    return list(dropwhile(_PREFIX.fullmatch, segments))


def _segments(pattern: str) -> list[str]:
    return [segment for segment in pattern.strip("^$").split("/") if segment]


def _fit(asked: list[str], pattern: list[str]) -> int:
    """How well the two agree from their ends backwards: 0 if they differ, or share no fixed segment."""
    fixed = loose = 0
    for given, expected in zip(reversed(asked), reversed(pattern), strict=False):
        if _PARAMETER.search(expected):
            loose += 1
        elif given == expected:
            fixed += 1
        else:
            return 0
    return 2 * fixed + loose if fixed else 0

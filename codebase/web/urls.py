"""Which routes answer a URL."""

import re

from .application import Applications
from .routes import MountedRoute

_PARAMETER = re.compile(r"[{<:(\[*$]")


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

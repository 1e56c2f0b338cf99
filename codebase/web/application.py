"""The way in to this folder's tables. Each is worked out when it is first asked for, and shared from then on."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial

from ..files.families import family_of
from ..program import Program
from ..syntax import ir
from .clearance import Clearances
from .endpoints import Endpoint
from .guards import Guards
from .handlers import Handler, Handlers
from .layers import is_carrier
from .routes import MountedRoute, RouteTable
from .trees import shared_trees

_URL_PARAMETER = re.compile(r"(?:<(?:\w+:)?|(?<![<\w?]):|\{|\[(?:\.\.\.)?(?=\w+\]))([A-Za-z_]\w*)")


class Application:
    """Source files of one language, seen as a program that answers requests."""

    def __init__(self, program: Program, paths: list[str]) -> None:
        self.program, self.paths = program, paths
        self.trees = shared_trees(program)

    @cached_property
    def handlers(self) -> Handlers:
        self.program.prepare_facts(self.paths)
        return Handlers(self.program, self.paths)

    @cached_property
    def routes(self) -> RouteTable:
        return RouteTable(self.program, self.paths, self.handlers)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self.program, self.handlers, self.routes)

    @cached_property
    def clearances(self) -> Clearances:
        return Clearances(self.program, self.routes, self.guards)

    def inputs(self, route: MountedRoute) -> list[str]:
        """The parameters of an entry point's URL, and those of its handler that the caller's data may fill."""
        known, found = self.handlers.known, _URL_PARAMETER.findall(route.pattern) if route.kind == "route" else []
        function = self.trees.definition(*route.code) if route.code else None
        if isinstance(function, ir.Function):
            for parameter in function.parameters:
                is_injected = any(isinstance(extra, ir.Call) and is_carrier(extra, known) for extra in parameter.extras)
                found += [] if is_injected or parameter.name in known.outputs else [parameter.name]
        return list(dict.fromkeys(found))


def application(program: Program, paths: list[str]) -> Application:
    """The application that some files of one language make."""
    return program.remembered((Application, *paths), partial(Application, program, paths))


class Applications(dict[str, Application]):
    """The application of each family of languages among some files."""

    def __init__(self, program: Program, paths: Iterable[str]) -> None:
        families: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            families[family_of(path)].append(path)
        super().__init__({family: application(program, own) for family, own in families.items() if family})

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        """All routes, in the order of their files."""
        found = (endpoint for application in self.values() for endpoint in application.handlers.endpoints)
        return sorted(found, key=lambda endpoint: endpoint.path)

    def handlers_at(self, path: str, line: int) -> list[Handler]:
        application = self.get(family_of(path))
        return application.handlers.at(path, line) if application else []

    def endpoints_at(self, path: str, line: int) -> list[Endpoint]:
        application = self.get(family_of(path))
        return application.handlers.endpoints_at(path, line) if application else []

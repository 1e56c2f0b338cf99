"""Which function or class answers each route."""

from collections.abc import Iterable
from typing import NamedTuple

from ..files.families import family_of
from ..program import Program
from ..semantic.sources import Definition
from ..syntax.facts import Route, Symbol
from ..syntax.lookup import lookup


class Endpoint(NamedTuple):
    """A route, with the code that answers it where that could be found."""

    path: str
    route: Route
    handler_path: str
    handler: Symbol | None

    @property
    def label(self) -> str:
        return f"{self.route.method} {self.route.pattern or self.path}".strip()

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last line of the handler in `handler_path`, or else of the route itself."""
        code = self.handler or self.route
        return code.line, code.end


def endpoints(program: Program, paths: Iterable[str]) -> list[Endpoint]:
    """The routes that some files register."""
    return [
        Endpoint(path, route, *(_handler(program, path, route) or (path, None)))
        for path in paths
        for route in program.facts(path).routes
    ]


def _handler(program: Program, path: str, route: Route) -> Definition | None:
    if not route.handler:
        return None
    if not route.handler_line:
        symbols = lookup(program, path).symbols.between(route.line, route.end)
        return next((Definition(path, symbol) for symbol in symbols if symbol.name == route.handler), None)
    resolver, (owner, _, name) = program.resolver, route.handler.rpartition(".")
    if definition := resolver.definition(path, route.handler_line, route.handler):
        # A closure or a default export has no name of its own.
        symbol = definition.symbol._replace(name=definition.symbol.name or name)
        return Definition(definition.path, symbol) if symbol.kind != "field" else None
    resolution = resolver.resolve(path, route.handler_line, route.handler)
    if resolution.known:
        return None
    # Laravel finds `"NoteController@show"` in a namespace that the file does not name.
    classes = [found for found in resolver.definitions(owner, family_of(path)) if found.symbol.kind == "class"]
    if len(classes) == 1 and family_of(path) == "php":
        candidates = resolver.imported(classes[0].path, "", (owner, name)).known
    else:
        # A handler is nearly always the project's own, so the only function of that name will do.
        candidates = [target.definition for target in resolution.targets]
    return candidates[0] if len(candidates) == 1 and candidates[0].symbol.kind != "field" else None

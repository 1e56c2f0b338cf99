"""Which function or class answers each route."""

from collections.abc import Iterable
from typing import NamedTuple

from ..files.roles import stem_of
from ..search.corpus import Corpus
from ..semantic.references import References
from ..syntax.facts import Route, Symbol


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


def endpoints(program: Corpus, references: References, paths: Iterable[str]) -> list[Endpoint]:
    """The routes that some files register."""
    return [_endpoint(program, references, path, route) for path in paths for route in program.facts(path).routes]


def _endpoint(program: Corpus, references: References, path: str, route: Route) -> Endpoint:
    *qualifiers, name = route.handler.split(".")
    found = [
        (file, symbol)
        for file in sorted(references.visible_from(path))
        for symbol in program.outline(file).symbols
        if symbol.name == name and symbol.kind != "field"
    ]
    if not found and qualifiers:
        found = [(file, symbol) for file, symbol in references.definitions(name) if symbol.parent == qualifiers[-1]]
    owner = qualifiers[-1] if qualifiers else ""
    found.sort(key=lambda each: (owner not in (each[1].parent, stem_of(each[0])), each[0] != path))
    return Endpoint(path, route, *found[0]) if found else Endpoint(path, route, path, None)

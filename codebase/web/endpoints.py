"""An entry point as one file registers it, with the code that answers it."""

from typing import Literal, NamedTuple

from ..libraries.format.web import Kind
from ..semantic.sources import Definition
from ..syntax.facts import Symbol

# A `handler` is known by its signature alone, so its address is not.
EntryKind = Kind | Literal["handler"]


class Route(NamedTuple):
    method: str
    # A URL without the prefixes of its routers, or the name of a procedure, an event, a job or a command.
    pattern: str
    # The chain that names the handler, or empty when the handler is written in place.
    handler: str
    line: int
    end: int
    # Where a registration names the handler. It is 0 when the route is a part of the handler's definition.
    handler_line: int = 0
    kind: EntryKind = "route"
    # Where it leads to a class, the name of the method that answers.
    action: str = ""

    @property
    def last_line(self) -> int:
        return max(self.end, self.handler_line)


class Endpoint(NamedTuple):
    """A route, with the code that answers it where that could be found."""

    path: str
    route: Route
    handler_path: str
    handler: Symbol | None
    # The class that was registered, and its method unless a library's base has that.
    view: Definition | None = None
    action: Definition | None = None

    @property
    def label(self) -> str:
        return f"{self.route.method} {self.route.pattern or self.path}".strip()

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last line of the handler in `handler_path`, or else of the route itself."""
        code = self.handler or self.route
        return code.line, code.end

    @property
    def is_unresolved(self) -> bool:
        return bool(self.route.handler) and self.handler is None

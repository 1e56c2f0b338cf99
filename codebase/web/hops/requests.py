"""From a client's request to the handler that answers it."""

import re
from collections.abc import Iterator

from ...files.families import family_of
from ...files.layers import layer_of
from ...files.roles import role_of
from ...program import Program
from ...semantic.terms import Occurrence
from ...semantic.uses import Holding
from ..application import Applications
from ..urls import routes_requested
from ..wiring import routes_in
from . import vocabulary
from .ends import Ends
from .units import FileUnits, Hop, Unit, Units

_MOST_ROUTES = 3
_OPENING = r"(?:<.*?>)?\(\s*(?:\{\s*url:\s*)?"
_TEXT = r"""(?:[\w.$()]+\s*\+\s*)?(?P<quote>["'`])(?P<url>(?:\$\{[^}]*\}|[^\s"'`])+)(?P=quote)(?P<more>\s*\+)?"""
_WRITTEN_OUT = re.compile(_OPENING + r"(?:[\w.]+\()?" + _TEXT)
_BY_NAME = re.compile(_OPENING + r"(?:\w+\.)*(\w+)")
_VALUE = re.compile(r"\$\{[^}]*\}|\$\w+")
_METHOD_OPTION = re.compile(r"""\b(?:method|type):\s*["'](\w+)""")


def _is_in_sight(file: FileUnits, line: int, unit: Unit) -> bool:
    """Whether a line is the unit's own, or at the top of its file or in a table there."""
    holder = file.at(line)
    return holder == unit or holder.kind in ("file", "table") or file.parents[holder].kind == "table"


def _takes_as_value(pattern: str, url: str) -> bool:
    """Whether a URL ends in a word where the route has a parameter. A server then more likely calls another's API."""
    return url.rpartition("/")[2].isalpha() and pattern.rpartition("/")[2].startswith((":", "{", "<", "["))


class RequestHops:
    def __init__(
        self, program: Program, units: Units, ends: Ends, applications: Applications, holding: Holding
    ) -> None:
        self._program, self._units, self._ends = program, units, ends
        self._words = vocabulary.vocabulary_of(program.libraries)
        self._applications, self._holding = applications, holding

    def at(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        if occurrence.kind == "call" and family_of(unit.path) in vocabulary.CLIENTS:
            yield from self._to_routes(unit, occurrence)
            yield from self._to_procedures(unit, occurrence)

    def requested(self, unit: Unit, occurrence: Occurrence) -> tuple[str, str] | None:
        """The method, if it is known, and the URL with `{}` for each value in it."""
        verb = vocabulary.HTTP_METHOD.match(occurrence.word)
        if occurrence.kind != "call" or family_of(unit.path) not in vocabulary.CLIENTS:
            return None
        if not verb and not self._words.takes_url(occurrence.word):
            return None
        if any(route.line == occurrence.line for route in routes_in(self._program, unit.path)):
            return None
        after = self._units[unit.path].around(occurrence)[1]
        if (text := _WRITTEN_OUT.match(after) or self._assigned(unit, after)) is None:
            return None
        url = _VALUE.sub("{}", text["url"]) + ("{}" if text["more"] and text["url"].endswith("/") else "")
        # Maps, caches and forms have a `get` too.
        if "/" not in url and not re.search(r"(?i)http|api|axios|fetch|request[A-Z(]", occurrence.chain):
            return None
        option = _METHOD_OPTION.search(after)
        method = (verb[1] if verb else option[1] if option else "").upper()
        return "DELETE" if method == "DEL" else method, url.partition("?")[0]

    def _assigned(self, unit: Unit, arguments: str) -> re.Match[str] | None:
        """A URL that the file keeps in a variable or a table: the nearest above the end of the unit."""
        if (name := _BY_NAME.match(arguments)) is None:
            return None
        assigned = re.compile(rf"\b{name[1]}\s*[:=]\s*(?:\([^()]*\)\s*=>\s*)?{_TEXT}")
        file = self._units[unit.path]
        lines = (number for number in range(unit.end, 0, -1) if _is_in_sight(file, number, unit))
        found = (assigned.search(text) for number in lines if name[1] in (text := file.text(number)))
        return next((match for match in found if match and "/" in match["url"]), None)

    def _to_routes(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        if (request := self.requested(unit, occurrence)) is None or "://" in request[1]:
            return
        answering = {
            target: f"{request[0] or route.method} {route.pattern}".strip()
            for route in routes_requested(*request, self._applications)
            if layer_of(unit.path) == "clients" or not _takes_as_value(route.pattern, request[1])
            for target in self._ends.answering(route, request[0])
        }
        if len(answering) <= _MOST_ROUTES:
            for target, label in answering.items():
                yield Hop(unit, occurrence.line, "request", target, label, len(answering))

    def _is_procedure(self, unit: Unit) -> bool:
        file = self._units[unit.path]
        return unit in file.parents and "router(" in file.text(file.parents[unit].line).lower()

    def _to_procedures(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        """tRPC's procedures are keys of a router. gRPC's are a server's methods that a `.proto` file declares."""
        *owners, word = occurrence.chain.split(".")
        targets: list[Unit] = []
        if word in self._words.calls_procedure and len(owners) > 2:
            word, router = owners[-1], owners[-2].lower()
            paths = (path for path in self._holding(word) if role_of(path) == "source" and router in path.lower())
            units = (found for path in paths for found in self._units[path].all)
            targets = [found for found in units if found.name == word and self._is_procedure(found)]
        elif owners and owners[-1].lower().endswith(("client", "stub")):
            word = word[:1].upper() + word[1:]
            if any(
                path.endswith(".proto") and f"rpc {word}(" in self._program.text(path) for path in self._holding(word)
            ):
                found = (self._units.of(method) for method in self._program.resolver.definitions(word))
                targets = [m for m in found if m and m.owner and re.search(r"Service|Server|Handler", m.owner)]
                # A thin adapter may stand in front of the method that does the work.
                targets = sorted(targets, key=lambda target: target.line - target.end)[:1]
        for target in targets if len(targets) <= _MOST_ROUTES else []:
            yield Hop(unit, occurrence.line, "procedure", target, word)

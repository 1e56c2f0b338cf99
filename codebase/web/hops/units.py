"""Cutting a file into units, and the hops between them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...files.roles import role_of, stem_of
from ...program import Program
from ...semantic.sources import Definition
from ...semantic.terms import Occurrence
from ...syntax.facts import Symbol, Use
from ..wiring import wiring_of

# A `handler` is written in place, for a route or a client's event. A `table` is a variable at the top of a file.
UnitKind = Literal["function", "handler", "class", "table", "file", "template"]
HopKind = Literal[
    "call",
    "implementation",
    "override",
    "namesake",
    "facade",
    "decorator",
    "value",
    "inner",
    "table",
    "string",
    "background",
    "schedule",
    "listener",
    "route",
    "task",
    "job",
    "class",
    "hook",
    "event",
    "queue",
    "channel",
    "request",
    "procedure",
    "template",
]
# The hops that a reader cannot follow by going to a definition.
GAPS: tuple[HopKind, ...] = ("request", "procedure", "queue", "channel", "job", "task", "event")
# The hops that only arrange for a unit to be run later. Above them there is the code that starts the program.
STARTING: tuple[HopKind, ...] = ("background", "schedule", "listener", "string", "route")

_ABOVE = ("//", "/*", "*", "#", "@")
_KEY = re.compile(r"(\s*)(\w+)\s*:\s")
_KEY_LINES, _ARGUMENT_LINES, _LINE_LENGTH = 60, 4, 400


class Unit(NamedTuple):
    path: str
    line: int
    end: int
    name: str
    # The class, function or variable that holds it.
    owner: str
    kind: UnitKind

    @property
    def qualified(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def definition(self) -> Definition:
        kind = "class" if self.kind == "class" else "method" if self.owner else "function"
        return Definition(self.path, Symbol(self.name, kind, self.line, self.end, self.owner))


class Hop(NamedTuple):
    source: Unit
    line: int
    kind: HopKind
    target: Unit
    # What carries it: a URL, an event, a queue, or the function that the target is handed to.
    via: str = ""
    # How many units this line may lead to, of which one runs.
    choices: int = 1
    # Where only a part of the target runs, as one case of a switch or a callback does: its first and last line.
    case: tuple[int, int] | None = None

    def may_follow(self, arrival: "Hop | None") -> bool:
        """Whether it can be taken by one who came to its source in that way."""
        return arrival is None or arrival.case is None or arrival.case[0] <= self.line <= arrival.case[1]


class FileUnits:
    def __init__(self, program: Program, path: str) -> None:
        self._program, self.path = program, path
        self._facts, self._lines = program.facts(path), program.lines(path)
        first = next((number for number, text in enumerate(self._lines, start=1) if text.strip()), 1)
        kind = "template" if role_of(path) == "template" else "file"
        self.top = Unit(path, first, len(self._lines), stem_of(path), "", kind)
        named = list(self._named())
        self.all = [self.top, *sorted([*named, *self._unnamed(named)], key=lambda unit: (unit.line, -unit.end))]
        self._owners = [self.top] * (len(self._lines) + 2)
        self.parents: dict[Unit, Unit] = {}
        decorated = {self._facts.symbols[use.within].line: use.line for use in reversed(self._decorators())}
        for unit in self.all[1:]:
            self.parents[unit] = self.at(unit.line)
            start = self._start(min(unit.line, decorated.get(unit.line, unit.line)))
            end = min(unit.end, len(self._lines))
            self._owners[start : end + 1] = [unit] * (end + 1 - start)
        self.occurrences: defaultdict[Unit, list[Occurrence]] = defaultdict(list)
        for occurrence in sorted(program.resolver.sources.scopes(path).occurrences, key=lambda found: found.line):
            self.occurrences[self.at(occurrence.line)].append(occurrence)

    def at(self, line: int) -> Unit:
        """The innermost unit that has a line. Its decorators and the comment above it are part of it."""
        return self._owners[min(line, len(self._owners) - 1)]

    def of(self, symbol: Symbol) -> Unit | None:
        starting = [unit for unit in self.all[1:] if unit.line == symbol.line]
        return next((unit for unit in starting if unit.name == symbol.name), next(iter(starting), None))

    def own_lines(self, unit: Unit) -> list[tuple[int, str]]:
        """Without those of the units inside it."""
        first = unit.line
        while first > 1 and self._owners[first - 1] == unit:
            first -= 1
        numbers = range(first, min(unit.end, len(self._lines)) + 1)
        return [(number, self.text(number)) for number in numbers if self._owners[number] == unit]

    def text(self, line: int) -> str:
        return self._lines[line - 1][:_LINE_LENGTH] if 0 < line <= len(self._lines) else ""

    def around(self, occurrence: Occurrence) -> tuple[str, str]:
        """The text before a name on its line, and the text after it for a few lines."""
        text = self.text(occurrence.line)
        ending = r"(?=\s*[(<])" if occurrence.kind != "read" else r"\b"
        word = re.escape(occurrence.word)
        found = re.search(rf"(?<!\w){word}{ending}", text) or re.search(rf"(?<!\w){word}(?!\w)", text)
        if found is None:
            return "", ""
        below = (self.text(occurrence.line + step).strip() for step in range(1, _ARGUMENT_LINES))
        return text[: found.start()], " ".join([text[found.end() :], *below])

    def _decorators(self) -> list[Use]:
        return [use for use in self._facts.uses if use.kind == "decorator" and use.within >= 0]

    def _start(self, line: int) -> int:
        while line > 1 and self.text(line - 1).lstrip().startswith(_ABOVE):
            line -= 1
        return line

    def _named(self) -> Iterator[Unit]:
        for symbol in self._program.outline(self.path).symbols:
            if symbol.kind != "field":
                kind = "class" if symbol.kind == "class" else "table" if symbol.kind == "constant" else "function"
                yield Unit(self.path, symbol.line, symbol.end, symbol.name, symbol.parent, kind)
        for route in (endpoint.route for endpoint in wiring_of(self._program, self.path).endpoints):
            if not route.handler and route.kind in ("route", "event"):
                yield Unit(self.path, route.line, route.end, f"{route.method} {route.pattern}".strip(), "", "handler")

    def _unnamed(self, named: list[Unit]) -> Iterator[Unit]:
        """The functions in a table, each named for the key that it stands under, as a router's procedures are."""
        tables = [unit for unit in named if unit.kind == "table" and unit.end > unit.line]
        taken = [(unit.line, unit.end) for unit in named if unit.kind in ("function", "handler")]
        functions = self._program.resolver.sources.scopes(self.path).functions if tables else []
        for function in sorted(functions, key=lambda function: (function.line, -function.end)):
            table = next((unit for unit in tables if unit.line < function.line <= unit.end), None)
            is_free = table and not any(first <= function.line <= last for first, last in taken)
            if table and is_free and function.end > function.line and (key := self._key(function.line, table)):
                taken.append((key[0], function.end))
                yield Unit(self.path, key[0], function.end, key[1], table.name, "function")

    def _key(self, line: int, table: Unit) -> tuple[int, str] | None:
        depth = len(self.text(line)) - len(self.text(line).lstrip())
        for number in range(line, max(table.line, line - _KEY_LINES), -1):
            if (key := _KEY.match(self.text(number))) and (number == line or len(key[1]) < depth):
                return number, key[2]
        return None


class Units(dict[str, FileUnits]):
    """By path. A file is cut when it is first asked for."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        self._program = program

    def __missing__(self, path: str) -> FileUnits:
        found = self[path] = self._program.remembered((FileUnits, path), lambda: FileUnits(self._program, path))
        return found

    def of(self, definition: Definition) -> Unit | None:
        """None for a field, and for whatever is not in a source file."""
        path, symbol = definition
        if symbol.kind == "field" or role_of(path) != "source":
            return None
        return self[path].of(symbol) or (None if symbol.name else self[path].at(symbol.line))

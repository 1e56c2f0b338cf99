"""The route, button, command or option that a report names, followed to the code that does the work."""

from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.search.faults.controls import commands_in
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import Unit
from ....config.wording import code
from ....routing.subject import Subject
from .clues import Clue, title

_STEPS, _UNITS_FOLLOWED = 3, 25
_MOST_ENTRIES = 4


class Entry(NamedTuple):
    unit: Unit
    # What the person did, such as `POST /orders`.
    label: str
    # False once a step on the way was found by a name alone.
    is_certain: bool = True


def named_entries(subject: Subject, graph: HopGraph, codebase: Codebase) -> Iterator[Entry]:
    methods = {method for method, _ in subject.urls}
    for route in subject.routes if len(subject.routes) <= _MOST_ENTRIES else []:
        for unit in graph.ends.answering(route, min(methods) if len(methods) == 1 else ""):
            yield Entry(unit, code(f"{route.method} {route.pattern}".strip()))
    commands = list(commands_in(subject.utterance.text, codebase))
    for command, path in commands:
        functions = [unit for unit in graph.units[path].all if unit.kind == "function"]
        started = [unit for unit in functions if graph.ends.entry(unit)]
        called = {hop.target for unit in functions for hop in graph.out(unit)}
        for unit in started or [unit for unit in functions if unit not in called]:
            yield Entry(unit, f"the command {code(command)}")
    for flag, places in subject.options if not commands else []:
        for place in places if len(places) <= _MOST_ENTRIES else []:
            yield Entry(graph.units[place.path].at(place.line), f"the option {code(flag)}")


def followed(entries: list[Entry], graph: HopGraph) -> Iterator[Clue]:
    level = list({entry.unit: entry for entry in entries}.values())
    seen = {entry.unit for entry in level}
    yield from (Clue("entry", unit, 0, f"it handles {label}") for unit, label, _ in level)
    for step in range(_STEPS):
        reached, level = level[:_UNITS_FOLLOWED], list[Entry]()
        for source, label, is_certain in reached:
            for hop in graph.out(source):
                if hop.target not in seen:
                    seen.add(hop.target)
                    level.append(Entry(hop.target, label, is_certain and hop.kind != "namesake"))
                    reason = f"{label} {'leads' if level[-1].is_certain else 'may lead'} to it, through {title(source)}"
                    yield Clue("reached from an entry", hop.target, 0, reason, 1 - step / (_STEPS + 1))

"""The hops that follow from what a name means: calls, functions that are handed on, and classes that are jobs."""

import re
from collections.abc import Iterator

from ...files import words
from ...files.families import family_of
from ...files.roles import stem_of
from ...program import Program
from ...semantic.resolver import Resolution
from ...semantic.sources import Definition
from ...semantic.terms import Occurrence
from ...semantic.uses import Holding
from . import vocabulary
from .units import Hop, HopKind, Unit, Units

_MOST_NAMESAKES = 3
_OWN_OBJECT, _BASE_OBJECT = ("self", "this", "static", "cls"), ("super", "super()", "parent")
# A class that stands in a list, or is an argument or a value, and is not a type.
_BEFORE_VALUE = re.compile(r"(^|[(,=]|(?<!\w)\[|=>|\breturn)\s*(\w+\.)*$")
_AFTER_VALUE = re.compile(r"::class|\.class\b|\s*[,)\]]|\s+[a-z_]+\s*=[^=]|\s*$")
_INSIDE_CALL = re.compile(r"\w\((?:[^()]|\([^()]*\))*$")
_ASSIGNED = re.compile(r"([\w$]+) :?= (?:new )?$")
_JOB = re.compile(r"Job|Task")
_STANDS_FOR = re.compile(r"@(?:mixin|see)\s+[\w\\]*?(\w+)\s|return\s+[\w\\]*?(\w+)::class|return\s+'([\w.-]+)'")


class CallHops:
    def __init__(self, program: Program, units: Units, holding: Holding) -> None:
        self._program, self._units, self._holding = program, units, holding
        self._resolver, self._hierarchy = program.resolver, program.resolver.hierarchy
        self._words = vocabulary.vocabulary_of(program.libraries)
        self._overriding: dict[Definition, list[Definition]] = {}
        self._facades: dict[Definition, list[Definition]] = {}

    def at(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        if occurrence.kind == "read":
            if self._resolver.definitions(occurrence.word, family_of(unit.path)):
                yield from self._handed_on(unit, occurrence)
        elif occurrence.kind in ("call", "decorator"):
            yield from self._called(unit, occurrence)

    def run_methods(self, kind: Definition) -> list[Unit]:
        """The method by which a class does its work, when a library is given it."""
        for name in self._words.run_methods:
            if found := self._as_units(self._hierarchy.methods(kind, name)):
                return found[-1:]
        return []

    def _called(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        resolution, line = self._resolver.meaning(unit.path, occurrence), occurrence.line
        kind, targets = self._targets(unit, occurrence, resolution)
        if kind == "call" and occurrence.kind == "decorator":
            kind = "decorator"
        elif kind == "call" and vocabulary.STARTS_GOROUTINE.match(self._units[unit.path].text(line)):
            kind = "background"
        code = [found for found in targets if found.symbol.kind != "class"]
        overriding = self._overrides(unit, occurrence, code[0]) if kind == "call" and len(code) == 1 else []
        choices = len({(found.path, found.symbol.qualified) for found in (*code, *overriding)})
        for target in self._as_units(code):
            yield Hop(unit, line, kind, target, choices=choices)
        for target in self._as_units(overriding):
            yield Hop(unit, line, "override", target, code[0].symbol.qualified, choices)
        for found in targets:
            if found.symbol.kind == "class" and kind != "namesake":
                yield from self._made(unit, occurrence, found)

    def _targets(self, unit: Unit, occurrence: Occurrence, resolution: Resolution) -> tuple[HopKind, list[Definition]]:
        if resolution.known:
            is_open = any(target.certainty == "through an interface" for target in resolution.targets)
            return "implementation" if is_open else "call", resolution.likely
        if behind := self._behind_facade(unit, occurrence, resolution):
            return "facade", behind
        return "namesake", self._namesakes(unit, occurrence, resolution)

    def _namesakes(self, unit: Unit, occurrence: Occurrence, resolution: Resolution) -> list[Definition]:
        """The object's type is unknown, so its name and the method's have to single a definition out."""
        namesakes = [found for found, _ in resolution.targets if found.symbol.kind in ("function", "method")]
        namesakes = [found for found in namesakes if (found.path, found.symbol.line) != (unit.path, unit.line)]
        receiver = words.stems(occurrence.chain.rpartition(".")[0].rpartition(".")[2])
        fitting = [
            found
            for found in namesakes
            if receiver and words.stems(found.symbol.parent or stem_of(found.path))[-len(receiver) :] == receiver
        ]
        if fitting and (resolution.is_distinct or not resolution.library):
            return fitting if len(fitting) <= _MOST_NAMESAKES else []
        return namesakes if resolution.is_distinct and len(namesakes) <= _MOST_NAMESAKES else []

    def _overrides(self, unit: Unit, occurrence: Occurrence, method: Definition) -> list[Definition]:
        receiver = occurrence.chain.rpartition(".")[0]
        if method.symbol.kind != "method" or receiver in _BASE_OBJECT or receiver == method.symbol.parent:
            return []
        if method not in self._overriding:
            namesakes = self._resolver.definitions(method.symbol.name, family_of(method.path))
            self._overriding[method] = [
                found for found in namesakes if found != method and method in self._hierarchy.overridden(found)
            ]
        if receiver not in _OWN_OBJECT or unit.owner == method.symbol.parent:
            return self._overriding[method]
        return [found for found in self._overriding[method] if unit.owner in self._bases(found)]

    def _bases(self, method: Definition) -> list[str]:
        owner = self._hierarchy.owner(method)
        return [base.symbol.name for base in self._hierarchy.ancestors(owner)] if owner else []

    def _made(self, unit: Unit, occurrence: Occurrence, kind: Definition) -> Iterator[Hop]:
        for name in (*vocabulary.CONSTRUCTORS, kind.symbol.name):
            for target in self._as_units(self._hierarchy.methods(kind, name))[-1:]:
                yield Hop(unit, occurrence.line, "call", target)
        before, _ = self._units[unit.path].around(occurrence)
        is_given = _INSIDE_CALL.search(before) or before.strip() == "new"
        is_job = is_given and _JOB.search(kind.symbol.name + kind.path)
        yield from self._run_by_library(unit, occurrence.line, kind, "job" if is_job else self._fate(unit, before))

    def _fate(self, unit: Unit, before: str) -> HopKind:
        """What becomes of a new object that is put in a variable, if that is then given to a library."""
        if (variable := _ASSIGNED.search(before)) is None:
            return "class"
        argument = re.compile(rf"\(\s*{re.escape(variable[1])}\s*[,)]")
        given = (found for _, text in self._units[unit.path].own_lines(unit) if (found := argument.search(text)))
        for found in given:
            if (kind := self._handing("", found.string[: found.start() + 1])) != "value":
                return kind
        return "class"

    def _run_by_library(self, unit: Unit, line: int, kind: Definition, how: HopKind) -> Iterator[Hop]:
        if unit.owner == kind.symbol.name:
            return
        for target in self.run_methods(kind):
            yield Hop(unit, line, how, target, kind.symbol.name)
        bases = self._hierarchy.library_bases(kind)
        for ending, hooks in self._words.hooks:
            if any(base.endswith(ending) for base in bases):
                for target in self._units[kind.path].all:
                    if target.owner == kind.symbol.name and target.name in hooks:
                        yield Hop(unit, line, "hook", target, kind.symbol.name)

    def _handed_on(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        file, line = self._units[unit.path], occurrence.line
        for found in self._resolver.meaning(unit.path, occurrence).known:
            if (target := self._units.of(found)) is None:
                continue
            before, after = file.around(occurrence)
            member = re.match(r"(?:\.|::|->)(\w+)\(", after)
            is_queued = member is not None and member[1] in self._words.queues_itself
            if target.kind == "class":
                # A library may lend a class its `run`, which makes an object and has that do its work.
                if member and member[1] in self._words.runs_itself and not self._hierarchy.methods(found, member[1]):
                    how = self._handing("", before)
                    yield from self._run_by_library(unit, line, found, "call" if how == "value" else how)
                elif is_queued or (_BEFORE_VALUE.search(before) and _AFTER_VALUE.match(after)):
                    yield from self._run_by_library(unit, line, found, "job" if is_queued else "class")
            elif target.kind == "table":
                if target.end > target.line and not after.startswith("."):
                    yield Hop(unit, line, "table", target)
            elif is_queued:
                yield Hop(unit, line, "task", target)
            elif self.is_property(target):
                yield Hop(unit, line, "call", target)
            else:
                yield Hop(unit, line, self._handing(file.text(line - 1), before), target)

    def _handing(self, above: str, before: str) -> HopKind:
        text = before if "(" in before or not above.rstrip().endswith(("(", ",")) else above + before
        for kind, pattern in self._words.handed_to.items():
            if pattern.search(text):
                return kind
        return "value"

    def is_property(self, unit: Unit) -> bool:
        functions = self._resolver.sources.scopes(unit.path).functions
        return any(function.is_property and function.line == unit.line for function in functions)

    def _behind_facade(self, unit: Unit, occurrence: Occurrence, resolution: Resolution) -> list[Definition]:
        if ".Facade." not in resolution.library.replace("\\", "."):
            return []
        receiver = occurrence.chain.rpartition(".")[0]
        facades = self._resolver.resolve(unit.path, occurrence.line, receiver).known
        for facade in facades:
            if facade not in self._facades:
                self._facades[facade] = self._stood_for(facade)
        kinds = (kind for facade in facades for kind in self._facades[facade])
        return [method for kind in kinds for method in self._hierarchy.methods(kind, occurrence.word)]

    def _stood_for(self, facade: Definition) -> list[Definition]:
        """A facade names its class, or the key under which a provider binds that."""
        for documented, returned, key in _STANDS_FOR.findall(self._program.text(facade.path)):
            names = [documented or returned]
            if key:
                bound = re.compile(rf"'{re.escape(key)}'\s*(?:=>|,)[^;]{{0,160}}?(?:(\w+)::class|new (\w+))")
                providers = (path for path in self._holding(key) if "Provider" in path)
                names = ["".join(found) for path in providers for found in bound.findall(self._program.text(path))]
            kinds = [found for name in names for found in self._resolver.definitions(name, family_of(facade.path))]
            if kinds := [found for found in kinds if found.symbol.kind == "class" and found != facade]:
                return kinds
        return []

    def _as_units(self, definitions: list[Definition]) -> list[Unit]:
        return [unit for found in definitions if (unit := self._units.of(found))]

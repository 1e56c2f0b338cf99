"""All hops out of a unit and into it, each worked out when it is first asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...files.families import family_of
from ...files.roles import role_of, stem_of
from ...program import Program
from ...semantic.templates import TemplateNames
from ...semantic.uses import Holding, UseFinder
from ..application import Applications
from ..wiring import routes_in
from . import vocabulary
from .calls import CallHops
from .ends import Ends
from .messages import MessageHops
from .requests import RequestHops
from .units import Hop, Unit, Units

# To find what leads to a unit, the files that name it are read. A hub has more, and the nearest are enough.
_FILES_ASKED, _UNITS_ASKED = 30, 40
_ACCESSOR_LINES = 2
_QUOTED = re.compile(r"""["']([\w/:-]+(?:[./][\w-]+)+)["']""")
_RENDERS = re.compile(r"(?i)render|template|view|include|extends")
_ASIDE = re.compile(r"(?i)(^|[/._-])(mocks?|fakes?|test|e2e|stories|fixtures?|testutils?|pytest|openapi)[/.-]|\.d\.ts$")
# Of two hops to one unit, one of these says less than the other.
_VAGUE = ("class", "inner", "value", "namesake")


class HopGraph:
    def __init__(self, program: Program, applications: Applications, uses: UseFinder, holding: Holding) -> None:
        self._program, self._holding = program, holding
        self.vocabulary = vocabulary.vocabulary_of(program.libraries)
        self.units = Units(program)
        self._calls = CallHops(program, self.units, holding)
        self.ends = Ends(program, self.units, self._calls, applications)
        self.messages = MessageHops(program, self.units, self._calls, uses, holding)
        self.requests = RequestHops(program, self.units, self.ends, applications, holding)
        self._templates = TemplateNames(program)
        self._out: dict[Unit, list[Hop]] = {}
        self._into: defaultdict[Unit, list[Hop]] = defaultdict(list)
        self._searched: set[Unit] = set()

    def out(self, unit: Unit) -> list[Hop]:
        """One hop to each unit that this one leads to, in the order of its lines."""
        if unit not in self._out:
            best: dict[Unit, Hop] = {}
            for hop in sorted(self._find(unit), key=lambda hop: (hop.kind in _VAGUE, hop.case is None)):
                if hop.target != unit and not self.is_aside(hop.target.path):
                    best.setdefault(hop.target, hop)
            choices = Counter((hop.line, hop.target.name) for hop in best.values() if hop.choices > 1)
            hops = (hop._replace(choices=choices[hop.line, hop.target.name] or 1) for hop in best.values())
            self._out[unit] = sorted(hops, key=lambda hop: hop.line)
            for hop in self._out[unit]:
                self._into[hop.target].append(hop)
        return self._out[unit]

    def into(self, unit: Unit) -> list[Hop]:
        if unit not in self._searched:
            self._searched.add(unit)
            for source in self._may_lead_to(unit):
                self.out(source)
        return self._into[unit]

    def is_aside(self, path: str) -> bool:
        """Whether a file is no part of what runs in earnest, or was written by a program."""
        return _ASIDE.search(path) is not None or self._program.facts(path).generated

    def is_component(self, unit: Unit) -> bool:
        """Whether it draws a part of a page. Its handlers are units of their own."""
        if unit.path.endswith((".tsx", ".jsx")):
            return unit.name[:1].isupper() and not unit.name.isupper()
        return unit.name == "build" and family_of(unit.path) == "dart"

    def is_accessor(self, unit: Unit) -> bool:
        """Whether it only gives a value: a property, a constructor, or a line or two, that leads nowhere."""
        is_slight = (
            unit.end - unit.line <= _ACCESSOR_LINES or self._calls.is_property(unit) or self.is_constructor(unit)
        )
        return unit.kind == "function" and is_slight and not self.out(unit) and not self.ends.effects(unit)

    def title(self, unit: Unit) -> str:
        """Its name, or where a library dictates that, the name of its class or file."""
        if unit.name not in self.vocabulary.run_methods and unit.name.upper() not in vocabulary.VIEW_METHODS:
            return unit.name
        if unit.owner not in ("", "Command"):
            return unit.owner
        folder, stem = unit.path.rpartition("/")[0].rpartition("/")[2], stem_of(unit.path)
        return folder if stem in ("route", "index", "__init__", "+server") else stem

    def is_constructor(self, unit: Unit) -> bool:
        is_factory = family_of(unit.path) == "go" and not unit.owner and unit.name.startswith("New")
        return is_factory or unit.name in (*vocabulary.CONSTRUCTORS, unit.owner)

    def loose_ends(self, unit: Unit) -> Iterator[tuple[int, str]]:
        """The lines with a request or a message that nothing was found to receive, each with its URL or its key."""
        for occurrence in self.units[unit.path].occurrences.get(unit, ()):
            if request := self.requests.requested(unit, occurrence):
                if re.match(r"/?\w[\w-]*/", request[1]) and not any(self.requests.at(unit, occurrence)):
                    yield occurrence.line, " ".join(request).strip()
            elif occurrence.kind == "call" and (keys := self.messages.keys_sent(unit, occurrence)):
                is_received = any(hop.line == occurrence.line for hop in self.out(unit))
                # Much is saved or sent that is no message.
                is_message = occurrence.word.lower() != "send" and not self.vocabulary.model_saved(occurrence.chain)
                if is_message and not is_received:
                    yield occurrence.line, keys[0].spelled

    def _find(self, unit: Unit) -> Iterator[Hop]:
        file = self.units[unit.path]
        # A route makes an entry of its handler. The list of routes is no step on the way there.
        routing = {route.handler_line for route in routes_in(self._program, unit.path)}
        for occurrence in file.occurrences.get(unit, ()):
            if occurrence.line not in routing:
                above = file.text(occurrence.line - 1).rstrip()
                statement = (above if above.endswith((".", "(")) else "") + file.text(occurrence.line)
                served = vocabulary.SERVES_URL.search(statement)
                for hop in self._calls.at(unit, occurrence):
                    yield hop._replace(kind="route", via=served[1]) if served else hop
                yield from self.messages.at(unit, occurrence)
                yield from self.requests.at(unit, occurrence)
        if unit.kind in ("function", "handler"):
            inner = (found for found, parent in file.parents.items() if parent == unit and found.kind == "function")
            yield from (Hop(unit, found.line, "inner", found) for found in inner)
        for number, text in file.own_lines(unit):
            for name in _QUOTED.findall(text):
                yield from self._by_string(unit, number, name)
            for attribute, name in vocabulary.EVENT_ATTRIBUTE.findall(text) if unit.kind == "template" else ():
                found = self._program.resolver.definitions(name, "javascript")
                if len(found) == 1 and (target := self.units.of(found[0])):
                    yield Hop(unit, number, "listener", target, attribute)

    def _by_string(self, unit: Unit, line: int, name: str) -> Iterator[Hop]:
        file = self.units[unit.path]
        template = self._templates.named(name, unit.path)
        is_meant = template and (template.endswith(name) or _RENDERS.search(file.text(line - 1) + file.text(line)))
        if template and is_meant and self._program.text(template).strip():
            yield Hop(unit, line, "template", self.units[template].top)
        module, _, last = name.rpartition(".")
        for found in self._program.resolver.definitions(last, family_of(unit.path)) if "." in module else ():
            is_there = found.path.rpartition(".")[0].endswith(module.replace(".", "/"))
            if is_there and (target := self.units.of(found)) and target.kind == "function":
                yield Hop(unit, line, "string", target)

    def _may_lead_to(self, unit: Unit) -> Iterator[Unit]:
        file = self.units[unit.path]
        if (parent := file.parents.get(unit)) and parent.kind in ("function", "handler"):
            yield parent
        is_run = unit.name in (*self.vocabulary.run_methods, *vocabulary.CONSTRUCTORS)
        is_hook = any(unit.name in hooks and end in unit.owner for end, hooks in self.vocabulary.hooks)
        if unit.owner and (is_run or is_hook):
            yield from self._naming(unit.owner, unit)
        if unit.kind != "handler" and unit.name not in vocabulary.CONSTRUCTORS:
            yield from self._naming(unit.name, unit)
        if unit.kind == "function" and not unit.owner and family_of(unit.path) == "javascript":
            pages = [path for path in self._holding(unit.name) if role_of(path) == "template"]
            yield from (self.units[path].top for path in pages[:_FILES_ASKED])
        for queue in self.messages.queues_read(unit):
            yield from self._naming(queue, unit)
        for key in dict.fromkeys(found.key for found in self.messages.listeners(unit.path) if found.unit == unit):
            for name in self.messages.spellings(key):
                yield from self._naming(name, unit)
        for route in self.ends.routes(unit)[:2]:
            for segment in re.findall(r"/([A-Za-z][\w-]*)", route.pattern)[-1:]:
                yield from self._naming(segment, unit, in_url=True)
        # Whoever feeds a worker is usually written beside the code that starts it.
        for hop in [hop for hop in self._into[unit] if hop.kind == "background"]:
            for other, occurrences in self.units[hop.source.path].occurrences.items():
                if any(self.messages.is_put(other, occurrence) for occurrence in occurrences):
                    yield other

    def _naming(self, name: str, unit: Unit, *, in_url: bool = False) -> list[Unit]:
        """The units that have a name in their text, first from the files that also name `unit`'s class or file."""
        paths = [path for path in self._holding(name) if role_of(path) == "source" and family_of(path)]
        paths = [path for path in paths if not _ASIDE.search(path)]
        if in_url:
            paths = [path for path in paths if family_of(path) in vocabulary.CLIENTS]
        near = (
            {unit.path, *self._holding(unit.owner or stem_of(unit.path))} if len(paths) > _FILES_ASKED else set[str]()
        )
        paths.sort(key=lambda path: (path not in near, path != unit.path))
        spelled = re.escape(name)
        pattern = re.compile(rf"""["'`/]{spelled}["'`/?]""" if in_url else rf"(?<!\w){spelled}(?!\w)")
        found: dict[Unit, None] = {}
        for path in paths[: _FILES_ASKED * (4 if in_url else 1)]:
            for number, text in enumerate(self._program.lines(path), start=1):
                if name in text and pattern.search(text) and not text.lstrip().startswith(("import ", "from ", "use ")):
                    found[self.units[path].at(number)] = None
        return [other for other in found if other != unit][:_UNITS_ASKED]

"""The writes that a class declares, where no assignment is in sight.

A form or a serialiser names its model, and a library fills that. A request's type only speaks of one by its name, as
`CreateTeamRequest` does, and the way from there to the row may be too long to follow.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.cross_file import shared_cross_file
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of
from ....codebase.semantic.sources import Definition
from ....codebase.syntax import ir
from ....codebase.syntax.lookup import lookup
from ....codebase.web.application import Applications
from ....codebase.web.handlers import READING_METHODS
from ..knowledge import knowledge
from .vocabulary import Vocabulary, vocabulary
from .writes import ANY, Write

_ALL_FIELDS = "__all__"
# How many forms may lie between the one that a handler uses and the one that has the field.
_MOST_NESTING = 2
_FOR_INPUT = re.compile(r"Request|D[Tt][Oo]|Input|Schema|Form|Payload|Params|Create|Update|Serializer")
_TAKES_INPUT = re.compile(r"(Request|D[Tt][Oo]|Input|Form|Payload|Create|Update|In)$")
_SENT = re.compile(r"POST|\bdata\b|[fF]orm\b|[rR]equest")


class Form(NamedTuple):
    kind: Definition
    # The model as the form spells it, and the line.
    model: str
    line: int
    # Each with its line. `ANY` stands for all of the model's.
    fields: dict[str, int]
    excluded: frozenset[str] = frozenset()

    @property
    def is_request_type(self) -> bool:
        return self.model == self.kind.symbol.name


def is_named_for_input(name: str) -> bool:
    return _FOR_INPUT.search(name) is not None


class Forms:
    def __init__(self, codebase: Codebase, paths: list[str], applications: Applications) -> None:
        self._codebase, self._paths, self._applications = codebase, paths, applications

    def writes(self) -> Iterator[tuple[Form, Write]]:
        """Only a form that some request fills counts: a serialiser may just as well be for answers alone."""
        for form in self._forms:
            if way := self._taken_at(form.kind) if form.is_request_type else self._way_to(form.kind, _MOST_NESTING):
                for field, line in form.fields.items():
                    if field not in form.excluded:
                        trace = (*way, Step(form.kind.path, line))
                        yield form, Write(field, (form.model,), trace, form.kind.symbol.name)

    @cached_property
    def _forms(self) -> list[Form]:
        found: list[Form] = []
        for path in self._paths:
            words = vocabulary(self._codebase.packs, family_of(path))
            facts = self._codebase.facts(path)
            holders = {use.within for use in facts.uses if use.kind == "base" and words.is_a("form", use.name)}
            classes = {
                symbol.line: Definition(path, symbol)
                for at, symbol in enumerate(facts.symbols)
                if symbol.kind == "class" and (at in holders or words.is_a("form", symbol.name))
            }
            own: list[Form] = []
            if classes:
                nodes = ir.everything(shared_cross_file(self._codebase).tree(path).root)
                kinds = (node for node in nodes if type(node) is ir.Type and node.line in classes)
                own += filter(None, (_read(classes[kind.line], kind, words) for kind in kinds))
            declared = {form.kind.symbol for form in own}
            found += own
            for symbol in facts.symbols:
                if symbol.kind == "class" and _TAKES_INPUT.search(symbol.name) and symbol not in declared:
                    found.append(Form(Definition(path, symbol), symbol.name, symbol.line, {ANY: symbol.line}))
        return found

    def _taken_at(self, kind: Definition) -> tuple[Step, ...]:
        """Where a handler that is sent something names a class."""
        for place in self._mentions.get(kind.symbol.name, ()):
            if any(handler.writes for handler in self._applications.handlers_at(*place)) and self._means(place, kind):
                return (place,)
        return ()

    def _way_to(self, kind: Definition, nesting: int) -> tuple[Step, ...]:
        """From a handler that is sent something to where it uses a class. The class may be that handler's view."""
        if (kind.path, kind.symbol.name) in self._writing_views:
            return (Step(kind.path, kind.symbol.line),)
        longer: list[tuple[Definition, Step]] = []
        for place in self._mentions.get(kind.symbol.name, ()):
            symbols = lookup(self._codebase, place.path)
            holder = symbols.symbol_at(place.line)
            if holder is None or not self._means(place, kind):
                continue
            text = self._codebase.lines(place.path)[place.line - 1]
            if _SENT.search(text.replace(kind.symbol.name, "")) and self._is_sent_to(place, holder.parent):
                return (place,)
            outer = [holder] if holder.kind == "class" else symbols.named(holder.parent)
            if f"{kind.symbol.name}(" not in text or (holder.kind == "class" and "read_only=True" not in text):
                longer += [(Definition(place.path, own), place) for own in outer[:1] if own != kind.symbol]
        for outer_kind, place in longer:
            if (outer_kind.path, outer_kind.symbol.name) in self._writing_views:
                return (place,)
            if nesting and (way := self._way_to(outer_kind, nesting - 1)):
                return (*way, place)
        return ()

    def _is_sent_to(self, place: Step, owner: str) -> bool:
        """Where no route is known to lead, the name of the class has to do."""
        if handlers := self._applications.handlers_at(*place):
            return any(handler.writes for handler in handlers)
        return knowledge(self._codebase.packs, family_of(place.path)).is_a("controller", owner)

    def _means(self, place: Step, kind: Definition) -> bool:
        uses = lookup(self._codebase, place.path).uses_in(place.line, place.line)
        chains = (use.name.removesuffix(".class") for use in uses if kind.symbol.name in use.name)
        return any(kind in self._codebase.resolver.resolve(*place, chain).known for chain in chains)

    @cached_property
    def _writing_views(self) -> set[tuple[str, str]]:
        endpoints = (own for own in self._applications.endpoints if own.route.method not in READING_METHODS)
        return {(view.path, view.symbol.name) for endpoint in endpoints if (view := endpoint.view)}

    @cached_property
    def _mentions(self) -> dict[str, list[Step]]:
        """Where each form is named."""
        names, found = {form.kind.symbol.name for form in self._forms}, defaultdict[str, list[Step]](list)
        for path in self._paths:
            for use in self._codebase.facts(path).uses:
                if (name := use.name.removesuffix(".class").rpartition(".")[2]) in names:
                    found[name].append(Step(path, use.line))
        return found


def _read(definition: Definition, kind: ir.Type, words: Vocabulary) -> Form | None:
    model, line, fields, excluded = "", 0, dict[str, int](), set[str]()
    for node in ir.walk(kind.body):
        if type(node) is ir.Call and len(node.arguments) > 1 and (added := ir.literal(node.arguments[0])):
            if words.is_a("form_text", ir.dotted(node.arguments[1]).removesuffix(".class")):
                fields[added] = node.line
        elif type(node) is ir.Assign or type(node) is ir.Pair:
            key = node.key if type(node) is ir.Pair else ir.dotted(node.children()[1])
            names = {text: item.line for item in ir.walk(node.value) if (text := ir.literal(item))}
            if words.is_a("form_model", key) and not model:
                model, line = ir.dotted(node.value).removesuffix(".class"), node.line
            elif words.is_a("form_fields", key):
                fields |= {ANY: node.line} if _ALL_FIELDS in names else names
            elif words.is_a("form_excludes", key):
                excluded.update(names)
    if excluded and not fields:
        fields = {ANY: line}
    return Form(definition, model, line, fields, frozenset(excluded)) if model and fields else None

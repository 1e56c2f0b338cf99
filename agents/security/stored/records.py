"""Which record a chain stands for, and how that record declares a field."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.files.words import stems, words_of
from ....codebase.libraries.format.written import snake_case, squashed
from ....codebase.semantic.sources import Definition
from ....codebase.syntax.lookup import lookup
from ....codebase.web.models import Model, Models
from .nouns import Noun, names_in, noun_of
from .vocabulary import vocabulary

_SELF = ("self", "this")
_TEXT = frozenset("char varchar text string str url html markdown json jsonb dict array".split())
_NO_TEXT = re.compile(
    r"(?:big|small|tiny|u)?int(?:eger|\d*)|float\d*|double|decimal|number|numeric|bool(?:ean)?|date(?:time)?"
    r"|time(?:stamps?)?|duration|uuid|enum|foreign|serial|increments"
)
_STRUCTURED = frozenset({"json", "jsonb", "dict", "array"})
_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
_LONGEST_DECLARATION = 15


class Record(NamedTuple):
    # The models that it may be. An abstract class stands for all that inherit from it.
    models: frozenset[Model] = frozenset()
    nouns: tuple[Noun, ...] = ()
    # Its classes, where the resolver knows them.
    kinds: tuple[Definition, ...] = ()
    # Whether it has a model's type or its very name, and not only a name that speaks of one.
    is_exact: bool = False


class Declaration(NamedTuple):
    at: Step
    # The names in it, other than the field's own.
    names: tuple[str, ...]

    @property
    def is_text(self) -> bool | None:
        """The first word that says either decides. None for a type that is not known."""
        telling = (word for word in self._words if word in _TEXT or _NO_TEXT.fullmatch(word))
        return next((word in _TEXT for word in telling), None)

    @property
    def is_structured(self) -> bool:
        return not _STRUCTURED.isdisjoint(self._words)

    @property
    def _words(self) -> list[str]:
        return [word.lower() for name in self.names for word in words_of(name)]


class Records:
    def __init__(self, codebase: Codebase, models: Models) -> None:
        self._codebase, self._resolver, self._models = codebase, codebase.resolver, models
        self.has_model_classes = any(model.is_class for model in models.all)
        self.lineage = cache(self._lineage)
        self.listed = cache(self._listed)
        self._in_migrations = cache(self._migrated)

    def at(self, place: Step, chains: Iterable[str], field: str = "") -> Record:
        """`chains` are several spellings of one record, the most telling first. It has the `field`, if one is given."""
        chains = list(chains)
        kinds = tuple(dict.fromkeys(kind for chain in chains for kind in self._classes(place, chain, field)))
        names = [*(kind.symbol.name for kind in kinds), *(name for chain in chains for name in names_in(chain))]
        nouns = tuple(dict.fromkeys(noun for name in names if (noun := noun_of(name))))
        if typed := {model for kind in kinds for model in self._heirs.get((kind.path, kind.symbol.name), ())}:
            return Record(frozenset(typed), nouns, kinds, is_exact=True)
        for is_exact, name in product((True, False), names):
            named = self._named(name) if is_exact else self._by_noun(noun_of(name))
            if models := frozenset(model for model in named if self._may_have(model, field)):
                return Record(models, nouns, kinds, is_exact)
        return Record(frozenset(), nouns, kinds)

    def spoken_of(self, name: str) -> Record:
        """The record whose model a name has, and no other noun besides."""
        return Record(frozenset(self._by_name.get(noun_of(name), ())), (noun_of(name),))

    def classes(self, record: Record) -> list[Definition]:
        """Those that declare its fields, in a stable order."""
        own = (kind for model in _ordered(record.models) for kind in self._class_of(model))
        return list(
            dict.fromkeys(base for kind in (own if record.models else record.kinds) for base in self.lineage(kind))
        )

    def fields(self, record: Record) -> set[str]:
        """The fields that can be set all at once: those that a model lists for that, or else all."""
        classes = self.classes(record)
        if assignable := {name for kind in classes for name in self.listed(kind)}:
            return assignable
        columns = {name for model in record.models for name in model.columns}
        return columns or {name for kind in classes for name in self.fields_of(kind)}

    def fields_of(self, kind: Definition) -> list[str]:
        symbols = lookup(self._codebase, kind.path).symbols.between(kind.symbol.line, kind.symbol.end)
        return [symbol.name for symbol in symbols if symbol.kind == "field" and symbol.parent == kind.symbol.name]

    def having(self, field: str) -> frozenset[Model]:
        """The models with a column of that name."""
        return frozenset(self._columns.get(squashed(field), ()))

    def is_relation(self, record: Record, field: str) -> bool:
        return any(field in model.relations for model in record.models)

    def declaration(self, record: Record, field: str) -> Declaration | None:
        spelled = "_?".join(snake_case(field).split("_"))
        begins = re.compile(rf"(?i)\s*(?:(?:public|private|protected|declare|readonly) )*[$\"'`]?{spelled}\b[\"'`?!]?")
        spans: list[tuple[str, int, int]] = []
        for path, kind in self.classes(record):
            own = lookup(self._codebase, path).symbols.between(kind.line, kind.end)
            spans += [(path, one.line, one.line) for one in own if one.kind == "field" and one.parent == kind.name]
        spans += [self._span(model) for model in _ordered(record.models) if not model.is_class or _is_listed(model)]
        for path, first, last in spans:
            lines = self._codebase.lines(path)
            for number in range(first, min(last, len(lines)) + 1):
                name = begins.match(lines[number - 1])
                if name and (names := _declaring(lines, number, name.end())):
                    return Declaration(Step(path, number), names)
        return self._in_migrations(field) if record.models else None

    def _classes(self, place: Step, chain: str, field: str) -> list[Definition]:
        if role_of(place.path) != "source":
            return []
        if found := self._resolver.classes(*place, chain):
            return found
        if chain in _SELF and (method := lookup(self._codebase, place.path).symbol_at(place.line)):
            owner = self._resolver.hierarchy.owner(Definition(place.path, method))
            return [owner] if owner else []
        is_type = chain.rpartition(".")[2][:1].isupper() and "(" not in chain
        known = self._resolver.resolve(*place, chain).known if is_type else []
        if not any(found.symbol.kind == "class" for found in known):
            members = self._resolver.resolve(*place, f"{chain}.{field}").known if field else []
            owners = ((path, lookup(self._codebase, path).named(symbol.parent)) for path, symbol in members)
            known = [Definition(path, symbol) for path, symbols in owners for symbol in symbols]
        return [found for found in known if found.symbol.kind == "class"]

    def _may_have(self, model: Model, field: str) -> bool:
        return not field or not model.columns or model in self.having(field)

    def _named(self, name: str) -> set[Model]:
        """The models that have a name, or else that a relation of that name leads to."""
        return self._by_name.get(stems(name)) or self._targets.get(name, set())

    def _by_noun(self, noun: Noun) -> set[Model]:
        """A `parent_comment` is a `Comment`, and a `station` may be a `RadioStation`."""
        tails = (self._by_name.get(noun[start:]) for start in range(len(noun)))
        longer = (model for name, own in self._by_name.items() if noun and name[-len(noun) :] == noun for model in own)
        return next(filter(None, tails), None) or set(longer)

    def _class_of(self, model: Model) -> list[Definition]:
        symbols = lookup(self._codebase, model.path).named(model.name) if model.path else []
        return [Definition(model.path, symbol) for symbol in symbols if symbol.kind == "class"][:1]

    def _lineage(self, kind: Definition) -> list[Definition]:
        return [kind, *self._resolver.hierarchy.ancestors(kind)]

    def _listed(self, kind: Definition) -> list[str]:
        """The names in a class's list of assignable fields."""
        words = vocabulary(self._codebase.packs, family_of(kind.path))
        for symbol in lookup(self._codebase, kind.path).symbols.between(kind.symbol.line, kind.symbol.end):
            if symbol.kind == "field" and words.is_a("assignable", symbol.name):
                text = "\n".join(self._codebase.lines(kind.path)[symbol.line - 1 : kind.symbol.end])
                return re.findall(r"['\"](\w+)['\"]", text.partition(";")[0])
        return []

    def _span(self, model: Model) -> tuple[str, int, int]:
        """From the line that makes a model which is no class to the end of its file."""
        lines = self._codebase.lines(model.path)
        start = re.compile(rf"(?i)\b(?:model|table|exists|const|let|var|class)\s+\W?{re.escape(model.name)}\b")
        return model.path, next((at for at, line in enumerate(lines, start=1) if start.search(line)), 1), len(lines)

    def _migrated(self, field: str) -> Declaration | None:
        """A column that only a migration declares, as in `table.string("title")`. Of namesakes, one of text counts."""
        column, found = re.compile(rf"(\w+)\(\s*['\"]{re.escape(field)}['\"]"), list[Declaration]()
        for path in self._codebase.paths("migration"):
            if field in self._codebase.text(path):
                calls = ((at, column.search(line)) for at, line in enumerate(self._codebase.lines(path), start=1))
                found += [Declaration(Step(path, at), (call[1],)) for at, call in calls if call]
        return max((own for own in found if own.is_text is not None), key=lambda own: bool(own.is_text), default=None)

    @cached_property
    def _heirs(self) -> dict[tuple[str, str], set[Model]]:
        heirs = defaultdict[tuple[str, str], set[Model]](set)
        for model in self._models.all:
            for path, symbol in (base for kind in self._class_of(model) for base in self.lineage(kind)):
                heirs[path, symbol.name].add(model)
        return heirs

    @cached_property
    def _by_name(self) -> dict[Noun, set[Model]]:
        named = defaultdict[Noun, set[Model]](set)
        for model in self._models.all:
            for noun in filter(None, (stems(model.name), noun_of(model.name))):
                named[noun].add(model)
        return named

    @cached_property
    def _targets(self) -> dict[str, set[Model]]:
        targets = defaultdict[str, set[Model]](set)
        for model in self._models.all:
            for name, target in model.targets.items():
                targets[name].add(target)
        return targets

    @cached_property
    def _columns(self) -> dict[str, set[Model]]:
        columns = defaultdict[str, set[Model]](set)
        for model in self._models.all:
            for name in model.columns.union(*map(self.listed, self._class_of(model))):
                columns[squashed(name)].add(model)
        return columns


def _is_listed(model: Model) -> bool:
    """Whether a class may be given its columns by a call."""
    return bool(model.orm.models.definitions)


def _ordered(models: Iterable[Model]) -> list[Model]:
    return sorted((model for model in models if model.path), key=lambda model: (model.path, model.name))


def _declaring(lines: list[str], number: int, start: int) -> tuple[str, ...]:
    """The names in the declaration on a line: from a column on, to its closing bracket, and in its decorators."""
    text = _STRING.sub("", lines[number - 1][start:])
    for line in lines[number : number + _LONGEST_DECLARATION]:
        if sum(map(text.count, "([{")) <= sum(map(text.count, ")]}")):
            break
        text += _STRING.sub("", line)
    if text.lstrip().startswith(("(", ",", ".")):
        return ()
    for line in reversed(lines[max(number - 1 - _LONGEST_DECLARATION, 0) : number - 1]):
        if not line.lstrip().startswith(("@", "#[")):
            break
        text += _STRING.sub("", line)
    return tuple(re.findall(r"[A-Za-z_]\w*", text))

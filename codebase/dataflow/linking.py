"""Finding the code that a name means, in the same file or in another."""

import re
from collections.abc import Callable, Iterator
from typing import Protocol

from msgspec.structs import replace

from ..syntax import ir
from .frames import Class, Closure, Elsewhere, Frame, Instance
from .values import Value

CALLED = "()"
_MAX_HOPS, _MOST_ANCESTORS = 8, 16
_COMPOUND = re.compile(r"[a-z0-9](_[a-z]|[A-Z])")
_MOST_NAMESAKES = 3


class Sources(Protocol):
    """The other files of a repository."""

    def root(self, path: str) -> ir.Node: ...

    def imported(self, importer: str, module: str) -> list[str]:
        """The files that an import means."""
        ...

    def defining(self, name: str) -> dict[str, list[str]]:
        """The files that define a name, by the class that holds it."""
        ...


class Linker:
    def __init__(self, sources: Sources, load: Callable[[str, ir.Node], Frame], call: Callable[[Value], Value]) -> None:
        """`load` runs the top level of a file, and `call` calls a function or a class with unknown arguments."""
        self._sources, self._load, self._call = sources, load, call
        self._found: dict[Elsewhere, Value | None] = {}
        self.modules: dict[str, Frame] = {}

    def resolved(self, value: Value) -> Value:
        """A value with the code that it stands for, when that is the repository's own."""
        if not isinstance(code := value.code, Elsewhere):
            return value
        if code not in self._found:
            # Set first, since imports may go round in a circle.
            self._found[code] = None
            self._found[code] = self._find(code)
        if (found := self._found[code]) is None:
            return value
        fields = {**found.loosened().fields, **value.fields}
        return value.but(code=found.code, fields=fields, text=value.text or found.text)

    def is_library(self, value: Value) -> bool:
        code = value.code
        if not isinstance(code, Elsewhere) or not code.module or code.module.startswith("."):
            return False
        return not any(self._sources.imported(code.importer, each) for each in _modules(code))

    def member(self, owner: Value, name: str) -> Value | None:
        if name in owner.fields:
            return owner.fields[name]
        kind = owner.code.of if isinstance(owner.code, Instance) else owner.code
        return self.inherited(kind, name) if isinstance(kind, Class) else None

    def inherited(self, kind: Class, name: str, *, skip_own: bool = False) -> Value | None:
        for each in list(self.lineage(kind))[skip_own:]:
            if (value := each.body.state.values.get(name)) is not None:
                return value
            # Methods may be written outside their type, in any file of its folder.
            folder = each.body.path.rpartition("/")[0]
            homes = self._sources.defining(name).get(each.node.name, ())
            for path in (each.body.path, *(path for path in homes if path.rpartition("/")[0] == folder)):
                if (value := self._module(path).state.values.get(f"{each.node.name}.{name}")) is not None:
                    return value
        return None

    def lineage(self, kind: Class) -> Iterator[Class]:
        known = [kind]
        for each in known:
            yield each
            for base in (*each.node.mixins, *each.node.bases) if len(known) < _MOST_ANCESTORS else ():
                if isinstance(code := self.resolved(self.named(base, each.body)).code, Class) and code not in known:
                    known.append(code)

    def named(self, written: str, frame: Frame) -> Value:
        """What a dotted name such as a type or a base class means, without reading another file for it."""
        first, *rest = written.split(".")
        value = next((scope.state.values[first] for scope in frame.scopes() if first in scope.state.values), None)
        code = Elsewhere(frame.path, "", (first,)) if value is None else value.code
        if isinstance(code, Elsewhere):
            return Value(written, code=replace(code, names=(*code.names, *rest)))
        return Value(written, code=None if rest else code)

    def namesakes(self, receiver: str, name: str) -> list[tuple[Value, Closure]]:
        """The methods that a call on an object of an unknown class may mean, each with an instance of its class.

        The class has to be named like the object, unless the method has a name of several words that few others have.
        """
        homes = self._sources.defining(name)
        word = receiver.removesuffix(CALLED).rpartition(".")[2].replace("_", "").lower()
        alike = [owner for owner in homes if owner.lower().endswith(word)] if len(word) > 3 else []
        owners = alike or (filter(None, homes) if _COMPOUND.search(name) else [])
        chosen = sorted((path, owner) for owner in owners for path in homes[owner])
        found: list[tuple[Value, Closure]] = []
        for path, owner in chosen if len(chosen) <= _MOST_NAMESAKES else ():
            module = self._module(path)
            holder = self.resolved(self.named(owner, module))
            if (method := self.member(holder, name)) and isinstance(method.code, Closure):
                found.append((self._call(holder) if isinstance(holder.code, Class) else holder, method.code))
            elif isinstance(holder.code, Closure):
                # A function may make an object by giving it methods.
                inner = (each for each in ir.walk(holder.code.node.body) if isinstance(each, ir.Function))
                found += [(Value(), Closure(each, module)) for each in inner if each.name == name]
        return found

    def declared(self, path: str, name: str) -> Value | None:
        """What a file defines under a name."""
        return self._module(path).state.values.get(name)

    def _module(self, path: str) -> Frame:
        return self.modules.get(path) or self._load(path, self._sources.root(path))

    def _find(self, code: Elsewhere) -> Value | None:
        for taken, module in reversed(list(enumerate(_modules(code)))):
            if files := self._sources.imported(code.importer, module):
                first, *rest = code.names[taken:] or (CALLED,)
                if found := None if first == CALLED else self._exported(files, first, _MAX_HOPS):
                    return self._followed(found, rest)
                # What is left is the module's default export, or a class that has a file of its own.
                names = ("exports", code.alias, module.rpartition("/")[2])
                whole = next(filter(None, (self._exported(files, each, 1) for each in names)), None)
                return whole and self._followed(whole, list(code.names[taken:]))
        if code.module:
            return None
        first, *rest = code.names
        folder = self._sources.imported(code.importer, "")
        opened = [
            file for each in self._module(code.importer).opened for file in self._sources.imported(code.importer, each)
        ]
        found = self._exported([*folder, *opened], first, _MAX_HOPS)
        return found and self._followed(found, rest)

    def _exported(self, files: list[str], name: str, hops: int) -> Value | None:
        homes = set(self._sources.defining(name).get("", ()))
        for path in files if len(files) == 1 else [each for each in files if each in homes]:
            module = self._module(path)
            exports = module.state.values.get("module", Value()).fields.get("exports", Value())
            if found := module.state.values.get(name) or (exports if name == "exports" else exports.fields.get(name)):
                return self.resolved(found) if found.code or found.fields else None
            opened = [file for each in module.opened for file in self._sources.imported(path, each)]
            if hops and opened and (found := self._exported(opened, name, hops - 1)):
                return found
        return None

    def _followed(self, value: Value, names: list[str]) -> Value | None:
        for name in names:
            if isinstance(value.code, Elsewhere):
                inner = Value(code=replace(value.code, names=(*value.code.names, name)[:_MAX_HOPS]))
            else:
                inner = self._call(value) if name == CALLED else self.member(value, name)
            if inner is None:
                return None
            value = self.resolved(inner)
        return value


def _modules(code: Elsewhere) -> list[str]:
    """The module, and those that its first names would be if they were modules too."""
    modules = [code.module] if code.module else []
    for name in code.names if modules else ():
        if name == CALLED:
            break
        modules.append(f"{modules[-1].rstrip('/')}/{name}")
    return modules

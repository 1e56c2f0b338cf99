"""The `[web]` sections of one language's packs, indexed for looking up."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

from ..libraries.format import web
from ..libraries.format.names import NameIndex, last_part, spellings
from ..libraries.format.pack import Pack
from ..libraries.loading import Packs

E = TypeVar("E", bound=web.Named, covariant=True)

CallEntry = web.Registration | web.Group | web.Middleware | web.Mount | web.Router
DecoratorEntry = web.Registration | web.Middleware | web.Controller | web.MethodLimit | web.ExtraActions

_MAJOR_VERSION = re.compile(r"/v\d+(?=[./]|$)")
_SEPARATOR = re.compile(r"[./]")
_LONGEST_SPELLING = 3


def normalised(name: str) -> str:
    """A qualified name with slashes for PHP's backslashes, and without Go's major version."""
    return _MAJOR_VERSION.sub("", name.replace("\\", "/"))


def endings(name: str) -> list[str]:
    """`a/b.c` gives itself, `b.c` and `c`."""
    return [name, *(name[separator.end() :] for separator in _SEPARATOR.finditer(name))]


def name_test(patterns: Iterable[str]) -> Callable[[str], bool]:
    index = NameIndex([(patterns, True)])
    return lambda name: bool(index.find(name))


class Row(NamedTuple, Generic[E]):
    entry: E
    pack: str
    # Whether the pack is the repository's.
    is_own: bool


class Table(Generic[E]):
    """Entries by their qualified names, their spellings and their members."""

    def __init__(self, rows: Iterable[Row[E]]) -> None:
        self.rows = list(rows)
        self._qualified = NameIndex((_with_endings(row.entry.names), row) for row in self.rows)
        self._own = NameIndex((map(_loosely, row.entry.names), row) for row in self.rows if row.is_own)
        self._written = NameIndex((row.entry.written, row) for row in self.rows)
        self._members = NameIndex((_members(row.entry), row) for row in self.rows)
        self._words = NameIndex((_last_parts(row.entry), row) for row in self.rows)
        self.has_own = any(row.is_own for row in self.rows)

    def ending_in(self, word: str) -> list[Row[E]]:
        """The entries that a chain with this last name may be. Nearly all chains are ruled out by this alone."""
        return self._words.find(word)

    def qualified(self, name: str) -> list[Row[E]]:
        """The end of a name is enough, since that is all the resolver has after an import with a wildcard."""
        return self._qualified.find(name) if name else []

    def own(self, names: Iterable[str]) -> list[Row[E]]:
        """For the repository's own code, by the names that its path gives it."""
        return [row for name in names for ending in endings(_loosely(name)) for row in self._own.find(ending)]

    def written(self, chain: str) -> list[Row[E]]:
        parts = chain.rsplit(".", _LONGEST_SPELLING)
        sizes = range(min(len(parts), _LONGEST_SPELLING), min(len(parts), 2) - 1, -1)
        return [row for size in sizes for row in self._written.find(".".join(parts[-size:]))]

    def members(self, word: str) -> list[Row[E]]:
        return self._members.find(word)

    def spelled(self, chain: str) -> list[E]:
        """Without a resolver, the entries that a chain seems to name."""
        if not self.ending_in(chain.rpartition(".")[2]):
            return []
        return [row.entry for row in (*self.qualified(chain), *self.written(chain))]


class Frameworks:
    def __init__(self, packs: Packs, family: str) -> None:
        self._packs = packs.of(family)
        self._built_in = {id(pack) for pack in Packs().of(family)}
        sections = [pack.web for pack in self._packs]
        routers = [router for section in sections for router in section.routers]
        views = [view for section in sections for view in section.views]
        self.same_router = frozenset(member for router in routers for member in router.same)
        self.lists = self._words(lambda section: section.lists)
        self.maps = self._words(lambda section: section.maps)
        self.unscoped = self._words(lambda section: section.unscoped)
        self.unless = self._words(lambda section: section.unless)
        self.procedure_routers = self._words(lambda section: (w for one in section.procedures for w in one.routers))
        self.providers = {(one.key, one.value): one for section in sections for one in section.providers}
        self.bundles = self._words(lambda section: section.bundles)
        self.same_handler = self._words(lambda section: section.same_handler)
        self.connection_events = self._words(lambda section: section.connection_events)
        self.outputs = self._words(lambda section: section.requests.outputs)
        self.setting_keys = self._words(lambda section: (setting.key for setting in section.settings))
        self.layer_fields = frozenset(field for view in views for field in view.layers)
        self.before = frozenset(method for view in views for method in view.before)
        self.decorators_wrap = any(section.decorators_wrap for section in sections)
        self.files = [entry for section in sections for entry in section.files]
        self.route_files = [entry for section in sections for entry in section.route_files]
        self.access_files = [entry for section in sections for entry in section.access_files]
        self.service_folders = self._words(lambda section: (one.folder for one in section.services if one.folder))
        self.procedures = {word: one for section in sections for one in section.procedures for word in one.members}
        self.standard = frozenset(pack.name for pack in self._packs if pack.kind == "standard library")
        self.is_builder = self._test(lambda section: (name for one in section.procedures for name in one.builders))
        self.is_router_variable = name_test([name for router in routers for name in router.variables])
        self.is_request_type = self._test(lambda section: section.requests.types)
        self.is_request_name = self._test(lambda section: section.requests.parameters)
        self.may_be_request_type = self._test(lambda section: section.requests.likely_types)
        self.may_be_request_name = self._test(lambda section: section.requests.likely_parameters)
        self.is_path_key = self._test(lambda section: section.rows.path)
        self.is_handler_key = self._test(lambda section: section.rows.handler)
        self.is_layers_key = self._test(lambda section: section.rows.layers)
        self.pack_of_router = cache(self._pack_of_router)

    @cached_property
    def calls(self) -> Table[CallEntry]:
        def entries(section: web.Web) -> list[CallEntry]:
            middleware = (entry for entry in section.middleware if not entry.decorates)
            return [*section.calls, *section.groups, *middleware, *section.mounts, *section.routers]

        return self._table(entries)

    @cached_property
    def decorators(self) -> Table[DecoratorEntry]:
        def entries(section: web.Web) -> list[DecoratorEntry]:
            middleware = (entry for entry in section.middleware if entry.decorates)
            extra = (call.resource.extra for call in section.calls if call.resource and call.resource.extra)
            return [*section.decorators, *middleware, *section.controllers, *section.limits, *extra]

        return self._table(entries)

    @cached_property
    def views(self) -> Table[web.View]:
        return self._table(lambda section: section.views)

    @cached_property
    def services(self) -> Table[web.Service]:
        return self._table(lambda section: section.services)

    @cached_property
    def carriers(self) -> Table[web.Carrier]:
        return self._table(lambda section: section.carriers)

    @cached_property
    def guards(self) -> Table[web.Guard]:
        return self._table(lambda section: section.guards)

    @cached_property
    def public(self) -> Table[web.Public]:
        return self._table(lambda section: section.public)

    @cached_property
    def settings(self) -> Table[web.Setting]:
        return self._table(lambda section: section.settings)

    @cached_property
    def clients(self) -> Table[web.Named]:
        return self._table(lambda section: section.clients)

    @cached_property
    def is_service_method(self) -> Callable[[str], bool]:
        """Whether a method's name is reason enough to look at its class's ancestors."""
        return name_test(name for row in self.services.rows for name in row.entry.methods if name != "*")

    @cached_property
    def undescribed(self) -> frozenset[str]:
        """The packages of web frameworks whose packs say nothing about their entry points."""
        silent = (pack for pack in self._packs if pack.kind == "web framework" and not pack.web.model_fields_set)
        return frozenset(normalised(package).lower() for pack in silent for package in pack.packages)

    def view_methods(self, http_method: str) -> set[str]:
        """What views call the methods that run for an HTTP method, or for any."""
        pairs = [(verb, name) for row in self.views.rows for name, verb in row.entry.methods.items() if verb]
        pairs += [(verb, name) for row in self.views.rows for verb, own in row.entry.helpers.items() for name in own]
        for resource in (call.resource for pack in self._packs for call in pack.web.calls if call.resource):
            pairs += [(address.partition(" ")[0], name) for name, own in resource.actions.items() for address in own]
        return {name for verb, name in pairs if http_method in ("", verb)}

    def imported_among(self, modules: Iterable[str]) -> set[str]:
        """The packs that some imports name."""
        parts = {part.lower() for module in modules for part in module.split("/")}
        return {pack for word, pack in self._packs_by_word if word in parts}

    def pack_of_current(self, name: str) -> str:
        """The pack in which a name stands for whichever router is being filled."""
        return self._current.first(name) or ""

    def is_client(self, library: str, receiver: str) -> bool:
        """Going by a callee's qualified name, or else by what its receiver is called."""
        parts = library.replace("()", "").split(".") if library else []
        owners = (".".join(parts[:size]) for size in range(1, len(parts) + 1))
        return any(map(self.clients.qualified, owners)) or bool(self.clients.written(receiver.rpartition(".")[2]))

    def _pack_of_router(self, name: str) -> str:
        """The pack that knows a qualified name as a router: a type, what a call makes, or a part of either."""
        if pack := self._types.first(name):
            return pack
        made = name.removesuffix("()")
        if made != name or last_part(made)[:1].isupper():
            for row in self.calls.qualified(made):
                if isinstance(row.entry, web.Router):
                    return row.pack
        owner, _, member = made.rpartition(".")
        is_part = member in self.same_router or (made != name and self.calls.members(member))
        return self.pack_of_router(owner) if owner and is_part else ""

    @cached_property
    def _types(self) -> NameIndex[str]:
        routers = ((router, pack.name) for pack in self._packs for router in pack.web.routers)
        return NameIndex((_with_endings(router.types), name) for router, name in routers)

    @cached_property
    def _current(self) -> NameIndex[str]:
        routers = ((router, pack.name) for pack in self._packs for router in pack.web.routers)
        return NameIndex((_with_endings(router.current), name) for router, name in routers)

    @cached_property
    def _packs_by_word(self) -> list[tuple[str, str]]:
        packages = ((normalised(package), pack.name) for pack in self._packs for package in pack.packages)
        return [(package.rpartition("/")[2].lower().replace("-", "_"), name) for package, name in packages]

    def _table(self, entries: Callable[[web.Web], Iterable[E]]) -> Table[E]:
        return Table(Row(entry, pack.name, self._is_own(pack)) for pack in self._packs for entry in entries(pack.web))

    def _is_own(self, pack: Pack) -> bool:
        return id(pack) not in self._built_in

    def _words(self, words: Callable[[web.Web], Iterable[str]]) -> frozenset[str]:
        return frozenset(word for pack in self._packs for word in words(pack.web))

    def _test(self, patterns: Callable[[web.Web], Iterable[str]]) -> Callable[[str], bool]:
        return name_test(sorted(self._words(patterns)))


@lru_cache(maxsize=50)
def frameworks(packs: Packs, family: str) -> Frameworks:
    return Frameworks(packs, family)


def _with_endings(patterns: Iterable[str]) -> list[str]:
    names = [normalised(name) for pattern in patterns for name in spellings(pattern)]
    return [*names, *(ending for name in names for ending in endings(name)[1:] if not ending.startswith("*"))]


def _loosely(name: str) -> str:
    """A namespace and the folder that holds it differ in their separators and often in their case."""
    return name.replace("/", ".").lower()


def _members(entry: web.Named) -> tuple[str, ...]:
    return entry.members if isinstance(entry, web.OnRouter) else ()


def _last_parts(entry: web.Named) -> list[str]:
    patterns = (*entry.names, *entry.written, *_members(entry))
    return [last_part(normalised(name)) for pattern in patterns for name in spellings(pattern)]

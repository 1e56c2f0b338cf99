"""What the packs of one language say about security, indexed by name."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeVar

from ...codebase.dataflow.naming import canonical, package_of, unimported
from ...codebase.dataflow.values import HARMLESS, PART
from ...codebase.libraries.format.names import NameIndex, fits, last_part, spellings
from ...codebase.libraries.format.pack import Pack
from ...codebase.libraries.format.security import (
    Calls,
    Check,
    Effect,
    Hazard,
    Member,
    Render,
    Request,
    Role,
    Sanitiser,
    Security,
    Setting,
    Sink,
    Source,
    Store,
    UnsafeCall,
)
from ...codebase.libraries.format.written import WrittenIndex
from ...codebase.libraries.loading import Packs
from ...codebase.web.frameworks import frameworks

T = TypeVar("T")

_KEPT = 100_000
_HAZARDS: dict[Hazard, str] = {"all": HARMLESS, "fields": PART}


class Callee(NamedTuple):
    """All that the packs say about one call."""

    sinks: tuple[Sink, ...] = ()
    unsafe: tuple[UnsafeCall, ...] = ()
    renders: tuple[Render, ...] = ()
    sources: tuple[Source, ...] = ()
    checks: tuple[Check, ...] = ()
    sanitises: tuple[str, ...] = ()
    effects: frozenset[Effect] = frozenset()
    # Whether a qualified name fitted, and whether an entry of the repository's own did.
    is_named: bool = False
    is_declared: bool = False


class RequestMember(NamedTuple):
    holds: Literal["", "input", "address", "request"]
    is_upload: bool
    # Whether it looks in the fields that the request's other members look in.
    has_same_fields: bool


class _Listed(NamedTuple):
    entry: Calls
    effect: Effect | None
    is_own: bool
    # For a sink that goes by its receiver's spelling: the only libraries that the receiver may be known to come from.
    packages: frozenset[str] = frozenset()


# The positions of the entries that a request may be of. With none, it may be any framework's.
RequestKinds = tuple[int, ...]


def hazards(named: Iterable[Hazard]) -> tuple[str, ...]:
    return tuple(_HAZARDS.get(hazard, hazard) for hazard in named)


@lru_cache(maxsize=50)
def knowledge(packs: Packs, family: str) -> "Knowledge":
    return Knowledge(packs, family)


class Knowledge:
    """Each index is built when it is first asked, since a run that is answered by the cache needs none."""

    def __init__(self, packs: Packs, family: str) -> None:
        self.packs, self.family, self.web = packs, family, frameworks(packs, family)
        built_in = set(map(id, Packs().of(family)))
        self._packs = [(pack, id(pack) not in built_in) for pack in packs.of(family)]
        # Each with whether it is the repository's own. Those come first.
        self.sections = [(pack.security, is_own) for pack, is_own in self._packs]
        self.is_traced = any(pack.language == family and pack.security.sinks for pack, _ in self._packs)
        self.url_parameters = next(iter(self._all(lambda section: filter(None, [section.url_parameters]))), "")
        self.scope_prefix = next(filter(None, (pack.data.models.scope_prefix for pack, _ in self._packs)), "")
        self.fixes: dict[str, str] = dict(reversed(self._all(lambda section: section.fixes.items())))
        self._components = self._all(lambda section: section.components.items())
        self._requests = self._all(lambda section: section.requests)
        self.callee = lru_cache(_KEPT)(self._callee)
        self.source = lru_cache(_KEPT)(self._source)
        self.declared = lru_cache(_KEPT)(self._declared)
        self.request_member = lru_cache(_KEPT)(self._request_member)
        self.request_kinds = lru_cache(_KEPT)(self._request_kinds)

    def is_a(self, role: Role, name: str) -> bool:
        return role in self._roles.find(name)

    def members(self, chain: str) -> tuple[Member, ...]:
        return self._members.find(chain)

    def targets(self, chain: str) -> tuple[Store | Setting, ...]:
        """`?` begins the chain of an entry whose map is given to no variable."""
        return self._targets.find(f"[]{chain[1:]}" if chain.startswith("?") else chain)

    def raw_attribute(self, path: str) -> str:
        """Empty unless the file holds markup beside its script."""
        return next((attribute for suffix, attribute in self._components if path.endswith(suffix)), "")

    def may_clear(self, chain: str) -> bool:
        """Going by a chain alone."""
        callee = self.callee((chain,), (chain,), "")
        return bool(callee.sanitises or callee.checks or self.declared(last_part(chain)))

    def is_worth_resolving(self, word: str) -> bool:
        """Whether a call's qualified name may decide what becomes of the tainted data that it is given."""
        return bool(self._decisive_words.find(word))

    def is_request_key(self, key: str) -> bool:
        return bool(self._request_keys.find(key))

    def _callee(self, names: tuple[str, ...], chains: tuple[str, ...], package: str) -> Callee:
        """`package` is the library that the receiver is known to come from."""
        named = [listed for name in names for listed in self._named_calls.find(name)]
        written = [listed for chain in chains for listed in self._written_calls.find(chain)]
        fitting = [*named, *(one for one in written if not (package and one.packages) or package in one.packages)]
        if not fitting:
            return Callee()
        entries = list({id(listed.entry): listed.entry for listed in fitting}.values())
        return Callee(
            tuple(entry for entry in entries if type(entry) is Sink),
            tuple(entry for entry in entries if type(entry) is UnsafeCall),
            tuple(entry for entry in entries if type(entry) is Render),
            tuple(entry for entry in entries if type(entry) is Source),
            tuple(entry for entry in entries if type(entry) is Check),
            hazards(hazard for entry in entries if type(entry) is Sanitiser for hazard in entry.clears),
            frozenset(listed.effect for listed in fitting if listed.effect),
            bool(named),
            any(listed.is_own for listed in fitting),
        )

    def _source(self, names: tuple[str, ...], chain: str) -> Source | Request | None:
        named = (entry for name in names for entry in self._named_values.find(name))
        found = [*named, *self._written_values.find(chain)]
        return min(found, key=lambda entry: type(entry) is Source, default=None)

    def _declared(self, word: str) -> tuple[str, ...]:
        """The names in the repository's own entries for calls that end in a word."""
        return tuple(name for name in self._declared_names if fits(last_part(name), word))

    def _request_kinds(self, names: tuple[str, ...], written_type: str, name: str) -> RequestKinds | None:
        """What a parameter is a request of, given its type's qualified names. None when it is no request."""
        if not written_type:
            return () if self._request_names.find(name) else None
        typed = {at for own in names or (written_type,) for at in self._request_types.find(own.removesuffix("()"))}
        if typed and not any(self._requests[at].parameters for at in typed):
            return tuple(sorted(typed))
        return () if typed or self._written_request_types.find(written_type) else None

    def _request_member(self, kinds: RequestKinds, name: str, is_called: bool) -> RequestMember:
        pooled = [request for request in self._requests if request.parameters] or self._requests
        requests = [self._requests[at] for at in kinds] or pooled
        holds = ""
        if any(_lists(request.relays, name) for request in requests):
            holds = "request"
        elif any(_lists(request.addresses, name) for request in requests):
            holds = "address"
        elif any(_lists(request.inputs, name) and not _is_other(request, name, is_called) for request in requests):
            holds = "input"
        is_upload = any(_lists(request.uploads, f"{name}()" if is_called else name) for request in requests)
        is_shared = (_lists(own.same_fields, name) if is_called else own.same_fields for own in requests)
        return RequestMember(holds, is_upload, any(is_shared))

    def _all(self, entries_of: Callable[[Security], Iterable[T]]) -> list[T]:
        return [entry for section, _ in self.sections for entry in entries_of(section)]

    def _names(self, patterns: Iterable[str], *, is_own: bool = False) -> list[str]:
        names = [canonical(name) for pattern in patterns for name in spellings(pattern)]
        return names if is_own else [*names, *(short for name in names for short in unimported(name, self.family))]

    @cached_property
    def _calls(self) -> list[tuple[Pack, _Listed]]:
        return [(pack, listed) for pack, is_own in self._packs for listed in _calls_in(pack.security, is_own=is_own)]

    @cached_property
    def _call_names(self) -> list[tuple[list[str], _Listed]]:
        return [(self._names(listed.entry.calls, is_own=listed.is_own), listed) for _, listed in self._calls]

    @cached_property
    def _named_calls(self) -> NameIndex[_Listed]:
        return NameIndex(self._call_names)

    @cached_property
    def _written_calls(self) -> WrittenIndex[_Listed]:
        entries: list[tuple[Iterable[str], _Listed]] = []
        for pack, listed in self._calls:
            is_of_one_library = type(listed.entry) is Sink and not listed.is_own and pack.kind != "standard library"
            if type(listed.entry) is not Source:
                for pattern in listed.entry.written:
                    is_any_receiver = pattern.startswith("*.") and pattern.count(".") == 1
                    packages = _packages(pack) if is_of_one_library and not is_any_receiver else frozenset[str]()
                    entries.append(([pattern], listed._replace(packages=packages)))
        return WrittenIndex(entries)

    @cached_property
    def _decisive_words(self) -> NameIndex[bool]:
        decisive = (names for names, listed in self._call_names if type(listed.entry) not in (Source, UnsafeCall))
        return NameIndex([({last_part(name) for names in decisive for name in names}, True)])

    @cached_property
    def _declared_names(self) -> list[str]:
        patterns = (pattern for _, listed in self._calls if listed.is_own for pattern in listed.entry.patterns)
        return self._names(patterns, is_own=True)

    @cached_property
    def _values(self) -> list[Source | Request]:
        return self._all(lambda section: (*section.requests, *section.sources))

    @cached_property
    def _named_values(self) -> NameIndex[Source | Request]:
        return NameIndex((self._names(entry.values), entry) for entry in self._values)

    @cached_property
    def _written_values(self) -> WrittenIndex[Source | Request]:
        return WrittenIndex((entry.written, entry) for entry in self._values)

    @cached_property
    def _request_types(self) -> NameIndex[int]:
        return NameIndex((self._names(request.types), at) for at, request in enumerate(self._requests))

    @cached_property
    def _written_request_types(self) -> WrittenIndex[Request]:
        return WrittenIndex((request.written_types, request) for request in self._requests)

    @cached_property
    def _request_names(self) -> WrittenIndex[Request]:
        return WrittenIndex((request.parameters, request) for request in self._requests)

    @cached_property
    def _request_keys(self) -> WrittenIndex[Request]:
        return WrittenIndex((request.keys, request) for request in self._requests)

    @cached_property
    def _targets(self) -> WrittenIndex[Store | Setting]:
        entries = self._all(lambda section: (*section.stores, *section.settings))
        return WrittenIndex((entry.written, entry) for entry in entries)

    @cached_property
    def _members(self) -> WrittenIndex[Member]:
        return WrittenIndex((patterns, kind) for own, _ in self.sections for kind, patterns in own.members.items())

    @cached_property
    def _roles(self) -> WrittenIndex[Role]:
        return WrittenIndex((patterns, role) for own, _ in self.sections for role, patterns in own.names.items())


def _calls_in(section: Security, *, is_own: bool) -> Iterator[_Listed]:
    faults = (*section.sources, *section.sinks, *section.unsafe_calls, *section.renders)
    yield from (_Listed(entry, None, is_own) for entry in (*faults, *section.sanitisers, *section.checks))
    yield from (_Listed(entry, effect, is_own) for effect, entry in section.effects.items())


def _packages(pack: Pack) -> frozenset[str]:
    return _packages_in((*pack.types, *(pattern for sink in pack.security.sinks for pattern in sink.calls))).union(
        pack.packages
    )


@lru_cache(maxsize=500)
def _packages_in(patterns: tuple[str, ...]) -> frozenset[str]:
    return frozenset(package_of(canonical(name)) for pattern in patterns for name in spellings(pattern))


def _is_other(request: Request, name: str, is_called: bool) -> bool:
    """One that ends in `()` is a method, and a field of the same name is still a caller's."""
    return _lists(request.others, name) or (is_called and _lists(request.others, f"{name}()"))


def _lists(patterns: Iterable[str], name: str) -> bool:
    return any(fits(spelling, name) for pattern in patterns for spelling in _spellings(pattern))


_spellings = lru_cache(maxsize=500)(spellings)

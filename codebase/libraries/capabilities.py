"""What a program does through libraries, such as starting processes, and where. `capabilities.toml` has the words."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from ..files.families import family_of
from ..semantic.calls import Reference
from ..semantic.resolver import Resolver
from ..syntax.facts import Facts, Import, Use, UseKind
from ..syntax.parsed import ParsedFiles
from .format.capabilities import CapabilityName, CapabilityUse
from .format.chains import ChainIndex, chain_set
from .format.texts import expanded
from .loading import Packs
from .queries import Queries
from .selection import Selection

_SEPARATOR = re.compile(r"[\\/]|::")
_MAJOR_VERSION = re.compile(r"/v\d+$")
# As in `Response.headers.get`, which is a dictionary's `get` and not the library's.
_OF_AN_ATTRIBUTE = re.compile(r"(?:\.[A-Z]\w*|\))\.[a-z_]\w*\.\w")
_ANY_MEMBER, _ITSELF = "*", "()"


class Capability(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: CapabilityName
    does: str
    asked: str
    also: str = ""
    wrappers: str = ""
    includes: list[CapabilityName] = []
    # Whether any call of a service's client is a use.
    has_clients: bool = False
    # Whether any call that is given SQL is a use.
    is_given_sql: bool = False
    registers: bool = False
    needs_server: bool = False

    @property
    def phrases(self) -> list[str]:
        return [phrase.strip() for phrase in self.asked.split(",")]


class _Module(NamedTuple):
    name: str
    members: list[str]
    wanted: ChainIndex[bool]


class _Signs(NamedTuple):
    """How one language's libraries do one thing."""

    modules: list[_Module]
    clients: tuple[str, ...]
    written: dict[UseKind, ChainIndex[bool]]


@cache
def _in_words() -> list[Capability]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Capability.model_validate(entry | {"name": name}) for name, entry in table.items()]


@lru_cache(maxsize=10)
def capabilities(libraries: Selection) -> dict[CapabilityName, Capability]:
    found: dict[CapabilityName, Capability] = {}
    for capability in _in_words():
        uses = _described(libraries, capability.name)
        asked = ", ".join([capability.asked, *expanded(phrase for use in uses for phrase in use.asked)])
        has_clients = any(use.clients for use in uses)
        found[capability.name] = capability.model_copy(update={"asked": asked, "has_clients": has_clients})
    return found


def decorator_names(libraries: Selection, *names: CapabilityName) -> frozenset[str]:
    """The last words of the decorators by which these capabilities are used."""
    chains = (chain for name in names for use in _described(libraries, name) for chain in use.written.decorators)
    return frozenset(spelling.rpartition(".")[2] for spelling in expanded(chains))


class CapabilityUses:
    def __init__(self, files: ParsedFiles, resolver: Resolver, queries: Queries, packs: Packs) -> None:
        self._files, self._resolver, self._queries, self._packs = files, resolver, queries, packs

    def of(self, capability: Capability, path: str) -> list[Reference]:
        """One for each line of a file."""
        signs, facts = _signs(self._packs, family_of(path), capability.name), self._files.facts(path)
        found = [*_as_written(signs, path, facts, self._resolver), *_of_modules(signs, path, facts, self._resolver)]
        found += [use for use in facts.uses if capability.is_given_sql and self._queries.runs_sql(path, use)]
        found += _of_clients(signs, facts)
        by_line = {use.line: use for use in reversed(found)}
        return [Reference(path, by_line[line]) for line in sorted(by_line)]


def _described(libraries: Selection, name: CapabilityName) -> list[CapabilityUse]:
    return [pack.capabilities[name] for pack in libraries.all() if name in pack.capabilities]


@lru_cache(maxsize=500)
def _signs(packs: Packs, family: str, name: CapabilityName) -> _Signs:
    uses = _described(Selection(packs, (family,)), name)
    listed = (
        (module, members) for use in uses for pattern, members in use.members.items() for module in expanded([pattern])
    )
    return _Signs(
        [_Module(module, expanded(members), chain_set(members)) for module, members in listed],
        tuple(f"{client}/" for use in uses for client in expanded(use.clients)),
        {
            "call": chain_set(chain for use in uses for chain in use.written.calls),
            "decorator": chain_set(chain for use in uses for chain in use.written.decorators),
            "base": chain_set(chain for use in uses for chain in use.written.bases),
            "read": chain_set(chain for use in uses for chain in use.written.reads),
        },
    )


def _as_written(signs: _Signs, path: str, facts: Facts, resolver: Resolver) -> Iterator[Use]:
    for use in facts.uses:
        if use.kind in signs.written and use.name in signs.written[use.kind]:
            # What follows a call is one more link of the same use.
            is_link = use.name.count("()") > 1
            if not is_link and (use.kind != "call" or not resolver.resolve(path, use.line, use.name).known):
                yield use


def _of_modules(signs: _Signs, path: str, facts: Facts, resolver: Resolver) -> Iterator[Use]:
    for module in signs.modules:
        imports = [entry for entry in facts.imports if _is_import_of(module.name, entry)]
        if not imports:
            continue
        found = [use for use in facts.uses if _is_of_module(use, module, imports, path, resolver)]
        # A module that does nothing else was imported for a call that is made in some other way.
        if not found and _ANY_MEMBER in module.members:
            found = [Use("read", module.name, imports[0].line, -1)]
        yield from found


def _is_import_of(module: str, entry: Import) -> bool:
    """Of the module or one below it, which may also be taken by name from the package above."""
    above, _, last = module.rpartition("/")
    is_by_name = entry.module == above and last in entry.names
    return is_by_name or f"{entry.module.removeprefix('node:')}/".startswith(f"{module}/")


def _of_clients(signs: _Signs, facts: Facts) -> list[Use]:
    imports = (entry for entry in facts.imports if f"{entry.module}/".startswith(signs.clients))
    bound = {name for entry in imports for name in bound_names(entry)}
    return (
        [use for use in facts.uses if use.kind == "call" and use.name.partition(".")[0] in bound][:1] if bound else []
    )


def _is_of_module(use: Use, module: _Module, imports: list[Import], path: str, resolver: Resolver) -> bool:
    if use.kind != "call" or "()" in use.name:
        return False
    root, is_any = _dotted(module.name), _ANY_MEMBER in module.members
    if is_any:
        may_be = any(use.name.partition(".")[0] in bound_names(entry) for entry in imports)
    else:
        # An import may rename a member.
        may_be = "." not in use.name or module.wanted.may_end_in(use.last)
    meant = _dotted(resolver.resolve(path, use.line, use.name).library) if may_be else ""
    if meant in (root, f"{root}.default") and _ITSELF in module.members:
        return True
    if not is_any and _OF_AN_ATTRIBUTE.search(meant.removeprefix(root)):
        return False
    return meant.startswith(root) and any(".".join(meant.split(".")[-size:]) in module.wanted for size in (1, 2))


def bound_names(entry: Import) -> list[str]:
    """Go's `github.com/acme/queue-go/v2` is known as `queue`."""
    module = posixpath.basename(_MAJOR_VERSION.sub("", entry.module))
    return [*entry.names, entry.alias, module.removesuffix("-go").removeprefix("go-"), entry.module.partition("/")[0]]


def _dotted(name: str) -> str:
    return _SEPARATOR.sub(".", name.removeprefix("node:"))

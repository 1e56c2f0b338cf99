"""What a program does through libraries, such as starting processes, and where. `capabilities.toml` has the names."""

import fnmatch
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from ..files.families import family_of
from ..semantic.calls import Reference
from ..semantic.resolver import Resolver
from ..syntax.facts import Facts, Import, Use
from .queries import Queries

_CHOICE = re.compile(r"\{([^{}]*)\}")
_SEPARATOR = re.compile(r"[\\/]|::")
_MAJOR_VERSION = re.compile(r"/v\d+$")
# As in `Response.headers.get`, which is a dictionary's `get` and not the library's.
_OF_AN_ATTRIBUTE = re.compile(r"(?:\.[A-Z]\w*|\))\.[a-z_]\w*\.\w")
_ANY_MEMBER, _ITSELF = "*", "()"


class Capability(BaseModel):
    model_config = ConfigDict(extra="forbid")

    does: str
    asked: str
    also: str = ""
    wrappers: str = ""
    libraries: dict[str, str] = {}
    clients: str = ""
    includes: list[str] = []
    calls: str = ""
    decorators: str = ""
    bases: str = ""
    reads: str = ""
    # Whether any call that is given SQL is a use.
    is_given_sql: bool = False
    registers: bool = False
    needs_server: bool = False

    @property
    def phrases(self) -> list[str]:
        return [phrase.strip() for phrase in self.asked.split(",")]


@cache
def capabilities() -> dict[str, Capability]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Capability.model_validate(entry) for name, entry in table.items()}


def decorator_names(*names: str) -> frozenset[str]:
    """The last words of the decorators by which these capabilities are used."""
    globs = (glob for name in names for glob in capabilities()[name].decorators.split())
    return frozenset(spelling.rpartition(".")[2] for glob in globs for spelling in _expanded(glob))


def uses_of(capability: Capability, path: str, facts: Facts, resolver: Resolver, queries: Queries) -> list[Reference]:
    """One for each line of a file."""
    found = [*_as_written(capability, path, facts, resolver), *_of_libraries(capability, path, facts, resolver)]
    found += [use for use in facts.uses if capability.is_given_sql and queries.runs_sql(path, use)]
    found += _of_clients(capability, facts)
    by_line = {use.line: use for use in reversed(found)}
    return [Reference(path, by_line[line]) for line in sorted(by_line)]


def _as_written(capability: Capability, path: str, facts: Facts, resolver: Resolver) -> Iterator[Use]:
    family = family_of(path)
    patterns = {
        "call": _compiled(capability.calls, family),
        "decorator": _compiled(capability.decorators, family),
        "base": _compiled(capability.bases, family),
        "read": _compiled(capability.reads, family),
    }
    for use in facts.uses:
        if use.kind in patterns and patterns[use.kind].match(use.name):
            # What follows a call is one more link of the same use.
            is_link = use.name.count("()") > 1
            if not is_link and (use.kind != "call" or not resolver.resolve(path, use.line, use.name).known):
                yield use


def _of_libraries(capability: Capability, path: str, facts: Facts, resolver: Resolver) -> Iterator[Use]:
    for module, members in capability.libraries.items():
        imports = [
            entry for entry in facts.imports if f"{entry.module.removeprefix('node:')}/".startswith(f"{module}/")
        ]
        if not imports:
            continue
        found = [use for use in facts.uses if _is_of_library(use, module, members, imports, path, resolver)]
        # A module that does nothing else was imported for a call that is made in some other way.
        if not found and members == _ANY_MEMBER:
            found = [Use("read", module, imports[0].line, -1)]
        yield from found


def _of_clients(capability: Capability, facts: Facts) -> list[Use]:
    clients = _compiled(capability.clients, "")
    bound = {name for entry in facts.imports if clients.match(entry.module) for name in bound_names(entry)}
    return (
        [use for use in facts.uses if use.kind == "call" and use.name.partition(".")[0] in bound][:1] if bound else []
    )


def _is_of_library(use: Use, module: str, members: str, imports: list[Import], path: str, resolver: Resolver) -> bool:
    if use.kind != "call" or "()" in use.name:
        return False
    wanted, is_bare = _compiled(members, ""), "." not in use.name
    if members == _ANY_MEMBER:
        may_be = any(use.name.partition(".")[0] in bound_names(entry) for entry in imports)
    else:
        # An import may rename a member.
        may_be = is_bare or use.last in members or wanted.match(use.last) is not None
    meant = _dotted(resolver.resolve(path, use.line, use.name).library) if may_be else ""
    if meant in (_dotted(module), f"{_dotted(module)}.default") and _ITSELF in members:
        return True
    if members != _ANY_MEMBER and _OF_AN_ATTRIBUTE.search(meant.removeprefix(_dotted(module))):
        return False
    endings = (".".join(meant.split(".")[-size:]) for size in (1, 2))
    return meant.startswith(_dotted(module)) and any(map(wanted.match, endings))


def bound_names(entry: Import) -> list[str]:
    """Go's `github.com/acme/queue-go/v2` is known as `queue`."""
    module = posixpath.basename(_MAJOR_VERSION.sub("", entry.module))
    return [*entry.names, entry.alias, module.removesuffix("-go").removeprefix("go-"), entry.module.partition("/")[0]]


def _dotted(name: str) -> str:
    return _SEPARATOR.sub(".", name.removeprefix("node:"))


@lru_cache(maxsize=1000)
def _compiled(globs: str, family: str) -> re.Pattern[str]:
    own = (glob.rpartition(":") for glob in globs.split())
    spelled = [one for language, _, glob in own if language in ("", family) for one in _expanded(glob)]
    return re.compile("|".join(map(fnmatch.translate, spelled)) or "(?!)")


def _expanded(glob: str) -> list[str]:
    if not (choice := _CHOICE.search(glob)):
        return [glob]
    before, after = glob[: choice.start()], glob[choice.end() :]
    return [one for option in choice[1].split(",") for one in _expanded(before + option + after)]

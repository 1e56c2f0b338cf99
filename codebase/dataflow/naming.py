"""The qualified names of values and calls, by which packs know them.

A value that began at an import, or at a declared type, carries the way from there (`Elsewhere`), so its name needs no
other file. For any other call the resolver is asked. Both spell some things in two ways, which `canonical` makes one.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..files.words import words_of
from ..libraries.format.names import fits
from ..libraries.loading import Packs
from ..syntax.facts import MAX_CHAIN
from ..syntax.languages import SCOPING
from . import questions
from .frames import Elsewhere
from .linking import CALLED, Surroundings
from .policy import CallSite
from .values import Value

_MAJOR_VERSION = re.compile(r"/v\d+(?=[./]|$)")
_INSTANCE = re.compile(r"((?:^|[./])[A-Z]\w*)\(\)(?=\.)")
_SEGMENT = re.compile(r"[./]")
_PACKAGE_FILES = ("__init__", "index")


class Meaning(NamedTuple):
    """What the resolver makes of a call."""

    library: str = ""
    # The path and the name of each of the repository's own definitions.
    definitions: tuple[tuple[str, str], ...] = ()


class Naming:
    def __init__(self, packs: Packs, family: str, surroundings: Surroundings) -> None:
        self._names, self._surroundings = _namer(packs, family), surroundings

    def of(self, value: Value, member: str = "") -> tuple[str, ...]:
        """With the types that packs give, and without. An instance has the name of its class."""
        code = value.code
        return self._names(code.module, code.names, member) if type(code) is Elsewhere else ()

    def meaning(self, site: CallSite) -> Meaning:
        places = self._surroundings.ask(questions.Meant(site.frame.path, site.node.line, site.written[-MAX_CHAIN:]))
        library = next((canonical(place.name) for place in places if not place.path), "")
        return Meaning(library, tuple((place.path, place.name) for place in places if place.path))

    def files(self, importer: str, module: str) -> list[str]:
        return [place.path for place in self._surroundings.ask(questions.Files(importer, module))]


def canonical(name: str) -> str:
    """`a/v2.Client().Get` and `a.Client.Get` are one name."""
    name = name.replace("\\", "/")
    name = _MAJOR_VERSION.sub("", name) if "/v" in name else name
    return _INSTANCE.sub(r"\1", name) if "()." in name else name


def unimported(name: str, family: str) -> Iterator[str]:
    """How code spells a name without importing it, as after `import *`. One word alone is mostly something else."""
    scoping = SCOPING[family]
    _, slash, local = name.rpartition("/")
    parts = local.split(".")
    if slash and not scoping.has_exports:
        yield local
    if scoping.capitalises_classes:
        for at in range(1, len(parts)):
            if parts[at - 1][:1].isupper() or parts[at - 1].endswith(CALLED):
                return
            if scoping.imports_by_full_name:
                is_telling = parts[at][:1].isupper()
            else:
                is_telling = at < len(parts) - 1 or len(words_of(parts[at])) > 1
            if is_telling and "*" not in parts[at]:
                yield ".".join(parts[at:])


def package_of(name: str) -> str:
    """`gorm.io/gorm`, `@scope/name`, or else the first word."""
    folder, slash, local = name.rpartition("/")
    module = folder + slash + local.partition(".")[0]
    return module if "." in folder or folder.startswith("@") else module.partition("/")[0]


def names_definition(name: str, path: str, symbol: str, files: Callable[[str, str], Iterable[str]]) -> bool:
    """Whether a name means one of the repository's definitions: by the end of its path, or as it is imported.

    `files` is given an importer and a module.
    """
    wanted, own = _SEGMENT.split(name), symbol.split(".")
    shared = min(len(wanted), len(own))
    if not fits(".".join(wanted[-shared:]), ".".join(own[-shared:])):
        return False
    module = [segment.lower() for segment in wanted[: -len(own)]]
    folder, stem = posixpath.split(posixpath.splitext(path.lower())[0])
    is_package = stem in (*_PACKAGE_FILES, own[0].lower()) or path.endswith((".go", ".php"))
    homes = [_SEGMENT.split(home) for home in (f"{folder}/{stem}", *([folder] if is_package else []))]
    if not module or any(fits(".".join(module), ".".join(home[-len(module) :])) for home in homes):
        return True
    # A class may be a module by itself.
    modules = {name.rsplit(".", count)[0] for count in (1, len(own))}
    return any(path in files(path, one if "/" in one else one.replace(".", "/")) for one in sorted(modules))


@lru_cache(maxsize=20)
def _namer(packs: Packs, family: str) -> Callable[[str, tuple[str, ...], str], tuple[str, ...]]:
    scoping = SCOPING[family]

    @lru_cache(maxsize=100_000)
    def names(module: str, steps: tuple[str, ...], member: str) -> tuple[str, ...]:
        if module.startswith("."):
            return ()
        if scoping.imports_by_full_name and steps[:1] == (posixpath.basename(module),):
            steps = steps[1:]
        plain = typed = module.removeprefix("node:").replace("/", scoping.separator).replace("\\", "/")
        for step in (*steps, member) if member else steps:
            plain, typed = _extended(plain, step), _extended(packs.type_of(family, typed) or typed, step)
            if step == CALLED:
                typed = packs.type_of(family, typed) or _as_class(typed)
        return tuple(dict.fromkeys((canonical(typed), canonical(plain))))

    return names


def _extended(name: str, step: str) -> str:
    return f"{name}.{step}" if name and step != CALLED else name + step


def _as_class(call: str) -> str:
    return call.removesuffix(CALLED) if _SEGMENT.split(call)[-1][:1].isupper() else call

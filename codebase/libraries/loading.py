"""Reading packs: those in `packs/`, and a repository's own. A language's are read when it is first asked about."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ...cache.keys import content_hash
from ...config.documents import FORMAT_VERSION, Table, check_schema
from ...config.errors import InputError, suggest
from ...config.limits import MAX_FILE_BYTES
from ...config.text import decode
from .format.names import NameIndex
from .format.pack import Heading, Pack

OWN_FOLDER = ".hybridflow/libraries"
_BUILT_IN = Path(__file__).with_name("packs")
_PLAINLY = {
    "missing": "this key is missing",
    **dict.fromkeys(("tuple_type", "list_type"), "this should be a list"),
    **dict.fromkeys(("model_type", "dict_type"), "this should be a table"),
}


class OwnPack(NamedTuple):
    path: str
    text: str


@dataclass(frozen=True)
class Packs:
    """The packs in force. It is small and can be compared, so it can go to other processes and be a cache's key."""

    own: tuple[OwnPack, ...] = ()

    @staticmethod
    def of_repository(root: Path) -> "Packs":
        """Raises InputError for a pack that is wrong."""
        return _with(tuple(_read(root, path) for path in sorted((root / OWN_FOLDER).glob("*.toml"))))

    @cached_property
    def digest(self) -> str:
        """Empty without packs of its own. The others are a part of hybridflow's version."""
        return content_hash(ascii(self.own).encode()) if self.own else ""

    def of(self, language: str) -> list[Pack]:
        """The repository's own come first."""
        own = [pack for pack in map(checked, self.own) if pack.language in (language, "any")]
        return [*own, *_built_in(language), *_built_in("any")] if language else []

    def type_of(self, language: str, name: str) -> str | None:
        return _types(self, language).first(name.replace("\\", "/"))


@lru_cache(maxsize=50)
def _with(own: tuple[OwnPack, ...]) -> Packs:
    """Equal ones are one object, which is quicker to look up by."""
    for pack in own:
        checked(pack)
    return Packs(own)


@cache
def headings() -> list[Heading]:
    """Those of all built-in packs."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(_BUILT_IN.glob("*/*.toml")))
    return [Heading.model_validate(tomllib.loads(text.partition("\n[")[0])) for text in texts]


@lru_cache(maxsize=200)
def checked(own: OwnPack) -> Pack:
    try:
        table = tomllib.loads(own.text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{own.path} is not valid TOML: {error}. Correct the file, or remove it.") from None
    check_schema(table.pop("schema", FORMAT_VERSION), own.path)
    return _validated({"name": own.path} | table, own.path)


@cache
def _built_in(language: str) -> list[Pack]:
    paths = sorted((_BUILT_IN / language).glob("*.toml"))
    return [_validated(tomllib.loads(path.read_text(encoding="utf-8")), f"{language}/{path.name}") for path in paths]


@lru_cache(maxsize=50)
def _types(packs: Packs, language: str) -> NameIndex[str]:
    return NameIndex(([name], kind) for pack in packs.of(language) for name, kind in pack.types.items())


def _read(root: Path, path: Path) -> OwnPack:
    name = path.relative_to(root).as_posix()
    try:
        if not path.resolve().is_relative_to(root) or not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is too large, or no file of this repository. Replace it, or remove it.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the file's permissions.") from error
    if text is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8, or remove it.")
    return OwnPack(name, text)


def _validated(table: Table, source: str) -> Pack:
    try:
        return Pack.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"] if part != "[key]")
    place, given = "".join(parts).lstrip("."), first["input"]
    if first["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", first.get("ctx", {}).get("expected", ""))
        problem = f"{given!r:.60} is unknown. {suggest(str(given), choices)}"
    else:
        problem = _PLAINLY.get(first["type"]) or first["msg"].removeprefix("Value error, ")
        found = f" (found {given!r:.60})" if isinstance(given, str | int | float) else ""
        problem += "" if problem.endswith(("?", ".")) else f"{found}. Correct that entry."
    raise InputError(f"{source}: {place + ': ' if place else ''}{problem}")

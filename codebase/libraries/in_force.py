"""Which packs concern a repository, and which of its frameworks no pack describes."""

from typing import Literal

from pydantic import BaseModel

from ..files.families import family_of
from ..syntax.parsed import ParsedFiles
from .format.pack import Heading, Pack
from .loading import Packs, checked
from .package_names import plain
from .pins import pins_in

# The section that a pack of each kind needs, or else its routes or its queries are not seen.
_NEEDED = {"web framework": "web", "orm": "data"}


class PackInForce(BaseModel):
    name: str
    language: str
    kind: str
    # Why it is listed. A built-in pack holds wherever its library is imported, even if no manifest names that.
    because: Literal["own", "manifest", "language"]
    # Of a repository's own.
    path: str | None = None
    sections: list[str]


def packs_in_force(codebase: ParsedFiles, packs: Packs) -> list[PackInForce]:
    listed = [_listed(checked(own), "own", own.path) for own in packs.own]
    languages = sorted({family_of(path) for path in codebase.paths("source")} - {""})
    standard = (pack for language in languages for pack in Packs().of(language) if pack.kind == "standard library")
    listed += [_listed(pack, "language") for pack in standard if pack.language != "any"]
    return listed + [_listed(pack, "manifest") for pack in _asked_for(codebase) if pack.kind != "standard library"]


def undescribed(codebase: ParsedFiles, packs: Packs) -> list[Pack]:
    """The web frameworks and ORMs that a manifest asks for, and of which only the name is known."""
    ours = {plain(package) for own in packs.own for package in checked(own).packages}
    asked_for = _asked_for(codebase)
    return [
        pack
        for section in _NEEDED.values()
        for pack in asked_for
        if _NEEDED.get(pack.kind) == section and section not in pack.model_fields_set
        if ours.isdisjoint(map(plain, pack.packages))
    ]


def _asked_for(codebase: ParsedFiles) -> list[Pack]:
    asked = {(package.ecosystem, plain(package.name)) for package in pins_in(codebase).packages}
    used = {family_of(path) for path in codebase.paths("source")}
    return [
        pack
        for language in sorted({language for language, _ in asked} & used)
        for pack in Packs().of(language)
        if any((language, plain(package)) in asked for package in pack.packages)
    ]


def _listed(pack: Pack, because: Literal["own", "manifest", "language"], path: str | None = None) -> PackInForce:
    sections = [name for name in Pack.model_fields if name in pack.model_fields_set - Heading.model_fields.keys()]
    return PackInForce(
        name=pack.name, language=pack.language, kind=pack.kind, because=because, path=path, sections=sections
    )

"""The packs of all of a repository's languages, for what is not a matter of one file."""

from collections.abc import Iterable
from typing import NamedTuple

from ..files.families import SUFFIXES, family_of
from .format.pack import Pack
from .loading import Packs


class Selection(NamedTuple):
    """It reads no pack until it is asked for them, and can be a cache's key."""

    packs: Packs
    languages: tuple[str, ...]

    @classmethod
    def for_files(cls, paths: Iterable[str], packs: Packs) -> "Selection":
        """Files in no known language, such as SQL, may be written for any library."""
        return cls(packs, tuple(sorted(set(map(family_of, paths)) - {""} or SUFFIXES)))

    def all(self) -> list[Pack]:
        """The repository's own come first."""
        each_once = {id(pack): pack for language in self.languages for pack in self.packs.of(language)}
        built_in = {id(pack) for language in self.languages for pack in Packs().of(language)}
        return sorted(each_once.values(), key=lambda pack: id(pack) in built_in)

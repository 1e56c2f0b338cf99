"""What the packs say about storing, indexed by name."""

from functools import lru_cache

from ....codebase.libraries.format.stored import StoredRole
from ....codebase.libraries.format.written import WrittenIndex
from ....codebase.libraries.loading import Packs


class Vocabulary:
    def __init__(self, packs: Packs, family: str) -> None:
        self.roles = WrittenIndex[StoredRole](
            (patterns, role) for pack in packs.of(family) for role, patterns in pack.security.stored.items()
        ).find

    def is_a(self, role: StoredRole, *chains: str) -> bool:
        return any(role in self.roles(chain) for chain in chains)


@lru_cache(maxsize=50)
def vocabulary(packs: Packs, family: str) -> Vocabulary:
    return Vocabulary(packs, family)

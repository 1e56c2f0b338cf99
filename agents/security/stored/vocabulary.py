"""What the packs say about storing, indexed by name."""

from functools import lru_cache

from ....codebase.libraries.format.names import last_part, spellings
from ....codebase.libraries.format.stored import StoredRole
from ....codebase.libraries.format.written import WrittenIndex, squashed
from ....codebase.libraries.loading import Packs


class Vocabulary:
    def __init__(self, packs: Packs, family: str) -> None:
        self.roles = WrittenIndex[StoredRole](
            (patterns, role) for pack in packs.of(family) for role, patterns in pack.security.stored.items()
        ).find
        stored = [pack.security.stored for pack in packs.of(family)]
        profiles = (name for own in stored for pattern in own.get("profile", ()) for name in spellings(pattern))
        self.profile_fields = frozenset(squashed(last_part(name)) for name in profiles)

    def is_a(self, role: StoredRole, *chains: str) -> bool:
        return any(role in self.roles(chain) for chain in chains)

    def registers(self, chain: str) -> bool:
        """Whether a name may have to do with making a function a template's helper."""
        return self.is_a("helper", chain) or self.is_a("helper_table", chain.removesuffix("[]"))


@lru_cache(maxsize=50)
def vocabulary(packs: Packs, family: str) -> Vocabulary:
    return Vocabulary(packs, family)

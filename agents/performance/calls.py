"""Which of the repository's functions a call means, going by names."""

import re
from collections import defaultdict
from functools import lru_cache

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.semantic.references import References
from ...codebase.syntax.facts import Symbol, Use

Function = tuple[str, Symbol]

_OWN = ("self", "this", "cls", "static")
_COMPOUND = re.compile(r"[a-z0-9](_[a-z]|[A-Z])")


class Calls:
    def __init__(self, codebase: Codebase, references: References) -> None:
        self._codebase, self._references = codebase, references
        self.meant = lru_cache(None)(self._meant)
        self._bodies = lru_cache(None)(self._uses_by_holder)

    def body(self, function: Function) -> list[Use]:
        return self._bodies(function[0]).get(function[1], [])

    def _uses_by_holder(self, path: str) -> dict[Symbol | None, list[Use]]:
        facts, found = self._codebase.facts(path), defaultdict[Symbol | None, list[Use]](list)
        for use in facts.uses:
            found[facts.holder(use)].append(use)
        return found

    def _meant(self, path: str, chain: str) -> Function | None:
        references, (before, _, name) = self._references, chain.rpartition(".")
        owner, family = before.rpartition(".")[2], family_of(path)
        named = [each for each in references.definitions(name) if each[1].kind in ("function", "method")]
        if not (named := [each for each in named if family_of(each[0]) == family]):
            return None
        if (behind := references.aliases(path).get(before)) is not None:
            found = [each for each in named if each[0] in behind]
        elif not before or before in _OWN:
            named = [each for each in named if (each[1].kind == "method") == bool(before) or family in ("java", "dart")]
            found = [each for each in named if each[0] == path] or [e for e in named if references.sees(path, e[0])]
        else:
            methods = [each for each in named if each[1].parent]
            found = [each for each in methods if references.is_meant(owner, path, *each, has_own=False)]
            # Lists and maps have methods of one word too, so such a call has to name its class in full.
            spelled = owner.removesuffix("()").replace("_", "").lower()
            found = [each for each in found if _COMPOUND.search(name) or each[1].parent.lower() == spelled]
            found = found or (methods if _COMPOUND.search(name) and len(named) == 1 else [])
        return found[0] if len(found) == 1 else None

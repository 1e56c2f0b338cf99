"""The call graph: what each function uses, and which of the repository's functions it calls."""

from collections import defaultdict
from typing import NamedTuple

from ..syntax.facts import Symbol, Use
from ..syntax.parsed import ParsedFiles
from .resolver import Resolver
from .sources import Definition


class Reference(NamedTuple):
    path: str
    use: Use


class CallGraph:
    def __init__(self, parsed: ParsedFiles, resolver: Resolver) -> None:
        self._parsed, self._resolver = parsed, resolver
        self._uses: dict[str, dict[Symbol | None, list[Use]]] = {}

    def uses_in(self, function: Definition) -> list[Use]:
        """The uses in a function's own body, without those of the named functions inside it."""
        path, symbol = function
        if path not in self._uses:
            facts, by_holder = self._parsed.facts(path), defaultdict[Symbol | None, list[Use]](list)
            for use in facts.uses:
                by_holder[facts.holder(use)].append(use)
            self._uses[path] = by_holder
        return self._uses[path].get(symbol, [])

    def called(self, path: str, use: Use) -> list[Definition]:
        """The functions that a call may run. Through an interface there may be several."""
        likely = self._resolver.resolve(path, use.line, use.name).likely
        return [found for found in likely if found.symbol.kind in ("function", "method")]

    def callees(self, function: Definition) -> list[Definition]:
        calls = (use for use in self.uses_in(function) if use.kind == "call")
        return list(dict.fromkeys(found for use in calls for found in self.called(function.path, use)))

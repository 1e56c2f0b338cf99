"""What is known about one file from its content alone. These are cached by content hash, so they are kept small."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from .gaps import Gap

SymbolKind = Literal["function", "method", "class", "field", "constant"]
UseKind = Literal["call", "decorator", "raise", "read", "base"]
# Of a longer chain only the end is kept.
MAX_CHAIN = 120


class Symbol(NamedTuple):
    name: str
    kind: SymbolKind
    line: int
    end: int
    # The class or function that holds it.
    parent: str = ""

    @property
    def qualified(self) -> str:
        return f"{self.parent}.{self.name}" if self.parent else self.name


class Use(NamedTuple):
    """A place where a name is used. `name` is a chain such as `Check.objects.filter`."""

    kind: UseKind
    name: str
    line: int
    # Position in the file's symbols of the one that holds the use, or -1.
    within: int
    # Whether the call is given SQL, and whether values were spliced into that text or bound apart from it.
    sql: Literal["", "fixed", "spliced", "mixed"] = ""
    writes: bool = False
    # The line of the loop that runs it once for each item of a collection, or 0.
    loop: int = 0
    # Whether the call's result is awaited, or else returned or kept in a list for someone who may await it.
    fate: Literal["", "awaited", "handed on"] = ""

    @property
    def last(self) -> str:
        return self.name.rpartition(".")[2]


class Import(NamedTuple):
    module: str
    names: tuple[str, ...]
    line: int
    # The name that the file gives to the whole module.
    alias: str = ""


class Outline(NamedTuple):
    """The part of the facts that search needs, which takes a fraction of the time to find."""

    symbols: tuple[Symbol, ...] = ()
    imports: tuple[Import, ...] = ()
    # Where the facts' callbacks begin.
    handlers: tuple[int, ...] = ()

    def symbol_at(self, line: int) -> Symbol | None:
        return symbol_at(self.symbols, line)


class Facts(NamedTuple):
    symbols: tuple[Symbol, ...] = ()
    imports: tuple[Import, ...] = ()
    uses: tuple[Use, ...] = ()
    gaps: tuple[Gap, ...] = ()
    generated: bool = False
    # The first and the last line of each call that is given a path and a function written in place.
    callbacks: tuple[tuple[int, int], ...] = ()

    @property
    def parsed(self) -> bool:
        """Whether all of the file was read."""
        return not self.gaps

    def holder(self, use: Use) -> Symbol | None:
        return self.symbols[use.within] if use.within >= 0 else None

    def symbol_at(self, line: int) -> Symbol | None:
        return symbol_at(self.symbols, line)


def symbol_at(symbols: Iterable[Symbol], line: int) -> Symbol | None:
    """Return the innermost function or class that spans a line."""
    around = [s for s in symbols if s.line <= line <= s.end and s.kind != "field"]
    return min(around, key=lambda symbol: symbol.end - symbol.line, default=None)

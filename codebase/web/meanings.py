"""What the packs say of a name at some place."""

import posixpath
import re

from ..program import Program
from ..semantic.resolver import Resolution
from ..semantic.sources import Definition
from ..syntax.facts import MAX_CHAIN
from .frameworks import E, Row, Table, normalised

_ASSIGNED_TEXT = re.compile(r"""=>?\s*r?["'`]([^"'`]*)["'`]""")


def resolved(program: Program, path: str, line: int, chain: str) -> Resolution:
    resolution = program.resolver.resolve(path, line, chain[-MAX_CHAIN:])
    return resolution._replace(library=normalised(resolution.library))


def rows_for(table: Table[E], resolution: Resolution) -> list[Row[E]]:
    """The entries that name it, as a library's or as the repository's own."""
    own = table.own(name for found in resolution.known for name in own_names(found)) if table.has_own else []
    return [*own, *table.qualified(resolution.library)]


def own_names(definition: Definition) -> list[str]:
    """As a member of its file, and of its folder, which is its package or its namespace."""
    path, symbol = definition
    return [f"{holder}.{symbol.qualified}" for holder in (posixpath.splitext(path)[0], posixpath.dirname(path))]


def text_of(program: Program, definition: Definition) -> str | None:
    """The text that a constant or a field is given."""
    path, symbol = definition
    is_variable = symbol.kind in ("constant", "field")
    assigned = _ASSIGNED_TEXT.search(program.lines(path)[symbol.line - 1]) if is_variable else None
    return assigned[1] if assigned else None

"""What every sort of plan is made of: an answer, its steps, and steps at the lines of a file."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.libraries.migrations import next_migration, register_of
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, listed
from ..core.results import Answer, Step

_NAMED = 4
_WORDS_IN_A_NAME = 4


class Draft(NamedTuple):
    answer: Answer
    steps: list[Step]


def holders_of(path: str, lines: Iterable[int], codebase: Codebase) -> list[Symbol]:
    """The functions, classes and tables that hold some lines."""
    around = (codebase.outline(path).symbol_at(line) for line in lines)
    return list(dict.fromkeys(symbol for symbol in around if symbol and symbol.end > symbol.line))


def names_of(symbols: Iterable[Symbol]) -> str:
    return listed((code(symbol.qualified) for symbol in symbols), _NAMED)


def inside(symbols: Iterable[Symbol]) -> str:
    """The end of a sentence that says where in a file."""
    return f" in {names}" if (names := names_of(symbols)) else ""


def places_at(path: str, lines: Iterable[int], codebase: Codebase) -> list[Evidence]:
    return [place for line in lines if (place := codebase.evidence(path, line)).quote.strip()]


def migration(near: str, name: str, why: str, codebase: Codebase) -> Iterator[Step]:
    if found := next_migration(near, " ".join(name.split()[:_WORDS_IN_A_NAME]), codebase, codebase.libraries):
        where = f"to {code(found.folder + '/')}, after the latest" if found.folder else "at the end of the list"
        register = register_of(found, codebase)
        yield Step(
            action=f"Add a migration {where}{', and list it' if register else ''} ({why}).",
            paths=[found.latest, *([register] if register else [])],
            new_paths=[found.path] if found.path and found.path not in codebase.files else [],
            command=found.command,
        )

"""What agents need of a few files beyond their facts. It takes parsing them again, so it is cached by content too."""

from itertools import starmap

from pydantic import TypeAdapter

from ...cache.store import Codec
from .analysis import TREE, Tree, content_key, parse
from .packing import pack, unpack
from .parsed import ParsedFiles
from .statements import Statement, Statements

_TREE = Codec[Tree](unpack, pack)
_STATEMENTS = TypeAdapter(list[Statement])


def tree_of(codebase: ParsedFiles, path: str) -> Tree:
    """A new one each time. Trees are large, so whoever needs one again holds on to it."""
    return codebase.caches.facts.get_or_compute(
        _key(codebase, TREE, path),
        _TREE,
        lambda: parse(path, codebase.text(path)),
        keep=lambda _: path not in codebase.changed,
    )


def statements_of(codebase: ParsedFiles, path: str, calls: list[tuple[int, str]]) -> list[Statement]:
    """The statement around each call, which is given by its line and its name."""
    return codebase.caches.facts.get_or_compute(
        _key(codebase, "statements", path, calls),
        _STATEMENTS,
        lambda: list(starmap(Statements(path, codebase.text(path)).at, calls)),
        keep=lambda _: path not in codebase.changed,
    )


def _key(codebase: ParsedFiles, level: str, path: str, inputs: object = None) -> str | None:
    digest = codebase.files.get(path)
    return content_key(level, path, digest, inputs=inputs) if digest and codebase.uses_cache else None

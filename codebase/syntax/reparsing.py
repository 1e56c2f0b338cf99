"""What agents need of a few files beyond their facts. It takes parsing them again, so it is cached by content too."""

from itertools import starmap

from pydantic import TypeAdapter

from .analysis import TREE, Tree, content_key, parse
from .packing import pack, unpack
from .parsed import ParsedFiles
from .statements import Statement, Statements

_STATEMENTS = TypeAdapter(list[Statement])


def tree_of(codebase: ParsedFiles, path: str) -> Tree:
    """A new one each time. Trees are large, so whoever needs one again holds on to it."""
    store, name = codebase.caches.facts, _key(codebase, TREE, path)
    if name and (tree := store.read(name, unpack)):
        return tree
    tree = parse(path, codebase.text(path))
    if name and path not in codebase.changed and (packed := pack(tree)):
        store.put_many({name: packed})
    return tree


def statements_of(codebase: ParsedFiles, path: str, calls: list[tuple[int, str]]) -> list[Statement]:
    """The statement around each call, which is given by its line and its name."""
    store, name = codebase.caches.facts, _key(codebase, "statements", path, calls)
    if name and (stored := store.get(name, _STATEMENTS)):
        return stored
    found = list(starmap(Statements(path, codebase.text(path)).at, calls))
    if name and path not in codebase.changed:
        store.put(name, found, _STATEMENTS)
    return found


def _key(codebase: ParsedFiles, level: str, path: str, inputs: object = None) -> str | None:
    digest = codebase.files.get(path)
    return content_key(level, path, digest, inputs=inputs) if digest and codebase.uses_cache else None

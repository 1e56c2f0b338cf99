"""Whatever is worked out from one file's content alone, and so can be cached by its hash."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import json

from ...cache.keys import key
from ...config.version import fingerprint
from . import ir
from .gaps import Gap
from .languages import language_of

T = TypeVar("T")

# The level of the cache that holds whole trees.
TREE = "tree"
_PARSING = ("codebase", "config")
_MINIFIED_LINE_LENGTH = 400
_DATA = re.compile(r"[\w+/]{200,}")
_HEADER_CHARACTERS = 700
_GENERATED = re.compile(
    r"^\s*(#|//|/?\*|\"\"\").*(@generated\b|\bgenerated\b.*\bdo not (edit|modify)|\bdo not (edit|modify).*\bgenerated\b"
    r"|\b(file|code) (is|was|has been) (auto-?|automatically )generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_preparing = threading.Lock()


class Tree(NamedTuple):
    """A parsed file."""

    family: str
    root: ir.Child
    gaps: tuple[Gap, ...]
    # Whether a program wrote it, going by its first lines or their length.
    generated: bool

    @property
    def whole(self) -> bool:
        return not self.gaps


class Digested(Protocol):
    @property
    def digest(self) -> str: ...


@dataclass(frozen=True)
class Analysis(Generic[T]):
    name: str
    result: type[T]
    # A function at the top level of a module, since other processes have to find it.
    run: Callable[..., T]
    # The folders whose source decides the result.
    layers: tuple[str, ...] = _PARSING
    # Whether `run` takes the packs in force after the tree. A program fills them in.
    takes_packs: bool = False
    packs: Digested | None = None

    @property
    def identity(self) -> str:
        return self.name + (self.packs.digest if self.packs else "")

    def of(self, tree: Tree) -> T:
        return self.run(tree, self.packs) if self.takes_packs else self.run(tree)

    def write(self, result: T) -> bytes:
        return json.encode(result)

    def read(self, document: bytes) -> T:
        return decoded(document, self.result)

    def key(self, path: str, digest: str) -> str:
        return content_key(self.name, path, digest, self.layers, self.packs and self.packs.digest)


def content_key(level: str, path: str, digest: str, layers: tuple[str, ...] = _PARSING, inputs: object = None) -> str:
    """For what follows from a file's content and language, wherever the file is."""
    language = language_of(path)
    return key(level, hash=digest, grammar=language and language.suffixes, version=fingerprint(*layers), inputs=inputs)


def decoded(document: bytes, kind: type[T]) -> T:
    """Raises `ValueError` when the JSON is damaged."""
    # msgspec notes on each class how to read it, and no other thread may see that note half written.
    with _preparing:
        decoder = _decoder(kind)
    return decoder.decode(document)


@cache
def _decoder(kind: type) -> "json.Decoder[Any]":
    return json.Decoder(kind)


def is_minified(text: str) -> bool:
    return len(text) > _MINIFIED_LINE_LENGTH * (text.count("\n") + 5)


def parse(path: str, text: str, *, skim: bool = False) -> Tree:
    """Skimming keeps all definitions and imports, but may leave out all else."""
    language = language_of(path)
    # Only JavaScript is ever minified, and embedded data makes a long line too.
    if language is None or (language.family == "javascript" and is_minified(text) and is_minified(_DATA.sub("", text))):
        return Tree("", ir.Group(1, []), (), language is not None)
    root, gaps = language.lower(text, skim=skim)
    return Tree(language.family, root, gaps, _GENERATED.search(text[:_HEADER_CHARACTERS]) is not None)

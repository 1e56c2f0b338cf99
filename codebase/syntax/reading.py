"""Parsing one file for several analyses. This runs in other processes too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..files import contents
from ..files.families import family_of
from ..files.roles import role_of
from .analysis import Analysis, parse
from .packing import pack


class Analysed(NamedTuple):
    hash: str
    # All as JSON.
    results: list[bytes]
    tree: bytes | None


def is_parsed(path: str) -> bool:
    return bool(family_of(path)) and role_of(path) not in ("generated", "translation")


def analyse(root: Path, analyses: Sequence[Analysis[Any]], keeps_tree: bool, path: str) -> Analysed:
    """Parse a file once for all analyses."""
    text, digest, _ = contents.load(root, path)
    tree = parse(path, text)
    results = [analysis.write(analysis.of(tree)) for analysis in analyses]
    return Analysed(digest, results, pack(tree) if keeps_tree else None)

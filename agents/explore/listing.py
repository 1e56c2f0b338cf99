"""Many lines of many files as a few claims: what has to be edited in full, and the rest counted."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.layers import LAYERS, is_sample, is_translation, layer_of
from ...codebase.files.lines import says_generated
from ...codebase.files.roles import role_of
from ...config.wording import code, counted, listed
from ..core.results import Claim

# The numbers of some lines, by path.
Lines = dict[str, list[int]]

# What is counted and not listed, each with the noun for one such file.
ASIDES = {
    "samples": "sample",
    "generated": "generated file",
    "migration": "migration",
    "docs": "doc",
    "translation": "translation file",
    "tests": "test file",
}
_QUOTED_IN_ALL, _QUOTED_IN_A_PART, _FILES_IN_ALL, _FEWEST_FILES = 36, 12, 18, 3
_ASIDES_SHOWN, _HOLDERS_SHOWN, _FOLDERS_SHOWN, _FOLDER_DEPTH = 3, 6, 4, 3


def by_file(places: Iterable[tuple[str, int]]) -> Lines:
    lines: Lines = {}
    for path, line in dict.fromkeys(places):
        lines.setdefault(path, []).append(line)
    return lines


def size_of(lines: Lines, noun: str = "line") -> str:
    return f"{counted(sum(map(len, lines.values())), noun)} in {counted(len(lines), 'file')}"


def aside_of(path: str, codebase: Codebase) -> str:
    """Which of `ASIDES` a file is. Empty for one that a change is made in."""
    role, layer = role_of(path), layer_of(path)
    if layer in ("tests", "docs"):
        return layer
    if is_translation(path):
        return "translation"
    if codebase.is_migration(path):
        return "migration"
    if role == "generated" or codebase.facts(path).generated or says_generated(codebase.lines(path)):
        return "generated"
    return "samples" if is_sample(path) else ""


def split(lines: Lines, codebase: Codebase) -> tuple[Lines, dict[str, Lines]]:
    """The files that a change is made in, and the others by their kind."""
    kinds = {path: aside_of(path, codebase) for path in lines}
    parts = {kind: {path: own for path, own in lines.items() if kinds[path] == kind} for kind in ("", *ASIDES)}
    return parts.pop(""), {kind: part for kind, part in parts.items() if part}


def evidence_of(lines: Lines, codebase: Codebase) -> list[Evidence]:
    cited = (codebase.evidence(path, line) for path, own in lines.items() for line in own)
    return [place for place in cited if place.quote.strip()]


def holders_of(lines: Lines, codebase: Codebase, most: int = _HOLDERS_SHOWN) -> str:
    """Such as "in `save` and `Order.total`", or nothing."""
    symbols = (codebase.outline(path).symbol_at(line) for path, own in lines.items() for line in own)
    names = listed((code(symbol.qualified) for symbol in symbols if symbol and symbol.kind != "constant"), most)
    return f"in {names}" if names else ""


def folders_of(paths: Iterable[str]) -> str:
    folders = Counter("/".join(posixpath.dirname(path).split("/")[:_FOLDER_DEPTH]) or "." for path in paths)
    if len(folders) == 1:
        return code(f"{next(iter(folders))}/")
    return listed((f"{code(folder + '/')} ({count})" for folder, count in folders.most_common()), _FOLDERS_SHOWN)


def file_claims(heading: str, lines: Lines, codebase: Codebase, most: int, *, quotes: bool = False) -> Iterator[Claim]:
    """With `quotes`, a few lines are shown as they are. Otherwise the first files get a claim each."""
    if quotes and 0 < sum(map(len, lines.values())) <= _QUOTED_IN_A_PART:
        size = size_of(lines) if len(lines) > 1 else counted(sum(map(len, lines.values())), "line")
        text = ", ".join(filter(None, (size, holders_of(lines, codebase))))
        yield Claim(heading=heading, text=text, evidence=evidence_of(lines, codebase), form="quotes")
        return
    paths = list(lines)
    form = "quotes" if quotes and sum(map(len, lines.values())) <= _QUOTED_IN_ALL else "places"
    shown = paths if len(paths) <= most + 1 else paths[:most]
    for path in shown:
        own = {path: lines[path]}
        text = " ".join(filter(None, (counted(len(lines[path]), "line"), holders_of(own, codebase, 3))))
        yield Claim(heading=heading, text=text, evidence=evidence_of(own, codebase), form=form)
    if rest := {path: lines[path][:1] for path in paths[len(shown) :]}:
        text = f"{counted(len(rest), 'more file')}, in {folders_of(rest)}:"
        yield Claim(heading=heading, text=text, evidence=evidence_of(rest, codebase))


def by_layer(lines: Lines) -> dict[str, Lines]:
    layers = {layer: {path: own for path, own in lines.items() if layer_of(path) == layer} for layer in LAYERS}
    return {layer: part for layer, part in layers.items() if part}


def layer_claims(lines: Lines, codebase: Codebase) -> Iterator[Claim]:
    """Each layer gets its share of the room. Within one, the files stay in their order."""
    quotes = sum(map(len, lines.values())) <= _QUOTED_IN_ALL
    for layer, part in by_layer(lines).items():
        room = max(_FEWEST_FILES, _FILES_IN_ALL * len(part) // len(lines))
        yield from file_claims(layer[0].upper() + layer[1:], part, codebase, room, quotes=quotes)


def aside_claims(asides: dict[str, Lines], codebase: Codebase) -> Iterator[Claim]:
    for kind, lines in asides.items():
        # The last migration says what the column is now, and all tests have to be run.
        paths = sorted(lines, reverse=True) if kind == "migration" else sorted(lines, key=lambda p: -len(lines[p]))
        shown = paths if kind == "tests" else paths[:_ASIDES_SHOWN]
        text = counted(len(lines), ASIDES[kind]) + (":" if len(shown) == len(paths) else ", such as")
        first_lines = {path: lines[path][:1] for path in shown}
        yield Claim(heading="Also in", text=text, evidence=evidence_of(first_lines, codebase))


def asides_counted(asides: dict[str, Lines]) -> str:
    return listed((counted(len(lines), ASIDES[kind]) for kind, lines in asides.items()), len(ASIDES))

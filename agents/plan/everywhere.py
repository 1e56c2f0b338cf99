"""The plan for a renaming or a removal: every line that has the name."""

import re
from collections.abc import Iterator
from itertools import groupby

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.layers import LAYERS, layer_of
from ...codebase.files.roles import is_changelog, role_of
from ...codebase.libraries.migrations import is_migration
from ...codebase.search.lookup import definitions
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.focus.way import Site, Way
from ..core.results import Answer, Step
from .draft import Draft, holders_of, inside, migration, places_at

_IMPORTING = re.compile(r"\b(import|require)\b")
# With more source files than this, a step covers a layer and not a file.
_FILE_BY_FILE = 8
_FILES_IN_A_STEP, _STEPS_FOR_A_LAYER = 7, 3
_EXCERPT_LINES = 5


def without_feature(way: Way, codebase: Codebase) -> Draft:
    """What names it goes first, so that nothing is left pointing at deleted files."""
    lines = _places([site for site in way.sites if not _is_past(site.path)], codebase)
    steps = list(_by_place(f"Take {code(way.name)} out", lines, codebase))
    for action, is_test in (("Delete its own files.", False), ("Delete its tests and their fixtures.", True)):
        if own := [path for path in way.own if (role_of(path) == "test") == is_test]:
            steps.append(Step(action=action, paths=own))
    if any(is_migration(site.path) for site in way.sites):
        steps += migration(way.path, f"remove {way.name}", f"an earlier one names {code(way.name)}", codebase)
    others = f" and {counted(len(way.own) - 1, 'more file')} of its own" if len(way.own) > 1 else ""
    rest = f", and take out {_extent(lines)}" if lines else ". No other file names it"
    summary = f"Delete {code(way.path)}{others}{rest}."
    return Draft(Answer(summary=summary, certainty="sure", is_exhaustive=True), steps)


def everywhere(focus: Focus, codebase: Codebase) -> Draft | None:
    verb = focus.task.intent.title()
    if not focus.named:
        return _by_spelling(verb, focus, codebase)
    steps, sure = list[Step](), list[Evidence]()
    done = {(path, symbol.line) for path, symbol in focus.named}
    for path, symbol in focus.named:
        place = codebase.evidence(path, symbol.line)
        steps.append(Step(action=f"{verb} {code(symbol.qualified)}.", paths=[path], evidence=[place]))
        sure += [at for at in _lines_using(path, symbol, focus, codebase) if (at.path, at.line) not in done]
        done.update((at.path, at.line) for at in sure)
    steps += _by_place("Update its use", sure, codebase)
    path, symbol = focus.named[0]
    holders = codebase.holding(symbol.name)
    spelled = _places(focus.spelled.get(symbol.name, []), codebase)
    others = dict.fromkeys([*_spelling(symbol.name, holders, codebase), *spelled])
    doubtful = [at for at in others if (at.path, at.line) not in done and not _is_past(at.path)]
    for is_code, where in ((True, ""), (False, " in tests and docs")):
        if lines := [at for at in doubtful if (role_of(at.path) not in ("test", "docs")) == is_code]:
            action = (
                f"Go through {counted(len(lines), 'other line')}{where} where {code(symbol.name)} may mean the same."
            )
            steps.append(_step(action, lines))
    if any(map(is_migration, [*holders, *(at.path for at in spelled)])):
        steps += migration(path, f"{verb} {symbol.name}", f"an earlier one names {code(symbol.name)}", codebase)
    uses = f", and update {_extent(sure)}." if sure else ". Nothing is known to use it."
    more = f" {counted(len(doubtful), 'other line')} may mean it too." if doubtful else ""
    namesakes = [found for found in definitions(codebase, symbol.name) if role_of(found.path) == "source"]
    is_clear = len(namesakes) == 1 or (
        len(focus.named) == 1 and symbol.parent in focus.task.subject.replace(".", " ").split()
    )
    answer = Answer(
        summary=f"{verb} {code(symbol.qualified)} in {code(path)}{uses}{more}",
        certainty="sure" if is_clear else "likely",
        excerpts=[excerpt(path, symbol.line, codebase, _EXCERPT_LINES)],
        advice="" if is_clear else "Several things have that name. Name its class to mean one.",
        is_exhaustive=True,
    )
    return Draft(answer, steps)


def _by_spelling(verb: str, focus: Focus, codebase: Codebase) -> Draft | None:
    """An option, a variable of the environment or a key has no definition that the resolver knows."""
    for name, sites in focus.spelled.items():
        lines = _places([site for site in sites if not _is_past(site.path)], codebase)
        if not lines:
            continue
        first = min(lines, key=lambda place: (role_of(place.path) != "source", name not in place.quote))
        steps = list(
            _by_place(
                "Rename it" if verb == "Rename" else "Take it out",
                sorted(lines, key=lambda place: place.path != first.path),
                codebase,
            )
        )
        if any(is_migration(site.path) for site in sites):
            steps += migration(first.path, f"{verb} {name}", f"an earlier one names {code(name)}", codebase)
        answer = Answer(
            summary=f"{verb} {code(name)} in {code(first.path)}. Under all its spellings it has {_extent(lines)}.",
            certainty="likely",
            excerpts=[excerpt(first.path, first.line, codebase, _EXCERPT_LINES)],
            is_exhaustive=True,
        )
        return Draft(answer, steps)
    return None


def _by_place(action: str, lines: list[Evidence], codebase: Codebase) -> Iterator[Step]:
    files = list(dict.fromkeys(place.path for place in lines))
    sources = [path for path in files if role_of(path) == "source"]
    for path in sources if len(sources) <= _FILE_BY_FILE else []:
        own = [place for place in lines if place.path == path]
        yield _step(f"{action}{inside(holders_of(path, (place.line for place in own), codebase))}.", own)
        files.remove(path)
    for layer, group in groupby(sorted(files, key=lambda path: LAYERS.index(layer_of(path))), layer_of):
        paths = list(group)
        size = max(_FILES_IN_A_STEP, -(-len(paths) // _STEPS_FOR_A_LAYER))
        for start in range(0, len(paths), size):
            yield _step(f"{action} in the {layer}.", [at for at in lines if at.path in paths[start : start + size]])


def _lines_using(path: str, symbol: Symbol, focus: Focus, codebase: Codebase) -> list[Evidence]:
    """Uses leave out imports and strings, and a new name must reach those too."""
    users = sorted(codebase.uses.users(path, symbol), key=lambda user: role_of(user.path) != "source")
    files = [file for file in dict.fromkeys([path, *(user.path for user in users)]) if not _is_past(file)]
    lines = _spelling(symbol.name, files, codebase)
    if all(definition in focus.named for definition in definitions(codebase, symbol.name)):
        return lines
    # Another symbol has the same name, so keep only the lines that resolve to this one.
    sure = {(user.path, user.use.line) for user in (*users, *codebase.uses.of(Definition(path, symbol)).sure)}
    if not symbol.parent:
        sure |= {(place.path, place.line) for place in lines if _IMPORTING.search(place.quote)}
    return [place for place in lines if (place.path, place.line) in sure]


def _is_past(path: str) -> bool:
    return is_migration(path) or is_changelog(path) or role_of(path) == "generated"


def _spelling(name: str, paths: list[str], codebase: Codebase) -> list[Evidence]:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = ((path, number, text) for path in paths for number, text in enumerate(codebase.lines(path), start=1))
    return [codebase.evidence(path, number) for path, number, text in lines if word.search(text)]


def _places(sites: list[Site], codebase: Codebase) -> list[Evidence]:
    return [place for site in sites for place in places_at(site.path, site.lines, codebase)]


def _extent(lines: list[Evidence]) -> str:
    return f"{counted(len(lines), 'line')} in {counted(len({place.path for place in lines}), 'file')}"


def _step(action: str, lines: list[Evidence]) -> Step:
    return Step(action=action, paths=list(dict.fromkeys(place.path for place in lines)), evidence=lines)

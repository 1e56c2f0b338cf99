"""The plan for a renaming or a removal: every line that has the name."""

from collections.abc import Iterator
from itertools import groupby

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.layers import LAYERS, layer_of
from ...codebase.files.roles import is_changelog, role_of
from ...codebase.search.lookup import definitions
from ...codebase.search.usages import Grade, Usage, find_usages
from ...codebase.semantic.sources import Definition
from ...config.wording import code, counted
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.focus.way import Site, Way
from ..core.results import Answer, Step
from .draft import Draft, holders_of, inside, migration, places_at

# With more source files than this, a step covers a layer and not a file.
_FILE_BY_FILE = 8
_FILES_IN_A_STEP, _STEPS_FOR_A_LAYER = 7, 3
_EXCERPT_LINES = 5


def without_feature(way: Way, codebase: Codebase) -> Draft:
    """What names it goes first, so that nothing is left pointing at deleted files."""
    lines = _places([site for site in way.sites if not _is_past(site.path, codebase)], codebase)
    steps = list(_by_place(f"Take {code(way.name)} out", lines, codebase))
    for action, is_test in (("Delete its own files.", False), ("Delete its tests and their fixtures.", True)):
        if own := [path for path in way.own if (role_of(path) == "test") == is_test]:
            steps.append(Step(action=action, paths=own))
    if any(codebase.is_migration(site.path) for site in way.sites):
        steps += migration(way.path, f"remove {way.name}", f"an earlier one names {code(way.name)}", codebase)
    others = f" and {counted(len(way.own) - 1, 'more file')} of its own" if len(way.own) > 1 else ""
    rest = f", and take out {_extent(lines)}" if lines else ". No other file names it"
    summary = f"Delete {code(way.path)}{others}{rest}."
    return Draft(Answer(summary=summary, certainty="sure", is_exhaustive=True), steps)


def everywhere(focus: Focus, codebase: Codebase) -> Draft | None:
    verb = focus.task.intent.title()
    if not focus.named:
        return _by_spelling(verb, focus, codebase)
    steps = [
        Step(action=f"{verb} {code(symbol.qualified)}.", paths=[path], evidence=[codebase.evidence(path, symbol.line)])
        for path, symbol in focus.named
    ]
    path, symbol = focus.named[0]
    usages = _usages(focus, codebase)
    sure, doubtful = _graded(usages, ("resolved", "named"), codebase), _graded(usages, ("possible",), codebase)
    steps += _by_place("Update its use", sure, codebase)
    for is_code, where in ((True, ""), (False, " in tests and docs")):
        if lines := [at for at in doubtful if (role_of(at.path) not in ("test", "docs")) == is_code]:
            action = (
                f"Go through {counted(len(lines), 'other line')}{where} where {code(symbol.name)} may mean the same."
            )
            steps.append(_step(action, lines))
    if any(codebase.is_migration(usage.path) for usage in usages if usage.grade != "namesake"):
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
        lines = _places([site for site in sites if not _is_past(site.path, codebase)], codebase)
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
        if any(codebase.is_migration(site.path) for site in sites):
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


def _usages(focus: Focus, codebase: Codebase) -> list[Usage]:
    """Less the definitions' own lines, with those of source files first."""
    found: dict[tuple[str, int], Usage] = {}
    for name in dict.fromkeys(symbol.name for _, symbol in focus.named):
        own = [Definition(path, symbol) for path, symbol in focus.named if symbol.name == name]
        found |= {(usage.path, usage.line): usage for usage in find_usages(codebase, name, definitions=own).lines}
    homes = {(path, symbol.line) for path, symbol in focus.named}
    return sorted((found[at] for at in found if at not in homes), key=lambda usage: role_of(usage.path) != "source")


def _graded(usages: list[Usage], grades: tuple[Grade, ...], codebase: Codebase) -> list[Evidence]:
    kept = (usage for usage in usages if usage.grade in grades and not _is_past(usage.path, codebase))
    return [codebase.evidence(usage.path, usage.line) for usage in kept]


def _is_past(path: str, codebase: Codebase) -> bool:
    return codebase.is_migration(path) or is_changelog(path) or role_of(path) == "generated"


def _places(sites: list[Site], codebase: Codebase) -> list[Evidence]:
    return [place for site in sites for place in places_at(site.path, site.lines, codebase)]


def _extent(lines: list[Evidence]) -> str:
    return f"{counted(len(lines), 'line')} in {counted(len({place.path for place in lines}), 'file')}"


def _step(action: str, lines: list[Evidence]) -> Step:
    return Step(action=action, paths=list(dict.fromkeys(place.path for place in lines)), evidence=lines)

"""Letting the leading specialists decide where to look."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ....codebase.codebase import Codebase
from ....codebase.files.roles import role_of
from ....codebase.search.matches import File, Match, search
from ....codebase.search.query import Query, parse_query
from ....routing.specialists.areas import Area


def steered(text: str, areas: Sequence[Area]) -> Query:
    homes = [area.elsewhere for area in areas if area.elsewhere]

    def bias(path: str) -> float:
        is_home = role_of(path) != "source" or any(area.elsewhere and area.holds(path) for area in areas)
        return 1.0 if is_home else max(homes)

    return replace(parse_query(text), bias=bias if homes else None)


def also_seen(text: str, areas: Sequence[Area], found: list[Match], codebase: Codebase) -> Iterator[Match]:
    """For each kind of file that a leader looks at, and that is not among those found, the one nearest the task."""
    for area in areas:
        if area.elsewhere or any(area.holds(match.path) for match in found):
            continue
        held = {path for path in codebase.files if area.holds(path) and role_of(path) != "generated"}
        query = replace(parse_query(text), bias=partial(_only, held))
        why = f"where {area.specialist} looks"
        best = [match for match in search(codebase, query, 1) if match.path in held] if held else []
        for match in best:
            yield replace(
                match, score=0.0, file=match.file.model_copy(update={"reason": f"{why}; {match.file.reason}"})
            )
        # A migration need not share a word with the task to show how the next one is written.
        migrations = sorted(path for path in held if role_of(path) == "migration" and codebase.text(path).strip())
        if migrations and not best:
            yield Match(File(path=migrations[-1], reason=why, symbols=[]), 0.0, (), ())


def _only(held: set[str], path: str) -> float:
    return 1.0 if path in held else 0.001

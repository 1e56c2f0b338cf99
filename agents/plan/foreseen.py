"""The plan for a change that has no sibling. Only what the request spells is an edit, and the rest is reading."""

import re
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...codebase.search.forecast import Forecast
from ...codebase.search.matches import Match, explain
from ...codebase.search.ranking import Ranking
from ...codebase.search.signals.scale import PRODUCT
from ...config.wording import code, counted, listed
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.results import Answer, Step, paths_of
from . import changes, history
from .companions import companions
from .draft import Draft, holders_of, inside, migration, names_of, places_at

_MOST_EDITS, _CORE_FILES = 8, 4
# A file gets a step of its own with this share of the best one's chance.
_CORE_SHARE = 0.15
_OF_THE_SCHEMA = re.compile(
    r"(?i)\b(columns?|null(able)?|migration|(database|db|new) (table|index)|unique constraint)\b"
)


def foreseen(focus: Focus, ranking: Ranking, forecast: Forecast, codebase: Codebase) -> Draft | None:
    edits = [*_named(focus, codebase), *spelled(focus, ranking, [path for path, _ in focus.named], codebase)]
    matches = {match.path: match for match in focus.matches}
    edited = [matches.get(path) or explain(codebase, ranking, path) for path in paths_of(edits)]
    core = [match for match in _core(focus, ranking, codebase) if match.path not in paths_of(edits)]
    changed = [*edited, *core]
    if not changed:
        return None
    steps = [*edits, *changes.reading(core, edited, focus, codebase)]
    if _OF_THE_SCHEMA.search(focus.task.subject):
        steps += migration(changed[0].path, focus.task.thing, "if the schema changes", codebase)
    steps += changes.callers(changed[0], changed, focus, codebase)
    steps += companions(steps, focus, forecast, codebase)
    steps += history.closest_change(codebase.history, ranking.gathered.similar, changed[0].path)
    return Draft(_answer(edits, changed[0], focus, codebase), steps)


def spelled(focus: Focus, ranking: Ranking, planned: list[str], codebase: Codebase) -> Iterator[Step]:
    """The lines with a name that the request spells and that has no definition here, such as a library's."""
    defined, done = {symbol.name for _, symbol in focus.named}, set(planned)
    found = [(name, site) for name, sites in focus.spelled.items() if name not in defined for site in sites]
    for name, site in sorted(found, key=lambda pair: -ranking.scores.get(pair[1].path, 0.0)):
        if _is_product(site.path, codebase) and site.path not in done and len(done) < _MOST_EDITS:
            done.add(site.path)
            action = f"Look at {code(name)}{inside(holders_of(site.path, site.lines, codebase))}."
            yield Step(action=action, paths=[site.path], evidence=places_at(site.path, site.lines, codebase))


def _named(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    for path, symbol in focus.named:
        evidence = places_at(path, [symbol.line], codebase)
        yield Step(action=f"Change {code(symbol.qualified)}.", paths=[path], evidence=evidence)


def _core(focus: Focus, ranking: Ranking, codebase: Codebase) -> list[Match]:
    ranked = [match for match in focus.matches if match.score]
    order = [match for match in ranked if _is_product(match.path, codebase)]
    # A task about tests or docs is no reason to change the code that they describe.
    if ranked and (role_of(ranked[0].path) in ranking.gathered.query.roles or not order):
        order = [match for match in ranked if role_of(match.path) == role_of(ranked[0].path)]
    return [match for match in order[:_CORE_FILES] if match.score >= _CORE_SHARE * order[0].score]


def _is_product(path: str, codebase: Codebase) -> bool:
    return role_of(path) in PRODUCT and not codebase.is_migration(path)


def _answer(edits: list[Step], first: Match, focus: Focus, codebase: Codebase) -> Answer:
    lines = [place.line for place in (edits[0].evidence if edits else changes.places(first, codebase))][:1]
    excerpts = [excerpt(first.path, line, codebase) for line in lines]
    where = f"{names_of(changes.targets(first)[:1])} in {code(first.path)}".removeprefix(" in ")
    if focus.named:
        return Answer(summary=f"Start at {where}, which the request names.", certainty="likely", excerpts=excerpts)
    if edits:
        others = f" and {counted(len(edits) - 1, 'more file')}" if len(edits) > 1 else ""
        summary = f"The code has {listed(map(code, focus.spelled))} in {code(first.path)}{others}."
        return Answer(summary=summary, certainty="likely", excerpts=excerpts)
    return Answer(
        summary=f"Going by the request's words, the best guess is {where}.",
        certainty="guess",
        excerpts=excerpts,
        advice='Name a function or a file, or something that it should be "like".',
    )

"""From search and the forecast to steps. Only what the request spells is an edit, and the rest is reading."""

import re
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...codebase.libraries.migrations import is_migration
from ...codebase.search.matches import Match, explain
from ...codebase.search.ranking import Ranking
from ...codebase.search.signals.scale import PRODUCT
from ...config.wording import code, counted, listed
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.results import Answer, Step, paths_of
from . import changes, companions, history, testing
from .companions import Tie
from .draft import Draft, holders_of, inside, migration, names_of, places_at
from .forecast import forecast

_PATHS, _CORE_FILES, _TESTS = 10, 4, 4
# Chances of being changed.
_LIKELY, _PLAUSIBLE, _POSSIBLE = 0.2, 0.08, 0.02
# One of search's files gets a step of its own with this share of the best one's chance.
_CORE_SHARE = 0.06
# In the best file, more functions than usual are worth a look.
_SYMBOL_SHARE = 0.1
_OF_THE_SCHEMA = re.compile(
    r"(?i)\b(columns?|null(able)?|migration|(database|db|new) (table|index)|unique constraint)\b"
)


class Foreseen:
    def __init__(self, focus: Focus, ranking: Ranking, codebase: Codebase) -> None:
        self._focus, self._ranking, self._codebase = focus, ranking, codebase
        self._found = forecast(ranking, focus.graph, codebase)
        self._chances = self._found.chances()

    def draft(self) -> Draft:
        """For a change that has no sibling."""
        focus, codebase = self._focus, self._codebase
        edits = [*self._named(), *self._spelled([path for path, _ in focus.named])]
        core = self._core(paths_of(edits))
        changed = [*(self._match(path) for path in paths_of(edits)), *core]
        steps = [*edits, *changes.reading(core, changed[: len(paths_of(edits))], focus, codebase)]
        if _OF_THE_SCHEMA.search(focus.task.subject):
            steps += migration(changed[0].path, focus.task.thing, "if the schema changes", codebase)
        steps += changes.callers(changed[:1], changed, focus, codebase)
        steps += self.companions(steps, changed)
        steps += history.closest_change(codebase.history, self._ranking.gathered.similar, changed[0].path)
        return Draft(self._answer(edits, changed), steps)

    def effects(self, planned: list[Step]) -> list[Step]:
        """After a sibling's way: where the new thing may take effect."""
        steps = list(self._spelled(paths_of(planned)))
        core = self._core(paths_of([*planned, *steps]))
        return [*steps, *changes.effects(core, self._codebase)]

    def companions(self, planned: list[Step], changed: list[Match] | None = None) -> list[Step]:
        """The forecast's other files, grouped by their tie to those that are planned, and then the tests."""
        chances, codebase, paths = self._chances, self._codebase, paths_of(planned)
        # Beside a sibling's way, only a likely file is worth a step.
        has_way = self._focus.way is not None
        least = _LIKELY if has_way else _POSSIBLE
        changed = changed or [self._match(path) for path in paths[:_CORE_FILES]]
        core, ties = [match.path for match in changed], dict[str, Tie]()
        tests = [path for path in paths if role_of(path) == "test"]
        for path, chance in chances.items():
            if len({*paths, *ties, *tests}) >= _PATHS and chance < 2 * _LIKELY:
                break
            if path in paths or chance < _POSSIBLE:
                continue
            if role_of(path) != "test":
                tie = companions.tie_of(path, changed, self._found, self._ranking, codebase)
                is_reading = has_way and tie in ("words", "history") and role_of(path) in PRODUCT
                if chance >= least and not is_reading and _is_worth_naming(path, chance, tie):
                    ties[path] = tie
            elif (len(tests) < _TESTS and role_of(core[0]) in PRODUCT) or chance >= _LIKELY:
                tests.append(path)
        steps = list(companions.following(ties, core, self._ranking, codebase))
        links = self._found.links
        lines = {path: next((link.line for link in links.get(path, ()) if link.source == path), 0) for path in tests}
        likely = {path: codebase.evidence(path, line) if line else None for path, line in lines.items()}
        if likely or role_of(core[0]) in PRODUCT:
            steps += testing.tests(
                self._focus, [*planned, *steps], {} if self._focus.way and self._focus.tests else likely, codebase
            )
        return steps

    def _named(self) -> Iterator[Step]:
        for path, symbol in self._focus.named:
            evidence = places_at(path, [symbol.line], self._codebase)
            yield Step(action=f"Change {code(symbol.qualified)}.", paths=[path], evidence=evidence)

    def _spelled(self, planned: list[str]) -> Iterator[Step]:
        """The lines with a name that the request spells and that has no definition here, such as a library's."""
        scores, defined = self._ranking.scores, {symbol.name for _, symbol in self._focus.named}
        found = [(name, site) for name, sites in self._focus.spelled.items() if name not in defined for site in sites]
        done = set(planned)
        for name, site in sorted(found, key=lambda pair: -scores.get(pair[1].path, 0.0)):
            if (
                role_of(site.path) in PRODUCT
                and not is_migration(site.path)
                and site.path not in done
                and len(done) < _PATHS - 2
            ):
                done.add(site.path)
                action = f"Look at {code(name)}{inside(holders_of(site.path, site.lines, self._codebase))}."
                yield Step(action=action, paths=[site.path], evidence=places_at(site.path, site.lines, self._codebase))

    def _core(self, planned: list[str]) -> list[Match]:
        """Search's best files, less those that have a step."""
        scores, roles = self._ranking.scores, self._ranking.gathered.query.roles
        order = [path for path in scores if role_of(path) in PRODUCT and not is_migration(path)]
        # A task about tests or docs is no reason to change the code that they describe.
        for path in [path for path in list(scores)[:1] if role_of(path) in roles or not order]:
            order = [other for other in scores if role_of(other) == role_of(path)]
        order = [path for path in order[: 2 * _CORE_FILES] if not self._codebase.facts(path).generated] or order
        close = [path for path in order[:_CORE_FILES] if scores[path] >= _CORE_SHARE * scores[order[0]]]
        matches = [explain(self._codebase, self._ranking, path, _SYMBOL_SHARE) for path in close[:1]]
        return [match for match in (*matches, *map(self._match, close[1:])) if match.path not in planned]

    def _match(self, path: str) -> Match:
        named = (match for match in self._focus.matches if match.path == path and match.symbols)
        return next(named, None) or explain(self._codebase, self._ranking, path)

    def _answer(self, edits: list[Step], changed: list[Match]) -> Answer:
        focus, codebase, first = self._focus, self._codebase, changed[0]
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
            summary=f"Going by the request's words, the change most likely belongs in {where}.",
            certainty="guess",
            excerpts=excerpts,
            advice='Name a function or a file, or something that it should be "like".',
        )


def _is_worth_naming(path: str, chance: float, tie: Tie) -> bool:
    """Lock files change with everything now and then."""
    if role_of(path) in ("generated", "other"):
        return chance >= 2 * _LIKELY
    return chance >= _PLAUSIBLE or (role_of(path) in PRODUCT and tie != "history")

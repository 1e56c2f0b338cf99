"""From the forecast to steps. The likeliest files get one each, and the others are grouped by their tie to those."""

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...codebase.search.matches import Match, explain
from ...codebase.search.ranking import Ranking
from ...codebase.search.signals.scale import PRODUCT
from ..core.focus import Focus
from ..core.results import Step, paths_of
from . import changes, companions, history, precedents, testing
from .companions import Tie
from .forecast import Forecast

_PATHS, _CORE_FILES, _TESTS = 10, 4, 4
# Chances of being changed.
LIKELY, _PLAUSIBLE, _POSSIBLE = 0.2, 0.1, 0.02
# A file that is linked to the first, or nearly ties with it, gets a step of its own with this share of its chance.
_CORE_SHARE = 0.4


def steps_from(found: Forecast, ranking: Ranking, focus: Focus, codebase: Codebase) -> list[Step]:
    chances = found.chances()
    changed = _core(chances, ranking, focus, codebase)
    core = [match.path for match in changed]
    ties: dict[str, Tie] = {}
    tests = [path for path in core if role_of(path) == "test"]
    for path in chances:
        if path in core or chances[path] < _POSSIBLE:
            continue
        if len({*core, *ties, *tests}) >= _PATHS:
            break
        if role_of(path) == "test":
            has_room = len(tests) < _TESTS and role_of(core[0]) in PRODUCT
            if has_room or chances[path] >= LIKELY:
                tests.append(path)
        elif _is_worth_naming(path, chances[path], tie := companions.tie_of(path, changed, found, ranking, codebase)):
            ties[path] = tie
    steps = list(changes.in_order(changed, focus, codebase))
    if focus.task.intent != "review":
        steps[:0] = history.closest_change(codebase.history, ranking.gathered.similar, core[0])
        migrations = [match.path for match in focus.besides if role_of(match.path) == "migration"]
        if migrations and not any(role_of(path) == "migration" for path in (*core, *ties)):
            name = focus.task.thing or "change"
            steps += precedents.migration(migrations[0], name, "if the schema changes", codebase)
        steps += companions.following(ties, core, ranking, codebase)
    lines = {path: next((link.line for link in found.links.get(path, ()) if link.source == path), 0) for path in tests}
    likely = {path: codebase.evidence(path, line) if line else None for path, line in lines.items()}
    if likely or role_of(core[0]) in PRODUCT:
        steps += testing.tests(focus, steps, likely, codebase)
    return [*steps, *changes.callers(changed, paths_of(steps), focus, codebase)]


def _core(chances: dict[str, float], ranking: Ranking, focus: Focus, codebase: Codebase) -> list[Match]:
    matches = {match.path: match for match in focus.matches}
    first = list(dict.fromkeys(path for path, _ in focus.named)) or [focus.matches[0].path]
    first = [path for path in list(ranking.scores)[:1] if role_of(path) in ranking.gathered.query.roles] or first
    core = [matches.get(path) or explain(codebase, ranking, path) for path in first]
    # A task about tests or docs is no reason to change the code that they describe.
    kinds = PRODUCT if role_of(first[0]) in PRODUCT else (role_of(first[0]),)
    least = max(LIKELY, _CORE_SHARE * chances.get(first[0], 0.0))
    for path in chances:
        if path not in matches or path in first or chances[path] < least:
            continue
        pairs = [pair for match in core for pair in ((match, matches[path]), (matches[path], match))]
        is_linked = any(changes.links_between(source, [target], focus) for source, target in pairs)
        is_close = is_linked or path in focus.by_words or path in ranking.gathered.mentions.frames
        if len(core) < _CORE_FILES and role_of(path) in kinds and is_close:
            core.append(matches[path])
    return core


def _is_worth_naming(path: str, chance: float, tie: Tie) -> bool:
    """Lock files change with everything now and then."""
    if role_of(path) == "generated":
        return chance >= 2 * LIKELY
    return tie != "history" or chance >= _PLAUSIBLE

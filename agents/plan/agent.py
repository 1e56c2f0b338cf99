"""Choosing and ordering the steps. A step with nothing in the repository behind it is left out."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.ranking import Ranking
from ...codebase.roles import role_of
from ...codebase.search import explain
from ..focus import Focus
from ..request import Request
from ..results import WHERE, Position, Report, Stance, Step
from ..wording import counted
from . import changes, companions, history, precedents, routes, testing
from .forecast import Forecast, forecast

_PATHS, _CORE_FILES = 10, 4
# Chances of being changed.
_LIKELY, _POSSIBLE = 0.2, 0.02
# A file that is linked to the first, or nearly ties with it, gets a step of its own with this share of its chance.
_CORE_SHARE = 0.4
_BESIDE_CODE = ("docs", "config")
# Less than this is a coincidence, and Plan abstains.
_MIN_COMMITS = 3
_MIN_USERS = 2


def plan(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    if focus.missing or focus.ranking is None:
        return Report()
    found = forecast(focus.ranking, focus.graph, codebase)
    chances = found.chances()
    if steps := _from_structure(focus, codebase):
        if focus.task.intent != "review":
            # Structure shows what belongs together more exactly than history does, but knows no changelog.
            extras = [p for p in chances if chances[p] >= _LIKELY and role_of(p) in _BESIDE_CODE]
            steps += companions.documentation(request, _paths(steps), codebase)
            steps += companions.usual([p for p in extras if p not in _paths(steps)], _paths(steps)[:1], codebase)
        steps += testing.tests(focus, steps, {}, codebase)
    elif focus.matches:
        steps = _from_forecast(focus, focus.ranking, found, chances, codebase)
    return Report(plan=steps, stances=list(_where(request, codebase)))


def _from_structure(focus: Focus, codebase: Codebase) -> list[Step]:
    if focus.feature:
        return list(precedents.copy_feature(focus, focus.feature, codebase))
    if focus.new_field:
        return list(precedents.add_field(focus, focus.new_field, codebase))
    if focus.endpoints:
        return list(routes.cover_routes(focus, codebase))
    return list(changes.everywhere(focus, codebase)) if focus.task.intent in ("rename", "remove") else []


def _from_forecast(
    focus: Focus, ranking: Ranking, found: Forecast, chances: dict[str, float], codebase: Codebase
) -> list[Step]:
    """The likeliest files get a step each. The others are grouped by what ties them to those."""
    matches = {match.path: match for match in focus.matches}
    first = list(dict.fromkeys(path for path, _ in focus.named)) or [focus.matches[0].path]
    paths = list(dict.fromkeys([*first, *(path for path in chances if chances[path] >= _POSSIBLE)]))[:_PATHS]
    least = max(_LIKELY, _CORE_SHARE * chances.get(first[0], 0.0))
    changed = [matches.get(path) or explain(codebase, ranking, path) for path in first]
    for match in (matches[p] for p in paths if p in matches and p not in first and chances.get(p, 0.0) >= least):
        is_linked = changes.links_between(match, changed, focus) or any(
            changes.links_between(each, [match], focus) for each in changed
        )
        if len(changed) < _CORE_FILES and role_of(match.path) != "test" and (is_linked or match.path in focus.by_words):
            changed.append(match)
    core = [match.path for match in changed]
    tests = [path for path in paths if role_of(path) == "test" and path not in core]
    rest = [path for path in paths if path not in core and path not in tests]
    is_review = focus.task.intent == "review"
    steps = [] if is_review else list(history.closest_change(codebase.history, ranking.gathered.similar, core[0]))
    steps += changes.in_order(changed, focus, codebase)
    if not is_review:
        for match in [each for each in focus.besides if role_of(each.path) == "migration"][:1]:
            if not any(role_of(path) == "migration" for path in paths):
                name = focus.task.thing or "change"
                steps += precedents.migration(match.path, name, "if the schema changes", codebase)
        steps += companions.following(rest, changed, found, ranking, codebase)
    ties = {path: link if (link := found.links.get(path)) and link.source == path else None for path in tests}
    likely = {path: link and codebase.evidence(path, link.line) for path, link in ties.items()}
    own = dict.fromkeys(path for path in core if role_of(path) == "test")
    steps += testing.tests(focus, steps, own | likely, codebase)
    return [*steps, *changes.callers(changed, _paths(steps), focus, codebase)]


def _paths(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(path for step in steps for path in step.paths))


def _where(request: Request, codebase: Codebase) -> Iterator[Stance]:
    """Back the files that similar commits changed or, without such commits, the file that the others build on."""
    focus = request.focus
    evidence = {match.path: match.file.evidence for match in focus.sources if match.file.evidence}
    similar = history.similar_commits(codebase, focus.task.subject + " " + focus.task.model)
    touched = {path: [commit for commit in similar if path in commit.paths] for path in evidence}
    most = max(map(len, touched.values()), default=0)
    if most >= _MIN_COMMITS:
        backed = sorted((path for path in touched if len(touched[path]) > most / 2), key=lambda p: -len(touched[p]))
        positions = [
            Position(
                agent="plan",
                choice=path,
                evidence=[evidence[path]],
                reason=f"changed by {len(touched[path])} of {len(similar)} similar commits, "
                f"such as {touched[path][0].id}",
            )
            for path in backed[:3]
        ]
        yield Stance(topic=WHERE, basis="history", positions=positions)
    else:
        yield from _hub(focus, codebase)


def _hub(focus: Focus, codebase: Codebase) -> Iterator[Stance]:
    among = {match.path for match in focus.sources}
    positions: list[tuple[int, Position]] = []
    for match in focus.sources[:5]:
        functions = [symbol for symbol in match.symbols if symbol.kind in ("function", "method")]
        users = [user for symbol in functions for user in focus.references.users(match.path, symbol)]
        users = [user for user in users if user.path in among - {match.path} and role_of(user.path) == "source"]
        if (count := len({user.path for user in users})) >= _MIN_USERS:
            evidence = [codebase.evidence(user.path, user.use.line) for user in users[:2]]
            reason = f"used by {counted(count, 'other file')} of the task"
            positions.append((count, Position(agent="plan", choice=match.path, evidence=evidence, reason=reason)))
    if positions:
        yield Stance(
            topic=WHERE, basis="references", positions=[p for _, p in sorted(positions, key=lambda e: -e[0])[:3]]
        )

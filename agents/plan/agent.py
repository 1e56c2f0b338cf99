"""Choosing and ordering the steps. A step with nothing in the repository behind it is left out."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...config.wording import counted
from ..core.focus import Focus
from ..core.request import Request
from ..core.results import WHERE, Position, Report, Stance, Step, paths_of
from . import changes, companions, foreseen, history, precedents, routes, testing
from .forecast import Forecast, forecast

_QUESTIONS = ("explain", "impact", "inventory", "assess", "locate")
_BESIDE_CODE = ("docs", "config")
# Less than this is a coincidence, and Plan abstains.
_MIN_COMMITS = 3
_MIN_USERS = 2


def plan(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    if focus.missing or focus.ranking is None or focus.kind in _QUESTIONS:
        return Report()
    found = forecast(focus.ranking, focus.graph, codebase)
    steps = _from_structure(focus, codebase)
    if not steps and focus.matches and not focus.undefined:
        steps = foreseen.steps_from(found, focus.ranking, focus, codebase)
    elif steps and not (focus.feature and focus.feature.already):
        steps = _completed(steps, found, request, codebase)
    return Report(plan=steps, stances=list(_where(request, codebase)))


def _from_structure(focus: Focus, codebase: Codebase) -> list[Step]:
    if focus.feature and focus.task.intent == "remove":
        return list(precedents.remove_feature(focus.feature, codebase))
    if focus.feature:
        return list(precedents.copy_feature(focus, focus.feature, codebase))
    if focus.new_field:
        return list(precedents.add_field(focus, focus.new_field, codebase))
    if focus.endpoints:
        return list(routes.cover_routes(focus, codebase))
    return list(changes.everywhere(focus, codebase)) if focus.task.intent in ("rename", "remove") else []


def _completed(steps: list[Step], found: Forecast, request: Request, codebase: Codebase) -> list[Step]:
    focus, steps = request.focus, list(steps)
    if focus.task.intent != "review":
        steps += companions.documentation(request, paths_of(steps), codebase)
        # The steps from structure cover the code. Take only docs and configuration, such as a changelog, from history.
        likely = [path for path, chance in found.chances().items() if chance >= foreseen.LIKELY]
        extras = [path for path in likely if role_of(path) in _BESIDE_CODE and path not in paths_of(steps)]
        steps += companions.usual(extras, paths_of(steps)[:1], codebase)
    # A removed feature's tests go with it.
    if not (focus.feature and focus.task.intent == "remove"):
        steps += testing.tests(focus, steps, {}, codebase)
    return steps


def _where(request: Request, codebase: Codebase) -> Iterator[Stance]:
    """Back the files that similar commits changed or, without such commits, the file that the others build on."""
    focus = request.focus
    evidence = {match.path: match.file.evidence for match in focus.sources if match.file.evidence}
    similar = history.similar_commits(codebase, focus.task.subject + " " + focus.task.model)
    touched = {path: [commit for commit in similar if path in commit.paths] for path in evidence}
    most = max(map(len, touched.values()), default=0)
    if most >= _MIN_COMMITS:
        backed = sorted(
            (path for path in touched if len(touched[path]) > most / 2), key=lambda path: -len(touched[path])
        )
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
        users = [user for symbol in functions for user in codebase.uses.users(match.path, symbol)]
        users = [user for user in users if user.path in among - {match.path} and role_of(user.path) == "source"]
        if (count := len({user.path for user in users})) >= _MIN_USERS:
            evidence = [codebase.evidence(user.path, user.use.line) for user in users[:2]]
            reason = f"used by {counted(count, 'other file')} of the task"
            positions.append((count, Position(agent="plan", choice=match.path, evidence=evidence, reason=reason)))
    if positions:
        yield Stance(
            topic=WHERE,
            basis="references",
            positions=[position for _, position in sorted(positions, key=lambda pair: -pair[0])[:3]],
        )

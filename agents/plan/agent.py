"""Choosing and ordering the steps. A step with nothing in the repository behind it is left out."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.roles import role_of
from ..focus import Focus
from ..request import Request
from ..results import WHERE, Position, Report, Stance, Step
from ..wording import counted
from . import changes, companions, history, precedents, routes

# Less than this is a coincidence, and Plan abstains.
_MIN_COMMITS = 3
_MIN_USERS = 2


def plan(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    if focus.missing:
        return Report()
    if focus.feature:
        steps = list(precedents.copy_feature(focus, focus.feature, codebase))
    elif focus.new_field:
        steps = list(precedents.add_field(focus, focus.new_field, codebase))
    elif focus.endpoints:
        steps = list(routes.cover_routes(focus, codebase))
    else:
        steps = list(changes.named_symbols(focus, codebase)) or list(changes.matched_code(focus, codebase))
        if steps and focus.task.intent != "review" and not any(role_of(path) == "migration" for path in _paths(steps)):
            for match in [each for each in focus.matches if role_of(each.path) == "migration" and focus.besides][:1]:
                steps += precedents.migration(
                    match.path, focus.task.thing or "change", "if the schema changes", codebase
                )
    if steps and focus.task.intent != "review":
        # A precedent already shows what belongs together, and more exactly than history does.
        if not (focus.endpoints or focus.sites):
            steps += companions.from_history(steps[0].paths[0], _paths(steps), codebase)
        steps += companions.documentation(request, _paths(steps), codebase)
    steps += companions.tests(focus, steps, codebase) if steps else []
    return Report(plan=steps, stances=list(_where(request, codebase)))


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

"""Choosing and ordering the steps. A step with nothing in the repository behind it is left out."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.search.forecast import forecast
from ...config.wording import counted
from ..core.focus import Focus
from ..core.request import Request
from ..core.results import WHERE, Position, Report, Stance, paths_of
from . import history, testing
from .companions import companions
from .draft import Draft
from .everywhere import everywhere, without_feature
from .following import Following
from .foreseen import foreseen, spelled
from .moving import moved
from .routes import cover_routes
from .upgrading import upgrade

# A request with more words than this wants something besides.
_ONLY_A_RENAMING = 10
# Less than this is a coincidence, and Plan abstains.
_MIN_COMMITS = 3
_MIN_USERS = 2


def plan(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    if focus.kind == "upgrade":
        return Report(plan=upgrade(focus, codebase))
    if focus.kind == "diagnose":
        return Report(plan=list(testing.tests(focus, [], {}, codebase)))
    draft = _draft(focus, codebase) if focus.kind in ("change", "other") else None
    if draft is None:
        return Report()
    return Report(answer=draft.answer, plan=draft.steps, stances=list(_where(request, codebase)))


def _draft(focus: Focus, codebase: Codebase) -> Draft | None:
    ranking, intent = focus.ranking, focus.task.intent
    if ranking is None or focus.missing or focus.undefined:
        return None
    if focus.way and intent == "remove":
        return without_feature(focus.way, codebase)
    if not focus.way and (draft := _from_names(focus, codebase)):
        is_more = intent == "rename" and len(focus.subject.terms) > _ONLY_A_RENAMING
        answer = draft.answer.model_copy(update={"is_exhaustive": False}) if is_more else draft.answer
        return Draft(answer, [*draft.steps, *testing.tests(focus, draft.steps, {}, codebase)])
    expected = focus.forecast or forecast(ranking, focus.graph, codebase)
    if not focus.way:
        return foreseen(focus, ranking, expected, codebase)
    following = Following(focus, focus.way, ranking, codebase)
    answer, steps = following.draft()
    # Beside a new provider, search only finds the other providers.
    if focus.way.new_name and any(step.new_paths and step.copies for step in steps):
        answer = answer.model_copy(update={"is_exhaustive": answer.certainty == "sure"})
    steps += [*spelled(focus, ranking, paths_of(steps), codebase), *following.afterwards()]
    return Draft(answer, [*steps, *companions(steps, focus, expected, codebase)])


def _from_names(focus: Focus, codebase: Codebase) -> Draft | None:
    if focus.endpoints:
        return cover_routes(focus, codebase)
    # A word of a thing to remove says where to look, and not what to take out.
    is_by_word = focus.task.intent == "remove" and all(len(words.parts(name)) == 1 for name in focus.spelled)
    if focus.task.intent in ("rename", "remove") and (focus.named or not is_by_word):
        return everywhere(focus, codebase)
    return moved(focus, codebase) if focus.task.intent == "split" else None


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
        users = [user for symbol in functions for user in codebase.uses.users_in("source", match.path, symbol)]
        users = [user for user in users if user.path in among - {match.path}]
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

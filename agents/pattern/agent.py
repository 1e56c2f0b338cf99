"""Pattern: the conventions in force, counted, each with an example to copy."""

import posixpath
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.semantic.calls import Reference
from ...config.wording import code
from ..core import approaches
from ..core.approaches import Tally
from ..core.focus import Focus
from ..core.request import Request
from ..core.results import WHERE, Convention, Position, Report, Stance
from .advice import structural
from .survey import Survey

# Habits differ between the parts of a repository, so they are counted in the nearest folder with this many uses.
ENOUGH_USES = 25
ENOUGH_USES_AFTER_CONFLICT = 5
# Below these it is chance and no convention.
MIN_SUPPORT = 2
MIN_SHARE = 0.4
_PLACING = ("layering", "layout")


def pattern(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    family = focus.family or _main_family(codebase)
    report = Report(stances=list(_where(focus)))
    topics = approaches.touched_topics(codebase, request.prompt, focus) if focus.sources else approaches.TOPICS
    for topic in topics:
        everywhere = approaches.tally(codebase, topic, codebase.paths(topic.role, family=family))
        near = [test.path for test in focus.tests] if topic.role == "test" else [match.path for match in focus.sources]
        enough = ENOUGH_USES_AFTER_CONFLICT if topic.name in request.conflicts else ENOUGH_USES
        used_in = {reference.path for uses in everywhere.values() for reference in uses}
        scope, uses = _nearest_scope(
            everywhere, next((path for path in near if path in used_in), "".join(near[:1])), enough
        )
        total = sum(map(len, uses.values()))
        approach, backing = next(iter(uses.items()), ("", list[Reference]()))
        if len(backing) < MIN_SUPPORT or len(backing) < MIN_SHARE * total:
            continue
        closest = sorted(
            backing, key=lambda reference: near.index(reference.path) if reference.path in near else len(near)
        )
        examples = [codebase.evidence(path, use.line) for path, use in closest[:3]]
        report.conventions.append(
            Convention(
                topic=topic.name,
                choice=approach,
                support=len(backing),
                total=total,
                examples=examples,
                scope=scope,
                caution=approaches.CAUTIONS.get(approach),
            )
        )
        if approaches.is_contested(everywhere):
            reason = f"{len(backing)} of {total} in {code(scope) if scope else 'the repository'}"
            position = Position(agent="pattern", choice=approach, evidence=examples, reason=reason)
            report.stances.append(Stance(topic=topic.name, basis="commonest", positions=[position]))
    structure = _structure(focus, codebase, family)
    # What the prompt speaks of comes first. After that, where code goes matters more than how its lines are written.
    raised = {topic.name for topic in approaches.raised_topics(request.prompt)}
    report.conventions = sorted(
        report.conventions + structure,
        key=lambda convention: (
            convention.topic not in raised and not convention.caution,
            convention.topic not in _PLACING,
        ),
    )
    return report


def _main_family(codebase: Codebase) -> str:
    families = [family for path in codebase.paths("source") if (family := family_of(path))]
    return max(sorted(set(families)), key=families.count, default="")


def _nearest_scope(everywhere: Tally, path: str, enough: int) -> tuple[str, Tally]:
    while path := posixpath.dirname(path):
        uses = approaches.narrowed(everywhere, lambda reference, folder=f"{path}/": reference.path.startswith(folder))
        if sum(map(len, uses.values())) >= enough:
            return ("" if uses == everywhere else f"{path}/"), uses
    return "", everywhere


def _structure(focus: Focus, codebase: Codebase, family: str) -> list[Convention]:
    if not focus.sources or not family:
        return []
    survey = Survey(codebase, family, *(codebase.paths(role, family=family) for role in ("source", "test")))
    tests = [test.path for test in focus.tests if family_of(test.path) == family]
    paths = [match.path for match in focus.sources]
    return codebase.remembered(("structure", family, *paths, *tests), lambda: list(structural(survey, paths, tests)))


def _where(focus: Focus) -> Iterator[Stance]:
    """New code goes where its precedent is. Without a precedent Pattern has nothing to add to search."""
    if focus.guards:
        paths = {focus.guards[0].path, *(user.path for user in focus.guards[0].users)}
        reason = f"{code(focus.guards[0].mechanisms[0].symbol.name)} is defined or applied there"
    elif focus.way and focus.way.name:
        paths, reason = set(focus.way.paths), f"{code(focus.way.name)} is handled there"
    else:
        return
    positions = [
        Position(agent="pattern", choice=match.path, evidence=[match.file.evidence], reason=reason)
        for match in focus.sources
        if match.path in paths and match.file.evidence
    ]
    if positions:
        yield Stance(topic=WHERE, basis="precedent", positions=positions)

"""Explore: what is already here."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.files.roles import role_of
from ...codebase.libraries.stack import frameworks
from ...codebase.syntax.languages import language_of
from ...config.wording import listed
from ..core import approaches
from ..core.focus import Focus
from ..core.request import Request
from ..core.results import WHERE, Folder, Position, Report, Stance
from .answers import ANSWERS, answer
from .existing import observations

_FOLDERS = 8
_SHORTLIST = 3


def explore(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    return Report(
        answer=answer(request, codebase),
        files=[match.file for match in focus.matches],
        frameworks=frameworks(codebase),
        structure=_structure(codebase),
        observations=[] if focus.kind in ANSWERS else list(observations(focus, codebase)),
        stances=[*_where(focus), *_how(request, codebase)],
    )


def _structure(codebase: Codebase) -> list[Folder]:
    """The largest folders, opening up any top-level one that holds most of the code."""
    paths = codebase.paths("source", "test", "template", "migration")
    top = Counter(path.partition("/")[0] for path in paths)
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        *folders, _ = path.split("/")
        depth = 2 if folders and top[folders[0]] > len(paths) / 2 else 1
        language, role = language_of(path), role_of(path)
        kind = language.name if language and role == "source" else "code" if role == "source" else f"{role}s"
        kinds["/".join(folders[:depth]) or "."][kind] += 1
    largest = sorted(kinds, key=lambda folder: (-kinds[folder].total(), folder))[:_FOLDERS]
    return [
        Folder(path=folder, files=kinds[folder].total(), holds=listed(name for name, _ in kinds[folder].most_common(2)))
        for folder in largest
    ]


def _where(focus: Focus) -> Iterator[Stance]:
    places = {match.path: match.file.evidence for match in focus.sources if match.file.evidence}
    positions = [
        Position(agent="explore", choice=path, evidence=[places[path]], reason="its words match the task's")
        for path in focus.by_words
        if path in places
    ]
    if positions:
        yield Stance(topic=WHERE, basis="search", positions=positions[:_SHORTLIST])


def _how(request: Request, codebase: Codebase) -> Iterator[Stance]:
    """Back what is done nearest the task. After a conflict, look at the task's whole files."""
    focus = request.focus
    for topic in approaches.touched_topics(codebase, request.prompt, focus):
        near, place = approaches.at_task(codebase, topic, focus), "the code that the task is about"
        if topic.role == "source" and (topic.name in request.conflicts or not approaches.is_telling(near)):
            paths = [path for path in focus.touched(codebase) if family_of(path) == focus.family]
            near, place = approaches.tally(codebase, topic, paths), "the task's files"
        everywhere = codebase.paths(topic.role, family=focus.family)
        if approaches.is_telling(near) and approaches.is_contested_in(codebase, topic, everywhere):
            total, most = sum(map(len, near.values())), len(next(iter(near.values())))
            positions = [
                Position(
                    agent="explore",
                    choice=approach,
                    evidence=[codebase.evidence(path, use.line) for path, use in uses[:2]],
                    reason=f"{len(uses)} of {total} in {place}",
                )
                for approach, uses in near.items()
                if len(uses) == most
            ]
            yield Stance(topic=topic.name, basis="nearest", positions=positions)

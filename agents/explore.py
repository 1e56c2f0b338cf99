"""Explore: what is already here."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..codebase.codebase import Codebase
from ..codebase.languages import family_of, language_of
from ..codebase.references import Endpoint
from ..codebase.roles import role_of
from ..codebase.stack import frameworks
from . import approaches
from .focus import Focus
from .request import Request
from .results import WHERE, Folder, Observation, Position, Report, Stance
from .wording import code, counted, listed

_FOLDERS = 8
_SHORTLIST = 3


def explore(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    return Report(
        files=[match.file for match in focus.matches],
        frameworks=frameworks(codebase),
        structure=_structure(codebase),
        observations=list(_observations(focus, codebase)),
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
        Folder(path=f, files=kinds[f].total(), holds=listed(k for k, _ in kinds[f].most_common(2))) for f in largest
    ]


def _observations(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
    for mechanism in focus.existing[:2]:
        files = {user.path for user in mechanism.users}
        yield Observation(
            text=f"{code(mechanism.symbol.qualified)} is used in {counted(len(files), 'source file')}.",
            evidence=[
                codebase.evidence(mechanism.path, mechanism.symbol.line),
                *(codebase.evidence(user.path, user.use.line) for user in mechanism.users[:2]),
            ],
        )
    if focus.term and not focus.existing:
        yield Observation(text=f'No class or function is named for "{focus.term.label}".', evidence=[])
    if feature := focus.feature:
        own = [match.file.evidence for match in focus.matches if match.path in feature.copies and match.file.evidence]
        others = counted(sum(role_of(site.path) != "translation" for site, _ in feature.sites), "other file")
        text = f"{feature.name} has {counted(len(feature.copies), 'file')} of its own and is named in {others}."
        yield Observation(text=text[0].upper() + text[1:], evidence=own)
    if focus.endpoints:
        files = Counter(each.path for each in focus.endpoints)
        firsts = [next(each for each in focus.endpoints if each.path == path) for path, _ in files.most_common(3)]
        yield Observation(
            text=f"{counted(len(focus.endpoints), 'route')} in scope, registered in {counted(len(files), 'file')}.",
            evidence=[codebase.evidence(each.path, each.route.line) for each in firsts],
        )
    elif focus.task.routes is not None:
        yield Observation(text="No routes were recognised in this repository.", evidence=[])
    elif entries := _entry_points(focus, codebase):
        yield Observation(
            text=f"Requests reach this code through {listed((code(each.label) for each in entries), 3)}.",
            evidence=[codebase.evidence(each.path, each.route.line) for each in entries[:3]],
        )


def _entry_points(focus: Focus, codebase: Codebase) -> list[Endpoint]:
    """Routes whose handlers are the task's symbols, or call them."""
    places: list[tuple[str, int]] = []
    for match in focus.sources[:4]:
        for symbol in [symbol for symbol in match.symbols[:2] if symbol.kind in ("function", "method")]:
            places.append((match.path, symbol.line))
            places += [(user.path, user.use.line) for user in focus.references.users(match.path, symbol)[:5]]
    endpoints = focus.references.endpoints(codebase.paths("source")) if places else []
    spans = [(each, each.handler or each.route) for each in endpoints]
    found = (
        e for path, line in places for e, span in spans if e.handler_path == path and span.line <= line <= span.end
    )
    return list(dict.fromkeys(found))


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
        everywhere = approaches.tally(codebase, topic, codebase.paths(topic.role, family=focus.family))
        if approaches.is_telling(near) and approaches.is_contested(everywhere):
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

"""Pattern: the conventions in force, counted, each with an example to copy."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from ..codebase import words
from ..codebase.codebase import Codebase
from ..codebase.facts import Symbol
from ..codebase.languages import family_of
from ..codebase.references import Reference
from . import approaches
from .approaches import Tally
from .focus import Focus
from .request import Request
from .results import WHERE, Convention, Position, Report, Stance
from .wording import code

# Habits differ between the parts of a repository, so they are counted in the nearest folder with this many uses.
ENOUGH_USES = 25
ENOUGH_USES_AFTER_CONFLICT = 5
# Below these it is chance and no convention.
MIN_SUPPORT = 2
MIN_SHARE = 0.4
_MIN_NAMES = 4


def pattern(request: Request, codebase: Codebase) -> Report:
    focus = request.focus
    family = focus.family or _main_family(codebase)
    report = Report(stances=list(_where(focus)))
    topics = approaches.touched_topics(codebase, request.prompt, focus) if focus.sources else approaches.TOPICS
    for topic in topics:
        everywhere = approaches.tally(codebase, topic, codebase.paths(topic.role, family=family))
        near = [test.path for test in focus.tests] if topic.role == "test" else [match.path for match in focus.sources]
        enough = ENOUGH_USES_AFTER_CONFLICT if topic.name in request.conflicts else ENOUGH_USES
        used_in = {each.path for uses in everywhere.values() for each in uses}
        scope, uses = _nearest_scope(
            everywhere, next((path for path in near if path in used_in), "".join(near[:1])), enough
        )
        total = sum(map(len, uses.values()))
        approach, backing = next(iter(uses.items()), ("", list[Reference]()))
        if len(backing) < MIN_SUPPORT or len(backing) < MIN_SHARE * total:
            continue
        closest = sorted(backing, key=lambda each: near.index(each.path) if each.path in near else len(near))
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
    report.conventions += _naming(focus, codebase)
    return report


def _main_family(codebase: Codebase) -> str:
    families = [family for path in codebase.paths("source") if (family := family_of(path))]
    return max(sorted(set(families)), key=families.count, default="")


def _nearest_scope(everywhere: Tally, path: str, enough: int) -> tuple[str, Tally]:
    while path := posixpath.dirname(path):
        uses = approaches.narrowed(everywhere, lambda each, folder=f"{path}/": each.path.startswith(folder))
        if sum(map(len, uses.values())) >= enough:
            return ("" if uses == everywhere else f"{path}/"), uses
    return "", everywhere


def _naming(focus: Focus, codebase: Codebase) -> Iterator[Convention]:
    """A word that ends most names of one kind in the task's folder, such as `Controller`."""
    for match in focus.sources[:1]:
        folder = posixpath.dirname(match.path)
        siblings = [path for path in codebase.paths("source") if posixpath.dirname(path) == folder]
        for kinds, label in ((("class",), "classes"), (("function", "method"), "functions")):
            endings: defaultdict[str, list[tuple[str, Symbol]]] = defaultdict(list)
            for path in siblings:
                for symbol in codebase.facts(path).symbols:
                    if symbol.kind in kinds and len(parts := words.parts(symbol.name)) > 0:
                        endings[symbol.name[-len(parts[-1]) :] if len(parts) > 1 else ""].append((path, symbol))
            total = sum(map(len, endings.values()))
            for ending, named in endings.items():
                if ending and len(named) >= _MIN_NAMES and len(named) > total / 2:
                    yield Convention(
                        topic="naming",
                        choice=f"{label} end in {code(ending)}",
                        support=len(named),
                        total=total,
                        examples=[codebase.evidence(path, symbol.line) for path, symbol in named[:3]],
                        scope=f"{folder}/" if folder else "",
                    )


def _where(focus: Focus) -> Iterator[Stance]:
    """New code goes where its precedent is. Without a precedent Pattern has nothing to add to search."""
    if focus.guards:
        paths = {focus.guards[0].path, *(user.path for user in focus.guards[0].users)}
        reason = f"{code(focus.guards[0].mechanisms[0].symbol.name)} is defined or applied there"
    elif focus.feature:
        paths = {*focus.feature.copies, *(site.path for site, _ in focus.sites)}
        reason = f"{focus.feature.name} is built or wired in there"
    elif focus.new_field and focus.new_field.peer:
        paths = {site.path for site, _ in focus.sites}
        reason = f"the field {code(focus.new_field.peer.name)} is handled there"
    else:
        return
    positions = [
        Position(agent="pattern", choice=match.path, evidence=[match.file.evidence], reason=reason)
        for match in focus.sources
        if match.path in paths and match.file.evidence
    ]
    if positions:
        yield Stance(topic=WHERE, basis="precedent", positions=positions)

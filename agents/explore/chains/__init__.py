"""The answer to "How does this work?": the chain from an entry to the data or the outside call.

`relevance` says how much each unit has to do with the request. `region` grows the graph of hops around the best ones,
`paths` values the ways through it, `choosing` makes a forest of them, and `nodes` and `telling` put that
into words. Words only choose among hops, and never make one.
"""

from collections import Counter

from ....codebase.codebase import Codebase
from ....codebase.files.families import unparsed_language
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import Unit
from ....config.wording import code
from ....routing.subject import Subject
from ...core.request import Request
from ...core.results import Answer, Certainty, Claim
from .choosing import Chooser
from .forest import Forest
from .region import AS_WELL, Region
from .relevance import Relevance
from .telling import Telling

# A chain that has less than this share of the request's words is a guess. Branches pick up words by chance, and so
# against a rival the trunk needs a share by itself.
_LIKELY_COVERAGE, _TRUNK_COVERAGE = 0.58, 0.5
_LEADING_FILES, _PLACES, _PLACES_PER_FILE, _MOST_DEFINITIONS = 5, 8, 2, 2
_ADVICE = "Name a function, a route or a text that users see, and the chain will go through that."


def explain(request: Request, codebase: Codebase) -> Answer | None:
    subject, graph = request.focus.subject, request.focus.graph.hops
    relevance, named = Relevance(subject, codebase, graph), _named(subject, graph)
    if not relevance.words and not named:
        return None
    languages = Counter(map(unparsed_language, relevance.files[:_LEADING_FILES]))
    if 2 * languages[""] < languages.total():
        return _unparsed(max(filter(None, languages), key=languages.__getitem__), relevance, codebase)
    region = Region(graph, relevance, named)
    chooser = Chooser(region)
    forest = chooser.choose()
    if len(forest.hops) < 2 and forest.hops.keys().isdisjoint(named):
        return None
    certainty = _certainty(forest, region)
    is_guess = certainty == "guess"
    telling = Telling(forest, chooser.runner_up(forest) if is_guess else None, region, codebase)
    return Answer(
        summary=telling.summary(is_guess=is_guess),
        certainty=certainty,
        claims=telling.claims(is_guess=is_guess),
        excerpts=telling.excerpts(),
        unfollowed=telling.unfollowed(),
        advice=_ADVICE if is_guess else "",
    )


def _named(subject: Subject, graph: HopGraph) -> list[Unit]:
    """The functions that the request spells as code, and the handlers of its URLs."""
    # In `tool sync`, the first word is quoted but is no function's name.
    names = (name for name in subject.names if f"`{name.text} " not in subject.prose)
    functions: list[Unit] = []
    for name in (name for name in names if len(name.definitions) <= _MOST_DEFINITIONS):
        units = (unit for found in name.definitions if (unit := graph.units.of(found)) and unit.kind == "function")
        # Of namesakes, the longer does the work, and the other mostly hands on to it.
        functions += sorted(units, key=lambda unit: unit.line - unit.end)[:1]
    method = subject.urls[0][0] if subject.urls else ""
    handlers = list(dict.fromkeys(unit for route in subject.routes for unit in graph.ends.answering(route, method)))
    named = dict.fromkeys(functions + (handlers if len(handlers) <= _MOST_DEFINITIONS else []))
    return [unit for unit in named if not graph.is_aside(unit.path)]


def _certainty(forest: Forest, region: Region) -> Certainty:
    hops = [hop for hop in map(forest.hops.get, forest.trunk) if hop]
    is_resolved, is_arbitrary = all(hop.kind != "namesake" for hop in hops), any(map(region.is_arbitrary, hops))
    if region.is_pinned and all(unit in forest.hops for unit in region.named) and len(forest.roots) == 1:
        return "sure" if is_resolved and not is_arbitrary else "likely"
    coverage = region.relevance.coverage
    is_contested = (
        not region.named and region.rivals(forest.hops, AS_WELL) and coverage(forest.first_trunk) < _TRUNK_COVERAGE
    )
    return "likely" if coverage(forest.hops) >= _LIKELY_COVERAGE and not (is_contested or is_arbitrary) else "guess"


def _unparsed(language: str, relevance: Relevance, codebase: Codebase) -> Answer | None:
    """No call can be followed, so all there is to offer are the functions that have the request's words."""
    functions = (unit for unit in relevance.candidates() if unit.kind == "function" and relevance.of(unit))
    best, taken = list[Unit](), Counter[str]()
    for unit in sorted(functions, key=lambda unit: -relevance.of(unit)):
        taken[unit.path] += 1
        if taken[unit.path] <= _PLACES_PER_FILE and len(best) < _PLACES:
            best.append(unit)
    if not best:
        return None
    return Answer(
        summary=f"No chain can be given, since {language} is not parsed. "
        f"Going by words alone, start reading at {code(best[0].name)} in {code(best[0].path)}.",
        certainty="guess",
        claims=[
            Claim(heading="Functions with its words", text=code(unit.name), evidence=[codebase.evidence(*unit[:2])])
            for unit in best
        ],
    )

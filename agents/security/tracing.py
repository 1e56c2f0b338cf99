"""Running the analysis: each file by itself, and then again with the others where its data leaves it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...codebase.dataflow.cross_file import Alone, View
from ...codebase.dataflow.frames import Closure, Hit
from ...codebase.dataflow.summaries import is_stand_in
from ...codebase.dataflow.values import DOUBTED, Step
from ...codebase.libraries.loading import Packs
from ...codebase.syntax.analysis import Analysis, Tree
from . import rules
from .knowledge import knowledge
from .origins import FROM_EVENT, IF_ROUTED, OWN_ADDRESS, Filled
from .policy import COOKIE, MESSAGE, InputPolicy
from .rules import UNSURE
from .screening import Screen
from .stored.writes import WRITE, Write, writes_among

# Text is spliced in one function and run in another, and the splice is what has to change.
_FIXED_AT_THE_SPLICE = frozenset({rules.SQL, rules.SHELL, rules.HTML, rules.LDAP, rules.XPATH})


class Flow(NamedTuple):
    """Plain data, so that it can be cached. An empty path is that of the file itself."""

    rule: str
    at: Step
    called: str
    origin: str
    trace: tuple[Step, ...]
    confidence: float
    fix: str = ""
    # Whether it starts at a parameter that only a route would fill.
    needs_route: bool = False
    # The input's place, and whether it arrives in a sentence with no markup.
    source: tuple[str, ...] = ()
    is_message: bool = False
    # The step at which the input is first seen in the file where the analysis began.
    entry: Step | None = None


class Traced(NamedTuple):
    flows: tuple[Flow, ...] = ()
    gaps: tuple[tuple[Step, str], ...] = ()
    # Whether tainted data goes into calls that other files may answer.
    needs_other_files: bool = False
    # The functions that return tainted data without being given any, and those that never return.
    source_functions: tuple[str, ...] = ()
    non_returning: tuple[str, ...] = ()
    # A hazard, the file's remedy for it, and the line.
    remedies: tuple[tuple[str, str, int], ...] = ()
    writes: tuple[Write, ...] = ()
    # The name of each cookie that is set from input, with a hazard that was not ruled out for it.
    cookies: tuple[tuple[str, str], ...] = ()


def trace(
    path: str,
    tree: Tree,
    view: View | Alone,
    wanted: frozenset[str] = frozenset(),
    source_functions: frozenset[str] = frozenset(),
    *,
    filled: Sequence[Filled] = (),
    is_addition: bool = False,
) -> Traced:
    """`source_functions` are those of `wanted` that return tainted data. An addition walks only their users."""
    known = knowledge(view.packs, tree.family)
    if not known.is_traced:
        return Traced()
    policy = InputPolicy(known, view, wanted, {path: filled})
    walker, screen, raw_attribute = policy.walker, Screen(tree.root, known), known.raw_attribute(path)
    chosen = screen.using(source_functions) | (set[int]() if is_addition else screen.promising())

    def is_wanted(closure: Closure) -> bool:
        if id(closure.node) in chosen or is_addition or not walker.is_fed(closure):
            return id(closure.node) in chosen
        # A handler nearly always hands its data on, so by itself a file only notes that it has one.
        walker.needs_other_files = True
        return bool(path)

    # What a component's functions return is also what its markup shows.
    hits = list(walker.walk(path, tree.root, None if raw_attribute else is_wanted))
    hits += policy.templates.component(walker.linker.modules[path], raw_attribute) if raw_attribute else []
    hits = [hit for hit in hits if hit.taint is None or not is_stand_in(hit.taint)]
    return Traced(
        tuple(surest(flow_of(hit) for hit in hits if hit.rule not in (WRITE, COOKIE))),
        tuple(dict.fromkeys((gap.at, gap.reason) for gap in walker.gaps)),
        walker.needs_other_files,
        tuple(sorted(policy.source_functions)),
        tuple(sorted(policy.non_returning)),
        tuple((hazard, remedy, line) for hazard, (remedy, line) in policy.remedies.items()),
        writes_among(hits),
        tuple(sorted({(hit.called, hit.hazard) for hit in hits if hit.rule == COOKIE and not _is_in_doubt(hit)})),
    )


def added(earlier: Traced, addition: Traced) -> Traced:
    return earlier._replace(
        flows=tuple(surest([*earlier.flows, *addition.flows])),
        gaps=tuple(dict.fromkeys([*earlier.gaps, *addition.gaps])),
        source_functions=tuple(sorted({*earlier.source_functions, *addition.source_functions})),
        writes=tuple(dict.fromkeys([*earlier.writes, *addition.writes])),
        cookies=tuple(sorted({*earlier.cookies, *addition.cookies})),
    )


def surest(flows: Iterable[Flow]) -> list[Flow]:
    """One flow for each fault on each line: the surest, and of those the shortest."""
    kept: dict[tuple[str, Step], Flow] = {}
    for flow in sorted(flows, key=lambda flow: (flow.needs_route, -flow.confidence, len(flow.trace), flow)):
        kept.setdefault((flow.rule, flow.at), flow)
    return list(kept.values())


def flow_of(hit: Hit) -> Flow:
    taint = hit.taint
    if taint is None:
        return Flow(hit.rule, hit.at, hit.called, hit.subject or hit.called, (hit.at,), hit.confidence, hit.fix)
    at, called, splice = hit.at, hit.called, taint.splice
    if hit.hazard == rules.GUESSING:
        at, called = taint.steps[0], ""
    elif splice and hit.hazard in _FIXED_AT_THE_SPLICE and (splice.at.path, splice.function) != (at.path, hit.function):
        at, called = splice.at, ""
    confidence = taint.confidence * hit.confidence
    steps = taint.through(hit.at).steps
    confidence = round(min(confidence, UNSURE) if _is_in_doubt(hit) else confidence, 2)
    needs_route, is_message = IF_ROUTED in taint.safe, hit.subject == MESSAGE
    return Flow(hit.rule, at, called, taint.origin, steps, confidence, hit.fix, needs_route, taint.place, is_message)


def _is_in_doubt(hit: Hit) -> bool:
    safe = hit.taint.safe if hit.taint else frozenset[str]()
    is_from_server = FROM_EVENT in safe and hit.hazard in (rules.HTML, rules.REDIRECT)
    return is_from_server or not safe.isdisjoint((DOUBTED, rules.doubted(hit.hazard), OWN_ADDRESS))


def _alone(tree: Tree, packs: Packs) -> Traced:
    return trace("", tree, Alone(tree, packs))


FLOWS = Analysis("flows", Traced, _alone, ("agents", "codebase", "config"), takes_packs=True)

"""What the repository already has for a task: code by that name, and the routes that reach its code."""

from collections import Counter
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.search.graph import WayIn
from ...codebase.search.matches import Match
from ...codebase.search.query import Term
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.results import Observation

_FILES_FOLLOWED = 3
_SHOWN = 3
# A thing that more files than this speak of is a theme, and its first mention tells nothing.
_FEW_FILES = 5
_LINE_CHARACTERS = 400


def observations(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
    yield from _implementations(focus, codebase)
    if focus.endpoints:
        files = Counter(endpoint.path for endpoint in focus.endpoints)
        firsts = [
            next(endpoint for endpoint in focus.endpoints if endpoint.path == path)
            for path, _ in files.most_common(_SHOWN)
        ]
        yield Observation(
            text=f"{counted(len(focus.endpoints), 'route')} in scope, registered in {counted(len(files), 'file')}.",
            evidence=[codebase.evidence(first.path, first.route.line) for first in firsts],
        )
    elif focus.task.routes is not None:
        yield Observation(text="No routes were recognised in this repository.", evidence=[])
    elif not (focus.lacking or focus.way or focus.undefined):
        yield from _entry_points(focus, codebase)


def _implementations(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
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
        yield from _mentions(focus.term, codebase)
    way, model = focus.way, focus.task.model
    if way and way.own and model and not way.is_named:
        yield Observation(text=f'No file is named for "{model}", the task\'s model.', evidence=[])


def _mentions(term: Term, codebase: Codebase) -> Iterator[Observation]:
    """With no code by that name, the thing may still be there under another, or not at all."""
    paths = [hit.path for hit in codebase.index.find("body", [term.phrases], len(codebase.files), ("source",))]
    if not paths:
        yield Observation(text=f'No source file speaks of "{term.label}".', evidence=[])
    if not 0 < len(paths) <= _FEW_FILES:
        return

    def first_line(path: str) -> int:
        lines = enumerate(codebase.lines(path), start=1)
        return next((number for number, text in lines if term.strength_in(words.stems(text[:_LINE_CHARACTERS]))), 0)

    files = counted(len(paths), "source file")
    yield Observation(
        text=f'No class or function is named for "{term.label}", but it comes up in {files}.',
        evidence=[codebase.evidence(path, line) for path in paths[:_SHOWN] if (line := first_line(path))],
    )


def _leading(focus: Focus) -> list[Match]:
    """The best source file, and those that nearly tie with it."""
    return focus.sources[:1] + [match for match in focus.sources[1:_FILES_FOLLOWED] if match.path in focus.by_words]


def _entry_points(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
    """The routes that reach the first of the task's functions that has any."""
    for match in _leading(focus):
        for symbol in match.symbols[:2]:
            ways = focus.graph.ways_in(match.path, symbol) if symbol.kind in ("function", "method") else []
            if routes := [way for way in ways if way.endpoint]:
                yield _reached(symbol, routes, codebase)
                return


def _reached(symbol: Symbol, ways: list[WayIn], codebase: Codebase) -> Observation:
    # A route with an empty pattern has only its file for a label.
    ways = sorted(ways, key=lambda way: (len(way.chain), not (way.endpoint and way.endpoint.route.pattern)))
    nearest = [way for way in ways if way.chain == ways[0].chain]
    starts = listed((code(_label(way)) for way in nearest), _SHOWN)
    between = [code(step.qualified) for step in ways[0].chain[:-1]]
    through = f", through {' and then '.join(between)}" if between else ""
    others = f", and from {counted(len(ways) - len(nearest), 'more route')}" if len(ways) > len(nearest) else ""
    verb = "is reached from" if ways[0].chain else "answers"
    return Observation(
        text=f"{code(symbol.qualified)} {verb} {starts}{through}{others}.",
        evidence=[codebase.evidence(way.path, way.line) for way in ways[:_SHOWN]],
    )


def _label(way: WayIn) -> str:
    """A pattern with no slash at its start is mounted under a prefix that stands elsewhere."""
    if way.endpoint and (route := way.endpoint.route).pattern and not route.pattern.startswith("/"):
        return f"{route.method} \u2026/{route.pattern.lstrip('^')}".strip()
    return way.endpoint.label if way.endpoint else way.path

"""What the repository already has for a task: code by that name, the models, and the ways in."""

import re
from collections import Counter
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.roles import holds_models, role_of
from ...codebase.search.graph import WayIn
from ...codebase.search.matches import Match
from ...codebase.search.query import Term
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.results import Observation

_FILES_FOLLOWED = 3
_SHOWN = 3
_MODEL_BASE = re.compile(r"(?<!View)(?<!Form)(Model|Entity|DeclarativeBase|^Base)$")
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
    elif not (focus.lacking or focus.feature or focus.undefined):
        yield from _entry_points(focus, codebase)
        yield from _models(focus, codebase)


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
        yield _mentions(focus.term, codebase)
    if feature := focus.feature:
        own = [match.file.evidence for match in focus.matches if match.path in feature.copies and match.file.evidence]
        others = counted(sum(role_of(site.path) != "translation" for site, _ in feature.sites), "other file")
        text = f"{feature.name} has {counted(len(feature.copies), 'file')} of its own and is named in {others}."
        if focus.task.model and not set(words.stems(feature.name)) & set(words.stems(focus.task.model)):
            yield Observation(text=f'No file is named for "{focus.task.model}", the task\'s model.', evidence=[])
        yield Observation(text=text[0].upper() + text[1:], evidence=own)


def _mentions(term: Term, codebase: Codebase) -> Observation:
    """With no code by that name, the thing may still be there under another, or not at all."""
    paths = [hit.path for hit in codebase.index.find("body", [term.phrases], len(codebase.files), ("source",))]
    if not paths:
        return Observation(text=f'No source file speaks of "{term.label}".', evidence=[])

    def first_line(path: str) -> int:
        lines = enumerate(codebase.lines(path), start=1)
        return next((number for number, text in lines if term.strength_in(words.stems(text[:_LINE_CHARACTERS]))), 0)

    files = counted(len(paths), "source file")
    return Observation(
        text=f'No class or function is named for "{term.label}", but it comes up in {files}.',
        evidence=[codebase.evidence(path, line) for path in paths[:_SHOWN] if (line := first_line(path))],
    )


def _leading(focus: Focus) -> list[Match]:
    """The best source file, and those that nearly tie with it."""
    return focus.sources[:1] + [match for match in focus.sources[1:_FILES_FOLLOWED] if match.path in focus.by_words]


def _entry_points(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
    """The routes and scripts that reach the first of the task's functions that has any."""
    for match in _leading(focus):
        for symbol in match.symbols[:2]:
            if symbol.kind in ("function", "method") and (ways := focus.graph.ways_in(match.path, symbol)):
                routes = [way for way in ways if way.endpoint]
                scripts = [way for way in ways if not way.endpoint and way.chain]
                yield from (_reached(symbol, group, codebase) for group in (routes, scripts) if group)
                return


def _reached(symbol: Symbol, ways: list[WayIn], codebase: Codebase) -> Observation:
    # A route with an empty pattern has only its file for a label.
    ways = sorted(ways, key=lambda way: (len(way.chain), not (way.endpoint and way.endpoint.route.pattern)))
    nearest = [way for way in ways if way.chain == ways[0].chain]
    starts = listed((code(_label(way)) for way in nearest), _SHOWN)
    between = [code(step.qualified) for step in ways[0].chain[:-1]]
    through = f", through {' and then '.join(between)}" if between else ""
    kind = "route" if ways[0].endpoint else "script"
    others = f", and from {counted(len(ways) - len(nearest), f'more {kind}')}" if len(ways) > len(nearest) else ""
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


def _models(focus: Focus, codebase: Codebase) -> Iterator[Observation]:
    """The models that the task's code belongs to or uses. Those that the task names come first."""
    uses: Counter[tuple[str, Symbol]] = Counter()
    for match in _leading(focus):
        names = {name for symbol in match.symbols for name in (symbol.name, symbol.parent)}
        uses.update((match.path, symbol) for symbol in codebase.outline(match.path).symbols if symbol.name in names)
        links = (link for span in match.spans for link in focus.graph.within(match.path, *span))
        uses.update((link.target, link.symbol) for link in links if link.symbol)
    said = words.stems(focus.task.subject.partition("\n")[0])
    models = [(path, symbol) for (path, symbol), _ in uses.most_common() if _is_model(path, symbol, codebase)]
    named = [(path, symbol) for path, symbol in models if words.contains(said, words.stems(symbol.name))]
    if shown := list(dict.fromkeys(named + models))[:_SHOWN]:
        yield Observation(
            text=f"This code works on {listed(code(symbol.name) for _, symbol in shown)}.",
            evidence=[codebase.evidence(path, symbol.line) for path, symbol in shown],
        )


def _is_model(path: str, symbol: Symbol, codebase: Codebase) -> bool:
    if symbol.kind != "class" or symbol.parent or role_of(path) != "source" or not words.stems(symbol.name):
        return False
    facts = codebase.facts(path)
    bases = [use.last for use in facts.uses if use.kind == "base" and use.line == symbol.line]
    has_fields = sum(member.kind == "field" and member.parent == symbol.name for member in facts.symbols) > 1
    is_data = holds_models(path) and has_fields and not re.search(r"(Error|Exception|Request|Options)$", symbol.name)
    return is_data or any(_MODEL_BASE.search(base) for base in bases)

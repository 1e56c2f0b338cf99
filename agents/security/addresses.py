"""Whether code keeps an outgoing request away from private addresses.

That is best done as the connection is made, by a transport, an agent or a dialler that never touches the URL's text. So
it is not looked for along the data flow. It counts if the function that makes the request leads, by the names that it
uses, to a test of an address's range or to a library that has one. Earlier on the way, only a call that is given the
input counts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.dataflow.naming import package_of
from ...codebase.dataflow.values import Step
from ...codebase.files.families import family_of
from ...codebase.semantic.sources import Definition
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import grouped
from .knowledge import knowledge

_MOST_HOPS, _MOST_SPANS = 4, 120
_WORD = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r"(^|\s)(#|//|/?\*+(\s|$)).*")
_RANGE = re.compile(r"169\\*\.254|192\\*\.168\\*\.(0\.0|['\"/])|\b10\.0\.0\.0|\bfc00:")
# A record may be private too.
_OF_ADDRESSES = re.compile(r"(?i)(\b|_)ip|(?-i:[a-z]I[Pp])|addr")
_EVERYWHERE = frozenset({"self", "this", "ctx", "req", "request", "res", "await", "err", "nil", "c", "r", "w"})


class _Span(NamedTuple):
    path: str
    first: int
    last: int

    @property
    def lines(self) -> list[Step]:
        return [Step(self.path, number) for number in range(self.first, self.last + 1)]


def is_guarded(codebase: Codebase, trace: Sequence[Step], sink: Step) -> bool:
    steps = [step for step in (*trace, sink) if family_of(step.path)]
    on_the_way = {step: _span_at(codebase, step) for step in steps}
    if any(_tests_range(codebase, span) for span in set(on_the_way.values())):
        return True
    lines: list[Step] = []
    for span in dict.fromkeys(on_the_way.values()):
        own = [step.line for step in steps if on_the_way[step] == span]
        lines += span.lines if span == on_the_way.get(sink) else _given_input(codebase, span, own)
    seen = set(on_the_way.values())
    for _ in range(_MOST_HOPS):
        if any(_uses_filter(codebase, line) for line in lines):
            return True
        reached = (span for line in lines for found in _named_on(codebase, line) for span in _spans_of(codebase, found))
        fresh = [span for span in dict.fromkeys(reached) if span not in seen][: max(0, _MOST_SPANS - len(seen))]
        if any(_tests_range(codebase, span) for span in fresh):
            return True
        seen.update(fresh)
        lines = [line for span in fresh for line in span.lines]
    return False


def _named_on(codebase: Codebase, line: Step) -> Iterator[Definition]:
    """A class counts only where it is made or handed over, since its other methods may guard other requests."""
    for found in codebase.resolver.meant_on(*line):
        as_whole = rf"\b{re.escape(found.symbol.name)}\b(?!\.|::|\s+[$\w])"
        if found.symbol.kind != "class" or re.search(as_whole, codebase.lines(line.path)[line.line - 1]):
            yield found


def _uses_filter(codebase: Codebase, line: Step) -> bool:
    known = knowledge(codebase.packs, family_of(line.path))
    meanings = (codebase.resolver.resolve(*line, use.name) for use in _calls(codebase, line.path).get(line.line, ()))
    return any(known.is_a("address_filter", package_of(meaning.library)) for meaning in meanings if meaning.library)


def _span_at(codebase: Codebase, step: Step) -> _Span:
    facts = codebase.facts(step.path)
    spans = [(first, last) for first, last in facts.callbacks if first <= step.line <= last]
    if (symbol := facts.symbol_at(step.line)) and symbol.kind != "class":
        spans.append((symbol.line, symbol.end))
    whole = 1, len(codebase.lines(step.path))
    return _Span(step.path, *min(spans, key=lambda span: span[1] - span[0], default=whole))


def _spans_of(codebase: Codebase, found: Definition) -> Iterator[_Span]:
    """A definition, and for a variable or a field, the code that gives it its value."""
    symbol = found.symbol
    yield _Span(found.path, symbol.line, symbol.end)
    if symbol.kind in ("field", "constant"):
        assigned = re.compile(rf"\b{re.escape(symbol.name)}\s*[:=](?!=)")
        for number, line in enumerate(codebase.lines(found.path), start=1):
            holder = codebase.facts(found.path).symbol_at(number) if assigned.search(line) else None
            if holder and holder.kind != "class":
                yield _Span(found.path, holder.line, holder.end)


def _calls(codebase: Codebase, path: str) -> dict[int, list[Use]]:
    """By line."""
    calls = (use for use in codebase.facts(path).uses if use.kind == "call")
    return codebase.remembered((_calls, path), lambda: grouped(calls, lambda use: [use.line]))


def _given_input(codebase: Codebase, span: _Span, steps: list[int]) -> Iterator[Step]:
    """The calls before the input leaves a function whose arguments share a name with its steps there."""
    texts = codebase.lines(span.path)
    names = {word for number in steps for word in _WORD.findall(texts[number - 1])} - _EVERYWHERE
    for number in range(span.first, max(steps) + 1):
        arguments = (texts[number - 1].partition(use.last)[2] for use in _calls(codebase, span.path).get(number, ()))
        if any(names.intersection(_WORD.findall(text)) for text in arguments):
            yield Step(span.path, number)


def _tests_range(codebase: Codebase, span: _Span) -> bool:
    known = knowledge(codebase.packs, family_of(span.path))
    text = "\n".join(_COMMENT.sub("", line) for line in codebase.lines(span.path)[span.first - 1 : span.last])
    if _RANGE.search(text):
        return True
    return bool(_OF_ADDRESSES.search(text)) and any(known.is_a("address_test", word) for word in {*_WORD.findall(text)})

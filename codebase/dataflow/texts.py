"""Putting strings together."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..syntax.strings import HOLE
from .frames import Frame
from .policy import Policy
from .values import UNKNOWN, Key, Taints, Value, constant, gathered

_HEAD, _TAIL = 400, 200
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\)|\[(\d+)\]|(\d+)\$)?[-+#0-9.]*([a-zA-Z%])")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{([^{}:!]*)(?:![rsa])?(?::[^{}]*?([a-zA-Z]?))?\}")
_NUMERIC = frozenset("dfiugeot")
_NAME = re.compile(r"\w+")


def concatenated(parts: Sequence[Value], policy: Policy, frame: Frame, line: int) -> Value:
    if len(parts) == 1 and parts[0].text:
        return parts[0]
    texts = [part.text or (HOLE if part.constant is ... else str(part.constant)) for part in parts]
    whole = "".join(texts)
    is_cut = len(whole) > _HEAD + _TAIL
    text = whole[:_HEAD] + HOLE + whole[-_TAIL:] if is_cut else whole
    if not is_cut and all(part.constant is not ... for part in parts):
        return constant(text)
    groups, position = list[Taints](), 0
    for part, own in zip(parts, texts, strict=True):
        if part.deep:
            before = whole[: min(position, _HEAD)] + whole[max(_HEAD, position - _TAIL) : position]
            placed = (policy.placed(taint, before, text, frame, line) for taint in part.deep)
            groups.append(tuple(filter(None, placed)))
        position += len(own)
    return Value(taints=gathered(groups), text=text)


def percent_filled(template: Value, values: Sequence[Value], named: Mapping[Key, Value]) -> Iterator[Value]:
    """The parts of `"%s of %d" % …` and of `sprintf`."""
    position, count = 0, 0
    for match in _PERCENT_FIELD.finditer(template.text):
        name, numbered, verb = match[1], match[2] or match[3], match[4]
        yield _piece(template, position, match.start())
        position = match.end()
        if verb == "%":
            continue
        count = int(numbered) if numbered else count + 1
        value = named.get(name) if name else values[count - 1] if 0 < count <= len(values) else None
        yield constant(0) if verb in _NUMERIC else value or _any_of(values)
    yield from _rest(template, position, values[count:])


def brace_filled(template: Value, values: Sequence[Value], named: Mapping[Key, Value]) -> Iterator[Value]:
    """The parts of `"{} of {total:d}".format(…)`."""
    position, count, used = 0, 0, False
    for match in _BRACE_FIELD.finditer(template.text):
        if match[1] is None:
            continue
        first, *keys = _NAME.findall(match[1]) if match[1][:1].isalnum() else [str(count), *_NAME.findall(match[1])]
        value = next(iter(values[int(first) :]), None) if first.isdecimal() else named.get(first)
        for key in keys:
            value = value and value.fields.get(key, Value(taints=value.taints))
        yield _piece(template, position, match.start())
        yield constant(0) if match[2] in _NUMERIC else value or _any_of(values)
        position, count, used = match.end(), count + 1, True
    yield from _rest(template, position, () if used else [*values, *named.values()])


def _piece(template: Value, start: int, end: int | None) -> Value:
    text = template.text[start:end]
    return Value(text=text) if HOLE in text else constant(text)


def _any_of(values: Sequence[Value]) -> Value:
    """For a field that cannot be paired with its value, as when the values were passed as one collection."""
    return Value(taints=gathered(value.taints for value in values if value.shape != "list")) if values else UNKNOWN


def _rest(template: Value, position: int, unused: Sequence[Value]) -> Iterator[Value]:
    """A template that is not fully known may hold tainted text, and may have room for more values."""
    yield _piece(template, position, None)
    if template.constant is ...:
        yield Value(taints=template.deep)
        yield from unused

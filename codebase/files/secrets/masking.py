"""Replacing secrets character for character, so that lines, columns and syntax stay as they are."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....config.credentials import MASK, hidden_in_json
from ....config.escapes import Unescaped
from ..families import family_of
from ..roles import role_of
from . import names, shapes
from .values import Kind, Span, look_of

_SHELL = (".sh", ".bash", ".zsh")
_SERVERS = re.compile(r"(^|/)(\.?mcp|\.claude/settings(\.local)?|claude_desktop_config)\.json$")
_ESCAPE = re.compile(r'\\(?:["n/]|u00)')
# JSON in a string in a notebook is escaped twice.
_MOST_ESCAPINGS = 3
_MOST_REPEATED, _NEARBY = 50, 200
_WAIVER = re.compile(
    r"(?P<own>hybridflow: ?ignore ?\[[^\]]*committed-secret)"
    r"|gitleaks:allow|allowlist (?:nextline )?secret|\bnosec\b(?! *[BG](?!10[1567])\d)|noqa:.*S10[567]"
)
# A token that begins its line keeps this much of its provider's prefix, so that there is something to quote.
_PREFIX = 3


class Secret(NamedTuple):
    """What is kept of a secret: never its value."""

    line: int
    kind: Kind
    name: str
    confidence: float
    # Set when a comment on the line, or alone above it, accepts the secret: in our syntax or another scanner's.
    waiver: Literal["", "own", "foreign"] = ""


class Masked(NamedTuple):
    text: str
    secrets: tuple[Secret, ...] = ()


def masked(text: str, path: str = "") -> Masked:
    """All parsed files are treated alike, because their facts are cached by content and not by path."""
    spans = _spans(text, path, _MOST_ESCAPINGS)
    result = _replaced(text, spans) if spans else Masked(text)
    if not _SERVERS.search(path):
        return result
    # What is hidden only here is doubtful, and no finding.
    both = zip(result.text, hidden_in_json(text), strict=True)
    return result._replace(text="".join(MASK if other == MASK else own for own, other in both))


def quotable(line: str) -> str:
    """The part of a line before its first secret, or when nothing stands there, the first part after it."""
    return next((part.strip() for part in line.split(MASK) if part.strip()), "")


def _spans(text: str, path: str, escapings: int) -> list[Span]:
    # These have one byte for each character, so their offsets are also offsets in `text`.
    plain = text.encode("ascii", "replace")
    lowered = plain.lower()
    role = role_of(path)
    bare = not family_of(path) and (role not in ("source", "template", "style") or path.endswith(_SHELL))
    spans = [*shapes.private_keys(text), *shapes.tokens(text, plain), *shapes.urls(text)]
    if role != "translation":
        spans += [*names.named(text, lowered, bare=bare), *names.signing_keys(text, lowered)]
    if escapings and (lines := list(_lines_with_escapes(text))):
        inner = Unescaped(text, lines)
        found = _spans(inner.text, path, escapings - 1)
        spans += [Span(*inner.source(span.start, span.end), *span[2:]) for span in found]
    return spans


def _lines_with_escapes(text: str) -> Iterator[tuple[int, int]]:
    """Their strings may hold code or JSON of their own, as a notebook's cells and a request's body do."""
    end = 0
    while found := _ESCAPE.search(text, end):
        end = len(text) if (end := text.find("\n", found.end())) < 0 else end
        yield text.rfind("\n", 0, found.start()) + 1, end


def _replaced(text: str, spans: list[Span]) -> Masked:
    parts: list[str] = []
    secrets: dict[int, Secret] = {}
    done, line = 0, 1
    for start, end, kind, name, confidence in sorted(spans, key=lambda span: span.start):
        is_new = start >= done and (kind != "key" or start == end)
        *above, before = text[max(0, start - _NEARBY) : start].split("\n")
        if kind == "token" and not before.strip():
            start += _PREFIX
        start = max(start, done)
        line += text.count("\n", done, start)
        if is_new and (line not in secrets or confidence > secrets[line].confidence):
            comments = [previous for previous in above[-1:] if previous.lstrip().startswith(("#", "//", ";"))]
            waiver = _WAIVER.search(" ".join([*comments, text[end : end + _NEARBY].partition("\n")[0]]))
            secrets[line] = Secret(
                line, kind, name, confidence, ("own" if waiver["own"] else "foreign") if waiver else ""
            )
        parts += [text[done:start], MASK * (end - start)]
        done = max(start, end)
    values = dict.fromkeys(text[span.start : span.end] for span in spans if span.kind != "key")
    return Masked(_without_repeats("".join([*parts, text[done:]]), list(values)), tuple(secrets.values()))


def _without_repeats(text: str, values: list[str]) -> str:
    """Also mask each value wherever else it occurs, such as in a comment, where nothing marks it as a secret."""
    for value in values[:_MOST_REPEATED]:
        look, mask = look_of(value), MASK * len(value)
        if look == "random":
            text = text.replace(value, mask)
        elif look == "chosen":
            # Outside quotes, a password that a person chose could be a name in the code.
            for quoted in ("'{}'", '"{}"', r'"{}\"'):
                text = text.replace(quoted.format(value), quoted.format(mask))
    return text

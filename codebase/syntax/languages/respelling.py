"""Valid code that a grammar does not know, put in words that it does.

Only the parser sees the other spelling. It has the same length and the same lines, so every node still gives the text
that the file has in its place.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tree_sitter import Node

Parse = Callable[[bytes], Node]

_VISIBLE = re.compile(rb"\S")
_TRIALS = 3


def blank(code: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", code)


def as_name(code: bytes) -> bytes:
    """An identifier that fills its first line."""
    first, newline, rest = code.partition(b"\n")
    return b"_" * len(first) + newline + blank(rest)


def swap(old: bytes, new: bytes) -> Callable[[bytes], bytes]:
    return lambda code: code.replace(old, new)


def written_as(word: bytes) -> Callable[[bytes], bytes]:
    return lambda code: word + blank(code[len(word) :])


class Respelling(NamedTuple):
    # What is rewritten is its first group, or else all that it matches.
    pattern: bytes
    rewrite: Callable[[bytes], bytes] = blank
    # Where a pattern also matches other code: the node types of which one has to be the next token or its parent.
    only_in: tuple[str, ...] = ()
    # A text that shows that the grammar may misread such code without reporting an error.
    misread_at: bytes | None = None


def respelled(code: bytes, root: Node, rules: Sequence[Respelling], parse: Parse) -> tuple[bytes, Node]:
    """The code as the grammar can read it, and its tree. `root` is the tree of the code as it is written."""
    edits = [
        (match.span(match.lastindex or 0), rule)
        for rule in rules
        if root.has_error or (rule.misread_at and rule.misread_at in code)
        for match in re.finditer(rule.pattern, code)
    ]
    for _ in range(_TRIALS):
        if not edits:
            break
        trial = bytearray(code)
        for (start, end), rule in edits:
            trial[start:end] = rule.rewrite(bytes(trial[start:end]))
        tree = parse(bytes(trial))
        fitting = [(span, rule) for span, rule in edits if _fits(rule, tree, trial, span[0])]
        if len(fitting) == len(edits):
            return (bytes(trial), tree) if root.has_error or not tree.has_error else (code, root)
        edits = fitting
    return code, root


def _fits(rule: Respelling, root: Node, code: bytearray, start: int) -> bool:
    if not rule.only_in:
        return True
    visible = _VISIBLE.search(code, start)
    token = root.descendant_for_byte_range(*visible.span()) if visible else None
    return token is not None and any(node and node.type in rule.only_in for node in (token, token.parent))

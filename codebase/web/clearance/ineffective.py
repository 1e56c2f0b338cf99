"""Checks that are written in a function and stop nobody."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...files.words import spoken
from ...program import Program
from ...semantic.sources import Definition
from ...syntax import ir
from ..trees import shared_trees
from . import words
from .reading import statements

# `goes on`: a refusal is sent or made, and the function is not left. `unused`: a question's answer is dropped.
# `not awaited`: a test looks at the promise of an answer, which is always true.
Flaw = Literal["goes on", "unused", "not awaited"]

_REFUSAL = re.compile(r"\b(40[13]|unauthori[sz]ed|forbidden|permission denied|access denied)\b")
# These write or make an answer, and return.
_ANSWERS = re.compile(
    r"^(send|json|end|status|send status|error|string|write header|jsonify|abort with \w+( json)?)$"
    r"|^(http |json )?response\b|(exception|error|denied)$"
)
_MAKES = re.compile(r"^(http |json )?response\b|(exception|denied)$|^jsonify$")
_ASKS = re.compile(r"^(user |current user )?(can|cannot|has|is|allows|denies)\b")
_IDLE = re.compile(r"^(next|log|debug|info|warn|warning|error|print\w*|abort)$")


class Ineffective(NamedTuple):
    flaw: Flaw
    line: int
    text: str


class IneffectiveChecks:
    def __init__(self, program: Program, path: str) -> None:
        self._program, self._path, self._trees = program, path, shared_trees(program)

    def between(self, first: int, last: int) -> Iterator[Ineffective]:
        """In the function on some lines."""
        outer = self._trees.definition(self._path, first, last)
        if outer is None:
            return
        for node in ir.walk(outer):
            if isinstance(node, ir.Function) and not node.is_expression:
                yield from self._in_block(node.body, [])
            elif isinstance(node, ir.Branch):
                yield from self._not_awaited(node.test)

    def _in_block(self, block: ir.Node, after: list[ir.Node]) -> Iterator[Ineffective]:
        """`after` is what runs when the block has come to its end."""
        own = list(statements(block))
        for position, node in enumerate(own):
            rest = [*own[position + 1 :], *after]
            if isinstance(node, ir.Call) and self._is_question(node):
                yield Ineffective("unused", node.line, words.written(node))
            elif isinstance(node, ir.Try):
                tried = [item for item in node.items if not isinstance(item, ir.Arm)]
                yield from self._in_block(ir.Group(node.line, tried), rest)
            elif isinstance(node, ir.Branch):
                match list(statements(node.then)):
                    case [*before, ir.Call() as call] if self._only_answers(call) and self._is_refusal(call):
                        is_lost = _MAKES.search(spoken(ir.dotted(call.callee))) is not None
                        is_alone = all(isinstance(one, ir.Call) for one in before)
                        if is_alone and _does_work(rest, is_lost=is_lost):
                            yield Ineffective("goes on", call.line, words.written(call))
                    case _:
                        yield from self._in_block(node.then, rest)
                yield from self._in_block(node.otherwise, rest)

    def _is_refusal(self, call: ir.Call) -> bool:
        text = words.written(call)
        return _REFUSAL.search(" ".join([words.in_words(text), *re.findall(r"\b\d+\b", text)])) is not None

    def _only_answers(self, call: ir.Call) -> bool:
        """Whether it is known to return. A call that is not understood may raise."""
        chain = ir.dotted(call.callee)
        found = self._program.resolver.definition(self._path, call.line, chain)
        if found is None or found.symbol.kind == "class":
            is_logged = "log" in chain.lower() or "console" in chain
            is_bare = isinstance(call.callee, ir.Name) and not chain[:1].isupper() and chain != "jsonify"
            return _ANSWERS.search(spoken(chain)) is not None and not is_logged and not is_bare
        function = self._function(found)
        nodes = ir.everything(function.body) if function else []
        calls = [spoken(ir.dotted(node.callee)) for node in nodes if isinstance(node, ir.Call)]
        return "write header" in calls and "panic" not in calls

    def _is_question(self, call: ir.Call) -> bool:
        chain = ir.dotted(call.callee)
        # A base class's guard is also called for what it leaves on the request.
        if chain.startswith("super") or not _ASKS.search(spoken(chain)) or not words.level_asked(call):
            return False
        found = self._program.resolver.definition(self._path, call.line, chain)
        if found is None:
            return words.is_caller(chain) or spoken(chain) in ("allows", "denies")
        function = self._function(found)
        nodes = ir.everything(function.body) if function else []
        exits = [node for node in nodes if isinstance(node, ir.Exit)]
        # What it calls in a statement of its own may raise.
        acts = function is not None and any(isinstance(node, ir.Call) for node in _all_statements(function.body))
        gives = all(one.kind == "return" and words.written(one.value) for one in exits)
        is_plain = not any(isinstance(node, ir.Call) and words.level_enforced(node) for node in nodes)
        return bool(exits) and gives and is_plain and not acts

    def _not_awaited(self, test: ir.Node) -> Iterator[Ineffective]:
        if (isinstance(test, ir.Operation) and test.operator in ("not", "and", "or")) or type(test) is ir.Group:
            for operand in test.children():
                yield from self._not_awaited(operand)
        elif isinstance(test, ir.Call) and not test.is_awaited and words.level_asked(test):
            found = self._program.resolver.definition(self._path, test.line, ir.dotted(test.callee))
            function = self._function(found) if found else None
            if function and function.is_async and "await" not in self._program.lines(self._path)[test.line - 1]:
                yield Ineffective("not awaited", test.line, words.written(test))

    def _function(self, definition: Definition) -> ir.Function | None:
        node = self._trees.definition(definition.path, definition.symbol.line, definition.symbol.end)
        return node if isinstance(node, ir.Function) else None


def _all_statements(block: ir.Node) -> Iterator[ir.Node]:
    for node in statements(block):
        yield node
        inner = [node.then, node.otherwise] if isinstance(node, ir.Branch) else []
        for part in node.items if isinstance(node, ir.Try | ir.Arm) else inner:
            yield from _all_statements(part)


def _does_work(rest: list[ir.Node], *, is_lost: bool) -> bool:
    """Whether anything follows that a refused caller should not get. An aborted chain calls no next handler."""
    for node in rest:
        calls = [one for one in ir.walk(node) if isinstance(one, ir.Call)]
        if any(ir.dotted(one.callee) == "next" or not _IDLE.search(spoken(ir.dotted(one.callee))) for one in calls):
            return True
        if isinstance(node, ir.Exit):
            return is_lost
    return False

"""Building a template's tree from its tags, which come one after another."""

import re
from typing import Literal, NamedTuple

from .. import ir
from ..analysis import parse
from .intrinsics import LINK, PRINT, PRINT_RAW

# A tag that is longer than this counts as never closed, which keeps reading linear.
LONGEST_TAG = 4000
STRING = r"\"[^\"\n]*\"|'[^'\n]*'"
# What lies in more blocks than this is read as if it followed them.
_MAX_NESTING = 40
_LINK_ELEMENT = re.compile(r"""<(?:a|area)\s(?:[^<>]|(?<=[-=%])>|<%)*(?<![:\w-])href=["']?\Z""")
_LONGEST_ELEMENT = 300


class _Block(NamedTuple):
    # What the tag that closes it has to name.
    label: str
    node: ir.Node
    body: ir.Group
    # How many blocks it lies in. An `elif` does not count.
    depth: int = 0


class Builder:
    def __init__(self, language: Literal["py", "php", "js"]) -> None:
        """`language` is the suffix of the language whose parser reads the expressions."""
        self._language = language
        self.root = ir.Group(1, [])
        self._blocks = [_Block("", self.root, self.root)]

    def code(self, text: str, line: int) -> ir.Node:
        """Parse an expression or some statements that begin on a line of the template."""
        if self._language == "php":
            text = f"<?php {text};"
        elif self._language == "py":
            text = text.replace("\n", " ").strip()
        root = parse(f"template.{self._language}", text).root
        for node in ir.everything(root):
            node.line += line - 1
        while type(root) is ir.Group and len(root.items) == 1:
            root = root.items[0]
        return root

    def add(self, node: ir.Node) -> None:
        self._blocks[-1].body.items.append(node)

    def call(self, name: str, arguments: list[ir.Node], line: int) -> None:
        self.add(ir.Call(line, ir.Name(line, name), arguments))

    def output(self, expression: ir.Node, line: int, *, is_raw: bool, is_link: bool = False) -> None:
        # An expression that did not parse is a group of the parts that did, and any of them may be printed.
        parts = expression.items if type(expression) is ir.Group else [expression]
        self.call(
            PRINT_RAW if is_raw else PRINT,
            [*parts, ir.Pair(line, LINK, ir.Constant(line, "true"))] if is_link else parts,
            line,
        )

    def open(self, label: str, node: ir.Node) -> None:
        """Add a node, and make what follows its body until the block is closed."""
        body = ir.Group(node.line, [])
        if isinstance(node, ir.Branch):
            node.then = body
        elif isinstance(node, ir.Loop | ir.Function):
            node.body = body
        self.add(node)
        outer = self._blocks[-1]
        depth = outer.depth + (label != "elif")
        if depth > _MAX_NESTING:
            if isinstance(node, ir.Loop) and node.item:
                self.add(ir.Assign(node.line, node.item, ir.Index(node.line, node.source, ir.Group(node.line, []))))
            node = body = outer.body
        self._blocks.append(_Block(label, node, body, depth))

    def open_loop(self, label: str, item: ir.Node, source: ir.Node, line: int) -> None:
        self.open(label, ir.Loop(line, item, source, ir.Group(line, [])))

    def open_branch(self, label: str, test: ir.Node, line: int) -> None:
        self.open(label, ir.Branch(line, test, ir.Group(line, []), ir.Group(line, [])))

    def otherwise(self, test: ir.Node | None, line: int) -> None:
        """Begin the `else` of the innermost block, or with a test its `elif`."""
        if len(self._blocks) == 1:
            return
        label, node, body, depth = self._blocks.pop()
        rest = ir.Group(line, [])
        if isinstance(node, ir.Branch):
            node.otherwise = rest
        elif depth > _MAX_NESTING:
            rest = body
        else:
            self.add(rest)
        self._blocks.append(_Block(label, rest, rest, depth))
        if test is not None:
            self.open_branch("elif", test, line)

    def close(self, label: str) -> None:
        """Close the innermost block with that label, and any that were left open inside it."""
        if any(block.label == label for block in self._blocks[1:]):
            while self._blocks.pop().label != label:
                pass


def text_until(closer: str, text: str, start: int) -> str:
    """The inside of a tag, or nothing if it is never closed."""
    end = text.find(closer, start, start + LONGEST_TAG)
    return text[start:end] if end >= 0 else ""


def starts_link(text: str, position: int) -> bool:
    """Whether what is printed at a position is the beginning of a link's address."""
    if not text.endswith(('href="', "href='", "href="), 0, position):
        return False
    return _LINK_ELEMENT.search(text, max(position - _LONGEST_ELEMENT, 0), position) is not None


class Lines:
    """The line numbers of positions in a text, which have to be asked for in ascending order."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._line = text, 0, 1

    def at(self, position: int) -> int:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
        return self._line

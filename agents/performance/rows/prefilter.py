"""Which functions of a file may come to hold rows. The test is by words, and errs towards walking."""

import re
from collections.abc import Callable, Iterator, Set

from ....codebase.dataflow.calls import CONSTRUCTORS
from ....codebase.dataflow.frames import Closure
from ....codebase.libraries.format.calls import WordSet
from ....codebase.syntax import ir

_NAME = re.compile(r"\w+")


def may_hold_rows(root: ir.Node, names: Set[str], hints: WordSet) -> Callable[[Closure], bool]:
    """`names` are those of the models, of their collections and of the functions that return rows.

    Rows also come from a view's base class, and a template may find them by itself. `hints` are the words for that.
    """
    keywords = set(names)

    def mentions(node: ir.Node) -> bool:
        words = set(_words(node))
        return not keywords.isdisjoint(words) or any(word.lower() in hints for word in words)

    for statement in _statements(root):
        if isinstance(statement, ir.Assign) and mentions(statement.value):
            keywords.update(ir.bound_names(statement.target))
        elif isinstance(statement, ir.Import):
            keywords.update(alias for alias, original in statement.bound.items() if original in names)
    # A model's methods have a row as their object, and any class may keep rows in its fields.
    holders = {
        id(kind)
        for kind in _classes(root)
        if kind.name in keywords or any(map(mentions, filter(_sets_fields, _statements(kind.body))))
    }
    return lambda closure: bool(closure.owner and id(closure.owner.node) in holders) or mentions(closure.node)


def _sets_fields(statement: ir.Node) -> bool:
    return not isinstance(statement, ir.Function) or statement.name in CONSTRUCTORS


def _statements(block: ir.Node) -> Iterator[ir.Node]:
    for child in block.children():
        if isinstance(child, ir.Group | ir.Branch):
            yield from _statements(child)
        else:
            yield child


def _classes(block: ir.Node) -> Iterator[ir.Type]:
    for statement in _statements(block):
        if isinstance(statement, ir.Type):
            yield statement
            yield from _classes(statement.body)


def _words(top: ir.Node) -> Iterator[str]:
    for node in ir.everything(top):
        if type(node) is ir.Name:
            yield node.id
        elif type(node) is ir.Member:
            yield node.name
        elif type(node) is ir.Parameter and node.type:
            yield from _NAME.findall(node.type)
        elif type(node) is ir.Function:
            yield node.name

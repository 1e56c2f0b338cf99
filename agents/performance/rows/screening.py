"""Which functions of a file may come to hold rows. The test is by words, and errs towards walking."""

import re
from collections.abc import Callable, Iterator, Set
from functools import cache

from ....codebase import form
from ...dataflow.calls import CONSTRUCTORS
from ...dataflow.frames import Closure

# Rows also come from a view's base class, and a template may find them by itself.
_INDIRECT = re.compile(r"(?i)queryset|serializer|render|template|^view$")
_NAME = re.compile(r"\w+")


def may_hold_rows(root: form.Node, names: Set[str]) -> Callable[[Closure], bool]:
    """`names` are those of the models, of their collections and of the functions that return rows."""
    cues = set(names)

    def mentions(node: form.Node) -> bool:
        words = set(_words(node))
        return not cues.isdisjoint(words) or any(map(_is_indirect, words))

    for statement in _statements(root):
        if isinstance(statement, form.Assign) and mentions(statement.value):
            cues.update(form.bound_names(statement.target))
        elif isinstance(statement, form.Import):
            cues.update(alias for alias, original in statement.bound.items() if original in names)
    # A model's methods have a row as their object, and any class may keep rows in its fields.
    holders = {
        id(kind)
        for kind in _classes(root)
        if kind.name in cues
        or any(
            mentions(e) for e in _statements(kind.body) if not isinstance(e, form.Function) or e.name in CONSTRUCTORS
        )
    }
    return lambda closure: bool(closure.owner and id(closure.owner.node) in holders) or mentions(closure.node)


@cache
def _is_indirect(word: str) -> bool:
    return _INDIRECT.search(word) is not None


def _statements(block: form.Node) -> Iterator[form.Node]:
    for each in block.children():
        yield from _statements(each) if isinstance(each, form.Group | form.Branch) else [each]


def _classes(block: form.Node) -> Iterator[form.Type]:
    for each in _statements(block):
        yield from [each, *_classes(each.body)] if isinstance(each, form.Type) else ()


def _words(top: form.Node) -> Iterator[str]:
    for node in form.everything(top):
        if type(node) is form.Name:
            yield node.id
        elif type(node) is form.Member:
            yield node.name
        elif type(node) is form.Parameter and node.type:
            yield from _NAME.findall(node.type)
        elif type(node) is form.Function:
            yield node.name

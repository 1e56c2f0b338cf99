"""The repository's own filters and tags, by the names that templates call them."""

from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.cross_file import shared_cross_file
from ....codebase.files.families import family_of
from ....codebase.syntax import ir
from .vocabulary import Vocabulary, vocabulary


class Helper(NamedTuple):
    path: str
    # The function's name, or else the line on which it is written in place.
    function: str
    line: int = 0
    # Whether the template prints its result without escaping it.
    is_raw: bool = False


def helpers_in(codebase: Codebase, paths: list[str]) -> dict[str, Helper]:
    found: dict[str, Helper] = {}
    for path in paths:
        words = vocabulary(codebase.packs, family_of(path))
        if any(words.registers(use.name) for use in codebase.facts(path).uses):
            for name, function, is_raw in _registered(shared_cross_file(codebase).tree(path).root, words):
                found[name] = _helper(codebase, path, function)._replace(is_raw=is_raw)
    return found


def _registered(root: ir.Node, words: Vocabulary) -> Iterator[tuple[str, ir.Node, bool]]:
    """Each name with its function, and whether that is printed raw."""
    for node in ir.walk(root):
        if type(node) is ir.Function:
            for decorator in node.decorators:
                if words.is_a("helper", ir.dotted(decorator).removesuffix("()")):
                    given = (ir.literal(part) for part in ir.walk(decorator))
                    yield next(filter(None, given), node.name), node, False
        elif type(node) is ir.Call and words.is_a("helper_table", ir.dotted(node.callee)):
            yield from ((pair.key, pair.value, False) for pair in node.arguments if type(pair) is ir.Pair)
        elif type(node) is ir.Call and len(node.arguments) > 1 and words.is_a("helper", ir.dotted(node.callee)):
            first, second, *options = node.arguments
            name, function = (first, second) if ir.literal(first) else (second, first)
            keys = (pair.key for option in options for pair in ir.walk(option) if type(pair) is ir.Pair)
            if text := ir.literal(name):
                yield text, function, words.is_a("raw_helper", *keys)
        elif type(node) is ir.Assign and type(entry := node.target) is ir.Index:
            text = ir.literal(entry.key)
            if text and words.is_a("helper_table", ir.dotted(entry.owner)):
                yield text, node.value, False


def _helper(codebase: Codebase, path: str, function: ir.Node) -> Helper:
    if type(function) is ir.Function:
        return Helper(path, function.name, 0 if function.name else function.line)
    if isinstance(function, ir.Items) and function.items:
        # An object and the name of its method.
        return Helper(path, ir.literal(function.items[-1]) or "")
    found = codebase.resolver.definition(path, function.line, ir.dotted(function))
    return Helper(found.path, found.symbol.name) if found else Helper(path, "")

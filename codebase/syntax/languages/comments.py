"""The types and annotations that JSDoc and PHPDoc comments give to the code below them."""

import re

from .. import ir
from .base import Syntax, line, text

RESULT, VARIABLE = "return", "var"
# A comment stands before the whole statement, of which a function may be a part.
_HOLDERS = frozenset(
    "export_statement lexical_declaration variable_declaration variable_declarator expression_statement "
    "assignment_expression pair".split()
)
_TAG = re.compile(
    r"@(param|returns?|var|type|property(?:-read)?)[ \t]+"
    r"(?:\{(?P<braced>.+)\}|(?P<bare>[^\s<$]+(?:<.*>\S*)?))(?:[ \t]+[\[$]?(?P<name>[\w.]+))?"
)
_ANNOTATION = re.compile(r"@(?:\w+\\)*([A-Z]\w*)(?:\(([^()]*))?")
_OPTION = re.compile(r'(\w+)\s*=\s*"?([\w\\]+)')


def annotations(node: Syntax) -> list[ir.Node]:
    """Such as `@ORM\\Column(type="string")`, as calls whose options are all texts."""
    before, at = node.prev_named_sibling, line(node)
    if before is None or before.type != "comment":
        return []
    return [
        ir.Call(
            at, ir.Name(at, name), [ir.Pair(at, key, ir.Text(at, [value])) for key, value in _OPTION.findall(given)]
        )
        for name, given in _ANNOTATION.findall(text(before))
    ]


def documented_types(node: Syntax) -> dict[str, str]:
    """By the name of a parameter or a property, or under `RESULT` and `VARIABLE`."""
    while (parent := node.parent) is not None and parent.type in _HOLDERS:
        node = parent
    before = node.prev_named_sibling
    if before is None or before.type != "comment":
        return {}
    types: dict[str, str] = {}
    for tag in _TAG.finditer(text(before)):
        name = RESULT if tag[1].startswith("return") else VARIABLE if tag[1] in ("var", "type") else tag["name"]
        if name:
            types[name] = tag["braced"] or tag["bare"]
    return types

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
_WITH_ARGUMENTS = re.compile(r"(?m)^[ \t]*/?\*+[ \t]*@((?:\w+\\)*[A-Z]\w*)\(")
_TOKEN = re.compile(
    r'(?:"?(?P<key>\w++)"?\s*+[=:](?!:)\s*+)?(?:"(?P<text>[^"]*+)"|(?P<open>[({])|(?P<word>[\w\\:]++))|(?P<close>[)}])'
)
_DEEPEST = 8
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


def definition_annotations(node: Syntax) -> list[ir.Node]:
    """Those above a class or a method that begin a line and have arguments, as the attributes that replaced them."""
    before = node.prev_named_sibling
    if before is None or before.type != "comment" or not (comment := text(before)).startswith("/**"):
        return []
    found: list[ir.Node] = []
    for match in _WITH_ARGUMENTS.finditer(comment):
        at = line(before) + comment.count("\n", 0, match.start(1))
        name = match[1].rpartition("\\")[2]
        callee = ir.Name(at, name, "" if name == match[1] else match[1])
        found.append(ir.Call(at, callee, _arguments(comment, match.end(), at)))
    return found


def _arguments(comment: str, start: int, at: int) -> list[ir.Node]:
    """Texts and lists of them, up to the bracket that closes the annotation."""
    lists: list[list[ir.Node]] = [[]]
    for token in _TOKEN.finditer(comment, start):
        if token["close"]:
            if len(lists) == 1:
                break
            lists.pop()
            continue
        items = ir.Items(at, [])
        value = items if token["open"] else ir.Text(at, [token["text"] or token["word"] or ""])
        lists[-1].append(ir.Pair(at, token["key"], value) if token["key"] else value)
        if token["open"]:
            if len(lists) == _DEEPEST:
                break
            lists.append(items.items)
    return lists[0]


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

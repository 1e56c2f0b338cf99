"""Python."""

import re

import tree_sitter_python

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, line, text
from .respelling import Respelling, swap, written_as


def _module(written: str) -> str:
    dots = len(written) - len(written.lstrip("."))
    path = written[dots:].replace(".", "/")
    return base.relative("../" * (dots - 1) + (path or ".")) if dots else path


def _imported(node: Syntax) -> list[str]:
    return [text(name.child_by_field_name("name") or name) for name in node.children_by_field_name("name")]


def _aliases(node: Syntax) -> list[tuple[str, str]]:
    aliases = (base.field_text(name, "alias") for name in node.children_by_field_name("name"))
    return list(zip(_imported(node), aliases, strict=True))


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    imports = (ir.Import(line(node), _module(name), [], alias, {alias or name: ""}) for name, alias in _aliases(node))
    return ir.Group(line(node), list(imports))


def _import_from(_: Lowerer, node: Syntax) -> ir.Node:
    bound = {alias or name: name for name, alias in _aliases(node)}
    module = _module(base.field_text(node, "module_name"))
    return ir.Import(line(node), module, _imported(node), bound=bound, is_wildcard=not bound, is_export=True)


def _class(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition("argument_list")(lowerer, node)
    listed = children(node.child_by_field_name("superclasses"), "identifier", "attribute", "subscript")
    result.supertypes = [text(supertype) for supertype in listed]
    if any(name.rpartition(".")[2] == "Protocol" for name in result.bases):
        result.kind = "interface"
    return result


def _conditional(lowerer: Lowerer, node: Syntax) -> ir.Node:
    parts = lowerer.siblings(node.named_children)
    return ir.Branch(line(node), parts[1], parts[0], parts[2]) if len(parts) == 3 else ir.Group(line(node), parts)


def _comprehension(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = lowerer.field(node, "body")
    for clause in reversed(children(node, "for_in_clause", "if_clause")):
        if clause.type == "if_clause":
            test = lowerer.all(clause.named_children, clause)
            result = ir.Branch(line(clause), test, result, ir.Group(line(clause), []))
        else:
            result = ir.Loop(line(clause), lowerer.field(clause, "left"), lowerer.field(clause, "right"), result)
            result.is_list = node.type == "list_comprehension"
    return result


def _for(lowerer: Lowerer, node: Syntax) -> ir.Node:
    loop = steps.for_each("left", "right")(lowerer, node) or ir.Group(line(node), [])
    return ir.Group(line(node), [loop, lowerer.field(node, "alternative")])


def _bind_as(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return ir.Assign(line(node), lowerer.field(node, "alias"), lowerer.all(node.named_children[:1], node))


PYTHON = base.Language(
    name="Python",
    family="python",
    suffixes=(".py", ".pyi"),
    grammar=tree_sitter_python.language,
    scoping=base.Scoping(
        has_block_scope=False, has_explicit_self=True, quotes_types=True, wrappers=frozenset({"Optional"})
    ),
    nesting=re.compile(rb"def\s|class\s|import\s|=\s*\(?\s*lambda"),
    respellings=(
        # `def first[T = int]()`
        Respelling(
            rb"\b(?:def|class|type)\s+\w+\s*(\[(?>(?:[^\[\]]|\[(?>(?:[^\[\]]|\[(?>(?:[^\[\]]|\[[^\[\]]*+\])*)\])*)\])*)\])",
            swap(b"=", b":"),
        ),
        # `return *[a], b`
        Respelling(rb"(?:=|\breturn|\byield|\bin)[ \t]*(\*)[\[(]"),
        Respelling(rb"(?m)^lazy +import\b", written_as(b"import")),
        Respelling(rb"(?m)^lazy +from\b", written_as(b"from")),
    ),
    steps={
        **steps.COMMON,
        **steps.for_types(steps.function, "function_definition lambda"),
        **steps.for_types(steps.assign("left", "right"), "assignment augmented_assignment"),
        **steps.for_types(steps.operation, "binary_operator boolean_operator comparison_operator not_operator"),
        **steps.for_types(steps.items, "list tuple set expression_list"),
        **steps.for_types(steps.spread, "list_splat dictionary_splat"),
        **steps.for_types(steps.string("string_content"), "string concatenated_string"),
        **steps.for_types(steps.branch(), "elif_clause"),
        **steps.for_types(
            _comprehension, "list_comprehension set_comprehension dictionary_comprehension generator_expression"
        ),
        "interpolation": lambda lowerer, node: lowerer.field(node, "expression"),
        "dictionary": steps.record,
        "slice": lambda lowerer, node: ir.Operation(line(node), ":", lowerer.siblings(node.named_children)),
        "assert_statement": steps.holding(ir.Assertion),
        "delete_statement": lambda lowerer, node: ir.Operation(line(node), "delete", lowerer.siblings(children(node))),
        "except_clause": steps.arm,
        "match_statement": steps.switch("subject"),
        "case_clause": steps.case("case_pattern"),
        "class_definition": _class,
        "attribute": steps.member("object", "attribute"),
        "subscript": steps.index("value", "subscript"),
        "call": steps.call("function"),
        "keyword_argument": steps.pair("name", "value"),
        "pair": steps.pair("key", "value"),
        "named_expression": steps.assign("name", "value"),
        "as_pattern": _bind_as,
        "for_statement": _for,
        "conditional_expression": _conditional,
        "import_statement": _import,
        "import_from_statement": _import_from,
    },
)

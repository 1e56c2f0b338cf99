"""Go."""

import re

import tree_sitter_go

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text

_VERSION = re.compile(r"[/.]v\d+$")


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    module, alias = base.field_text(node, "path").strip('"`'), base.field_text(node, "name")
    package = _VERSION.sub("", module).rpartition("/")[2]
    return ir.Import(line(node), module, [], alias, {alias or package: ""})


def _method(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result, receiver = steps.function(lowerer, node), node.child_by_field_name("receiver")
    result.owner = text(next(iter(descendants(receiver, "type_identifier")), None))
    result.receiver = text(next(iter(descendants(receiver, "identifier")), None))
    return result


def _list(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    return steps.items(lowerer, node) if node.named_child_count > 1 else base.group(lowerer, node)


def _slice(lowerer: Lowerer, node: Syntax) -> ir.Node:
    bounds = ir.Operation(line(node), ":", lowerer.each(node.named_children[1:]))
    return ir.Index(line(node), lowerer.field(node, "operand"), bounds)


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition()(lowerer, node)
    result.body = lowerer.field(node, "type")
    return result


def _field(_: Lowerer, node: Syntax) -> ir.Node:
    names = node.children_by_field_name("name")
    at, kind = line(node), base.field_text(node, "type")
    return ir.Group(at, [ir.Assign(at, ir.Name(at, text(each)), ir.Group(at, []), type=kind) for each in names])


def _for(lowerer: Lowerer, node: Syntax) -> ir.Node:
    for clause in children(node, "range_clause"):
        item, source = lowerer.field(clause, "left"), lowerer.field(clause, "right")
        return ir.Loop(line(node), item, source, lowerer.field(node, "body"))
    return steps.repeat(lowerer, node)


def _composite(lowerer: Lowerer, node: Syntax) -> ir.Node:
    entries = lowerer.each(children(node.child_by_field_name("body")))
    kind = node.child_by_field_name("type")
    if kind is not None and kind.type in ("type_identifier", "qualified_type"):
        return steps.called(lowerer.field(node, "type"), entries)
    return ir.Items(line(node), entries)


GO = base.Language(
    name="Go",
    family="go",
    suffixes=(".go",),
    grammar=tree_sitter_go.language,
    folder_is_scope=True,
    nesting=re.compile(rb"func\b|type\b|interface\b"),
    steps={
        **steps.COMMON,
        **steps.for_types(steps.function, "function_declaration func_literal method_elem"),
        **steps.for_types(steps.assign("left", "right"), "short_var_declaration assignment_statement"),
        **steps.for_types(steps.assign("name", "value"), "var_spec const_spec"),
        **steps.for_types(steps.constant, "int_literal float_literal rune_literal iota"),
        **steps.for_types(steps.arm, "type_case communication_case"),
        **steps.for_types(steps.case("value"), "expression_case default_case"),
        **steps.for_types(
            lambda lowerer, node: lowerer.field(node, "operand"), "type_assertion_expression type_conversion_expression"
        ),
        **steps.for_types(
            steps.string("interpreted_string_literal_content", "raw_string_literal_content"),
            "interpreted_string_literal raw_string_literal",
        ),
        **steps.for_types(_type, "type_spec type_alias"),
        "expression_switch_statement": steps.switch("value"),
        "expression_list": _list,
        "slice_expression": _slice,
        "variadic_argument": steps.spread,
        "package_identifier": steps.name,
        "package_clause": steps.skip,
        "method_declaration": _method,
        "field_declaration": _field,
        "selector_expression": steps.member("operand", "field"),
        "qualified_type": steps.member("package", "name"),
        "index_expression": steps.index("operand", "index"),
        "keyed_element": steps.pair("key", "value"),
        "composite_literal": _composite,
        "literal_value": steps.items,
        "for_statement": _for,
        "import_spec": _import,
    },
)

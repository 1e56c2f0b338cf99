"""Dart. Its grammar is flat: `a.b(c)` is three siblings, and a function's body follows its signature."""

import tree_sitter_dart

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text

_SIGNATURES = (
    "function_signature",
    "getter_signature",
    "setter_signature",
    "constructor_signature",
    "constant_constructor_signature",
    "factory_constructor_signature",
)


def _select(lowerer: Lowerer, owner: ir.Node, selector: Syntax) -> ir.Node:
    for holder in descendants(selector, "arguments", "index_selector", "identifier")[:1]:
        if holder.type == "arguments":
            return steps.called(owner, steps.arguments(lowerer, holder))
        if holder.type == "index_selector":
            return ir.Index(line(holder), owner, lowerer.all([holder], holder))
        return ir.Member(line(holder), owner, text(holder))
    return owner


def _join(lowerer: Lowerer, nodes: list[Syntax]) -> list[ir.Node]:
    joined: list[ir.Node] = []
    annotations: list[Syntax] = []
    for node in nodes:
        last = joined[-1] if joined else None
        if last is not None and node.type.endswith("selector") and node.type != "index_selector":
            joined[-1] = _select(lowerer, last, node)
        elif isinstance(last, ir.Function) and node.type == "function_body":
            last.body, last.end = lowerer.all([node], node), base.last_line(node)
        elif node.type in ("annotation", "marker_annotation"):
            annotations.append(node)
        else:
            joined += lowerer.each([*annotations, node])
            annotations.clear()
    return joined


def _sequence(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    items = _join(lowerer, node.named_children)
    return None if not items else items[0] if len(items) == 1 else ir.Group(line(node), items)


def _signature(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    names = children(node, "identifier")
    if not names:
        return None
    found = [
        ir.Parameter(line(each), text(descendants(each, "identifier")[-1]), "", [])
        for each in descendants(node, "formal_parameter")
        if descendants(each, "identifier")
    ]
    return ir.Function(line(names[-1]), base.last_line(node), text(names[-1]), [], ir.Group(line(node), []), found)


def _variable(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    names = children(node, "identifier")
    if not names:
        return None
    value = _join(lowerer, node.named_children[node.named_children.index(names[0]) + 1 :])
    return ir.Assign(line(names[0]), ir.Name(line(names[0]), text(names[0])), ir.Group(line(node), value))


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    uri = text(next(iter(descendants(node, "string_literal")), None)).strip("'\"")
    if uri.startswith("package:"):
        package, _slash, path = uri.removeprefix("package:").partition("/")
        return ir.Import(line(node), f"{package}/lib/{path}", [])
    return ir.Import(line(node), uri if ":" in uri else base.relative(uri or "."), [])


def _string(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return ir.Text(line(node), [text(node).strip("'\""), *lowerer.each(children(node, "template_substitution"))])


def _construct(lowerer: Lowerer, node: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, next(iter(children(node, "arguments")), None))
    return steps.called(lowerer.all(children(node, "type_identifier")[:1], node), given)


DART = base.Language(
    name="Dart",
    family="dart",
    suffixes=(".dart",),
    grammar=tree_sitter_dart.language,
    otherwise=_sequence,
    steps={
        **steps.for_types(steps.skip, "comment documentation_comment type_arguments type_parameters label"),
        **steps.for_types(steps.name, "identifier identifier_dollar_escaped type_identifier this super"),
        **steps.for_types(_signature, " ".join(_SIGNATURES)),
        **steps.for_types(
            steps.type_definition("superclass", "interfaces"),
            "class_definition enum_declaration mixin_declaration extension_declaration type_alias",
        ),
        **steps.for_types(_variable, "initialized_variable_definition initialized_identifier static_final_declaration"),
        **steps.for_types(_import, "import_or_export part_directive"),
        **steps.for_types(_construct, "const_object_expression new_expression"),
        "annotation": steps.decorator,
        "string_literal": _string,
        "function_expression": lambda lowerer, node: ir.Function(
            line(node), base.last_line(node), "", [], lowerer.field(node, "body"), []
        ),
        "throw_expression": lambda lowerer, node: ir.Exit(
            line(node), "raise", _sequence(lowerer, node) or ir.Group(line(node), [])
        ),
    },
)

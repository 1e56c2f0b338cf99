"""Rust."""

import tree_sitter_rust

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text


def _used_paths(node: Syntax | None) -> list[str]:
    if node is None:
        return []
    match node.type:
        case "use_list":
            return [path for child in children(node) for path in _used_paths(child)]
        case "scoped_use_list":
            prefix = base.field_text(node, "path")
            return [f"{prefix}::{path}" for path in _used_paths(node.child_by_field_name("list"))]
        case "use_as_clause":
            return [base.field_text(node, "path")]
        case _:
            return [text(node)]


def _inline_modules(node: Syntax) -> list[str]:
    """The names of the `mod name { }` blocks around a node, outermost first."""
    names: list[str] = []
    while node.parent is not None:
        node = node.parent
        if node.type == "mod_item":
            names.insert(0, base.field_text(node, "name"))
    return names


def _from_file(node: Syntax, parts: list[str]) -> str:
    """The items of an inline module count as its file's, so a `super` that only leaves such a module is `self`."""
    if parts[0] == "super":
        inside = min(parts.count("super"), len(_inline_modules(node)))
        parts = parts[inside:] if inside < parts.count("super") else ["self", *parts[inside:]]
    return "/".join(parts)


def _use(_: Lowerer, node: Syntax) -> ir.Node:
    imports: list[ir.Node] = []
    for path in _used_paths(node.child_by_field_name("argument")):
        first, *rest = [part for part in path.split("::") if part != "*"] or [""]
        rest = [part for part in rest if part != "self"]
        imports.append(ir.Import(line(node), _from_file(node, [first, *rest]), rest[-1:]))
    return ir.Group(line(node), imports)


def _module(lowerer: Lowerer, node: Syntax) -> ir.Node:
    if node.child_by_field_name("body"):
        return lowerer.field(node, "body")
    return ir.Import(line(node), "/".join(["self", *_inline_modules(node), base.field_text(node, "name")]), [])


def _implementation(lowerer: Lowerer, node: Syntax) -> ir.Node:
    owner = text(next(iter(descendants(node.child_by_field_name("type"), "type_identifier")), None))
    traits = [text(each) for each in descendants(node.child_by_field_name("trait"), "type_identifier")[:1]]
    return ir.Type(line(node), base.last_line(node), owner, [], lowerer.field(node, "body"), traits, reopens=True)


def _macro(lowerer: Lowerer, node: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, next(iter(children(node, "token_tree")), None))
    return steps.called(lowerer.all(node.named_children[:1], node), given)


RUST = base.Language(
    name="Rust",
    family="rust",
    suffixes=(".rs",),
    grammar=tree_sitter_rust.language,
    steps={
        **steps.COMMON,
        **steps.for_types(steps.function, "function_item function_signature_item closure_expression"),
        **steps.for_types(steps.type_definition(), "struct_item enum_item union_item trait_item type_item"),
        **steps.for_types(steps.assign("name", "value"), "const_item static_item"),
        **steps.for_types(steps.constant, "integer_literal float_literal boolean_literal"),
        **steps.for_types(steps.string("string_content"), "string_literal raw_string_literal"),
        **steps.for_types(steps.member("path", "name"), "scoped_identifier scoped_type_identifier"),
        **steps.for_types(steps.repeat, "while_expression loop_expression"),
        **steps.for_types(steps.items, "array_expression tuple_expression"),
        **steps.for_types(_macro, "macro_invocation attribute"),
        "attribute_item": steps.decorator,
        "field_expression": steps.member("value", "field"),
        "let_declaration": steps.assign("pattern", "value"),
        "for_expression": steps.for_each("pattern", "value"),
        "if_expression": steps.branch(),
        "match_arm": steps.arm,
        "return_expression": steps.leave("return"),
        "impl_item": _implementation,
        "use_declaration": _use,
        "mod_item": _module,
    },
)

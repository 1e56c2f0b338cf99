"""Rust."""

import tree_sitter_rust

from .. import form
from . import base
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


def _use(_: Lowerer, node: Syntax) -> form.Node:
    imports: list[form.Node] = []
    for path in _used_paths(node.child_by_field_name("argument")):
        first, *rest = [part for part in path.split("::") if part != "*"] or [""]
        rest = [part for part in rest if part != "self"]
        start = {"crate": "src", "super": ".", "self": "."}.get(first, first)
        imports.append(form.Import(line(node), "/".join([start, *rest]), rest[-1:]))
    return form.Group(line(node), imports)


def _module(lowerer: Lowerer, node: Syntax) -> form.Node:
    if node.child_by_field_name("body"):
        return lowerer.field(node, "body")
    return form.Import(line(node), base.relative(base.field_text(node, "name") or "."), [])


def _implementation(lowerer: Lowerer, node: Syntax) -> form.Node:
    owner = text(next(iter(descendants(node.child_by_field_name("type"), "type_identifier")), None))
    traits = [text(each) for each in descendants(node.child_by_field_name("trait"), "type_identifier")[:1]]
    return form.Type(line(node), base.last_line(node), owner, [], lowerer.field(node, "body"), traits, reopens=True)


def _macro(lowerer: Lowerer, node: Syntax) -> form.Node:
    given = base.arguments(lowerer, next(iter(children(node, "token_tree")), None))
    return base.called(lowerer.all(node.named_children[:1], node), given)


RUST = base.Language(
    name="Rust",
    family="rust",
    suffixes=(".rs",),
    grammar=tree_sitter_rust.language,
    steps={
        **base.COMMON,
        **base.for_types(base.function, "function_item function_signature_item closure_expression"),
        **base.for_types(base.type_definition(), "struct_item enum_item union_item trait_item type_item"),
        **base.for_types(base.assign("name", "value"), "const_item static_item"),
        **base.for_types(base.constant, "integer_literal float_literal boolean_literal"),
        **base.for_types(base.string("string_content"), "string_literal raw_string_literal"),
        **base.for_types(base.member("path", "name"), "scoped_identifier scoped_type_identifier"),
        **base.for_types(base.repeat, "while_expression loop_expression"),
        **base.for_types(base.items, "array_expression tuple_expression"),
        **base.for_types(_macro, "macro_invocation attribute"),
        "attribute_item": base.decorator,
        "field_expression": base.member("value", "field"),
        "let_declaration": base.assign("pattern", "value"),
        "for_expression": base.for_each("pattern", "value"),
        "if_expression": base.branch(),
        "match_arm": base.arm,
        "return_expression": base.leave("return"),
        "impl_item": _implementation,
        "use_declaration": _use,
        "mod_item": _module,
    },
)

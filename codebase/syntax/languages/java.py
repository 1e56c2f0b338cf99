"""Java."""

import tree_sitter_java

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, line, text


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    module = text(next(iter(children(node, "scoped_identifier", "identifier")), None)).replace(".", "/")
    names = [] if children(node, "asterisk") else [module.rpartition("/")[2]]
    return ir.Import(line(node), module, names, bound={name: name for name in names})


JAVA = base.Language(
    name="Java",
    family="java",
    suffixes=(".java",),
    grammar=tree_sitter_java.language,
    folder_is_scope=True,
    steps={
        **steps.COMMON,
        **steps.for_types(steps.function, "method_declaration constructor_declaration lambda_expression"),
        **steps.for_types(
            steps.type_definition("superclass", "super_interfaces", "extends_interfaces"),
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        ),
        **steps.for_types(steps.constant, "decimal_integer_literal decimal_floating_point_literal null_literal"),
        **steps.for_types(steps.call("name"), "annotation marker_annotation"),
        **steps.for_types(steps.items, "array_initializer element_value_array_initializer"),
        **steps.for_types(steps.arm, "switch_block_statement_group switch_rule"),
        "package_declaration": steps.skip,
        "string_literal": steps.string("string_fragment", "multiline_string_fragment"),
        "field_access": steps.member("object", "field"),
        "array_access": steps.index("array", "index"),
        "method_invocation": steps.method_call("object"),
        "object_creation_expression": steps.call("type"),
        "element_value_pair": steps.pair("key", "value"),
        "variable_declarator": steps.assign("name", "value"),
        "enhanced_for_statement": steps.for_each("name", "value"),
        "import_declaration": _import,
    },
)

"""Java."""

import tree_sitter_java

from .. import form
from . import base
from .base import Lowerer, Syntax, children, line, text


def _import(_: Lowerer, node: Syntax) -> form.Node:
    module = text(next(iter(children(node, "scoped_identifier", "identifier")), None)).replace(".", "/")
    names = [] if children(node, "asterisk") else [module.rpartition("/")[2]]
    return form.Import(line(node), module, names, bound={name: name for name in names})


JAVA = base.Language(
    name="Java",
    family="java",
    suffixes=(".java",),
    grammar=tree_sitter_java.language,
    folder_is_scope=True,
    steps={
        **base.COMMON,
        **base.for_types(base.function, "method_declaration constructor_declaration lambda_expression"),
        **base.for_types(
            base.type_definition("superclass", "super_interfaces", "extends_interfaces"),
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        ),
        **base.for_types(base.constant, "decimal_integer_literal decimal_floating_point_literal null_literal"),
        **base.for_types(base.call("name"), "annotation marker_annotation"),
        **base.for_types(base.items, "array_initializer element_value_array_initializer"),
        **base.for_types(base.arm, "switch_block_statement_group switch_rule"),
        "package_declaration": base.skip,
        "string_literal": base.string("string_fragment", "multiline_string_fragment"),
        "field_access": base.member("object", "field"),
        "array_access": base.index("array", "index"),
        "method_invocation": base.method_call("object"),
        "object_creation_expression": base.call("type"),
        "element_value_pair": base.pair("key", "value"),
        "variable_declarator": base.assign("name", "value"),
        "enhanced_for_statement": base.for_each("name", "value"),
        "import_declaration": _import,
    },
)

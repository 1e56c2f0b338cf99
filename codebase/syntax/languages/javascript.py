"""JavaScript, TypeScript and the script blocks of Vue components."""

import re

import tree_sitter_javascript
import tree_sitter_typescript

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text

_SCRIPT = re.compile(r"""<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)(?:</script\s*>|\Z)""", re.DOTALL | re.IGNORECASE)
_declare = steps.assign("name", "value")
_call = steps.call("function")


def _import(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    source = node.child_by_field_name("source")
    if source is None:
        is_default = any(each.type == "default" for each in node.children)
        return ir.Default(line(node), lowerer.each(node.named_children)) if is_default else base.group(lowerer, node)
    clauses = children(node, "import_clause", "export_clause")
    names = [text(each) for clause in clauses for each in descendants(clause, "identifier")]
    whole = [each for clause in clauses for each in children(clause, "identifier", "namespace_import")]
    alias = text(whole[0]).split()[-1] if whole else ""
    single = (each for clause in clauses for each in descendants(clause, "import_specifier", "export_specifier"))
    bound = {text(each.named_children[-1]): text(each.named_children[0]) for each in single if each.named_children}
    return ir.Import(line(node), text(source).strip("'\""), names, alias, bound | ({alias: ""} if alias else {}))


def _call_or_require(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = _call(lowerer, node)
    if isinstance(result, ir.Call) and ir.dotted(result.callee) in ("require", "import") and result.arguments:
        module = ir.literal(result.arguments[0])
        return ir.Import(result.line, module, []) if module else result
    return result


def _declarator(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = _declare(lowerer, node)
    if isinstance(result, ir.Assign) and isinstance(result.value, ir.Import):
        result.value.names = ir.bound_names(result.target)
        result.value.alias = result.target.id if isinstance(result.target, ir.Name) else ""
        if isinstance(result.target, ir.Record):
            for entry in result.target.items:
                for name in ir.bound_names(entry):
                    result.value.bound[name] = entry.key if isinstance(entry, ir.Pair) else name
        else:
            result.value.bound = dict.fromkeys(result.value.names, "")
        return result.value
    return result


def _pair(lowerer: Lowerer, node: Syntax) -> ir.Node:
    key, value = base.field_text(node, "key").strip("'\""), lowerer.field(node, "value")
    if isinstance(value, ir.Function) and key.isidentifier():
        value.name = key
    return ir.Pair(line(node), key, value)


def _element(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    """Using a component counts as calling it."""
    if not base.field_text(node, "name")[:1].isupper():
        return lowerer.field(node, "attribute")
    return steps.called(lowerer.field(node, "name"), lowerer.each(node.children_by_field_name("attribute")))


def _scripts(source: str) -> str:
    kept: list[str] = []
    position = 0
    for match in _SCRIPT.finditer(source):
        kept += ["\n" * source.count("\n", position, match.start(1)), match[1]]
        position = match.end(1)
    return "".join(kept)


_STEPS: dict[str, base.Step] = {
    **steps.COMMON,
    **steps.for_types(steps.skip, "type_annotation jsx_text jsx_closing_element predefined_type"),
    **steps.for_types(
        steps.name, "import property_identifier shorthand_property_identifier shorthand_property_identifier_pattern"
    ),
    **steps.for_types(steps.constant, "undefined regex"),
    **steps.for_types(
        steps.function,
        "function_declaration function_expression generator_function_declaration generator_function "
        "arrow_function method_definition method_signature abstract_method_signature",
    ),
    **steps.for_types(
        steps.type_definition("class_heritage", "extends_type_clause"),
        "class_declaration abstract_class_declaration class interface_declaration enum_declaration "
        "type_alias_declaration",
    ),
    **steps.for_types(steps.string("string_fragment"), "string template_string"),
    **steps.for_types(steps.items, "array array_pattern"),
    **steps.for_types(steps.record, "object object_pattern"),
    **steps.for_types(steps.spread, "spread_element rest_pattern"),
    **steps.for_types(steps.case("value"), "switch_case switch_default"),
    **steps.for_types(_import, "import_statement export_statement"),
    **steps.for_types(_element, "jsx_opening_element jsx_self_closing_element"),
    **steps.for_types(
        lambda lowerer, node: lowerer.all(node.named_children[:1], node), "as_expression satisfies_expression"
    ),
    "switch_statement": steps.switch("value", falls_through=True),
    "member_expression": steps.member("object", "property"),
    "subscript_expression": steps.index("object", "index"),
    "call_expression": _call_or_require,
    "new_expression": steps.call("constructor"),
    "variable_declarator": _declarator,
    "public_field_definition": _declare,
    "field_definition": steps.assign("property", "value"),
    "object_assignment_pattern": steps.assign("left", "right"),
    "pair": _pair,
    "pair_pattern": steps.pair("key", "value"),
    "for_in_statement": steps.for_each("left", "right"),
}

JAVASCRIPT = base.Language(
    "JavaScript", "javascript", (".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language, _STEPS
)
TYPESCRIPT = base.Language(
    "TypeScript", "javascript", (".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript, _STEPS
)
TSX = base.Language("TypeScript", "javascript", (".tsx",), tree_sitter_typescript.language_tsx, _STEPS)
VUE = base.Language("Vue", "javascript", (".vue",), tree_sitter_typescript.language_tsx, _STEPS, extract=_scripts)

"""JavaScript, TypeScript and the script blocks of Vue components."""

import re
from collections.abc import Callable
from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript

from .. import ir
from . import base, comments, steps
from .base import Lowerer, Syntax, children, descendants, line, text
from .respelling import Respelling, as_name, swap, written_as

_SCRIPT = re.compile(r"""<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)(?:</script\s*>|\Z)""", re.DOTALL | re.IGNORECASE)
_SCOPING = base.Scoping(has_exports=True, separator="/")
_call = steps.call("function")


def _cast(node: Syntax | None) -> str:
    while node is not None and node.type in ("parenthesized_expression", "non_null_expression"):
        node = node.named_child(0)
    is_cast = node is not None and node.type == "as_expression" and node.named_child_count == 2
    return text(children(node)[1]) if is_cast else ""


_declare = steps.assign("name", "value", _cast, declares=True)


def _import(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    source = node.child_by_field_name("source")
    if source is None:
        return _export(lowerer, node)
    clauses = children(node, "import_clause", "export_clause")
    names = [text(identifier) for clause in clauses for identifier in descendants(clause, "identifier")]
    whole = [binding for clause in clauses for binding in children(clause, "identifier", "namespace_import")]
    alias = text(whole[0]).split()[-1] if whole else ""
    single = (
        specifier for clause in clauses for specifier in descendants(clause, "import_specifier", "export_specifier")
    )
    bound = {
        text(specifier.named_children[-1]): text(specifier.named_children[0])
        for specifier in single
        if specifier.named_children
    }
    for name in [*whole, *children(node, "namespace_export")]:
        bound[text(name).split()[-1]] = ""
    is_export = node.type == "export_statement"
    default = alias if whole and whole[0].type == "identifier" else ""
    module = text(source).strip("'\"")
    return ir.Import(
        line(node), module, names, alias, bound, is_export and not clauses and not bound, is_export, default
    )


def _export(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    """An `export` of the file's own names, or TypeScript's `import x = require("x")`."""
    for clause in children(node, "import_require_clause"):
        name = text(clause.named_child(0))
        return ir.Import(line(node), base.field_text(clause, "source").strip("'\""), [name], name, {name: ""})
    if any(child.type in ("default", "=") for child in node.children):
        return ir.Default(line(node), lowerer.siblings(node.named_children))
    for clause in children(node, "export_clause"):
        listed = [specifier.named_children for specifier in children(clause, "export_specifier")]
        return ir.Export(line(node), {text(names[-1]): text(names[0]) for names in listed if names})
    declared = lowerer.siblings(node.named_children)
    exported = {name: name for declaration in declared for name in _declared_names(declaration)}
    return ir.Group(line(node), [*declared, ir.Export(line(node), exported)])


def _declared_names(node: ir.Node) -> list[str]:
    match node:
        case ir.Function() | ir.Type():
            return [node.assigned_to or node.name]
        case ir.Assign():
            return ir.bound_names(node.target)
        case ir.Import():
            return list(node.bound)
        case ir.Group():
            return [name for item in node.items for name in _declared_names(item)]
        case _:
            return []


def _function(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.function(lowerer, node)
    result.documented = comments.documented_types(node)
    return result


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition("class_heritage", "extends_type_clause")(lowerer, node)
    for heritage in children(node, "class_heritage", "extends_type_clause"):
        for clause in children(heritage, "extends_clause", "implements_clause") or [heritage]:
            is_one = clause.type in ("extends_clause", "class_heritage")
            result.supertypes += [text(clause).removeprefix("extends")] if is_one else map(text, children(clause))
    if node.type == "type_alias_declaration":
        result.kind, result.supertypes = "alias", [base.field_text(node, "value")]
    return result


def _property(_: Lowerer, node: Syntax) -> ir.Node:
    return ir.Declaration(line(node), base.field_text(node, "name"), base.field_text(node, "type").lstrip(": "))


def _assignment(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = steps.assign("left", "right", _cast)(lowerer, node)
    if isinstance(result, ir.Assign) and isinstance(result.target, ir.Member):
        result.documented = comments.documented_types(node).get(comments.VARIABLE, "")
    return result


def _call_or_require(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = _call(lowerer, node)
    match result:
        case ir.Call(callee=ir.Name(id="require" | "import"), arguments=[first, *_]) if module := ir.literal(first):
            return ir.Import(result.line, module, [])
        case _:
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
    return steps.called(lowerer.field(node, "name"), lowerer.siblings(node.children_by_field_name("attribute")))


def _closing_tag(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    is_component = base.field_text(node, "name")[:1].isupper()
    return ir.Mention(line(node), lowerer.field(node, "name")) if is_component else None


def _meta_property(_: Lowerer, node: Syntax) -> ir.Node:
    """`import.meta` and `new.target`."""
    keyword, _dot, name = "".join(text(node).split()).partition(".")
    return ir.Member(line(node), ir.Name(line(node), keyword), name)


def _scripts(source: str) -> str:
    kept: list[str] = []
    position = 0
    for match in _SCRIPT.finditer(source):
        kept += ["\n" * source.count("\n", position, match.start(1)), match[1]]
        position = match.end(1)
    return "".join(kept)


_STEPS: dict[str, base.Step] = {
    **steps.COMMON,
    **steps.for_types(steps.skip, "type_annotation jsx_text predefined_type"),
    **steps.for_types(
        steps.name, "import property_identifier shorthand_property_identifier shorthand_property_identifier_pattern"
    ),
    **steps.for_types(steps.constant, "undefined regex"),
    "meta_property": _meta_property,
    **steps.for_types(
        _function,
        "function_declaration function_expression generator_function_declaration generator_function "
        "arrow_function method_definition method_signature abstract_method_signature",
    ),
    **steps.for_types(
        _type,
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
    "jsx_closing_element": _closing_tag,
    "switch_statement": steps.switch("value", falls_through=True),
    "member_expression": steps.member("object", "property", _cast),
    "assignment_expression": _assignment,
    "property_signature": _property,
    "subscript_expression": steps.index("object", "index"),
    "call_expression": _call_or_require,
    "new_expression": steps.call("constructor"),
    "variable_declarator": _declarator,
    "public_field_definition": steps.decorated_field(_declare),
    "field_definition": steps.decorated_field(steps.assign("property", "value")),
    "object_assignment_pattern": steps.assign("left", "right"),
    "pair": _pair,
    "pair_pattern": steps.pair("key", "value"),
    "for_in_statement": steps.for_each("left", "right"),
}


_JAVASCRIPT_RESPELLINGS = (
    # `<a href="?a=1&b=2">Q&A</a>`
    Respelling(rb"&(?!#?\w+;)", swap(b"&", b"|"), ("jsx_text", "string_fragment")),
    # `export { a } from "a" with { type: "json" }`
    Respelling(rb"""\bfrom\s*["'][^"'\n]*["'][ \t]*((?:with|assert)\s*\{[^{}]*\})"""),
    Respelling(rb"\bimport\s+(defer)\s*\*"),
    Respelling(rb"\baccessor(?=[ \t]+#?[\w$]+\s*[=:;!?])"),
    Respelling(rb"\bfor\s*\(\s*((?:await\s+)?using)\s+\w+\s+of\b", written_as(b"const")),
)
_TYPE_ARGUMENTS = rb"<(?>(?:[^<>`=]|=>|<(?>(?:[^<>`]|<(?>(?:[^<>`]|<[^<>`]*+>)*)>)*)>)+)>"
_TYPESCRIPT_RESPELLINGS = (
    *_JAVASCRIPT_RESPELLINGS,
    # prisma.$queryRaw<User[]>`…`, which with a plain `<User>` would pass for two comparisons.
    Respelling(rb"(?<=[\w$)])" + _TYPE_ARGUMENTS + rb"(?=`)", only_in=("template_string",), misread_at=b">`"),
    Respelling(rb"\bexport\s+(type)\s*\*"),
    # `load<typeof import("a")>()` and `import("a").B[]`
    Respelling(
        rb"""\bimport\(\s*["'][^"'\n]*["']\s*\)""", as_name, ("type_query", "nested_type_identifier", "type_identifier")
    ),
    # `interface A<in out T>`
    Respelling(rb"[<,]\s*(in\s+out|in|out)\s+[A-Z]", only_in=("type_parameter",)),
    # `[first as Node] = parts`
    Respelling(rb"\bas\s+[\w.]+(?=[\w\s,.]{0,200}\]\s*=[^=>])", only_in=("array_pattern",)),
    Respelling(rb"\bkeyof\s+(readonly)\b"),
    # A generic call signature after a member that ends without a semicolon.
    Respelling(rb"\n[ \t]*(" + _TYPE_ARGUMENTS + rb")\(", only_in=("formal_parameters",)),
    # Keywords as the names of members, variables and a tuple's items.
    Respelling(
        rb"\b(abstract|in|instanceof|symbol|string|number|object|any)\??:",
        as_name,
        ("property_signature", "required_parameter", "optional_parameter"),
    ),
    Respelling(rb"\busing(?=\s*[.=,;)])", as_name),
)


def _language(
    name: str, suffixes: tuple[str, ...], grammar: Callable[[], object], respellings: tuple[Respelling, ...]
) -> base.Language:
    return base.Language(name, "javascript", suffixes, grammar, _STEPS, scoping=_SCOPING, respellings=respellings)


JAVASCRIPT = _language(
    "JavaScript", (".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language, _JAVASCRIPT_RESPELLINGS
)
TYPESCRIPT = _language(
    "TypeScript", (".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript, _TYPESCRIPT_RESPELLINGS
)
TSX = replace(TYPESCRIPT, suffixes=(".tsx",), grammar=tree_sitter_typescript.language_tsx)
VUE = replace(TSX, name="Vue", suffixes=(".vue",), extract=_scripts)

"""Go."""

import re

import tree_sitter_go

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text
from .respelling import Respelling, as_name

_VERSION = re.compile(r"[/.]v\d+$")


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    module, alias = base.field_text(node, "path").strip('"`'), base.field_text(node, "name")
    if alias == ".":
        return ir.Import(line(node), module, [], is_wildcard=True)
    package = _VERSION.sub("", module).rpartition("/")[2].removeprefix("go-").removesuffix("-go").removesuffix(".go")
    return ir.Import(line(node), module, [], alias, {alias or package: ""})


def _cast(node: Syntax | None) -> str:
    """The type of `x.(T)`, `[]T{}`, `make(T)` and `new(T)`."""
    while node is not None and node.type in ("expression_list", "parenthesized_expression"):
        node = node.named_child(0)
    if node is None:
        return ""
    if node.type == "unary_expression" and base.field_text(node, "operator") == "&":
        return _cast(node.child_by_field_name("operand"))
    if node.type in ("type_assertion_expression", "type_conversion_expression", "composite_literal"):
        return base.field_text(node, "type")
    if node.type == "call_expression" and base.field_text(node, "function") in ("make", "new"):
        return text(next(iter(children(node.child_by_field_name("arguments"))), None))
    return ""


def _function(lowerer: Lowerer, node: Syntax) -> ir.Function:
    function, result = steps.function(lowerer, node), node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        function.returns = text(result)
        return function
    types: list[str] = []
    for declared in children(result, "parameter_declaration"):
        written, names = base.field_text(declared, "type"), declared.children_by_field_name("name")
        types += [written] * max(len(names), 1)
        if isinstance(function.body, ir.Group) and function.body.items:
            function.body.items[:0] = [ir.Declaration(line(name), text(name), written) for name in names]
    function.returns = f"({', '.join(types)})"
    return function


def _type_case(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """In `switch v := x.(type)`, each case gives `v` its own type."""
    items = lowerer.siblings(node.named_children)
    if node.parent and (alias := base.field_text(node.parent, "alias")):
        items.insert(0, ir.Declaration(line(node), alias, "|".join(map(text, node.children_by_field_name("type")))))
    return ir.Arm(line(node), items)


def _method(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result, receiver = _function(lowerer, node), node.child_by_field_name("receiver")
    result.owner = text(next(iter(descendants(receiver, "type_identifier")), None))
    result.receiver = text(next(iter(descendants(receiver, "identifier")), None))
    return result


def _list(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    return steps.items(lowerer, node) if node.named_child_count > 1 else base.group(lowerer, node)


def _slice(lowerer: Lowerer, node: Syntax) -> ir.Node:
    bounds = ir.Operation(line(node), ":", lowerer.siblings(node.named_children[1:]))
    return ir.Index(line(node), lowerer.field(node, "operand"), bounds)


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition()(lowerer, node)
    result.body, underlying = lowerer.field(node, "type"), node.child_by_field_name("type")
    if underlying is not None and underlying.type == "interface_type":
        result.kind, result.supertypes = "interface", [text(part) for part in children(underlying, "type_elem")]
    elif underlying is not None and underlying.type == "struct_type":
        fields = children(underlying.named_child(0), "field_declaration")
        result.supertypes = [base.field_text(part, "type") for part in fields if not part.child_by_field_name("name")]
    else:
        result.kind, result.supertypes = "alias", [text(underlying)]
    return result


def _field(_: Lowerer, node: Syntax) -> ir.Node:
    names = node.children_by_field_name("name")
    at, kind = line(node), base.field_text(node, "type")
    if not names:
        # An embedded type is also a field that bears its name.
        return ir.Declaration(at, kind.partition("[")[0].rpartition(".")[2], kind)
    tag = base.field_text(node, "tag")
    return ir.Group(
        at, [ir.Assign(at, ir.Name(at, text(name)), ir.Group(at, []), type=kind, tag=tag) for name in names]
    )


def _for(lowerer: Lowerer, node: Syntax) -> ir.Node:
    for clause in children(node, "range_clause"):
        item, source = lowerer.field(clause, "left"), lowerer.field(clause, "right")
        return ir.Loop(line(node), item, source, lowerer.field(node, "body"))
    return steps.repeat(lowerer, node)


def _composite(lowerer: Lowerer, node: Syntax) -> ir.Node:
    entries = lowerer.siblings(children(node.child_by_field_name("body")))
    kind = node.child_by_field_name("type")
    if kind is not None and kind.type in ("type_identifier", "qualified_type"):
        return steps.called(lowerer.field(node, "type"), entries)
    return ir.Items(line(node), entries)


GO = base.Language(
    name="Go",
    family="go",
    suffixes=(".go",),
    grammar=tree_sitter_go.language,
    scoping=base.Scoping(
        capitalises_classes=False,
        has_implicit_interfaces=True,
        has_multiple_results=True,
        loops_with_keys=True,
        separator="/",
    ),
    nesting=re.compile(rb"func\b|type\b|interface\b"),
    respellings=(
        # `new("text")`, which is given a value and not a type
        Respelling(rb"\bnew(?=\((?![\w.*\[\] ]+\)|struct\b|interface\b))", as_name),
        # A method with type parameters
        Respelling(rb"(?m)^func\s*\([^()]*\)\s*\w+(\[(?>(?:[^\[\]]|\[[^\[\]]*+\])*)\])\("),
    ),
    steps={
        **steps.COMMON,
        **steps.for_types(_function, "function_declaration func_literal method_elem"),
        **steps.for_types(steps.assign("name", "value", _cast, declares=True), "var_spec const_spec"),
        **steps.for_types(steps.constant, "int_literal float_literal rune_literal iota"),
        **steps.for_types(steps.case("value"), "expression_case default_case"),
        **steps.for_types(
            lambda lowerer, node: lowerer.field(node, "operand"), "type_assertion_expression type_conversion_expression"
        ),
        **steps.for_types(
            steps.string("interpreted_string_literal_content", "raw_string_literal_content"),
            "interpreted_string_literal raw_string_literal",
        ),
        **steps.for_types(_type, "type_spec type_alias"),
        "short_var_declaration": steps.assign("left", "right", _cast, declares=True),
        "assignment_statement": steps.assign("left", "right", _cast),
        "type_case": _type_case,
        "communication_case": steps.arm,
        "expression_switch_statement": steps.switch("value"),
        "expression_list": _list,
        "slice_expression": _slice,
        "variadic_argument": steps.spread,
        "package_identifier": steps.name,
        "package_clause": lambda _, node: ir.Package(line(node), text(node.named_child(0))),
        "method_declaration": _method,
        "field_declaration": _field,
        "selector_expression": steps.member("operand", "field", _cast),
        "qualified_type": steps.member("package", "name"),
        "index_expression": steps.index("operand", "index"),
        "keyed_element": steps.pair("key", "value"),
        "composite_literal": _composite,
        "literal_value": steps.items,
        "for_statement": _for,
        "import_spec": _import,
    },
)

"""Java."""

import tree_sitter_java

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, line, text
from .respelling import Respelling

_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    module = text(next(iter(children(node, "scoped_identifier", "identifier")), None)).replace(".", "/")
    if children(node, "asterisk"):
        return ir.Import(line(node), module, [], is_wildcard=True)
    owner, _slash, name = module.rpartition("/")
    # A static member or a nested class is imported from its class.
    is_member = owner.rpartition("/")[2][:1].isupper()
    return ir.Import(line(node), owner if is_member else module, [name], bound={name: name})


def _declared_type(declaration: Syntax, variable: Syntax) -> str:
    written = base.field_text(declaration, "type")
    return "" if written == "var" else written + base.field_text(variable, "dimensions")


def _cast(node: Syntax | None) -> str:
    """The type of `(T) x`, `new T<U>()` and `new T[1]`."""
    while node is not None and node.type == "parenthesized_expression":
        node = node.named_child(0)
    if node is None:
        return ""
    written = base.field_text(node, "type")
    if node.type == "array_creation_expression":
        return f"{written}[]"
    has_arguments = node.type == "object_creation_expression" and "<" in written and not written.endswith("<>")
    return written if node.type == "cast_expression" or has_arguments else ""


_assign = steps.assign("name", "value", _cast, declares=True)
_member = steps.member("object", "name", _cast)


def _variable(lowerer: Lowerer, declaration: Syntax, variable: Syntax) -> ir.Node | None:
    result = _assign(lowerer, variable)
    if isinstance(result, ir.Assign):
        result.type = _declared_type(declaration, variable)
    return result


def _variables(lowerer: Lowerer, node: Syntax) -> ir.Node:
    declarators = node.children_by_field_name("declarator")
    others = lowerer.siblings(child for child in node.named_children if child not in declarators)
    variables = (_variable(lowerer, node, declarator) for declarator in declarators)
    return ir.Group(line(node), [*others, *filter(None, variables)])


def _typed_name(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """`catch (A | B name)`, `case A name` and `x instanceof A name`."""
    *before, name = node.named_children
    if name.type != "identifier" or not before:
        return lowerer.all(node.named_children, node)
    return ir.Group(line(node), [*lowerer.siblings(before), ir.Declaration(line(name), text(name), text(before[-1]))])


def _for_each(lowerer: Lowerer, node: Syntax) -> ir.Node:
    item, body = lowerer.field(node, "name"), lowerer.field(node, "body")
    if written := _declared_type(node, node):
        body = ir.Group(body.line, [ir.Declaration(item.line, ir.dotted(item), written), body])
    return ir.Loop(line(node), item, lowerer.field(node, "value"), body)


def _function(lowerer: Lowerer, node: Syntax) -> ir.Function:
    function = steps.function(lowerer, node)
    function.returns = base.field_text(node, "type")
    for spread in children(node.child_by_field_name("parameters"), "spread_parameter"):
        *_, written, declarator = spread.named_children
        for last in function.parameters[-1:]:
            last.name, last.type, last.is_rest = base.field_text(declarator, "name"), text(written), True
    thrown = lowerer.siblings(name for clause in children(node, "throws") for name in children(clause))
    # A method with nothing in its body is abstract, and has to stay so.
    if thrown and function.body.children():
        function.body = ir.Group(function.body.line, [*thrown, function.body])
    return function


def _field(name: Syntax | None, written: str, value: ir.Node) -> ir.Node:
    return ir.Assign(value.line, ir.Name(value.line, text(name)), value, type=written, declares=True)


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition(*_HERITAGE)(lowerer, node)
    clauses = children(node, *_HERITAGE)
    lists = (next(iter(children(clause, "type_list")), clause) for clause in clauses)
    result.supertypes = [text(supertype) for listed in lists for supertype in children(listed)]
    # A record's component stands for both its field and its accessor.
    components = [
        _field(part.child_by_field_name("name"), _declared_type(part, part), ir.Group(line(part), []))
        for part in children(node.child_by_field_name("parameters"), "formal_parameter")
    ]
    if components:
        result.body = ir.Group(result.body.line, [*components, result.body])
    return result


def _anonymous_class(lowerer: Lowerer, node: Syntax, supertype: str) -> list[ir.Node]:
    return [
        ir.Type(line(body), base.last_line(body), "", [], lowerer.all([body], body), [], supertypes=[supertype])
        for body in children(node, "class_body")
    ]


def _enum_constant(lowerer: Lowerer, node: Syntax) -> ir.Node:
    enum = node.parent and node.parent.parent
    name, written = node.child_by_field_name("name"), base.field_text(enum, "name") if enum else ""
    parts = [*lowerer.siblings(children(node, "modifiers", "argument_list")), *_anonymous_class(lowerer, node, written)]
    return _field(name, written, ir.Group(line(name or node), parts))


def _construct(lowerer: Lowerer, node: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, node.child_by_field_name("arguments"))
    body = _anonymous_class(lowerer, node, base.field_text(node, "type"))
    mentions = steps.type_mentions(children(node.child_by_field_name("type"), "type_arguments"))
    return steps.called(lowerer.field(node, "type"), given + body + mentions)


def _method_call(lowerer: Lowerer, node: Syntax) -> ir.Node:
    callee = _member(lowerer, node) if node.child_by_field_name("object") else None
    given = steps.arguments(lowerer, node.child_by_field_name("arguments"))
    return steps.called(callee or lowerer.field(node, "name"), given)


def _qualified(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """`Outer.Inner`, `Note::title`, `Note::new` and `Note.class`."""
    owner, last = lowerer.all(node.named_children[:1], node), node.children[-1]
    return owner if last.type == "new" else ir.Member(line(last), owner, text(last))


JAVA = base.Language(
    name="Java",
    family="java",
    suffixes=(".java",),
    grammar=tree_sitter_java.language,
    scoping=base.Scoping(has_implicit_self=True, imports_by_full_name=True, has_paths=True),
    respellings=(
        # `case Shape.Circle(final var radius)`
        Respelling(rb"(?:\bcase|\binstanceof|[(,])\s*((?:\w+\.)+)(?=[A-Z]\w*\s*[(<])", only_in=("record_pattern",)),
        Respelling(rb"(?:\bcase|[(,])\s*(final)\b"),
        # `case Circle _, Square _`
        Respelling(rb"\bcase\s+[\w.]+\s+_((?:\s*,\s*[\w.]+\s+_)+)"),
        Respelling(rb"\bimport\s+(module)\s+\w"),
        # `super(…)` after other statements
        Respelling(rb"\b(?:super|this)(?=\()", bytes.upper),
        # `String @Nullable ... names`
        Respelling(rb"@[\w.]*\w(?=\s*\.\.\.)"),
    ),
    steps={
        **steps.COMMON,
        **steps.for_types(
            _function,
            "method_declaration constructor_declaration compact_constructor_declaration lambda_expression "
            "annotation_type_element_declaration",
        ),
        **steps.for_types(
            _type,
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        ),
        **steps.for_types(steps.constant, "decimal_integer_literal decimal_floating_point_literal null_literal"),
        **steps.for_types(steps.call("name"), "annotation marker_annotation"),
        **steps.for_types(steps.items, "array_initializer element_value_array_initializer"),
        **steps.for_types(steps.arm, "switch_block_statement_group switch_rule"),
        **steps.for_types(_variables, "field_declaration constant_declaration local_variable_declaration"),
        **steps.for_types(
            _typed_name, "catch_formal_parameter type_pattern record_pattern_component instanceof_expression"
        ),
        **steps.for_types(_qualified, "scoped_type_identifier method_reference class_literal"),
        "package_declaration": steps.skip,
        "string_literal": steps.string("string_fragment", "multiline_string_fragment"),
        "field_access": steps.member("object", "field", _cast),
        "array_access": steps.index("array", "index"),
        "method_invocation": _method_call,
        "object_creation_expression": _construct,
        "element_value_pair": steps.pair("key", "value"),
        "enum_constant": _enum_constant,
        "resource": lambda lowerer, node: (
            _variable(lowerer, node, node) if node.child_by_field_name("name") else base.group(lowerer, node)
        ),
        "enhanced_for_statement": _for_each,
        "import_declaration": _import,
    },
)

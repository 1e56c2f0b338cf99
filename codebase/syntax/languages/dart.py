"""Dart. Its grammar is flat: `a.b(c)` is three siblings, and so are a field's type, its arguments and its name."""

from typing import Literal

import tree_sitter_dart

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text

_CONSTRUCTORS = (
    "constructor_signature",
    "constant_constructor_signature",
    "factory_constructor_signature",
    "redirecting_factory_constructor_signature",
)
_ACCESSORS = ("getter_signature", "setter_signature")
_TYPE_PARTS = ("type_identifier", ".", "type_arguments", "nullable_type", "void_type", "function_type", "record_type")


# Types


def _type_before(node: Syntax | None) -> str:
    parts: list[str] = []
    while node is not None and (node := node.prev_sibling) is not None and node.type in _TYPE_PARTS:
        parts.insert(0, text(node))
    return "".join(parts)


def _listed_types(holder: Syntax) -> list[str]:
    """The types among a node's children, which keywords and commas separate."""
    spelled = "".join(text(part) if part.type in _TYPE_PARTS else "\0" for part in holder.children)
    return [written for written in spelled.split("\0") if written]


def _cast(nodes: list[Syntax]) -> str:
    """The type of `x as T` and of `<T>[]`."""
    while len(nodes) == 1 and nodes[0].type == "parenthesized_expression":
        nodes = nodes[0].named_children
    if len(nodes) != 1:
        return ""
    if nodes[0].type == "type_cast_expression":
        return "".join(written for cast in children(nodes[0], "type_cast") for written in _listed_types(cast))
    is_collection = nodes[0].type in ("list_literal", "set_or_map_literal")
    arguments = children(nodes[0], "type_arguments") if is_collection else []
    return "".join(f"{'List' if nodes[0].type == 'list_literal' else 'Map'}{text(held)}" for held in arguments)


# Expressions


def _call(lowerer: Lowerer, callee: ir.Node, holder: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, next(iter(children(holder, "arguments")), None))
    # A constructor's named argument most often sets the field of that name.
    kind = callee.owner if isinstance(callee, ir.Member) and not callee.name[:1].isupper() else callee
    if isinstance(kind, ir.Name | ir.Member) and _last_name(kind).lstrip("_")[:1].isupper():
        pairs = [argument for argument in given if isinstance(argument, ir.Pair)]
        given += [ir.Mention(pair.line, ir.Member(pair.line, kind, pair.key)) for pair in pairs]
    return steps.called(callee, given + steps.type_mentions(children(holder, "type_arguments")))


def _last_name(node: ir.Name | ir.Member) -> str:
    return node.id if isinstance(node, ir.Name) else node.name


def _named_argument(lowerer: Lowerer, node: Syntax) -> ir.Node:
    label, *value = node.named_children
    return ir.Pair(line(node), text(label).rstrip(": "), _expression(lowerer, value, node))


def _select(lowerer: Lowerer, owner: ir.Node, selector: Syntax, cast: str = "") -> ir.Node:
    for holder in descendants(selector, "argument_part", "index_selector", "identifier")[:1]:
        if holder.type == "argument_part":
            return _call(lowerer, owner, holder)
        if holder.type == "index_selector":
            return ir.Index(line(holder), owner, lowerer.all([holder], holder))
        return ir.Member(line(holder), owner, text(holder), cast)
    return owner


def _is_selector(node: Syntax) -> bool:
    return node.type.endswith(("selector", "argument_part")) and node.type != "index_selector"


def _cascade(lowerer: Lowerer, receiver: ir.Node, sections: list[Syntax]) -> ir.Node:
    """`a..b()..c = 1` works on `a` twice, and then is `a`."""
    held = ir.Name(receiver.line, ir.TEMPORARY)
    items: list[ir.Node] = [ir.Assign(receiver.line, held, receiver, declares=True)]
    for section in sections:
        items += _join(lowerer, section.named_children, held)
    return ir.Arm(receiver.line, [*items, held])


def _join(lowerer: Lowerer, nodes: list[Syntax], start: ir.Node | None = None) -> list[ir.Node]:
    joined: list[ir.Node] = [start] if start else []
    annotations: list[Syntax] = []
    for position, node in enumerate(nodes):
        last = joined[-1] if joined else None
        if last is not None and _is_selector(node):
            joined[-1] = _select(lowerer, last, node, _cast(nodes[position - 1 : position]))
        elif last is not None and node.type == "cascade_section":
            if nodes[position - 1].type != node.type:
                joined[-1] = _cascade(lowerer, last, [later for later in nodes[position:] if later.type == node.type])
        elif isinstance(last, ir.Function) and node.type in ("function_body", "initializers", "redirection"):
            _add_body(lowerer, last, node)
        elif node.type in ("annotation", "marker_annotation"):
            annotations.append(node)
        else:
            joined += lowerer.siblings([*annotations, node])
            annotations.clear()
    return joined


def _sequence(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    items = _join(lowerer, node.named_children)
    return None if not items else items[0] if len(items) == 1 else ir.Group(line(node), items)


def _expression(lowerer: Lowerer, nodes: list[Syntax], at: Syntax) -> ir.Node:
    items = _join(lowerer, nodes)
    return items[0] if len(items) == 1 else ir.Group(line(at), items)


def _after(node: Syntax, *tokens: str) -> list[Syntax]:
    """The named children that follow the first of some tokens."""
    types = [child.type for child in node.children]
    start = next((position for position, kind in enumerate(types) if kind in tokens), len(types))
    return [child for child in node.children[start + 1 :] if child.is_named]


def _string(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return ir.Text(line(node), [text(node).strip("'\""), *lowerer.siblings(children(node, "template_substitution"))])


def _construct(lowerer: Lowerer, node: Syntax) -> ir.Node:
    callee: ir.Node = ir.Group(line(node), [])
    for position, name in enumerate(children(node, "type_identifier", "identifier")):
        callee = ir.Member(line(name), callee, text(name)) if position else ir.Name(line(name), text(name))
    return _call(lowerer, callee, node)


def _type_test(lowerer: Lowerer, node: Syntax) -> ir.Node:
    tests = children(node, "type_test")
    tested = _expression(lowerer, [child for child in node.named_children if child not in tests], node)
    kinds = [name for test in tests for name in descendants(test, "type_identifier")]
    return ir.Operation(line(node), "instanceof", [tested, *lowerer.siblings(kinds[:1])])


def _either(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """`a ?? b`, and the two results of `test ? a : b`."""
    parts = _join(lowerer, node.named_children)
    if node.type == "conditional_expression" and len(parts) == 3:
        return ir.Branch(line(node), *parts)
    return ir.Operation(line(node), "or", parts)


# Statements


def _variable(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    names = children(node, "identifier")
    if not names:
        return None
    written = _type_before(names[0]) or _type_before(node.parent)
    value, at = _after(node, "="), line(names[0])
    result = ir.Assign(at, ir.Name(at, text(names[0])), _expression(lowerer, value, node), end=base.last_line(node))
    result.type, result.cast, result.declares = written, _cast(value), True
    return result


def _assignment(lowerer: Lowerer, node: Syntax) -> ir.Node:
    target, *value = node.named_children
    extends = text(target.next_sibling) not in ("=", "??=")
    return ir.Assign(line(node), lowerer.all([target], node), _expression(lowerer, value, node), extends)


def _for(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    header = next(iter(children(node, "for_loop_parts")), None)
    name = header and header.child_by_field_name("name")
    if header is None or name is None:
        return ir.Arm(line(node), _join(lowerer, node.named_children))
    body = _expression(lowerer, [child for child in node.named_children if child != header], node)
    if written := _type_before(name):
        body = ir.Group(body.line, [ir.Declaration(line(name), text(name), written), body])
    source = _expression(lowerer, _after(header, "in"), node)
    return ir.Loop(line(node), ir.Name(line(name), text(name)), source, body)


def _bound_name(_: Lowerer, node: Syntax) -> ir.Node:
    """The variables of a pattern and of a `catch`, which hide any others of their names."""
    names = children(node, "identifier")
    return ir.Group(line(node), [ir.Declaration(line(name), text(name), _type_before(name)) for name in names])


def _constant_pattern(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    """The grammar takes the variables of `final (id, file) = ...` for constants."""
    is_inside = node.parent is not None and node.parent.type.endswith("_pattern")
    is_variable = is_inside and text(node).isidentifier() and text(node)[0].islower()
    return _bound_name(lowerer, node) if is_variable else _sequence(lowerer, node)


def _exit(kind: Literal["return", "raise"]) -> base.Step:
    return lambda lowerer, node: ir.Exit(line(node), kind, _expression(lowerer, node.named_children, node))


# Definitions


def _with_parameters(lowerer: Lowerer, function: ir.Function, node: Syntax) -> ir.Function:
    fields: list[ir.Node] = []
    lists = children(node, "formal_parameter_list")
    for position, parameter in enumerate(
        found for listed in lists for found in descendants(listed, "formal_parameter")
    ):
        for name in (children(parameter, "identifier") or descendants(parameter, "identifier"))[-1:]:
            # `this.title` and `super.title` set a field, and make no variable.
            if children(parameter, "constructor_param", "super_formal_parameter"):
                fields.append(ir.Mention(line(name), ir.Member(line(name), ir.Name(line(name), "this"), text(name))))
            else:
                function.parameters.append(ir.Parameter(line(name), text(name), _type_before(name), [], position))
    optional = (part for listed in lists for part in children(listed, "optional_formal_parameters"))
    defaults = [value for part in optional for value in part.named_children if value.type != "formal_parameter"]
    function.body = ir.Group(function.line, [*fields, *_join(lowerer, defaults)])
    return function


def _add_body(lowerer: Lowerer, function: ir.Function, body: Syntax) -> None:
    function.body = ir.Group(line(body), [*function.body.children(), *_join(lowerer, body.named_children)])
    function.end, function.is_expression = base.last_line(body), any(part.type == "=>" for part in body.children)


def _signature(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """An operator has no name."""
    names = children(node, "identifier")[:2] or [None]
    function = ir.Function(line(names[-1] or node), base.last_line(node), text(names[-1]), [], ir.Group(1, []), [])
    function.returns = text(names[0]) if node.type in _CONSTRUCTORS else "".join(_listed_types(node)[:1])
    function.is_getter = node.type in _ACCESSORS
    function.type_parameters = _type_parameters(node)
    return _with_parameters(lowerer, function, node)


def _closure(lowerer: Lowerer, node: Syntax) -> ir.Node:
    function = ir.Function(line(node), base.last_line(node), "", [], ir.Group(line(node), []), [])
    _with_parameters(lowerer, function, node)
    for body in node.children_by_field_name("body"):
        _add_body(lowerer, function, body)
    return function


def _type_parameters(node: Syntax) -> dict[str, str]:
    declared = (parameter for holder in children(node, "type_parameters") for parameter in children(holder))
    return {name: bound for name, _, bound in (text(parameter).partition(" extends ") for parameter in declared)}


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition("superclass", "interfaces")(lowerer, node)
    extended = children(node, "superclass")
    mixins = [
        written
        for holder in (node, *extended)
        for part in children(holder, "mixins")
        for written in _listed_types(part)
    ]
    clauses = [*extended, *children(node, "interfaces")]
    # A later mixin overrides an earlier one, and all override the superclass.
    result.supertypes = [*reversed(mixins), *(written for clause in clauses for written in _listed_types(clause))]
    result.type_parameters = _type_parameters(node)
    own = _listed_types(node)
    if node.type == "mixin_declaration":
        result.supertypes += own
    elif node.type == "type_alias":
        result.kind, result.supertypes = "alias", own[1:]
    elif node.type == "extension_declaration" and own:
        extended_name = own[0].partition("<")[0].rstrip("?")
        block = ir.Type(result.line, result.end, extended_name, [], result.body, [], reopens=True)
        block.type_parameters, result.body = result.type_parameters, ir.Group(result.line, [])
        return ir.Group(result.line, [result, block]) if node.child_by_field_name("name") else block
    return result


def _enum_constant(lowerer: Lowerer, node: Syntax) -> ir.Node:
    name = node.child_by_field_name("name") or node
    given = ir.Group(line(name), lowerer.siblings(descendants(node, "arguments")))
    return ir.Assign(line(name), ir.Name(line(name), text(name)), given, type="Self")


def _import(_: Lowerer, node: Syntax) -> ir.Node:
    uri = text(next(iter(descendants(node, "string_literal")), None)).strip("'\"")
    module = uri if ":" in uri else base.relative(uri or ".")
    if uri.startswith("package:"):
        package, _slash, path = uri.removeprefix("package:").partition("/")
        module = f"{package}/lib/{path}"
    result = ir.Import(line(node), module, [], is_export=not children(node, "library_import"))
    for combinator in descendants(node, "combinator"):
        listed = result.names if text(combinator).startswith("show") else result.hidden
        listed += map(text, children(combinator, "identifier"))
    for specification in descendants(node, "import_specification"):
        result.alias = text(next(iter(children(specification, "identifier")), None))
    result.bound = {result.alias: ""} if result.alias else {name: name for name in result.names}
    result.is_wildcard = not result.bound
    return result


DART = base.Language(
    name="Dart",
    family="dart",
    suffixes=(".dart",),
    grammar=tree_sitter_dart.language,
    otherwise=_sequence,
    scoping=base.Scoping(
        has_implicit_self=True,
        has_extensions=True,
        has_parts=True,
        wrappers=frozenset({"Future", "FutureOr"}),
        has_library_getters=True,
    ),
    steps={
        **steps.for_types(steps.skip, "comment documentation_comment type_arguments type_parameters label"),
        **steps.for_types(steps.name, "identifier identifier_dollar_escaped type_identifier this super"),
        **steps.for_types(_signature, " ".join(("function_signature operator_signature", *_ACCESSORS, *_CONSTRUCTORS))),
        **steps.for_types(
            _type, "class_definition enum_declaration mixin_declaration extension_declaration type_alias"
        ),
        **steps.for_types(_variable, "initialized_variable_definition initialized_identifier static_final_declaration"),
        **steps.for_types(_import, "import_or_export part_directive"),
        **steps.for_types(_construct, "const_object_expression new_expression constructor_invocation"),
        **steps.for_types(_either, "if_null_expression conditional_expression"),
        **steps.for_types(_for, "for_statement for_element"),
        **steps.for_types(_bound_name, "variable_pattern catch_parameters"),
        **steps.for_types(
            lambda lowerer, node: ir.Arm(line(node), _join(lowerer, node.named_children)),
            "if_statement switch_statement_case switch_expression_case",
        ),
        "annotation": steps.decorator,
        "assignment_expression": _assignment,
        "constant_pattern": _constant_pattern,
        "enum_constant": _enum_constant,
        "function_expression": _closure,
        "list_literal": lambda lowerer, node: ir.Items(line(node), _join(lowerer, node.named_children)),
        "named_argument": _named_argument,
        "return_statement": _exit("return"),
        "string_literal": _string,
        "throw_expression": _exit("raise"),
        "type_test_expression": _type_test,
    },
)

"""The lowering steps that grammars have in common."""

import re
from collections.abc import Callable
from typing import Literal

from .. import ir
from .base import Decorator, Lowerer, Step, Syntax, children, descendants, field_text, group, last_line, line, text

# Gives the type that an expression is cast to, or an empty text.
Cast = Callable[[Syntax | None], str]

_OPERATORS = {"&&": "and", "||": "or", "??": "or", "!": "not", "===": "==", "!==": "!=", ".": "+"}


def for_types(step: Step, types: str) -> dict[str, Step]:
    return dict.fromkeys(types.split(), step)


def skip(_: Lowerer, node: Syntax) -> None:
    return None


def name(_: Lowerer, node: Syntax) -> ir.Node:
    return ir.Name(node.start_point[0] + 1, text(node))


def constant(_: Lowerer, node: Syntax) -> ir.Node:
    return ir.Constant(line(node), text(node))


def holding(kind: Callable[[int, list[ir.Node]], ir.Node]) -> Step:
    return lambda lowerer, node: kind(line(node), lowerer.siblings(node.named_children))


items, record, spread, arm = map(holding, (ir.Items, ir.Record, ir.Spread, ir.Arm))


def switch(subject: str, *, falls_through: bool = False) -> Step:
    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        holder = node.child_by_field_name("body") or node
        apart = (*node.children_by_field_name("initializer"), *node.children_by_field_name(subject))
        cases = lowerer.siblings(child for child in holder.named_children if child not in apart)
        result = ir.Switch(line(node), [lowerer.field(node, subject), *cases], falls_through)
        start = lowerer.siblings(node.children_by_field_name("initializer"))
        return ir.Group(line(node), [*start, result]) if start else result

    return step


def case(label: str) -> Step:
    """`label` is the field, or else the type, of the children that choose the case."""

    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        own = node.children_by_field_name(label) or children(node, label)
        labels = _flatten(lowerer.siblings(own))
        body = lowerer.siblings(child for child in node.named_children if child not in own)
        return ir.Case(line(node), labels + body, len(labels))

    return step


def step_by_one(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """`i++` and its kin."""
    return ir.Assign(line(node), lowerer.all(node.named_children, node), ir.Constant(line(node), "1"), True)


def decorator(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    return Decorator(line(node), [lowerer.all(node.named_children, node)]) if lowerer.looks_into(node) else None


def arguments(lowerer: Lowerer, holder: Syntax | None) -> list[ir.Node]:
    if holder is None:
        return []
    is_list = holder.type.endswith(("arguments", "argument_list", "token_tree"))
    return lowerer.siblings(holder.named_children if is_list else [holder])


def type_mentions(holders: list[Syntax]) -> list[ir.Node]:
    """Type arguments are not evaluated, but `read<Cart>()` is a use of `Cart`."""
    names = (name for holder in holders for name in descendants(holder, "type_identifier"))
    return [ir.Mention(line(name), ir.Name(line(name), text(name))) for name in names]


def called(callee: ir.Node, given: list[ir.Node]) -> ir.Call:
    return ir.Call(callee.line, callee, given)


def string(*content: str) -> Step:
    """A string whose children are either `content`, delimiters or interpolated expressions."""

    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        parts: list[str | ir.Node] = []
        for child in node.named_children:
            if child.type in content or child.type == "escape_sequence":
                parts.append(text(child))
            elif not child.type.endswith(("_start", "_end")):
                for part in lowerer.siblings([child]):
                    parts += part.parts if isinstance(part, ir.Text) else [part]
        return ir.Text(line(node), parts)

    return step


def _bare(node: Syntax) -> str:
    """In PHP `$` marks a variable, and in JavaScript it is part of the name."""
    return text(node).lstrip("$") if node.type == "variable_name" else text(node)


def member(owner: str, attribute: str, cast: Cast | None = None) -> Step:
    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        named = node.child_by_field_name(attribute) or node
        result = ir.Member(line(named), lowerer.field(node, owner), _bare(named) if named is not node else "")
        if cast:
            result.cast = cast(node.child_by_field_name(owner))
        return result

    return step


def index(owner: str, key: str) -> Step:
    return lambda lowerer, node: ir.Index(line(node), lowerer.field(node, owner), lowerer.field(node, key))


def call(callee: str) -> Step:
    return lambda lowerer, node: called(
        lowerer.field(node, callee), arguments(lowerer, node.child_by_field_name("arguments"))
    )


def method_call(owner: str) -> Step:
    """A call in a grammar that has no node for `owner.name` apart from the call."""
    attribute = member(owner, "name")

    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        callee = attribute(lowerer, node) if node.child_by_field_name(owner) else None
        given = arguments(lowerer, node.child_by_field_name("arguments"))
        return called(callee or lowerer.field(node, "name"), given)

    return step


def awaited(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    inner = group(lowerer, node)
    if isinstance(inner, ir.Call):
        inner.is_awaited = True
    return inner


def pair(key: str, value: str) -> Step:
    return lambda lowerer, node: ir.Pair(line(node), field_text(node, key).strip("'\""), lowerer.field(node, value))


def operation(lowerer: Lowerer, node: Syntax) -> ir.Node:
    signs = " ".join(child.type for child in node.children if not child.is_named)
    operator = _OPERATORS.get(signs, signs)
    # `a + b + c` nests to the left, but builds one text.
    rights: list[Syntax] = []
    while (
        operator == "+"
        and (left := node.child_by_field_name("left")) is not None
        and left.type == node.type
        and field_text(left, "operator") == signs
    ):
        rights += node.children_by_field_name("right")
        node = left
    operands = lowerer.siblings([*node.named_children, *reversed(rights)])
    is_address = operator in ("&", "*") and len(operands) == 1
    return operands[0] if is_address else ir.Operation(line(node), operator, operands)


def assign(target: str, value: str, cast: Cast | None = None, *, declares: bool = False) -> Step:
    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        left = lowerer.field(node, target)
        right = lowerer.field(node, value) if lowerer.looks_into(node) else ir.Group(line(node), [])
        if isinstance(right, ir.Function | ir.Type) and isinstance(left, ir.Name | ir.Member):
            spelled = ir.dotted(left)
            right.name, right.line = right.name or spelled.rpartition(".")[2], left.line
            right.assigned_to = left.written or spelled if isinstance(left, ir.Name) else spelled
            return right
        extends = "augmented" in node.type or field_text(node, "operator") not in ("", "=")
        declared = field_text(node, "type").lstrip(": ")
        cast_to = cast(node.child_by_field_name(value)) if cast else ""
        return ir.Assign(line(node), left, right, extends, last_line(node), declared, cast_to, declares)

    return step


def for_each(item: str, source: str) -> Step:
    return lambda lowerer, node: ir.Loop(
        line(node), lowerer.field(node, item), lowerer.field(node, source), lowerer.field(node, "body")
    )


def repeat(lowerer: Lowerer, node: Syntax) -> ir.Node:
    """A `while` or a counting `for`."""
    body = node.children_by_field_name("body")
    header = [child for child in node.named_children if child not in body]
    return ir.Loop(line(node), None, lowerer.all(header, node), lowerer.all(body, node))


def branch(then: str = "consequence") -> Step:
    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        otherwise: ir.Node = ir.Group(line(node), [])
        for alternative in reversed(lowerer.siblings(node.children_by_field_name("alternative"))):
            # An `elif` is a sibling of the later alternatives, and they are its `else`.
            if isinstance(alternative, ir.Branch) and not alternative.otherwise.children():
                alternative.otherwise = ir.Group(alternative.line, [alternative.otherwise, otherwise])
            otherwise = alternative
        result = ir.Branch(line(node), lowerer.field(node, "condition"), lowerer.field(node, then), otherwise)
        start = lowerer.siblings(node.children_by_field_name("initializer"))
        return ir.Group(line(node), [*start, result]) if start else result

    return step


def leave(kind: Literal["return", "raise", "break", "continue"]) -> Step:
    return lambda lowerer, node: ir.Exit(line(node), kind, lowerer.all(node.named_children, node))


def _decorators(lowerer: Lowerer, node: Syntax) -> list[ir.Node]:
    holders = children(node, "decorator", "modifiers", "attribute_list", "annotation")
    return lowerer.siblings(found for holder in holders for found in descendants(holder, *_DECORATOR_TYPES))


def decorated_field(step: Step) -> Step:
    """A class's field, with the decorators that are written inside its node."""

    def decorated(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
        if isinstance(result := step(lowerer, node), ir.Assign):
            result.decorators = field_decorators(lowerer, node)
        return result

    return decorated


def field_decorators(lowerer: Lowerer, node: Syntax) -> tuple[ir.Node, ...]:
    return tuple(_decorators(lowerer, node))


_DECORATOR_TYPES = ("decorator", "annotation", "marker_annotation", "attribute")
_IDENTIFIER_TYPES = ("identifier", "variable_name", "shorthand_property_identifier_pattern")
_TYPE_PARAMETER = re.compile(r"(?:const )?(\w+)\s*(?::|extends\b)?([^=]*)")
_REST = re.compile(rb"\*|\.\.\.")


def parameters(lowerer: Lowerer, holder: Syntax | None) -> list[ir.Parameter]:
    found: list[ir.Parameter] = []
    position = 0
    for node in [holder] if holder is not None and holder.type == "identifier" else children(holder):
        patterns = [part for field in ("name", "pattern", "left") for part in node.children_by_field_name(field)]
        if not patterns:
            patterns = [node] if node.type.endswith("_pattern") else descendants(node, *_IDENTIFIER_TYPES)[:1]
        defaults = [
            part for field in ("value", "default_value", "right") for part in node.children_by_field_name(field)
        ]
        extras = _decorators(lowerer, node) + lowerer.siblings(defaults)
        written_type = field_text(node, "type").lstrip(": ")
        is_rest = _REST.match(node.text or b"") is not None or node.type.startswith("variadic")
        for pattern in patterns:
            for name, keys in _unpacked(pattern, ()):
                found.append(ir.Parameter(line(name), _bare(name), written_type, extras, position, keys, is_rest))
            position += 1
    return found


def _unpacked(pattern: Syntax, keys: tuple[str, ...]) -> list[tuple[Syntax, tuple[str, ...]]]:
    """The names in a pattern, each with the keys that lead to it."""
    if pattern.type in _IDENTIFIER_TYPES:
        return [(pattern, (*keys, text(pattern)) if pattern.type.startswith("shorthand") else keys)]
    if pattern.type == "pair_pattern":
        keys += (field_text(pattern, "key"),)
    inner = pattern.children_by_field_name("left") or pattern.children_by_field_name("value") or pattern.named_children
    return [found for child in inner for found in _unpacked(child, keys)]


def function(lowerer: Lowerer, node: Syntax) -> ir.Function:
    named, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    holder = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
    keywords = [child.type for child in node.children[:4]]
    return ir.Function(
        line(named or node),
        last_line(node),
        text(named),
        _decorators(lowerer, node),
        ir.Group(line(node), lowerer.body(node)),
        parameters(lowerer, holder) if holder and lowerer.looks_into(holder) else [],
        is_expression=body is not None and not body.type.endswith(("block", "_statement", "_body")),
        is_async="async" in keywords,
        returns=field_text(node, "return_type").lstrip(": "),
        type_parameters=type_parameters(node),
        is_getter="get" in keywords,
    )


def type_parameters(definition: Syntax) -> dict[str, str]:
    holder = definition.child_by_field_name("type_parameters")
    matches = (_TYPE_PARAMETER.match(text(parameter)) for parameter in children(holder))
    return {match[1]: match[2].strip() for match in matches if match}


def type_definition(*heritage: str) -> Callable[[Lowerer, Syntax], ir.Type]:
    """A class or the like, whose bases are named in children of the `heritage` types."""

    def step(lowerer: Lowerer, node: Syntax) -> ir.Type:
        named = node.child_by_field_name("name") or next(iter(children(node, "identifier", "type_identifier")), None)
        holders = children(node, *heritage) if heritage else []
        listed = [base for holder in holders for base in _flatten(lowerer.siblings(holder.named_children))]
        # `Serializer[Note]` extends `Serializer`.
        listed = [base.owner if isinstance(base, ir.Index) else base for base in listed]
        bases = [ir.dotted(base) for base in listed if isinstance(base, ir.Name | ir.Member)]
        body = node.children_by_field_name("body") or children(node, "class_body")
        return ir.Type(
            line(named or node),
            last_line(node),
            text(named),
            _decorators(lowerer, node),
            ir.Group(line(node), lowerer.siblings(body)),
            bases,
            kind="interface" if node.type.startswith(("interface", "trait_item")) else "class",
            type_parameters=type_parameters(node),
        )

    return step


def _flatten(nodes: list[ir.Node]) -> list[ir.Node]:
    return [leaf for node in nodes for leaf in (_flatten(node.items) if isinstance(node, ir.Group) else [node])]


# Steps for the node types that most grammars name alike.
COMMON: dict[str, Step] = {
    **for_types(skip, "comment line_comment block_comment type_arguments type_parameters"),
    **for_types(name, "identifier type_identifier this self super"),
    **for_types(constant, "true false null none nil integer float number boolean"),
    **for_types(operation, "binary_expression unary_expression"),
    **for_types(repeat, "while_statement do_statement for_statement"),
    **for_types(leave("raise"), "throw_statement throw_expression raise_statement"),
    **for_types(assign("left", "right"), "assignment_expression augmented_assignment_expression"),
    **for_types(branch(), "if_statement ternary_expression"),
    "return_statement": leave("return"),
    "break_statement": leave("break"),
    "continue_statement": leave("continue"),
    "call_expression": call("function"),
    **for_types(holding(ir.Try), "try_statement try_with_resources_statement"),
    **for_types(step_by_one, "update_expression inc_statement dec_statement"),
    **for_types(awaited, "await await_expression"),
    "catch_clause": arm,
    "decorator": decorator,
}

"""PHP. Variables lose their `$`, and `->` and `::` both become a member."""

import re

import tree_sitter_php

from .. import ir
from . import base, comments, steps
from .base import Lowerer, Syntax, children, descendants, line, text
from .respelling import Respelling

_string = steps.string("string_content", "nowdoc_string")
_OPEN_ATTRIBUTE = re.compile(r"""=\s*("[^"<>]*|'[^'<>]*)(?=<\?(=|php)$)""")


def _variable(_: Lowerer, node: Syntax) -> ir.Node:
    written = text(node)
    name = written.lstrip("$").rpartition("\\")[2]
    return ir.Name(line(node), name, "" if written == name else written)


def _function(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.function(lowerer, node)
    result.decorators[:0] = comments.definition_annotations(node) if node.type == "method_declaration" else []
    result.documented = comments.documented_types(node)
    return result


def _assignment(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = steps.assign("left", "right")(lowerer, node)
    if isinstance(result, ir.Assign):
        result.documented = comments.documented_types(node).get(comments.VARIABLE, "")
    return result


def _property(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    result = steps.assign("name", "default_value")(lowerer, node)
    if isinstance(result, ir.Assign) and node.parent:
        result.documented = comments.documented_types(node.parent).get(comments.VARIABLE, "")
        result.cast = base.field_text(node.parent, "type")
        result.decorators = (*steps.field_decorators(lowerer, node.parent), *comments.annotations(node.parent))
    return result


def _catch(lowerer: Lowerer, node: Syntax) -> ir.Node:
    caught = ir.Declaration(line(node), base.field_text(node, "name"), base.field_text(node, "type"))
    return ir.Arm(line(node), [caught, *lowerer.siblings(node.named_children)])


def _use(_: Lowerer, node: Syntax) -> ir.Node:
    prefix = "".join(text(part) + "\\" for part in children(node, "namespace_name"))
    imports: list[ir.Node] = []
    for clause in descendants(node, "namespace_use_clause"):
        module = (prefix + text(next(iter(children(clause)), None))).strip("\\").replace("\\", "/")
        name = module.rpartition("/")[2]
        imports.append(ir.Import(line(clause), module, [name], bound={base.field_text(clause, "alias") or name: name}))
    return ir.Group(line(node), imports)


def _include(lowerer: Lowerer, node: Syntax) -> ir.Node:
    target = lowerer.all(node.named_children, node)
    written = [found for part in ir.walk(target) if (found := ir.literal(part))]
    call = steps.called(ir.Name(line(node), "include"), [target])
    if len(written) != 1:
        return call
    return ir.Group(
        line(node), [ir.Import(line(node), base.relative(written[0].lstrip("/")), [], is_wildcard=True), call]
    )


def _keyword(name: str) -> base.Step:
    """A statement that works like a call."""

    def step(lowerer: Lowerer, node: Syntax) -> ir.Node:
        given = [argument for child in node.named_children for argument in _listed(child)]
        return steps.called(ir.Name(line(node), name), lowerer.siblings(given))

    return step


def _echo(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    """What is printed inside an attribute of the page is joined to that attribute's beginning."""
    call, tag = _keyword("echo")(lowerer, node), node.prev_sibling
    if isinstance(call, ir.Call) and tag is not None and tag.type in ("php_tag", "text_interpolation"):
        page = text(tag.prev_sibling) + text(tag) if tag.type == "php_tag" else text(tag)
        if attribute := _OPEN_ATTRIBUTE.search(page[-200:]):
            call.arguments = [ir.Text(call.line, [attribute[0], *call.arguments])]
    return call


def _listed(node: Syntax) -> list[Syntax]:
    return [item for part in node.named_children for item in _listed(part)] if "sequence" in node.type else [node]


def _statement(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    """`<?= $x ?>` prints its expression."""
    before = node.prev_sibling
    is_printed = before is not None and before.type in ("php_tag", "text_interpolation") and text(before)[-3:] == "<?="
    return (_echo if is_printed else base.group)(lowerer, node)


def _first_and_last(lowerer: Lowerer, node: Syntax) -> tuple[ir.Node, ir.Node]:
    return lowerer.all(node.named_children[:1], node), lowerer.all(node.named_children[1:], node)


def _new(lowerer: Lowerer, node: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, next(iter(children(node, "arguments")), None))
    return steps.called(lowerer.all(node.named_children[:1], node), given)


def _argument(lowerer: Lowerer, node: Syntax) -> ir.Node:
    value = lowerer.all(node.named_children[-1:], node)
    keyword = base.field_text(node, "name")
    return ir.Pair(line(node), keyword, value) if keyword else value


def _conditional(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
    if node.child_by_field_name("body") is None:
        return ir.Operation(line(node), "or", lowerer.siblings(node.named_children))
    return steps.branch("body")(lowerer, node)


def _element(lowerer: Lowerer, node: Syntax) -> ir.Node:
    key, value = _first_and_last(lowerer, node)
    return ir.Pair(line(node), ir.literal(key) or "", value) if node.named_child_count > 1 else key


def _foreach(lowerer: Lowerer, node: Syntax) -> ir.Node:
    source, item = (lowerer.all(node.named_children[at : at + 1], node) for at in (0, 1))
    return ir.Loop(line(node), item, source, lowerer.all(node.named_children[2:], node))


def _cast(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return steps.called(ir.Name(line(node), base.field_text(node, "type")), [lowerer.field(node, "value")])


def _backticks(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return steps.called(ir.Name(line(node), "shell_exec"), [_string(lowerer, node) or ir.Text(line(node), [])])


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition("base_clause", "class_interface_clause")(lowerer, node)
    for use in children(node.child_by_field_name("body"), "use_declaration"):
        result.supertypes += map(text, children(use, "name", "qualified_name"))
    result.decorators[:0] = comments.definition_annotations(node)
    result.mixins = [written.rpartition("\\")[2] for written in result.supertypes]
    for clause in children(node, "base_clause", "class_interface_clause"):
        result.supertypes += map(text, children(clause, "name", "qualified_name"))
    result.documented = comments.documented_types(node)
    return result


def _class_constant(lowerer: Lowerer, node: Syntax) -> ir.Node:
    return ir.Member(line(node), lowerer.all(node.named_children[:1], node), text(node).rpartition("::")[2])


PHP = base.Language(
    name="PHP",
    family="php",
    suffixes=(".php",),
    grammar=tree_sitter_php.language_php,
    scoping=base.Scoping(
        has_block_scope=False,
        has_global_functions=True,
        loops_with_keys=True,
        imports_by_full_name=True,
        sigil="$",
        separator="\\",
    ),
    nesting=re.compile(rb"(?i)(function|fn|class|include|require)(_once)?\b"),
    respellings=(Respelling(rb"\(void\)"), Respelling(rb"[(,]\s*(final)\s+(?:public|protected|readonly)\b")),
    steps={
        **steps.COMMON,
        **steps.for_types(_variable, "variable_name name qualified_name relative_scope"),
        **steps.for_types(_function, "function_definition method_declaration anonymous_function arrow_function"),
        **steps.for_types(_type, "class_declaration interface_declaration trait_declaration enum_declaration"),
        **steps.for_types(_string, "string encapsed_string heredoc heredoc_body nowdoc nowdoc_body"),
        **steps.for_types(steps.member("object", "name"), "member_access_expression nullsafe_member_access_expression"),
        **steps.for_types(steps.method_call("object"), "member_call_expression nullsafe_member_call_expression"),
        **steps.for_types(steps.branch("body"), "if_statement else_if_clause"),
        **steps.for_types(steps.case("value"), "case_statement default_statement"),
        **steps.for_types(
            steps.case("conditional_expressions"), "match_conditional_expression match_default_expression"
        ),
        **steps.for_types(_echo, "echo_statement print_intrinsic"),
        **steps.for_types(
            _include, "include_expression include_once_expression require_expression require_once_expression"
        ),
        **steps.for_types(_new, "object_creation_expression attribute"),
        "switch_statement": steps.switch("condition", falls_through=True),
        "match_expression": steps.switch("condition"),
        "conditional_expression": _conditional,
        "expression_statement": _statement,
        "exit_statement": _keyword("exit"),
        "variadic_unpacking": steps.spread,
        "scoped_call_expression": steps.method_call("scope"),
        "scoped_property_access_expression": steps.member("scope", "name"),
        "class_constant_access_expression": _class_constant,
        "function_call_expression": steps.call("function"),
        "subscript_expression": lambda lowerer, node: ir.Index(line(node), *_first_and_last(lowerer, node)),
        "const_element": lambda lowerer, node: ir.Assign(line(node), *_first_and_last(lowerer, node)),
        "property_element": _property,
        "assignment_expression": _assignment,
        "catch_clause": _catch,
        "unary_op_expression": steps.operation,
        "array_creation_expression": steps.items,
        "array_element_initializer": _element,
        "argument": _argument,
        "cast_expression": _cast,
        "shell_command_expression": _backticks,
        "foreach_statement": _foreach,
        "namespace_use_declaration": _use,
        "namespace_name": steps.skip,
    },
)

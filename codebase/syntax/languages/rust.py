"""Rust. An `Option` or a `Result` is treated as the value in it, and the items of an inline module as its file's."""

import re
from collections.abc import Iterator

import tree_sitter_rust

from .. import ir
from . import base, steps
from .base import Lowerer, Syntax, children, descendants, line, text
from .respelling import Respelling

# Lifetimes and the `Item =` of an associated type, which say nothing about members.
_TYPE_NOISE = re.compile(r"'\w+\s*[,+]?\s*|\w+\s*=\s*")
_PATH_STARTS = ("self", "super", "crate")
_WRAPPING_VARIANTS = ("Some", "Ok")


def _written_type(node: Syntax | None) -> str:
    return _plain_type(text(node))


def _plain_type(written: str) -> str:
    return _TYPE_NOISE.sub("", written).replace("<>", "")


# Modules


def _inline_modules(node: Syntax) -> list[str]:
    """The names of the `mod name { }` blocks around a node, outermost first."""
    names: list[str] = []
    while node.parent is not None:
        node = node.parent
        if node.type == "mod_item":
            names.insert(0, base.field_text(node, "name"))
    return names


def _from_file(node: Syntax, parts: list[str]) -> list[str]:
    """A `super` that only leaves an inline module is the file's `self`."""
    if parts[:1] != ["super"]:
        return parts
    inside = min(parts.count("super"), len(_inline_modules(node)))
    return parts[inside:] if inside < parts.count("super") else ["self", *parts[inside:]]


def _used_paths(node: Syntax | None, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    """Each path of a `use` tree, with the name that it is given."""
    if node is None or node.type.endswith("comment"):
        return
    if node.type == "use_list":
        for child in children(node):
            yield from _used_paths(child, prefix)
        return
    is_compound = node.type in ("scoped_use_list", "use_as_clause")
    parts = prefix + (base.field_text(node, "path") if is_compound else text(node)).replace("::", " ").split()
    if node.type == "scoped_use_list":
        yield from _used_paths(node.child_by_field_name("list"), parts)
    elif parts:
        parts = parts[:-1] if parts[1:] and parts[-1] == "self" else parts
        yield parts, base.field_text(node, "alias") or parts[-1]


def _use(_: Lowerer, node: Syntax) -> ir.Node:
    imports: list[ir.Node] = []
    is_public = bool(children(node, "visibility_modifier"))
    for parts, alias in _used_paths(node.child_by_field_name("argument"), []):
        *path, name = _from_file(node, parts)
        module = "/".join(path)
        if name == "*":
            # Even a private one is passed on, to the children that say `use super::*`.
            imports.append(ir.Import(line(node), module, [], is_wildcard=True, is_export=True))
        elif not path and name[:1].isupper():
            imports.append(ir.Import(line(node), "self", [name], bound={alias: name}))
        elif not path:
            imports.append(ir.Import(line(node), name, [], bound={alias: ""}))
        elif (module, alias) != ("self", name):
            imports.append(ir.Import(line(node), module, [name], bound={alias: name}, is_export=is_public))
    return ir.Group(line(node), imports)


def _extern_crate(_: Lowerer, node: Syntax) -> ir.Node:
    name = base.field_text(node, "name")
    return ir.Import(line(node), name, [], bound={base.field_text(node, "alias") or name: ""})


def _module(lowerer: Lowerer, node: Syntax) -> ir.Node:
    name = base.field_text(node, "name")
    if node.child_by_field_name("body"):
        itself = ir.Import(line(node), "self", [], bound={name: ""})
        return ir.Group(line(node), [itself, lowerer.field(node, "body")])
    module, attribute = "/".join(["self", *_inline_modules(node), name]), node.prev_named_sibling
    while attribute is not None and attribute.type == "attribute_item":
        if text(attribute).startswith("#[path") and (paths := descendants(attribute, "string_content")):
            module = base.relative(text(paths[0]))
        attribute = attribute.prev_named_sibling
    return ir.Import(line(node), module, [], bound={name: ""})


def _path_start(node: Syntax) -> ir.Node:
    """At the start of a path, `self` and `super` are modules and not objects."""
    return ir.Name(line(node), text(node), f"{_from_file(node, [text(node)])[0]}::")


def _path(lowerer: Lowerer, node: Syntax) -> ir.Node:
    owner, name = node.child_by_field_name("path"), node.child_by_field_name("name") or node
    if owner is None:
        return ir.Name(line(name), text(name))
    start = _path_start(owner) if owner.type in _PATH_STARTS else lowerer.all([owner], owner)
    return ir.Member(line(name), start, text(name))


# Definitions


def _type_parameters(node: Syntax) -> dict[str, str]:
    """Each with its bounds, from between the angle brackets or from the `where` clause."""
    declared = children(node.child_by_field_name("type_parameters"), "type_parameter")
    predicates = [predicate for clause in children(node, "where_clause") for predicate in children(clause)]
    bounds: dict[str, list[str]] = {base.field_text(parameter, "name"): [] for parameter in declared}
    for part in (*declared, *predicates):
        name = base.field_text(part, "name") or base.field_text(part, "left")
        bounds.get(name, []).extend(_bounds(part))
    return {name: " & ".join(traits) for name, traits in bounds.items()}


def _bounds(node: Syntax) -> list[str]:
    return [_written_type(bound) for bound in children(node.child_by_field_name("bounds")) if bound.type != "lifetime"]


def _function(lowerer: Lowerer, node: Syntax) -> ir.Function:
    function = steps.function(lowerer, node)
    function.returns, function.type_parameters = _plain_type(function.returns), _type_parameters(node)
    positions = [parameter.position for parameter in function.parameters]
    for parameter in function.parameters:
        # The type of a pattern is not that of the names in it.
        parameter.type = _plain_type(parameter.type) if positions.count(parameter.position) == 1 else ""
    return function


def _field(name: Syntax | None, written: str, at: Syntax) -> ir.Node:
    start = line(name or at)
    return ir.Assign(start, ir.Name(start, text(name)), ir.Group(start, []), end=base.last_line(at), type=written)


def _held_values(body: Syntax | None, prefix: str = "") -> list[ir.Node]:
    """The fields of a tuple struct are named `0` and so on, and those of a variant `Variant.0` or `Variant.name`."""
    if body is None:
        return []
    named = [(base.field_text(field, "name"), field) for field in children(body, "field_declaration")]
    types = [(name, field.child_by_field_name("type") or field) for name, field in named]
    types += [(str(position), written) for position, written in enumerate(body.children_by_field_name("type"))]
    return [ir.Declaration(line(written), prefix + name, _written_type(written)) for name, written in types]


def _variant(_: Lowerer, node: Syntax) -> ir.Node:
    name = node.child_by_field_name("name")
    held = _held_values(node.child_by_field_name("body"), f"{text(name)}.")
    return ir.Group(line(node), [_field(name, "Self", node), *held])


def _type(lowerer: Lowerer, node: Syntax) -> ir.Node:
    result = steps.type_definition()(lowerer, node)
    result.type_parameters, result.supertypes = _type_parameters(node), _bounds(node)
    if node.type == "type_item":
        result.kind, result.supertypes = "alias", [_written_type(node.child_by_field_name("type"))]
    return result


def _implementation(lowerer: Lowerer, node: Syntax) -> ir.Node:
    owner = text(next(iter(descendants(node.child_by_field_name("type"), "type_identifier", "primitive_type")), None))
    trait = node.child_by_field_name("trait")
    traits = [text(name) for name in descendants(trait, "type_identifier")[:1]]
    result = ir.Type(line(node), base.last_line(node), owner, [], lowerer.field(node, "body"), traits, reopens=True)
    # The arguments of `From<Note>` do not make the type a collection of notes.
    result.supertypes = [text(trait).partition("<")[0]] if trait else []
    result.type_parameters = _type_parameters(node)
    result.body = ir.Group(result.line, [*steps.type_mentions(children(trait, "type_arguments")), result.body])
    return result


# Patterns


def _bindings(lowerer: Lowerer, pattern: Syntax | None, value: ir.Node) -> list[ir.Node]:
    """A pattern as the assignments that it makes. `value` is repeated, so it has to be free of calls."""
    if pattern is None:
        return []
    at, kind = line(pattern), pattern.child_by_field_name("type")
    # A `_` has no name in the grammar, but it takes up a position.
    parts = [part for part in pattern.children if (part.is_named or part.type == "_") and not part.is_extra]
    parts = [part for part in parts if part != kind]
    match pattern.type:
        case "identifier" | "shorthand_field_identifier" if not text(pattern)[:1].isupper():
            return [ir.Assign(at, ir.Name(at, text(pattern)), value, declares=True)]
        case "tuple_struct_pattern" if text(kind) in _WRAPPING_VARIANTS:
            return [binding for part in parts for binding in _bindings(lowerer, part, value)]
        case "tuple_struct_pattern" | "struct_pattern":
            return _field_bindings(lowerer, lowerer.field(pattern, "type"), parts)
        case "tuple_pattern" | "slice_pattern":
            items = ((part, ir.Index(at, value, ir.Constant(at, str(index)))) for index, part in enumerate(parts))
            return [binding for part, item in items for binding in _bindings(lowerer, part, item)]
        case other if other.endswith("_pattern"):
            return [binding for part in parts for binding in _bindings(lowerer, part, value)]
        case _:
            return lowerer.siblings([pattern])


def _field_bindings(lowerer: Lowerer, kind: ir.Node, fields: list[Syntax]) -> list[ir.Node]:
    owner, prefix = kind, ""
    if isinstance(kind, ir.Member) and ir.dotted(kind.owner).rpartition(".")[2][:1].isupper():
        owner, prefix = kind.owner, f"{kind.name}."
    bindings = [kind]
    for position, field in enumerate(fields):
        name = field.child_by_field_name("name") if field.type == "field_pattern" else None
        pattern = field.child_by_field_name("pattern") or name if name else field
        value = ir.Member(line(field), owner, prefix + (text(name) or str(position)))
        bindings += _bindings(lowerer, pattern, value)
    return bindings


def _let(lowerer: Lowerer, node: Syntax) -> ir.Node:
    pattern, at = node.child_by_field_name("pattern") or node.child_by_field_name("name"), line(node)
    is_plain = pattern is not None and pattern.type == "identifier"
    name = ir.Name(line(pattern or node), text(pattern) if is_plain else ir.TEMPORARY)
    written = _written_type(node.child_by_field_name("type"))
    first = ir.Assign(at, name, lowerer.field(node, "value"), end=base.last_line(node), type=written, declares=True)
    if is_plain:
        return first
    otherwise = ir.Arm(at, lowerer.siblings(node.children_by_field_name("alternative")))
    return ir.Group(at, [first, otherwise, *_bindings(lowerer, pattern, name)])


def _match(lowerer: Lowerer, node: Syntax) -> ir.Node:
    subject = ir.Name(line(node), ir.TEMPORARY)
    items: list[ir.Node] = [ir.Assign(line(node), subject, lowerer.field(node, "value"), declares=True)]
    arms: list[ir.Node] = []
    for arm in children(node.child_by_field_name("body"), "match_arm"):
        holder = arm.child_by_field_name("pattern") or arm
        guard = holder.child_by_field_name("condition")
        patterns = (part for part in holder.named_children if part != guard)
        bindings = [binding for pattern in patterns for binding in _bindings(lowerer, pattern, subject)]
        arms.append(ir.Arm(line(arm), [*bindings, lowerer.all([guard], arm), lowerer.field(arm, "value")]))
    return ir.Arm(line(node), [*items, ir.Operation(line(node), "or", arms)])


def _for_each(lowerer: Lowerer, node: Syntax) -> ir.Node:
    pattern, body = node.child_by_field_name("pattern"), lowerer.field(node, "body")
    if pattern is not None and pattern.type == "identifier":
        item = ir.Name(line(pattern), text(pattern))
    else:
        item = ir.Name(line(node), ir.TEMPORARY)
        bindings = _bindings(lowerer, pattern, item)
        # The item of a map, or of `enumerate()`, is known as the value alone and not as a pair.
        match bindings:
            case [*_, ir.Assign(value=ir.Index(key=ir.Constant(text="1"))) as second]:
                second.value = ir.Operation(second.line, "or", [second.value, item])
            case _:
                pass
        body = ir.Group(body.line, [*bindings, body])
    return ir.Loop(line(node), item, lowerer.field(node, "value"), body)


def _in_block(step: base.Step) -> base.Step:
    """The names that `if let` and `while let` bind end with them."""

    def scoped(lowerer: Lowerer, node: Syntax) -> ir.Node | None:
        result, condition = step(lowerer, node), node.child_by_field_name("condition")
        binds = condition is not None and condition.type.startswith("let_")
        return ir.Arm(line(node), [result]) if result and binds else result

    return scoped


# Expressions


def _struct(lowerer: Lowerer, node: Syntax) -> ir.Node:
    kind, given = lowerer.field(node, "name"), list[ir.Node]()
    for entry in children(node.child_by_field_name("body")):
        name = entry if entry.type == "shorthand_field_initializer" else entry.child_by_field_name("field")
        if name is None:
            given += lowerer.siblings([entry])
            continue
        value = lowerer.all([entry.child_by_field_name("value") or entry], entry)
        field = ir.Mention(line(name), ir.Member(line(name), kind, text(name)))
        given += [ir.Pair(line(name), text(name), value), field]
    return steps.called(kind, given)


def _tokens(lowerer: Lowerer, node: Syntax | None) -> list[ir.Node]:
    """The grammar leaves a macro's arguments as tokens. This joins those that form paths, members and calls."""
    tokens, joined = node.children if node else [], list[ir.Node]()
    # Whether the token before is the end of `joined[-1]`, apart from a `.`, `::` or `?` after it.
    is_open = False
    for position, token in enumerate(tokens[1:-1], start=1):
        before, after = tokens[position - 1].type, tokens[position + 1].type
        # A keyword such as `default` can be a member's name too.
        is_member = before in (".", "::") and token.type.isalpha() and token.type != "await"
        if not token.is_named and not is_member:
            is_open = is_open and token.type in (".", "::", "?", "await")
            continue
        if is_open and before in (".", "::"):
            joined[-1] = ir.Member(line(token), joined[-1], text(token))
        elif is_open and token.type == "token_tree" and token.children[0].type == "(":
            joined[-1] = steps.called(joined[-1], _tokens(lowerer, token))
        elif is_open and token.type == "token_tree" and token.children[0].type == "[":
            joined[-1] = ir.Index(line(token), joined[-1], ir.Group(line(token), _tokens(lowerer, token)))
        elif before == ".":
            joined.append(ir.Member(line(token), ir.Group(line(token), []), text(token)))
        elif text(token) == "$crate":
            joined.append(ir.Name(line(token), "crate"))
        elif token.type in _PATH_STARTS and after == "::":
            joined.append(_path_start(token))
        elif after == "!" and token.type == "identifier":
            joined.append(ir.Name(line(token), text(token), f"{text(token)}!"))
        elif after in (":", "=") or not (lowered := lowerer.siblings([token])):
            # The label of a field or of an argument.
            is_open = False
            continue
        else:
            joined += lowered
        is_open = True
    return joined


def _macro(lowerer: Lowerer, node: Syntax) -> ir.Node:
    name = lowerer.all(node.named_children[:1], node)
    given = _tokens(lowerer, next(iter(children(node, "token_tree")), None))
    if isinstance(name, ir.Name):
        if name.id == "vec":
            return ir.Items(line(node), given)
        # `format!` is not a function called `format`.
        name.written = f"{name.id}!"
    return steps.called(name, given)


def _call(lowerer: Lowerer, node: Syntax) -> ir.Node:
    given = steps.arguments(lowerer, node.child_by_field_name("arguments"))
    mentions = steps.type_mentions(children(node.child_by_field_name("function"), "type_arguments"))
    return steps.called(lowerer.field(node, "function"), given + mentions)


def _macro_definition(lowerer: Lowerer, node: Syntax) -> ir.Node:
    name = node.child_by_field_name("name") or node
    bodies = (rule.child_by_field_name("right") for rule in children(node, "macro_rule"))
    body = ir.Group(line(node), [token for tokens in bodies for token in _tokens(lowerer, tokens)])
    return ir.Function(line(name), base.last_line(node), text(name), [], body, [], assigned_to=f"{text(name)}!")


def _index(lowerer: Lowerer, node: Syntax) -> ir.Node:
    owner, *keys = node.named_children
    key = lowerer.all(keys, node)
    if keys and keys[0].type == "range_expression":
        key = ir.Operation(line(node), ":", [key])
    return ir.Index(line(node), lowerer.all([owner], node), key)


RUST = base.Language(
    name="Rust",
    family="rust",
    suffixes=(".rs",),
    grammar=tree_sitter_rust.language,
    scoping=base.Scoping(
        has_paths=True,
        has_extensions=True,
        wrappers=frozenset("Option Result Box Rc Arc Cow Pin Ref RefMut RefCell Mutex RwLock Lazy LazyLock".split()),
    ),
    respellings=(Respelling(rb"\bsafe(?=\s+(?:fn|static)\b)"), Respelling(rb'\bunsafe(?=\s+extern\s*(?:"\w+"\s*)?\{)')),
    steps={
        **steps.COMMON,
        **steps.for_types(steps.skip, "lifetime label"),
        **steps.for_types(_function, "function_item function_signature_item closure_expression"),
        **steps.for_types(_type, "struct_item enum_item union_item trait_item type_item"),
        **steps.for_types(_let, "let_declaration let_condition const_item static_item"),
        **steps.for_types(steps.constant, "integer_literal float_literal boolean_literal"),
        **steps.for_types(steps.string("string_content"), "string_literal raw_string_literal"),
        **steps.for_types(_path, "scoped_identifier scoped_type_identifier"),
        **steps.for_types(_in_block(steps.repeat), "while_expression loop_expression"),
        **steps.for_types(steps.items, "array_expression tuple_expression"),
        **steps.for_types(_macro, "macro_invocation attribute"),
        "attribute_item": steps.decorator,
        **steps.for_types(
            lambda lowerer, node: ir.Group(line(node), _tokens(lowerer, node)), "token_tree token_repetition"
        ),
        "field_declaration": lambda _, node: _field(
            node.child_by_field_name("name"), _written_type(node.child_by_field_name("type")), node
        ),
        "ordered_field_declaration_list": lambda _, node: ir.Group(line(node), _held_values(node)),
        "enum_variant": _variant,
        "field_expression": steps.member("value", "field"),
        "call_expression": _call,
        "macro_definition": _macro_definition,
        "index_expression": _index,
        "struct_expression": _struct,
        "for_expression": _for_each,
        "if_expression": _in_block(steps.branch()),
        "match_expression": _match,
        "return_expression": steps.leave("return"),
        "impl_item": _implementation,
        "use_declaration": _use,
        "extern_crate_declaration": _extern_crate,
        "mod_item": _module,
    },
)

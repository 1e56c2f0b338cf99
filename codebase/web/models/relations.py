"""Reading a relation from the call that declares it."""

import re

from ...libraries.format.calls import WordSet
from ...libraries.format.data import ModelSyntax, RelationCall
from ...syntax import ir
from .declared import OWN_NAME, Relation

# A type that is given no type arguments, so `Post` in `Mapped[list["Post"]]` and in `Post[]`.
_INNER_TYPE = re.compile(r"\b(?:\w+\.)*(?!None\b)[A-Z]\w*\b(?![<.]|\[(?!\]))")
_COLLECTION = re.compile(r"(?i)\b(list|set|dict|sequence)\[|\[\]")
_PLURAL = re.compile(r"(?<![su])s$|children$")


def relation(
    entry: RelationCall, syntax: ModelSyntax, call: ir.Call, name: str, owner: str, written_type: str = ""
) -> Relation:
    """`name` is that of its field, if it has one."""
    if not entry.has_target:
        return Relation(name, "", bool(entry.is_many))
    options = _options(entry, call)
    given = next((options[key] for key in entry.target_options if key in options), None)
    target, is_quoted = target_in(given or next(iter(call.positional), None))
    if not target and (types := _INNER_TYPE.findall(written_type)):
        target, is_quoted = types[-1], '"' in written_type or "'" in written_type
    if target in ("self", "static"):
        target = owner
    elif syntax.user and target.rpartition(".")[2] in syntax.user.targets:
        target, is_quoted = syntax.user.name, True
    is_many = _is_many(entry, options, name, written_type)
    is_query = _has(entry.query_if, options) or any(kind in written_type for kind in entry.query_types)
    keys = entry.key_options.items()
    return Relation(
        name or ir.literal(options.get(entry.name_option)) or _named_for(target, is_many=is_many),
        target,
        is_many=is_many or is_query,
        back=_back(entry, options),
        is_back_many=not is_many if entry.is_back_many is None else entry.is_back_many,
        is_eager=_has(entry.eager_if, options),
        is_query=is_query,
        has_column=entry.has_column,
        is_quoted=is_quoted,
        is_primary=_has(entry.primary_if, options),
        is_guessed=entry.is_many is None and entry.many_option not in options and not written_type,
        back_query_name=_back_query_name(entry, options),
        joined_by=tuple(ir.literal(options[key]) or "" if key in options else usual for key, usual in keys),
    )


def reference(syntax: ModelSyntax, name: str, column: ir.Node, written_type: str = "") -> Relation | None:
    """The relation of a column whose options name another model."""
    if not syntax.reference_options:
        return None
    for node in ir.walk(column):
        if type(node) is ir.Pair and node.key in syntax.reference_options:
            target, is_quoted = target_in(node.value)
            is_many = any(type(part) is ir.Items and node in ir.walk(part) for part in ir.walk(column))
            is_many |= _COLLECTION.search(written_type) is not None
            return Relation(name, target.removesuffix(".name"), is_many, has_column=True, is_quoted=is_quoted)
    return None


def target_in(node: ir.Node | None) -> tuple[str, bool]:
    """How an argument names a model, and whether it does so in a string."""
    if isinstance(node, ir.Function):
        last = ir.final_exit(node.body)
        node = last.value if last else next(iter(node.body.children()), None)
    if (text := ir.literal(node)) is not None:
        return text.rpartition("\\")[2], True
    is_named = isinstance(node, ir.Name | ir.Member | ir.Call)
    return ir.dotted(node).removesuffix(".class") if node and is_named else "", False


def _options(entry: RelationCall, call: ir.Call) -> dict[str, ir.Node]:
    """Those in a map of further options too, but not those of the other side."""
    own = {argument.key: argument.value for argument in call.arguments if isinstance(argument, ir.Pair)}
    if any(isinstance(own.get(key), ir.Call) for key in entry.back_options):
        return own
    return {node.key: node.value for node in ir.walk(call) if isinstance(node, ir.Pair)} | own


def _is_many(entry: RelationCall, options: dict[str, ir.Node], name: str, written_type: str) -> bool:
    if entry.is_many is not None:
        return entry.is_many
    if said := _spelled(options.get(entry.many_option)):
        return said.lower() == "true"
    if written_type:
        return bool(_COLLECTION.search(written_type)) or any(kind in written_type for kind in entry.query_types)
    # The foreign keys decide, and a plural name mostly says the same.
    return _PLURAL.search(name) is not None or bool(entry.many_with.among(options))


def _back(entry: RelationCall, options: dict[str, ir.Node]) -> str:
    given = next((options[key] for key in entry.back_options if key in options), None)
    if isinstance(given, ir.Call):
        # A side with its own way of loading is left unknown.
        is_plain = not any(map(given.option, (*entry.eager_if, *entry.query_if)))
        given = next(iter(given.positional), None) if is_plain else None
    name = ir.literal(given) or entry.default_back
    return name if name.replace(OWN_NAME, "_").isidentifier() else ""


def _back_query_name(entry: RelationCall, options: dict[str, ir.Node]) -> str:
    if entry.back_query_option in options:
        return ir.literal(options[entry.back_query_option]) or "?"
    return "" if any(key in options for key in entry.back_options) else entry.default_back_query


def _has(values: dict[str, WordSet], options: dict[str, ir.Node]) -> bool:
    return any(_spelled(options.get(key)) in wanted for key, wanted in values.items())


def _spelled(node: ir.Node | None) -> str:
    return node.text if isinstance(node, ir.Constant) else ir.literal(node) or ""


def _named_for(target: str, *, is_many: bool) -> str:
    name = target.rpartition(".")[2]
    if not is_many:
        return name
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + ("es" if name.endswith(("ss", "x", "ch", "sh")) else "s")

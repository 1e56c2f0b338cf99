"""Which of its fields a serialiser reads."""

from typing import NamedTuple

from ....codebase.dataflow.frames import Class
from ....codebase.dataflow.values import Step
from ....codebase.libraries.format.performance import Serialiser
from ....codebase.syntax import ir
from ....codebase.web.models.classes import attributes, statements
from .classes import option


class FieldList(NamedTuple):
    # The names that are listed, with their places. None if all that the class declares count.
    listed: dict[str, Step] | None = None
    # Where it asks for all of the model's own fields.
    everything: Step | None = None
    excluded: frozenset[str] = frozenset()
    # Whether a listed relation is given whole, and not as its key.
    is_nested: bool = False

    def has(self, name: str) -> bool:
        return name not in self.excluded and (self.listed is None or name in self.listed)


class Choice(NamedTuple):
    """The fields that one use of a serialiser asks for."""

    only: frozenset[str] | None = None
    excluded: frozenset[str] = frozenset()

    def has(self, name: str) -> bool:
        return name not in self.excluded and (self.only is None or name in self.only)


def chosen_by(entry: Serialiser, call: ir.Call) -> Choice:
    """Names that cannot be read may leave out any field."""
    only, excluded = option(call, entry.only_options), option(call, entry.exclude_options)
    if excluded and not isinstance(excluded, ir.Items):
        return Choice(frozenset())
    picked = frozenset(text.partition(".")[0] for text in _texts(only)) if only else None
    return Choice(picked, frozenset(_texts(excluded)))


def field_list(entry: Serialiser, lineage: list[Class]) -> FieldList:
    """`lineage` begins with the serialiser's own class."""
    holder, _, attribute = entry.field_list.partition(".")
    declared = [
        (kind.body.path, attributes(inner))
        for kind in lineage
        for inner in statements(kind.node)
        if isinstance(inner, ir.Type) and inner.name == holder
    ]

    def setting(name: str) -> tuple[str, ir.Node] | None:
        return next(((path, own[name].value) for path, own in declared if name in own), None)

    left_out, depth = setting(entry.exclusion_list), setting(entry.depth_attribute)
    excluded = set(_texts(left_out and left_out[1]))
    if options := setting(entry.options_attribute):
        fields = (node for node in options[1].children() if isinstance(node, ir.Pair))
        excluded.update(field.key for field in fields if entry.unread_options.among(_keys(field.value)))
    listed, everything = dict[str, Step](), Step(left_out[0], left_out[1].line) if left_out else None
    for path, node in ((path, own[attribute].value) for path, own in declared if attribute in own):
        if entry.all_fields and ir.literal(node) == entry.all_fields:
            listed, everything = {}, Step(path, node.line)
            break
        listed |= {text: Step(path, part.line) for part in ir.walk(node) if (text := ir.literal(part))}
        everything = None
        # As in `fields = Base.Meta.fields + ["more"]`.
        if not any(isinstance(part, ir.Member) and part.name == attribute for part in ir.walk(node)):
            break
    is_nested = bool(depth) and isinstance(depth[1], ir.Constant) and depth[1].text != "0"
    return FieldList(listed or None, everything if entry.all_fields else None, frozenset(excluded), is_nested)


def _texts(node: ir.Node | None) -> list[str]:
    return [text for part in node.children() if (text := ir.literal(part))] if node else []


def _keys(node: ir.Node) -> list[str]:
    return [part.key for part in node.children() if isinstance(part, ir.Pair)]

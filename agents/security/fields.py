"""Whether a declared field or parameter can hold free text."""

import re

from ...codebase.dataflow.frames import Class
from ...codebase.dataflow.linking import Linker
from ...codebase.dataflow.signatures import is_number, type_name
from ...codebase.dataflow.values import DOUBTED, Taints
from ...codebase.syntax import ir
from .characters import is_strict
from .knowledge import Knowledge

_OPTION = re.compile(r"""\b(\w+)=r?(["'])(.*?)\2""")
_TAG = re.compile(r'\b(?:binding|valid(?:ate)?):"([^"]*)"')
_CHOICE = re.compile(r"^Literal\b|^['\"]|Enum$")


def as_declared(known: Knowledge, linker: Linker, kind: Class, name: str, taints: Taints) -> Taints:
    """The taints on a field of a form, or of a model of the request."""
    written = next((ancestor.body.types[name] for ancestor in linker.lineage(kind) if name in ancestor.body.types), "")
    field = linker.inherited(kind, name)
    members = [node for ancestor in linker.lineage(kind) for node in _members(ancestor.node.body)]
    own = [member for member in members if isinstance(member, ir.Assign) and ir.dotted(member.target) == name][:1]
    if has_fixed_form(known, written, [member.value for member in own]) or any(_is_limited(known, one) for one in own):
        return ()
    if field and known.is_a("field", field.chain) and not known.is_a("text_field", field.chain):
        return ()
    choices = linker.resolved(linker.named(type_name(written), kind.body)).code if written else None
    if isinstance(choices, Class) and any(map(_CHOICE.search, choices.node.bases)):
        return ()
    is_checked = any(_checks(known, member, name) for member in members if isinstance(member, ir.Function))
    return tuple(taint.without([DOUBTED]) for taint in taints) if is_checked else taints


def has_fixed_form(known: Knowledge, written: str, defaults: list[ir.Node]) -> bool:
    """Whether a declaration is a number or a choice, or has a strict pattern in its type or in its default."""
    if not written and not defaults:
        return False
    pairs = (pair for default in defaults if isinstance(default, ir.Call) for pair in default.arguments)
    options = [(pair.key, ir.literal(pair.value) or "") for pair in pairs if isinstance(pair, ir.Pair)]
    options += [(name, text) for name, _, text in _OPTION.findall(written)]
    is_patterned = any(known.is_a("pattern_option", name) and is_strict(text) for name, text in options)
    return is_patterned or is_number(written) or _CHOICE.search(written) is not None


def _is_limited(known: Knowledge, field: ir.Assign) -> bool:
    """Whether a field's decorators or its tag allow only numbers, known values or a fixed form."""
    tagged = (rule.partition("=")[0] for rules in _TAG.findall(field.tag) for rule in rules.split(","))
    if any(known.is_a("strict_rule", rule) for rule in (*tagged, *map(ir.dotted, field.decorators))):
        return True
    calls = (call for call in field.decorators if isinstance(call, ir.Call) and call.arguments)
    patterns = (call.arguments[0] for call in calls if known.is_a("pattern_option", ir.dotted(call.callee)))
    return any(not isinstance(pattern, ir.Constant) or is_strict(pattern.text) for pattern in patterns)


def _checks(known: Knowledge, method: ir.Function, field: str) -> bool:
    if method.name.endswith(f"_{field}") and known.is_a("validator_prefix", method.name.removesuffix(f"_{field}")):
        return True
    calls = (call for call in method.decorators if isinstance(call, ir.Call))
    return any(known.is_a("validator", ir.dotted(call)) and field in map(ir.literal, call.arguments) for call in calls)


def _members(body: ir.Node) -> list[ir.Node]:
    return [inner for item in body.items for inner in _members(item)] if isinstance(body, ir.Group) else [body]

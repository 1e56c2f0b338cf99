"""A function of the repository that is named like a check or a sanitiser.

Its body has been walked, and what that proved holds. But a body can test a value in ways that are not understood, so
its name casts doubt on each hazard of which the body shows a *sign*. `is_safe(url)` that looks for `//` puts a redirect
in doubt. `validate(url)` that only parses it has no sign of anything, and hides nothing.
"""

import re
from collections.abc import Iterator

from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import DOUBTED, HARMLESS, Proofs, Value, both, ruled_out
from ...codebase.syntax import ir
from . import characters, rules
from .knowledge import Callee

_INSPECTS = re.compile(r"(?i)^_*(validate|verify|assert|(check|ensure|require)(?!(?-i:[a-z])))")
_ASKS = re.compile(r"(?i)_*(is|allow|can)")
_CLEANS = re.compile(r"(?i)saniti[sz]e|escape|clean|safe|purif")
# A value that finds a record is one that was stored.
_LOOKS_UP = re.compile(r"(?i)^(find|fetch|load|lookup|exists|query|filter|first|count|where|get(?=[_A-Z]))")
_ID = re.compile(r"(^|[._])(id|pk|uuid)$|[a-z](Id|ID|Uuid)$")
_OF_PATHS = re.compile(r"(?i)sep(arator)?$|basename|^rel(ative|path|ative_to)?$|^common(path|prefix)$")
_OF_HOSTS = re.compile(r"(?i)^(php_url_)?(host(name)?|netloc|origin|domain)$")
_OF_ENDS = re.compile(r"(?i)ends_?with|has_?suffix")
_IS_AMONG = re.compile(r"(?i)^(includes|contains|has)$")
_LONGEST_SIGN = 6


class Helpers:
    def __init__(self) -> None:
        self._signs: dict[int, frozenset[str]] = {}

    def result(self, callee: Callee, site: CallSite, value: Value) -> Value:
        """The result of a call that was followed, with the doubts that its name and its signs add."""
        is_inspecting, is_cleaning = inspects(callee, site), callee.sanitises or _CLEANS.search(site.name)
        if not (is_inspecting or is_cleaning or _ASKS.match(site.name)):
            return found_by_id(site, value)
        doubts = {sign for function in site.walked for sign in self._signs_in(function)} if site.walked else {DOUBTED}
        checked = ruled_out(Value(taints=tuple(taint for taint in site.taints if taint.kind == rules.INPUT)), *doubts)
        if is_inspecting:
            site.frame.state.check(checked)
        elif _ASKS.match(site.name) and value.truth is None:
            value = value.but(proofs=Proofs(both(checked, value.proofs.if_true), value.proofs.if_false))
        if not is_cleaning:
            return value

        def is_cleared(hazard: str, safe: frozenset[str]) -> bool:
            is_seen = hazard in (rules.SQL, rules.HTML, rules.PATH, rules.LDAP)
            return not is_seen or not (doubts | safe).isdisjoint((DOUBTED, HARMLESS, rules.doubted(hazard)))

        if callee.sanitises:
            return value.mapped(lambda one: one.without(own for own in callee.sanitises if is_cleared(own, one.safe)))
        return value.mapped(lambda taint: taint.without(doubts if taint.kind == rules.INPUT else [DOUBTED]))

    def _signs_in(self, function: ir.Function) -> frozenset[str]:
        if id(function) not in self._signs:
            self._signs[id(function)] = frozenset(_signs(function))
        return self._signs[id(function)]


def found_by_id(site: CallSite, record: Value) -> Value:
    """The result of a call that may look a record up. Where it finds one, the id is one that was stored."""
    if not site.taints or record.truth is not None or not _LOOKS_UP.match(site.name):
        return record
    written = (ir.dotted(node) for node in site.node.positional)
    ids = (value for name, value in zip(written, site.arguments, strict=False) if _ID.search(name))
    checked = ruled_out(Value(taints=tuple(taint for value in ids for taint in value.taints)), DOUBTED)
    return (
        record.but(proofs=Proofs(both(checked, record.proofs.if_true), record.proofs.if_false)) if checked else record
    )


def inspects(callee: Callee, site: CallSite) -> bool:
    """Whether a call is named like one that raises unless its arguments are in order."""
    return "inspects" in callee.effects or _INSPECTS.match(site.name) is not None


def _signs(function: ir.Function) -> Iterator[str]:
    nodes = ir.everything(function.body)
    called = [ir.dotted(node.callee).rpartition(".")[2] for node in nodes if type(node) is ir.Call]
    if any(type(node) in (ir.Loop, ir.Function) for node in nodes) or any(map(_LOOKS_UP.match, called)):
        yield DOUBTED
        return
    if any(_asks_list(node, function) for node in nodes):
        yield DOUBTED
    texts = [part for node in nodes if type(node) is ir.Text for part in node.parts if isinstance(part, str)]
    words = [*(ir.dotted(node).rpartition(".")[2] for node in nodes if type(node) in (ir.Name, ir.Member)), *texts]
    # An address is not known to be safe by a slash or a colon alone.
    of_addresses = rules.doubted(rules.HOST), rules.doubted(rules.REDIRECT)
    short = (text for text in texts if len(text) <= _LONGEST_SIGN and not (text[:1].isalpha() and text.isprintable()))
    yield from (doubt for text in short for doubt in characters.doubted_by(text) if doubt not in of_addresses)
    if any(map(_OF_PATHS.search, words)):
        yield rules.doubted(rules.PATH)
    names_host = any(map(_OF_HOSTS.match, words))
    if names_host or any(text.startswith(("//", "/\\", "://")) for text in texts):
        yield rules.doubted(rules.REDIRECT)
    if names_host and any(map(_OF_ENDS.search, called)):
        yield rules.doubted(rules.HOST)


def _asks_list(node: ir.Node, function: ir.Function) -> bool:
    """Whether a whole parameter is looked for in a list. A setting may let others pass as well."""
    if type(node) is ir.Operation and node.operator in ("in", "not in"):
        sought = node.operands[:1]
    elif type(node) is ir.Call and type(node.callee) is ir.Member and _IS_AMONG.match(node.callee.name):
        sought = node.arguments if len(node.arguments) == 1 else []
    else:
        return False
    return any(ir.dotted(value) == parameter.name for value in sought for parameter in function.parameters)

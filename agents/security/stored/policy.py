"""The policy that follows stored fields. It is the one for input, with other sources."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from ....codebase.dataflow import variables
from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Closure, Elsewhere, Frame, Hit, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.signatures import self_name
from ....codebase.dataflow.values import UNKNOWN, Key, Proofs, Taint, Value, gathered, joined, ruled_out
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax import ir
from .. import rules
from ..knowledge import Knowledge
from ..policy import InputPolicy
from .helpers import Helper
from .marks import IN_MARKUP, MEMBER, field_taint, is_probe, probe, without_probes
from .nouns import are_alike, names_in, noun_of
from .templates import StoredRenderer
from .vocabulary import vocabulary
from .writes import FLASH, TOKEN, flash_key, type_of

_TAG = re.compile(r"</?[a-zA-Z]")
_GETTER = re.compile(r"get(\w+?)(?:attribute)?")
# How deep a call that leads to no sink is followed, for what it returns or checks.
_MOST_HELPER_DEPTH = 2


class Getter(NamedTuple):
    """A function that reads a written field, and so may return it."""

    path: str
    # Its class, if it has one.
    owner: str
    name: str


class Passer(NamedTuple):
    """A function, or a template, that lets one of its parameters reach a sink."""

    name: str
    position: int
    rule: str


class Stock(NamedTuple):
    """All that the walk of one file knows about the others. Names of fields and getters are in one style."""

    fields: frozenset[str]
    # Those of them that count in a path.
    path_fields: frozenset[str]
    getters: Mapping[str, tuple[Getter, ...]]
    helpers: Mapping[str, Helper]
    passers: tuple[Passer, ...] = ()
    # The keys of the flash messages that a template prints raw.
    flashes: frozenset[str] = frozenset()


def getter_names(method: str) -> set[str]:
    """The names by which a method may be read: `getFullNameAttribute` is also `full_name`."""
    name = squashed(method)
    return {name, short[1]} if (short := _GETTER.fullmatch(name)) else {name}


class StoredPolicy(InputPolicy):
    horizon = 5

    def __init__(self, known: Knowledge, view: View, stock: Stock, wanted: Container[str] | None = None) -> None:
        """`wanted` are the only getters that the function at which the walk begins need call, if that is known."""
        self._wanted = stock.getters if wanted is None else wanted
        super().__init__(known, view, frozenset(), {})
        self._files, self._stock, self._words = view, stock, vocabulary(known.packs, known.family)
        self.templates = self.renderer = StoredRenderer(self.walker, view, known, stock.helpers)

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        for call in parameter.extras:
            if type(call) is ir.Call and call.positional and self._words.is_a("dependency", ir.dotted(call.callee)):
                function = self.walker.linker.named(ir.dotted(call.positional[0]), frame)
                if squashed(function.chain.rpartition(".")[2]) in self._stock.getters:
                    given = self.walker.calls.blank(self.walker.linker.resolved(function))
                    return value.but(taints=tuple(taint.through(frame.at(call.line)) for taint in given.taints))
        function = closure.node
        position = parameter.position - (1 if function.parameters[0].name == self_name(closure) else 0)
        return value.but(taints=(probe(function.name, parameter.name, position),)) if function.name else value

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        return value

    def read(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        if not isinstance(key, str) or _is_module(owner):
            return part
        name, in_template = squashed(key), self.renderer.is_in_template(frame)
        if key.isidentifier() and part.taints and any(taint.origin == owner.chain for taint in owner.taints):
            part = part.mapped(lambda taint: taint.without([MEMBER]))
        if name in self._stock.fields:
            taint = field_taint(_named(owner), key, frame.at(line))
            kept = (without_probes(part) if in_template else part).taints
            part = Value(taint.origin, gathered([(taint,), kept]))
        getters = [own for own in self._getters(owner, name, frame) if in_template or _is_property(own.node, name)]
        if not getters:
            return part
        results = [self._result(getter, owner, [], frame, line) for getter in getters]
        return joined([part, *(result for result in results if result.deep)])

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        placed = super().placed(taint, before, text, frame, line)
        return placed and (placed.without([IN_MARKUP]) if _TAG.search(text) else placed)

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        return super().stored(target, value, frame, line) if value.deep else value

    def calling(self, site: CallSite) -> None:
        """The attributes of an element are its component's one argument."""
        attributes = [node.items for node in site.node.arguments if type(node) is ir.Group]
        if site.taints and site.name[:1].isupper() and len(attributes) == len(site.arguments):
            named = zip(attributes, site.arguments, strict=True)
            fields: dict[Key, Value] = {ir.dotted(items[0]): value for items, value in named if len(items) == 2}
            site.arguments = [Value(fields=fields, shape="record")]

    def follows(self, site: CallSite) -> bool | None:
        if (decided := super().follows(site)) is not None:
            return decided
        taints, depth = (*site.taints, *site.receiver.deep), site.frame.depth
        if _is_local(site) or (taints and any(passer.name == site.name for passer in self._stock.passers)):
            return None
        if depth >= _MOST_HELPER_DEPTH:
            return False
        if squashed(site.name) in (self._stock.getters if depth else self._wanted):
            return True
        return False if taints and all(map(is_probe, taints)) else None

    def known(self, site: CallSite) -> Value | None:
        roles = {*self._words.roles(site.written), *self._words.roles(site.chain)}
        if "opens" in roles:
            return Value(TOKEN)
        if "flashed" in roles and self.renderer.is_in_template(site.frame):
            return Value(taints=(field_taint(FLASH, site.argument(0).text, site.frame.at(site.node.line)),))
        if (
            site.method == "get"
            and isinstance(key := site.argument(0).constant, str)
            and squashed(key) in self._stock.fields
        ):
            return variables.part(self.walker, site.receiver, key, site.frame, site.node.line)
        if not site.taints and not site.receiver.deep:
            return super().known(site)
        if "flashes" in roles:
            self._report_flash(site)
        elif "translates" in roles:
            return Value(taints=site.taints)
        elif "passes" in roles:
            return Value(taints=gathered(argument.taints for argument in site.given))
        elif "markdown" in roles:
            names = re.findall(r"\w+", self._files.text(site.frame.path))
            return UNKNOWN if self._words.is_a("safe_markdown", *names) else Value(taints=site.taints)
        elif site.method in ("items", "values") and site.receiver.shape == "record":
            return Value(taints=site.receiver.deep)
        elif site.method == "join" and _TAG.search(site.argument(0).text):
            return Value(taints=tuple(taint.without([IN_MARKUP]) for taint in site.receiver.deep))
        result = super().known(site)
        if result and site.method and site.argument(0).text.startswith("http") and not site.taints:
            # A test of the beginning that does not fix the host still fixes the scheme.
            proven = {**ruled_out(site.receiver, rules.REDIRECT), **result.proofs.if_true}
            return result.but(proofs=Proofs(proven, result.proofs.if_false))
        return result

    def unknown(self, site: CallSite) -> Value:
        """The resolver knows nothing of a template's variables, so their methods are found by name."""
        in_template = site.method and self.renderer.is_in_template(site.frame)
        if in_template and (getters := self._getters(site.receiver, squashed(site.method), site.frame)):
            line = site.node.line
            return joined(self._result(getter, site.receiver, site.arguments, site.frame, line) for getter in getters)
        return super().unknown(site)

    def _getters(self, owner: Value, name: str, frame: Frame) -> list[Closure]:
        """The methods of that name which a record may have. A namesake counts if it is alone and has several words."""
        methods = [getter for getter in self._stock.getters.get(name, ()) if getter.owner]
        if not methods or frame.depth > _MOST_HELPER_DEPTH:
            return []
        linker = self.walker.linker
        if isinstance(code := linker.resolved(owner).code, Instance):
            found = (linker.inherited(code.of, method) for method in dict.fromkeys(own.name for own in methods))
            return [value.code for value in found if value and isinstance(value.code, Closure)]
        nouns = list(map(noun_of, names_in(owner.chain)))
        fitting = [getter for getter in methods if are_alike(nouns, [noun_of(getter.owner)])]
        if not fitting and len(methods) == 1 and len(noun_of(methods[0].name)) > 1:
            fitting = methods
        return [
            closure
            for getter in fitting[:2]
            for closure in linker.module(getter.path).pending
            if closure.node.name == getter.name
            and getter.owner == (closure.owner.node.name if closure.owner else closure.node.owner)
        ]

    def _result(self, getter: Closure, owner: Value, given: list[Value], frame: Frame, line: int) -> Value:
        code = owner.code if isinstance(owner.code, Instance) or not getter.owner else Instance(getter.owner)
        result = self.walker.calls.invoke(getter, Value("this", code=code), given, frame, line)
        return result.mapped(lambda taint: taint.through(frame.at(line)))

    def _report_flash(self, site: CallSite) -> None:
        """Its subject is the key under which a template prints the message."""
        at, start = site.frame.at(site.node.line), site.frame.start
        for key in sorted(self._stock.flashes & {"", flash_key(site)})[-1:]:
            for taint in filter(rules.XSS.is_caused_by, site.taints):
                site.frame.hits.append(Hit(rules.XSS.rule.id, rules.HTML, at, start, FLASH, taint, subject=key))


class SkimmingPolicy(StoredPolicy):
    """It reads no other function. A passer counts as a sink, and any other call as handing on what it is given.

    Most code around a sink gives it no stored field. This shows that at a fraction of the cost.
    """

    def follows(self, site: CallSite) -> bool | None:
        return _is_local(site)

    def calling(self, site: CallSite) -> None:
        super().calling(site)
        if site.taints:
            for passer in (passer for passer in self._stock.passers if passer.name == site.name):
                given = [site.argument(passer.position), *site.keywords.values(), *site.spread]
                self._report_flows(rules.FAULTS[passer.rule], given, site.frame, site.node.line, "", 1.0)

    def unknown(self, site: CallSite) -> Value:
        given = tuple(taint for taint in (*site.taints, *site.receiver.deep) if not is_probe(taint))
        if squashed(site.name) in self._stock.getters:
            given += (field_taint("?", site.name, site.frame.at(site.node.line)),)
        result = super().unknown(site)
        return result.but(taints=gathered([given, result.taints])) if given else result


def _named(owner: Value) -> str:
    """A variable's own name is on its line anyway, and its declared type says more."""
    is_variable = owner.chain.isidentifier() and owner.chain not in ("self", "this")
    return (is_variable and type_of(owner)) or owner.chain or "?"


def _is_local(site: CallSite) -> bool:
    """Whether a call runs a function that is written inside the one that makes it."""
    code = site.receiver.code
    return isinstance(code, Closure) and code.outer is site.frame and site.frame.function is not None


def _is_module(value: Value) -> bool:
    """Or a class: what is imported has no stored fields until it is called."""
    return isinstance(value.code, Elsewhere) and bool(value.code.module) and "()" not in value.code.names


def _is_property(function: ir.Function, name: str) -> bool:
    is_accessor = squashed(function.name) == f"get{name}attribute"
    return function.is_getter or is_accessor or any(ir.dotted(own).endswith("property") for own in function.decorators)

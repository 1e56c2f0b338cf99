"""Calls: into the repository's own functions, into callbacks, and into what only the policy knows."""

import re
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from ..syntax import ir
from . import containers, variables
from .bodies import Bodies
from .frames import Class, Closure, Elsewhere, Frame, Instance
from .limits import MAX_DEPTH, MAX_IDLE_DEPTH, MAX_RESOLVING_DEPTH
from .linking import CALLED
from .policy import CallSite
from .signatures import bound, instance_of, self_name
from .values import DOUBTED, UNKNOWN, Proofs, Value, chained, gathered, joined
from .walker import Walker

CONSTRUCTORS = ("__init__", "constructor", "__construct")
_SUPER = re.compile(r"^(super(\(\))?|parent)(\.\w+)?$")
# Methods whose value is made of what their callback returns.
_MAPPING = frozenset({"map", "flatMap", "reduce", "then", "computed", "useMemo", "array_map"})


class Calls:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self.bodies = Bodies(walker)
        self._blanks: dict[Hashable, Value] = {}

    def result(self, site: CallSite) -> Value:
        """Try in turn: a function that a value shows, the policy's libraries, collections, and the resolver."""
        walker, policy = self._walker, self._walker.policy
        is_live = self.bodies.is_live((*site.taints, *site.receiver.deep), site.frame)
        walker.needs_other_files |= is_live
        policy.calling(site)
        follows = policy.follows(site) if policy.horizon is None or site.frame.depth < policy.horizon else False
        is_live = is_live if follows is None else follows
        result = None if follows is False else self._linked_call(site, is_live)
        if result is not None:
            return policy.followed_call(site, result)
        answers = self._callbacks(site)
        result = policy.known(site) or self._collection(site)
        if answers and site.name in _MAPPING:
            return containers.added(Value(shape="bag"), answers) if "map" in site.name.lower() else answers
        if answers and site.name in ("some", "find") and answers.proofs.if_true and not site.receiver.deep:
            return Value(proofs=Proofs(answers.proofs.if_true))
        if result is None and is_live and site.frame.depth < MAX_RESOLVING_DEPTH:
            result = self._resolved_call(site)
        result = result or policy.unknown(site)
        if result.chain or result.constant is not ...:
            return result
        code = site.receiver.code
        names = (site.method, CALLED) if site.method else (CALLED,)
        code = replace(code, names=(*code.names, *names)[-MAX_DEPTH:]) if isinstance(code, Elsewhere) else None
        return policy.obtained(result.renamed(chained(site.chain, CALLED), code), site.frame, site.node.line)

    def invoke(
        self,
        closure: Closure,
        receiver: Value | None,
        given: list[Value],
        frame: Frame,
        line: int,
        keywords: dict[str, Value] | None = None,
    ) -> Value:
        """Call a function where the code shows no call, as a property or a framework does."""
        node = ir.Call(line, ir.Name(line, ""), [])
        site = CallSite(node, frame, "", "", receiver or UNKNOWN, "", given, keywords or {}, [])
        ended = frame.state.ended
        result = self._method(site, closure, receiver)
        frame.state.ended = ended
        return result

    def blank(self, callee: Value) -> Value:
        """What a function or a class gives when nothing is known about its arguments."""
        if not isinstance(code := callee.code, Closure | Class):
            return UNKNOWN
        if code not in self._blanks:
            self._blanks[code] = Value(code=Instance(code)) if isinstance(code, Class) else UNKNOWN
            frame, node = Frame("", depth=1), ir.Call(0, ir.Name(0, ""), [])
            site = CallSite(node, frame, "", "", callee, "", [], {}, [UNKNOWN])
            with self.bodies.apart():
                made = self._construct(site, code) if isinstance(code, Class) else self._method(site, code, None)
            self._blanks[code] = made.loosened()
        return self._blanks[code]

    def _linked_call(self, site: CallSite, is_live: bool) -> Value | None:
        """Follow a call whose function is known. Without a taint in it, only a near one is worth that."""
        walker, frame = self._walker, site.frame
        is_wanted = is_live or site.name in walker.wanted or site.chain.rpartition(".")[2] in walker.wanted
        if not is_wanted and (isinstance(site.receiver.code, Elsewhere) or frame.idle >= MAX_IDLE_DEPTH):
            return None
        callee, receiver = self._callee(site)
        code = (walker.linker.resolved(callee) if is_wanted else callee).code if callee else None
        if isinstance(code, Class):
            return self._construct(site, code)
        if not isinstance(code, Closure) or not code.node.body.children():
            return None
        if code.outer is frame and frame.function and not code.owner:
            sees_taints = is_live or any(
                self.bodies.is_live(value.deep, frame) for value in frame.state.values.values()
            )
            return self.bodies.inline(code, bound(code, site, self._walker), frame) if sees_taints else None
        if receiver is None and site.method and (code.owner or code.node.receiver):
            # The method was found by its object's type alone. It may still read and change that object.
            receiver = site.receiver
        return self._method(site, code, receiver)

    def _resolved_call(self, site: CallSite) -> Value | None:
        """Follow a call whose function no value shows, by what the resolver makes of its name."""
        linker = self._walker.linker
        callees = (
            [] if linker.is_library(site.receiver) else linker.callees(site.frame.path, site.node.line, site.written)
        )
        # Of several namesakes, one that needs more arguments than there are is not meant.
        callees = [callee for callee in callees if _takes(callee[1], site)] or callees
        results = [self._method(site, closure, _as_instance(site.receiver, blank)) for blank, closure in callees]
        return self._walker.policy.followed_call(site, joined(results)) if results else None

    def _callee(self, site: CallSite) -> tuple[Value | None, Value | None]:
        """The function that is called, and the object that it is called on."""
        linker = self._walker.linker
        if _SUPER.match(site.written):
            this = variables.this(site.frame)
            owner = this.code.of if isinstance(this.code, Instance) else None
            return owner and linker.overridden(owner, site.method or "constructor", site.frame.function), this
        if not site.method:
            return site.receiver, None
        receiver = linker.resolved(site.receiver)
        if isinstance(code := site.receiver.code, Elsewhere) and not linker.member(receiver, site.method):
            return Value(code=replace(code, names=(*code.names, site.method))), None
        return linker.member(receiver, site.method), receiver

    def _construct(self, site: CallSite, kind: Class) -> Value:
        made = Value(chained(site.chain or kind.node.name, CALLED), truth=True, code=Instance(kind))
        for name in CONSTRUCTORS:
            if (found := self._walker.linker.inherited(kind, name)) and isinstance(closure := found.code, Closure):
                given = bound(closure, site, self._walker)
                own = (parameter for parameter in closure.node.parameters if parameter.name in given)
                given = {
                    parameter.name: instance_of(parameter, given[parameter.name], closure.outer, self._walker)
                    for parameter in own
                }
                # In TypeScript and PHP a constructor's parameter may be a field as well.
                made = made if name == "__init__" else made.but(fields=dict(given.items()))
                summary = self.bodies.summary(closure, {self_name(closure): made, **given}, site)
                return summary.changed.get(self_name(closure), made) if summary else made
        loose = gathered(argument.deep for argument in (*site.arguments, *site.spread))
        return self._walker.policy.constructed(site, made.but(taints=loose, fields=dict(site.keywords.items())))

    def _method(self, site: CallSite, closure: Closure, receiver: Value | None) -> Value:
        given, own = bound(closure, site, self._walker), self_name(closure)
        summary = self.bodies.summary(closure, {own: receiver, **given} if receiver and own else given, site)
        if summary is None:
            # Its body was not read, so it may have done anything to its arguments.
            return Value(taints=tuple(taint.without([DOUBTED]) for taint in site.taints))
        for name, node in self._mutable_arguments(site, closure):
            if name in summary.changed:
                variables.change(self._walker, node, summary.changed[name], site.frame)
        site.frame.state.ended |= not summary.returns
        return summary.result

    def _mutable_arguments(self, site: CallSite, closure: Closure) -> Iterator[tuple[str, ir.Node]]:
        """The parameters through which a function can change what its caller holds."""
        if isinstance(site.node.callee, ir.Member):
            is_super = _SUPER.match(site.written)
            yield self_name(closure), ir.Name(0, self_name(closure)) if is_super else site.node.callee.owner
        names = (parameter.name for parameter in closure.node.parameters if parameter.name != self_name(closure))
        yield from zip(names, site.node.positional, strict=False)

    def _callbacks(self, site: CallSite) -> Value | None:
        """Walk the functions that are written among a call's arguments. Return what they return."""
        if ir.Function not in map(type, site.node.arguments):
            return None
        frame, answers = site.frame, list[Value]()
        literals = {id(argument) for argument in site.node.arguments if isinstance(argument, ir.Function)}
        for closure in (argument.code for argument in site.arguments):
            if not isinstance(closure, Closure) or id(closure.node) not in literals:
                continue
            closure.given_to = site.written
            data = (
                site.receiver
                if site.method
                else joined(argument for argument in site.arguments if argument.code is not closure)
            )
            is_fed = self.bodies.is_live(data.deep, frame)
            if frame.function is None and not is_fed and site.name not in _MAPPING:
                continue
            frame.pending[-len(literals) :] = [
                waiting for waiting in frame.pending[-len(literals) :] if waiting is not closure
            ]
            given = self._walker.parameters(closure, frame)
            handed = data if site.name in ("then", "subscribe") else containers.item_of(data)
            with self._walker.policy.iterating(data, handed, site.node, frame) as item:
                if is_fed:
                    # `reduce` passes the running total first.
                    position = 1 if site.name == "reduce" else 0
                    given |= self._filled(closure, position, item, given, frame, always=item is not handed)
                if site.method == "when" and self._walker.policy.is_marked(site.argument(0)):
                    # A builder passes itself, and then the value that was tested.
                    given |= self._filled(closure, 1, site.argument(0), given, frame, always=True)
                answers.append(self.bodies.inline(closure, given, frame))
        return joined(answers) if answers else None

    def _filled(
        self, callback: Closure, position: int, item: Value, given: dict[str, Value], frame: Frame, *, always: bool
    ) -> dict[str, Value]:
        """The parameters that take a callback's item apart. Unless `always`, one that is tainted already stays so."""
        filled: dict[str, Value] = {}
        for parameter in callback.node.parameters:
            if parameter.position == position and (
                always or not self.bodies.is_live(given[parameter.name].deep, frame)
            ):
                value = item
                for key in parameter.keys:
                    value = variables.part(self._walker, value, key, frame, parameter.line)
                filled[parameter.name] = value
        return filled

    def _collection(self, site: CallSite) -> Value | None:
        frame, line = site.frame, site.node.line
        effect = containers.effect(
            site,
            lambda parts: self._walker.concatenated(parts, frame, line),
            lambda owner, key: variables.item(self._walker, owner, key, frame, line),
        )
        if effect and effect.receiver and isinstance(site.node.callee, ir.Member):
            changed = effect.receiver
            if site.taints:
                changed = changed.mapped(lambda taint: taint.through(frame.at(line)))
            variables.change(self._walker, site.node.callee.owner, changed, frame)
        if effect and effect.first:
            changed = effect.first.mapped(lambda taint: taint.through(frame.at(line)))
            variables.change(self._walker, site.node.positional[0], changed, frame)
        return effect.result if effect else None


def _takes(closure: Closure, site: CallSite) -> bool:
    own = [parameter for parameter in closure.node.parameters if parameter.name != self_name(closure)]
    needed = {parameter.position for parameter in own if not parameter.extras and not parameter.is_rest}
    return bool(site.spread) or len(needed) <= len(site.arguments) + len(site.keywords)


def _as_instance(receiver: Value, instance: Value) -> Value:
    """The receiver, taken to be of an instance's class."""
    return receiver.but(code=instance.code, fields={**instance.fields, **receiver.fields})

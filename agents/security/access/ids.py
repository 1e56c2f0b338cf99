"""The data-flow policy that follows the ids which a caller chooses, and records what is done with them.

In `note = Note.query.get(id)`, the argument is tainted `ID` and the result `FOUND`, both with the id's name as their
state. The call is recorded as a `Load`. In `note.owner_id != current_user.id`, the right side is tainted `CALLER`, and
the comparison is recorded as a `Tie` between the id and the caller.
"""

import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from ....codebase.dataflow import containers
from ....codebase.dataflow.frames import Class, Closure, Elsewhere, Frame, Hit
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.linking import Surroundings
from ....codebase.dataflow.policy import CallSite, Policy
from ....codebase.dataflow.summaries import is_stand_in
from ....codebase.dataflow.values import UNKNOWN, Key, Taint, Taints, Value
from ....codebase.files.families import family_of
from ....codebase.files.words import spoken
from ....codebase.libraries.loading import Packs
from ....codebase.syntax import ir, strings
from ....codebase.web.guard_names import IDENTITY, RIGHTS, purposes_of
from ..knowledge import knowledge
from . import vocabulary as says
from .refusals import spelled

# The kinds of taint: who is logged in, a part of the request, an id, and what was obtained by an id.
CALLER, INPUT, ID, FOUND = "@caller", "input", "id", "found"

_CALLER = Value(taints=(Taint(CALLER, (CALLER,), CALLER, state=CALLER),))
_INPUT = (Taint(INPUT, (INPUT,), INPUT),)
_EQUALITIES = frozenset({"==", "!=", "in", "not in", "is", "is not"})
_FIXED_CONDITION = re.compile(r"(?i)\b(?:where|and)\s+(?:\w+\.)?((\w+)\s*(?:=|is)\s*(?:\d|true|false|'\w+'))")


@dataclass(frozen=True)
class Event:
    # The names of the ids that it is about, with `CALLER` where the caller takes part.
    origins: frozenset[str]


@dataclass(frozen=True)
class Taken(Event):
    """An id is read from the request."""


@dataclass(frozen=True)
class Passed(Event):
    """The handler makes a call. The events that follow may be those of the function that it calls."""


@dataclass(frozen=True)
class Load(Event):
    """A record is read or changed by an id."""


@dataclass(frozen=True)
class Tie(Event):
    """Values meet in a comparison or a call, so that trust in one extends to the others."""

    # Whether they meet only as the arguments of an ordinary call, such as a lookup.
    is_scoped: bool = False


@dataclass(frozen=True)
class Gate(Event):
    """A record has to meet a condition, such as being public."""

    condition: str


@dataclass(frozen=True)
class Tested(Event):
    """The branch on the hit's line depends on the origins."""


@dataclass(frozen=True)
class ChangesOwn(Event):
    """A change is made through a function that is named as limited to the caller."""


class IdPolicy(Policy):
    followed = frozenset({CALLER, INPUT, ID, FOUND})
    horizon = 3

    def __init__(self, surroundings: Surroundings, packs: Packs) -> None:
        self._packs = packs
        self.walker = Interpreter(self, surroundings)
        self._entries: list[ir.Function] = []
        self._url_parameters: Mapping[str, str] = {}
        self._is_event = False

    def events(
        self, path: str, handler: ir.Definition, url_parameters: Mapping[str, str], *, is_event: bool
    ) -> Iterator[tuple[Event, Hit]]:
        """Walk a handler. A hit's `called` is the word on its line, and is empty inside a helper."""
        self._entries = list(entry_functions(handler))
        self._url_parameters, self._is_event = url_parameters, is_event
        for hit in self.walker.walk_definition(path, handler):
            if hit.taint and isinstance(hit.taint.state, Event):
                yield hit.taint.state, hit

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        name = parameter.name
        if says.CALLER.search(name):
            return _CALLER
        if closure.node not in self._entries:
            return value
        annotations = [parameter.type, *(ir.dotted(node) for extra in parameter.extras for node in ir.walk(extra))]
        if any(says.CALLER.search(text) or IDENTITY in purposes_of(text) for text in annotations):
            return _CALLER
        if self._is_id(name, frame):
            return value.but(taints=self._take(name, frame, parameter.line))
        if says.INPUT.search(name) or (self._is_event and name != "callback"):
            return value.but(taints=_INPUT)
        return value

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        chain = value.chain
        # The chain of an imported `g.user` begins with its module.
        imported = ".".join(value.code.names) if isinstance(value.code, Elsewhere) else ""
        if says.names_caller(chain) or says.names_caller(imported):
            return value.but(taints=_CALLER.taints)
        if value.taints:
            return value
        if says.OWN_ID.search(chain):
            return value.but(taints=_CALLER.taints)
        return value.but(taints=_INPUT) if says.INPUT.search(chain) else value

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        if isinstance(key, int) or key.startswith("["):
            # An item of a list of ids is an id.
            return part.but(taints=_distinct(owner.taints))
        if _is_input(owner) and self._is_id(key, frame):
            return part.but(taints=self._take(key, frame, line))
        return part.but(taints=_derived(owner.taints))

    @contextmanager
    def iterating(self, source: Value, item: Value, node: ir.Loop | ir.Call, frame: Frame) -> Generator[Value]:
        # The callback in `socket.on("event", …)` is a handler of its own.
        yield item.but(taints=_distinct(item.taints)) if isinstance(node, ir.Call) else item

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        if not target.isidentifier():
            return value
        if says.CALLER.search(target):
            return _CALLER
        if target == "err":
            return UNKNOWN
        if _is_input(value) and self._is_id(target, frame):
            return value.but(taints=self._take(target, frame, line))
        # A call's result or a loop's item is best told by its variable, as in `ctx = make_context()`.
        is_nameless = "()" in value.chain or value.chain.endswith("[]")
        return value.renamed(target) if is_nameless and not says.INPUT.search(target) else value

    def computed(self, taints: Taints) -> Taints:
        return _distinct(taints)

    def operated(self, node: ir.Operation, operands: list[Value], result: Value, frame: Frame) -> Value:
        taints = _distinct(taint for operand in operands for taint in operand.deep)
        if not taints:
            return result
        sides = {origins for operand in operands if (origins := _origins(operand.deep))}
        if node.operator in _EQUALITIES and len(sides) > 1:
            _record(Tie(_origins(taints)), taints, frame, node.line, spelled(node))
        return result.but(taints=taints + _of_kind(result.taints, INPUT))

    def tested(self, node: ir.Branch, test: Value, frame: Frame) -> None:
        origins = _origins(test.deep)
        if origins and frame.depth == 0:
            _record(Tested(origins), test.deep, frame, node.line, "")
        if not origins - {CALLER}:
            return
        for member in ir.walk(node.test):
            if isinstance(member, ir.Member) and says.ACCESS.search(condition := spoken(member.name)):
                taints = self.walker.value(member.owner, frame).taints
                _record(Gate(_origins(taints), condition), taints, frame, member.line, ir.dotted(member))

    def calling(self, site: CallSite) -> None:
        if not site.taints and not site.receiver.deep:
            return
        frame, line, name = site.frame, site.node.line, site.name
        taints, words = _passed(site), spoken(site.written)
        origins = _origins(taints)
        if frame.depth == 0:
            _record(Passed(origins), _INPUT, frame, line, name)
        if not origins - {CALLER} or says.CONVERTS.search(words) or self._key_read(site):
            return
        ids = _origins(_of_kind(taints, ID))
        if RIGHTS in purposes_of(site.written) or says.SCOPED.search(words):
            _record(Tie(origins | {CALLER}), taints, frame, line, name)
            if says.CHANGES.search(words):
                _record(ChangesOwn(origins), taints, frame, line, name)
        elif len(origins) > 1 and (_is_question(words) or (ids and not says.REPORTS.search(words))):
            _record(Tie(origins, not _is_question(words)), taints, frame, line, name)
        if _is_question(words) and (says.ACCESS.search(words) or (CALLER in origins and frame.depth == 0)):
            _record(Gate(origins, words), taints, frame, line, name)
        if ids and not _is_question(words):
            _record_load(site, ids, taints)

    def follows(self, site: CallSite) -> bool:
        taints, words = _passed(site), spoken(site.written)
        origins = _origins(taints)
        if origins - {CALLER}:
            # A function that is given both an id and the caller is taken to tie them.
            if CALLER in origins or says.CONVERTS.search(words):
                return False
            # A record is worth following only while it may still be checked.
            return bool(_of_kind(taints, ID)) or not (says.REPORTS.search(words) or origins <= _tied(site.frame))
        # A query may be limited to what the caller can see, and an object's class says what its methods are.
        return "query" in words or (isinstance(site.receiver.code, Class) and not site.method)

    def known(self, site: CallSite) -> Value | None:
        if self._key_read(site):
            return self.unknown(site)
        if containers.is_method(site) and not (site.receiver.shape or site.receiver.text):
            # `session.add(note)` does not make the session a collection of notes.
            return self.unknown(site)
        return None

    def unknown(self, site: CallSite) -> Value:
        frame, words = site.frame, spoken(site.written)
        if _reads_caller(site):
            return _CALLER
        if key := self._key_read(site):
            defaults = (taint for value in site.arguments[2:] for taint in value.deep)
            return Value(taints=_distinct([*self._take(key, frame, site.node.line), *defaults]))
        taints = _passed(site)
        if says.CONVERTS.search(words):
            return Value(taints=taints, text=site.receiver.text)
        if not _origins(taints) - {CALLER} and _gives_callers_own(self._packs, site, words):
            return _CALLER
        # A wrapper such as `text` hands its statement on.
        return Value(taints=_derived(taints), text=_sql(site) if len(site.given) == 1 else "")

    def followed_call(self, site: CallSite, result: Value) -> Value:
        taints, words = _passed(site), spoken(site.written)
        # Any question that the handler puts to the repository's own code may be about access, as `is_listed(id)` is.
        if _is_question(words) and site.frame.depth == 0:
            _record(Gate(_origins(taints), words), taints, site.frame, site.node.line, site.name)
        own = self.unknown(site).taints or _of_kind(result.deep, CALLER)
        return Value(taints=own, text=result.text, code=result.code, fields={} if result.deep else result.fields)

    def _is_id(self, name: str, frame: Frame) -> bool:
        # A helper's summary is shared by handlers whose URLs differ.
        return bool(says.ID.search(spoken(name))) or (frame.depth == 0 and name in self._url_parameters)

    def _take(self, name: str, frame: Frame, line: int) -> Taints:
        """Record that an id is read from the request, and return its taint."""
        # A helper's summary keeps only what happens to stand-ins, so an id that a helper reads is made from one.
        stand_ins = (taint for value in frame.state.values.values() for taint in value.deep if is_stand_in(taint))
        # Of too many taints a value keeps the surest, and that has to include the caller's.
        taints = (replace(next(stand_ins, _INPUT[0]), kind=ID, state=name, confidence=0.9),)
        _record(Taken(frozenset({name})), taints, frame, line, name)
        return taints

    def _key_read(self, site: CallSite) -> str:
        """The name of the id that a call such as `request.args.get("id")` reads, or an empty text."""
        keys = [value.constant for value in site.arguments if isinstance(value.constant, str)]
        if not keys:
            return ""
        words = spoken(site.written)
        if words == "get" and (site.written.rpartition(".")[0] == "request" or _is_input(site.receiver)):
            keys = keys[:1]
        elif not says.READS_INPUT.search(words):
            return ""
        return next((key for key in keys if self._is_id(key, site.frame)), "")


def entry_functions(node: ir.Node) -> Iterator[ir.Function]:
    """The functions that a framework calls: the handler itself, or the methods of a class-based view."""
    if isinstance(node, ir.Function):
        yield node
    elif type(node) in (ir.Type, ir.Group):
        for child in node.children():
            yield from entry_functions(child)


def _record(event: Event, taints: Taints, frame: Frame, line: int, word: str) -> None:
    """An event travels as the state of a taint. In a helper that has to be a stand-in, or the summary drops it."""
    if taints:
        carrier = replace(next(filter(is_stand_in, taints), taints[0]), state=event)
        frame.hits.append(Hit("", "", frame.at(line), frame.start, "" if frame.depth else word, carrier))


def _tied(frame: Frame) -> set[str]:
    """The ids that the function has so far tied to the caller directly."""
    events = (hit.taint.state for hit in frame.hits if hit.taint)
    return {name for event in events if isinstance(event, Tie) and CALLER in event.origins for name in event.origins}


def _record_load(site: CallSite, ids: frozenset[str], taints: Taints) -> None:
    call, words, sql = site.node, spoken(site.written), _sql(site)
    if not (sql or says.LOOKS_UP.search(words) or says.CHANGES.search(words) or says.HOLDS_DATA.search(site.written)):
        return
    conditions = _FIXED_CONDITION.findall(sql) + [
        (f"{pair.key}={pair.value.text}", pair.key)
        for pair in ir.walk(call)
        if isinstance(pair, ir.Pair) and isinstance(pair.value, ir.Constant)
    ]
    for written, column in conditions:
        if says.ACCESS.search(spoken(column)):
            _record(Gate(ids, spoken(column)), taints, site.frame, call.line, written)
    _record(Load(ids), taints, site.frame, call.line, site.name)


def _sql(site: CallSite) -> str:
    """The statement may follow a context, as in Go."""
    text = next((value.text for value in site.given[:2] if value.text), "")
    return text if strings.SQL.match(text) else ""


def _is_question(words: str) -> bool:
    return bool(says.PREDICATE.search(words)) and not says.VALIDATES.search(words)


def _reads_caller(site: CallSite) -> bool:
    """Whether a call is like `get_current_user()` or `session.get("user_id")`."""
    key = site.argument(0).constant
    if isinstance(key, str) and "user" in key.lower() and says.SESSION.search(site.written):
        return True
    return says.names_caller(f"{site.written}()")


def _gives_callers_own(packs: Packs, site: CallSite, words: str) -> bool:
    """Whether a call returns the caller, or a query that is limited to what the caller may see."""
    if "scopes" in knowledge(packs, family_of(site.frame.path)).callee((), (site.written,), "").effects:
        words = " ".join(item.text for value in site.given for item in (value, *value.fields.values()))
    return IDENTITY in purposes_of(site.written) or bool(says.SCOPED.search(words))


def _passed(site: CallSite) -> Taints:
    """The taints on a call. What is merely kept in a field of its receiver, such as `self.note`, takes no part."""
    receiver = site.receiver if site.method else UNKNOWN
    if not site.taints and not receiver.taints:
        return ()
    return _distinct([*receiver.taints, *(taint for value in site.given for taint in value.deep)])


def _origins(taints: Taints) -> frozenset[str]:
    return frozenset(taint.state for taint in taints if isinstance(taint.state, str))


def _is_input(value: Value) -> bool:
    return any(taint.kind == INPUT for taint in value.taints)


def _of_kind(taints: Taints, kind: str) -> Taints:
    return tuple(taint for taint in taints if taint.kind == kind)


def _distinct(taints: Iterable[Taint]) -> Taints:
    """One taint of each kind for each origin. What is made from the request is no longer a part of it."""
    return tuple({(taint.kind, taint.state): taint for taint in taints if taint.kind != INPUT}.values())


def _derived(taints: Taints) -> Taints:
    """The taints of what is obtained from tainted values, which is itself no id."""
    return _distinct(replace(taint, kind=FOUND) if taint.kind == ID else taint for taint in taints)

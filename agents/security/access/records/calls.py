"""What a call does with keys: it reads one, checks one, queries by one, or hands one to more of the project's code."""

from .....codebase.libraries.format.security import Records
from .....codebase.semantic.sources import Definition
from .....codebase.syntax import ir
from .....codebase.web.application import Application
from .....codebase.web.clearance.words import is_decided_by_policy
from .....codebase.web.models.ownership import Ownerships, kind_of
from ....core.conventions import CodeSite
from . import words
from .events import Change, Demand, Event, Fact, Scope, Tie, Use, Waiver
from .inputs import after_parsing, read_from_request
from .opaque import OpaqueCalls
from .queries import Site, is_query, read_query, table_of
from .values import (
    CALLER,
    EVERY_KEY,
    NOTHING,
    Origins,
    Value,
    joined,
    member,
    record,
)
from .walking import SELF, Frame, named

# How many calls deep a key is followed, and a record, which is only of interest while it may still be checked.
_KEY_DEPTH, _RECORD_DEPTH = 5, 3
# How many functions may be walked for one handler.
_MOST_FUNCTIONS = 5000

_Outcome = tuple[Value, list[Event]]


class TooMuchCode(Exception):
    pass


class CallWalker(OpaqueCalls):
    def __init__(self, application: Application, ownerships: Ownerships, records: Records) -> None:
        super().__init__(ownerships)
        self._application, self._records = application, records
        self._outcomes: dict[tuple[Definition, int, tuple[Value, ...]], _Outcome] = {}
        self._most_outcomes = _MOST_FUNCTIONS

    def start_handler(self) -> None:
        self._most_outcomes = len(self._outcomes) + _MOST_FUNCTIONS

    def call(self, node: ir.Call, frame: Frame) -> Value:
        callee = node.callee
        receiver = self.value(callee.owner, frame) if type(callee) is ir.Member else NOTHING
        chain = ir.dotted(callee)
        positional = [self.value(argument, frame) for argument in node.positional]
        keywords = list(self.fields([argument for argument in node.arguments if type(argument) is ir.Pair], frame))
        site = Site(node, chain, words.said(chain.rpartition(".")[2]), receiver, positional, keywords)
        if type(callee) is ir.Call:
            site = site._replace(receiver=self.value(callee, frame))
        elif (held := frame.variables.get(chain)) and held.code:
            return self._enter(held.code, positional, frame)
        if (read := read_from_request(site)) is not None:
            return read
        if receiver.found and not node.arguments and (related := kind_of(site.word)) in self.ownerships:
            return Value(found=receiver.found, kind=related)
        everything = joined([site.receiver, *site.arguments])
        self._note_effects(site, everything, frame)
        if self._is_named_check(site) or (everything.keys and words.AUTHORISES.search(site.words)):
            return self._check(site, everything, frame)
        if (words.SCOPED.search(site.words) and "user" not in everything.given) or self._names_scope(site):
            return self._scoped(site, everything, frame)
        if everything.keys and CALLER in everything.origins and words.BUILDS_CONDITION.search(site.words):
            return self._scoped(site, everything, frame)
        if not (everything.keys or everything.code or any(value.has_input for value in (receiver, *site.arguments))):
            return self._built_query(site, frame) or self._without_keys(site, everything)
        result = self._follow(site, everything, frame) or self._unfollowed(site, frame)
        return after_parsing(site, result, frame)

    def function(self, definition: Definition) -> ir.Function | None:
        found = self._application.trees.definition(definition.path, definition.symbol.line, definition.symbol.end)
        return found if isinstance(found, ir.Function) else None

    def _note_effects(self, site: Site, everything: Value, frame: Frame) -> None:
        """What a call does, whether or not its code is read."""
        line, word, receiver = site.node.line, site.word, site.receiver
        if receiver.role == "self" and word in self._records.view_loaders:
            frame.note(Tie(frozenset({CALLER, "id", "slug"})), line, word)
        if everything.role == "answer" and words.ASSERTS.search(site.words):
            frame.note(Tie(everything.found, is_stated=True), line, word)
        if site.words == "save" and not receiver.kind:
            # A form saves the record that it was made for.
            for field, held in receiver.fields:
                if field in ("", "instance") and held.kind and held.keys:
                    frame.note(Change(held.keys, held.kind), line, word)
        for field, value in site.fields:
            if words.WAIVES.search(field):
                frame.note(Waiver(field), line, word)
            elif words.DEFERS.search(site.words):
                self.refer(field, value, "", line, word, frame)

    def _is_named_check(self, site: Site) -> bool:
        """A function with a capital is a check only as a member: alone it is a class, such as an error's."""
        is_function = not site.word[:1].isupper() or ("." in site.chain and not words.REPORTS.search(site.words))
        return is_function and (bool(words.CHECKS.search(site.words)) or is_decided_by_policy(site.chain))

    def _names_scope(self, site: Site) -> bool:
        if site.receiver.role == "self" and site.word in (*self._records.view_filters, *self._records.view_loaders):
            return True
        return site.words == "scopes" and any(words.SCOPED.search(value.text) for value in site.positional)

    def _check(self, site: Site, everything: Value, frame: Frame) -> Value:
        line, word = site.node.line, site.word
        if everything.keys:
            frame.note(Tie(everything.origins | {CALLER}, is_stated=True), line, word)
        if any(value.has_input for value in site.arguments):
            is_followed = self._follow(site, everything, frame) is not None
            if not is_followed and any(value.is_input for value in site.arguments):
                frame.note(Tie(frozenset({CALLER, EVERY_KEY})), line, word)
        elif everything.given and words.LOOKS_UP.search(site.words):
            self._follow(site, everything, frame)
        if not everything.keys:
            asked = [ir.literal(node) or ir.dotted(node) for node, value in site.pairs if not value.origins]
            label = " ".join([site.words, *map(words.said, asked)])
            frame.note(Demand(label, bool(words.STAFF.search(label))), line, word)
        return Value(found=everything.origins | {CALLER}, kind=site.receiver.kind)

    def _scoped(self, site: Site, everything: Value, frame: Frame) -> Value:
        """Its name says that it gives only what the caller may have."""
        table = table_of(site, self.ownerships)
        if everything.keys:
            frame.note(Tie(everything.origins | {CALLER}), site.node.line, site.word)
            table = (self._follow(site, everything, frame) or self._unfollowed(site, frame)).kind or table
        return Value(found=everything.origins | {CALLER}, kind=table)

    def _built_query(self, site: Site, frame: Frame) -> Value | None:
        """The project's own function that starts a query may limit it to what the caller can see."""
        if frame.depth >= _KEY_DEPTH or not words.BUILDS_QUERY.search(site.words):
            return None
        definition = self._definition(site, frame)
        function = self.function(definition) if definition else None
        result = self._outcome(definition, function, site, frame)[0] if definition and function else NOTHING
        return Value(found=result.found, kind=result.kind) if result.found else None

    def _follow(self, site: Site, everything: Value, frame: Frame) -> Value | None:
        """None if it is not the project's function, or not worth reading."""
        has_input = any(value.has_input for value in site.arguments)
        if everything.given or has_input or everything.code:
            is_wanted = frame.depth < _KEY_DEPTH and not words.CONVERTS.search(site.words)
        else:
            may_check = CALLER in everything.found or len(everything.found) > 1 or site.receiver.role == "self"
            is_wanted = frame.depth < _RECORD_DEPTH and bool(
                may_check or words.ASKS.search(site.words) or words.CHANGES.search(site.words)
            )
        if not is_wanted or words.REPORTS.search(site.words) or words.LOGGER.search(site.chain):
            return None
        definition = self._definition(site, frame)
        function = self.function(definition) if definition else None
        if definition is None or function is None or not function.body.children():
            return None
        result, events = self._outcome(definition, function, site, frame)
        table = table_of(site, self.ownerships)
        here = CodeSite(frame.path, site.node.line, site.word)
        inner = [Event(_in_table(event, table), here, event.inner, frame.arms) for event in events]
        is_creating = bool(words.CREATES.search(site.words))
        if is_creating:
            # The id of what has just been created is the database's.
            inner = [
                event
                for event in inner
                if not (type(event.fact) is Use and event.fact.key == "id" and event.fact.table == table)
            ]
        uses = [event.fact for event in inner if type(event.fact) is Use]
        is_read = any(_is_about(event.fact, everything.keys) for event in inner)
        is_other_table = table in self.ownerships and all(use.table != table for use in uses)
        is_unclear = not is_read or (is_other_table and len(site.arguments) == 1)
        if everything.given and is_unclear and not is_creating and is_query(site, table):
            # Its name says more than could be read from its code.
            result = joined([read_query(self, site, table, frame), result])
        elif words.CHANGES.search(site.words) and site.receiver.kind and site.receiver.keys:
            frame.note(Change(site.receiver.keys, site.receiver.kind), site.node.line, site.word)
        frame.events += inner
        if not (result.origins or result.role in ("request", "open request", "input", "body")):
            result = Value(found=everything.keys if uses or everything.found else frozenset(), name=result.name)
            if not result.found and len(site.arguments) == 1 and words.ID.search(everything.name):
                result = Value(everything.given, name=everything.name)
        return (
            result._replace(kind=result.kind or table) if result.found and words.LOOKS_UP.search(site.words) else result
        )

    def _definition(self, site: Site, frame: Frame) -> Definition | None:
        """Of several implementations of an interface, any shows what it does."""
        likely = self._application.program.resolver.resolve(frame.path, site.node.line, site.chain).likely
        return next((found for found in reversed(likely) if found.symbol.kind not in ("class", "field")), None)

    def _outcome(self, definition: Definition, function: ir.Function, site: Site, frame: Frame) -> _Outcome:
        variables = _arguments(function, site)
        known = definition, frame.depth, tuple(variables.values())
        if known not in self._outcomes:
            if len(self._outcomes) > self._most_outcomes:
                raise TooMuchCode
            inner = Frame(definition.path, frame.depth + 1, variables)
            result = self.run(function, inner)
            self._outcomes[known] = result, list({event.fact: event for event in reversed(inner.events)}.values())[::-1]
        return self._outcomes[known]


def _arguments(function: ir.Function, site: Site) -> dict[str, Value]:
    receiver = site.receiver if site.receiver.origins or site.receiver.kind or site.receiver.is_request else SELF
    variables = dict.fromkeys(filter(None, ("self", "this", function.receiver)), receiver)
    takes_self = bool(function.parameters) and function.parameters[0].name in ("self", "cls")
    keywords = dict(site.keywords)
    for parameter in function.parameters:
        position = parameter.position - takes_self
        if position < 0:
            value = receiver
        elif parameter.is_rest:
            value = joined([*site.positional[position:], record(site.keywords)])
        elif position < len(site.positional):
            value = site.positional[position]
        else:
            value = keywords.get(words.said(parameter.name), NOTHING)
        for name in parameter.keys:
            value = member(value, name)
        variables[parameter.name] = named(parameter.name, value)
    return variables


def _is_about(fact: Fact, keys: Origins) -> bool:
    return type(fact) is Use or (isinstance(fact, Tie | Scope) and not keys.isdisjoint(fact.origins))


def _in_table(event: Event, table: str) -> Fact:
    """A query whose table could not be told is about that of the call which led to it."""
    fact = event.fact
    return fact._replace(table=table) if isinstance(fact, Use | Scope) and not fact.table else fact

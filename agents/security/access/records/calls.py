"""What a call does with keys: it reads one, checks one, queries by one, or hands one to more of the project's code."""

from .....codebase.libraries.format.security import Records
from .....codebase.semantic.sources import Definition
from .....codebase.syntax import ir
from .....codebase.web.application import Application
from .....codebase.web.models.ownership import Ownerships, kind_of
from ....core.conventions import CodeSite
from . import words
from .events import Change, Demand, Event, Fact, Scope, Tie, Use, Waiver
from .queries import Site, is_query, read_query, table_of
from .values import (
    BODY,
    CALLER,
    EVERY_KEY,
    INPUT,
    NOTHING,
    THE_CALLER,
    Closure,
    Value,
    joined,
    key,
    member,
    record,
)
from .walking import SELF, Frame, Walker, named

# How many calls deep a key is followed, and a record, which is only of interest while it may still be checked.
_KEY_DEPTH, _RECORD_DEPTH = 5, 3
_MOST_CALLBACKS = 8

_Outcome = tuple[Value, list[Event]]


class CallWalker(Walker):
    def __init__(self, application: Application, ownerships: Ownerships, records: Records) -> None:
        super().__init__(ownerships)
        self._application, self._records = application, records
        self._outcomes: dict[tuple[Definition, int, tuple[Value, ...]], _Outcome] = {}
        self._running: list[Closure] = []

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
        for option, _ in (*keywords, *(pair for value in positional for pair in value.fields)):
            if words.WAIVES.search(option):
                frame.note(Waiver(option), node.line, site.word)
        if (read := self._reads_request(site, frame)) is not None:
            return read
        if receiver.found and not node.arguments and (related := kind_of(site.word)) in self.ownerships:
            return Value(found=receiver.found, kind=related)
        if receiver.role == "self" and site.word in self._records.view_loaders:
            frame.note(Tie(frozenset({CALLER, "id", "slug"})), node.line, site.word)
        everything = joined([site.receiver, *site.arguments])
        if (words.CHECKS.search(site.words) and not site.word[:1].isupper()) or self._is_named_check(site):
            return self._check(site, everything, frame)
        if words.SCOPED.search(site.words) or self._names_scope(site):
            return self._scoped(site, everything, frame)
        if not (everything.keys or everything.code or any(value.has_input for value in (receiver, *site.arguments))):
            return self._without_keys(site, everything)
        result = self._follow(site, everything, frame) or self._unfollowed(site, frame)
        return self._after_parsing(site, result, frame)

    def function(self, definition: Definition) -> ir.Function | None:
        found = self._application.trees.definition(definition.path, definition.symbol.line, definition.symbol.end)
        return found if isinstance(found, ir.Function) else None

    def _is_named_check(self, site: Site) -> bool:
        """A function with a capital is a check only as a member: alone it is a class, such as an error's."""
        return "." in site.chain and bool(words.CHECKS.search(site.words)) and not words.REPORTS.search(site.words)

    def _names_scope(self, site: Site) -> bool:
        if site.receiver.role == "self" and site.word in (*self._records.view_filters, *self._records.view_loaders):
            return True
        return site.words == "scopes" and any(words.SCOPED.search(value.text) for value in site.positional)

    def _reads_request(self, site: Site, frame: Frame) -> Value | None:
        """The caller, the input, or one key of it."""
        receiver, arguments = site.receiver, site.arguments
        if words.CALLER.search(site.words) and not any(value.keys for value in arguments):
            return THE_CALLER
        texts = [value.text for value in site.positional if value.role == "constant" and value.text]
        if site.chain == "request":
            return key(words.said(texts[0])) if texts else Value(role="open request")
        if any(value.code for value in arguments) or words.BINDS.search(site.words) or words.CHECKS.search(site.words):
            return None
        if receiver.is_input or receiver.is_request:
            is_reading = receiver.role != "request" or words.READS_INPUT.search(site.words)
            if texts and is_reading and site.words not in ("only", "except", "valid", "user"):
                return member(receiver if receiver.is_input else INPUT, texts[0])
            if not arguments and receiver.is_input:
                # A getter, or else a conversion of the whole.
                return key(site.words[4:]) if site.words.startswith("get ") else receiver
            if (
                receiver.is_request
                and not any(value.keys for value in arguments)
                and not words.REPORTS.search(site.words)
            ):
                return THE_CALLER if site.words in ("get", "value") else member(receiver, site.word)
        elif any(value.is_request for value in arguments) and not any(value.keys for value in arguments):
            if texts and words.READS_INPUT.search(site.words):
                return key(words.said(texts[0]))
            if words.MAY_BE_CALLER.search(site.words) and not texts:
                return THE_CALLER
            if words.INPUT.search(site.words.removeprefix("get ")):
                return INPUT
        elif site.words == "get" and texts and (receiver.given or receiver.fields or receiver.name == "session"):
            return member(receiver, texts[0])
        return None

    def _check(self, site: Site, everything: Value, frame: Frame) -> Value:
        line, word = site.node.line, site.word
        if everything.keys:
            frame.note(Tie(everything.origins | {CALLER}), line, word)
        if any(value.has_input for value in site.arguments):
            is_followed = self._follow(site, everything, frame) is not None
            if not is_followed and any(value.is_input for value in site.arguments):
                frame.note(Tie(frozenset({CALLER, EVERY_KEY})), line, word)
        elif everything.given and words.LOOKS_UP.search(site.words):
            self._follow(site, everything, frame)
        if not everything.keys:
            asked = [ir.literal(node) or ir.dotted(node) for node, value in self._pairs(site) if not value.origins]
            label = " ".join([site.words, *map(words.said, asked)])
            frame.note(Demand(label, bool(words.STAFF.search(label))), line, word)
        return Value(found=everything.origins | {CALLER}, kind=site.receiver.kind)

    def _pairs(self, site: Site) -> list[tuple[ir.Node, Value]]:
        return list(zip(site.node.positional, site.positional, strict=True))

    def _scoped(self, site: Site, everything: Value, frame: Frame) -> Value:
        """Its name says that it gives only what the caller may have."""
        table = table_of(site, self.ownerships)
        if everything.keys:
            frame.note(Tie(everything.origins | {CALLER}), site.node.line, site.word)
            table = (self._follow(site, everything, frame) or self._unfollowed(site, frame)).kind or table
        return Value(found=everything.origins | {CALLER}, kind=table)

    def _without_keys(self, site: Site, everything: Value) -> Value:
        if words.MAY_BE_CALLER.search(site.words) and not site.word[:1].isupper() and not site.arguments:
            return THE_CALLER
        if words.REPORTS.search(site.words) and site.words != "with":
            return NOTHING
        if kind := self.model_in(site.chain):
            return record([*site.keywords, *(("", value) for value in site.positional)], kind)
        table = everything.kind or (table_of(site, self.ownerships) if site.receiver.found else "")
        texts = (words.said(value.text) for value in site.positional[:1])
        table = table or next((kind for text in texts if (kind := self.model_in(text.title().replace(" ", "")))), "")
        is_writing = site.receiver.role == "writing" or (table and words.CHANGES.search(site.words))
        found = site.receiver.found if words.CHANGES.search(site.words) else everything.found
        fields = () if table else tuple(site.keywords) or everything.fields
        return Value(found=found, kind=table, role="writing" if is_writing else "", text=everything.text, fields=fields)

    def _after_parsing(self, site: Site, result: Value, frame: Frame) -> Value:
        """What parses a request gives its input, or fills a variable with it."""
        sources = [value for value in (site.receiver, *site.arguments) if value.is_request or value.is_input]
        if not sources or not words.BINDS.search(site.words):
            return result
        for node, value in self._pairs(site):
            if type(node) is ir.Name and node.id in frame.variables and not (value.role or value.origins or value.text):
                frame.variables[node.id] = BODY
        is_whole = sources[0].role == "request" and site.words.endswith("request")
        return sources[0] if is_whole else BODY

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
        uses = [event.fact for event in inner if type(event.fact) is Use]
        is_named_so = (
            table in self.ownerships and len(site.arguments) == 1 and not any(use.table == table for use in uses)
        )
        if (
            everything.given
            and is_query(site, table)
            and (not uses or is_named_so)
            and not words.CREATES.search(site.words)
        ):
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
            inner = Frame(definition.path, frame.depth + 1, variables)
            result = self.run(function, inner)
            self._outcomes[known] = result, list({event.fact: event for event in reversed(inner.events)}.values())[::-1]
        return self._outcomes[known]

    def _enter(self, closure: Closure, arguments: list[Value], frame: Frame) -> Value:
        if closure in self._running or len(self._running) > _MOST_CALLBACKS:
            return NOTHING
        function, variables = closure.function, dict(closure.variables)
        for parameter in function.parameters:
            value = arguments[parameter.position] if parameter.position < len(arguments) else NOTHING
            for name in parameter.keys:
                value = member(value, name)
            variables[parameter.name] = named(parameter.name, value)
        inner = Frame(closure.path, frame.depth, variables, frame.events, frame.arms)
        self._running.append(closure)
        try:
            result = self.run(function, inner)
        finally:
            self._running.pop()
        for name in closure.variables.keys() - {parameter.name for parameter in function.parameters}:
            closure.variables[name] = variables[name]
        # A callback may narrow the query that it is given, and return nothing.
        return joined([result, *(variables[parameter.name] for parameter in function.parameters[:1])])

    def _unfollowed(self, site: Site, frame: Frame) -> Value:
        if any(value.code for value in site.positional):
            site = site._replace(positional=[self._called_back(site, value, frame) for value in site.positional])
        receiver, everything = site.receiver, joined([site.receiver, *site.arguments])
        if words.CONVERTS.search(site.words) and not receiver.kind:
            return everything._replace(text="") if everything.role != "constant" else everything
        if words.LOGGER.search(site.chain) or (words.REPORTS.search(site.words) and not receiver.kind):
            return NOTHING
        if (condition := _condition(site)) is not None:
            return condition
        if (site.word[:1].isupper() and site.keywords) or self.model_in(site.chain):
            return self._construction(site, frame)
        if words.COMPARES.search(site.words) and site.positional:
            sides = (
                site.positional[:2]
                if len(site.positional) > 1 and not receiver.origins
                else [receiver, site.positional[0]]
            )
            return self.compare(sides[0], sides[1], site.node, frame)
        if is_query(site, table := table_of(site, self.ownerships)):
            return self._query(site, table, frame)
        if words.COLLECTS.search(site.words):
            self._keep_in_receiver(site, everything, frame)
        elif _brings_together(site) and not words.CREATES.search(site.words):
            frame.note(Tie(everything.origins, is_evident=False), site.node.line, site.word)
        if words.PAGES.search(site.words) or (receiver.kind and not everything.found - receiver.found):
            return receiver
        if site.keywords:
            return record([*site.keywords, *(("", value) for value in (receiver, *site.positional) if value.origins)])
        if any(value.is_input for value in (receiver, *site.positional)):
            return BODY
        given = frozenset[str]() if receiver.found else everything.given
        return everything._replace(given=given, role="", kind=receiver.kind, code=None)

    def _called_back(self, site: Site, value: Value, frame: Frame) -> Value:
        if value.code is None:
            return value
        given = site.receiver if site.receiver.origins or site.receiver.kind else joined(site.positional[:1])
        return self._enter(value.code, [given._replace(code=None)], frame)

    def _construction(self, site: Site, frame: Frame) -> Value:
        kind = self.model_in(site.chain)
        made = record([*site.keywords, *(("", value) for value in site.positional)], kind)
        if kind and not any(name == "id" for name, _ in site.keywords) and not site.chain.rpartition(".")[2].islower():
            fields = [*site.keywords, *(pair for value in site.positional for pair in value.fields)]
            for column, value in fields:
                self.refer(column, value, kind, site.node.line, site.word, frame)
        return made

    def _query(self, site: Site, table: str, frame: Frame) -> Value:
        rows = read_query(self, site, table, frame)
        if "where" in site.words or site.words.startswith("filter"):
            self._keep_in_receiver(site, rows, frame)
        # Some libraries fill a variable that they are given.
        for node, value in self._pairs(site):
            if type(node) is ir.Name and node.id in frame.variables and value.kind and not value.origins:
                frame.variables[node.id] = rows
        return rows

    def _keep_in_receiver(self, site: Site, value: Value, frame: Frame) -> None:
        """A list or a query may be changed in place. A connection, the request and the caller are not."""
        holder, _, rest = site.chain.partition(".")
        held = frame.variables.get(holder)
        if held is None or held.role in ("self", "request") or held == THE_CALLER or words.CONNECTION.fullmatch(holder):
            return
        if "." not in rest or ("()" in rest and held.kind == value.kind):
            frame.variables[holder] = joined([held, value])


def _brings_together(site: Site) -> bool:
    """Whether a call is given the caller, and apart from that a key or its record."""
    values = [
        one for value in (site.receiver, *site.arguments) for one in ([field for _, field in value.fields] or [value])
    ]
    is_answer = words.REPORTS.search(words.said(site.chain.partition("()")[0]))
    has_caller = any(CALLER in value.found for value in values)
    return has_caller and not is_answer and any(value.keys and CALLER not in value.found for value in values)


def _condition(site: Site) -> Value | None:
    """A condition that is made by a call, as in `Note.id.in_(keys)` and `eq(notes.id, key)`."""
    if site.words not in ("in", "eq", "in array", "equals") or not site.positional:
        return None
    column = site.positional[0] if len(site.positional) > 1 else site.receiver
    is_column = column.name and not column.origins and column.role != "constant"
    return record([(column.name, site.positional[-1])], column.kind) if is_column else None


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


def _in_table(event: Event, table: str) -> Fact:
    """A query whose table could not be told is about that of the call which led to it."""
    fact = event.fact
    return fact._replace(table=table) if isinstance(fact, Use | Scope) and not fact.table else fact

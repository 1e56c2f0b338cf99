"""Calls whose code is not read, such as a library's. What they do is told from their names and their arguments."""

from abc import ABC

from .....codebase.syntax import ir
from .....codebase.web.models.ownership import Ownerships, kind_of
from . import words
from .events import Tie
from .queries import Site, is_query, read_query, table_of
from .values import (
    BODY,
    CALLER,
    NOTHING,
    THE_CALLER,
    Closure,
    Value,
    joined,
    member,
    record,
)
from .walking import Frame, Walker, named

_MOST_CALLBACKS = 8


class OpaqueCalls(Walker, ABC):
    def __init__(self, ownerships: Ownerships) -> None:
        super().__init__(ownerships)
        self._running: list[Closure] = []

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

    def _unfollowed(self, site: Site, frame: Frame) -> Value:
        if any(value.code for value in site.positional):
            site = site._replace(positional=[self._called_back(site, value, frame) for value in site.positional])
        receiver, everything = site.receiver, joined([site.receiver, *site.arguments])
        if words.CONVERTS.search(site.words) and not (receiver.kind or site.keywords or everything.kind):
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
        if site.keywords or (site.word[:1].isupper() and any(value.kind for value in site.positional)):
            return record([*site.keywords, *(("", value) for value in (receiver, *site.positional) if value.origins)])
        if any(value.is_input for value in (receiver, *site.positional)):
            return BODY
        given = frozenset[str]() if receiver.found else everything.given
        return everything._replace(
            given=given, role="answer" if everything.role == "answer" else "", kind=receiver.kind, code=None
        )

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

    def _called_back(self, site: Site, value: Value, frame: Frame) -> Value:
        if value.code is None:
            return value
        given = site.receiver if site.receiver.origins or site.receiver.kind else joined(site.positional[:1])
        return self._enter(value.code, [given._replace(code=None)], frame)

    def _construction(self, site: Site, frame: Frame) -> Value:
        kind = self.model_in(site.chain)
        made = record([*site.keywords, *(("", value) for value in site.positional)], kind)
        if kind and not any(name == "id" for name, _ in site.keywords) and not site.chain.rpartition(".")[2].islower():
            for column, value in site.fields:
                self.refer(column, value, kind, site.node.line, site.word, frame)
        return made

    def _query(self, site: Site, table: str, frame: Frame) -> Value:
        rows = read_query(self, site, table, frame)
        if "where" in site.words or site.words.startswith("filter"):
            self._keep_in_receiver(site, rows, frame)
        # Some libraries fill a variable that they are given.
        for node, value in site.pairs:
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
    if site.words in ("and", "or") and site.positional:
        return joined(site.positional)
    if site.words not in ("in", "eq", "in array", "equals") or not site.positional:
        return None
    column = site.positional[0] if len(site.positional) > 1 else site.receiver
    is_column = column.name and not column.origins and column.role != "constant"
    written = ir.dotted(site.node.positional[0]).split(".")[-2:-1] if len(site.positional) > 1 else []
    kind = column.kind or "".join(map(kind_of, written))
    return record([(column.name, site.positional[-1])], kind) if is_column else None

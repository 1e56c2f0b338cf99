"""What a handler does with the ids that it is given: where it looks them up, and what it checks them against."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ....codebase.files.words import spoken
from ....codebase.syntax import ir, strings
from ....codebase.web.guard_names import IDENTITY, RIGHTS, purposes_of
from ....codebase.web.handlers import CALL_DEPTH
from ....codebase.web.mounts import texts
from ...core.conventions import CodeSite
from . import vocabulary as says
from .sources import Sources
from .vocabulary import kind_of

# The way of a check that is no guard by itself: a lookup that is given the caller with the id.
SCOPED = "scoped"
_CALLER = "@caller"
_COMPARES = frozenset({"==", "!=", "in", "not in", "is", "is not"})
_TABLE = re.compile(r"(?i)\b(?:from|update)\s+\W?(\w+)")
_FIXED_CONDITION = re.compile(r"(?i)\b(?:where|and)\s+(?:\w+\.)?((\w+)\s*(?:=|is)\s*(?:\d|true|false|'\w+'))")


class Value(NamedTuple):
    # The ids that it was made from, and the caller if it was made from them.
    origins: frozenset[str] = frozenset()
    # The ids that it is or holds, as opposed to what was found by them.
    ids: frozenset[str] = frozenset()
    # Whether it is a part of the request, whose fields the caller chooses.
    is_input: bool = False


@dataclass
class Given:
    """An id that the caller chooses."""

    # What its name or the URL says that it picks, and the table or model in which it is first looked up.
    kind: str
    model: str = ""
    load: CodeSite | None = None
    # What ties it to the caller.
    check: CodeSite | None = None
    # Other conditions that the record has to meet, by their words.
    gates: dict[str, CodeSite] = field(default_factory=dict[str, CodeSite])


@dataclass
class Conduct:
    ids: dict[str, Given] = field(default_factory=dict[str, Given])
    # Branches that turn a caller away.
    refusals: list[CodeSite] = field(default_factory=list[CodeSite])
    # Whether it asks if anyone is logged in, and goes on either way.
    admits_strangers: bool = False
    # Whether it changes something through a function that is named as limited to the caller.
    changes_own: bool = False
    # Whether it sends away all but administrators.
    is_for_staff: bool = False

    @property
    def is_tied(self) -> bool:
        return any(each.check for each in self.ids.values())


class Reader:
    def __init__(self, sources: Sources, path: str, named: dict[str, str]) -> None:
        """`named` has the URL's parameters, each with the kind of record that the URL says it picks."""
        self._sources, self._path, self._named = sources, path, named
        self._conduct, self._ties = Conduct(), list[tuple[frozenset[str], CodeSite]]()
        self._values: dict[str, Value] = {}
        self._texts: dict[str, strings.Built] = {}
        # The calls that led into a helper. What happens there is put down to the first.
        self._calls: list[CodeSite] = []

    def read(self, handler: ir.Definition, *, is_event: bool) -> Conduct:
        for each in handler.parameters if isinstance(handler, ir.Function) else ():
            marks = [each.type, *(ir.dotted(part) for extra in each.extras for part in ir.walk(extra))]
            if any(says.CALLER.search(mark) or IDENTITY in purposes_of(mark) for mark in marks):
                self._values[each.name] = Value(frozenset({_CALLER}))
            elif self._is_id(each.name):
                self._values[each.name] = self._id(each.name)
            elif is_event and each.name != "callback":
                self._values[each.name] = Value(is_input=True)
        self._value(handler.body)
        trusted = {_CALLER}
        # A record that belongs to one that was checked is checked too.
        for origins, site in self._ties * 2:
            for name in origins - trusted if origins & trusted else ():
                self._conduct.ids[name].check = site
                trusted.add(name)
        return self._conduct

    def _is_id(self, name: str) -> bool:
        return name in self._named or bool(says.ID.search(spoken(name)))

    def _id(self, name: str, holder: str = "") -> Value:
        kind = kind_of(name) if says.ID.search(spoken(name)) else ""
        self._conduct.ids.setdefault(name, Given(kind or self._named.get(name) or holder))
        return Value(frozenset({name}), frozenset({name}))

    def _site(self, node: ir.Node, word: str) -> CodeSite:
        return self._calls[0] if self._calls else CodeSite(self._path, node.line, word)

    def _value(self, node: ir.Node) -> Value:
        name = ir.dotted(node) if isinstance(node, ir.Name | ir.Member | ir.Call) else ""
        if name and says.CALLER.search(name):
            return Value(frozenset({_CALLER}))
        match node:
            case ir.Name():
                return self._values.get(name) or Value(is_input=_is_input(name))
            case ir.Member():
                value = self._values.get(name) or self._field(node.owner, node.name, is_input=_is_input(name))
                return Value(frozenset({_CALLER})) if says.OWN_ID.search(name) and not value.origins else value
            case ir.Index() if key := ir.literal(node.key):
                return self._field(node.owner, key)
            case ir.Call():
                return self._call(node)
            case ir.Assign():
                value = self._value(node.value)
                strings.remember(node, self._texts)
                for each in (each for each in ir.bound_names(node.target) if each != "err"):
                    self._values[each] = self._id(each) if value.is_input and self._is_id(each) else value
                    if isinstance(node.target, ir.Record) and says.CALLER.search(f"{ir.dotted(node.value)}.{each}"):
                        self._values[each] = Value(frozenset({_CALLER}))
                return Value()
            case ir.Loop(item=ir.Node() as item):
                self._values |= dict.fromkeys(ir.bound_names(item), self._value(node.source))
                return self._value(node.body)
            case ir.Branch():
                self._branch(node)
                return _joined([self._value(node.then), self._value(node.otherwise)])
            case ir.Operation():
                values = [self._value(each) for each in node.operands]
                if node.operator in _COMPARES and len({each.origins for each in values if each.origins}) > 1:
                    self._ties.append((_joined(values).origins, self._site(node, _spelled(node))))
                if node.operator == "not" and says.CALLER.search(ir.dotted(node.operands[0])):
                    self._conduct.admits_strangers |= not self._calls
                return _joined(values)
            case _:
                return _joined([self._value(each) for each in node.children()])

    def _field(self, owner: ir.Node, key: str, *, is_input: bool = False) -> Value:
        value = self._value(owner)
        if says.SESSION.search(ir.dotted(owner)) and "user" in key.lower():
            return Value(frozenset({_CALLER}))
        if value.is_input and self._is_id(key):
            return self._id(key, "" if says.INPUT.search(ir.dotted(owner)) else kind_of(ir.dotted(owner)))
        return Value(value.origins, is_input=is_input and not value.origins)

    def _branch(self, node: ir.Branch) -> None:
        tested, exit = self._value(node.test), ir.final_exit(node.then)
        for part in ir.walk(node.test):
            if isinstance(part, ir.Member) and says.ACCESS.search(word := spoken(part.name)):
                self._gate(self._value(part.owner).origins, word, self._site(part, ir.dotted(part)))
        if exit and not self._calls:
            said = (part.text if isinstance(part, ir.Constant) else ir.dotted(part) for part in ir.walk(node.then))
            is_refusal = any(says.REFUSES.search(spoken(each) or each) for each in said)
            is_absent = isinstance(node.test, ir.Operation) and bool(says.CALLER.search(_spelled(node.test)[4:]))
            is_about_caller = tested.origins == frozenset({_CALLER})
            self._conduct.is_for_staff |= is_about_caller and bool(says.STAFF.search(_spelled(node.test)))
            if is_absent or (is_refusal and not tested.origins - {_CALLER}):
                self._conduct.refusals.append(self._site(node.test, _spelled(node.test)))

    def _gate(self, origins: frozenset[str], word: str, site: CodeSite) -> None:
        for name in origins - {_CALLER}:
            self._conduct.ids[name].gates.setdefault(word.removeprefix("is "), site)

    def _call(self, call: ir.Call) -> Value:
        callee, first = ir.dotted(call.callee), ir.literal(next(iter(call.arguments), None))
        word, site = spoken(callee), self._site(call, callee.rpartition(".")[2])
        if first and isinstance(call.callee, ir.Member) and (word == "get" or says.SESSION.search(callee)):
            owner = call.callee if says.SESSION.search(callee) else call.callee.owner
            is_request = ir.dotted(owner) == "request" and self._is_id(first)
            if (found := self._id(first) if is_request else self._field(owner, first)).origins:
                return found
        if says.READS_INPUT.search(word):
            for key in filter(self._is_id, filter(None, map(ir.literal, call.arguments))):
                return _joined([self._id(key), *map(self._value, call.arguments[2:])])
        receiver = self._value(call.callee.owner) if isinstance(call.callee, ir.Member) else Value()
        given = [self._value(each) for each in call.arguments]
        whole, purposes = _joined([receiver, *given]), purposes_of(callee)
        if says.CONVERTS.search(word):
            return whole
        if not whole.origins - {_CALLER}:
            is_scope = says.SCOPED.search(word) or (word == "scopes" and says.SCOPED.search(" ".join(texts(call))))
            origins = (
                frozenset({_CALLER}) if IDENTITY in purposes or is_scope or self._gives_scope(callee) else whole.origins
            )
            return Value(origins, is_input=_is_input(callee))
        built = next(filter(None, (strings.build(each, self._texts) for each in call.arguments[:2])), None)
        sql = built.text if built and built.is_sql else ""
        meant = self._sources.meant(self._path, callee)
        is_access = bool(sql or says.LOOKS_UP.search(word) or says.CHANGES.search(word))
        is_access |= bool(says.HOLDS_DATA.search(callee))
        is_asking = bool(says.PREDICATE.search(word)) and not says.VALIDATES.search(word)
        if RIGHTS in purposes or says.SCOPED.search(word):
            self._ties.append((whole.origins | {_CALLER}, site))
            self._conduct.changes_own |= bool(says.CHANGES.search(word))
        elif is_asking or (whole.ids and not says.REPORTS.search(word)):
            self._ties.append((whole.origins, site if is_asking or self._calls else site._replace(way=SCOPED)))
        if is_asking and meant:
            self._gate(whole.origins, word, site)
        if whole.ids and not is_asking and is_access:
            self._load(call, whole.ids, sql, site)
        if meant and _CALLER not in whole.origins and len(self._calls) <= CALL_DEPTH:
            self._follow(call, given, site, meant[0], self._sources.definition(meant[0], meant[1].line, meant[1].end))
        return Value(whole.origins)

    def _gives_scope(self, callee: str) -> bool:
        """Whether a function builds a query that is limited to what the caller may see."""
        meant = self._sources.meant(self._path, callee) if "query" in spoken(callee) else None
        uses = self._sources.codebase.facts(meant[0]).uses if meant else ()
        return any(
            meant and meant[1].line <= use.line <= meant[1].end and says.SCOPED.search(spoken(use.name)) for use in uses
        )

    def _load(self, call: ir.Call, ids: frozenset[str], sql: str, site: CodeSite) -> None:
        models = [ir.dotted(each).partition(".")[0] for each in (call.callee, *call.positional[:1])]
        models = [each for each in models if each[:1].isupper() and len(each) > 2][-1:]
        tables = [each for each in map(ir.literal, call.positional[:1]) if each and each.isidentifier()]
        models = _TABLE.findall(sql)[:1] or models or tables
        conditions = _FIXED_CONDITION.findall(sql) + [
            (f"{each.key}={each.value.text}", each.key)
            for each in ir.walk(call)
            if isinstance(each, ir.Pair) and isinstance(each.value, ir.Constant)
        ]
        for written, column in conditions:
            if says.ACCESS.search(spoken(column)):
                self._gate(ids, spoken(column), site if self._calls else site._replace(word=written))
        for given in (self._conduct.ids[name] for name in ids):
            if given.load in (None, site) and len(ids) == 1:
                given.model = given.model or "".join(map(kind_of, models))
            given.load = given.load or site

    def _follow(self, call: ir.Call, given: list[Value], site: CodeSite, path: str, helper: ir.Node | None) -> None:
        if isinstance(helper, ir.Function):
            names = [each.name for each in helper.parameters if each.name not in ("self", "cls")]
            outer = self._path, self._values, self._texts
            self._path, self._values, self._texts = path, dict(zip(names, given, strict=False)), {}
            pairs = zip(call.arguments, given, strict=True)
            self._values |= {each.key: value for each, value in pairs if isinstance(each, ir.Pair)}
            self._calls.append(site)
            self._value(helper.body)
            self._calls.pop()
            self._path, self._values, self._texts = outer


def _is_input(name: str) -> bool:
    return says.INPUT.search(name) is not None


def _joined(values: list[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    none = frozenset[str]()
    return Value(none.union(*(each.origins for each in values)), none.union(*(each.ids for each in values)))


def _spelled(node: ir.Node) -> str:
    if isinstance(node, ir.Operation):
        operands = [_spelled(each) for each in node.operands]
        return f" {node.operator} ".join(operands) if operands[1:] else " ".join([node.operator, *operands])
    return node.text if isinstance(node, ir.Constant) else ir.dotted(node).replace("?", "…")

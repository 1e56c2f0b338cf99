"""Handlers that let a caller who is no administrator choose a user's role or permissions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.files.words import parts, spoken
from ....codebase.syntax import ir
from ....codebase.web.clearance import Level
from ....codebase.web.clearance.reading import statements
from ....codebase.web.clearance.words import last_words, written
from ....codebase.web.handlers import CHANGES_DATA
from ....config.wording import code
from ...core.results import Finding
from . import vocabulary as says
from .entries import Entry
from .rules import MISSING_AUTHORIZATION

_LIKELY = 0.6
_MAY_GRANT = re.compile(r"(?i)admin|staff|superuser|role|permission")
_PRIVILEGE = re.compile(r"^(is )?(admin|staff|superuser|super admin)$|^(user )?(roles?( ids?)?|permissions)$")
_GRANTS = re.compile(r"^(add|assign|grant|give|set|sync|attach) (admin|roles?|permissions?)( to)?$")
_USER = re.compile(r"(?i)user|account")
# A role in a team is for its owner to give.
_MEMBERSHIP = re.compile(r"(?i)member|team|workspace|project|group|invit|organi[sz]ation|space")


class _Grant(NamedTuple):
    line: int
    text: str
    # Where the request is read for it.
    source: ir.Node


def self_granted(entries: list[Entry]) -> Iterator[tuple[Entry, Finding]]:
    for entry in entries:
        application, clearance = entry.application, entry.clearance
        lines = application.program.lines(entry.path)[entry.line - 1 : entry.end]
        function = application.trees.definition(entry.path, entry.line, entry.end)
        if not isinstance(function, ir.Function) or not any(map(_MAY_GRANT.search, lines)):
            continue
        if _MEMBERSHIP.search(" ".join(entry.words)) or clearance.least.level == Level.ADMINISTRATOR:
            continue
        # A handler that does more for administrators, and does not refuse the others, is meant for both.
        is_for_both = any(
            demand.level == Level.ADMINISTRATOR
            for demand in clearance.asked
            if demand.line >= entry.line and demand.path == entry.path
        )
        for grant in _Grants(function).found():
            demand = clearance.at(grant.line)
            is_open = clearance.most <= Level.USER or (is_for_both and demand.level <= clearance.least.level)
            if is_open and not _is_screened(function, grant):
                message = f"lets the request decide {code(grant.text)}, and does not keep that to administrators."
                fix = "Make this change only for a caller who may grant rights."
                yield entry, entry.finding(MISSING_AUTHORIZATION, message, _LIKELY, fix, grant.line)
                break


class _Grants:
    def __init__(self, function: ir.Function) -> None:
        self._function = function
        # The variables that hold the request's data, and those that hold one value of it.
        self._holders = {one.name for one in function.parameters if one.name in ("input", "dto", "payload", "body")}
        self._values: dict[str, ir.Node] = {}

    def found(self) -> Iterator[_Grant]:
        for node in ir.walk(self._function.body):
            if isinstance(node, ir.Assign):
                yield from self._assigned(node)
            elif isinstance(node, ir.Call):
                yield from self._called(node, node)
            elif isinstance(node, ir.Branch):
                # The request chooses whether it happens.
                for call in (one for one in statements(node.then) if isinstance(one, ir.Call)):
                    yield from self._called(call, node.test)

    def _assigned(self, node: ir.Assign) -> Iterator[_Grant]:
        target, source = node.target, self._source(node.value)
        if isinstance(target, ir.Name) and self._is_input(ir.dotted(node.value)):
            self._holders.add(target.id)
        elif isinstance(target, ir.Record) and self._is_input(ir.dotted(node.value)):
            self._values.update((name, ir.Name(node.line, name)) for name in ir.bound_names(target))
        elif isinstance(target, ir.Name) and source and _PRIVILEGE.search(last_words(source)):
            self._values[target.id] = source
        elif isinstance(target, ir.Member) and source and _is_privilege_of_user(target):
            yield _Grant(node.line, written(target), source)

    def _called(self, call: ir.Call, chooser: ir.Node) -> Iterator[_Grant]:
        chain = ir.dotted(call.callee)
        if not _USER.search(chain) or _MEMBERSHIP.search(chain):
            return
        if _GRANTS.search(spoken(chain)) and (source := self._source(chooser)):
            yield _Grant(call.line, chain, source)
        elif chooser is call and (CHANGES_DATA.match(spoken(chain)) or chain == "User"):
            for key, value in _fields(call):
                if _PRIVILEGE.search(spoken(key)) and (source := self._source(value)):
                    yield _Grant(value.line, key, source)

    def _source(self, value: ir.Node) -> ir.Node | None:
        """The part of an expression that reads one value from the request."""
        for node in ir.walk(value):
            if isinstance(node, ir.Name) and node.id in self._values:
                return self._values[node.id]
            if self._reads_value(node):
                return node
        return None

    def _reads_value(self, node: ir.Node) -> bool:
        match node:
            case ir.Member() | ir.Index():
                return self._is_input(ir.dotted(node.owner)) and last_words(node) not in ("get", "user", "input")
            case ir.Call(callee=ir.Member(owner=owner), arguments=[ir.Text(), *_]):
                return self._is_input(ir.dotted(owner))
            case _:
                return False

    def _is_input(self, chain: str) -> bool:
        whole = ("request", "request.all()", "request.get_json()", "request.validated()", "req.json()")
        is_part = chain.startswith(("req.", "request.")) and says.INPUT.search(chain) is not None
        return chain in self._holders or chain in whole or is_part


def _is_privilege_of_user(field: ir.Member) -> bool:
    owner = ir.dotted(field.owner)
    return bool(_PRIVILEGE.search(spoken(field.name)) and _USER.search(owner)) and "session" not in owner


def _fields(call: ir.Call) -> Iterator[tuple[str, ir.Node]]:
    """The keys among a call's arguments, each with its value."""
    for node in (node for argument in call.arguments for node in ir.walk(argument)):
        if isinstance(node, ir.Pair):
            yield node.key, node.value
        elif isinstance(node, ir.Record):
            yield from ((item.id, item) for item in node.items if isinstance(item, ir.Name))


def _is_screened(function: ir.Function, grant: _Grant) -> bool:
    """Whether the handler names the value in another test or text, where it may be refused or taken out."""
    nodes = ir.everything(function.body)
    tested = (part for node in nodes if isinstance(node, ir.Branch) for part in ir.walk(node.test))
    named = (*tested, *(node for node in nodes if isinstance(node, ir.Text)))
    others = (node for node in named if node.line not in (grant.line, grant.source.line))
    key = parts(last_words(grant.source))
    return any(parts(ir.literal(node) or last_words(node)) == key for node in others)

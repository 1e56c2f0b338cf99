"""Following values through the statements and expressions of one function."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

from .....codebase.files.words import parts
from .....codebase.syntax import ir
from .....codebase.web.models.ownership import Ownerships, kind_of
from ....core.conventions import CodeSite
from ..refusals import spelled
from . import words
from .events import Arm, Change, Demand, Event, Fact, Tie, Use
from .values import (
    CALLER,
    CONSTANT,
    INPUT,
    NOTHING,
    REQUEST,
    THE_CALLER,
    Closure,
    Value,
    as_owner,
    either,
    joined,
    member,
    record,
)

_EQUALITIES = frozenset({"==", "!=", "in", "not in", "is", "is not"})
_LOGIC = frozenset({"and", "or", "not"})
SELF = Value(role="self")


@dataclass
class Frame:
    path: str
    # How many calls lie between the handler and this function.
    depth: int
    variables: dict[str, Value]
    events: list[Event] = field(default_factory=list[Event])
    arms: tuple[Arm, ...] = ()
    returned: Value = NOTHING

    def note(self, fact: Fact, line: int, word: str) -> None:
        site = CodeSite(self.path, line, word)
        self.events.append(Event(fact, site, site, self.arms))


class Walker(ABC):
    def __init__(self, ownerships: Ownerships) -> None:
        self.ownerships = ownerships

    @abstractmethod
    def call(self, node: ir.Call, frame: Frame) -> Value: ...

    def value(self, node: ir.Node, frame: Frame) -> Value:
        if type(node) is ir.Name:
            return frame.variables.get(node.id) or self._global(node.id)
        if type(node) is ir.Member:
            return self._member(node, frame)
        if type(node) is ir.Call:
            return self.call(node, frame)
        if type(node) is ir.Constant:
            return CONSTANT
        if type(node) is ir.Text:
            return self._text(node, frame)
        if type(node) is ir.Assign:
            return self._assignment(node, frame)
        if type(node) is ir.Branch:
            return self._branch(node, frame)
        if type(node) is ir.Operation:
            return self._operation(node, frame)
        if isinstance(node, ir.Items):
            return self._items(node, frame)
        return self._other(node, frame)

    def run(self, function: ir.Function, frame: Frame) -> Value:
        value = self.value(function.body, frame)
        return value if function.is_expression else frame.returned

    def model_in(self, written: str) -> str:
        """The kind of a type or a class, such as `*model.Note`, if it is a model's."""
        name = written.replace("\\", ".").rpartition(".")[2].strip("*&[]?")
        kind = kind_of(name) if name[:1].isupper() else ""
        return kind if kind in self.ownerships else ""

    def test(self, node: ir.Node, frame: Frame) -> Value:
        """An answer that depends on both the caller and a record ties them, once something is decided by it."""
        if type(node) is ir.Operation and node.operator in _LOGIC:
            for operand in node.operands:
                self.test(operand, frame)
            return NOTHING
        value = self.value(node, frame)
        if value.role == "answer":
            frame.note(Tie(value.found, frozenset(value.name.split()), is_stated=True), node.line, spelled(node))
        elif len(value.found) > 1 and not value.fields:
            # Asking whether a row exists for the two of them is plainly a check. Asking for an error is not.
            is_row = bool(value.kind) and CALLER in value.found and "err" not in spelled(node).lower()
            frame.note(Tie(value.found, is_evident=is_row), node.line, spelled(node))
        elif not value.keys:
            said = " ".join(_words_in(node))
            if words.STAFF.search(said) or (value.found and words.ROLE.search(said)):
                frame.note(Demand(said, bool(words.STAFF.search(said))), node.line, spelled(node))
        return value

    def compare(self, left: Value, right: Value, node: ir.Node, frame: Frame) -> Value:
        for column, operand in ((left, right), (right, left)):
            if column.kind and column.name and not column.origins:
                return record([(column.name, operand)], column.kind)
        left, right = self._held_against(left, right), self._held_against(right, left)
        is_about_ids = all(side.found or _may_identify(side) for side in (left, right))
        if is_about_ids and left.origins != right.origins:
            columns = frozenset(word for side in (left, right) if side.found - {CALLER} for word in parts(side.name))
            origins = left.origins | right.origins
            # It may only be a flag in the response, until something is decided by it.
            frame.note(Tie(origins, columns, is_evident=False), node.line, spelled(node))
            return Value(found=origins, role="answer", name=" ".join(sorted(columns)))
        return Value(found=left.found | right.found)

    def _held_against(self, value: Value, field: Value) -> Value:
        if not field.keys:
            return value
        is_parent = field.name.endswith(" id") and not field.given and kind_of(field.name) in self.ownerships
        return as_owner(value, field.name, is_parent=is_parent)

    def bind(self, target: ir.Node, value: Value, frame: Frame) -> None:
        if type(target) is ir.Name:
            frame.variables[target.id] = named(target.id, value)
        elif type(target) is ir.Record:
            for item in target.items:
                inner = item.target if type(item) is ir.Assign else item
                name = inner.key if type(inner) is ir.Pair else inner.id if type(inner) is ir.Name else ""
                self.bind(
                    inner.value if type(inner) is ir.Pair else inner, member(value, name) if name else value, frame
                )
        elif type(target) is ir.Assign:
            self.bind(target.target, value, frame)
        elif isinstance(target, ir.Group):
            for item in target.items:
                self.bind(item, value, frame)
        elif type(target) is ir.Member:
            self._store(target, target.owner, target.name, value, frame)
        elif type(target) is ir.Index:
            self._store(target, target.owner, ir.literal(target.key) or "", value, frame)

    def refer(self, column: str, value: Value, table: str, line: int, word: str, frame: Frame) -> None:
        """A key is written to a column."""
        parent = kind_of(column)
        if parent != table and parent in self.ownerships and words.ID.search(column) and len(value.given) == 1:
            for key in sorted(value.given):
                frame.note(Use(key, value.name, "refers", table, parent), line, word)

    def _store(self, target: ir.Node, holder: ir.Node, name: str, value: Value, frame: Frame) -> None:
        owner, column = self.value(holder, frame), words.said(name)
        if owner.kind:
            self.refer(column, value, owner.kind, target.line, name, frame)
        if owner.kind and owner.found and not owner.fields:
            frame.note(Change(owner.keys, owner.kind), target.line, name)
        elif type(holder) is ir.Name and not (owner.role or (owner.found and not owner.fields)):
            rest = [pair for pair in owner.fields if pair[0] != column] if owner.fields else [("", owner)]
            frame.variables[holder.id] = record([*rest, (column, value)], owner.kind)
        elif type(target) is ir.Member:
            frame.variables[ir.dotted(target)] = value

    def _global(self, name: str) -> Value:
        if name in ("self", "this"):
            return SELF
        if kind := self.model_in(name):
            return Value(kind=kind)
        said = words.said(name)
        if name in ("_GET", "_POST", "_REQUEST", "Input"):
            return INPUT
        if words.REQUEST.search(said):
            return REQUEST
        return named(name, Value(name=said))

    def _member(self, node: ir.Member, frame: Frame) -> Value:
        if type(node.owner) is ir.Name and (stored := frame.variables.get(f"{node.owner.id}.{node.name}")):
            return stored
        owner = self.value(node.owner, frame)
        if not (owner.origins or owner.role or owner.kind) and (kind := self.model_in(node.name)):
            return Value(kind=kind)
        value, holder = member(owner, node.name), node.owner.id if type(node.owner) is ir.Name else ""
        is_column = value.name.rpartition(" ")[2] == "id" and not (value.origins or value.kind or owner.role)
        # A column of a model that no pack describes, as in `Note.id == key`.
        return value._replace(kind=kind_of(holder)) if is_column and holder[:1].isupper() else value

    def _text(self, node: ir.Text, frame: Frame) -> Value:
        if (literal := ir.literal(node)) is not None:
            return Value(role="constant", text=literal)
        pieces = [Value(text=part) if isinstance(part, str) else self.value(part, frame) for part in node.parts]
        whole = joined(pieces)
        return Value(whole.given, whole.found, name=whole.name, text="".join(piece.text for piece in pieces))

    def _items(self, node: ir.Items, frame: Frame) -> Value:
        if type(node) is ir.Record or any(type(item) is ir.Pair for item in node.items):
            return record(self.fields(node.items, frame))
        return joined([self.value(item, frame) for item in node.items])

    def fields(self, items: list[ir.Node], frame: Frame) -> Iterator[tuple[str, Value]]:
        for item in items:
            name = item.key if type(item) is ir.Pair else item.id if type(item) is ir.Name else ""
            yield words.said(name), self.value(item, frame)

    def _assignment(self, node: ir.Assign, frame: Frame) -> Value:
        value = self.value(node.value, frame)
        if not value.kind and not value.role and (kind := self.model_in(node.type)):
            value = value._replace(kind=kind)
        if not node.extends:
            self.bind(node.target, value, frame)
        elif type(node.target) is ir.Name:
            self.bind(node.target, joined([self.value(node.target, frame), value]), frame)
        return value

    def _operation(self, node: ir.Operation, frame: Frame) -> Value:
        operands = [self.value(operand, frame) for operand in node.operands]
        if node.operator in _EQUALITIES and len(operands) == 2:
            return self.compare(operands[0], operands[1], node, frame)
        if node.operator == "or" and len(operands) == 2:
            return either(*operands)
        if node.operator in ("and", "not") and not any(operand.fields for operand in operands):
            answers = [operand for operand in operands if operand.role == "answer"]
            return joined(answers) if answers else operands[-1]
        return NOTHING if node.operator in ("-", "*", "/", "//", "<", ">", "<=", ">=") else joined(operands)

    def _branch(self, node: ir.Branch, frame: Frame) -> Value:
        if type(node.test) is ir.Constant and (fixed := node.test.text.lower()) in ("true", "false"):
            return self.value(node.then if fixed == "true" else node.otherwise, frame)
        tested, branch = self.test(node.test, frame), node.line
        sorts: tuple[Arm, Arm] = Arm(branch, 0, "plain"), Arm(branch, 1, "plain")
        if _chooses_action(node.test):
            sorts = Arm(branch, 0, "action"), Arm(branch, 1, "action")
        elif tested.given and not tested.found and words.ID.search(tested.name):
            sorts = sorts[0], Arm(branch, 1, "fallback")
        return self._arms(list(zip(sorts, (node.then, node.otherwise), strict=True)), frame)

    def _arms(self, arms: list[tuple[Arm, ir.Node]], frame: Frame) -> Value:
        before, around, result = frame.variables, frame.arms, NOTHING
        after: dict[str, Value] = {}
        for arm, block in arms:
            frame.variables, frame.arms = dict(before), (*around, arm)
            result = either(result, self.value(block, frame))
            if (end := ir.final_exit(block)) is None or end.kind in ("break", "continue"):
                for name, value in frame.variables.items():
                    known = after.get(name, value)
                    after[name] = value if known is value else either(known, value)
        before.update(after)
        frame.variables, frame.arms = before, around
        return result

    def _other(self, node: ir.Node, frame: Frame) -> Value:
        if type(node) is ir.Index:
            owner, name = self.value(node.owner, frame), self.value(node.key, frame)
            is_named = name.role == "constant" and name.text
            return member(owner, name.text) if is_named else joined([owner, Value(found=name.found)])
        if type(node) is ir.Exit:
            value = self.value(node.value, frame)
            if node.kind == "return":
                frame.returned = joined([frame.returned, value])
        elif type(node) is ir.Loop:
            source = self.value(node.source, frame)
            if node.item:
                self.bind(node.item, source, frame)
            return self.value(node.body, frame)
        elif type(node) is ir.Function:
            closure = Value(code=Closure(node, frame.path, frame.variables))
            if node.name:
                frame.variables[node.name] = closure
            return closure
        elif type(node) is ir.Switch:
            cases = [item for item in node.items if type(item) is ir.Case]
            for subject in node.items[: len(node.items) - len(cases)]:
                self.value(subject, frame)
            self._arms([(Arm(node.line, at, "action"), case) for at, case in enumerate(cases)], frame)
        elif type(node) is ir.Assertion and node.items:
            self.test(node.items[0], frame)
        elif type(node) is not ir.Type:
            values = [self.value(child, frame) for child in node.children()]
            return values[-1] if values else NOTHING
        return NOTHING


def named(variable: str, value: Value) -> Value:
    """Where nothing else is known of a value, its variable's name may say that it is the caller."""
    if value.keys or value.is_input or value.role == "constant" or value.code:
        return value
    said = words.said(variable)
    if words.CALLER.search(said) or (words.MAY_BE_CALLER.search(said) and not value.kind and not value.fields):
        return THE_CALLER
    return value


def _may_identify(value: Value) -> bool:
    is_word = len(value.name.split()) == 1 and value.name not in ("name", "title", "type", "status")
    return bool(value.given) and bool(is_word or words.ID.search(value.name) or words.CREDENTIAL.search(value.name))


def _chooses_action(test: ir.Node) -> bool:
    """Whether it is a test such as `action == "delete"` or `"delete" in form`."""
    is_equality = type(test) is ir.Operation and test.operator in ("==", "in")
    return is_equality and any(ir.literal(operand) for operand in test.children())


def _words_in(test: ir.Node) -> Iterator[str]:
    for node in ir.walk(test):
        yield words.said(
            node.name if type(node) is ir.Member else node.id if type(node) is ir.Name else ir.literal(node) or ""
        )

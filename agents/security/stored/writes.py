"""Noting where request input is stored. The policy that follows input offers each assignment and each call."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....codebase.dataflow import containers
from ....codebase.dataflow.frames import Class, Elsewhere, Frame, Hit, Instance
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import PART, UNKNOWN, Step, Taint, Value
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax import ir
from .. import rules
from .vocabulary import Vocabulary

# The rule of a hit that is a write. Its `subject` is the field, `called` the owner's chains, and `fix` how it is kept.
WRITE = "write"
# The field of a write that hands over all that was sent.
ANY = "*"
# The carriers.
FLASH, TOKEN = "<flash>", "<token>"
# How a write is kept: by a call that is in sight, or only if its owner turns out to be a model.
SAVED, IF_MODEL = "saved", "if model"

_NAME = r"[`\"\[]?(\w+)[`\"\]]?"
_INSERT = re.compile(rf"(?is)\b(?:insert|replace)\s+(?:\w+\s+)*?into\s+(?:\w+\.)?{_NAME}\s*\(([^()]*)\)\s*values\s*\(")
_UPDATE = re.compile(rf"(?is)\bupdate\s+(?:\w+\.)?{_NAME}\s+set\s")
_PLACEHOLDER = re.compile(r"\?|%s|\$(\d+)|(?<!:)[:@](\w+)|%\((\w+)\)s")
_ASSIGNED = re.compile(rf"{_NAME}\s*=\s*$")
# After these keys of a place, it is still all that was sent. `~` is what an unknown call has made of it.
_SAME = re.compile(r"~|data|input|body|payload|dto|validated|\w*(dump|dict|json)")


class Write(NamedTuple):
    """Plain data, so that it can be cached."""

    field: str
    # The chains that stand for the record, the most telling first.
    owner: tuple[str, ...]
    # From the request to the line that stores it.
    trace: tuple[Step, ...]
    origin: str
    safe: tuple[str, ...] = ()
    is_saved: bool = True
    # Whether the request sent it under the field's own name.
    keeps_name: bool = True


def writes_among(hits: Iterable[Hit]) -> tuple[Write, ...]:
    """Of the writes that differ only in their way, the shortest."""
    kept: dict[object, Write] = {}
    for hit in hits:
        if hit.rule == WRITE and (taint := hit.taint):
            trace, safe = taint.through(hit.at).steps, tuple(sorted(taint.safe))
            owner, keeps_name = tuple(hit.called.split()), squashed(hit.subject) in map(squashed, taint.place)
            write = Write(hit.subject, owner, trace, taint.origin, safe, hit.fix == SAVED, keeps_name)
            same = write.field, write.owner, trace[0], hit.at, safe
            kept[same] = min(kept.get(same, write), write, key=lambda one: len(one.trace))
    return tuple(kept.values())


class Writes:
    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._saved: dict[int, set[str]] = {}

    def assigned(self, target: str, value: Value, frame: Frame, line: int) -> None:
        owner, _, field = target.rpartition(".")
        # An entry of a map is seen when the map is given to a call.
        if not value.taints or not owner or target == frame.within or not field.isidentifier():
            return
        variable, _, rest = owner.partition(".")
        held, saved = frame.state.values.get(variable, UNKNOWN), self._saved_in(frame)
        chains = [owner] if rest else [owner, type_of(held), held.chain]
        _note(field, chains, value.taints, frame, line, SAVED if variable in saved or ANY in saved else IF_MODEL)

    def called(self, site: CallSite) -> None:
        if not site.taints and not site.receiver.taints:
            return
        roles = {*self._words.roles(site.written), *self._words.roles(site.chain)}
        frame, line, receiver = site.frame, site.node.line, site.written.rpartition(".")[0]
        if "flashes" in roles:
            _note(flash_key(site), [FLASH], site.taints, frame, line, SAVED)
        elif "signs" in roles:
            for field, value in site.argument(0).fields.items():
                _note(str(field), [TOKEN], value.taints, frame, line, SAVED)
        elif columns := list(_bound_columns(site)):
            for table, column, value in columns:
                _note(column, [table], value.taints, frame, line, SAVED)
        elif "saves" in roles:
            self._records(site, [receiver, site.chain.rpartition(".")[0], site.name], SAVED, how_whole=SAVED)
        elif frame.within in self._saved_in(frame) or self._words.is_a("saves", frame.within.removesuffix("()")):
            # Its result is saved, so it is taken to make a record.
            self._records(site, [site.written, frame.within], SAVED, how_whole=IF_MODEL)
        elif site.name[:1].isupper() and (site.keywords or site.spread or not site.method):
            self._records(site, [site.written], IF_MODEL, how_whole=IF_MODEL)

    def _records(self, site: CallSite, chains: list[str], how: str, *, how_whole: str) -> None:
        """A call may be given a record's fields as keywords or in a map, and either may hold such a map."""
        frame, line = site.frame, site.node.line
        lines = {pair.key: pair.line for pair in ir.walk(site.node) if type(pair) is ir.Pair}
        records = [Value(fields=dict(site.keywords.items())), *site.arguments, *site.spread]
        for record in records:
            own = [type_of(record), *chains]
            if _is_whole(record) or record in site.spread:
                _note(ANY, own, record.taints, frame, line, how_whole)
            for field, value in record.fields.items():
                if not isinstance(field, str) or self._words.is_a("record_option", field):
                    records += [value] if value.fields or _is_whole(value) else []
                elif field.isidentifier():
                    _note(field, own, value.taints, frame, lines.get(field, line), how)

    def _saved_in(self, frame: Frame) -> set[str]:
        """The variables that a function saves. `ANY` is among them if it saves all that has changed."""
        if frame.function is None:
            return set()
        if (saved := self._saved.get(id(frame.function))) is None:
            saved = self._saved[id(frame.function)] = set[str]()
            for call in (node for node in ir.everything(frame.function.body) if type(node) is ir.Call):
                written = ir.dotted(call.callee)
                if self._words.is_a("commits", written):
                    saved.add(ANY)
                elif self._words.is_a("saves", written):
                    saved.update(name.id for name in call.arguments if type(name) is ir.Name)
                    saved.add(written.rpartition(".")[0])
            saved.discard("")
        return saved


def flash_key(site: CallSite) -> str:
    """Empty for a message that is kept under no key."""
    key = site.argument(0).constant
    return key if isinstance(key, str) and len(site.arguments) > 1 else ""


def _note(field: str, chains: list[str], taints: Iterable[Taint], frame: Frame, line: int, how: str) -> None:
    owner = " ".join(chain for chain in dict.fromkeys(chains) if chain)
    for taint in taints:
        if taint.kind == rules.INPUT:
            frame.hits.append(Hit(WRITE, "", frame.at(line), frame.start, owner, taint, 1.0, how, field))


def type_of(value: Value) -> str:
    """The name of the class of which a value is an instance, as far as the value shows it."""
    if isinstance(value.code, Instance | Class):
        return (value.code.of if isinstance(value.code, Instance) else value.code).node.name
    names = value.code.names if isinstance(value.code, Elsewhere) else ()
    return names[-2] if len(names) > 1 and names[-1] == "()" and names[-2][:1].isupper() else ""


def _is_whole(value: Value) -> bool:
    """Whether it is all that was sent, and not one of its fields."""
    if not value.taints or value.text:
        return False
    if value.shape == "record" or (type_of(value) and any(len(taint.place) < 3 for taint in value.taints)):
        return True
    return any(map(_is_all_sent, value.taints)) and not value.chain.endswith(".value")


def _is_all_sent(taint: Taint) -> bool:
    start, *keys = taint.place
    if PART not in taint.safe or not keys:
        return PART not in taint.safe or _SAME.fullmatch(start.partition(":")[0]) is not None
    return all(map(_SAME.fullmatch, keys))


def _bound_columns(site: CallSite) -> Iterator[tuple[str, str, Value]]:
    """The table, the column and the value of each placeholder that an `INSERT` or an `UPDATE` stores."""
    at = next((at for at, value in enumerate(site.arguments[:2]) if "(" in value.text or "=" in value.text), None)
    if at is None:
        return
    text, given = site.arguments[at].text, site.arguments[at + 1 :]
    if not (statement := _INSERT.search(text) or _UPDATE.search(text)):
        return
    values = (given[0] if len(given) == 1 and given[0].fields else containers.listed(given)).fields
    listed = re.findall(r"\w+", statement[2]) if statement.re is _INSERT else []
    end = text.lower().find(" where ", statement.end())
    for count, placeholder in enumerate(_PLACEHOLDER.finditer(text, 0, end if end > 0 else len(text))):
        before = text[statement.end() : placeholder.start()]
        assigned = _ASSIGNED.search(before[-60:])
        column = assigned[1] if assigned else next(iter(listed[before.count(",") :]), "")
        value = values.get(int(placeholder[1]) - 1 if placeholder[1] else placeholder[2] or placeholder[3] or count)
        if column and value:
            yield statement[1], column, value

"""The table of fields that requests write: each write with its record, and one to `ANY` field spelled out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.cross_file import shared_cross_file
from ....codebase.dataflow.values import DOUBTED, Step
from ....codebase.libraries.format.written import snake_case, squashed
from ....codebase.semantic.sources import Definition
from ....codebase.syntax import ir
from ....codebase.syntax.lookup import lookup
from .. import rules
from ..origins import IF_ROUTED, OWN_ADDRESS
from .forms import Form, is_named_for_input
from .records import Record, Records
from .writes import ANY, FLASH, TOKEN, Write

# A field with such a name holds a key, a time, a number, a flag or a choice, or is kept as a hash.
_NO_FREE_TEXT = re.compile(
    r"(^|_)(ids?|pk|uuid|uid|at|on|date|time|count|size|total|amount|price|index|order|position|type|kind|status|role"
    r"|state|slug|hash|password|token|enabled|active|length|width|height|port|version|year)$|^(is|has|can|use)_"
)
# Only what a page takes from its own address is free of all these, and that is never stored.
_IN_THE_BROWSER = frozenset({rules.SQL, rules.SHELL, rules.PATH, rules.STATE})
_SETTINGS = re.compile(r"(?i)config|setting|option|preference")
_TYPE = re.compile(r"(^|\.)[A-Z]\w*$")
_SIGNATURE_LINES = 6


class Written(NamedTuple):
    write: Write
    record: Record
    # Whether the code sets this very field, and no library does it for a form or for all that was sent.
    is_explicit: bool
    # The classes and the constants that say what the request may hold.
    schemas: tuple[Definition, ...] = ()
    # Whether its record is a plain map, in a program that keeps its rows in models.
    is_loose: bool = False
    # Whether a form lists this field by its name.
    is_listed: bool = False

    @property
    def may_choose_a_path(self) -> bool:
        """Most paths in a database are the server's own making. One counts where a request is asked for it."""
        return bool(self.carrier) or self.is_listed or (self.is_explicit and self.write.keeps_name)

    @property
    def carrier(self) -> str:
        return self.write.owner[0] if self.write.owner[:1] in ((FLASH,), (TOKEN,)) else ""


class Table:
    def __init__(
        self, codebase: Codebase, records: Records, traced: list[Write], declared: list[tuple[Form, Write]]
    ) -> None:
        self._codebase, self._records = codebase, records
        # By the field's name, in any style.
        self.fields = defaultdict[str, list[Written]](list)
        # By where input comes in: all steps on its ways to being stored.
        self.ways = defaultdict[Step, dict[Step, None]](dict)
        for write in traced:
            self.ways[write.trace[0]].update(dict.fromkeys(write.trace))
        self._add(self._traced(traced))
        self._add(self._declared([(form, write) for form, write in declared if not form.is_request_type]))
        self._add(self._of_request_types([(form, write) for form, write in declared if form.is_request_type]))

    @property
    def path_fields(self) -> frozenset[str]:
        return frozenset(name for name, own in self.fields.items() if any(one.may_choose_a_path for one in own))

    def _add(self, found: Iterable[Written]) -> None:
        for written in list(found):
            field = written.write.field
            is_no_text = _NO_FREE_TEXT.search(snake_case(field)) or self._records.is_relation(written.record, field)
            if written.carrier or not (is_no_text or _is_setting(written)):
                self.fields[squashed(field)].append(written)

    def schemas(self, written: Written) -> list[Definition]:
        """With all that the function at the start of the trace names, up to where the trace leaves it."""
        path, line = start = written.write.trace[0]
        function = lookup(self._codebase, path).symbol_at(line)
        first = function.line if function and function.kind != "class" else line
        last = max(step.line for step in written.write.trace if step.path == start.path)
        last = min(last, function.end) if function else line
        meant = (found for at in range(first, last + 1) for found in self._codebase.resolver.meant_on(path, at))
        named = (found for found in meant if found.symbol.kind in ("class", "constant"))
        return list(dict.fromkeys([*written.schemas, *named]))

    def _traced(self, writes: Iterable[Write]) -> Iterator[Written]:
        for write in writes:
            # An unknown call may be a schema's check, which keeps the names. Any other result may be anything.
            is_changed = DOUBTED in write.safe and write.field != ANY and not write.keeps_name
            if is_changed or _IN_THE_BROWSER.issubset(write.safe) or {IF_ROUTED, OWN_ADDRESS} & set(write.safe):
                continue
            written = Written(write, Record(), write.field != ANY)
            if not written.carrier:
                field = write.field if written.is_explicit else ""
                written = written._replace(record=self._records.at(write.trace[-1], write.owner, field))
            if not write.is_saved and not written.record.is_exact:
                continue
            if written.is_explicit:
                is_typed = written.record.models or _TYPE.search(" ".join(write.owner[:1]))
                yield written._replace(is_loose=self._records.has_model_classes and not is_typed)
            elif written.record.models:
                yield from self._spelled_out(written)
            elif (record := self._records.at(write.trace[-1], write.owner[:1])).kinds and write.owner[0][0].isupper():
                # It is no model's, so only its own type can say which fields it has.
                yield from self._spelled_out(written._replace(record=record))

    def _declared(self, declared: Iterable[tuple[Form, Write]]) -> Iterator[Written]:
        for form, write in declared:
            record = self._records.at(Step(form.kind.path, form.line), write.owner)
            fields = self._records.fields(record) - form.excluded if write.field == ANY else {write.field}
            for field in sorted(fields):
                schemas = tuple(self._records.lineage(form.kind))
                yield Written(write._replace(field=field), record, False, schemas, is_listed=write.field != ANY)

    def _of_request_types(self, declared: Iterable[tuple[Form, Write]]) -> Iterator[Written]:
        """Where a write was followed to the field, that says more about it."""
        for form, write in declared:
            if not (record := self._records.spoken_of(form.model)).models:
                continue
            kinds, fields = self._records.lineage(form.kind), set(map(squashed, self._records.fields(record)))
            for name in sorted({name for kind in kinds for name in self._offered(kind)}):
                is_followed = any(own.record.models & record.models for own in self.fields.get(squashed(name), ()))
                if not is_followed and (not fields or squashed(name) in fields):
                    yield Written(write._replace(field=name), record, False, tuple(kinds), is_listed=True)

    def _spelled_out(self, written: Written) -> Iterator[Written]:
        """A request that has a type of its own can send only the fields of that type."""
        fields, typed = self._records.fields(written.record), self._request_types(written.write.trace[0])
        own = self._records.classes(written.record)
        offered = {squashed(name): name for kind in typed if kind not in own for name in self._offered(kind)}
        if any(self._records.listed(kind) for kind in own) or not offered:
            names = fields
        else:
            names = {name for name in fields if squashed(name) in offered} or set(offered.values())
        for name in sorted(names):
            yield written._replace(write=written.write._replace(field=name), schemas=tuple(typed))

    def _request_types(self, start: Step) -> list[Definition]:
        function = lookup(self._codebase, start.path).symbol_at(start.line)
        if function is None:
            return []
        lines = {function.line, start.line, *range(function.line, min(start.line, function.line + _SIGNATURE_LINES))}
        meant = (found for line in sorted(lines) for found in self._codebase.resolver.meant_on(start.path, line))
        kinds = (found for found in meant if found.symbol.kind == "class" and is_named_for_input(found.symbol.name))
        return list(dict.fromkeys(base for kind in kinds for base in self._records.lineage(kind)))

    def _offered(self, kind: Definition) -> list[str]:
        """A class's fields, and the keys of its tables of rules."""
        nodes = ir.everything(shared_cross_file(self._codebase).tree(kind.path).root)
        tables = (node for node in nodes if isinstance(node, ir.Items) and kind.symbol.line <= node.line)
        pairs = (pair for table in tables if table.line <= kind.symbol.end for pair in table.items)
        keys = [pair.key for pair in pairs if type(pair) is ir.Pair and pair.key.isidentifier()]
        return [*self._records.fields_of(kind), *keys]


def _is_setting(written: Written) -> bool:
    """A table of keys and values keeps unrelated things in one column."""
    return squashed(written.write.field) == "value" and any(_SETTINGS.search(own.name) for own in written.record.models)

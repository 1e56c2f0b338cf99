"""Joining a reading to a write of the same field of the same record."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import DOUBTED
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.files.words import words_of
from ....codebase.libraries.format.written import squashed
from ....codebase.syntax.lookup import lookup
from .. import rules
from ..rules import UNSURE
from .defences import Defences
from .marks import MEMBER
from .nouns import are_alike, is_no_record, noun_of
from .readings import Reading
from .records import Record, Records
from .table import Table, Written
from .writes import FLASH, TOKEN

# How sure it is that two records are one: by their models, by their names, and by a field that no other model has.
_SAME_MODEL, _SAME_NAME, _SAME_FIELD = 0.8, 0.7, 0.6
_ANY_FIELD = re.compile(r"(?i)name|title|value|label|text|message|url|link|key|code|icon|html|description")
_ANY_ROW = re.compile(r"\w|entry|element|node|hit|child|parent")
_FOR_ADMINISTRATORS = re.compile(r"(?i)admin|setup|install")


class Match(NamedTuple):
    written: Written
    confidence: float


class Matching:
    def __init__(self, codebase: Codebase, records: Records, table: Table) -> None:
        self._codebase, self._records, self._table = codebase, records, table
        self._defences = Defences(codebase, records, table)
        self._harmless: dict[tuple[Written, str, bool], bool] = {}

    def write_of(self, reading: Reading) -> Match | None:
        """The surest write that can make a reading do harm. One that any user may make comes first."""
        matches = sorted(self._matches(reading), key=_rank)
        return next((match for match in matches if not self._is_harmless(match.written, reading)), None)

    def record_of(self, reading: Reading) -> Record:
        return self._records.at(reading.flow.trace[0], self._spellings(reading), reading.field)

    def _matches(self, reading: Reading) -> Iterator[Match]:
        if reading.owner == FLASH and not reading.field:
            candidates = [written for own in self._table.fields.values() for written in own]
        else:
            candidates = self._table.fields.get(squashed(reading.field), [])
        if reading.owner in (FLASH, TOKEN):
            # A message goes back to whoever sent it, and another site can seldom make them send one.
            sureness = UNSURE if reading.owner == FLASH else _SAME_MODEL
            yield from (Match(written, sureness) for written in candidates if written.carrier == reading.owner)
        elif candidates:
            record = self.record_of(reading)
            for written in (written for written in candidates if not written.carrier):
                if confidence := self._sameness(reading, record, written):
                    yield Match(written, confidence)

    def _sameness(self, reading: Reading, record: Record, written: Written) -> float:
        other = written.record
        if record.models and other.models:
            return _SAME_MODEL if record.models & other.models else 0.0
        if are_alike(record.nouns, other.nouns) and not written.is_loose:
            return _SAME_NAME
        if record.models or record.kinds or any(map(is_no_record, self._spellings(reading))):
            return 0.0
        having, is_printed = self._records.having(reading.field), role_of(reading.flow.trace[0].path) == "template"
        is_shown = reading.flow.rule == rules.XSS.rule.id and not _ANY_FIELD.fullmatch(reading.field)
        is_telling = is_shown or len(words_of(reading.field)) > 1
        if other.models:
            # Whichever record a page shows here, it is most likely one whose field a request writes.
            written_to = {model for own in self._table.fields[squashed(reading.field)] for model in own.record.models}
            is_nameless = is_printed and reading.hazard == rules.HTML and _is_nameless(self._spellings(reading)[0])
            is_usual = is_nameless and len(having & written_to) * 2 >= len(having)
            return _SAME_FIELD if is_usual or (is_telling and having <= other.models) else 0.0
        # Neither half shows its record, as with a model that is made while the program runs.
        return _SAME_FIELD if is_printed and reading.hazard == rules.HTML and written.is_explicit else 0.0

    def _spellings(self, reading: Reading) -> list[str]:
        """The owner as its line writes it, and with its variables resolved."""
        path, line = reading.flow.trace[0]
        member = re.compile(rf"\.{re.escape(reading.field)}\b")
        uses = lookup(self._codebase, path).uses_in(line, line) if family_of(path) else []
        written = [use.name[: found.start()] for use in uses if (found := member.search(use.name))]
        text = self._codebase.lines(path)[line - 1].replace("->", ".")
        written = written or re.findall(rf"([\w.]+)(?:\[\w*\])?\??{member.pattern}", text)
        # A line may read that field of several records.
        last = reading.owner.rpartition(".")[2]
        written.sort(key=lambda chain: chain.rpartition(".")[2] != last)
        return list(dict.fromkeys([*written[:1], reading.owner]))

    def _is_harmless(self, written: Written, reading: Reading) -> bool:
        if reading.hazard == rules.PATH and not written.may_choose_a_path:
            return True
        key = written, reading.hazard, MEMBER in reading.marks
        if key not in self._harmless:
            is_text = bool(written.carrier) or self._holds_text(written, is_member=key[2])
            self._harmless[key] = not is_text or self._defences.covers(written, reading.hazard)
        return self._harmless[key]

    def _holds_text(self, written: Written, *, is_member: bool) -> bool:
        declaration = self._records.declaration(written.record, written.write.field)
        if declaration is None:
            return not is_member
        if is_member:
            return declaration.is_structured
        return written.is_explicit if declaration.is_text is None else declaration.is_text


def _is_nameless(chain: str) -> bool:
    name = chain.rpartition(".")[2]
    return not noun_of(name) or _ANY_ROW.fullmatch(name) is not None


def _rank(match: Match) -> tuple[object, ...]:
    write = match.written.write
    is_privileged = _FOR_ADMINISTRATORS.search(write.trace[0].path) is not None
    return (
        -match.confidence,
        is_privileged,
        DOUBTED in write.safe,
        not match.written.is_explicit,
        len(write.trace),
        write,
    )

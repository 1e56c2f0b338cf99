"""Reading a call that may reach a database: its table, what it looks for, and what it writes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .....codebase.syntax import ir, strings
from .....codebase.web.models.ownership import USER, Ownerships, kind_of, names_owner
from . import words
from .events import Change, How, Scope, Tie, Use
from .values import CALLER, Value, as_owner, joined
from .walking import Frame, Walker

_TABLE = re.compile(r"(?i)\b(?:from|update|into)\s+\W?(\w+)")
_WRITES = re.compile(r"(?i)^\W*(update|delete)\b")
_INSERTS = re.compile(r"(?i)^\W*(insert|replace)\b")
_COLUMN = re.compile(r"(?i)(\w+)\W?\s*(?:=|\bin\b)\s*\(?\s*[?$:@%]")
_HOLDER = re.compile(r"[a-z](Model|_?[Rr]epo(sitory)?|_?[Ss]tore|_?[Dd]ao|_?[Ss]ervice)$")
# These are more often a connection or a module than a table.
_NO_TABLE = frozenset({"session", "client", "request", "config", "setting", "context", "data", "object", "query"})
_GETS_ONE = re.compile(r"(find|get)( or \w+| (?!all|many)\w+( \w+)?)?")
_NOUN_ENDS = re.compile(r" (by|for|with|from|of|or|in|and|to) .*")


class Site(NamedTuple):
    """A call with its values."""

    node: ir.Call
    chain: str
    # Of the called name.
    words: str
    receiver: Value
    positional: list[Value]
    keywords: list[tuple[str, Value]]

    @property
    def word(self) -> str:
        return self.chain.rpartition(".")[2]

    @property
    def arguments(self) -> list[Value]:
        return [*self.positional, *(value for _, value in self.keywords)]

    @property
    def pairs(self) -> list[tuple[ir.Node, Value]]:
        """The arguments that are given by position, each with its value."""
        return list(zip(self.node.positional, self.positional, strict=True))

    @property
    def fields(self) -> list[tuple[str, Value]]:
        """Its keywords, and the entries of the maps that it is given."""
        return [*self.keywords, *(pair for value in self.positional for pair in value.fields)]

    @property
    def sql(self) -> str:
        """The statement may follow a context."""
        texts = (value.text for value in (*self.positional[:2], self.receiver))
        return next((text for text in texts if len(text) > 12 and strings.SQL.match(text)), "")


def table_of(site: Site, known: Ownerships) -> str:
    """The kind that a call is about, going by its SQL, its arguments, its receiver or its own name."""
    if table := _TABLE.search(site.sql):
        return kind_of(table[1])
    for value in site.positional[:2]:
        if value.kind and (not value.origins or (value.fields and site.words.endswith(("filter", "where")))):
            return value.kind
    if site.receiver.kind and not site.receiver.found:
        return site.receiver.kind
    noun = _NOUN_ENDS.sub("", site.words).split()[1:]
    for start in range(len(noun)):
        if (kind := kind_of(" ".join(noun[start:]))) in known:
            return kind
    if site.receiver.kind:
        return site.receiver.kind
    names = site.chain.replace("()", "").split(".")[:-1]
    for name in reversed(names[1:] if site.receiver.origins else names):
        if (kind := kind_of(name)) in known and (kind not in _NO_TABLE or name[0].isupper()):
            return kind
    return _undeclared(site, names, noun, known)


def _undeclared(site: Site, names: list[str], noun: list[str], known: Ownerships) -> str:
    first = ir.dotted(site.node.arguments[0]) if len(site.node.arguments) > 1 else ""
    for name in (*reversed(names), first):
        is_class = name.isidentifier() and name[0].isupper() and not name.isupper() and name in (first, *names[:1])
        if _HOLDER.search(name) or (is_class and not words.HOLDS_DATA.search(name)):
            return kind_of(name)
    is_plain = noun and noun[0] not in ("one", "all", "many", "by", "or", "row", "first", "unique", "context", "object")
    return kind_of(" ".join(noun)) if is_plain and known.is_empty and words.HOLDS_DATA.search(site.chain) else ""


def is_query(site: Site, table: str) -> bool:
    if site.sql:
        return True
    if not (words.LOOKS_UP.search(site.words) or words.CHANGES.search(site.words) or words.CREATES.search(site.words)):
        return False
    has_conditions = any(name == "where" for value in site.positional for name, _ in value.fields)
    return bool(table or has_conditions or words.IS_LOOKUP.search(site.words) or words.HOLDS_DATA.search(site.chain))


def read_query(walker: Walker, site: Site, table: str, frame: Frame) -> Value:
    """Note what it does, and return its rows."""
    line, word, receiver = site.node.line, site.word, site.receiver
    is_change = bool(words.CHANGES.search(site.words) or _WRITES.match(site.sql)) or receiver.role == "writing"
    conditions, written = _split(site)
    is_change &= not any(words.LINKS.search(name) for value in written for name in _names_in(value))
    for payload in written:
        for column, value in _columns("", payload):
            walker.refer(column, value, table, line, word, frame)
    origins, held = set(receiver.found), set[str]()
    uses: list[Use] = []
    how: How = "changes" if is_change else "reads"
    for column, value in conditions:
        value = as_owner(value, column, is_parent=bool(walker.ownerships.way_to(table, kind_of(column))))
        origins |= value.found
        if CALLER in value.found:
            held.update(column.split())
        parent = _picked(site, column, value, table, walker.ownerships) if value.given else None
        if parent is not None:
            origins |= value.given
            uses += [Use(key, value.name, how, table, parent) for key in sorted(value.given)]
        elif value.given and words.CREDENTIAL.search(column or value.name):
            origins.add(CALLER)
        elif column != "not" and value.name.endswith(" id"):
            origins |= value.given
    found = frozenset(origins)
    if len(found) > 1:
        frame.note(Scope(found, table, frozenset(held)), line, word)
        if words.INSISTS.search(site.words) or words.MEMBERSHIP.search(f"{table} {site.chain}"):
            frame.note(Tie(found, frozenset(held)), line, word)
    if not words.ONLY_COUNTS.search(site.words):
        for use in uses:
            frame.note(use, line, word)
    for rows in (receiver, *site.positional[:2]):
        if is_change and rows.kind and rows.found - {CALLER}:
            frame.note(Change(rows.found - {CALLER}, rows.kind), line, word)
    return Value(found=found, kind=table, role="writing" if is_change and not found else "", text=site.sql)


def _split(site: Site) -> tuple[list[tuple[str, Value]], list[Value]]:
    """The conditions, each with its column or an empty text, and the values that are written."""
    everything = [*site.positional, Value(fields=tuple(site.keywords))]
    if words.EXCLUDES.search(site.words):
        return [], []
    if _INSERTS.match(site.sql):
        return [], [Value(fields=tuple((value.name, value) for value in site.positional if value.given))]
    is_writing = words.CHANGES.search(site.words) or words.CREATES.search(site.words)
    has_where = any(name == "where" for value in everything for name, _ in value.fields)
    written = [field for value in everything for name, field in value.fields if words.PAYLOAD.search(name)]
    sought = everything
    if is_writing and not site.sql:
        if has_where:
            sought = [value for value in everything if any(name == "where" for name, _ in value.fields)]
        elif (
            words.CREATES.search(site.words)
            or (site.receiver.kind and site.receiver.found)
            or site.words.startswith("save")
        ):
            sought = []
        else:
            # The first thing that it is given picks the rows, and so do plain values after it.
            first = next((value for value in everything if value.origins), None)
            sought = [value for value in everything if value is first or not value.fields]
        written += [value for value in everything if value not in sought]
    if named := _named_in_text(site):
        return named, written
    return [pair for value in sought for pair in _columns("", value)], written


def _named_in_text(site: Site) -> list[tuple[str, Value]]:
    """As in `where("id", key)` and `where("id = ? and user_id = ?", key, user)`."""
    text, *rest = site.positional or [Value()]
    if text.role != "constant" or not text.text or not rest or site.sql or any(value.fields for value in rest):
        return []
    if re.fullmatch(r"[\w.]+", text.text):
        is_negated = any(value.text in ("!=", "<>") for value in rest)
        return [("not" if is_negated else words.said(text.text.rpartition(".")[2]), rest[-1])]
    columns = _COLUMN.findall(text.text)
    return list(zip(map(words.said, columns), rest, strict=True)) if len(columns) == len(rest) else []


def _columns(column: str, value: Value) -> Iterator[tuple[str, Value]]:
    if not value.fields:
        yield column, value
        return
    for name, inner in value.fields:
        if not (words.PAYLOAD.search(name) or words.IGNORED.search(name)):
            own = words.OPERATOR.sub("", name)
            yield from _columns(
                f"{column} id".strip() if own == "id" and not words.ID.search(column) else own or column, inner
            )
    # What was joined with it, such as one more argument of a query, has no column.
    if rest := value.origins - joined(inner for _, inner in value.fields).origins:
        yield column, Value(value.given & rest, value.found & rest, name=value.name)


def _names_in(value: Value) -> Iterator[str]:
    for name, inner in value.fields:
        yield name
        yield from _names_in(inner)


def _picked(site: Site, column: str, value: Value, table: str, known: Ownerships) -> str | None:
    """The kind of parent that a key picks, an empty text if it picks the row itself, or None if it only searches."""
    if not column:
        _, by, suffix = site.words.replace("where ", "by ").partition("by ")
        is_alone = table in known and len(site.positional) == 1 and bool(_GETS_ONE.fullmatch(site.words))
        column = suffix if by and words.ID.search(suffix) else value.name
        if not words.ID.search(column):
            return "" if (is_alone and not by and kind_of(column) == table) or suffix in ("id", "pk") else None
        is_named = (named := kind_of(column)) and column.endswith(("id", "ids")) and not by
        if is_named and table and named not in known and named not in table and not (is_alone or names_owner(column)):
            return None
    if words.CREDENTIAL.search(column) and not column.endswith("id"):
        return None
    is_reference = column != "email" and (words.ID.search(column) or column.isalpha())
    parent = kind_of(column) if is_reference else ""
    if parent and parent != table and (parent in known or names_owner(column)):
        return USER if parent in ("owner", "author") else parent
    return "" if words.ID.search(column) else None

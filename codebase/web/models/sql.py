"""The tables that a file of SQL creates."""

import re
from collections.abc import Iterator

from .declared import Declared, Relation

_NAME = r"""(?:[`"\[]?\w+[`"\]]?\.)?[`"\[]?(\w+)[`"\]]?"""
_NOISE = re.compile(r"--[^\n]*|'[^']*'")
_TABLE = re.compile(rf"(?i)\bcreate\s+(?:\w+\s+)?table\s+(?:if\s+not\s+exists\s+)?{_NAME}\s*\(")
_COLUMN = re.compile(_NAME)
_CONSTRAINT = re.compile(r"(?i)(constraint|primary|foreign|unique|check|exclude|like)\b|(key|index)\s+\S+\s*\(\D")
_FOREIGN_KEY = re.compile(rf"(?i)\bforeign\s+key\s*\(\s*{_NAME}")
_REFERENCES = re.compile(rf"(?i)\breferences\s+{_NAME}")


def declared(schema: str) -> Iterator[Declared]:
    """A foreign key is a relation that has the name of its column."""
    _, *parts = _TABLE.split(_NOISE.sub("", schema))
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        columns, relations = list[str](), list[Relation]()
        for entry in _entries(body):
            is_constraint = _CONSTRAINT.match(entry)
            if not (column := _FOREIGN_KEY.search(entry) if is_constraint else _COLUMN.match(entry)):
                continue
            if not is_constraint:
                columns.append(column[1])
            if target := _REFERENCES.search(entry):
                relations.append(Relation(column[1], target[1], False, has_column=True, is_quoted=True))
        yield Declared(name, 0, "", tuple(relations), tuple(columns))


def _entries(text: str) -> Iterator[str]:
    """What stands between the commas, up to the bracket that closes the table."""
    start = depth = 0
    for sign in re.finditer(r"[(),]", text):
        if not depth and sign[0] != "(":
            yield text[start : sign.start()].strip()
            if sign[0] == ")":
                return
            start = sign.end()
        depth += (sign[0] == "(") - (sign[0] == ")")

"""The models of a Prisma schema."""

import re
from collections.abc import Iterator

from .declared import Declared, Relation

_MODEL = re.compile(r"^model[ \t]+(\w+)[ \t]*\{")
_FIELD = re.compile(r"^(\w+)[ \t]+(\w+)(\[\])?")


def declared(schema: str) -> Iterator[Declared]:
    """Every field is listed as a relation. Those whose type is no model are columns."""
    name, fields = "", list[Relation]()
    for line in map(str.strip, schema.splitlines()):
        if start := _MODEL.match(line):
            name, fields = start[1], []
        elif name and line.startswith("}"):
            yield Declared(name, 0, "", tuple(fields))
            name = ""
        elif name and (field := _FIELD.match(line)):
            fields.append(Relation(field[1], field[2], bool(field[3]), is_quoted=True, may_be_column=True))

"""Where a name is declared: in code, in a schema or a type that has no symbols for its members, and in a table."""

import re
from collections.abc import Iterator, Sequence

from ...files import words
from ...files.layers import layer_of
from ...files.lines import LONGEST_LINE, enclosing, is_comment
from ...files.roles import holds_models, role_of
from ...semantic.sources import Definition
from ...syntax.facts import Symbol
from ..corpus import Corpus
from ..lookup import definitions

_FILES_READ = 60
_INITIALISMS = ("id", "url", "api", "ip")
_SCHEMA_SUFFIXES = (".ts", ".tsx", ".js", ".prisma", ".proto", ".graphql", ".sql", "schema.rb")
# What may stand before a member's name: modifiers, or in Protocol Buffers its type.
_BEFORE_MEMBER = re.compile(r"\s+(?:[\w.]+ ){0,2}")
_OPENS_A_TYPE = re.compile(
    r"(?:export )?(?:(?:interface|type|enum|model|message|input) (\w+)"
    r"|const (\w+) = (?:z$|[\w.]*(?:[Tt]able|object|Schema)\())"
)
_NAMES_A_TABLE = re.compile(
    r"""(?i)(?:table|schema::create|add_column)[ (]+(?:if (?:not )?exists )?(?:only )?["'`:]?(?:public"?\."?)?(\w+)"""
)


def declarations(codebase: Corpus, word: str) -> list[Definition]:
    """In any of the usual cases, and those that are spelled as given first. A column's parent is its table."""
    return codebase.remembered((declarations, word), lambda: _declarations(codebase, _cases(word)))


def members_of(codebase: Corpus, owner: str, declared: Sequence[Definition]) -> list[Definition]:
    """Those that a class or a table has, or else those that the class inherits."""
    if not (stems := words.stems(owner)):
        return []
    if own := [found for found in declared if words.stems(found.symbol.parent) == stems]:
        return own
    classes = [found for found in definitions(codebase, owner) if found.symbol.kind == "class"]
    classes.sort(key=lambda found: layer_of(found.path) != "storage")
    bases = [(path, base.name) for kind in classes[:1] for path, base in codebase.resolver.hierarchy.ancestors(kind)]
    return [found for found in declared if (found.path, found.symbol.parent) in bases]


def _cases(word: str) -> list[str]:
    parts = words.parts(word)
    pascal = "".join(part.capitalize() for part in parts)
    initialisms = "".join(part.upper() if part in _INITIALISMS else part.capitalize() for part in parts)
    cases = (word, "_".join(parts), pascal[:1].lower() + pascal[1:], pascal, initialisms, "_".join(parts).upper())
    return [case for case in dict.fromkeys(cases) if case]


def _declarations(codebase: Corpus, cases: list[str]) -> list[Definition]:
    found = [one for case in cases for one in definitions(codebase, case) if role_of(one.path) == "source"]
    holders = dict.fromkeys(path for case in cases for path in codebase.holding(case))
    # A component's getter for a model's field does not define it.
    is_only_shown = all(one.symbol.kind in ("method", "function") and layer_of(one.path) == "clients" for one in found)
    if is_only_shown and any(holds_models(path) and layer_of(path) == "storage" for path in holders):
        found = []
    schemas = [path for path in holders if role_of(path) == "source" and path.endswith(_SCHEMA_SUFFIXES)]
    schemas.sort(key=lambda path: (layer_of(path) != "storage", "type" not in path, layer_of(path) != "API"))
    migrations = [path for path in holders if role_of(path) == "migration"]
    pattern = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, cases))})\b")
    known = {(path, symbol.line) for path, symbol in found}
    for path in (*schemas[:_FILES_READ], *migrations[:_FILES_READ]):
        found += [one for one in _members(codebase, path, pattern) if (path, one.symbol.line) not in known]
    return found


def _members(codebase: Corpus, path: str, pattern: re.Pattern[str]) -> Iterator[Definition]:
    lines = codebase.lines(path)
    has_tables = role_of(path) == "migration" or path.endswith((".sql", "schema.rb"))
    for number, text in enumerate(lines, start=1):
        match = pattern.search(text, 0, LONGEST_LINE)
        if not match or is_comment(text, path):
            continue
        opening = next((above for above in enclosing(lines, number) if above.lstrip()[0] not in ".\"'"), "")
        if has_tables:
            owner = _NAMES_A_TABLE.search(text, 0, match.start()) or _NAMES_A_TABLE.search(opening)
        else:
            is_member = _BEFORE_MEMBER.fullmatch(text, 0, match.start()) and not text.startswith("(", match.end())
            owner = _OPENS_A_TYPE.match(opening) if is_member else None
        if owner:
            yield Definition(path, Symbol(match[0], "field", number, number, next(filter(None, owner.groups()))))

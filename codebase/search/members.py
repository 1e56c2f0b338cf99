"""The names that a file lists: fields, keys, settings, options and the entries of lists.

A *member* is one such name at its line. Its *peers* are the members around it that are written in the same way. Members
are read from lines and indentation, so that a language that is not parsed has them too.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..files import words
from ..files.families import family_of
from ..files.layers import layer_of
from ..files.lines import is_comment
from ..files.roles import holds_models, role_of, stem_of
from .corpus import Corpus

_KEY = re.compile(r"""\s*["']?(?P<name>[A-Za-z_][\w.-]*)["']?[?!]?\s*(?:=>|:(?![:=])|(?P<assigns>=(?!=)))""")
# As Prisma declares a field.
_TYPED = re.compile(r"\s+(?P<name>\w+) +[A-Za-z]")
# A string, or one of Ruby's symbols.
_VALUE = re.compile(r"""["']((?:--)?[A-Za-z][\w.-]{2,60})["']|(?<=[\s(\[]):([a-z]\w{2,60})""")
# What stands before the name of a command-line option where it is declared.
_OPTION = re.compile(
    r"""(?i)(flag|option|argument)s?\w*(\(\))?[.\w]*[({]\s*([&\w.]+,\s*|Name:\s*|["']-\w["'],\s*)?["']$"""
)
_ONLY_STRINGS = re.compile(r"""\s*(["']-[\w-]+["'],\s*)*["']$""")
_VARIABLE = re.compile(r"(?<![\w$])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b")
_SETTINGS_FILE = re.compile(
    r"(?i)(^|/)(conf|configs?|configuration|settings)/|(config|configuration|settings|\benv|environment|\bargs|\bflags)\.[^/]*$"
    r"|(^|/)(config_\w+|environment\.\w+)\.\w+$"
)
_NOT_SETTINGS = re.compile(
    r"(?i)\.(vue|[jt]sx|svelte)$|mock|(^|/)(routes?|routers?|views?|controllers?|components?|pages?|forms?|ui)[/.]"
    r"|(^|/)(vite|vitest|webpack|eslint|jest|tailwind|playwright|rollup|postcss|babel|next|nuxt|svelte|astro)\."
)
_COLUMN_LIST = re.compile(r"\$(fillable|hidden|visible)\b")
_OF_ANY_OWNER = frozenset(words.stems("model table entity class type"))
_COMMANDS = re.compile(r"(?i)(^|/)(cli|cmd|commands?|console|main|__main__|args|options)[/.]")
SETTINGS_TABLES = ("SETTINGS", "DEFAULT_SETTINGS", "DEFAULT_CONFIG", "defaultSettings", "defaultConfig")
_FEWEST_SETTINGS = 3
_LINE_CHARACTERS, _LINES_READ = 400, 6000
_PEERS_EACH_SIDE, _SAMPLE = 4, 24


class Member(NamedTuple):
    name: str
    path: str
    line: int
    # The first line of what holds it, or 0 at the top of a file.
    heading: int
    indent: int
    # For a value, what the line begins with: `key` in `key: "due_date"`. None for a name that is itself the key.
    key: str | None


def members_of(path: str, codebase: Corpus) -> list[Member]:
    return codebase.remembered((Member, path), lambda: list(_members(path, codebase)))


def peers_of(member: Member, codebase: Corpus) -> list[str]:
    shaped = _shaped_like(member, codebase)
    at, holder = shaped.index(member), codebase.outline(member.path).symbol_at(member.line)
    around = shaped[max(0, at - _PEERS_EACH_SIDE) : at + _PEERS_EACH_SIDE + 1]
    if holder and holder.end > holder.line:
        around = [other for other in around if holder.line <= other.line <= holder.end]
    return list(dict.fromkeys(other.name for other in around if words.parts(other.name) != words.parts(member.name)))


def all_peers(member: Member, codebase: Corpus) -> list[str]:
    """From all over its file, and not only from its own group."""
    return list(dict.fromkeys(other.name for other in _shaped_like(member, codebase) if other.name != member.name))


def sample_of_peers(member: Member, codebase: Corpus) -> list[str]:
    names = [name for name in all_peers(member, codebase) if len(words.parts(name)) > 1]
    return names[:: 1 + len(names) // _SAMPLE]


def aliases_of(member: Member, codebase: Corpus) -> list[str]:
    """Other names for it on its line: `timeout: env("HTTP_TIMEOUT")` gives each of the two the other."""
    line = [other for other in members_of(member.path, codebase) if other.line == member.line]
    others = [other.name for other in line if (other.key is None) != (member.key is None)]
    text = codebase.lines(member.path)[member.line - 1]
    # A call's strings are its defaults and its choices.
    return [name for name in others if "(" not in text or _VARIABLE.fullmatch(name) or member.key is not None][:1]


def owner_words(member: Member, codebase: Corpus) -> tuple[str, ...]:
    """The stems of the name of the class or table that holds a member, or else of its file."""
    holder = codebase.outline(member.path).symbol_at(member.line)
    if holder and (holder.line < member.line or holder.parent):
        name = holder.parent or holder.name
    else:
        heading = codebase.lines(member.path)[member.heading - 1][:_LINE_CHARACTERS] if member.heading else ""
        name = " ".join(words.IDENTIFIER.findall(heading)[:2]) or stem_of(member.path)
    return tuple(stem for stem in words.stems(name) if stem not in _OF_ANY_OWNER)


def is_option(member: Member, codebase: Corpus) -> bool:
    """Libraries such as Cobra declare a command-line option without its dashes."""
    before = codebase.lines(member.path)[member.line - 1].partition(member.name)[0]
    if member.name.startswith("--"):
        return bool(_OPTION.search(before) or (_ONLY_STRINGS.match(before) and _is_in_declaration(member, codebase)))
    return "flag" in before.lower() and _OPTION.search(before) is not None


def is_field(member: Member, codebase: Corpus) -> bool:
    """Eloquent's models name their columns only in lists."""
    if layer_of(member.path) != "storage" or not member.heading:
        return False
    if not holds_models(member.path):
        return any(s.kind == "field" and s.line == member.line for s in codebase.outline(member.path).symbols)
    if member.key is None:
        return not member.name.isupper() and not member.name.startswith("_")
    lines = codebase.lines(member.path)
    return any(_COLUMN_LIST.search(lines[line - 1]) for line in (member.line, member.heading))


def settings_of(path: str, codebase: Corpus) -> set[Member]:
    """Those of a file of settings, or of a table that is named as one. A file with one or two only passes them on."""

    def is_entry(member: Member) -> bool:
        if holds_settings(path):
            return member.name.isupper() or (member.key is None and (member.heading > 0 or member.name.islower()))
        holder = codebase.outline(path).symbol_at(member.line)
        return holder is not None and holder.name in SETTINGS_TABLES and holder.line < member.line

    def find() -> set[Member]:
        found = {
            member for member in members_of(path, codebase) if len(words.parts(member.name)) > 1 and is_entry(member)
        }
        return found if len(found) >= _FEWEST_SETTINGS else set()

    return codebase.remembered((settings_of, path), find)


def holds_commands(path: str) -> bool:
    return role_of(path) == "source" and _COMMANDS.search(path) is not None


def holds_settings(path: str) -> bool:
    is_code = role_of(path) == "source" or (role_of(path) == "config" and bool(family_of(path)))
    is_other = holds_models(path) or _NOT_SETTINGS.search(path) is not None
    return is_code and not is_other and _SETTINGS_FILE.search(path) is not None


def names_variable(text: str) -> bool:
    """Whether a line has a name in the manner of the environment's variables."""
    return _VARIABLE.search(text[:_LINE_CHARACTERS]) is not None


def _is_in_declaration(member: Member, codebase: Corpus) -> bool:
    """The same string may be an argument for another program."""
    heading = codebase.lines(member.path)[member.heading - 1] if member.heading else ""
    return _OPTION.search(heading.rstrip() + '"') is not None


def _shaped_like(member: Member, codebase: Corpus) -> list[Member]:
    def shape(other: Member) -> tuple[int, str | None, bool]:
        return other.indent, other.key, other.name.startswith("-")

    return [other for other in members_of(member.path, codebase) if shape(other) == shape(member)]


def _members(path: str, codebase: Corpus) -> Iterator[Member]:
    symbols = codebase.outline(path).symbols
    declared = {symbol.line: symbol.name for symbol in symbols if symbol.kind in ("field", "constant")}
    functions = [symbol for symbol in symbols if symbol.kind in ("function", "method")]
    in_function = {line for symbol in functions for line in range(symbol.line, symbol.end + 1)}
    imports = {entry.line for entry in codebase.outline(path).imports}
    keyed = _TYPED if path.endswith(".prisma") else _KEY
    has_settings, headings = holds_settings(path), list[tuple[int, int]]()
    for number, text in enumerate(codebase.lines(path)[:_LINES_READ], start=1):
        if not text.strip() or len(text) > _LINE_CHARACTERS or is_comment(text, path) or number in imports:
            continue
        indent = len(text) - len(text.lstrip())
        while headings and headings[-1][0] >= indent:
            headings.pop()
        heading = headings[-1][1] if headings else 0
        headings.append((indent, number))
        match = keyed.match(text)
        key = declared.get(number) or (match["name"] if match else "")
        # What a function or a tag assigns to is a variable or an attribute.
        is_variable = match and match.groupdict().get("assigns") and (number in in_function or '="' in text)
        if key and (number in declared or not is_variable):
            yield Member(key, path, number, heading, indent, None)
        values = ["".join(groups) for groups in _VALUE.findall(text)]
        if has_settings:
            values += _VARIABLE.findall(text)
        for value in dict.fromkeys(values):
            if words.parts(value) != words.parts(key) or is_variable:
                # Each line of a table of settings has a key of its own, and their values are peers all the same.
                yield Member(value, path, number, heading, indent, "" if _VARIABLE.fullmatch(value) else key)

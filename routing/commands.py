"""Telling commands from messages, by the grammar in docs/tools.md."""

import json
import math
import re
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from ..config.errors import InputError

Kind = Literal["message", "slash", "mcp"]

BUILT_IN_SERVER = "repo"

_NAME = r"\w[\w-]*"
_SLASH = re.compile(rf"\s*/({_NAME}(?::(?!\d+(?!\S)){_NAME})*)(?:\s+|\Z)", re.ASCII)
_TOOL = re.compile(rf"\s*@({_NAME})((?:\.{_NAME})+)(?:\s+|\Z)", re.ASCII)
_KEY = re.compile(rf"({_NAME}):(?=\S)")
_QUOTED = re.compile(r'"((?>(?:[^"\\]++|\\.)*))"', re.DOTALL)
_WORD = re.compile(r"\S+")
_SPACE = re.compile(r"\s*")
_TYPED = re.compile(r"true|false|null|-?(0|[1-9]\d{0,17})(\.\d+)?([eE][+-]?\d+)?", re.ASCII)
_ROOT_FOLDERS = frozenset("bin boot dev etc home lib media mnt opt proc root sbin srv sys tmp usr var".split())
_FILE_SUFFIX = re.compile(
    r"\.(py|[cm]?[jt]sx?|vue|go|php|dart|java|kt|rs|rb|cs|c|h|cpp|sh|sql|s?css|html|md|txt|json|ya?ml|toml|xml|lock"
    r"|com|org|net|io)$"
)


class Command(BaseModel):
    # Without its sign: `explore`, or `repo.search`.
    name: str
    # All that follows the name.
    arguments: str
    parameters: dict[str, JsonValue] = {}
    # The spelling of each unquoted value, for a tool that wants `404` as text.
    written: dict[str, str] = Field(default={}, exclude=True)

    @property
    def kind(self) -> Kind:
        return "mcp" if "." in self.name else "slash"


class _UnclosedQuote(InputError):
    pass


def is_command(prompt: str, servers: Collection[str] = ()) -> bool:
    return command_kind(prompt, servers) != "message"


def command_kind(prompt: str, servers: Collection[str] = ()) -> Kind:
    """`servers` names the MCP servers that are known. A call to one of them is a call, however it goes on."""
    try:
        command = extract_command(prompt, servers)
    except InputError:
        return "mcp"
    return command.kind if command else "message"


def extract_command(prompt: str, servers: Collection[str] = ()) -> Command | None:
    """Return None for a message. Raise `InputError` for a tool call with malformed parameters."""
    if slash := _SLASH.match(prompt):
        return None if slash[1] in _ROOT_FOLDERS else Command(name=slash[1], arguments=prompt[slash.end() :].rstrip())
    tool = _TOOL.match(prompt)
    if tool is None:
        return None
    name, arguments = tool[1] + tool[2], prompt[tool.end() :].rstrip()
    is_file = _FILE_SUFFIX.search(name) is not None
    is_known = tool[1] in servers or (tool[1] == BUILT_IN_SERVER and not is_file)
    if is_file and not is_known:
        return None
    try:
        parameters, written = _parse(arguments)
    except InputError as error:
        if is_known or isinstance(error, _UnclosedQuote):
            raise InputError(f"@{name}: {error}") from None
        return None
    return Command(name=name, arguments=arguments, parameters=parameters, written=written)


def parse_parameters(text: str) -> dict[str, JsonValue]:
    """Read `key:value` pairs, by themselves or after a tool's name."""
    tool = _TOOL.match(text)
    return _parse(text[tool.end() :] if tool else text)[0]


def _parse(text: str) -> tuple[dict[str, JsonValue], dict[str, str]]:
    values: dict[str, JsonValue] = {}
    written: dict[str, str] = {}
    at = _after_space(text, 0)
    while at < len(text):
        key = _KEY.match(text, at)
        if key is None:
            raise InputError(f'{_word(text, at)!r:.40} is no parameter. Write key:value, or key:"two words".')
        name = key[1]
        if name in values:
            raise InputError(f"the parameter {name!r} is given twice. Give it once.")
        values[name], end = _value(name, text, key.end())
        if text[key.end()] != '"':
            written[name] = text[key.end() : end]
        at = _after_space(text, end)
        if at == end < len(text):
            raise InputError(f'text follows the closing quote of {name!r}. Write a quote inside a value as \\".')
    return values, written


def _value(name: str, text: str, start: int) -> tuple[JsonValue, int]:
    if text[start] == '"':
        if quoted := _QUOTED.match(text, start):
            # Other backslashes stay, for the sake of regular expressions and Windows paths.
            return re.sub(r'\\(["\\])', r"\1", quoted[1]), quoted.end()
        raise _UnclosedQuote(f'the quote after {name}: is not closed. End the value with ".')
    if text[start] in "[{":
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
            if not text[end : end + 1].strip():
                return value, end
        except (ValueError, RecursionError):
            pass
    word = _word(text, start)
    typed = json.loads(word) if _TYPED.fullmatch(word) else word
    return word if isinstance(typed, float) and math.isinf(typed) else typed, start + len(word)


def _word(text: str, start: int) -> str:
    found = _WORD.match(text, start)
    return found[0] if found else ""


def _after_space(text: str, start: int) -> int:
    found = _SPACE.match(text, start)
    return found.end() if found else start

"""Hiding the credentials in a server's definition: its variables, headers, arguments and addresses.

Secrets in code are reported, so `codebase/files/secrets/` has to be sure of them. These are only kept from being
printed, so a doubtful one is hidden. What a person needs in order to approve a server stays: programs, flags, hosts,
paths and `${VARIABLES}`. Each hidden character becomes one `MASK`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from .escapes import Unescaped

# Not `*`, which ends a comment before a slash, and which code is full of.
MASK = "\N{ASTERISK OPERATOR}"
VARIABLE = re.compile(r"\$\{(\w+)(?::-((?>(?:(?!\$\{)[^}])*)))?\}")

Section = Literal["env", "headers", "args"]
Range = tuple[int, int]

_SECRET_NAME = re.compile(
    r"(?:key|(?<!max.)token|secret|pass(?:word|wd|phrase)?|(?<![a-z])(?:pwd?|pat|sig)|auth(?:ori[sz]ation)?|bearer|cookie"
    r"|credential|signature|session(?:.?id)?)s?(?:[_.-](?:\d+|value|prod|live|dev))?$",
    re.IGNORECASE,
)
_SCHEME = r"(?i:bearer|basic|token) +"
# Within a longer text a value ends where code could begin, so that a script cannot pass for a credential.
_WORD = r"""[^\s"'`&;|()<>]+"""
# `--token x`, `TOKEN=x`, `Authorization: Bearer x` and `"token": "x"`.
_NAME = re.compile(r"""(?<![\w.{-])(?<!//)(?P<name>[\w.-]++)(?P<sign>["']?(?:=|: *+(?!//))| +(?!-))""")
_VALUE = re.compile(rf"""["'](?:{_SCHEME})?(?P<quoted>{_WORD}(?>(?: {_WORD})*))|(?:{_SCHEME})?(?P<bare>{_WORD})""")
_USER_FLAGS = ("-u", "--user")
# A database's password may hold a bare `/`. On the web that ends the host, which must not be mistaken for a user.
_URL = re.compile(
    r"""(?P<web>(?i:https?|wss?))?://(?:(?P<user>[^\s/\\?#:@"'`;|]*+)"""
    r"""(?::(?P<password>(?(web)[^\s/\\?#"'`;|]|[^\s"'`;|]){1,300}))?@)?(?P<host>[^\s/?#"']*)"""
)
_QUERY = re.compile(rf"[?&#][\w.\[\]%-]+=({_WORD})")
_BEARER = re.compile(rf"(?i:bearer) +({_WORD})")
_LONG = re.compile(r"(?<![\w+@-])(?<!sha256:)[\w+-]{16,}+=*", re.ASCII)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile(r"[0-9a-fA-F-]{24}|\d{12}")
_PATH = re.compile(r"(?:[~.]{0,2}|\$\{\w+\}|[A-Z]:)(?:[/\\][a-z_.-][\w .-]*+)+/?")
_NO_SECRET = re.compile(r"(?i:true|false|none)|[01]?|--[a-z-]+(?:=.*)?|\$[A-Z_]*|https?://\S+")
# A variable's value that is plainly a setting: a phrase, flags, an address, a number, or a word such as `us-east-1`.
_SETTING = re.compile(r".*[\s/\\].*|--.*|[\d.:]{1,15}|[A-Z_]{1,15}|[a-z]{1,15}(?:[-_.,:](?:[a-z]{1,15}|\d{1,5}))*")
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_JSON_PART = re.compile(r'"(?P<string>(?>(?:[^"\\\n]|\\.)*))"?(?P<colon>\s*:)?|(?P<number>\d+)|[{}\[\]]')
# The mean length of the runs of letters or digits is about 2 in generated text, and 4 or more in words.
_GENERATED_PIECE, _LONGEST_WORD, _SHORTEST_ECHO = 3.5, 20, 4


def hidden(text: str, name: str = "", section: Section = "args") -> str:
    """`name` is the variable, the header or the flag that the text is given to."""
    return _masked(text, _ranges(text, name, section))


def hidden_values(table: Mapping[str, str], section: Section) -> dict[str, str]:
    return {name: hidden(value, name, section) for name, value in table.items()}


def hidden_arguments(words: list[str]) -> list[str]:
    return [hidden(word, _flag(before)) for before, word in zip(["", *words], words, strict=False)]


def hidden_in_json(text: str) -> str:
    """For the text of `.mcp.json`, or of an assistant's settings. It need not parse."""
    ranges: list[Range] = []
    name, holders = "", [""]
    for part in _JSON_PART.finditer(text):
        if part["colon"]:
            name = part["string"]
            continue
        if part[0] in "{[":
            holders.append(name)
        elif part[0] in "}]":
            holders[1:] = holders[1:-1]
        else:
            group = "number" if part["number"] else "string"
            value, holder = Unescaped(text, [part.span(group)]), holders[-1]
            section = holder if holder in ("env", "headers") else name if name in ("env", "headers") else "args"
            ranges += [value.source(*found) for found in _ranges(value.text, name, section)]
        name = _flag(part["string"] or "")
    return _masked(text, ranges)


def shortened(text: str) -> str:
    """For showing, where a value's length need not be kept."""
    return re.sub(f"{MASK}+", "***", text)


def without_echoes(text: str, values: Iterable[tuple[str, str]]) -> str:
    """Hide the credentials wherever a text repeats them. `values` pairs each original with its hidden form."""
    secrets = {value[slice(*run.span())] for value, shown in values for run in re.finditer(f"{MASK}+", shown)}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK) if len(secret) >= _SHORTEST_ECHO else text
    return shortened(hidden(text))


def _flag(word: str) -> str:
    return word if re.fullmatch(r"--?[\w-]+", word) else ""


def _ranges(text: str, name: str, section: Section) -> list[Range]:
    found = [*_named(text), *_in_addresses(text), *_generated(text)]
    found += [match.span(1) for match in _BEARER.finditer(text)]
    bare = VARIABLE.sub(lambda variable: variable[2] or "", text)
    is_doubtful = name.lower() not in _PLAIN_HEADERS if section == "headers" else section == "env"
    if _is_given_a_secret(name, text) or (is_doubtful and not (section == "env" and _SETTING.fullmatch(bare or "0"))):
        scheme = re.match(_SCHEME, text)
        found.append((scheme.end() if scheme else 0, len(text)))
    variables = list(VARIABLE.finditer(text))
    found += [variable.span(2) for variable in variables if _is_given_a_secret(variable[1], variable[2] or "")]
    secret = {at for start, end in found for at in range(start, end)}
    for variable in variables:
        secret -= set(range(*variable.span())) - set(range(*variable.span(2)))
    starts, ends = (sorted(at for at in secret if at + step not in secret) for step in (-1, 1))
    return [(start, last + 1) for start, last in zip(starts, ends, strict=True)]


def _is_given_a_secret(name: str, value: str) -> bool:
    """A file that holds the secret is none, and nor is the next flag or a shell's variable."""
    if _NO_SECRET.fullmatch(value) or _PATH.fullmatch(value):
        return False
    return bool(_SECRET_NAME.search(name)) or (name in _USER_FLAGS and ":" in value)


def _named(text: str) -> Iterator[Range]:
    end = 0
    while given := _NAME.search(text, end):
        end = given.end()
        is_prose = given["sign"].isspace() and not given["name"].startswith("-")
        if is_prose or not (given["name"] in _USER_FLAGS or _SECRET_NAME.search(given["name"])):
            continue
        value = _VALUE.match(text, given.end())
        if value and value.lastgroup and _is_given_a_secret(given["name"], value[value.lastgroup]):
            yield value.span(value.lastgroup)
            end = value.end()


def _in_addresses(text: str) -> Iterator[Range]:
    for url in _URL.finditer(text):
        if url["password"] or (url["user"] and url["user"] != "git"):
            yield url.span("password" if url["password"] else "user")
    if "://" in text:
        yield from (found.span(1) for found in _QUERY.finditer(text))


def _generated(text: str) -> Iterator[Range]:
    hosts = {at for url in _URL.finditer(text) for at in range(*url.span("host"))}
    for word in _LONG.finditer(text):
        sizes = [len(piece) for piece in _PIECE.findall(word[0])]
        is_mixed = sum(sizes) <= _GENERATED_PIECE * len(sizes) and re.search(r"[A-Za-z]\d+[A-Za-z]|[a-z][A-Z]", word[0])
        is_generated = is_mixed or _HEXADECIMAL.search(word[0]) or max(sizes, default=0) > _LONGEST_WORD
        if is_generated and word.start() not in hosts:
            yield word.span()


def _masked(text: str, ranges: list[Range]) -> str:
    characters = list(text)
    for start, end in ranges:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)

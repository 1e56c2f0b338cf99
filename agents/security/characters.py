r"""What a regular expression rules out, going by the characters that it leaves to the caller.

A character is *free* if the caller may put it where they like. `^[\w./-]+$` leaves the dot and the slash free, so a
value that matches is safe in SQL and in HTML, and can still be `../../etc/passwd`.
"""

import re
from functools import lru_cache

from ...codebase.dataflow.values import DOUBTED, HARMLESS
from ...codebase.syntax.strings import HOLE
from . import rules

# A hazard is ruled out when none of these is free.
_NEEDS = {
    rules.SQL: "'\"(;=",
    rules.SHELL: ";&|$`<>(",
    rules.CODE: "({'\"`",
    rules.HTML: "<>\"'",
    rules.LDAP: "*(",
    rules.XPATH: "'\"",
    rules.OBJECTS: ":<(",
    rules.REDIRECT: "/\\:",
    rules.HOST: ".:",
    rules.PATH: ".",
    rules.ONE_NAME: "/\\",
}
_RISKY = frozenset("".join(_NEEDS.values()))
# By character, the hazards that may need it.
_HELPED_BY = {
    "'\"": (rules.SQL, rules.SHELL, rules.CODE, rules.HTML, rules.XPATH),
    "<>": (rules.HTML, rules.SHELL, rules.CODE),
    ";": (rules.SQL,),
    ";&|$`": (rules.SHELL, rules.CODE, rules.HTML),
    "*({": (rules.LDAP, rules.CODE),
    "/\\:@": (rules.PATH, rules.HOST, rules.REDIRECT),
}
_CLASS = r"\[(?>(?:\[:\w+:\]|\\.|[^\]\\])+)\]|\\[DSW]"
_TOKEN = re.compile(rf"({_CLASS})|\\.|.", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|\\[pP]\{\w+\}|(\\?.)(?:-(\\?.))?", re.DOTALL)
_ONE_CLASS = re.compile(rf"\(?({_CLASS})[+*]?\)?")
_DELIMITED = re.compile(r"([/#~@!])(.*)\1[a-zA-Z]*", re.DOTALL)
# Where a pattern means characters themselves: in a class, after a backslash, or because they have no other meaning.
_MEANT = re.compile(r"""\[((?>(?:\\.|[^\]\\])*))\]|(\\\W|[<>'";&`])""")
_ESCAPE = re.compile(r"\\(\\)|\\")
# A class by its name, or printable characters by their codes.
_UNSPELLED = re.compile(rf"\\[DSWp]|\\(x|u00)[2-7]|\[[:^]|{HOLE}")
_ANCHORED = re.compile(r"^\W?(\^|\\A).*(\$|\\[zZ])\W?\w*$", re.DOTALL)
_ANYTHING = re.compile(r"(?<!\\)\.[*+]|\(\?<?[!=]")
_DOMAIN = re.compile(r"\\\.[a-z(]")


def is_anchored(pattern: str) -> bool:
    return _ANCHORED.match(pattern) is not None


def is_strict(pattern: str) -> bool:
    """Whether a regular expression allows only a fixed form."""
    cleared = after_matching(pattern) if is_anchored(pattern) else ()
    return HARMLESS in cleared or (
        {rules.SQL, rules.HTML} <= {*cleared} and bool({rules.PATH, rules.ONE_NAME} & {*cleared})
    )


@lru_cache(maxsize=1000)
def after_matching(pattern: str) -> tuple[str, ...]:
    """What is ruled out for a value that matches from end to end."""
    if _ANYTHING.search(_TOKEN.sub(lambda token: "a" if token[1] else token[0], body := _body(pattern))):
        return (DOUBTED,)
    tokens = list(_TOKEN.finditer(body))
    free = {character for token in tokens if token[1] for character in _members(token[1])}
    if "." in free and any(token[0] in ("/", "\\/") for token in tokens):
        free.add("/")
    return (*_without(free), *((rules.HOST, rules.REDIRECT) if _DOMAIN.search(body) else ()))


@lru_cache(maxsize=1000)
def without_matches(pattern: str) -> tuple[str, ...]:
    """What is ruled out, or in doubt, once the matches are replaced, or none was found."""
    body = _body(pattern)
    if (one := _ONE_CLASS.fullmatch(body)) and HOLE not in body:
        left = _without(_RISKY - _members(one[1]))
        # A list of what is allowed says it all. One of what is forbidden may be meant for less than it seems.
        return left if one[1].startswith(("[^", "\\")) else (*left, *_doubts(body))
    return _doubts(body)


def doubted_by(characters: str) -> list[str]:
    """The hazards that are in doubt once code has looked for these characters."""
    hazards = [hazard for own, helped in _HELPED_BY.items() if set(own) & set(characters) for hazard in helped]
    return [rules.doubted(hazard) for hazard in (*hazards, *([rules.PATH] if ".." in characters else []))]


def _doubts(pattern: str) -> tuple[str, ...]:
    if not pattern or _UNSPELLED.search(pattern):
        return (DOUBTED,)
    meant = "".join(_ESCAPE.sub(r"\1", inside + alone) for inside, alone in _MEANT.findall(pattern))
    doubts = doubted_by(meant)
    # Trimming an end leaves `..` in the middle, and removing `../` once turns `....//` into it.
    is_trimmed = all(way.startswith("^") or way.endswith("$") for way in pattern.split("|")) and ".." not in meant
    is_partial = is_trimmed or pattern.replace("\\", "") == "../"
    return tuple(doubt for doubt in doubts if not is_partial or doubt != rules.doubted(rules.PATH))


def _without(free: set[str] | frozenset[str]) -> tuple[str, ...]:
    if not free:
        return (HARMLESS,)
    return tuple(hazard for hazard, needed in _NEEDS.items() if free.isdisjoint(needed))


def _body(pattern: str) -> str:
    delimited = _DELIMITED.fullmatch(pattern)
    return delimited[2] if delimited else pattern


def _members(written: str) -> frozenset[str]:
    """The risky characters of a class."""
    if not written.startswith("["):
        return _RISKY
    found: set[str] = set()
    for name, first, last in _MEMBER.findall(written[1:-1].removeprefix("^")):
        if name in ("punct", "print", "graph") or first in ("\\D", "\\S", "\\W"):
            found |= _RISKY
        elif last and not (len(first) == 2 and first[1].isalpha()):
            found.update(character for character in _RISKY if first[-1] <= character <= last[-1])
        else:
            found.update(first[-1:], last[-1:])
    return _RISKY - found if written.startswith("[^") else _RISKY & found

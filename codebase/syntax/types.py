"""Reading a type as any of the languages writes it: `Optional[Note]`, `Promise<Note[]>`, `map[string]*Note`."""

import re
from functools import lru_cache
from typing import NamedTuple

# The names of the forms that have no name in the source.
UNION, FUNCTION, RECORD, LIST, MAP, TUPLE = "|", "->", "{}", "list", "dict", "tuple"

_TOKEN = re.compile(r"[\w$\\]+(?:(?:\.|::)[\w$]+)*|=>|->|\.\.\.|\S")
_STRING = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`""")
# `import("./notes").Note` is read as `Note`, and so is `import("./Note")`.
_IMPORTED = re.compile(r"import\([^)]*\)\.|import\([^)]*?(\w+)(?:\.js)?.\)")
_LITERAL = re.compile(r"\bLiteral\[[^\]]*\]")
_NAME = re.compile(r"[^\W\d]|[$\\]")
_PREFIXES = frozenset("* & ? ! | ... mut dyn impl readonly const typeof extends final".split())
_CLOSERS = {"[": "]", "<": ">", "(": ")", "{": "}"}
_MAX_TOKENS, _MAX_DEPTH = 600, 12


class WrittenType(NamedTuple):
    """A function has one argument, its result. A record has one for each of its `fields`."""

    name: str
    arguments: tuple["WrittenType", ...] = ()
    fields: tuple[str, ...] = ()


UNREADABLE = WrittenType("")


@lru_cache(maxsize=20_000)
def read_type(written: str, *, is_quoted: bool = False) -> WrittenType:
    """`is_quoted` says that a string holds a type, as in Python, and is not itself one, as in TypeScript."""
    if is_quoted:
        written = _LITERAL.sub("str", written).replace('"', "").replace("'", "")
    else:
        written = _STRING.sub("string", _IMPORTED.sub(r"\1", written))
    return _Reader(_TOKEN.findall(written)[:_MAX_TOKENS]).union(0)


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]

    def union(self, depth: int) -> WrittenType:
        if depth > _MAX_DEPTH:
            return UNREADABLE
        options = [self._with_suffixes(depth + 1)]
        while self._take("|") or self._take("&"):
            options.append(self._with_suffixes(depth + 1))
        return options[0] if len(options) == 1 else WrittenType(UNION, tuple(options))

    def _next(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead] if ahead < len(self._tokens) else ""

    def _take(self, token: str) -> bool:
        return self._next() == token and bool(self._tokens.pop())

    def _with_suffixes(self, depth: int) -> WrittenType:
        result = self._primary(depth)
        for _ in range(_MAX_DEPTH):
            if self._next() not in ("[", "<", "?"):
                break
            if (opener := self._tokens.pop()) != "?":
                arguments = self._listed(opener, depth).arguments
                is_array = opener == "[" and not arguments
                result = WrittenType(LIST, (result,)) if is_array else result._replace(arguments=arguments)
        return result

    def _primary(self, depth: int) -> WrittenType:
        while self._next() in _PREFIXES:
            self._tokens.pop()
        if self._next() in _CLOSERS:
            return self._bracketed(self._tokens.pop(), depth)
        if not _NAME.match(self._next()):
            return UNREADABLE
        name = self._tokens.pop()
        if name == "map" and self._take("["):
            return WrittenType(MAP, (*self._listed("[", depth).arguments, self.union(depth)))
        if name == "chan":
            return WrittenType(LIST, (self.union(depth),))
        if name == "func" and self._take("("):
            self._listed("(", depth)
            return WrittenType(FUNCTION, (self.union(depth),))
        return WrittenType(name.replace("::", "."))

    def _bracketed(self, opener: str, depth: int) -> WrittenType:
        inside = self._listed(opener, depth)
        if opener == "{":
            return inside._replace(name=RECORD)
        if opener == "(" and self._take("=>"):
            return WrittenType(FUNCTION, (self.union(depth),))
        if opener == "[" and (_NAME.match(self._next()) or self._next() in ("*", "[")):
            # Go writes the brackets first.
            return WrittenType(LIST, (self.union(depth),))
        if len(inside.arguments) == 1:
            return inside.arguments[0] if opener == "(" else WrittenType(LIST, inside.arguments)
        return WrittenType(TUPLE, inside.arguments)

    def _listed(self, opener: str, depth: int) -> WrittenType:
        """The types up to the closing bracket, each with its label if it has one."""
        types: list[WrittenType] = []
        labels: list[str] = []
        while self._tokens and not self._take(_CLOSERS[opener]):
            self._take("readonly")
            is_labelled = self._next(1) == ":" or (self._next(1), self._next(2)) == ("?", ":")
            labels.append(self._tokens.pop() if is_labelled else "")
            if is_labelled:
                self._take("?")
                self._take(":")
            types.append(self.union(depth))
            self._skip_to_next(opener)
        return WrittenType("", tuple(types), tuple(labels))

    def _skip_to_next(self, opener: str) -> None:
        """Pass over whatever of an entry is not understood, and over the comma after it."""
        open_brackets = 0
        while self._tokens and (open_brackets or self._next() != _CLOSERS[opener]):
            # TypeScript may leave out the separator at the end of a line.
            if opener == "{" and not open_brackets and _NAME.match(self._next()) and self._next(1) in ("?", ":"):
                return
            token = self._tokens.pop()
            if token in (",", ";") and not open_brackets:
                return
            open_brackets = max(open_brackets + (token in _CLOSERS) - (token in _CLOSERS.values()), 0)

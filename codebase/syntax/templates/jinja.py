"""Django templates, Jinja, Twig and Nunjucks. Their expressions are respelled as Python."""

import re
from collections.abc import Iterator

from .. import ir
from .builder import STRING, Builder, Lines, starts_link, text_until
from .intrinsics import CACHE_MISS, FILTER, IMPORT, INCLUDE, TAG

_OPENER = re.compile(r"\{[{%#]")
_CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_NOT_PYTHON = re.compile(
    rf"(?P<string>{STRING})|\|\s*(?P<filter>\w+)(?::(?P<argument>{STRING}|[\w.]+)|(?P<bracket>\())?"
    r"|\.(?P<index>\d+)\b|(?P<operator>~|\?[?:]?|:)"
)
_OPERATORS = {"~": "+", "??": " or ", "?:": " or ", "?": " and "}
_MARKED_SAFE = re.compile(r"\|\s*(safe|safeseq|raw)\b")
_TOKEN = re.compile(rf"{STRING}|\s+|.")
_KEYWORD = re.compile(r"\w+=(?!=)")
# Blocks whose tags are not run.
_LITERAL_BLOCKS = frozenset({"comment", "raw", "verbatim"})
_INTRINSICS = {"include": INCLUDE, "extends": INCLUDE, "embed": INCLUDE, "from": IMPORT, "import": IMPORT}


def lower(text: str) -> ir.Node:
    builder = Builder("py")
    # Whether each of the open `autoescape` blocks escapes.
    escaping = [True]
    for opener, inside, line, start in _tags(text):
        word, rest = _first_word(inside)
        if opener == "{{":
            is_raw = not escaping[-1] or _MARKED_SAFE.search(inside) is not None
            builder.output(
                builder.code(_as_python(inside), line), line, is_raw=is_raw, is_link=starts_link(text, start)
            )
        elif word == "autoescape":
            escaping.append(rest.lower() not in ("off", "false"))
        elif word == "endautoescape":
            escaping = escaping[:-1] or [True]
        else:
            _statement(builder, word, _as_python(rest), line)
    return builder.root


def _tags(text: str) -> Iterator[tuple[str, str, int, int]]:
    """The opener, the inside, the line and the position of each tag that is run."""
    position, lines, skipping_to = 0, Lines(text), ""
    while match := _OPENER.search(text, position):
        opener = match[0]
        inside = text_until(_CLOSERS[opener], text, match.end())
        position = match.end() + len(inside)
        inside = inside.strip("-+~ \t\r\n")
        word = _first_word(inside)[0] if opener == "{%" else ""
        if skipping_to:
            skipping_to = "" if word == skipping_to else skipping_to
        elif word in _LITERAL_BLOCKS:
            skipping_to = f"end{word}"
        elif inside and opener != "{#":
            yield opener, inside, lines.at(match.start()), match.start()


def _first_word(text: str) -> tuple[str, str]:
    word, rest, *_ = [*text.split(None, 1), "", ""]
    return word, rest


def _as_python(expression: str) -> str:
    """`a|join:", "` becomes `a._filter_join(", ")`, `a.0` becomes `a[0]`, and `a ? b : c` becomes `a and b or c`."""
    open_conditionals = 0

    def respelled(match: re.Match[str]) -> str:
        nonlocal open_conditionals
        if name := match["filter"]:
            return f".{FILTER}{name}(" if match["bracket"] else f".{FILTER}{name}({match['argument'] or ''})"
        if match["index"]:
            return f"[{match['index']}]"
        if match["operator"] == "?":
            open_conditionals += 1
        elif match["operator"] == ":" and open_conditionals:
            open_conditionals -= 1
            return " or "
        return _OPERATORS.get(match[0], match[0])

    return _NOT_PYTHON.sub(respelled, expression)


def _statement(builder: Builder, word: str, rest: str, line: int) -> None:
    if word == "for":
        item, _, source = rest.partition(" in ")
        source = re.split(r"\s(?:reversed|recursive|if)\b", source)[0]
        builder.open_loop(word, builder.code(item, line), builder.code(source, line), line)
    elif word == "if":
        builder.open_branch(word, builder.code(rest, line), line)
    elif word == "cache":
        builder.open_branch(word, ir.Name(line, CACHE_MISS), line)
    elif word in ("elif", "elseif"):
        builder.otherwise(builder.code(rest, line), line)
    elif word in ("else", "empty"):
        builder.otherwise(None, line)
    elif word == "macro":
        builder.open(word, builder.code(f"def {rest}: pass", line))
    elif word.startswith("end"):
        builder.close(word.removeprefix("end"))
    elif word in ("set", "do", "call"):
        builder.add(builder.code(rest, line))
    elif word == "with":
        for assignment in _assignments(_words(rest)):
            builder.add(builder.code(assignment, line))
    else:
        _tag(builder, word, _words(rest), line)


def _tag(builder: Builder, name: str, words: list[str], line: int) -> None:
    """Any other tag is a call, whose result `as` may name."""
    target = ""
    if words[-2:-1] == ["as"]:
        words, target = words[:-2], words[-1]
    arguments = [_argument(builder, word, line) for word in words if word != "with"]
    call = ir.Call(line, ir.Name(line, _INTRINSICS.get(name, TAG + name)), arguments)
    builder.add(ir.Assign(line, ir.Name(line, target), call) if target and name != "from" else call)


def _words(text: str) -> list[str]:
    """Split a tag's arguments at the spaces outside strings and brackets. `a = b` is one word."""
    words, depth = [""], 0
    for token in _TOKEN.findall(text):
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        if depth <= 0 and (token.isspace() or token == ","):
            if words[-1] and not words[-1].endswith("="):
                words.append("")
        elif token == "=" and not words[-1] and len(words) > 1:
            words[-2:] = [f"{words[-2]}="]
        else:
            words[-1] += token
    return [word for word in words if word]


def _assignments(words: list[str]) -> list[str]:
    """Those of `with a=b c=d + e`, or of `with b as a`."""
    if words[1:2] == ["as"]:
        return [f"{words[-1]}={words[0]}"]
    assignments: list[str] = []
    for word in words:
        if _KEYWORD.match(word) or not assignments:
            assignments.append(word)
        else:
            assignments[-1] += f" {word}"
    return assignments


def _argument(builder: Builder, word: str, line: int) -> ir.Node:
    if not _KEYWORD.match(word):
        return builder.code(word, line)
    key, _, value = word.partition("=")
    return ir.Pair(line, key, builder.code(value, line))

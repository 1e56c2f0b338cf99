"""Lowering Django, Jinja and Blade templates to the form. What only a template can do becomes a call."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ....codebase.syntax import ir
from ....codebase.syntax.analysis import parse

PRINT, INCLUDE, IMPORT, TAG, FILTER = "_print", "_include", "_import", "_tag_", "_filter_"

_LONGEST = 4000
_DEEPEST = 60
_STRING = r"\"[^\"\n]*\"|'[^'\n]*'"
_TAGS = re.compile(r"\{[{%#]")
_ENDS = {"{{": "}}", "{%": "%}", "{#": "#}", "{{--": "--}}", "{!!": "!!}", "@php": "@endphp", "<?php": "?>"}
_FILTERS = re.compile(rf"({_STRING})|\|\s*(\w+)(?::({_STRING}|[\w.]+)|(\())?|\.(\d+)\b|~")
_WORDS = re.compile(rf"(?:{_STRING}|[^\s\"'])+")
# What is inside these does not run, or seldom.
_SKIPPED = frozenset("comment raw verbatim cache".split())
_DIRECTIVES = re.compile(r"\{\{--|\{\{|\{!!|<\?php|(?<![\w@])@(\w+)[ \t]*(\()?|<x-([\w.-]+)")
_PARENTHESES = re.compile(rf"{_STRING}|[()]")
_BOUND_ATTRIBUTE = re.compile(r"\s:([\w-]+)=\"([^\"]*)\"|\"[^\"]*\"|(>)")
_BLADE_TESTS = {"if": "{}", "unless": "!({})", "isset": "isset({})"}


class Template(NamedTuple):
    root: ir.Node
    # The names that it tests by themselves, all that it uses, and those of the templates that it includes.
    flags: list[str]
    names: set[str]
    included: list[str]


class _Builder:
    def __init__(self, suffix: str) -> None:
        self._suffix = suffix
        self.root = ir.Group(1, [])
        # The blocks that are open, each with the word that opened it and the node that it belongs to.
        self._open: list[tuple[str, ir.Node, ir.Group]] = [("", self.root, self.root)]

    def code(self, text: str, line: int) -> ir.Node:
        source = f"<?php {text};" if self._suffix == "php" else " ".join(text.split("\n")).strip()
        node = parse(f"template.{self._suffix}", source).root
        for each in ir.walk(node):
            each.line += line - 1
        while type(node) is ir.Group and len(node.items) == 1:
            node = node.items[0]
        return node

    def add(self, node: ir.Node) -> None:
        self._open[-1][2].items.append(node)

    def call(self, name: str, given: list[ir.Node], line: int) -> None:
        self.add(ir.Call(line, ir.Name(line, name), given))

    def open(self, word: str, node: ir.Node) -> None:
        body = ir.Group(node.line, [])
        if isinstance(node, ir.Branch):
            node.then = body
        elif isinstance(node, ir.Loop | ir.Function):
            node.body = body
        self.add(node)
        self._open.append((word, node, body if len(self._open) < _DEEPEST else ir.Group(node.line, [])))

    def branch(self, word: str, test: ir.Node, line: int) -> None:
        self.open(word, ir.Branch(line, test, self.root, ir.Group(line, [])))

    def otherwise(self, test: ir.Node | None, line: int) -> None:
        word, node, _ = self._open[-1]
        if word:
            rest = ir.Group(line, [])
            self._open.pop()
            if isinstance(node, ir.Branch):
                node.otherwise = rest
            else:
                self.add(rest)
            self._open.append((word, rest, rest))
            if test is not None:
                self.branch("elif", test, line)

    def close(self, word: str) -> None:
        if any(word == each[0] for each in self._open[1:]):
            while self._open.pop()[0] != word:
                pass


@lru_cache(maxsize=512)
def lowered(text: str, *, is_blade: bool) -> Template:
    builder = _Builder("php" if is_blade else "py")
    (_blade if is_blade else _braces)(builder, text)
    nodes = list(ir.walk(builder.root))
    calls = (each for each in nodes if isinstance(each, ir.Call) and ir.dotted(each.callee) == INCLUDE)
    included = [name for each in calls if each.arguments and (name := ir.literal(each.arguments[0]))]
    return Template(builder.root, _flags(nodes), {each.id for each in nodes if isinstance(each, ir.Name)}, included)


def _flags(nodes: list[ir.Node]) -> list[str]:
    tests = [each.test for each in nodes if isinstance(each, ir.Branch)]
    tests += [each.operands[0] for each in nodes if isinstance(each, ir.Operation) and each.operator == "or"]
    for test in tests:
        match test:
            case ir.Operation(operator="and" | "or" | "not", operands=parts):
                tests += parts
            case ir.Call(callee=ir.Name(id="isset" | "empty"), arguments=parts):
                tests += parts
            case _:
                pass
    return [each.id for each in tests if isinstance(each, ir.Name)]


def _inside(text: str, opener: str, start: int) -> str | None:
    end = text.find(_ENDS[opener], start, start + _LONGEST)
    return text[start:end] if end >= 0 else None


def _tags(text: str) -> Iterator[tuple[str, str, int]]:
    position, line = 0, 1
    while match := _TAGS.search(text, position):
        inside = _inside(text, match[0], match.end())
        line += text.count("\n", position, match.start())
        yield match[0], (inside or "").strip("-+ \t\n"), line
        line += (inside or "").count("\n")
        position = match.end() + len(inside or "")


def _python(expression: str) -> str:
    def spelled(match: re.Match[str]) -> str:
        text, name, argument, bracket, number = match.groups()
        if name:
            return f".{FILTER}{name}(" + ("" if bracket else f"{argument or ''})")
        return text or (f"[{number}]" if number else "+")

    return _FILTERS.sub(spelled, expression)


def _braces(builder: _Builder, text: str) -> None:
    skipping = ""
    for opener, inside, line in _tags(text):
        word, rest = [*inside.split(None, 1), "", ""][:2]
        if skipping or (opener == "{%" and word in _SKIPPED):
            skipping = "" if word == f"end{skipping}" else skipping or word
        elif opener == "{{":
            builder.call(PRINT, [builder.code(_python(inside), line)], line)
        elif opener == "{%":
            _statement(builder, word, _python(rest), line)


def _statement(builder: _Builder, word: str, rest: str, line: int) -> None:
    if word == "for":
        item, _, source = rest.partition(" in ")
        source = re.split(r"\s(?:reversed|recursive|if)\b", source)[0]
        builder.open(word, ir.Loop(line, builder.code(item, line), builder.code(source, line), builder.root))
    elif word == "if":
        builder.branch(word, builder.code(rest, line), line)
    elif word in ("elif", "else", "empty"):
        builder.otherwise(builder.code(rest, line) if word == "elif" else None, line)
    elif word == "macro":
        builder.open(word, builder.code(f"def {rest}: pass", line))
    elif word.startswith("end"):
        builder.close(word[3:])
    elif word in ("set", "do", "call"):
        builder.add(builder.code(rest, line))
    else:
        words = [each.rstrip(",") for each in _WORDS.findall(re.sub(r"\s*=\s*", "=", rest))]
        target = words[-1] if words[-2:-1] == ["as"] else ""
        given = [_argument(builder, each, line) for each in words[: -2 if target else None] if each != "with"]
        if word == "with":
            pairs = [ir.Pair(line, target, given[0])] if target and given else given
            builder.add(
                ir.Group(
                    line,
                    [ir.Assign(line, ir.Name(line, p.key), p.value) for p in pairs if isinstance(p, ir.Pair)],
                )
            )
            return
        name = {"include": INCLUDE, "extends": INCLUDE, "from": IMPORT, "import": IMPORT}.get(word, TAG + word)
        call = ir.Call(line, ir.Name(line, name), given)
        builder.add(ir.Assign(line, ir.Name(line, target), call) if target and word != "from" else call)


def _argument(builder: _Builder, word: str, line: int) -> ir.Node:
    key, sign, value = word.partition("=")
    return ir.Pair(line, key, builder.code(value, line)) if sign and key.isidentifier() else builder.code(word, line)


def _blade(builder: _Builder, text: str) -> None:
    position, line = 0, 1
    while match := _DIRECTIVES.search(text, position):
        line += text.count("\n", position, match.start())
        opener = "@php" if match[1] == "php" and not match[2] else match[0]
        inside = (
            _inside(text, opener, match.end()) if opener in _ENDS else _bracketed(text, match.end()) if match[2] else ""
        )
        if match[3]:
            _component(builder, match[3], text[match.end() : match.end() + _LONGEST], line)
        elif opener in _ENDS and opener != "{{--":
            builder.add(builder.code(inside or "", line))
        elif match[1]:
            _directive(builder, match[1], inside or "", line)
        position = match.end() + len(inside or "")
        line += text.count("\n", match.start(), position)


def _bracketed(text: str, start: int) -> str:
    depth = 1
    for match in _PARENTHESES.finditer(text, start, start + _LONGEST):
        depth += (match[0] == "(") - (match[0] == ")")
        if not depth:
            return text[start : match.start()]
    return ""


def _directive(builder: _Builder, word: str, inside: str, line: int) -> None:
    if word in ("foreach", "forelse"):
        builder.open(word, _loop(builder, inside, line))
    elif word in _BLADE_TESTS:
        builder.branch(word, builder.code(_BLADE_TESTS[word].format(inside), line), line)
    elif word in ("elseif", "else") or (word == "empty" and not inside):
        builder.otherwise(builder.code(inside, line) if word == "elseif" else None, line)
    elif word.startswith("end"):
        builder.close(word[3:])
    elif word in ("include", "includeIf", "extends", "component"):
        builder.add(builder.code(f"{INCLUDE}({inside})", line))
    elif word in ("includeWhen", "includeUnless", "each"):
        given = builder.code(f"f({inside})", line).children()[1:]
        if word != "each":
            builder.call(INCLUDE, list(given[1:]), line)
        elif len(given) > 2 and (name := ir.literal(given[2])):
            each = ir.Call(line, ir.Name(line, INCLUDE), [given[0]])
            builder.add(ir.Loop(line, ir.Name(line, name), given[1], each))
    elif inside:
        builder.add(builder.code(inside if word == "php" else f"{PRINT}({inside})", line))


def _loop(builder: _Builder, header: str, line: int) -> ir.Node:
    source, _, item = header.rpartition(" as ")
    return ir.Loop(line, builder.code(item.rpartition("=>")[2], line), builder.code(source, line), builder.root)


def _component(builder: _Builder, name: str, rest: str, line: int) -> None:
    given: list[ir.Node] = [ir.Text(line, [f"components.{name}"])]
    for match in _BOUND_ATTRIBUTE.finditer(rest):
        if match[3]:
            break
        if match[1]:
            key = re.sub(r"-(\w)", lambda letter: letter[1].upper(), match[1])
            given.append(ir.Pair(line, key, builder.code(match[2], line + rest.count("\n", 0, match.start(1)))))
    builder.call(INCLUDE, given, line)

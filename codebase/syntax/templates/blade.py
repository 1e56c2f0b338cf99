"""Laravel's Blade, whose expressions are PHP."""

import re

from .. import ir
from .builder import LONGEST_TAG, STRING, Builder, Lines, starts_link, text_until
from .intrinsics import INCLUDE, ONLY, PRINT, PRINT_RAW

_OPENER = re.compile(
    r"\{\{--|\{\{|\{!!|<\?php|<\?=|(?<![\w@])@(?P<directive>\w+)[ \t]*(?P<bracket>\()?|<x-(?P<component>[\w.-]+)"
)
_CLOSERS = {"{{--": "--}}", "{{": "}}", "{!!": "!!}", "<?=": "?>", "<?php": "?>", "@php": "@endphp"}
_PARENTHESIS = re.compile(rf"{STRING}|[()]")
_ATTRIBUTE = re.compile(r"\s:(?P<name>[\w-]+)=\"(?P<value>[^\"]*)\"|\"[^\"]*\"|(?P<end>>)")
_TESTS = {"if": "{}", "unless": "!({})", "isset": "isset({})"}


def lower(text: str) -> ir.Node:
    builder, lines, position = Builder("php"), Lines(text), 0
    while match := _OPENER.search(text, position):
        line, inside = lines.at(match.start()), ""
        opener = "@php" if match["directive"] == "php" and not match["bracket"] else match[0]
        if opener in _CLOSERS:
            inside = text_until(_CLOSERS[opener], text, match.end())
            _code(builder, opener, inside, line, is_link=starts_link(text, match.start()))
        elif match["component"]:
            _component(builder, match["component"], text[match.end() : match.end() + LONGEST_TAG], line)
        else:
            inside = _bracketed(text, match.end()) if match["bracket"] else ""
            _directive(builder, match["directive"], inside, line)
        position = match.end() + len(inside)
    return builder.root


def _code(builder: Builder, opener: str, inside: str, line: int, *, is_link: bool) -> None:
    if opener in ("{{", "{!!", "<?="):
        builder.output(builder.code(inside, line), line, is_raw=opener != "{{", is_link=is_link)
    elif opener != "{{--":
        statements = builder.code(inside, line)
        for node in ir.walk(statements):
            if isinstance(node, ir.Name) and node.id == "echo":
                node.id = PRINT_RAW
        builder.add(statements)


def _bracketed(text: str, start: int) -> str:
    """What stands between a parenthesis that ends at `start` and the one that closes it."""
    depth = 1
    for match in _PARENTHESIS.finditer(text, start, start + LONGEST_TAG):
        if match[0] == "(":
            depth += 1
        elif match[0] == ")":
            depth -= 1
        if not depth:
            return text[start : match.start()]
    return ""


def _directive(builder: Builder, word: str, inside: str, line: int) -> None:
    if word in ("foreach", "forelse"):
        source, _, item = inside.rpartition(" as ")
        item_line = line + inside.count("\n", 0, len(source))
        builder.open_loop(word, builder.code(item.rpartition("=>")[2], item_line), builder.code(source, line), line)
    elif word in _TESTS:
        builder.open_branch(word, builder.code(_TESTS[word].format(inside), line), line)
    elif word == "elseif":
        builder.otherwise(builder.code(inside, line), line)
    elif word == "else" or (word == "empty" and not inside):
        builder.otherwise(None, line)
    elif word.startswith("end"):
        builder.close(word.removeprefix("end"))
    elif word in ("include", "includeIf", "extends", "component"):
        builder.call(INCLUDE, _arguments(builder, inside, line), line)
    elif word in ("includeWhen", "includeUnless"):
        builder.call(INCLUDE, _arguments(builder, inside, line)[1:], line)
    elif word == "each":
        _each(builder, _arguments(builder, inside, line), line)
    elif word == "php":
        builder.add(builder.code(inside, line))
    elif inside:
        builder.call(PRINT, _arguments(builder, inside, line), line)


def _arguments(builder: Builder, inside: str, line: int) -> list[ir.Node]:
    return list(builder.code(f"f({inside})", line).children()[1:])


def _each(builder: Builder, arguments: list[ir.Node], line: int) -> None:
    """`@each('row', $books, 'book')` includes a template for each item."""
    if len(arguments) > 2 and (item := ir.literal(arguments[2])):
        include = ir.Call(line, ir.Name(line, INCLUDE), arguments[:1])
        builder.add(ir.Loop(line, ir.Name(line, item), arguments[1], include))


def _component(builder: Builder, name: str, attributes: str, line: int) -> None:
    """`<x-card :the-book="$book">` includes `components.card`, which sees only `$theBook`."""
    arguments: list[ir.Node] = [ir.Text(line, [f"components.{name}"]), ir.Name(line, ONLY)]
    for match in _ATTRIBUTE.finditer(attributes):
        if match["end"]:
            break
        if match["name"]:
            variable = re.sub(r"-(\w)", lambda letter: letter[1].upper(), match["name"])
            value = builder.code(match["value"], line + attributes.count("\n", 0, match.start("name")))
            arguments.append(ir.Pair(line, variable, value))
    builder.call(INCLUDE, arguments, line)

"""Reads a Markdown file as test cases. `docs/development.md` describes the format.

A case is a heading with fenced blocks under it. Each block is a file of a small repository, or a part of one.
An expectation is a comment such as `# finding: sql-injection`. It is taken out of the code, and kept with the
number of its line in that file and in the Markdown.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

KEYWORDS = ("finding", "doubtful", "trace", "fix", "message", "severity", "means", "route", "entry")
SHARED_HEADING = "Shared files"
DEFAULT_NAMES = {
    "python": "app.py",
    "js": "app.js",
    "jsx": "app.jsx",
    "ts": "app.ts",
    "tsx": "app.tsx",
    "vue": "App.vue",
    "go": "app.go",
    "php": "app.php",
    "java": "App.java",
    "rust": "app.rs",
    "dart": "app.dart",
}
_FRUITS = "apple berry cherry date elder fig grape hazel ivy juniper kiwi lemon".split()
FRUITS = [*_FRUITS, *(f"old{fruit}" for fruit in _FRUITS)]

_LABEL = re.compile(r"`(?P<path>[^`\s]+)`(?:, for (?P<count>\d+) fruits)?:")
_BODY = rf" *(?P<keyword>{'|'.join(KEYWORDS)})(?:: *(?P<text>.*?))? *"
# Those with an end come first, since `{#` holds a `#`. One without an end stops where the next expectation starts.
_ENCLOSED = [("{{--", "--}}"), ("{/*", "*/}"), ("/*", "*/"), ("{#", "#}"), ("<!--", "-->")]
_COMMENTS = [
    *(re.compile(rf" *{re.escape(start)}{_BODY}{re.escape(end)}") for start, end in _ENCLOSED),
    re.compile(rf" *(?:#|//){_BODY}(?=$|(?:#|//) *(?:{'|'.join(KEYWORDS)})\b)"),
]


class FormatError(Exception):
    """The Markdown is not a well-formed file of cases."""


class Expectation(NamedTuple):
    path: str
    line: int
    keyword: str
    text: str


class Block(NamedTuple):
    # Empty when the block has no label.
    path: str
    language: str
    code: str
    # The line of the Markdown that holds the first line of the code.
    line: int


@dataclass
class Section:
    titles: tuple[str, ...]
    line: int
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Case:
    source: Path
    titles: tuple[str, ...]
    # The line of its heading.
    line: int
    files: dict[str, str] = field(default_factory=dict)
    expectations: list[Expectation] = field(default_factory=list)
    _markdown_lines: dict[tuple[str, int], int] = field(default_factory=dict)

    def where(self, path, line):
        """The place in the Markdown of a line of one of the files, or else of the heading."""
        return f"{self.source}:{self._markdown_lines.get((path, line), self.line)}"

    def expected(self, *keywords):
        return [expectation for expectation in self.expectations if expectation.keyword in keywords]

    def append(self, path, block):
        text = self.files.get(path, "")
        first = text.count("\n") + 1
        for offset, written in enumerate(block.code.split("\n")[:-1]):
            code, comments = _without_expectations(written)
            text += code + "\n"
            self._markdown_lines[path, first + offset] = block.line + offset
            self.expectations += [Expectation(path, first + offset, *comment) for comment in comments]
        self.files[path] = text


def read_cases(source):
    cases, shared = {}, []
    for section in _sections(source):
        if not section.blocks:
            continue
        if section.titles[-1] == SHARED_HEADING:
            shared.append(section)
            continue
        if section.titles in cases:
            raise FormatError(f"{source}:{section.line}: another case has this heading")
        inherited = [block for given in shared if _is_shared_with(given, section) for block in given.blocks]
        cases[section.titles] = _case(source, section, [*inherited, *section.blocks])
    if not cases:
        raise FormatError(f"{source}: there is no case, which is a heading with a fenced block under it")
    return list(cases.values())


def _is_shared_with(shared, section):
    parent = shared.titles[:-1]
    return section.titles[: len(parent)] == parent


def _case(source, section, blocks):
    case, unlabelled = Case(source, section.titles, section.line), Counter()
    for block in blocks:
        if block.path:
            case.append(block.path, block)
        elif block.language in DEFAULT_NAMES:
            unlabelled[block.language] += 1
            case.append(_default_name(block.language, unlabelled[block.language]), block)
        else:
            raise FormatError(f"{source}:{block.line - 1}: a block of {block.language!r} needs a path")
    return case


def _default_name(language, position):
    name = DEFAULT_NAMES[language]
    return name if position == 1 else name.replace(".", f"{position}.")


def _sections(source):
    tokens = MarkdownIt().parse(source.read_text(encoding="utf-8"))
    sections, titles = [], {}
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            titles = {tag: title for tag, title in titles.items() if tag < token.tag}
            titles[token.tag] = tokens[position + 1].content
            sections.append(Section(tuple(titles.values()), token.map[0] + 1))
        elif token.type == "fence":
            if not sections:
                raise FormatError(f"{source}:{token.map[0] + 1}: a block needs a heading above it")
            follows_prose = tokens[position - 1].type == "paragraph_close"
            line_before = tokens[position - 2].content.rpartition("\n")[2] if follows_prose else ""
            sections[-1].blocks += _blocks(source, token, _LABEL.fullmatch(line_before))
    return sections


def _blocks(source, fence, label):
    """The block, or a copy of it for each fruit if its label asks for that."""
    block = Block(label["path"] if label else "", fence.info.strip(), fence.content, fence.map[0] + 2)
    if not label or not label["count"]:
        return [block]
    if int(label["count"]) > len(FRUITS):
        raise FormatError(f"{source}:{block.line - 1}: there are only {len(FRUITS)} fruits")
    return [
        block._replace(path=_with_fruit(block.path, fruit), code=_with_fruit(block.code, fruit))
        for fruit in FRUITS[: int(label["count"])]
    ]


def _with_fruit(text, fruit):
    return text.replace("<fruit>", fruit).replace("<Fruit>", fruit.title())


def _without_expectations(line):
    """The line as the product sees it, and the keyword and text of each expectation that stood on it."""
    comments = []
    for pattern in _COMMENTS:
        comments += [(match["keyword"], match["text"] or "") for match in pattern.finditer(line)]
        line = pattern.sub("", line)
    return line, comments

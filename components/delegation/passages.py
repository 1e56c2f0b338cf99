"""An agent's body as paragraphs and code blocks, leaving out prohibitions and notes on who calls the agent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from ...config.assistant import Definition

# Agents wrap sections in tags and indent freely, so neither may hide Markdown.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["code", "lheading", "reference", "inline"])
_OTHER_SPACES = re.compile(r"[^\S \t\n]")
_SECTION_TAG = re.compile(r"^</?[A-Za-z_-]+>[ \t]*$", re.MULTILINE)
_FORBIDS = re.compile(
    r"\N{CROSS MARK}|\N{NO ENTRY SIGN}|\b(?:never|do(?:es)? not|don't|must not|should not|wrong|incorrect|bad"
    r"|anti-?patterns?|forbidden|prohibited|avoid|instead of|(?:invoked|called|used) by)\b(?! violate)",
    re.IGNORECASE,
)
_OTHERS = re.compile(r"\bskill\b|(?<!\byou) will:", re.IGNORECASE)
_SHOWN = re.compile(
    r"\b(?:outputs?|display|print|messages?|show|reports?|returns?|respon[ds]e?|template|format|tell|suggest"
    r"|examples?|errors?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Passage:
    # In the file.
    line: int
    lines: list[str]
    # None for prose, and empty for a block that names none.
    language: str | None
    # Whether the words before it announce something to print, or an example.
    is_shown: bool = False
    # Whether it is in a list of what a skill or another program does.
    is_delegated: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def passages(agent: Definition) -> Iterator[Passage]:
    # A lone carriage return would be a line end to the parser, and is none to git.
    body = _OTHER_SPACES.sub(" ", agent.body)
    first, lines = agent.head.count("\n") + 1, body.split("\n")
    # The last heading, the last sentence, and the sentence that opened each list around this place.
    heading, lead, openers = "", "", list[str]()
    tokens = _MARKDOWN.parse(_SECTION_TAG.sub("#", body))
    for at, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        is_forbidden = any(_FORBIDS.search(text) for text in (heading, *openers))
        if token.type.endswith("_list_open"):
            openers.append(lead if lead.rstrip("* ").endswith(":") else "")
        elif token.type.endswith("_list_close"):
            openers.pop()
        elif token.type == "inline" and tokens[at - 1].type == "heading_open":
            heading = lead = token.content
        elif token.type == "inline":
            lead = re.split(r"\n|(?<=[a-z])\. ", token.content)[-1]
            if not is_forbidden:
                yield Passage(first + start, lines[start:end], None, is_delegated=any(map(_OTHERS.search, openers)))
        elif token.type == "fence" and not is_forbidden and not _FORBIDS.search(lead):
            code = token.content.removesuffix("\n").split("\n")
            yield Passage(first + start + 1, code, token.info.strip().lower(), bool(_SHOWN.search(lead)))

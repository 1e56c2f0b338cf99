"""An outline as Markdown. The Prefect UI renders HTML and images in it, so all text is escaped or fenced."""

import re

from .outline import Code, Item, Outline, printable, spans
from .trees import branches, mermaid, plain

_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#!$]|^[-+=]|(?<=\d)[.)](?= )")
# Renderers turn these into links even when they are escaped.
_ADDRESS = re.compile(r"(\S*(?:://|www\.|\w@\w)\S*)")


def to_markdown(outline: Outline) -> str:
    blocks = [f"**{_prose(outline.headline.strip())}**"]
    blocks += [_item(item, "") for item in outline.lead]
    if lines := outline.verbatim_lines:
        blocks.append(_fenced(lines))
    for section in outline.sections:
        if not section.is_empty:
            blocks.append(f"## {_prose(section.title)}")
        if tree := section.tree:
            drawn = zip(branches(tree), tree, strict=True)
            blocks.append(_fenced([f"{branch}{plain(node)}  {printable(node.place)}" for branch, node in drawn]))
            blocks.append(_fenced(mermaid(tree), "mermaid"))
        for listing in section.listings:
            blocks += [_span(printable(listing.place)), _fenced(listing.numbered)]
        if section.items:
            marks = (f"{number}. " if section.numbered else "- " for number in range(1, len(section.items) + 1))
            blocks.append("\n".join(map(_item, section.items, marks)))
        if section.rows:
            blocks.append(_fenced(section.aligned))
    if outline.footer:
        blocks += ["---", *(_item(item, "") for item in outline.footer)]
    return "\n\n".join(blocks) + "\n"


def _fenced(lines: list[str], language: str = "text") -> str:
    fence = "``" + _fence("\n".join(lines))
    return "\n".join([f"{fence}{language}", *lines, fence])


def _item(item: Item, mark: str) -> str:
    lines = [mark + _prose(item.text)]
    for detail in item.details:
        text = _prose(detail) if isinstance(detail, str) else _quoted(detail)
        lines.append(f"{' ' * len(mark)}- {text}")
    return "\n".join(lines)


def _quoted(code: Code) -> str:
    return " ".join(_span(printable(part)) for part in (code.label, code.text) if part)


def _prose(text: str) -> str:
    pieces = [
        (part, is_name or at % 2 == 1)
        for piece, is_name in spans(text)
        for at, part in enumerate([piece] if is_name else _ADDRESS.split(piece))
        if part
    ]
    written = ""
    for part, is_code in pieces:
        # Two spans that touched would merge their fences, and what they held would be markup again.
        if is_code and written.endswith("`"):
            written += " "
        written += _span(part) if is_code else _SPECIAL.sub(r"\\\g<0>", part)
    return written.lstrip()


def _span(text: str) -> str:
    padding = " " if "`" in text else ""
    return f"{_fence(text)}{padding}{text}{padding}{_fence(text)}"


def _fence(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))

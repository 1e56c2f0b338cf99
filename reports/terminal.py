"""An outline on a terminal. Nothing is ever parsed as rich markup."""

import io

from rich.console import Console
from rich.text import Text

from .outline import Code, Item, Outline, Tone, printable, spans
from .trees import branches

_STYLES: dict[Tone, str] = {"plain": "", "quiet": "dim", "good": "green", "warning": "yellow", "bad": "bold red"}
_WIDEST = 120


def show(outline: Outline, console: Console) -> None:
    width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST

    def write(text: Text, first: str = "", rest: str = "") -> None:
        # Long words are paths and URLs, which must stay whole to be copied or clicked.
        lines = (
            text.wrap(console, max(30, width - len(rest)), overflow="ellipsis")
            if _fits(text, width - len(rest))
            else [text]
        )
        for number, line in enumerate(lines):
            line.rstrip()
            console.print(Text(rest if number else first) + line, soft_wrap=True)

    def write_item(item: Item, first: str = "") -> None:
        indent = " " * len(first)
        write(_prose(item.text, _STYLES[item.tone]), first, "    " if first else "")
        for detail in item.details:
            if isinstance(detail, str):
                write(_prose(detail, "dim"), indent + "  ", indent + "  ")
            else:
                console.print(_code(detail, indent + "  ", width), soft_wrap=True)

    if outline.headline:
        write(_prose(outline.headline, "bold"))
    for item in outline.lead:
        write_item(item)
    for line in outline.verbatim_lines:
        console.print(Text(line), soft_wrap=True)
    for section in outline.sections:
        if not section.is_empty:
            console.print(Text("\n") + _prose(section.title, "bold"))
        for branch, node in zip(branches(section.tree), section.tree, strict=True):
            line = Text(f"  {branch}") + _prose(node.text, "") + Text(f"  {printable(node.place)}", style="dim")
            console.print(line, soft_wrap=True)
        for listing in section.listings:
            console.print(Text(f"  {printable(listing.place)}", style="cyan"), soft_wrap=True)
            for numbered in listing.numbered:
                line = Text(f"    {numbered}")
                line.truncate(width, overflow="ellipsis")
                console.print(line, soft_wrap=True)
        for number, item in enumerate(section.items, start=1):
            write_item(item, f"{number:>2}. " if section.numbered else "  ")
        for row in section.aligned:
            console.print(Text(f"  {row}"), soft_wrap=True)
    if outline.footer:
        console.print()
    for item in outline.footer:
        write_item(item)


def to_text(outline: Outline) -> str:
    text = io.StringIO()
    show(outline, Console(file=text, force_terminal=False, highlight=False))
    return text.getvalue()


def _fits(text: Text, width: int) -> bool:
    return all(Text(word).cell_len <= width for word in text.plain.split())


def _prose(text: str, style: str) -> Text:
    result = Text(style=style)
    for piece, is_name in spans(text):
        result.append(piece, style="cyan" if is_name else "")
    return result


def _code(code: Code, indent: str, width: int) -> Text:
    line = Text(indent)
    if not code.label:
        return line.append(f"$ {printable(code.text)}", style="green")
    line.append(printable(code.label), style="cyan")
    quote = Text(printable(code.text), style="dim")
    quote.truncate(max(24, width - line.cell_len - 2), overflow="ellipsis")
    return line.append("  ").append(quote)

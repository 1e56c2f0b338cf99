import io
import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from hybridflow.reports.markdown import to_markdown
from hybridflow.reports.outline import Code, Item, Listing, Node, Outline, Section
from hybridflow.reports.terminal import show

PIECES = [
    "`",
    "``",
    "<img src=x>",
    "![a](b)",
    "[a](b)",
    "<",
    ">",
    "\\",
    "*",
    "\n",
    "# ",
    " ",
    "a",
    "http://a.b",
    "&lt;",
]


def outline(text):
    item = Item(f"x {text}", [f"x {text}", Code(text, text), Code(text)])
    return Outline(f"x {text} x", [item], [Section("Title", [item], numbered=True)], [item])


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_markdown_holds_no_html_link_or_image(text):
    blocks = MarkdownIt().parse(to_markdown(outline(text)))
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    assert not kinds & {"html_inline", "html_block", "image", "link_open", "fence"}


@given(st.lists(st.sampled_from([*PIECES, '"', "]", "```", "-->", "%%{init"]), max_size=8).map("".join))
def test_a_chain_and_a_listing_stay_inside_their_fences(text):
    section = Section("Title", [], tree=[Node(0, text, text), Node(1, text, "")], listings=[Listing(text, 1, text)])
    blocks = MarkdownIt().parse(to_markdown(Outline("x", [], [section])))
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    assert not kinds & {"html_inline", "html_block", "image", "link_open"}
    _, diagram, _ = (block.content for block in blocks if block.type == "fence")
    assert re.fullmatch(r'flowchart TD\n( {4}n\d\["[\w .,/#;]*"\]\n){2} {4}n0 --> n1\n', diagram)


def test_the_terminal_shows_markup_and_escape_codes_as_text():
    stream = io.StringIO()
    show(outline("[bold red]x[/] \x1b]0;title\x07 \u202e"), Console(file=stream))
    assert "[bold red]x[/] \\x1b]0;title\\x07 \\u202e" in stream.getvalue()
    assert "\x1b" not in stream.getvalue()

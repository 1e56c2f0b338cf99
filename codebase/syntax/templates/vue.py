"""The markup of a Vue component. Its script is parsed as any other JavaScript.

`v-if` is no branch here: the markup is drawn again whenever the state changes, so every part of it may be shown.
"""

import re

from .. import ir
from .builder import LONGEST_TAG, Builder, Lines

_V_HTML = r"\bv-html=(?P<quote>[\"'])(?P<html>.*?)(?P=quote)"
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<skipped>script|style)\b.*?(?:</(?P=skipped)|\Z)"
    r"|<(?P<closing>/)?(?P<tag>[A-Za-z][\w.:-]*+)(?P<attributes>(?>(?:\"[^\"]*\"|'[^']*'|[^<>\"'])*))>"
    rf"|\{{\{{(?P<text>[^{{].{{0,{LONGEST_TAG}}}?)\}}\}}"
    # Markup that is written in Pug has attributes without tags.
    rf"|{_V_HTML}",
    re.DOTALL,
)
_HTML = re.compile(_V_HTML, re.DOTALL)
_HREF = re.compile(r"(?:\s|v-bind):href=\"(?P<address>[^\"]*)\"")
_FOR = re.compile(r"\bv-for=\"[\s(]*(?P<item>\w+|\{[^}\"]*\})[^\"]*?\s(?:in|of)\s(?P<source>[^\"]*)\"")
_VOID_ELEMENTS = frozenset("area br col embed hr img input link meta source track wbr".split())


def lower(text: str) -> ir.Node:
    builder, lines = Builder("js"), Lines(text)
    # The open elements. The loop of one that has a `v-for` is labelled with its depth.
    elements: list[str] = []
    for match in _TOKEN.finditer(text):
        line, tag = lines.at(match.start()), match["tag"]
        if code := match["text"] or match["html"]:
            builder.output(builder.code(code, line), line, is_raw=bool(match["html"]))
        elif tag:
            if not match["closing"]:
                elements.append(tag)
                _directives(builder, str(len(elements)), match["attributes"], line)
            if match["closing"] or match["attributes"].endswith("/") or tag in _VOID_ELEMENTS:
                _close(builder, elements, tag)
    return builder.root


def _directives(builder: Builder, label: str, attributes: str, line: int) -> None:
    def line_of(match: re.Match[str]) -> int:
        return line + attributes.count("\n", 0, match.start())

    if loop := _FOR.search(attributes):
        at = line_of(loop)
        builder.open_loop(label, builder.code(f"({loop['item']})", at), builder.code(loop["source"], at), at)
    if html := _HTML.search(attributes):
        builder.output(builder.code(html["html"], line_of(html)), line_of(html), is_raw=True)
    if link := _HREF.search(attributes):
        at = line + attributes.count("\n", 0, link.start("address"))
        builder.output(builder.code(link["address"], at), at, is_raw=False, is_link=True)


def _close(builder: Builder, elements: list[str], tag: str) -> None:
    while tag in elements:
        builder.close(str(len(elements)))
        if elements.pop() == tag:
            return

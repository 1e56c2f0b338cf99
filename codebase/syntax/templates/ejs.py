"""EJS. A block may open in one tag and close in another, so all tags are parsed together as one script."""

import re

from .. import ir
from .builder import Builder, starts_link, text_until
from .intrinsics import INCLUDE, LINK, PRINT, PRINT_RAW

_OPENER = re.compile(r"<%[-=_#%]?")
_OUTPUTS = {"<%=": PRINT, "<%-": PRINT_RAW}
_INCLUDE = re.compile(r"(\s*)(?:await +)?include(?: *(\()| +([\w./-]+))")
# JavaScript has no keyword arguments, so this name stands for one until the script is parsed.
_LINK_MARK = f"_{LINK}"
# It would hide the tags that follow on the same line.
_LAST_COMMENT = re.compile(r"(?<!\S)//[^\n]*\Z")


def lower(text: str) -> ir.Node:
    script, position = list[str](), 0
    while match := _OPENER.search(text, position):
        inside = text_until("%>", text, match.end())
        tag = _as_script(match[0], inside, is_link=starts_link(text, match.start()))
        script += ["\n" * text.count("\n", position, match.start()), tag]
        position = match.end() + len(inside)
    root = Builder("js").code("".join(script), 1)
    for call in (node for node in ir.walk(root) if isinstance(node, ir.Call)):
        if call.arguments and ir.dotted(call.arguments[-1]) == _LINK_MARK:
            call.arguments[-1] = ir.Pair(call.line, LINK, ir.Constant(call.line, "true"))
    return root


def _as_script(opener: str, inside: str, *, is_link: bool) -> str:
    """One tag as JavaScript of as many lines."""
    if opener in ("<%#", "<%%"):
        return "\n" * inside.count("\n")
    code = _LAST_COMMENT.sub("", inside.rstrip("-_")).rstrip("; \t")
    if include := _INCLUDE.match(code):
        space, bracket, bare_name = include.groups()
        arguments = bracket or f"('{bare_name}')"
        return f"{space}{INCLUDE}{arguments}{code[include.end() :]};"
    if opener in _OUTPUTS:
        return f"{_OUTPUTS[opener]}({code}, {_LINK_MARK});" if is_link else f"{_OUTPUTS[opener]}({code});"
    # A semicolon would part `}` from a following `else`.
    return code if code.rstrip().endswith(("{", "}")) else f"{code};"

"""Definitions in languages that have no grammar here, recognised by the line on which they begin."""

import re

from ..facts import Symbol, SymbolKind

_MODIFIERS = r"[ \t]*(?:(?:public|private|protected|internal|static|final|open|abstract|sealed|data|async|override) +)*"
_TYPE = rf"{_MODIFIERS}(?:class|module|defmodule|interface|struct|trait|object|enum|protocol|model|message) +"
_FUNCTION = rf"{_MODIFIERS}(?:(?:local +)?function|def|defp|fun|func|fn|sub) +"
_BY_KEYWORD = re.compile(
    rf"^(?:{_TYPE}(?:\w+(?:::|\.))*(?P<type>[A-Z]\w*)|{_FUNCTION}(?:\w+[.:])*(?P<function>[A-Za-z_]\w*))", re.MULTILINE
)
# C and its kin have no keyword for a function: a type, a name and a list of parameters lead to a brace.
_BY_BRACE = re.compile(
    rf"^(?:{_TYPE}(?P<type>\w+)[^;\n]*$|(?:[ \t]*(?:public|private|protected|internal) |(?=\w))"
    r"(?:[\w:<>,\[\]*& ]{1,120}?[ *&:])?(?P<function>[A-Za-z_]\w*) ?\([^;{}]{0,400}\)[\s\w]{0,20}\{)",
    re.MULTILINE,
)
_PATTERNS = {
    **dict.fromkeys("rb kt kts swift scala ex exs lua pl jl zig sh prisma proto svelte".split(), _BY_KEYWORD),
    **dict.fromkeys("c h cc cpp cxx hpp m mm cs".split(), _BY_BRACE),
}


def plain_symbols(path: str, text: str) -> tuple[Symbol, ...]:
    """A definition is taken to last until the next that is indented no deeper."""
    pattern = _PATTERNS.get(path.rpartition(".")[2].lower())
    if pattern is None:
        return ()
    symbols: list[Symbol] = []
    # The positions in `symbols` of those that have not ended, with their indentation.
    open_ones: list[tuple[int, int]] = []
    line, position, last = 1, 0, text.count("\n") + 1
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position, depth = match.start(), len(match[0]) - len(match[0].lstrip())
        while open_ones and open_ones[-1][1] >= depth:
            at, _ = open_ones.pop()
            symbols[at] = symbols[at]._replace(end=line - 1)
        parent = symbols[open_ones[-1][0]] if open_ones else None
        kind: SymbolKind = "class" if match["type"] else "method" if parent and parent.kind == "class" else "function"
        open_ones.append((len(symbols), depth))
        symbols.append(Symbol(match["type"] or match["function"], kind, line, last, parent.name if parent else ""))
    return tuple(symbols)

"""The template reader. It lowers every template language to the IR, so that the interpreter can walk a template.

Loops, branches, assignments and macros become the IR's own nodes, and the fixed text is dropped. What only a template
can do becomes a call of one of the names in `intrinsics`:

    {% for tag in tags %}               for tag in tags:
      {{ tag.name|upper }}                  _print(tag.name._filter_upper())
      {{ tag.html|safe }}                   _print_raw(tag.html._filter_safe())
      {% include "a.html" with t=tag %}     _include("a.html", t=tag)
    {% endfor %}
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ...files.families import suffix_of
from .. import flattening, ir
from . import blade, ejs, golang, handlebars, jinja, pug, vue
from .intrinsics import INCLUDE

Lower = Callable[[str], ir.Node]

_BY_SUFFIX: dict[str, Lower] = {
    **dict.fromkeys((".jinja", ".jinja2", ".j2", ".twig", ".njk"), jinja.lower),
    **dict.fromkeys((".hbs", ".handlebars", ".mustache"), handlebars.lower),
    **dict.fromkeys((".pug", ".jade"), pug.lower),
    ".php": blade.lower,
    ".gohtml": golang.lower,
    ".ejs": ejs.lower,
    ".vue": vue.lower,
}
# For a suffix such as `.html`, which all engines use. The first that matches wins.
_BY_CONTENT: tuple[tuple[re.Pattern[str], Lower], ...] = (
    (re.compile(r"\{\{-? *(?:(?:define|template) \"|(?:range |if |with )?\$?\.[A-Z]|end *-?\}\})"), golang.lower),
    (re.compile(r"\{%|\|\s*safe\b"), jinja.lower),
    (re.compile(r"<%"), ejs.lower),
    (re.compile(r"\{\{[{#>&]"), handlebars.lower),
)
_UNESCAPED = re.compile(
    r"""\|\s*(?:safe|safeseq|raw)\b|autoescape|\{!!|<\?=|echo\b|<%-|\{\{[{&]|![={]|v-html|href=["']?(?:\{\{|<%)|:href="""
)


class Template(NamedTuple):
    root: ir.Node
    # Every name that it uses, the intrinsics among them.
    names: frozenset[str]
    # The variables that it tests on their own, as in `{% if show_authors %}`.
    flags: tuple[str, ...]
    # The templates that it includes or extends, as it spells them.
    included: tuple[str, ...]


@lru_cache(maxsize=1024)
def read_template(path: str, text: str) -> Template:
    """Any text can be read: what is not understood is left out."""
    by_content = (lower for pattern, lower in _BY_CONTENT if pattern.search(text))
    root = (_BY_SUFFIX.get(suffix_of(path)) or next(by_content, jinja.lower))(text)
    if not flattening.is_shallow(root):
        flattening.flatten(root)
    nodes = ir.everything(root)
    names = frozenset(node.id for node in nodes if isinstance(node, ir.Name))
    includes = (node for node in nodes if isinstance(node, ir.Call) and ir.dotted(node.callee) == INCLUDE)
    included = tuple(name for call in includes if call.arguments and (name := ir.literal(call.arguments[0])))
    return Template(root, names, _flags(nodes), included)


def may_print_unescaped(text: str) -> bool:
    """Whether a template may have raw output, or output that begins a link. It is much quicker than reading it."""
    return _UNESCAPED.search(text) is not None


def _flags(nodes: list[ir.Node]) -> tuple[str, ...]:
    tests = [node.test for node in nodes if isinstance(node, ir.Branch)]
    tests += [node.operands[0] for node in nodes if isinstance(node, ir.Operation) and node.operator == "or"]
    for test in tests:
        match test:
            case ir.Operation(operator="and" | "or" | "not", operands=parts):
                tests += parts
            case ir.Call(callee=ir.Name(id="isset" | "empty"), arguments=parts):
                tests += parts
            case _:
                pass
    return tuple(test.id for test in tests if isinstance(test, ir.Name))

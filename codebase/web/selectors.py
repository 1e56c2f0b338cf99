"""Layers that hold for only some of the routes behind them.

A *selector* picks routes: a path that may end in `*` and may follow a method, or the name of a controller.
"""

import re
from collections.abc import Callable, Iterable

from ..syntax import ir
from .arguments import last_name, listed, methods_in, pattern_of, split_method

# Where a pattern stops being plain text: `/:rest*`, `/{*rest}`, `(.*)` and so on.
_WILDCARD = re.compile(r"(/:\w+[*+]|\{?/?\{?\*|\.\*|\(|\[).*")
_PARAMETER = re.compile(r":\w+")
_ALL_BUT = re.compile(r"\(\?!(.*?)\)\.\*")


def selectors_in(nodes: Iterable[ir.Node], text: Callable[[ir.Node], str], *, are_prefixes: bool) -> tuple[str, ...]:
    """From paths, classes, and objects with a path and perhaps a method. `are_prefixes` is about bare paths."""
    found: list[str] = []
    for node in listed(nodes):
        if isinstance(node, ir.Record):
            values = [pair.value for pair in node.items if isinstance(pair, ir.Pair)]
            paths = [selector(text(value)) for value in values if isinstance(value, ir.Text)][:1]
            found += [f"{method} {path}".strip() for method in methods_in(values) or [""] for path in paths]
        elif (written := pattern_of(node) or text(node)).startswith("$"):
            found.append(last_name(node))
        else:
            is_open = are_prefixes or (pattern_of(node) is not None and not written.endswith("$"))
            found += [selector(written), *([selector(f"{written}/*")] if is_open else [])]
    return tuple(found)


def selector(pattern: str) -> str:
    return "/" + _WILDCARD.sub("*", pattern.strip("^$")).strip("/")


def left_out(pattern: str) -> list[str]:
    """What a pattern such as `/((?!api|static).*)` does not match."""
    match = _ALL_BUT.search(pattern)
    options = match[1].split("|") if match else []
    before = pattern.partition("(")[0]
    return [f"{before}{option}*" for option in options if re.fullmatch(r"[\w/.-]+", option)]


def selects(selectors: Iterable[str], method: str, urls: Iterable[str], controller: str) -> bool:
    plain = {_PARAMETER.sub(":", "/" + url.strip("/")) for url in urls}
    for wanted, path in (split_method(_PARAMETER.sub(":", one)) for one in selectors):
        is_under = path.endswith("*") and any(url.startswith(path[:-1]) for url in plain)
        if (is_under or path in plain or path == controller) and (not wanted or wanted in method):
            return True
    return False

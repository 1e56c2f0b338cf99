"""Frameworks in which a file's place says what it is: its URL, its exports, and the middleware beside its folder."""

import re
from functools import partial

from ..files.families import family_of
from ..libraries.format import web
from ..libraries.format.names import fits
from ..program import Program
from ..syntax import ir
from .arguments import texts
from .frameworks import frameworks, name_test
from .inline_checks import InlineChecks
from .layers import Layer
from .meanings import resolved, rows_for
from .selectors import left_out, selector
from .targets import Target, Targets
from .trees import shared_trees

_SUFFIXES = (".ts", ".js", ".mjs")


def url_of(path: str, entry: web.FileRoutes) -> str | None:
    """The URL that a file's place gives it, if it is in such a place."""
    if (split := _split(re.sub(r"\.\w+$", "", path), entry)) is None:
        return None
    *folders, name = split[1].split("/")
    if entry.file not in ("*", name):
        return None
    parts = [entry.prefix, *folders, *([name] if entry.file == "*" else [])]
    return "/".join(part for part in parts if not any(fits(hidden, part) for hidden in entry.hidden))


def exports_of(root: ir.Node, wanted: tuple[str, ...], targets: Targets) -> list[tuple[str, Target, int]]:
    """Each with its name and its line."""
    statements, is_wanted, found = [root], name_test(wanted), list[tuple[str, Target, int]]()
    for statement in statements:
        statements += statement.items if type(statement) is ir.Group else []
    for one in statements:
        if type(one) is ir.Export:
            found += [
                (name, targets.named(own, one.line), one.line) for name, own in one.names.items() if is_wanted(name)
            ]
        elif type(one) is ir.Import and one.is_export:
            found += [
                (name, targets.passed_on(one, own), one.line) for name, own in one.bound.items() if is_wanted(name)
            ]
        elif type(one) is ir.Default and is_wanted("default"):
            for node in one.items[:1]:
                name = node.name if isinstance(node, ir.Function) else ""
                target = targets.named(name, node.line) if name else targets.of(node)
                found += [("default", target, one.line)] if target else []
    return found


def middleware_for(program: Program, path: str, entry: web.FileRoutes) -> list[Layer]:
    if entry.middleware is None or (split := _split(path, entry)) is None:
        return []
    files = (split[0] + stem + suffix for stem in entry.middleware.files for suffix in _SUFFIXES)
    file = next((file for file in files if file in program.files), None)
    read = partial(_middleware_in, program, file or "", entry.middleware)
    return program.remembered((web.MiddlewareFile, file), read) if file else []


def _split(path: str, entry: web.FileRoutes) -> tuple[str, str] | None:
    """What comes before the entry's folder in a path, and what comes after it."""
    if entry.folder:
        for source in ("src/", ""):
            before, found, after = f"/{path}".partition(f"/{source}{entry.folder}/")
            if found:
                return f"{before}/{source}".lstrip("/"), after
    return None


def _middleware_in(program: Program, path: str, entry: web.MiddlewareFile) -> list[Layer]:
    root, known = shared_trees(program).root(path), frameworks(program.packs, family_of(path))
    layers: list[Layer] = []
    for _, target, line in exports_of(root, entry.exports, Targets(program, path))[:1]:
        # A wrapper that nothing is known of may only tell the code in it who is there.
        layers += (layer for layer in target.layers if _is_known(program, layer))
        if code := target.inline or (target.is_code and target.definition and target.definition.symbol):
            file = target.definition.path if target.definition and not target.inline else path
            layers += InlineChecks(program, file, known).of(code.line, code.end)
        else:
            layers.append(Layer(target.name, path, line))
    patterns = texts(*(node.value for node in ir.walk(root) if isinstance(node, ir.Pair) and node.key == entry.matcher))
    only = tuple(selector(pattern) for pattern in patterns if pattern.startswith("/"))
    # Another pattern may take in again what one leaves out.
    others = [selector(pattern).rstrip("*") for pattern in patterns if not left_out(pattern)]
    omitted = [one for pattern in patterns for one in left_out(pattern)]
    spares = [one for one in omitted if one.rstrip("*") not in others]
    return [layer._replace(only=layer.only or only, spares=(*layer.spares, *spares)) for layer in layers]


def _is_known(program: Program, wrapper: Layer) -> bool:
    resolution = resolved(program, wrapper.path, wrapper.line, wrapper.name)
    guards = frameworks(program.packs, family_of(wrapper.path)).guards
    return any(found.symbol.kind == "function" for found in resolution.known) or bool(rows_for(guards, resolution))

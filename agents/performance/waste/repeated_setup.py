"""Costly work whose result is the same for each item or request."""

from collections.abc import Iterator

from ....codebase.libraries.format.performance import Setup
from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .diagnostics import Diagnostic
from .expressions import for_each, is_empty, last_name, names_in, root_of, shown
from .file_index import FileIndex, LexicalScope, Located
from .sizes import Growth, Sizes

_MAX_DEPTH = 8


def check(file: FileIndex) -> Iterator[Diagnostic]:
    sizes = Sizes(file)
    for kind in file.costs.setups:
        for site in file.matching(kind):
            read = _file_read(file, site) if kind.parses else None
            # A file that the program also writes is its data, and may have changed.
            if (kind.parses and (read is None or any(file.named(file.costs.file_writes)))) or _is_memoised(site):
                continue
            yield from _repeated(file, sizes, site, kind, read)


def _repeated(
    file: FileIndex, sizes: Sizes, site: Located[ir.Call], kind: Setup, read: ir.Node | None
) -> Iterator[Diagnostic]:
    call, runner = site.node, site.scope.runner
    given = [read] if read else call.arguments[: kind.arguments]
    is_constant = all(_is_constant(file, argument, site.scope) for argument in given)
    callers = file.callers(runner) if is_constant and not (runner.function and runner.function.decorators) else []
    for place in (site, *callers):
        loop, function = sizes.innermost_growing_loop(place), place.scope.runner.function
        if loop and (is_constant or not any(map(loop.varies, given))):
            when, line = for_each(loop.node), loop.node.line
            confidence = rules.CONFIDENCES[kind.elsewhere]
            if sizes.iterations(loop).growth < Growth.LOADED:
                confidence = min(confidence, rules.POSSIBLE)
        elif is_constant and function and place.scope.runner.is_handler:
            when = f"for each request to {code(function.name)}" if function.name else "for each request"
            line, confidence = function.line, rules.CONFIDENCES[kind.in_handler]
        else:
            continue
        if confidence and (place is site or not _is_memoised(place)):
            message = f"{shown(call.callee, 'This call')} {kind.does} {when}."
            trace = (line, place.node.line, *([read.line] if read else ()), call.line)
            yield Diagnostic(rules.SETUP.id, call.line, ir.dotted(call.callee), message, confidence, trace, kind.fix)
            return


def _file_read(file: FileIndex, site: Located[ir.Call]) -> ir.Node | None:
    parts = (part for given in site.node.positional[:1] for part in ir.walk(given))
    values = (inner for part in parts for inner in ir.walk(site.scope.value(part)))
    calls = (node for node in values if isinstance(node, ir.Call))
    return next((call for call in calls if last_name(call.callee) in file.costs.file_reads), None)


def _is_memoised(site: Located[ir.Call]) -> bool:
    """Whether the call's result is stored for later calls, or the call seldom runs."""
    targets: set[str] = set()
    for parent in site.scope.above(site.node):
        if isinstance(parent, ir.Assign):
            if parent.extends or not isinstance(parent.target, ir.Name | ir.Items):
                return True
            targets.update(ir.bound_names(parent.target))
            is_global = site.scope.outer and any(map(site.scope.outer.binder, targets - {"err", "_"}))
            if is_global:
                return True
        elif isinstance(parent, ir.Branch):
            tested = names_in(parent.test)
            if tested & targets or any("cache" in name.lower() for name in tested):
                return True
    return site.scope.is_rare(site.node)


def _is_module(owner: ir.Node, scope: LexicalScope) -> bool:
    root = root_of(owner)
    is_free = isinstance(root, ir.Name) and root.id != "this" and not scope.bound(root)
    return is_free and "(" not in ir.dotted(owner)


def _is_constant(file: FileIndex, node: ir.Node, scope: LexicalScope, depth: int = 0) -> bool:
    if depth > _MAX_DEPTH:
        return False
    match node:
        case ir.Name() | ir.Member() if last_name(node).isupper() or file.is_setting(node):
            binder = scope.binder(last_name(root_of(node)))
            return binder is None or binder.function is None
        case ir.Name():
            value = scope.value(node)
            return value is not node and not is_empty(value) and _is_constant(file, value, scope, depth + 1)
        case ir.Call(callee=callee):
            parts = [*(owner for owner in callee.children() if not _is_module(owner, scope)), *node.arguments]
            is_pure = last_name(callee) in file.costs.pure or last_name(callee) in file.costs.file_reads
            return is_pure and all(_is_constant(file, part, scope, depth + 1) for part in parts)
        case ir.Index() if file.is_setting(node):
            return _is_constant(file, node.key, scope, depth + 1)
        case ir.Function() | ir.Items(items=[]):
            return False
        case _:
            return all(_is_constant(file, child, scope, depth + 1) for child in node.children())

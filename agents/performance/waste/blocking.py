"""Calls that hold up the event loop."""

import re
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .dialects import Costly
from .shapes import shown
from .sites import File, Scope
from .spots import Spot

# Nobody else is being served while these run.
_RUNS_ALONE = re.compile(r"(?i:^_?(main|init|setup|start|boot|lifespan|migrate))(?![a-z])|(?i:startup|shutdown)")
_MAX_HELPERS = 3


def spots(file: File) -> Iterator[Spot]:
    blocked = _blocked(file)
    served = _served(file) if blocked else set[Scope]()
    for scope, (kind, path) in blocked.items():
        if scope.function and _is_on_loop(file, scope):
            name, first = scope.function.name, path[0]
            confidence = kind.in_handler if scope in served else kind.elsewhere
            if (scope not in served and _RUNS_ALONE.search(name)) or file.top.is_rare(first):
                confidence = rules.DOUBTFUL
            message = f"{shown(path[-1].callee, 'This call')} blocks the event loop"
            message += f" in {code(name)}" if name else ""
            message += f", through {shown(first.callee)}" if path[1:] else ""
            message += ", so nothing else runs until it returns."
            trace = (scope.function.line, *(each.line for each in path))
            yield Spot(rules.BLOCKING.id, first.line, ir.dotted(first.callee), message, confidence, trace, kind.fix)


def _is_on_loop(file: File, scope: Scope) -> bool:
    return scope.function is not None and (
        scope.function.is_async or (file.dialect.has_one_thread and scope.is_handler)
    )


def _blocked(file: File) -> dict[Scope, tuple[Costly, list[ir.Call]]]:
    """By function: its costliest blocking call, after the calls that lead there."""
    blocked: dict[Scope, tuple[Costly, list[ir.Call]]] = {}
    for kind in file.dialect.blocking:
        for site in sorted(file.matching(kind), key=lambda each: each.node.line):
            if not site.node.is_awaited:
                blocked.setdefault(site.scope.runner, (kind, [site.node]))
    for _ in range(_MAX_HELPERS):
        for helper, (kind, path) in list(blocked.items()):
            # A decorator may move the function to a thread, or keep its result.
            if helper.function and not helper.function.decorators and not _is_on_loop(file, helper):
                for site in (each for each in file.callers(helper) if not each.node.is_awaited):
                    blocked.setdefault(site.scope.runner, (kind, [site.node, *path]))
    return blocked


def _served(file: File) -> set[Scope]:
    """The handlers, the functions inside them, and those that they call."""
    served = {scope for scope in file.scopes if scope.is_handler}
    for _ in range(_MAX_HELPERS if served else 0):
        for scope in file.scopes:
            if scope.outer in served or any(site.scope in served for site in file.callers(scope)):
                served.add(scope)
    return served

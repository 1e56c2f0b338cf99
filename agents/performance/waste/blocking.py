"""Calls that hold up the event loop."""

import re
from collections.abc import Iterator

from ....codebase.libraries.format.performance import BlockingCall
from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .diagnostics import Diagnostic
from .expressions import shown
from .file_index import FileIndex, LexicalScope

# Nobody else is being served while these run.
_RUNS_ALONE = re.compile(r"(?i:^_?(main|init|setup|start|boot|lifespan|migrate))(?![a-z])|(?i:startup|shutdown)")
_MAX_HELPERS = 3


def check(file: FileIndex) -> Iterator[Diagnostic]:
    blocked = _blocked(file)
    served = _served(file) if blocked else set[LexicalScope]()
    for scope, (kind, path) in blocked.items():
        if scope.function and _is_on_loop(file, scope):
            name, first = scope.function.name, path[0]
            confidence = rules.CONFIDENCES[kind.in_handler if scope in served else kind.elsewhere]
            if not confidence:
                continue
            if (scope not in served and _RUNS_ALONE.search(name)) or file.top.is_rare(first):
                confidence = rules.DOUBTFUL
            message = f"{shown(path[-1].callee, 'This call')} blocks the event loop"
            if name:
                message += f" in {code(name)}"
            if len(path) > 1:
                message += f", through {shown(first.callee)}"
            message += ", so nothing else runs until it returns."
            trace = (scope.function.line, *(call.line for call in path))
            yield Diagnostic(
                rules.BLOCKING.id, first.line, ir.dotted(first.callee), message, confidence, trace, kind.fix
            )


def _is_on_loop(file: FileIndex, scope: LexicalScope) -> bool:
    return scope.function is not None and (scope.function.is_async or (file.costs.has_one_thread and scope.is_handler))


def _blocked(file: FileIndex) -> dict[LexicalScope, tuple[BlockingCall, list[ir.Call]]]:
    """By function: its costliest blocking call, after the calls that lead there."""
    blocked: dict[LexicalScope, tuple[BlockingCall, list[ir.Call]]] = {}
    for kind in sorted(file.costs.blocking, key=lambda kind: -kind.cost):
        for site in sorted(file.matching(kind), key=lambda call: call.node.line):
            if not site.node.is_awaited:
                blocked.setdefault(site.scope.runner, (kind, [site.node]))
    for _ in range(_MAX_HELPERS):
        for helper, (kind, path) in list(blocked.items()):
            # A decorator may move the function to a thread, or keep its result.
            if helper.function and not helper.function.decorators and not _is_on_loop(file, helper):
                for site in file.callers(helper):
                    if not site.node.is_awaited:
                        blocked.setdefault(site.scope.runner, (kind, [site.node, *path]))
    return blocked


def _served(file: FileIndex) -> set[LexicalScope]:
    """The handlers, the functions inside them, and those that they call."""
    served = {scope for scope in file.scopes if scope.is_handler}
    if not served:
        return served
    for _ in range(_MAX_HELPERS):
        for scope in file.scopes:
            if scope.outer in served or any(site.scope in served for site in file.callers(scope)):
                served.add(scope)
    return served

"""Caches that outlive a call and never drop an entry."""

import re
from collections.abc import Iterator

from ....codebase.syntax import ir
from ....config.wording import code
from .. import rules
from .diagnostics import Diagnostic
from .expressions import last_name, names_in, root_of
from .file_index import FileIndex, LexicalScope, Located

_WRITES = frozenset("set setdefault Store LoadOrStore".split())
_READS = frozenset("get has Load".split())
_CACHE_NAME = re.compile(r"(?i)cache|memo")
# Keys that can take any number of values, unlike a language, a class or the name of a setting.
_UNBOUNDED_KEY = re.compile(
    r"(^|[_.]|(?<=[a-z])(?=[A-Z]))(?i:id|uuid|url|uri|token|query|text|ip|email|user|username|session|content|body"
    r"|message|prompt|address|timestamp|agent|slug|sku)$"
)
# Classes of which a process has one object.
_SINGLETON = re.compile(r"(Command|Config|Settings|App|Application|Registry|Loader|Manager|Service)$")


def check(file: FileIndex) -> Iterator[Diagnostic]:
    writes: list[tuple[Located[ir.Node], ir.Node, ir.Node]] = []
    for store in file.stores:
        holder, key = store.node.target.children()
        writes.append((store, holder, key))
    for call in file.named(_WRITES):
        if isinstance(call.node.callee, ir.Member) and len(call.node.arguments) == 2:
            writes.append((call, call.node.callee.owner, call.node.arguments[0]))
    judged = set[int]()
    for site, holder, key in sorted(writes, key=lambda write: write[0].node.line):
        made = _shared_map(file, site.scope, holder) if site.scope.runner.function else None
        if made and id(made) not in judged and (inputs := _inputs(site.scope, key)):
            judged.add(id(made))
            yield from _map(file, site, holder, made, inputs)
    for scope in file.scopes:
        if scope.function and scope.function.decorators and scope.outer and not scope.outer.function:
            yield from _memoised(file, scope.function, scope.outer)


def _shared_map(file: FileIndex, scope: LexicalScope, holder: ir.Node) -> ir.Assign | None:
    """Where a map of the module or of a class is made, empty."""
    home = scope.binder(holder.id) if isinstance(holder, ir.Name) else scope.runner.outer
    if isinstance(holder, ir.Member):
        kind = home.node if home else None
        if not isinstance(kind, ir.Type) or ir.dotted(holder.owner) not in (kind.name, *file.costs.class_aliases):
            return None
    elif home is not file.top:
        return None
    match home.bindings.get(last_name(holder)) if home else None:
        case [Located(node=ir.Assign(value=value) as made)]:
            maps, is_literal = file.costs.maps, isinstance(value, ir.Items) and not value.items
            return made if maps and (is_literal or made.type in maps or ir.dotted(value) in maps) else None
        case _:
            return None


def _inputs(scope: LexicalScope, key: ir.Node) -> list[str]:
    """What a key is made of, if any of it comes with the call."""
    names = names_in(key)
    for _ in range(2):
        names |= {found for name in names for found in names_in(scope.value(ir.Name(0, name)))}
    given = (
        {parameter.name for parameter in scope.function.parameters} - {"self", "cls"} if scope.function else set[str]()
    )
    return sorted(name for name in names if not name.isupper()) if names & {*given, "request"} else []


def _map(
    file: FileIndex, site: Located[ir.Node], holder: ir.Node, made: ir.Assign, inputs: list[str]
) -> Iterator[Diagnostic]:
    name, parents = last_name(holder), file.top.parents
    for mention in file.top.mentions[name]:
        parent = parents[id(mention)]
        is_entry = isinstance(parent, ir.Index) and not _is_deletion(parents.get(id(parent)))
        is_lookup = isinstance(parent, ir.Operation) and parent.operator in ("in", "not in")
        # Whatever else is done with the map may measure, empty or replace it.
        if not (mention is made.target or is_entry or is_lookup or last_name(parent) in _READS | _WRITES):
            return
    # A registry is filled by one function and read by others.
    if not _CACHE_NAME.search(name) and not site.scope.is_handler and len(site.scope.mentions[name]) < 3:
        return
    unbounded = [variable for variable in inputs if _UNBOUNDED_KEY.search(variable)]
    is_sent = site.scope.is_handler and _CACHE_NAME.search(name)
    message = f"{code(name)} gains an entry for each new {code((unbounded or inputs)[0])}"
    message += ", and nothing in this file removes one."
    # A page's memory is freed when its reader moves on.
    is_in_browser = any(
        word in file.top.mentions and word not in file.top.bindings for word in file.costs.browser_globals
    )
    confidence = rules.LIKELY if (unbounded or is_sent) and not is_in_browser else rules.DOUBTFUL
    line = site.node.line
    yield Diagnostic(rules.CACHE.id, line, name, message, confidence, (made.line, line), file.costs.fixes.cache)


def _is_deletion(node: ir.Node | None) -> bool:
    return isinstance(node, ir.Operation) and node.operator == "delete"


def _memoised(file: FileIndex, function: ir.Function, outer: LexicalScope) -> Iterator[Diagnostic]:
    for decorator in function.decorators:
        name = file.spelled(decorator, outer)
        if isinstance(decorator, ir.Call):
            size = next(iter(decorator.arguments), None)
            size = size.value if isinstance(size, ir.Pair) else size
            name = f"{name[:-1]}{size.text if isinstance(size, ir.Constant) else ''})"
        if name not in file.costs.memoisers or not function.parameters:
            continue
        if any(function.name in ir.dotted(reset.node).split(".") for reset in file.named(file.costs.memoiser_resets)):
            return
        unbounded = [parameter.name for parameter in function.parameters if _UNBOUNDED_KEY.search(parameter.name)]
        if isinstance(outer.node, ir.Type) and function.parameters[0].name == "self":
            if any(base.endswith("Enum") for base in outer.node.bases):
                return
            kept = f"every {code(outer.node.name)} that it is called on"
            confidence = rules.DOUBTFUL if _SINGLETON.search(outer.node.name) and not unbounded else rules.LIKELY
            fix = file.costs.fixes.method_cache
        else:
            kept = f"a result for each {code((unbounded or [function.parameters[0].name])[0])}"
            confidence, fix = rules.LIKELY if unbounded else rules.DOUBTFUL, file.costs.fixes.cache
        message = f"The cache on {code(function.name)} has no limit, and keeps {kept} for as long as the process runs."
        line = root_of(decorator).line
        yield Diagnostic(rules.CACHE.id, line, function.name, message, confidence, (line, function.line), fix)

"""Whole tables and files that are loaded for one small answer."""

import re
from collections.abc import Iterator

from ....codebase.libraries.format.calls import WordSet
from ....codebase.libraries.format.performance import Loader, Performance, Purpose
from ....codebase.syntax import ir
from ....config.wording import code, listed
from .. import rules
from . import tables
from .diagnostics import Diagnostic
from .expressions import is_empty, is_page, last_name, links, names_in, shown, sole
from .file_index import FileIndex, LexicalScope, Located
from .sizes import Growth, rows_of

_FUNCTIONS: dict[str, Purpose] = {"len": "count", "count": "count", "bool": "test", "empty": "test", "reset": "first"}
# When rows have several purposes, the first of these decides the fix.
_WORDS: dict[Purpose, str] = {
    "filter": "keep some",
    "find": "look for one",
    "top": "sort them and take the first few",
    "page": "take a few",
    "total": "work out one number",
    "count": "count them",
    "first": "take the first",
    "test": "see whether there are any",
}
_COMPARISONS = frozenset(("==", "!=", "<", ">", "<=", ">=", "is", "is not"))
_LARGE_FILE = re.compile(r"\.(log|csv|tsv|jsonl|ndjson)$")


def check(file: FileIndex) -> Iterator[Diagnostic]:
    for loader in file.costs.loaders:
        for site in file.named(loader.last_names):
            if (site.node.is_awaited or not loader.is_awaited) and (origin := _origin(file, site, loader)):
                yield from _diagnose(file.costs, site, loader, origin)


def _origin(file: FileIndex, site: Located[ir.Call], loader: Loader) -> list[ir.Call] | None:
    """The calls that lead to the rows or lines, if this loader's are meant and nothing limits them."""
    node: ir.Node = site.node
    if (name := last_name(site.node.callee)) in file.costs.splits:
        texts = [argument for argument in site.node.arguments if ir.literal(argument) not in (r"\n", r"\r\n")]
        if len(texts) == len(site.node.arguments):
            return None
        node = texts[0] if texts else site.node.callee
        node = node.arguments[0] if isinstance(node, ir.Call) and ir.dotted(node) == "string()" else node
        if not loader.is_written(file.spelled(node, site.scope) + (f".{name}" if texts else "")):
            return None
    elif not file.is_one_of([loader], site.node.callee, site.scope):
        return None
    chain = list(links(node))
    if (value := site.scope.value(chain[-1])) is not chain[-1]:
        if loader.is_file and len(site.scope.mentions[last_name(chain[-1])]) > 2:
            return None
        chain += links(value)
    calls = [link for link in chain if isinstance(link, ir.Call)]
    is_limited = any(tables.limit_of(file.costs, call) or tables.is_for_one_row(file.costs, call) for call in calls)
    return None if is_limited else calls


def _diagnose(
    costs: Performance, site: Located[ir.Call], loader: Loader, origin: list[ir.Call]
) -> Iterator[Diagnostic]:
    scope, call = site.scope, site.node
    rows: ir.Node = call
    parent = scope.parents.get(id(rows))
    if isinstance(parent, ir.Call) and ir.dotted(parent.callee) == "list":
        rows, parent = parent, scope.parents.get(id(parent))
    holder = parent.target if isinstance(parent, ir.Assign) and parent.value is rows else None
    holder = call.arguments[0] if loader.fills_argument and call.arguments else holder
    mentions = [rows]
    if isinstance(holder, ir.Name):
        # Another file may use a module's variable.
        if scope.function is None or len(bound := scope.bound(holder)) != 1:
            return
        declared = bound[0].node.children()
        writes = {id(node) for node in (holder, *declared)}
        mentions = [mention for mention in scope.mentions[holder.id] if id(mention) not in writes]
    uses = [_purpose(costs, scope, mention, loader) for mention in mentions]
    # Indexing a lazy query is cheap, unless something else has loaded it.
    is_lazy = loader.is_lazy and rows is call
    kinds: list[Purpose] = [use for use in _WORDS if use in uses and not (is_lazy and use == "page")]
    if not kinds or None in uses or kinds[0] not in loader.fixes or (is_lazy and kinds == ["first"]):
        return
    # Rows that are split several ways, or looked through again and again, were loaded once on purpose.
    reads_columns = not {"filter", "find", "top", "total"}.isdisjoint(kinds)
    if reads_columns and (len(uses) > 1 or (holder and _is_repeated(scope, mentions[0], call))):
        return
    # A slice in a loop is one batch of them all.
    if holder and any(use == "page" and _is_repeated(scope, at, call) for use, at in zip(uses, mentions, strict=True)):
        return
    # Both a count and a first row are how code checks that a lookup has one answer.
    is_doubtful = _is_small(costs, loader, origin) or {"count", "first"} <= {*kinds}
    # What looks like a column may be computed by the model, and a query that is only tested mostly finds a row or none.
    is_weak = loader.is_file or reads_columns or {"test", "first"}.issuperset(kinds)
    confidence = rules.DOUBTFUL if is_doubtful else rules.PLAUSIBLE if is_weak else rules.SURE
    message = f"{shown(call, 'This')} loads every {'line' if loader.is_file else 'row'}"
    if isinstance(holder, ir.Name):
        message += f" into {code(holder.id)}"
    message += f" only to {listed(_WORDS[kind] for kind in kinds)}."
    trace = tuple(sorted({part.line for part in (*origin, call, *mentions[:3])}))
    rule = rules.FILE if loader.is_file else rules.TABLE
    fix = loader.fixes[kinds[0]]
    if "count" in kinds[1:] and not reads_columns:
        fix += " Count them with a query of its own."
    yield Diagnostic(rule.id, call.line, ir.dotted(call.callee), message, confidence, trace, fix)


def _is_small(costs: Performance, loader: Loader, origin: list[ir.Call]) -> bool:
    if not loader.is_file:
        return any(rows_of(costs, call) < Growth.NAMED for call in origin)
    texts = (ir.literal(part) or "" for source in origin[-1:] for part in ir.walk(source))
    return any(re.search(r"[./]\w", text) and not _LARGE_FILE.search(text) for text in texts)


def _is_repeated(scope: LexicalScope, mention: ir.Node, load: ir.Node) -> bool:
    shared = {id(node) for node in scope.above(load)}
    around = [node for node in scope.above(mention) if id(node) not in shared][1:]
    return any(isinstance(node, ir.Loop | ir.Function) for node in around)


def _purpose(costs: Performance, scope: LexicalScope, node: ir.Node, loader: Loader) -> Purpose | None:
    """What is taken from the rows here. None is anything that may need them all."""
    parent = scope.parents.get(id(node))
    outer = scope.parents.get(id(parent))
    match parent:
        case ir.Call(callee=ir.Name(id=name), arguments=[_]) if name in _FUNCTIONS:
            return "test" if _FUNCTIONS[name] == "count" and _is_test(scope, parent) else _FUNCTIONS[name]
        case ir.Member(name="length"):
            return "test" if _is_test(scope, parent) else "count"
        case ir.Call(callee=ir.Name(id="sorted")):
            return _top(costs, scope, parent, loader)
        case ir.Member(name=name) if name in loader.methods and isinstance(outer, ir.Call):
            if name in costs.sorts:
                return _top(costs, scope, outer, loader)
            return _method_purpose(costs, name, outer.arguments, loader)
        case ir.Index(key=ir.Constant(text="0")):
            return "first"
        case ir.Index(key=key) if is_page(key):
            return "page"
        case ir.Operation(operator="in" | "not in", operands=[_, among]) if among is node:
            return "find"
        case ir.Assign(target=ir.Items(items=[ir.Name()])) if loader.methods:
            return "first"
        case ir.Loop(item=ir.Name(id=item)) if parent.source is node:
            return _loop_purpose(parent, item, outer, loader)
        case _:
            return "test" if _is_test(scope, node) else None


def _method_purpose(costs: Performance, name: str, given: list[ir.Node], loader: Loader) -> Purpose | None:
    match name, given:
        case (("filter" | "find" | "some"), [ir.Function(parameters=[item], body=body)]):
            return ("filter" if name == "filter" else "find") if _selects(sole(body), item.name, loader) else None
        case "reduce", [ir.Function(parameters=[_, item], body=body), ir.Constant(text="0")]:
            step = sole(body)
            parts = step.operands if isinstance(step, ir.Operation) and step.operator == "+" else []
            return "total" if len(parts) == 2 and _is_column(parts[1], item.name) else None
        case ("slice", [_, ir.Constant() | ir.Name() | ir.Operation(operator="+" | "*")]) | ("take", [_]):
            return "page"
        case _, [first, *_]:
            return _listed_for(name, costs.column_methods) if re.fullmatch(r"\w+", ir.literal(first) or "") else None
        case _:
            return _listed_for(name, costs.bare_methods)


def _listed_for(method: str, table: dict[Purpose, WordSet]) -> Purpose | None:
    for purpose, methods in table.items():
        if method in methods:
            return purpose
    return None


def _loop_purpose(loop: ir.Loop, item: str, outer: ir.Node | None, loader: Loader) -> Purpose | None:
    match sole(loop.body), outer:
        case ir.Branch(test=test, then=then, otherwise=otherwise), _ if is_empty(otherwise):
            # A column that is tested and then used is only being guarded against null.
            is_guard = _is_column(test, item) and ir.dotted(test) in names_in(then)
            return "filter" if _selects(test, item, loader) and not is_guard else None
        case body, ir.Call(callee=ir.Name(id="sum" | "min" | "max")) if _is_column(body, item):
            return "total"
        case body, ir.Operation(operator="in" | "not in") if _is_column(body, item):
            return "find"
        case _:
            return None


def _top(costs: Performance, scope: LexicalScope, sort: ir.Call, loader: Loader) -> Purpose | None:
    """Sorting by plain columns, and keeping only the start."""
    keys = sort.arguments[1:] if isinstance(sort.callee, ir.Name) else sort.arguments
    is_plain = keys and not any(isinstance(part, ir.Call) for key in keys for part in ir.walk(key))
    return "top" if is_plain and _purpose(costs, scope, sort, loader) in ("first", "page") else None


def _is_column(node: ir.Node, item: str) -> bool:
    return isinstance(node, ir.Member) and ir.dotted(node.owner) == item


def _is_test(scope: LexicalScope, node: ir.Node) -> bool:
    match parent := scope.parents.get(id(node)):
        case ir.Branch():
            return parent.test is node
        case ir.Operation(operator="and" | "or"):
            return _is_test(scope, parent)
        case ir.Operation(operator="==" | "!=" | ">", operands=[_, ir.Constant(text="0")]):
            return True
        case _:
            return isinstance(parent, ir.Operation) and parent.operator == "not"


def _selects(test: ir.Node, item: str, loader: Loader) -> bool:
    """Whether a test picks lines by what they hold, or rows by a plain column."""
    match test:
        case ir.Operation(operator="in", operands=[_, ir.Name(id=name)]) if loader.is_file:
            return name == item
        case ir.Call(callee=ir.Member(owner=ir.Name(id=name)), arguments=[_]) if loader.is_file:
            return name == item
        case _ if loader.is_file:
            return False
        case ir.Operation(operator="and" | "not", operands=parts):
            return all(_selects(part, item, loader) for part in parts)
        case ir.Operation(operands=[column, value]) if test.operator in _COMPARISONS:
            return _is_column(column, item) and item not in names_in(value)
        case _:
            return _is_column(test, item)

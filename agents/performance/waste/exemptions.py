"""The lines whose queries do not run each time that their function is called."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....codebase.syntax import ir
from .expressions import chain_end, last_name, links, names_in, sole
from .file_index import FileIndex, LexicalScope

_MAY_EXEMPT = frozenset({ir.Branch, ir.Call, ir.Pair, ir.Assign})
_ASKS_IF_LOADED = re.compile(r"(?i)loaded|prefetch|^hasattr$")
_ERROR = re.compile(r"(?i)err")
_NOTHING = frozenset({"nil", "null", "undefined"})
_FLAG = re.compile(r"(is|has|can)[_A-Z]")


class Exemptions(NamedTuple):
    # Calls that are memoised or made for one item only, and queries that become a part of another.
    lines: frozenset[int] = frozenset()
    # The first and the last line of code that runs only when a value is not at hand already.
    fallbacks: tuple[tuple[int, int], ...] = ()


def exemptions(file: FileIndex) -> Exemptions:
    lines, fallbacks = set(_unrun_lines(file)), list[tuple[int, int]]()
    for scope in file.scopes:
        if scope.is_callback or not scope.function:
            continue
        nodes = [part for part in ir.everything(scope.node) if type(part) in _MAY_EXEMPT]
        tests = [node.test for node in nodes if isinstance(node, ir.Branch)]
        for node in nodes:
            is_nested = isinstance(node, ir.Call) and last_name(node.callee) in file.costs.subqueries
            is_nested |= isinstance(node, ir.Pair) and node.key in file.costs.subquery_options
            if is_nested or (isinstance(node, ir.Assign) and _is_memoised(node, tests)):
                lines.update(_call_lines(scope.value(node.value) if isinstance(node, ir.Assign | ir.Pair) else node))
            elif isinstance(node, ir.Branch) and (_fills_cache(node, scope) or _picks_one_item(node, scope)):
                lines.update(_call_lines(node.then))
            elif spanned := [line for part in _fallbacks(node, scope) for line in _call_lines(part)]:
                fallbacks.append((min(spanned), max(spanned)))
        for step in _statements(scope.function.body):
            if isinstance(step, ir.Branch) and _returns_what_is_at_hand(step):
                fallbacks.append((max(part.line for part in ir.everything(step.then)) + 1, scope.function.end))
    return Exemptions(frozenset(lines), tuple(fallbacks))


def _statements(block: ir.Node) -> Iterator[ir.Node]:
    if type(block) is ir.Group:
        for item in block.items:
            yield from _statements(item)
    else:
        yield block


def _call_lines(block: ir.Node) -> Iterator[int]:
    return (node.line for node in ir.everything(block) if isinstance(node, ir.Call))


def _unrun_lines(file: FileIndex) -> Iterator[int]:
    """Those of queries that are only built, and then made a part of another."""
    for site in file.named(file.costs.builders):
        if isinstance(site.node.callee, ir.Member) and chain_end(site.scope.above(site.node), site.node) is site.node:
            uses: list[ir.Node] = [site.node]
            match site.scope.parents.get(id(site.node)):
                case ir.Assign(target=ir.Name() as variable, extends=False):
                    uses = [mention for mention in site.scope.mentions[variable.id] if mention is not variable]
                case _:
                    pass
            if uses and all(_is_joined(file, site.scope, use) for use in uses):
                yield from (link.line for link in links(site.node) if isinstance(link, ir.Call))


def _is_joined(file: FileIndex, scope: LexicalScope, query: ir.Node) -> bool:
    match parent := scope.parents.get(id(query)):
        case ir.Operation(operator="|" | "&"):
            return True
        case ir.Assign(target=ir.Name() as total, extends=True):
            # Adding rows to a list runs their query, and `|=` on another query does not.
            first = min((site.node for site in scope.bound(total)), key=lambda node: node.line)
            return first is not parent and isinstance(first, ir.Assign) and "." in ir.dotted(first.value)
        case ir.Pair():
            return _is_joined(file, scope, parent)
        case ir.Call(callee=callee):
            return last_name(callee) in file.costs.builders or last_name(callee) in file.costs.subqueries
        case _:
            return False


def _fallbacks(node: ir.Node, scope: LexicalScope) -> list[ir.Node]:
    """The parts of a statement that run only when a field or a parameter has not been filled."""
    match node:
        case ir.Assign(value=ir.Operation(operator="or", operands=[first, *rest])) if _is_given(first, scope):
            return rest
        case ir.Branch(test=test, then=then, otherwise=otherwise):
            is_negative = isinstance(test, ir.Operation) and test.operator in ("not", "is", "==")
            missing = then if is_negative else otherwise
            if _asks_if_loaded(test):
                return [missing]
            step = next(_statements(missing), None)
            if isinstance(step, ir.Assign):
                target = step.target.items[0] if type(step.target) is ir.Items and step.target.items else step.target
                return [missing] if _is_given(target, scope) and ir.dotted(target) in names_in(test) else []
            return []
        case _:
            return []


def _is_given(value: ir.Node, scope: LexicalScope) -> bool:
    if isinstance(value, ir.Name):
        return any(isinstance(site.node, ir.Parameter) for site in scope.bound(value))
    return isinstance(value, ir.Member | ir.Index) and not _FLAG.match(last_name(value))


def _asks_if_loaded(test: ir.Node) -> bool:
    test = test.operands[0] if isinstance(test, ir.Operation) and test.operator == "not" else test
    return isinstance(test, ir.Call) and _ASKS_IF_LOADED.search(last_name(test.callee)) is not None


def _returns_what_is_at_hand(branch: ir.Branch) -> bool:
    """As in `if self.rate is not None: return self.rate`."""
    test, last = branch.test, ir.final_exit(branch.then)
    if (
        last is None
        or last.kind != "return"
        or (isinstance(test, ir.Operation) and test.operator in ("not", "==", "is"))
    ):
        return False
    value = sole(last.value)
    value = value.children()[0] if type(value) in (ir.Group, ir.Items) and value.children() else value
    held = value.owner if isinstance(value, ir.Index) else value
    is_value = isinstance(value, ir.Member | ir.Index) or (isinstance(value, ir.Name) and not _ERROR.match(value.id))
    return _asks_if_loaded(test) or (is_value and ir.dotted(held) in names_in(test) - _NOTHING)


def _fills_cache(branch: ir.Branch, scope: LexicalScope) -> bool:
    """As in `row = rows[key]; if row is None: row = load(key); rows[key] = row`."""
    assigned = (binding.node for name in ir.walk(branch.test) for binding in scope.bound(name))
    lookups = (node.value for node in assigned if isinstance(node, ir.Assign) and node.line <= branch.line)
    tables = {_table_read(lookup) for lookup in lookups} - {""}
    if not tables:
        return False
    stores = (node.target for node in ir.everything(branch.then) if isinstance(node, ir.Assign))
    return any(isinstance(target, ir.Index) and ir.dotted(target.owner) in tables for target in stores)


def _table_read(value: ir.Node) -> str:
    match value:
        case ir.Index(owner=table) | ir.Call(callee=ir.Member(owner=table, name="get")):
            return ir.dotted(table)
        case _:
            return ""


def _picks_one_item(branch: ir.Branch, scope: LexicalScope) -> bool:
    """Whether a branch is for the one item of a loop that equals a string, as in `if field == "title"`."""
    match branch.test:
        case ir.Operation(operator="==", operands=[ir.Name() as item, wanted]) if ir.literal(wanted) is not None:
            loop = next((node for node in scope.above(branch) if isinstance(node, ir.Loop)), None)
            if loop is None or loop.item is None or any(isinstance(node, ir.Loop) for node in scope.above(loop)):
                return False
            is_only_item = [name for name in ir.bound_names(loop.item) if name != "_"] == [item.id]
            return is_only_item and not any(isinstance(node, ir.Loop) for node in ir.everything(branch.then))
        case _:
            return False


def _is_memoised(assign: ir.Assign, tests: list[ir.Node]) -> bool:
    """Whether a value goes to a field or an entry that was looked at just before."""
    target = assign.target.owner if isinstance(assign.target, ir.Index) else assign.target
    name = ir.dotted(target)
    if not isinstance(assign.target, ir.Index) and not name.startswith(("self.", "this.", "static.")):
        return False
    return any(name in names_in(test) for test in tests if test.line <= assign.line)

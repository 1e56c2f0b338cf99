"""What middleware checks, going by its code, for where it has no name that could tell. In

    app.use((request, response, next) => {
      if (request.path.startsWith("/docs")) return next()
      if (!request.user) return response.sendStatus(401)
    })

there is a check of identity that spares `/docs*`. One that depends on the URL in a way that cannot be read is left out.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from ..program import Program
from ..syntax import ir
from . import guard_names
from .arguments import is_url, last_name
from .frameworks import Frameworks
from .layers import Layer
from .selectors import selector
from .trees import shared_trees

INLINE_CHECK = "inline check"

_MAY_CHECK = re.compile(r"(?i)401|auth|verify|protect|log.?in|sign.?in|permission|admin|role")
_UNAUTHORISED = re.compile(r"(?i)^401$|unauthori[sz]ed")
_LOGIN_PAGE = re.compile(r"(?i)/(log|sign)[-_]?in\b")
_READS_URL = re.compile(r"(?i)(url|path|pathname)$")
_TESTS_PREFIX = re.compile(r"(?i)^(starts_?with|hasprefix)$")
_DEEPEST = 3


class InlineChecks:
    def __init__(self, program: Program, path: str, known: Frameworks) -> None:
        self._program, self._path, self._known = program, path, known

    def of(self, line: int, end: int) -> list[Layer]:
        """Those of the function on some lines."""
        if not any(map(_MAY_CHECK.search, self._program.lines(self._path)[line - 1 : end])):
            return []
        function = shared_trees(self._program).definition(self._path, line, end)
        return list(self._in([function.body], (), ())) if function else []

    def _in(self, statements: list[ir.Node], only: tuple[str, ...], spares: tuple[str, ...]) -> Iterator[Layer]:
        for node in statements:
            if isinstance(node, ir.Branch):
                if (tested := self._tested(node.test)) is None:
                    if ir.final_exit(node.then) and not any(self._in([node.then], (), ())):
                        return
                    continue
                wanted, unwanted = tested
                inner = list(self._in([node.then], wanted or only, (*spares, *unwanted)))
                yield from inner
                yield from self._in([node.otherwise], unwanted or only, (*spares, *wanted))
                if ir.final_exit(node.then) and not inner:
                    only, spares = unwanted or only, (*spares, *wanted)
            elif type(node) in (ir.Group, ir.Try, ir.Arm, ir.ElseIfChain):
                yield from self._in(list(node.children()), only, spares)
            elif layer := self._check(node):
                yield layer._replace(only=only, spares=spares)

    def _check(self, statement: ir.Node) -> Layer | None:
        parts = list(ir.walk(statement))
        calls = [(ir.dotted(part.callee), part.line) for part in parts if isinstance(part, ir.Call)]
        for chain, line in calls:
            if guard_names.is_check(chain) or any(guard.checks for guard in self._known.guards.spelled(chain)):
                return Layer(chain, self._path, line)
        words = [part.text if isinstance(part, ir.Constant) else ir.literal(part) or last_name(part) for part in parts]
        is_sent_to_login = any(map(_LOGIN_PAGE.search, words)) and any("redirect" in word.lower() for word in words)
        if is_sent_to_login or any(map(_UNAUTHORISED.search, words)):
            return Layer(INLINE_CHECK, self._path, statement.line, presumed=("identity",))
        return None

    def _tested(self, test: ir.Node) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
        """The URLs that a test asks for, and those that it rules out. None if it reads the URL and names none."""
        parts = list(self._parts(test, 0, is_negated=False))
        words = [last_name(part) for part, _ in parts]
        rest = "*" if any(map(_TESTS_PREFIX.search, words)) else ""
        urls = [(text, is_negated) for part, is_negated in parts if (text := ir.literal(part)) and is_url(text)]
        if not urls and any(map(_READS_URL.search, words)):
            return None
        wanted = tuple(selector(text + rest) for text, is_negated in urls if not is_negated)
        return wanted, tuple(selector(text + rest) for text, is_negated in urls if is_negated)

    def _parts(self, node: ir.Node, depth: int, *, is_negated: bool) -> Iterator[tuple[ir.Node, bool]]:
        yield node, is_negated
        name = node.id if isinstance(node, ir.Name) else ""
        if depth < _DEEPEST and name in self._values:
            yield from self._parts(self._values[name], depth + 1, is_negated=is_negated)
        is_negated ^= isinstance(node, ir.Operation) and node.operator in ("not", "!=")
        for child in node.children():
            yield from self._parts(child, depth, is_negated=is_negated)

    @cached_property
    def _values(self) -> dict[str, ir.Node]:
        """What the file's variables are given. What has to be waited for is no URL and no test of one."""
        nodes = (node for node in ir.walk(shared_trees(self._program).root(self._path)) if isinstance(node, ir.Assign))
        plain = (node for node in nodes if not (isinstance(node.value, ir.Call) and node.value.is_awaited))
        return {node.target.id: node.value for node in plain if isinstance(node.target, ir.Name)}

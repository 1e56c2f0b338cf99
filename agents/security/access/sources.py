"""The few files that have to be parsed again, and the functions in them."""

from ....codebase.semantic.references import Reference
from ....codebase.syntax import ir
from ....codebase.syntax.facts import Symbol, Use
from ....codebase.syntax.reparsing import tree_of
from ...pattern.handlers import Handler, Handlers
from ...pattern.survey import Survey


class Sources:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.codebase, self.handlers = survey, survey.codebase, Handlers(survey)
        self._roots: dict[str, ir.Node] = {}
        self._definitions: dict[str, list[ir.Definition]] = {}

    def root(self, path: str) -> ir.Node:
        if path not in self._roots:
            self._roots[path] = tree_of(self.codebase, path).root
        return self._roots[path]

    def definition(self, path: str, first: int, last: int) -> ir.Definition | None:
        """The outermost function or class that ends on the last of some lines and begins within them."""
        if path not in self._definitions:
            self._definitions[path] = [each for each in ir.walk(self.root(path)) if isinstance(each, ir.Definition)]
        return next((each for each in self._definitions[path] if each.end == last and each.line >= first), None)

    def body(self, handler: Handler) -> ir.Definition | None:
        return self.definition(handler.site.path, handler.site.line, handler.end)

    def meant(self, path: str, name: str) -> tuple[str, Symbol] | None:
        """The repository's function or class that a chain names. A receiver may be named for its type or its file."""
        *owners, last = name.lower().split(".")
        named = [
            (file, symbol)
            for file, symbol in (self.survey.references.definitions(name.rpartition(".")[2]) if owners else ())
            if symbol.kind in ("function", "method") and last and owners[-1] == symbol.parent.lower()
        ]
        return named[0] if len(named) == 1 else self.handlers.meant(Reference(path, Use("call", name, 0, -1)))

    def text(self, path: str, symbol: Symbol) -> str:
        return "\n".join(self.codebase.lines(path)[symbol.line - 1 : symbol.end])

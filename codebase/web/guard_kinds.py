"""What a layer or a call checks. A pack's word comes first, then its name, and then its code."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..libraries.format import web
from ..program import Program
from ..syntax.lookup import lookup
from . import guard_names
from .direction import GuestBranch, asks_if_signed_in, guest_branches
from .frameworks import E, Frameworks, Table
from .guard_names import IDENTITY, RIGHTS
from .layers import Layer
from .meanings import resolved, rows_for
from .routes import MountedRoute
from .trees import shared_trees

REFUSAL = re.compile(r"(?i)\b40[13]\b|unauthori[sz]ed|forbidden|PermissionDenied|is_?authenticated")
PURPOSE_OF = {"identity": IDENTITY, "rights": RIGHTS}
# In a handler this may be the end of logging out. In a layer it is a refusal.
_DEMANDS_LOGIN = re.compile(r"""(?i)redirect\(["'`]/(log|sign)-?in\b|["'`][\w ]*not (authenticated|logged in)""")
_WORD = re.compile(r"\w+")


class GuardKinds:
    def __init__(self, program: Program, known: Frameworks) -> None:
        self._program, self._known = program, known
        self._purposes: dict[tuple[str, str], set[str]] = {}
        self._declared: dict[tuple[str, str], web.Guard | None] = {}
        self._public: dict[tuple[str, str], bool] = {}
        self._guest_branches: dict[str, dict[int, GuestBranch]] = {}

    def declared(self, layer: Layer) -> web.Guard | None:
        if (key := (layer.path, layer.name)) not in self._declared:
            self._declared[key] = next(self.entries(self._known.guards, layer), None)
        return self._declared[key]

    def purposes(self, layer: Layer) -> set[str]:
        entry = self.declared(layer)
        if layer.is_inverted or (entry and entry.unless in layer.switches):
            return set()
        if entry:
            return {PURPOSE_OF[check] for check in entry.checks}
        if (key := (layer.path, layer.name)) not in self._purposes:
            # Builders may be made from one another.
            self._purposes[key] = set()
            by_name = guard_names.purposes_in_front(layer.name)
            self._purposes[key] = by_name or ({IDENTITY} if self._refuses(layer) else set())
        presumed = layer.presumed if guard_names.may_guard(layer.name) else ()
        return self._purposes[key] | {PURPOSE_OF[check] for check in presumed}

    def is_public(self, layer: Layer) -> bool:
        """Whether it says that anyone may call."""
        if (key := (layer.path, layer.name)) not in self._public:
            is_named = guard_names.declares_open(layer.name) and self.declared(layer) is None
            self._public[key] = is_named or any(self.entries(self._known.public, layer))
        return self._public[key] or layer.is_inverted

    def entries(self, table: Table[E], layer: Layer) -> Iterator[E]:
        name = layer.name.partition(":")[0]
        yield from (row.entry for row in rows_for(table, resolved(self._program, layer.path, layer.line, name)))
        # A setting names it in a text.
        rows = (*table.qualified(name), *table.own([name])) if "." in name else ()
        yield from (row.entry for row in rows)
        yield from (row.entry for row in table.written(name) if row.is_own or not guard_names.has_other_aim(name))

    def guest_branches(self, path: str, first: int, last: int) -> list[GuestBranch]:
        """The branches on some lines that turn away those who are signed in."""
        uses = lookup(self._program, path).uses_in(first, last)
        if not (lines := [use.line for use in uses if asks_if_signed_in(use.name)]):
            return []
        if path not in self._guest_branches:
            found = guest_branches(shared_trees(self._program).root(path))
            self._guest_branches[path] = {branch.line: branch for branch in found}
        return [self._guest_branches[path][line] for line in lines if line in self._guest_branches[path]]

    def has_refusal(self, path: str, first: int, last: int) -> bool:
        """Whether some lines may turn a stranger away."""
        lines = enumerate(self._program.lines(path)[first - 1 : last], start=first)
        refusing = [number for number, text in lines if REFUSAL.search(text)]
        branches = self.guest_branches(path, first, last) if refusing else []
        return any(not any(branch.line <= number <= branch.end for branch in branches) for number in refusing)

    def _refuses(self, layer: Layer) -> bool:
        """Whether a layer, whatever its name, is code of the project's that turns callers away."""
        if not guard_names.may_guard(layer.name) or self.is_public(layer):
            return False
        definition = self._program.resolver.definition(layer.path, layer.line, layer.name)
        if definition is None or definition.symbol.kind in ("class", "field"):
            return False
        path, symbol = definition
        lines = self._program.lines(path)[symbol.line - 1 : symbol.end]
        if self.has_refusal(path, symbol.line, symbol.end) or any(map(_DEMANDS_LOGIN.search, lines)):
            return True
        code = lines if self._known.is_builder(symbol.name) else []
        builders = filter(self._known.is_builder, _WORD.findall("\n".join(code)))
        return any(self.purposes(Layer(builder, path, symbol.line)) for builder in builders)


def is_among(route: MountedRoute, addresses: tuple[str, ...]) -> bool:
    """Whether a pack lists a route. A `*` stands for any text, and a slash at the end makes no difference."""
    for method, _, pattern in (address.rpartition(" ") for address in addresses):
        if not method or route.method == method:
            glob = pattern.replace("[", "[[]").replace("?", "[?]")
            urls = ("/" + url.strip("/") for url in (route.pattern, route.default_pattern))
            if any(fnmatchcase(spelling, glob) for url in urls for spelling in (url, f"{url}/")):
                return True
    return False

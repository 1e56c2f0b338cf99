"""What stands in front of each handler, and what each checks for itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ....codebase.syntax import ir
from ....codebase.web.mounts import Layer
from ...core.results import Guard, GuardedRoute
from ...pattern.guards import IDENTITY, RIGHTS, Guards, guards_of, is_open
from ...pattern.handlers import Handler
from ...pattern.norms import Site
from ...pattern.spelling import words_of
from . import vocabulary as says
from .ownership import SCOPED, Conduct, Reader
from .sources import Sources
from .table import Entry, Table

# The way of a guard that runs before the handler does.
IN_FRONT = "in front"
_URL_PARAMETER = re.compile(r"(\w*)/?(?:<(?:\w+:)?|\(\?P<|[{:\[])(\w+)")
_REFUSAL = re.compile(r"(?i)\b40[13]\b|unauthori[sz]ed|forbidden|PermissionDenied|is_?authenticated")


class Guarding:
    def __init__(self, sources: Sources) -> None:
        self._sources, self.codebase, self.handlers = sources, sources.codebase, sources.handlers
        self._entries = list(Table(sources).entries())
        self.entries: defaultdict[Handler, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            if entry.handler:
                self.entries[entry.handler].append(entry)
        self._purposes: dict[tuple[str, str], set[str]] = {}
        self.conduct = {handler: self._conduct(handler) for handler in self.handlers.all}
        self._own = guards_of(self.handlers, self.handlers.all)
        for handler in self.handlers.all:
            bases = (each.name for each in self._decorations(handler))
            handler.changes |= any(map(says.EDITING_VIEW.search, bases))
        self.guards: Guards = {IDENTITY: {}, RIGHTS: {}}
        for handler in self.handlers.all:
            layers = [layer for entry in self.entries[handler] for layer in entry.layers]
            front = dict(self._in_front([*layers, *self._decorations(handler)]))
            identity = front.get(IDENTITY) or self._own[IDENTITY][handler]
            self.guards[IDENTITY][handler] = identity or next(iter(self.conduct[handler].refusals), None)
            self.guards[RIGHTS][handler] = front.get(RIGHTS) or self._own[RIGHTS][handler]

    def routes(self) -> Iterator[GuardedRoute]:
        for entry in self._entries:
            handler = entry.handler
            sites = [site for _, site in self._in_front([*entry.layers, *self._decorations(handler)])]
            if handler:
                conduct = self.conduct[handler]
                own = filter(None, (self._own[purpose][handler] for purpose in (IDENTITY, RIGHTS)))
                # A login page authenticates its caller, and is open to anyone.
                sites += [site for site in own if not (site.word.startswith("authenticate") and self.is_open(handler))]
                sites += conduct.refusals
                for given in conduct.ids.values():
                    sites += filter(None, (given.check, *given.gates.values()))
            # `@UseGuards(A)` says no more than `A`.
            sites = [site for site in sites if site.word != "UseGuards"] or sites
            first = {site[:2]: site for site in reversed(sites)}
            kept = dict.fromkeys(site for site in sites if site in first.values() or site.way == IN_FRONT)
            names = {
                f"{site.word} (scoped)" if site.way == SCOPED else site.word: self.codebase.evidence(*site[:2])
                for site in kept
            }
            yield GuardedRoute(
                method=entry.method,
                pattern=entry.pattern,
                handler=handler.name if handler and handler.symbol else entry.route.handler,
                evidence=self.codebase.evidence(entry.path, entry.route.line),
                guards=[Guard(name=name, evidence=evidence) for name, evidence in names.items()],
            )

    def is_open(self, handler: Handler) -> bool:
        is_by_url = any(says.WITHOUT_LOGIN.search(each.pattern) for each in self.entries[handler])
        return is_by_url or is_open(self.handlers, handler) or self.is_declared_open(handler)

    def is_declared_open(self, handler: Handler) -> bool:
        names = [each.name for each in self._decorations(handler)]
        names += [layer.name for entry in self.entries[handler] for layer in entry.layers]
        return any(says.OPEN.search(says.spoken(name)) for name in names)

    def is_hollow(self, handler: Handler) -> bool:
        """Whether it only redirects, or hands the request to another view, which is judged by itself."""
        calls = [each.use for each in self.handlers.own_uses(handler) if each.use.kind == "call"]
        inner = [use.last for use in calls if use.line > handler.site.line or not handler.symbol]
        is_plain = all(says.POINTS.search(name) or says.PREDICATE.search(says.spoken(name)) for name in inner)
        return "as_view" in inner or (is_plain and "redirect" in inner)

    def label(self, handler: Handler) -> str:
        return next((f"{each.method} {each.pattern}".strip() for each in self.entries[handler]), handler.name)

    def _conduct(self, handler: Handler) -> Conduct:
        found = (match for entry in self.entries[handler] for match in _URL_PARAMETER.findall(entry.pattern))
        reader = Reader(self._sources, handler.site.path, {name: says.kind_of(before) for before, name in found})
        if body := self._sources.body(handler):
            with suppress(RecursionError):
                return reader.read(body, is_event=not handler.routes and handler.symbol is None)
        return Conduct()

    def _decorations(self, handler: Handler | None) -> list[Layer]:
        """Its decorators and what they are given, and those of its class, with the class's bases and permissions."""
        if handler is None or handler.symbol is None:
            return []
        uses = [*self.handlers.own_uses(handler), *self.handlers.surrounding_uses(handler)]
        marked = {(path, use.line) for path, use in uses if use.kind == "decorator"}
        fields = [
            each
            for each in self.codebase.facts(handler.site.path).symbols
            if each.name == "permission_classes" and each.parent == handler.site.word
        ]
        marked |= {(handler.site.path, line) for each in fields for line in range(each.line, each.end + 1)}
        return [
            Layer(use.name, path, use.line)
            for path, use in uses
            if use.kind in ("decorator", "base") or ((path, use.line) in marked and self._is_given_guard(use.last))
        ] + (self._wrapped(handler) if any(each.use.name == "method_decorator" for each in uses) else [])

    def _wrapped(self, handler: Handler) -> list[Layer]:
        """The decorators that Django's `method_decorator` puts on a class or its methods."""
        body = self._sources.body(handler)
        definitions = [each for each in ir.walk(body) if isinstance(each, ir.Definition)] if body else []
        calls = [each for one in definitions for each in one.decorators if ir.dotted(each) == "method_decorator()"]
        given = [each.positional[0] for each in calls if isinstance(each, ir.Call) and each.positional]
        inner = [each for one in given for each in (one.items if isinstance(one, ir.Items) else [one])]
        return [Layer(ir.dotted(each).removesuffix("()"), handler.site.path, each.line) for each in inner]

    @staticmethod
    def _is_given_guard(name: str) -> bool:
        words = [each.lower() for each in words_of(name)]
        return bool(words) and (
            words[0] in ("is", "allow", "has") or words[-1] in ("guard", "permission", "permissions")
        )

    def _in_front(self, layers: list[Layer]) -> Iterator[tuple[str, Site]]:
        for name, path, line, *_ in layers:
            if (path, name) not in self._purposes:
                self._purposes[path, name] = says.purposes_in_front(name) or self._refuses(path, name)
            yield from ((purpose, Site(path, line, name, IN_FRONT)) for purpose in sorted(self._purposes[path, name]))

    def _refuses(self, path: str, name: str) -> set[str]:
        meant = self._sources.meant(path, name) if says.may_guard(name) else None
        is_function = meant is not None and meant[1].kind != "class"
        return {IDENTITY} if meant and is_function and _REFUSAL.search(self._sources.text(*meant)) else set()

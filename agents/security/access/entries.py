"""Entry points as the rules about rights see them: what each does, to which resource, and what it demands.

An *entry* is one function that clients call: a route's handler, one method of a view, or a procedure. Its *resource* is
its address without parameters and verbs, so `DELETE /users/<id>`, `POST /user/<id>/edit` and `users.create` share one.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ....codebase.files.evidence import Evidence
from ....codebase.files.roles import is_script
from ....codebase.files.words import parts, spoken
from ....codebase.syntax.lookup import grouped
from ....codebase.web import guard_names
from ....codebase.web.application import Application
from ....codebase.web.clearance import Clearance, Demand, Level
from ....codebase.web.handlers import CHANGES_DATA, READING_METHODS, Handler
from ....codebase.web.routes import MountedRoute
from ....config.wording import code
from ...core.findings import Rule
from ...core.identity import fingerprint_of
from ...core.results import Finding
from . import vocabulary as says

# `acts` where it is no mere reading, and neither its method nor its name says more.
Effect = Literal["reads", "creates", "changes", "acts"]

_VERBS: dict[Effect, str] = {
    "reads": "get list index show view read find search fetch retrieve detail details info export download count all",
    "creates": "create add store new insert upload import",
    "changes": "update edit delete del destroy remove set save patch put toggle rename move clear purge restore enable "
    "disable activate deactivate approve reject ban unban revoke merge upsert modify change cancel",
}
_EFFECTS: dict[str, Effect] = {verb: effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_PARAMETER = re.compile(r"\(\?P<.*?\)|<[^>]*>|\{[^}]*\}|\[[^\]]*\]|:\w+|\$[\w.]+")
_NOISE = re.compile(r"api|v\d+|ajax|service|action|mutation|query|resolver|post|by|id|bulk|batch|many|one")
# What users do for themselves, with no right to anything but reading.
_PERSONAL = re.compile(
    r"\b(me|my|own|self|current|profile|account|password|preferences?|favou?rites?|(un)?(star|like|watch|follow|pin)s?"
    r"|(un)?subscri\w+|votes?|seen|unread|progress|leave|notifications?|theme|locale|language|sessions?|cart|drafts?"
    r"|auth|tokens?)\b"
)


@dataclass(eq=False)
class Entry:
    application: Application
    # Of the routes that lead to its code, the most open.
    route: MountedRoute
    handler: Handler
    path: str
    line: int
    end: int
    methods: set[str]
    # Where one function tells HTTP methods apart, each is an entry: the method, and the line that asks for it.
    branch: tuple[str, int] = ("", 0)

    @property
    def clearance(self) -> Clearance:
        return self.application.clearances.of(self.route, self.branch[0])

    @property
    def least(self) -> Demand:
        return self.clearance.least

    @property
    def label(self) -> str:
        return f"{self.branch[0]} {self.route.pattern}" if self.branch[0] else self.route.label

    @cached_property
    def name(self) -> str:
        return self.route.route.action or self.handler.short_name if self.handler.symbol else ""

    @cached_property
    def words(self) -> list[str]:
        """Of its address and its name."""
        return parts(f"{self._address} {self.name}")

    @cached_property
    def resource(self) -> tuple[str, ...]:
        nouns = [word for word in parts(self._address) if _is_noun(word)]
        # In `/<project_id>/delete`, only the parameter names it.
        nouns = nouns or [word for word in parts(self.route.pattern) if _is_noun(word)]
        named = tuple(dict.fromkeys(re.sub(r"ies$", "y", noun).removesuffix("s") for noun in nouns))
        return named or (self.path,)

    @cached_property
    def prefixes(self) -> list[str]:
        """The parts of the site that it lies in, such as `/admin/` and `/admin/users/`."""
        steps = self.route.pattern.strip("/").split("/") if self.route.kind == "route" else []
        every = ("/".join(steps[:end]) for end in range(1, len(steps) + 1))
        return [f"/{one}/" for one in every if not all(map(_NOISE.fullmatch, parts(_PARAMETER.sub("", one))))]

    @cached_property
    def effect(self) -> Effect:
        if self.methods & {"PUT", "PATCH", "DELETE"}:
            return "changes"
        last = parts(self._address.rstrip("/$").rpartition("/")[2].rpartition(".")[2])
        named = [] if self.branch[0] else parts(re.sub(r"View(Set)?$", "", self.name))
        said: list[Effect] = [_EFFECTS[word] for word in (*last, *named) if word in _EFFECTS]
        if self.methods and self.methods <= READING_METHODS:
            return "changes" if said[:1] == ["changes"] and self.stores else "reads"
        if said:
            return said[0]
        if self.stores:
            return "changes" if self.handler.has_target else "creates"
        return "acts" if self.methods or self.route.kind != "route" else "reads"

    @cached_property
    def is_open(self) -> bool:
        """Whether it is meant for callers without a session."""
        guards, clearance, route = self.application.guards, self.clearance, self.route
        if guards.waiver(route) or guards.is_open(self.handler) or guard_names.is_open_by_design([route.pattern]):
            return self.least.level < Level.USER or bool(guards.waiver(route))
        return self.least.level < Level.USER and (clearance.verifies or clearance.is_behind_token)

    @cached_property
    def does_work(self) -> bool:
        """False for one that only answers, as with "method not allowed"."""
        handlers = self.application.handlers
        uses = handlers.uses_in(self.path, self.line, self.end)
        is_inherited = self.handler.symbol is not None and self.handler.symbol.kind == "class" and not self.route.action
        calls = [one for one in uses if one.use.kind == "call" and one.use.last not in ("redirect", "url")]
        is_query = any(says.LOOKS_UP.search(spoken(one.use.name)) and one.use.line > self.line for one in calls)
        return is_inherited or self.stores or is_query or any(map(handlers.definition, calls))

    @cached_property
    def is_personal(self) -> bool:
        return _PERSONAL.search(" ".join(self.words)) is not None

    def finding(
        self, rule: Rule, message: str, confidence: float, fix: str, line: int = 0, more: tuple[Evidence, ...] = ()
    ) -> Finding:
        """`message` follows the entry's address. It stands at the handler, unless a line of its file is given."""
        evidence, route = self.application.program.evidence, self.route
        place = evidence(self.path, line or self.branch[1] or self.line)
        trace = [evidence(route.path, route.route.handler_line or route.route.line), place, *more]
        finding = rule.found(place, "", f"{code(self.label)} {message}", confidence, trace, fix)
        # Where routes are files, every handler is called `GET` or `POST`.
        name = route.name or self.handler.name
        finding.fingerprint = fingerprint_of(rule.id, self.label if name.isupper() or self.branch[0] else name)
        return finding

    @cached_property
    def _address(self) -> str:
        return _PARAMETER.sub("", self.route.pattern)

    @cached_property
    def stores(self) -> bool:
        uses = self.application.handlers.uses_in(self.path, self.line, self.end)
        # The call that registers a handler in place may be named `delete` too.
        own = (use for _, use in uses if self.handler.symbol or use.line > self.line or self.line == self.end)
        return any(use.kind == "call" and CHANGES_DATA.match(use.last) for use in own)


def _is_noun(word: str) -> bool:
    return word not in _EFFECTS and not _NOISE.fullmatch(word)


def entries(application: Application) -> list[Entry]:
    served = [
        route
        for route in application.routes.entry_points
        if route.kind in ("route", "procedure") and route.handler and route.code
        if not any(map(is_script, (route.path, route.code[0]))) and application.routes.is_followed(route.handler)
    ]
    found: list[Entry] = []
    by_code = grouped(_without_catch_alls(served), lambda route: [(route.code, route.route.action, route.view)])
    for (span, _, _), routes in by_code.items():
        route = min(routes, key=lambda route: application.clearances.of(route).least.level)
        methods = {method for route in routes for method in route.method.split(", ") if method}
        if span is None or route.handler is None:
            continue
        told = application.clearances.reader.of(*span).methods if len(methods) != 1 else {}
        if len(told) > 1:
            found += [Entry(application, route, route.handler, *span, {one[0]}, one) for one in told.items()]
        else:
            found.append(Entry(application, route, route.handler, *span, methods))
    return found


def _without_catch_alls(routes: list[MountedRoute]) -> list[MountedRoute]:
    """A service that is not declared is taken to have all methods of its class, even those of the class's others."""
    services = grouped((one for one in routes if one.kind == "procedure"), lambda one: [one.pattern.rpartition("/")[0]])
    spans = {name: {route.code for route in own} for name, own in services.items() if name}
    wide = {name for name, own in spans.items() if any(other < own for other in spans.values())}
    return [one for one in routes if one.kind != "procedure" or one.pattern.rpartition("/")[0] not in wide]

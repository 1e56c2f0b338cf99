"""Records that a handler reaches by its caller's id, without the check that shows them to be the caller's."""

from collections.abc import Iterator

from ....codebase.files.families import family_of
from ....codebase.files.roles import is_script
from ....codebase.libraries.format.security import Records
from ....codebase.web.application import Application
from ....codebase.web.handlers import Handler
from ....codebase.web.models.ownership import Ownerships
from ....codebase.web.routes import MountedRoute
from ....config.wording import code, listed
from ...core.conventions import CodeSite
from ...core.findings import Rule
from ...core.identity import fingerprint_of
from ...core.results import Finding, Observation
from .records.accesses import Access, accesses
from .records.calls import TooMuchCode
from .records.entries import Trace, Tracer
from .records.grounds import LIKELY, Ground, Grounds

MISSING_OWNERSHIP_CHECK = Rule(
    "missing-ownership-check",
    "security",
    "high",
    639,
    "A record that is loaded by the caller's id without its siblings' ownership check",
    "Limit the lookup to the caller's records.",
)

_VERBS = {"reads": "loads", "changes": "changes", "refers": "links to"}


def _records_syntax(application: Application) -> Records:
    """What the packs of its language say together."""
    packs = application.program.packs.of(family_of(application.paths[0]))
    sections = [pack.security.records for pack in packs if pack.security.records.model_fields_set]
    values: dict[str, object] = {}
    for name, field in Records.model_fields.items():
        own = [getattr(section, name) for section in sections]
        values[name] = any(own) if field.annotation is bool else tuple(word for listed in own for word in listed)
    return Records.model_validate(values)


class Survey:
    """All accesses of one application, and the findings among them."""

    def __init__(self, application: Application) -> None:
        self.application, self.records = application, _records_syntax(application)
        self.ownerships = Ownerships(application.program, application.paths)
        tracer = Tracer(application, self.ownerships, self.records)
        self.views = tracer.views
        self.traces: list[Trace] = []
        # The handlers whose code is too deep or too long to be followed.
        self.unread: list[Handler] = []
        for handler, routes in _served(application).items():
            try:
                self.traces.append(tracer.trace(handler, routes))
            except (RecursionError, TooMuchCode):
                self.unread.append(handler)
        self.accesses = [access for trace in self.traces for access in accesses(trace, self.ownerships)]
        self._grounds = Grounds(application, self.ownerships, self.records, self.accesses)

    def beside(self, others: list[Finding]) -> list[Finding]:
        """Its findings, and of another rule's those about other handlers. Where both speak of one, the surer stays."""
        own, at = list(self.findings()), self.application.handlers.at
        surest: dict[Handler, Finding] = {}
        for finding in (*own, *others):
            for handler in at(finding.path, finding.line):
                if handler not in surest or surest[handler].confidence < min(finding.confidence, LIKELY):
                    surest[handler] = finding
        return [
            finding
            for finding in (*own, *others)
            if all(surest[handler].rule == finding.rule for handler in at(finding.path, finding.line))
        ]

    def gave_up(self) -> Iterator[Observation]:
        for handler in self.unread:
            place = self.application.program.evidence(handler.path, handler.line)
            text = (
                f"The records that the code at {code(place.place)} loads are not checked: it is too deep or too long."
            )
            yield Observation(text=text, evidence=[place])

    def findings(self) -> Iterator[Finding]:
        """At most one for each action of a handler."""
        best: dict[object, tuple[Access, Ground]] = {}
        for access in self.accesses:
            if not self._only_forwards(access) and (ground := self._grounds.of(access)):
                action = access.trace.handler, access.action
                if action not in best or best[action][1].confidence < ground.confidence:
                    best[action] = access, ground
        yield from (self._finding(access, ground) for access, ground in best.values())
        yield from self._open_fields()

    def _only_forwards(self, access: Access) -> bool:
        """Whether it leaves the request to another handler of its own name, which is judged by itself."""
        own = access.trace.handler
        others = (other.trace.handler for other in self.accesses if other.event.inner == access.event.inner)
        return access.site.word == own.short_name and any(
            other.short_name == own.short_name
            and other.path != own.path
            and other.end - other.line > own.end - own.line
            for other in others
        )

    def _open_fields(self) -> Iterator[Finding]:
        """One for each form or serialiser that lets its sender point at anyone's records."""
        views = [trace for trace in self.traces if not any(self._grounds.is_for_staff(route) for route in trace.routes)]
        forms = {trace.handler: self.views.relation_fields(trace.handler, trace.routes) for trace in views}
        checks = [field for fields in forms.values() for field in fields if field.check]
        reported: set[CodeSite] = set()
        for handler, fields in forms.items():
            examples = {field: self._grounds.of_field(field, fields, checks) for field in fields if not field.check}
            found = [(field, example) for field, example in examples.items() if example]
            if not found or found[0][0].site in reported:
                continue
            (first, example), evidence = found[0], self.application.program.evidence
            reported.add(first.site)
            names = listed([code(field.site.word) for field, _ in found])
            message = (
                f"{code(first.form)} takes the id of anyone's record in {names}, and {code(handler.name)} saves it "
            )
            message += "without checking whose that is."
            fix = f"Accept only the caller's records there, as {code(f'{example.path}:{example.line}')} does."
            steps = [(handler.path, handler.line), *(field.site[:2] for field, _ in found), example[:2]]
            finding = MISSING_OWNERSHIP_CHECK.found(
                evidence(*first.site[:2]), "", message, LIKELY, [evidence(*step) for step in steps], fix
            )
            finding.fingerprint = fingerprint_of(finding.rule, first.form)
            yield finding

    def _finding(self, access: Access, ground: Ground) -> Finding:
        evidence, trace, use = self.application.program.evidence, access.trace, access.use
        handler, label = trace.handler, _label(trace)
        kind = use.table if use.parent and use.how != "refers" and use.table else access.kind
        what = code(self.ownerships.name(kind) or kind)
        message = f"{code(label)} {_VERBS[access.how]} {what} by the caller's {code(use.name.replace(' ', '_'))} and "
        start = (trace.routes[0].path, trace.routes[0].route.line) if trace.routes else (handler.path, handler.line)
        steps = [start, access.site[:2], access.event.inner[:2], *([ground.example[:2]] if ground.example else [])]
        finding = MISSING_OWNERSHIP_CHECK.found(
            evidence(*access.site[:2]),
            access.site.word,
            message + ground.reason,
            ground.confidence,
            [evidence(*step) for step in steps],
            ground.fix,
        )
        # Where routes are files, every handler is called `GET` or `POST`.
        finding.fingerprint = fingerprint_of(finding.rule, label if handler.name.isupper() else handler.name)
        # A helper that finds the key in the request by itself is where all its callers are mended.
        inner, is_helpers = access.event.inner, use.key not in trace.url and " " in use.name.removesuffix(" id")
        finding.cause = f"{inner.path}:{inner.line}:{use.name if is_helpers else access.site.path}"
        return finding


def _label(trace: Trace) -> str:
    if not trace.routes:
        return trace.handler.name
    # A class answers with several methods.
    method = trace.routes[0].method if len({route.action for route in trace.routes}) == 1 else ""
    return f"{method} {trace.routes[0].pattern}".strip()


def _served(application: Application) -> dict[Handler, list[MountedRoute]]:
    """The handlers that clients call, each with its entry points."""
    served: dict[Handler, list[MountedRoute]] = {handler: [] for handler in application.handlers.comparable}
    for route in application.routes.entry_points:
        if route.handler and (route.handler in served or route.kind == "procedure"):
            served.setdefault(route.handler, []).append(route)
    is_followed = application.routes.is_followed
    return {
        handler: routes for handler, routes in served.items() if is_followed(handler) and not is_script(handler.path)
    }

"""The policy that the interpreter runs for Security."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from msgspec.structs import replace

from ...codebase.dataflow.bodies import never_returns
from ...codebase.dataflow.frames import Closure, Frame, Hit
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.linking import Surroundings
from ...codebase.dataflow.policy import CallSite, Policy
from ...codebase.dataflow.values import DOUBTED, PART, Checked, Key, Splice, Taint, Taints, Value, ruled_out
from ...codebase.syntax import ir
from ...codebase.syntax.routes import decorated_route
from ...codebase.syntax.strings import HOLE
from ...codebase.web.rendering import TemplateFiles
from . import arguments, library, origins, rules, value_tests
from .catalogue import UNSURE, Dialect, Store, UnsafeSetting
from .prefilter import Patterns
from .rules import Fault
from .templates import XssRenderer

_QUOTED = re.compile(r"(?i)(=|>|<|\(|,|\blike)\s*'%?$")
SQL_WORD = re.compile(r"(?i)\b(select|where|insert|update|delete|values|like|and|order by)\b|\w\s*(=|\()\s*'")
_WORDS = re.compile(r"['\"<]|\w\s")
# What comes before a value in an address fixes the host when it has reached the path, or is a base that is not known.
_PAST_THE_HOST = re.compile(rf"^(?:(?i:location): *)?(?:(\w+:)?//[^/?#]+[/?#]|/?[\w.-]+[/?#]|/\w|[?#]|/?{HOLE})")
PLACEHOLDER = re.compile(r"%s|\?|\$1\b|(?<![:\w]):[a-z]\w*")
SHOWS_HTML = re.compile(r"\.(__html|bypassSecurityTrustHtml)$")
_CLEANED = re.compile(r"(?i)saniti[sz]e|purif|escape|safe|clean|stringify")
_PRIVATE_ADDRESSES = re.compile(r"(?i)private_?(net|ip|addr|host)|is_?private|loopback")
NO_CSRF = re.compile(r"(^|\.)csrf[._]exempt$")
_USES_SESSION = re.compile(r"login_required|permission_required|^request\.user\b|^current_user\b")


@lru_cache(maxsize=50_000)
def _stores_and_settings(dialect: Dialect, target: str) -> tuple[list[Store], list[UnsafeSetting]]:
    fitting = _targets(dialect).fitting(target)
    return [store for store in dialect.stores if store.target in fitting], [
        setting for setting in dialect.settings if setting.target in fitting
    ]


@cache
def _targets(dialect: Dialect) -> Patterns:
    return Patterns(entry.target for entry in (*dialect.stores, *dialect.settings))


class InputPolicy(Policy):
    followed = frozenset({rules.INPUT, rules.REQUEST, rules.QUOTED})

    def __init__(
        self, dialect: Dialect, sources: Surroundings, templates: TemplateFiles, wanted: frozenset[str]
    ) -> None:
        self._dialect = dialect
        self.walker = Interpreter(self, sources, wanted)
        self.templates = XssRenderer(self.walker, templates)
        # The names of the functions that return tainted data of their own, and of those that never return.
        self.source_functions: set[str] = set()
        self.non_returning: set[str] = set()
        # By hazard: the file's first sanitiser, check or placeholder for it, and the line. A fix cites it.
        self.remedies: dict[str, tuple[str, int]] = {}

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        return origins.parameter(self._dialect, closure, parameter, value, frame)

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        return origins.obtained(self._dialect, value, frame.at(line))

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        return origins.part(self._dialect, self.walker.linker, owner, key, part, frame.at(line))

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        stores, settings = _stores_and_settings(self._dialect, target)
        name = target.rpartition(".")[2]
        for store in stores:
            self._report_flows(store.fault, [value], frame, line, name, store.confidence, store.fix)
            self._report_raw_html(target, value, frame, line)
        for setting in settings:
            if setting.is_unsafe(value):
                # A setting inside a branch is mostly an option that the user has turned on.
                self._report_unsafe(
                    setting.fault,
                    frame,
                    line,
                    name,
                    UNSURE if frame.conditions else 0.8,
                    setting.fix,
                    f"{name}: {_spelled(value)}",
                )
        if value.deep and target.startswith("this."):
            self.templates.exposed[name] = value
        return value

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        is_quoted = _QUOTED.search(before[-12:]) is not None
        if taint.kind == rules.PARAMETER:
            if not is_quoted or not SQL_WORD.search(before) or text.count("'") % 2:
                return None
            taint = replace(taint, kind=rules.QUOTED)
        safe = [PART]
        if _PAST_THE_HOST.match(before):
            safe += [rules.HOST, rules.REDIRECT]
        if is_quoted and "quoted sql" in taint.safe:
            safe.append(rules.SQL)
        taint = taint.without(safe)
        if taint.splice is None and _WORDS.search(before[-12:]):
            return replace(taint, splice=Splice(frame.at(line), frame.start)).through(frame.at(line))
        return taint

    def computed(self, taints: Taints) -> Taints:
        return tuple(taint for taint in taints if taint.kind == rules.RANDOM)

    def fixed(self, value: Value) -> Checked:
        return value_tests.fixed(value)

    def lacks(self, value: Value, text: str) -> Checked:
        return ruled_out(value, *value_tests.needing(text))

    def known(self, site: CallSite) -> Value | None:
        if (result := self.templates.called(site)) is not None:
            return result
        entry, frame, line = library.known(self._dialect, site), site.frame, site.node.line
        is_sink = False
        for sink in entry.sinks:
            values = sink.picks(site)
            is_sink |= bool(values) and sink.fault.kind == rules.INPUT
            # Addresses are best checked as the connection is made, apart from the text that names them.
            is_defended = sink.fault is rules.SSRF and site.taints and arguments.is_near(site, _PRIVATE_ADDRESSES)
            self._report_flows(
                sink.fault, values, frame, line, site.name, UNSURE if is_defended else sink.confidence, sink.fix
            )
            if values and sink.fault is rules.SQL_INJECTION:
                self._report_flows(rules.SQL_QUOTED_VALUE, values, frame, line, site.name, 0.6)
                if len(site.arguments) > 1 and (placeholder := PLACEHOLDER.search(values[0].text)):
                    self._note_remedy(rules.SQL, ":name" if placeholder[0].startswith(":") else placeholder[0], site)
            self._report_raw_html(site.written, site.argument(0), frame, line)
        for call in entry.unsafe:
            if confidence := call.confidence(site):
                confidence = UNSURE if frame.conditions and call.fault is rules.TLS_CHECK_OFF else confidence
                first = site.argument(0).constant
                shown = f"{site.written}({first!r})" if isinstance(first, str) and len(first) < 30 else site.written
                self._report_unsafe(call.fault, frame, line, site.name, confidence, call.fix, shown)
        for render in entry.renders:
            is_sink |= self.templates.render_call(site, render.position)
        hazards = (*entry.sanitises, *entry.checks)
        # A call that clears many hazards at once, such as a URL's encoder, is a poor example for any one of them.
        if len(set(hazards)) < 3:
            for hazard in hazards:
                self._note_remedy(hazard, site.written, site)
        return Value() if is_sink and entry.role != "carriers" else library.result(self._dialect, site, self.walker)

    def unknown(self, site: CallSite) -> Value:
        return library.unknown(site)

    def constructed(self, site: CallSite, instance: Value) -> Value:
        for sink in library.known(self._dialect, site).sinks:
            self._report_flows(
                sink.fault, sink.picks(site), site.frame, site.node.line, site.name, sink.confidence, sink.fix
            )
        return instance.mapped(lambda taint: taint.without([PART]) if taint.kind == rules.INPUT else None)

    def followed_call(self, site: CallSite, result: Value) -> Value:
        return library.as_named(self._dialect, site, result)

    def finished(self, closure: Closure, frame: Frame) -> None:
        function = closure.node
        if function.name and never_returns(function, frame.returns):
            self.non_returning.add(function.name)
        if any(_CLEANED.search(outcome.value.chain) for outcome in frame.returns):
            self.templates.sanitised.add(function.name)
        for value in (outcome.value for outcome in frame.returns if outcome.value.deep):
            line = next((taint.steps[-1].line for taint in value.deep if taint.steps), function.line)
            self.templates.exposed[function.name] = value
            if function.name and self._is_source(function, value):
                self.source_functions.add(function.name)
            for store in _stores_and_settings(self._dialect, function.name)[0]:
                self._report_flows(store.fault, [value], frame, line, function.name, store.confidence, store.fix)
            if self._answers_with_html(function, frame):
                self._report_flows(rules.XSS, arguments.as_page(value), frame, line, "", 1.0)
        for decorator in (decorator for decorator in function.decorators if NO_CSRF.search(ir.dotted(decorator))):
            names = (ir.dotted(node) for node in ir.walk(function) if isinstance(node, ir.Name | ir.Member))
            if any(map(_USES_SESSION.search, names)):
                self._report_unsafe(rules.NO_CSRF_CHECK, frame, decorator.line, ir.dotted(decorator), 0.7)

    def _report_flows(
        self, fault: Fault, values: Sequence[Value], frame: Frame, line: int, called: str, weight: float, fix: str = ""
    ) -> None:
        for taint in (taint for value in values for taint in value.deep):
            if taint.kind == fault.kind and fault.hazard not in taint.safe:
                frame.hits.append(
                    Hit(fault.rule.id, fault.hazard, frame.at(line), frame.start, called, taint, weight, fix)
                )

    def _report_unsafe(
        self, fault: Fault, frame: Frame, line: int, called: str, confidence: float, fix: str = "", shown: str = ""
    ) -> None:
        frame.hits.append(Hit(fault.rule.id, "", frame.at(line), frame.start, called, None, confidence, fix, shown))

    def _report_raw_html(self, target: str, value: Value, frame: Frame, line: int) -> None:
        is_traced = any(taint.kind == rules.INPUT and DOUBTED not in taint.safe for taint in value.deep)
        if SHOWS_HTML.search(target) and value.constant is ... and not is_traced and not _CLEANED.search(value.chain):
            self._report_unsafe(rules.RAW_HTML, frame, line, target.rpartition(".")[2], UNSURE)

    def _note_remedy(self, hazard: str, remedy: str, site: CallSite) -> None:
        if site.frame.depth == 0:
            self.remedies.setdefault(hazard, (remedy, site.node.line))

    def _is_source(self, function: ir.Function, value: Value) -> bool:
        """Whether a function returns tainted data that it fetched itself, rather than took from a parameter."""
        if decorated_route(function):
            return False
        has_request = any(origins.is_request(self._dialect, parameter) for parameter in function.parameters)
        fresh = (taint for taint in value.deep if ":" not in taint.place[0] and DOUBTED not in taint.safe)
        return any(taint.kind == rules.RANDOM or (taint.kind == rules.INPUT and not has_request) for taint in fresh)

    def _answers_with_html(self, function: ir.Function, frame: Frame) -> bool:
        """Flask sends a returned string as a page. FastAPI does when it is told to."""
        if not self._dialect.url_parameters or decorated_route(function) is None:
            return False
        calls = [decorator for decorator in function.decorators if isinstance(decorator, ir.Call)]
        if any("HTML" in ir.dotted(call.option("response_class") or call) for call in calls):
            return True
        chains = (value.chain for scope in frame.scopes() for value in scope.state.values.values())
        is_flask = any(ir.dotted(call.callee).endswith(".route") for call in calls)
        return is_flask or any(chain.startswith(("flask", "quart")) for chain in chains)


def _spelled(value: Value) -> str:
    if value.constant is ...:
        return value.chain.rpartition(".")[2] if not value.shape else "[…]"
    return str(value.constant).lower()

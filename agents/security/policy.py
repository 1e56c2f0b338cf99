"""The policy that the interpreter runs for Security."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ...codebase.dataflow.bodies import never_returns
from ...codebase.dataflow.cross_file import Alone, View
from ...codebase.dataflow.frames import Closure, Frame, Hit
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.naming import Naming
from ...codebase.dataflow.policy import CallSite, Policy
from ...codebase.dataflow.values import (
    DOUBTED,
    PART,
    UNKNOWN,
    Checked,
    Key,
    Proofs,
    Splice,
    Taint,
    Taints,
    Value,
    ruled_out,
)
from ...codebase.libraries.format.security import Setting, Sink, Store, UnsafeCall
from ...codebase.syntax import ir
from ...codebase.syntax.strings import HOLE
from ...codebase.web.signatures import decorated_route
from . import arguments, conditions, library, origins, rules, unsafe, value_tests
from .callees import Callees
from .helpers import Helpers
from .hidden_calls import HiddenCalls
from .knowledge import Knowledge, hazards
from .origins import Filled
from .rules import FAULTS, UNSURE, Fault
from .schemas import Schemas
from .stored.vocabulary import vocabulary
from .stored.writes import Writes
from .templates import XssRenderer

_QUOTED = re.compile(r"(?i)(=|>|<|\(|,|\blike)\s*'%?$")
SQL_WORD = re.compile(r"(?i)\b(select|where|insert|update|delete|values|like|and|order by)\b|\w\s*(=|\()\s*'")
_WORDS = re.compile(r"['\"<]|\w\s")
_IN_ATTRIBUTE = re.compile(r"""=\s*("[^"<>]*|'[^'<>]*)$""")
# What comes before a value in an address fixes the host when it has reached the path, or is a base that is not known.
_PAST_THE_HOST = re.compile(
    rf"^(?:(?i:location): *)?(?:(\w+:)?//[^/?#]+[/?#]|/?[\w.-]+[/?#]|/[\w?#]|[?#]|/?{HOLE}(?!:?//$))"
)
PLACEHOLDER = re.compile(r"%s|\?|\$1\b|(?<![:\w]):[a-z]\w*")
_CLEANED = re.compile(r"(?i)saniti[sz]e|purif|escape|safe|clean|stringify")
# The rule of a hit where input is set as a cookie, and the subject of one where it is in a sentence with no markup.
COOKIE, MESSAGE = "cookie", "message"


class InputPolicy(Policy):
    followed = frozenset({rules.INPUT, rules.REQUEST, rules.QUOTED})
    follows_closures = True

    def __init__(
        self, known: Knowledge, view: View | Alone, wanted: frozenset[str], filled: Mapping[str, Sequence[Filled]]
    ) -> None:
        self._known, self._view = known, view
        self._filled = {(path, entry.line, entry.name): entry for path, own in filled.items() for entry in own}
        self._entry_points = {(path, line) for path, line, _ in self._filled}
        self.walker = Interpreter(self, view, wanted)
        self.templates = XssRenderer(self.walker, view, known)
        self._writes = Writes(vocabulary(known.packs, known.family))
        self._naming = Naming(known.packs, known.family, view)
        self._callees = Callees(known, self._naming, self.walker)
        self._helpers, self._schemas = Helpers(), Schemas(known, self.walker)
        self._hidden = HiddenCalls(known, self.walker)
        # The names of the functions that return tainted data of their own, and of those that never return.
        self.source_functions: set[str] = set()
        self.non_returning: set[str] = set()
        # By hazard: the file's first sanitiser, check or placeholder for it, and the line. A fix cites it.
        self.remedies: dict[str, tuple[str, int]] = {}

    def parameter(self, closure: Closure, parameter: ir.Parameter, value: Value, frame: Frame) -> Value:
        if entry := self._filled.get((frame.path, closure.node.line, parameter.name)):
            sent = origins.filled(self._known, entry, parameter, value, frame.at(parameter.line))
            if self._known.is_a("event", closure.given_to):
                return sent.mapped(lambda taint: taint.without([origins.FROM_EVENT]))
            return self._schemas.procedure_input(closure.node, parameter, sent, frame)
        if (frame.path, closure.node.line) in self._entry_points and self._known.is_a("context", parameter.name):
            return value
        given = origins.parameter(self._known, self._naming, closure, parameter, value, frame)
        if value.code and origins.holds_request(given):
            self._schemas.check_request(value, given, frame, parameter.line)
        elif self._known.is_a("form_data", parameter.name):
            return self._schemas.form_data(given, frame, parameter.line)
        return given

    def obtained(self, value: Value, frame: Frame, line: int) -> Value:
        if self._known.is_a("form_data", value.chain):
            return self._schemas.form_data(value, frame, line)
        return origins.obtained(self._known, self._naming, value, frame.at(line), frame.function)

    def part(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        return origins.part(self._known, self.walker.linker, owner, key, part, frame.at(line))

    def read(self, owner: Value, key: Key, part: Value, frame: Frame, line: int) -> Value:
        return self._hidden.property_of(owner, part, frame, line) if owner.deep else part

    def stored(self, target: str, value: Value, frame: Frame, line: int) -> Value:
        self._writes.assigned(target, value, frame, line)
        for entry in self._known.targets(target):
            if isinstance(entry, Store):
                self._report_store(entry, target, value, frame, line)
                self._report_raw_html(target, value, frame, line)
            else:
                self._report_setting(entry, target, value, frame, line)
        if value.deep and target.startswith("this."):
            self.templates.exposed[target.rpartition(".")[2]] = value
        return value

    def placed(self, taint: Taint, before: str, text: str, frame: Frame, line: int) -> Taint | None:
        if taint.kind == rules.PARAMETER:
            if not _QUOTED.search(before[-12:]) or not SQL_WORD.search(before) or text.count("'") % 2:
                return None
            taint = replace(taint, kind=rules.QUOTED)
        safe = [PART]
        if _PAST_THE_HOST.match(before):
            safe += [rules.HOST, rules.REDIRECT]
        elif before == "/":
            safe.append(rules.HOST)
        if rules.ONE_NAME in taint.safe and before[-1:] not in ("", "/"):
            safe.append(rules.PATH)
        if rules.QUOTED_SQL in taint.safe and (before.count("'") % 2 or before.count('"') % 2):
            safe.append(rules.SQL)
        if rules.HTML_TEXT in taint.safe and _IN_ATTRIBUTE.search(before):
            taint = replace(taint, safe=taint.safe - {rules.HTML_TEXT})
        taint = taint.without(safe)
        if taint.splice is None and _WORDS.search(before[-12:]):
            return replace(taint, splice=Splice(frame.at(line), frame.start)).through(frame.at(line))
        return taint

    def computed(self, taints: Taints) -> Taints:
        return tuple(taint for taint in taints if taint.kind == rules.RANDOM)

    def fixed(self, value: Value) -> Checked:
        return value_tests.fixed(self._known, value)

    def lacks(self, value: Value, text: str) -> Checked:
        return ruled_out(value, *value_tests.needing(text))

    def operated(self, node: ir.Operation, operands: list[Value], result: Value, frame: Frame) -> Value:
        if node.operator in ("in", "not in") and (inside := value_tests.among_folders(self._known, *operands)):
            return Value(proofs=Proofs(inside) if node.operator == "in" else Proofs(if_false=inside))
        if node.operator in ("==", "!=") and (same := value_tests.same_host(self._known, operands)):
            return Value(proofs=Proofs(same) if node.operator == "==" else Proofs(if_false=same))
        return result

    def calling(self, site: CallSite) -> None:
        self._writes.called(site)
        self._schemas.calling(site)

    def follows(self, site: CallSite) -> bool | None:
        """What a team says of its own function counts, and not the function's body."""
        return False if self._callees.is_declared(site) else None

    def known(self, site: CallSite) -> Value | None:
        if (result := self.templates.called(site)) is not None:
            return result
        callee, is_sink = self._callees.of(site), False
        if (result := self._schemas.result(callee, site)) is not None:
            return result
        if site.taints and "queues" in callee.effects and self._hidden.run_job(site):
            return UNKNOWN
        if site.taints and "sets_cookie" in callee.effects:
            self._note_cookie(site)
        for sink in callee.sinks:
            is_sink |= self._report_sink(sink, site) and FAULTS[sink.rule].kind == rules.INPUT
        for call in callee.unsafe:
            self._report_call(call, site)
        for render in callee.renders:
            is_sink |= self.templates.render_call(site, render)
        cleared = (*callee.sanitises, *(hazard for check in callee.checks for hazard in hazards(check.clears)))
        # A call that clears many hazards at once, such as a URL's encoder, is a poor example for any one of them.
        if len(set(cleared)) < 3:
            for hazard in cleared:
                self._note_remedy(hazard, site.written, site)
        if is_sink and not callee.sources and callee.effects.isdisjoint(("passes", "opens_archive")):
            return Value()
        return library.result(self._known, callee, site, self.walker)

    def unknown(self, site: CallSite) -> Value:
        if not site.taints and not site.receiver.taints:
            return UNKNOWN
        return self._hidden.scope(site) or library.unknown(self._known, self._callees.shown(site), site)

    def constructed(self, site: CallSite, instance: Value) -> Value:
        for sink in self._callees.shown(site).sinks:
            self._report_sink(sink, site)
        return instance.mapped(lambda taint: taint.without([PART]) if taint.kind == rules.INPUT else None)

    def followed_call(self, site: CallSite, result: Value) -> Value:
        return self._helpers.result(self._callees.shown(site), site, result) if site.taints or result.deep else result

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
            for store in (entry for entry in self._known.targets(function.name) if isinstance(entry, Store)):
                self._report_store(store, function.name, value, frame, line)
            if self._answers_with_html(function, frame):
                self._report_flows(rules.XSS, arguments.as_page(value), frame, line, "", 1.0)
        for decorator in (one for one in function.decorators if self._known.is_a("csrf_exempt", ir.dotted(one))):
            names = (ir.dotted(node) for node in ir.walk(function) if isinstance(node, ir.Name | ir.Member))
            if any(self._known.is_a("session_user", name) for name in names):
                self._report_unsafe(rules.NO_CSRF_CHECK, frame, decorator.line, ir.dotted(decorator), 0.7)

    def _report_sink(self, sink: Sink, site: CallSite) -> bool:
        """Return whether the call is that sink."""
        if not conditions.applies(sink, site, self._naming):
            return False
        fault, frame, line = FAULTS[sink.rule], site.frame, site.node.line
        values = arguments.dangerous(self._known, sink, site)
        self._report_flows(fault, values, frame, line, site.name, sink.confidence, sink.fix)
        if values and fault is rules.SQL_INJECTION:
            self._report_flows(rules.SQL_QUOTED_VALUE, values, frame, line, site.name, 0.6)
            if len(site.arguments) > 1 and (placeholder := PLACEHOLDER.search(values[0].text)):
                self._note_remedy(rules.SQL, ":name" if placeholder[0].startswith(":") else placeholder[0], site)
        if fault is rules.XSS:
            self._report_raw_html(site.written, site.argument(0), frame, line)
        return bool(values)

    def _report_call(self, call: UnsafeCall, site: CallSite) -> None:
        if conditions.applies(call, site, self._naming) and (confidence := unsafe.confidence(call, site)):
            first = site.argument(0).constant
            shown = f"{site.written}({first!r})" if isinstance(first, str) and len(first) < 30 else site.written
            self._report_unsafe(FAULTS[call.rule], site.frame, site.node.line, site.name, confidence, call.fix, shown)

    def _report_store(self, store: Store, target: str, value: Value, frame: Frame, line: int) -> None:
        if arguments.looks_like(store.looks_like, value):
            name = target.rpartition(".")[2]
            self._report_flows(FAULTS[store.rule], [value], frame, line, name, store.confidence, store.fix)

    def _report_setting(self, setting: Setting, target: str, value: Value, frame: Frame, line: int) -> None:
        if not conditions.meets(setting, value, self._naming) or conditions.is_named(
            setting.lacks, value, self._naming
        ):
            return
        if not setting.needs or unsafe.is_set(self._view.root(frame.path), setting.needs):
            # A setting inside a branch is mostly an option that the user has turned on.
            name, confidence = (
                target.rpartition(".")[2],
                UNSURE if frame.conditions else unsafe.SURE * setting.confidence,
            )
            shown = f"{name}: {_spelled(value)}"
            self._report_unsafe(FAULTS[setting.rule], frame, line, name, confidence, setting.fix, shown)

    def _report_flows(
        self, fault: Fault, values: Sequence[Value], frame: Frame, line: int, called: str, weight: float, fix: str = ""
    ) -> None:
        for value in values:
            is_message = fault is rules.XSS and " " in value.text and not arguments.looks_like("markup", value)
            hit = Hit(fault.rule.id, fault.hazard, frame.at(line), frame.start, called, None, weight, fix)
            hit = hit._replace(subject=MESSAGE) if is_message else hit
            frame.hits += (hit._replace(taint=taint) for taint in value.deep if fault.is_caused_by(taint))

    def _note_cookie(self, site: CallSite) -> None:
        name = site.option("key", "name", "Name") or site.argument(0)
        value, frame = site.option("value", "Value") or site.argument(1), site.frame
        for fault in (rules.OPEN_REDIRECT, rules.XSS):
            hit = Hit(COOKIE, fault.hazard, frame.at(site.node.line), frame.start, name.text or f"[{name.chain}]", None)
            frame.hits += (
                hit._replace(taint=one, subject=fault.hazard) for one in value.deep if fault.is_caused_by(one)
            )

    def _report_unsafe(
        self, fault: Fault, frame: Frame, line: int, called: str, confidence: float, fix: str = "", shown: str = ""
    ) -> None:
        frame.hits.append(Hit(fault.rule.id, "", frame.at(line), frame.start, called, None, confidence, fix, shown))

    def _report_raw_html(self, target: str, value: Value, frame: Frame, line: int) -> None:
        is_traced = any(taint.kind == rules.INPUT and DOUBTED not in taint.safe for taint in value.deep)
        is_unknown = value.constant is ... and not is_traced and not _CLEANED.search(value.chain)
        if is_unknown and self._known.is_a("raw_html", target):
            self._report_unsafe(rules.RAW_HTML, frame, line, target.rpartition(".")[2], UNSURE)

    def _note_remedy(self, hazard: str, remedy: str, site: CallSite) -> None:
        if site.frame.depth == 0:
            self.remedies.setdefault(hazard, (remedy, site.node.line))

    def _is_source(self, function: ir.Function, value: Value) -> bool:
        """Whether a function returns tainted data that it fetched itself, rather than took from a parameter."""
        if decorated_route(function, self._known.web):
            return False
        has_request = any(origins.is_request(self._known, parameter) for parameter in function.parameters)
        fresh = (taint for taint in value.deep if ":" not in taint.place[0] and DOUBTED not in taint.safe)
        return any(taint.kind == rules.RANDOM or (taint.kind == rules.INPUT and not has_request) for taint in fresh)

    def _answers_with_html(self, function: ir.Function, frame: Frame) -> bool:
        """Some frameworks send a returned string as a page, and others do when they are told to."""
        if not self._known.url_parameters or decorated_route(function, self._known.web) is None:
            return False
        nodes = (node for decorator in function.decorators for node in ir.walk(decorator))
        names = [ir.dotted(node) for node in nodes if isinstance(node, ir.Name | ir.Member)]
        names += (value.chain.partition(".")[0] for scope in frame.scopes() for value in scope.state.values.values())
        return any(self._known.is_a("html_route", name) for name in names)


def _spelled(value: Value) -> str:
    if value.constant is ...:
        return value.chain.rpartition(".")[2] if not value.shape else "[…]"
    return str(value.constant).lower()

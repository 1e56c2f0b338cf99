"""Stored fields in a template: in raw output, at the start of a link, and given to the repository's own filters."""

import re
from collections.abc import Iterator, Mapping

from ....codebase.dataflow.cross_file import View
from ....codebase.dataflow.frames import Closure, Frame, Hit
from ....codebase.dataflow.interpreter import Interpreter
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import DOUBTED, UNKNOWN, Step, Value
from ....codebase.syntax import ir
from ....codebase.syntax.strings import HOLE
from ....codebase.syntax.templates.intrinsics import FILTER, LINK, PRINT_RAW
from ....codebase.web.rendering import Context
from .. import rules
from ..knowledge import Knowledge
from ..templates import XssRenderer
from .helpers import Helper
from .marks import IN_LINK, field_taint, is_probe, probe
from .vocabulary import vocabulary
from .writes import FLASH

# In `Taint.safe`: a filter has declared its result to be markup, so the template does not escape it.
_TRUSTED = "trusted"
_CLEANS = re.compile(r"(?i)escape|saniti[sz]e|purif|clean")
_NAMED_FOR_A_LINK = re.compile(r"(?i)(url|uri|link|href|website|homepage|site|web)$")


def is_named_for_a_link(field: str) -> bool:
    return _NAMED_FOR_A_LINK.search(field) is not None


class StoredRenderer(XssRenderer):
    def __init__(self, interpreter: Interpreter, files: View, known: Knowledge, helpers: Mapping[str, Helper]) -> None:
        super().__init__(interpreter, files, known)
        self._view, self._helpers, self._words = files, helpers, vocabulary(known.packs, known.family)
        # The flash messages that are printed escaped as well, which shows that a flag chooses the way.
        self.escaped: set[str] = set()

    def alone(self, path: str) -> Iterator[Hit]:
        """Walk a template without its view. Each of its variables bears a probe, or holds flash messages."""
        context, frame = dict[str, Value](), Frame(path)
        nodes = ir.everything(self.template(path).root)
        called = {id(node.callee) for node in nodes if type(node) is ir.Call}
        for name in (node for node in nodes if type(node) is ir.Name and id(node) not in called):
            is_flashed = self._words.is_a("flashed", name.id)
            taint = field_taint(FLASH, "", Step(path, name.line)) if is_flashed else probe(path, name.id)
            context[name.id] = Value(name.id, (taint,))
        self.interpreter.bounded(frame, 1, lambda: self.walk(path, context, frame))
        yield from frame.hits

    def markup(self, module: Frame) -> Iterator[Hit]:
        """Walk the markup of a component, whose script has been walked."""
        context = {name: value.loosened() for name, value in (module.state.values | self.exposed).items()}
        frame = Frame(module.path)
        self.interpreter.bounded(frame, 1, lambda: self.walk(module.path, context, frame))
        yield from frame.hits

    def called(self, site: CallSite) -> Value | None:
        if not self.is_in_template(site.frame) or site.method:
            return super().called(site)
        if site.name in self._helpers:
            return self.extension(site.name, site.arguments, site)
        # A component's method reads the fields by itself, whatever it is given.
        return site.receiver if site.name in self.exposed and not _CLEANS.search(site.name) else super().called(site)

    def is_worth_walking(self, path: str, context: Context) -> bool:
        """What it reads by itself is found when it is walked alone."""
        given = [name for name, value in context.items() if not all(map(is_probe, value.deep))]
        return any(name in self.names_used(path) for name in given)

    def printed(self, site: CallSite, *, is_raw: bool) -> None:
        at, value = site.frame.at(site.node.line), site.argument(0)
        is_cleaned = any(_CLEANS.search(ir.dotted(argument)) for argument in site.node.positional)
        for taint in site.taints:
            if (is_raw or _TRUSTED in taint.safe) and rules.XSS.is_caused_by(taint) and not is_cleaned:
                site.frame.hits.append(Hit(rules.XSS.rule.id, rules.HTML, at, -1, PRINT_RAW, taint))
            elif LINK in site.keywords and value.text[:1] in ("", HOLE) and rules.REDIRECT not in taint.safe:
                if is_named_for_a_link(taint.origin) and not is_cleaned:
                    linked = taint.without([IN_LINK])
                    site.frame.hits.append(Hit(rules.XSS.rule.id, rules.REDIRECT, at, -1, PRINT_RAW, linked))
            elif not is_raw and taint.origin.startswith(FLASH):
                self.escaped.add(taint.origin)

    def extension(self, name: str, arguments: list[Value], site: CallSite) -> Value:
        if not any(value.deep for value in arguments) and name not in self._helpers:
            return UNKNOWN
        if self._words.is_a("escapes", name) and f"{FILTER}safe" not in site.written:
            return UNKNOWN
        if (helper := self._helpers.get(name)) is None or _CLEANS.search(name):
            return UNKNOWN if _CLEANS.search(name) else super().extension(name, arguments, site)
        if (closure := self._closure(helper)) is None:
            return super().extension(name, arguments, site).mapped(lambda taint: taint.without([DOUBTED]))
        result = self.interpreter.calls.invoke(closure, None, arguments, site.frame, site.node.line)
        return result.mapped(lambda taint: taint.without([_TRUSTED])) if helper.is_raw else result

    def _closure(self, helper: Helper) -> Closure | None:
        module = self.interpreter.linker.module(helper.path)
        if helper.function and (named := [own for own in module.pending if own.node.name == helper.function]):
            return named[0]
        # It lies in another function, so any edit to its file may change it.
        self._view.text(helper.path)
        functions = (node for node in ir.walk(self._view.root(helper.path)) if type(node) is ir.Function)
        wanted = (own for own in functions if (own.name, 0 if own.name else own.line) == (helper.function, helper.line))
        return next((Closure(function, module) for function in wanted), None)

"""Input that a template prints without escaping it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ...codebase.dataflow.frames import Frame, Hit
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import DOUBTED, UNKNOWN, Key, Value, joined
from ...codebase.libraries.format.security import Render
from ...codebase.syntax import ir
from ...codebase.syntax.templates.intrinsics import PRINT_RAW
from ...codebase.web.rendering import Context, Renderer, TemplateFiles, context_of
from . import rules
from .conditions import given
from .knowledge import Knowledge
from .rules import UNSURE

# A function, a filter or a variable with such a name is taken to hold no markup of a caller's.
_SANITISED = re.compile(r"(?i)escape|saniti[sz]e|purif")
_FIX = "Let the template escape it, or sanitise it first."


class XssRenderer(Renderer):
    def __init__(self, interpreter: Interpreter, files: TemplateFiles, known: Knowledge) -> None:
        super().__init__(interpreter, files)
        self._known = known
        # What a component's script offers to its markup: the marked fields, and what its functions return.
        self.exposed: dict[str, Value] = {}
        # The script's functions that return sanitised text.
        self.sanitised: set[str] = set()

    def render_call(self, site: CallSite, render: Render) -> bool:
        """Render the template that a call names. Return whether it names one."""
        name = next(iter(given(site, render.template)), None)
        if name is None or not isinstance(name.constant, str):
            return False
        self.render(name.constant, context_of(site), site.frame, site.node.line)
        return True

    def component(self, module: Frame, raw_attribute: str) -> Iterator[Hit]:
        """Walk the markup of a component, which sees the names of its script."""
        if raw_attribute not in self._files.text(module.path):
            return
        this = Value("this", fields=dict[Key, Value](self.exposed.items()))
        # The script may change any variable before the markup is drawn.
        context = {name: value.loosened() for name, value in (module.state.values | self.exposed).items()}
        markup = Frame(module.path)
        self.interpreter.bounded(markup, 1, lambda: self._draw(context | {"this": this}, markup))
        yield from markup.hits
        traced = {hit.at for hit in markup.hits}
        for node in ir.walk(self.template(module.path).root):
            is_raw = isinstance(node, ir.Call) and ir.dotted(node.callee) == PRINT_RAW
            if is_raw and module.at(node.line) not in traced and not self._mentions_sanitiser(node):
                yield Hit(rules.RAW_HTML.rule.id, "", module.at(node.line), 0, raw_attribute, None, UNSURE)

    def called(self, site: CallSite) -> Value | None:
        """The result of a call in a template, or None where it is as in any other code."""
        if (result := self.intrinsic(site)) is not None or not self.is_in_template(site.frame):
            return result
        if self._escapes(site.written):
            return UNKNOWN
        if not site.method and site.name in self.exposed:
            # It is known what the component's method may return, but not whether it does for these arguments.
            return site.receiver.mapped(lambda taint: taint.without([DOUBTED]))
        return None

    def is_worth_walking(self, path: str, context: Context) -> bool:
        """A template may be given input, or read the request by itself."""
        names = self.names_used(path)
        if PRINT_RAW not in names:
            return False
        policy, frame = self.interpreter.policy, Frame(path)
        values = (context.get(name) or policy.obtained(Value(name), frame, 1) for name in names)
        return any(taint.kind in (rules.INPUT, rules.REQUEST) for value in values for taint in value.deep)

    def printed(self, site: CallSite, *, is_raw: bool) -> None:
        if not is_raw or any(_SANITISED.search(ir.dotted(argument)) for argument in site.node.arguments):
            return
        at = site.frame.at(site.node.line)
        for taint in site.taints:
            if rules.XSS.is_caused_by(taint):
                # Without its splice, it is reported in the template and not where the text was put together.
                unspliced = replace(taint, splice=None)
                site.frame.hits.append(Hit(rules.XSS.rule.id, rules.HTML, at, 0, "", unspliced, 1.0, _FIX))

    def extension(self, name: str, arguments: list[Value], site: CallSite) -> Value:
        """A filter passes on what it is given. A tag's result is not known."""
        if not site.method or self._escapes(name):
            return UNKNOWN
        return joined(value for value in arguments if value.deep).loosened()

    def _escapes(self, name: str) -> bool:
        return self._known.is_a("escaping_filter", name) or _SANITISED.search(name) is not None

    def _draw(self, context: Context, markup: Frame) -> None:
        self.walk(markup.path, context, markup)

    def _mentions_sanitiser(self, output: ir.Node) -> bool:
        names = [ir.dotted(node) for node in ir.walk(output) if isinstance(node, ir.Name | ir.Member)]
        return any(name in self.sanitised or _SANITISED.search(name) for name in names)

"""Walking a template with the variables that its view gives it, and on into the templates that it includes."""

from collections.abc import Mapping
from typing import Protocol

from ..dataflow import definitions
from ..dataflow.frames import Closure, Frame, State
from ..dataflow.interpreter import Interpreter
from ..dataflow.policy import CallSite
from ..dataflow.values import UNKNOWN, Key, Value
from ..syntax import ir
from ..syntax.templates import Template, read_template
from ..syntax.templates.intrinsics import FILTER, IMPORT, INCLUDE, ONLY, PRINT, PRINT_RAW, TAG

# A template's variables.
Context = Mapping[str, Value]

_MAX_INCLUDE_DEPTH = 12
# A template is walked as the body of a function, and not as a module, so that its macros and callbacks run in place.
_FUNCTION = ir.Function(0, 0, "", [], ir.Group(0, []), [])


class TemplateFiles(Protocol):
    def named(self, name: str, near: str) -> str | None:
        """The path of the template that a name means."""
        ...

    def text(self, path: str) -> str: ...


class Renderer:
    """A policy calls `render` where a view renders a template, and offers every call to `intrinsic`.

    It overrides the first four methods to say what output, filters and tags mean for its marks.
    """

    def __init__(self, interpreter: Interpreter, files: TemplateFiles) -> None:
        self.interpreter, self._files = interpreter, files
        # The templates that are being walked, outermost first, and all that have been.
        self._stack: list[str] = []
        self._walked: set[str] = set()
        self._names: dict[str, frozenset[str]] = {}

    def printed(self, site: CallSite, *, is_raw: bool) -> None:
        """The call's arguments are written to the page."""

    def extension(self, name: str, arguments: list[Value], site: CallSite) -> Value:
        """The result of a filter or a custom tag. A filter's first argument is the value that it is applied to."""
        return UNKNOWN

    def defaults(self, template: Template) -> Context:
        """The values of variables that the view does not give."""
        return {}

    def is_worth_walking(self, path: str, context: Context) -> bool:
        """By default, whether the template uses a tainted variable."""
        return any(value.deep and name in self.names_used(path) for name, value in context.items())

    def render(self, name: str, context: Context, frame: Frame, line: int) -> None:
        """`frame` and `line` are those of the call that names the template. Hits are added to that frame."""
        path = self._path(name, frame)
        if path is None or not self.is_worth_walking(path, context):
            return
        names, call = self.names_used(path), frame.at(line)
        used = {key: value.mapped(lambda taint: taint.through(call)) for key, value in context.items() if key in names}
        self.walk(path, used, frame)

    def walk(self, path: str, context: Context, caller: Frame) -> Frame:
        template = self.template(path)
        state = State({**self.defaults(template), **context})
        frame = Frame(path, function=_FUNCTION, state=state, depth=caller.depth, hits=caller.hits)
        self._stack.append(path)
        self._walked.add(path)
        try:
            definitions.hoist(template.root, frame)
            self.interpreter.value(template.root, frame)
        finally:
            self._stack.pop()
        return frame

    def is_in_template(self, frame: Frame) -> bool:
        return bool(self._stack) and frame.path in self._walked

    def intrinsic(self, site: CallSite) -> Value | None:
        """The result of a call that stands for template syntax, or None for any other call."""
        if not self.is_in_template(site.frame):
            return None
        name, frame = site.name, site.frame
        if name in (PRINT, PRINT_RAW):
            self.printed(site, is_raw=name == PRINT_RAW)
            return UNKNOWN
        if name == INCLUDE:
            inherited = {} if ONLY in map(ir.dotted, site.node.arguments) else frame.state.values
            self.render(site.argument(0).text, inherited | context_of(site), frame, site.node.line)
            return UNKNOWN
        if name == IMPORT:
            return self._imported(site.argument(0).text, frame)
        if name.startswith(FILTER):
            return self.extension(name.removeprefix(FILTER), [site.receiver, *site.arguments], site)
        if name.startswith(TAG):
            return self.extension(name.removeprefix(TAG), site.arguments, site)
        return None

    def template(self, path: str) -> Template:
        return read_template(path, self._files.text(path))

    def names_used(self, path: str) -> frozenset[str]:
        """The names in a template, and in all that it includes."""
        if path not in self._names:
            paths, names = [path], set[str]()
            for reached in paths:
                template = self.template(reached)
                names |= template.names
                included = dict.fromkeys(self._files.named(name, reached) for name in template.included)
                paths += [other for other in included if other and other not in paths]
            self._names[path] = frozenset(names)
        return self._names[path]

    def _path(self, name: str, frame: Frame) -> str | None:
        """None too for a template that includes itself, or that is included too deep."""
        path = self._files.named(name, frame.path)
        return None if path in self._stack or len(self._stack) >= _MAX_INCLUDE_DEPTH else path

    def _imported(self, name: str, frame: Frame) -> Value:
        """Give a template the macros of another, both by their own names and as the members of the result."""
        path = self._path(name, frame)
        defined = self.walk(path, {}, frame).state.values if path else {}
        macros = {key: value for key, value in defined.items() if isinstance(value.code, Closure)}
        frame.state.values.update(macros)
        return Value(fields=dict[Key, Value](macros.items()))


def context_of(site: CallSite) -> dict[str, Value]:
    """The variables that a call gives to a template: its keyword arguments, and the entries of the maps it is given."""
    maps = [*site.arguments, *site.spread, site.keywords.get("context", UNKNOWN)]
    return {str(key): value for given in maps for key, value in given.fields.items()} | site.keywords

"""Following rows into the templates that show them."""

from collections.abc import Iterator, Mapping

from ....codebase.dataflow.frames import Frame
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value, constant
from ....codebase.libraries.format.performance import Templates
from ....codebase.syntax import ir
from ....codebase.syntax.templates import Template
from ....codebase.syntax.templates.intrinsics import CACHE_MISS
from ....codebase.web.rendering import Context, Renderer, context_of
from . import members
from .classes import last_name
from .tracker import RowTracker

# The chain of a view object, whose text is the template's name. It may be given more variables.
_VIEW = "view()"


class RowRenderer(Renderer):
    def __init__(self, tracker: RowTracker, aliases: Mapping[str, str]) -> None:
        """`aliases` gives the function behind each filter or tag that is registered under another name."""
        super().__init__(tracker.walker, tracker.view)
        self._tracker, self._known = tracker, tracker.costs.templates
        self._aliases = aliases
        self._alone: Template | None = None

    def walk_alone(self, path: str, frame: Frame) -> None:
        """Walk a template whose view is not known, for the rows that it finds by itself."""
        self._alone = self.template(path)
        self.walk(path, {}, frame)

    def returned(self, function: ir.Function, value: Value, frame: Frame, line: int) -> None:
        """A decorator may name the template whose variables a function returns."""
        for call in function.decorators:
            if isinstance(call, ir.Call) and call.arguments and last_name(call) in self._known.decorators:
                context = {str(key): field for key, field in value.fields.items()}
                self.render(ir.literal(call.arguments[0]) or "", context, frame, line)

    def called(self, site: CallSite) -> Value | None:
        """The result of a call that renders a template or that is a template's own. None for any other."""
        if (result := self.intrinsic(site)) is not None:
            return result
        if self.is_in_template(site.frame) and site.name in ("isset", "empty") and site.argument(0).constant is None:
            return constant(site.name == "empty")
        if site.method in self._known.adds_variables and site.receiver.chain == _VIEW:
            name, key = site.receiver.text, site.argument(0).constant
            context = {key: site.argument(1)} if isinstance(key, str) else context_of(site)
        elif site.name in self._known.renders:
            texts = (value.text for value in (*site.arguments[:2], *site.keywords.values()) if not value.deep)
            name, context = next(filter(None, texts), ""), context_of(site)
        else:
            return None
        if not name:
            return None
        self.render(name, context, site.frame, site.node.line)
        is_view = site.name in self._known.makes_view or site.receiver.chain == _VIEW
        return Value(_VIEW, text=name) if is_view else None

    def printed(self, site: CallSite, *, is_raw: bool) -> None:
        members.printed(self._tracker, site.argument(0), site.frame, site.node.line)
        # A directive that the reader does not know, such as a check of an ability, prints its arguments.
        members.authorised(self._tracker, site.argument(0), site.argument(1), site.frame, site.node.line)

    def extension(self, name: str, arguments: list[Value], site: CallSite) -> Value:
        if site.method and name in self._known.keeping:
            return site.receiver
        if not self._known.helper_folder or not any(value.deep for value in (*arguments, *site.given)):
            return UNKNOWN
        name = self._aliases.get(name, name)
        if (found := self._tracker.helper(name, arguments, site, self._known.helper_folder)) is None:
            return UNKNOWN
        self.returned(found[0].node, found[1], site.frame, site.node.line)
        return found[1]

    def defaults(self, template: Template) -> Context:
        """A flag that the view does not set is off. So is a cached block, which seldom runs."""
        return dict.fromkeys([CACHE_MISS] if template is self._alone else template.flags, constant(None))


def aliases_in(root: ir.Node, known: Templates) -> Iterator[tuple[str, str]]:
    """The names under which a file registers filters and tags, each with that of its function."""
    for function in (node for node in ir.walk(root) if isinstance(node, ir.Function)):
        for call in function.decorators:
            if isinstance(call, ir.Call) and last_name(call) in known.helper_decorators:
                given = ir.literal(call.option(known.name_option) or next(iter(call.positional), None))
                if given and given.isidentifier():
                    yield given, function.name

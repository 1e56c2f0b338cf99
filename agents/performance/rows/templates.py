"""Following rows into the templates that show them."""

from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Value, constant
from ....codebase.syntax.templates import Template
from ....codebase.web.rendering import Context, Renderer, context_of
from . import members
from .tracker import RowTracker

# The chain of a view object, whose text is the template's name. It may be given more variables.
_VIEW = "view()"


class RowRenderer(Renderer):
    def __init__(self, tracker: RowTracker) -> None:
        super().__init__(tracker.walker, tracker.view)
        self._tracker, self._known = tracker, tracker.costs.templates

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
            constants = (value.constant for value in (*site.arguments[:2], *site.keywords.values()))
            name, context = next((text for text in constants if isinstance(text, str)), ""), context_of(site)
        else:
            return None
        if not name:
            return None
        self.render(name, context, site.frame, site.node.line)
        is_view = site.name in self._known.makes_view or site.name in self._known.adds_variables
        return Value(_VIEW, text=name) if is_view else None

    def printed(self, site: CallSite, *, is_raw: bool) -> None:
        members.printed(self._tracker, site.argument(0), site.frame, site.node.line)

    def extension(self, name: str, arguments: list[Value], site: CallSite) -> Value:
        if site.method and name in self._known.keeping:
            return site.receiver
        if not self._known.helper_folder or not any(value.deep for value in arguments):
            return UNKNOWN
        return self._tracker.helper(name, arguments, site, self._known.helper_folder) or UNKNOWN

    def defaults(self, template: Template) -> Context:
        """A flag that the view does not set is off. So is a cached block, which seldom runs."""
        return dict.fromkeys(template.flags, constant(None))

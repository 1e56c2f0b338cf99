"""Explore's check of a plan: a step must not edit a function that nothing reaches while a namesake does the work."""

from ...codebase.codebase import Codebase
from ...codebase.files.families import family_of
from ...codebase.semantic.sources import Definition
from ...config.wording import code
from ..core.agent import Objection
from ..core.focus import Focus
from ..core.request import Request
from ..core.results import Report, Step

# A name that more functions than this have, such as `save`, makes none of them a twin of another.
_MOST_NAMESAKES = 3


def check_place(step: Step, report: Report, request: Request, codebase: Codebase) -> Objection | None:
    focus = request.focus
    if len(step.paths) != 1 or step.paths[0] in focus.subject.files or focus.task.intent in ("rename", "remove"):
        return None
    for place in step.evidence:
        function = codebase.outline(place.path).symbol_at(place.line)
        if not function or not _is_unused(Definition(place.path, function), focus, codebase):
            continue
        namesakes = codebase.resolver.definitions(function.name, family_of(place.path))
        for path, twin in namesakes if len(namesakes) <= _MOST_NAMESAKES else []:
            if twin.kind == "function" and (ways := focus.graph.ways_in(path, twin)):
                way, live = ways[0], codebase.evidence(path, twin.line)
                start = way.endpoint.label if way.endpoint else way.path
                moved = {"action": step.action.replace(place.path, path), "paths": [path], "evidence": [live]}
                return Objection(
                    outcome=f"make it in {code(path)}",
                    reason=f"Nothing calls {code(function.name)} in {code(place.path)}. "
                    f"{code(start)} reaches the one in {code(path)}.",
                    evidence=[codebase.evidence(way.path, way.line), live],
                    replacement=step.model_copy(update=moved),
                )
    return None


def _is_unused(function: Definition, focus: Focus, codebase: Codebase) -> bool:
    """A library may call a method, a decorator may register a function, and a string or a template may name it."""
    if function.symbol.kind != "function":
        return False
    uses, (path, symbol) = codebase.uses.of(function), function
    is_decorated = any(use.kind == "decorator" for use in codebase.calls.uses_in(function))
    is_handler = bool(focus.graph.applications.handlers_at(path, symbol.line))
    return not (uses.sure or uses.possible or is_decorated or is_handler or codebase.uses.in_text(function))

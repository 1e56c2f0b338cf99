"""Walking a template with what its view gives it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from ....codebase.dataflow import definitions
from ....codebase.dataflow.frames import Closure, Frame, State
from ....codebase.dataflow.policy import CallSite
from ....codebase.dataflow.values import UNKNOWN, Key, Value, constant
from ....codebase.files.roles import role_of
from ....codebase.syntax import ir
from . import markup

if TYPE_CHECKING:
    from .tracker import Tracker

_RENDERS = re.compile(r"render(_\w*(template|string|response))?|TemplateResponse|view|make|loadView")
_KEEPS_ROWS = frozenset("dictsort dictsortreversed sort reverse list default selectattr rejectattr unique".split())
_VIEW = "view()"
_DEEPEST = 8


class Pages:
    def __init__(self, tracker: "Tracker") -> None:
        self._tracker = tracker
        self._open: list[str] = []
        self._names = lru_cache(None)(self._names_in)

    def is_page(self, frame: Frame) -> bool:
        return bool(self._open) and role_of(frame.path) == "template"

    def called(self, site: CallSite) -> Value | None:
        if self.is_page(site.frame) and (result := self._inside(site)) is not None:
            return result
        if site.method == "with" and site.receiver.chain == _VIEW:
            key = site.argument(0).constant
            name, scope = site.receiver.text, {key: site.argument(1)} if isinstance(key, str) else _scope(site)
        elif _RENDERS.fullmatch(site.name):
            texts = (each.constant for each in (*site.arguments[:2], *site.keywords.values()))
            name, scope = next((each for each in texts if isinstance(each, str)), ""), _scope(site)
        else:
            return None
        if name and any(each.deep for each in scope.values()):
            self.render(name, scope, site.frame, site.node.line)
        return Value(_VIEW, text=name) if name and site.name in ("view", "with") else None

    def render(self, name: str, scope: Mapping[str, Value], frame: Frame, line: int) -> Frame | None:
        tracker = self._tracker
        path = tracker.view.named(name, frame.path)
        if path is None or path in self._open or len(self._open) >= _DEEPEST:
            return None
        own = {key: scope[key] for key in scope if key in self._names(path)}
        if scope and not any(each.deep for each in own.values()):
            return None
        root, flags, *_ = self._lowered(path)
        values = {key: each.mapped(lambda mark: mark.through(frame.at(line))) for key, each in own.items()}
        # A flag that the view does not set is off.
        values = dict.fromkeys(flags, constant(None)) | values
        page = Frame(path, state=State(values), depth=frame.depth, hits=frame.hits)
        self._open.append(path)
        try:
            definitions.hoist(root, page)
            tracker.walker.value(root, page)
        finally:
            self._open.pop()
        return page

    def _lowered(self, path: str) -> markup.Template:
        return markup.lowered(self._tracker.view.text(path), is_blade=path.endswith(".php"))

    def _names_in(self, start: str) -> set[str]:
        """The variables that a template uses, with those that it includes."""
        paths, names = [start], set[str]()
        for path in paths:
            template = self._lowered(path)
            names |= template.names
            included = (self._tracker.view.named(each, path) for each in template.included)
            paths += [each for each in dict.fromkeys(included) if each and each not in paths]
        return names

    def _inside(self, site: CallSite) -> Value | None:
        tracker, frame, line, name = self._tracker, site.frame, site.node.line, site.name
        first = site.argument(0)
        if name == markup.PRINT:
            tracker.printed(first, frame, line)
        elif name == markup.INCLUDE:
            is_apart = "only" in map(ir.dotted, site.node.arguments) or first.text.startswith("components.")
            scope = ({} if is_apart else frame.state.values) | _scope(site)
            if any(each.deep for each in scope.values()):
                self.render(first.text, scope, frame, line)
        elif name == markup.IMPORT:
            page = self.render(first.text, {}, frame, line)
            macros = {k: v for k, v in page.state.values.items() if isinstance(v.code, Closure)} if page else {}
            frame.state.values.update(macros)
            return Value(fields=dict[Key, Value](macros.items()))
        elif name in ("isset", "empty") and first.constant is None:
            return constant(name == "empty")
        elif name.removeprefix(markup.FILTER) in _KEEPS_ROWS and name.startswith(markup.FILTER):
            return site.receiver
        elif name.startswith((markup.FILTER, markup.TAG)):
            given = [site.receiver, *site.arguments] if site.method else site.arguments
            own = name.removeprefix(markup.FILTER).removeprefix(markup.TAG)
            return (tracker.helper(own, given, site, "templatetags") if any(g.deep for g in given) else None) or UNKNOWN
        else:
            return None
        return UNKNOWN


def _scope(site: CallSite) -> dict[str, Value]:
    given = [*site.arguments, *site.spread, *filter(None, [site.keywords.get("context")])]
    maps = (each for each in given if not each.taints or each.shape == "record")
    return {str(key): value for each in maps for key, value in each.fields.items()} | site.keywords

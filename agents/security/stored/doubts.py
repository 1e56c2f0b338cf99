"""What makes a joined reading less likely to be a fault than its flow says."""

import re
from functools import cache

from ....codebase.codebase import Codebase
from ....codebase.dataflow.values import Step
from ....codebase.files.families import family_of
from ....codebase.syntax.lookup import lookup
from .. import rules
from .readings import Reading

# Mail and chat programs run no scripts.
_MAIL = re.compile(r"(?i)(^|[/_.-])e?mail(s|er|ers)?[/_.-]|\b(integrations|notifi\w+)/.*message")
_OTHER_TYPE = re.compile(r"(?i)(content.?type|mime_?type|\.type\()(?!.*html)|\battachment\b")
_RESPONSE = re.compile(r"(?i)send|write|end|response")
# Such a field names the system to which the application is told to connect, and that is mostly a private one.
_OWN_SYSTEM = re.compile(r"(?i)(host(name)?|server|daemon|nodes?|proxy|base_?url|instance|domain)$")
# Whoever may set such a field is meant to change the page.
_OWN_CODE = re.compile(r"(?i)css|style(sheet)?s?$|scripts?$|(?:_|(?-i:[a-z](?=J)))js$|custom_?(html|head)")
_MARKUP = re.compile(r"(?i)html|rendered")
_SANDBOX = re.compile(r"(?i)sandbox\w*(env|template|extension)")
_CLEANS_MARKUP = re.compile(r"(?i)saniti[sz]|purif|html\w*(filter|clean)|(filter|clean)\w*html")


class Doubts:
    def __init__(self, codebase: Codebase, paths: list[str]) -> None:
        self._codebase, self._paths = codebase, paths
        self._uses = cache(self._is_used)

    def about(self, reading: Reading) -> bool:
        flow = reading.flow
        if reading.hazard == rules.HOST:
            return _OWN_SYSTEM.search(reading.field) is not None
        if reading.hazard == rules.CODE:
            return self._uses(_SANDBOX, family_of(flow.at.path))
        if flow.rule != rules.XSS.rule.id:
            return False
        # A field with such a name is known to be markup, and whoever has a sanitiser has mostly used it somewhere.
        is_markup = _MARKUP.search(reading.field) and self._uses(_CLEANS_MARKUP, "")
        is_meant = _OWN_CODE.search(reading.field) or is_markup
        is_no_page = _RESPONSE.search(flow.called) and any(map(_OTHER_TYPE.search, self._around(flow.at)))
        return bool(is_meant or is_no_page or _MAIL.search(flow.trace[-1].path))

    def _around(self, step: Step) -> list[str]:
        """The lines of the function that holds a step."""
        function = lookup(self._codebase, step.path).symbol_at(step.line)
        first, last = (function.line, function.end) if function and function.kind != "class" else (step.line, step.line)
        return self._codebase.lines(step.path)[first - 1 : last]

    def _is_used(self, name: re.Pattern[str], family: str) -> bool:
        """Whether a call or a base class has such a name, in one family of languages or in any."""
        paths = (path for path in self._paths if family in ("", family_of(path)))
        return any(
            use.kind != "read" and name.search(use.name) for path in paths for use in self._codebase.facts(path).uses
        )

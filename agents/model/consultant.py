"""Asking a model once for each question, and believing only what the files bear out."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, TypeAdapter

from ...cache.keys import key
from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...config.models import ModelChoice
from ...config.settings import Settings
from ...config.version import fingerprint
from ..core.results import AgentRun, ModelUse, Observation, Usage
from . import dossiers, forms
from .allowance import Allowance, ModelFault
from .tools import Lookup, Toolbox

Form = TypeVar("Form", bound=BaseModel)

# A quote that is shorter than this stands on too many lines to show anything.
_SHORTEST_QUOTE = 4
_PLACE = re.compile(r"(?<![\w/:.-])((?:[\w.-]+/)*[\w-][\w.-]*\.[a-z]{1,5}):(\d{1,7})\b")


class _Stored(NamedTuple):
    reply: str
    lookups: list[Lookup]
    # The hashes of the files that it cites.
    cited: dict[str, str]


_STORED = TypeAdapter(_Stored)


class Consultant:
    """The model of one run."""

    def __init__(self, choice: ModelChoice, settings: Settings, codebase: Codebase, use_cache: bool) -> None:
        self.choice, self.codebase, self.use_cache = choice, codebase, use_cache
        self.allowance = Allowance(settings)
        self.exchanges: list[Exchange] = []

    def exchange(self, tier: str) -> "Exchange":
        self.exchanges.append(exchange := Exchange(self, self.choice.for_tier(tier)))
        return exchange

    def use(self, error: str | None = None) -> ModelUse:
        names = sorted({exchange.model for exchange in self.exchanges})
        dropped = sum(exchange.dropped for exchange in self.exchanges)
        return ModelUse(models=names, dropped=dropped, error=error, **self.allowance.spent.model_dump())


class Exchange:
    """One question to a model, and the check of its reply.

    On leaving the `with` block, a `ModelFault` becomes `error`. The reply is cached unless all its claims were dropped.
    """

    def __init__(self, consultant: Consultant, model: str) -> None:
        self._consultant, self._codebase, self.model = consultant, consultant.codebase, model
        self.usage, self.error = Usage(), ""
        self.kept = self.dropped = 0
        self._fresh: tuple[str, _Stored] | None = None

    def __enter__(self) -> "Exchange":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, ModelFault):
            self.error = str(error)
        elif self.dropped and not self.kept:
            self.error = "nothing that the model said matched the files. Try a stronger model"
        elif self._fresh and error is None and self._consultant.use_cache and self._codebase.is_whole:
            self._codebase.caches.results.put(*self._fresh, _STORED)
        return isinstance(error, ModelFault)

    def ask(self, task: str, entries: Iterable[dossiers.Entry], form: type[Form], *, with_tools: bool = True) -> Form:
        consultant, codebase = self._consultant, self._codebase
        choice, room = consultant.choice, consultant.allowance.characters
        prompt, tools = dossiers.dossier(task, entries, codebase, room), Toolbox(codebase, room)
        about = [choice.provider, choice.url, self.model, form.__name__, str(codebase.root), codebase.snapshot.branch]
        name = key("model", prompt=prompt, about=about, room=room, version=fingerprint("agents"))
        stored = codebase.caches.results.get(name, _STORED) if consultant.use_cache else None
        is_current = stored and all(codebase.files.get(path, "") == digest for path, digest in stored.cited.items())
        if stored and is_current and all(map(tools.still_gives, stored.lookups)):
            return form.model_validate_json(stored.reply)
        from .client import converse

        offered = tools if with_tools else None
        reply = converse(choice, self.model, prompt, form, offered, consultant.allowance, self.usage).model_dump_json()
        reply = reply.replace(choice.key, "[key]") if len(choice.key) > 2 * _SHORTEST_QUOTE else reply
        self._fresh = name, _Stored(reply, list(tools.made), {})
        return form.model_validate_json(reply)

    def placed(self, citation: forms.Citation, *texts: str) -> Evidence | None:
        """The place of a claim that has one citation, or None when the claim is dropped."""
        found = self._checked([citation], texts)
        return found[0] if found else None

    def observed(self, claim: forms.Claim, *, fits: bool = True) -> Observation | None:
        """`fits` says whether the claim is about something that exists, such as a step of the plan."""
        found = self._checked(claim.evidence if fits else [], [claim.text])
        return Observation(text=claim.text, evidence=found, model=self.model) if found else None

    def noted_on(self, run: AgentRun) -> AgentRun:
        usage = (run.usage or Usage()).model_copy()
        usage.add(self.usage)
        changes = {"model": run.model or self.model, "usage": usage, "dropped": run.dropped + self.dropped}
        failure = {"status": "degraded", "error": run.error or self.error} if self.error else {}
        return run.model_copy(update=changes | failure | {"cached": run.cached and not usage.requests})

    def _checked(self, citations: list[forms.Citation], texts: Iterable[str]) -> list[Evidence]:
        codebase = self._codebase
        given = [
            Evidence(path=citation.path.removeprefix("./"), line=citation.line, quote=citation.quote.strip())
            for citation in citations
        ]
        if self._fresh:
            self._fresh[1].cited.update({place.path: codebase.files.get(place.path, "") for place in given})
        holds = all(text and self._names_real_lines(text) for text in texts) and all(map(self._is_true, given))
        if not (holds and given):
            self.dropped += 1
            return []
        self.kept += 1
        return list(dict.fromkeys(codebase.evidence(place.path, place.line) for place in given))

    def _is_true(self, given: Evidence) -> bool:
        if given.path not in self._codebase.files or not self._codebase.confirms(given):
            return False
        return (
            len(given.quote) >= _SHORTEST_QUOTE or given.quote == self._codebase.evidence(given.path, given.line).quote
        )

    def _names_real_lines(self, text: str) -> bool:
        def exists(name: str, line: int) -> bool:
            paths = (path for path in self._codebase.files if f"/{path}".endswith(f"/{name}"))
            return any(line <= len(self._codebase.lines(path)) for path in paths)

        # Without a folder it may be a host and its port.
        return all(exists(name, int(line)) for name, line in _PLACE.findall(text) if "/" in name)

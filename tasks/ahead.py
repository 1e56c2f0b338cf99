"""Agents that begin before their flow does, each in a process of its own.

Importing Prefect takes about as long as a warm run's analysis, and threads would share one core with it and with one
another. Where a process cannot be copied, an agent runs in its task's thread and gives the same result.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar

from ..agents.registry import REGISTRY
from ..codebase.codebase import Codebase
from ..codebase.processes import Helper, can_fork
from ..codebase.syntax.parsed import silent
from ..config.agents import AgentName

Given = TypeVar("Given")
Result = TypeVar("Result")


class Team(Generic[Given, Result]):
    def __init__(self, codebase: Codebase, work: Callable[[AgentName, Given], Result]) -> None:
        self._codebase, self._work = codebase, work
        self._helpers: dict[AgentName, Helper[Given, tuple[Result, set[str]]]] = {}

    @contextmanager
    def ahead(self, agents: Iterable[AgentName], first: Given) -> Generator[None]:
        try:
            if self._codebase.processes and can_fork():
                for name in agents:
                    work = partial(self._elsewhere, name)
                    self._helpers[name] = Helper(work, first, gives_way=not REGISTRY[name].is_slow)
            yield
        finally:
            while self._helpers:
                self._helpers.popitem()[1].end()

    def result(self, agent: AgentName, job: Given) -> Result:
        if agent not in self._helpers:
            return self._work(agent, job)
        result, changed = self._helpers[agent].result(job)
        self._codebase.changed |= changed
        return result

    def _elsewhere(self, agent: AgentName, job: Given) -> tuple[Result, set[str]]:
        self._codebase.progress = silent
        return self._work(agent, job), self._codebase.changed

"""What a flow and its tasks share.

These are plain classes on purpose: Prefect walks every dataclass, model and list that it is given, which takes seconds.
"""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..agents.audit.composing import Earlier, Tally
from ..agents.audit.imported.importing import Imports
from ..agents.audit.imported.sarif import Run
from ..agents.audit.results import Audit
from ..agents.audit.scanning import Scan, check_overrides, scan
from ..agents.audit.scope import Scope, read_scope
from ..agents.core.focus import Focus
from ..agents.core.request import FollowUp, Request
from ..agents.core.results import Brief, Outcome
from ..agents.model.consultant import Consultant
from ..agents.registry import AUDITORS
from ..agents.runner import run_agent
from ..codebase.codebase import Codebase
from ..codebase.syntax.parsed import Progress
from ..config.agent_templates import AgentTemplate
from ..config.agents import AgentName
from ..config.home import Home
from ..config.models import ModelChoice, choose_model
from ..config.settings import Settings, Severity
from ..routing.router import Route
from ..routing.workspace import Workspace
from .ahead import Team


class Job:
    def __init__(
        self,
        prompt: str,
        route: Route,
        agents: list[AgentName],
        focus: Focus,
        workspace: Workspace,
        use_cache: bool,
        progress: Progress,
        model: ModelChoice | None = None,
    ) -> None:
        self.prompt = prompt
        self.route = route
        self.agents = agents
        self.workspace = workspace
        self.use_cache = use_cache
        self.progress = progress
        self.request = Request(route.task, focus)
        self.outcomes: dict[AgentName, Outcome] = {}
        self.consultant = Consultant(model, workspace.settings, workspace.codebase, use_cache) if model else None
        self.rounds = 0
        self.brief: Brief | None = None
        self.team = Team(workspace.codebase, self._research)

    def _research(self, agent: AgentName, follow_up: FollowUp) -> Outcome:
        request = replace(self.request, **follow_up)
        return run_agent(agent, self.template(agent), request, self.workspace.codebase, self.use_cache)

    def template(self, agent: AgentName) -> AgentTemplate:
        return self.workspace.templates.templates[self.route.templates[agent]]

    def budget(self, agent: AgentName) -> float:
        return self.workspace.templates.budget(agent, self.route.templates[agent])


class AuditJob:
    def __init__(
        self, root: Path, home: Home, use_cache: bool, progress: Progress, processes: bool, model: str | None = None
    ) -> None:
        self.home = home
        self.settings = Settings.load(home, root)
        check_overrides(self.settings.audit)
        self.model = choose_model(self.settings, model)
        self.codebase = Codebase.open(root, home, self.settings, progress, processes)
        self.use_cache = use_cache
        self.progress = progress
        self.agents: list[AgentName] = list(AUDITORS)
        self.earlier: list[Earlier] = []
        # A ref, and the commit at which the branch left it.
        self.since: tuple[str, str] | None = None
        self.fail_on: Severity | None = None
        self.to_import: list[Run] = []
        self.imports = Imports()
        # The files that today's findings point at.
        self.cited: set[str] = set()
        self.outcome: tuple[Tally, Audit] | None = None
        self.team = Team(self.codebase, self._scan)

    @cached_property
    def scope(self) -> Scope:
        return read_scope(self.codebase, self.settings.audit, self.use_cache)

    def _scan(self, agent: AgentName, paths: list[str]) -> Scan:
        return scan(agent, self.codebase, paths, self.settings.audit)

"""What a flow and its tasks share.

These are plain classes on purpose: Prefect walks every dataclass, model and list that it is given, which takes seconds.
"""

from pathlib import Path

from ..agents.audit.composing import Earlier, Tally
from ..agents.audit.imported.importing import Imports
from ..agents.audit.imported.sarif import Run
from ..agents.audit.results import AUDITORS, Audit
from ..agents.audit.scanning import check_overrides
from ..agents.focus import Focus
from ..agents.model.consultant import Consultant
from ..agents.request import Request
from ..agents.results import Brief
from ..agents.runner import Outcome
from ..codebase.codebase import Codebase, Progress
from ..config.home import Home
from ..config.models import ModelChoice, choose_model
from ..config.settings import Settings, Severity
from ..config.templates import AgentName, Template
from ..routing.router import Route
from ..routing.workspace import Workspace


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

    def template(self, agent: AgentName) -> Template:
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
        self.paths: list[str] = []
        self.imports = Imports()
        # The files that today's findings point at.
        self.cited: set[str] = set()
        self.outcome: tuple[Tally, Audit] | None = None

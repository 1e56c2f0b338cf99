"""What a flow and its tasks share."""

from ..agents.focus import Focus
from ..agents.request import Request
from ..agents.results import Brief
from ..agents.runner import Outcome
from ..codebase.codebase import Progress
from ..config.templates import AgentName
from ..routing.router import Route
from ..routing.workspace import Workspace


class Job:
    """A plain class on purpose: Prefect walks every dataclass, model and list that it is given, which takes seconds."""

    def __init__(
        self,
        prompt: str,
        route: Route,
        agents: list[AgentName],
        focus: Focus,
        workspace: Workspace,
        use_cache: bool,
        progress: Progress,
    ) -> None:
        self.route = route
        self.agents = agents
        self.workspace = workspace
        self.use_cache = use_cache
        self.progress = progress
        self.request = Request(prompt, focus)
        self.outcomes: dict[AgentName, Outcome] = {}
        self.rounds = 0
        self.run_id: str | None = None
        self.brief: Brief | None = None

    def budget(self, agent: AgentName) -> float:
        return self.workspace.templates.budget(agent, self.route.templates[agent])

"""A repository together with the settings and rule files that apply to it."""

import time
from dataclasses import dataclass
from pathlib import Path

from ..cache.git import find_root
from ..codebase.codebase import Codebase
from ..codebase.syntax.parsed import Progress, silent
from ..config.agent_templates import AgentTemplates
from ..config.home import Home
from ..config.rules import Rules
from ..config.settings import Settings
from ..config.specialists import Catalogue


@dataclass(frozen=True)
class Workspace:
    home: Home
    settings: Settings
    rules: Rules
    templates: AgentTemplates
    catalogue: Catalogue
    codebase: Codebase
    # On the monotonic clock.
    opened: float

    @classmethod
    def open(
        cls,
        repo: str | Path | None,
        progress: Progress = silent,
        processes: bool = False,
        *,
        no_engine: bool = False,
    ) -> "Workspace":
        opened, root, home = time.monotonic(), find_root(repo), Home.locate()
        settings = Settings.load(home, root)
        if no_engine:
            settings = settings.model_copy(update={"no_engine": True})
        rules, templates = Rules.load(root, settings.thresholds), AgentTemplates.load(root)
        catalogue = Catalogue.load(home.config, root)
        return cls(
            home,
            settings,
            rules,
            templates,
            catalogue,
            Codebase.open(root, home, settings, progress, processes),
            opened,
        )

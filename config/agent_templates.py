"""`agent-templates.json`: the agents' definitions, and which rule calls for which."""

from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from .agents import AGENTS, AgentName
from .documents import read_table, validate
from .errors import InputError, suggest
from .rules import OVERRIDES, SHIPPED

_FILE = "agent-templates.json"
_DEFAULT_SECONDS = 30
# Files in use also name coordinating roles. Flows do that work here, and Explore does the reading.
_OTHER_TYPES: dict[str, AgentName] = {"leadagent": "explore", "citation": "explore", "general-purpose": "explore"}


class AgentTemplate(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    type: str = Field(validation_alias=AliasChoices("type", "agent"))
    model: str = "fast"
    prompt: str = Field(default="", validation_alias=AliasChoices("prompt", "prompt_template"))
    timeout_seconds: float | None = Field(default=None, gt=0)

    @property
    def agent(self) -> AgentName | None:
        kind = self.type.lower()
        return kind if kind in AGENTS else _OTHER_TYPES.get(kind)


class _TemplateFile(BaseModel):
    templates: dict[str, AgentTemplate] = {}
    trigger_mappings: dict[str, str | tuple[str, ...]] = {}


class AgentTemplates(BaseModel):
    model_config = ConfigDict(frozen=True)

    templates: dict[str, AgentTemplate]
    mappings: dict[str, tuple[str, ...]]
    defaults: dict[AgentName, str]
    budgets: dict[AgentName, float]

    @classmethod
    def load(cls, repository: Path) -> "AgentTemplates":
        paths = [path for path in (SHIPPED / _FILE, repository / OVERRIDES / _FILE) if path.exists()]
        files = [validate(_TemplateFile, read_table(path), path) for path in paths]
        shipped = files[0].templates
        covered = {template.agent for template in shipped.values()}
        # An agent needs no template of its own until a rule calls for it.
        shipped = shipped | {
            name: AgentTemplate(type=name, timeout_seconds=_DEFAULT_SECONDS) for name in AGENTS if name not in covered
        }
        return cls(
            templates=shipped | {name: template for file in files[1:] for name, template in file.templates.items()},
            mappings={
                rule: (names,) if isinstance(names, str) else names
                for file in files
                for rule, names in file.trigger_mappings.items()
            },
            defaults={template.agent: name for name, template in shipped.items() if template.agent},
            budgets={
                template.agent: template.timeout_seconds
                for template in shipped.values()
                if template.agent and template.timeout_seconds
            },
        )

    def for_rule(self, rule: str) -> dict[AgentName, str]:
        """Return the agents that a matched rule calls for, each with its template's name.

        A mapping is checked here and not on loading, so a file may carry entries for tools other than this one.
        """
        chosen: dict[AgentName, str] = {}
        for name in self.mappings.get(rule, ()):
            if name not in self.templates:
                raise InputError(
                    f"{OVERRIDES / _FILE} maps {rule!r} to the template {name!r}, which does not exist. "
                    + suggest(name, self.templates)
                )
            template = self.templates[name]
            if template.agent is None:
                raise InputError(
                    f"{OVERRIDES / _FILE}: the template {name!r} has the unknown type {template.type!r}. "
                    + suggest(template.type.lower(), AGENTS)
                )
            chosen[template.agent] = name
        return chosen

    def budget(self, agent: AgentName, template: str) -> float:
        """Seconds that the agent may take."""
        return self.templates[template].timeout_seconds or self.budgets[agent]

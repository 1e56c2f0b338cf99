"""From a score to a path and its agents."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from ..config.errors import InputError, suggest
from ..config.limits import MAX_PROMPT_CHARACTERS
from ..config.rules import Rules
from ..config.templates import AGENTS, AgentName, Templates
from . import speech
from .score import Score, score_prompt
from .workspace import Workspace

PathName = Literal["simple", "moderate", "complex", "research"]
PATHS: tuple[PathName, ...] = get_args(PathName)
VERIFIERS: tuple[AgentName, ...] = ("explore", "pattern", "security")


class Document(BaseModel):
    """A result that is printed as JSON."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    format_version: Literal[1] = Field(default=1, alias="schema")


class Route(Document):
    kind: Literal["message"] = "message"
    command: None = None
    path: PathName
    verify: bool
    # On the moderate path these run only if the user agrees.
    agents: list[AgentName]
    templates: dict[AgentName, str]
    score: Score
    # Why this path and these agents, a sentence each.
    reasons: list[str]
    specialists: list[None] = []
    confidence: float = 0.0


@dataclass(frozen=True)
class Overrides:
    """What the user decided in place of the score."""

    manual: bool = False
    agent: bool = False
    path: str | None = None
    risks: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.manual + self.agent + (self.path is not None) > 1:
            raise InputError("--manual, --agent and --path exclude one another. Give one of them.")
        if self.path is not None and self.path not in PATHS:
            raise InputError(f"There is no path called {self.path!r}. {suggest(self.path, PATHS)}")


def route(prompt: str, *, repo: str | Path | None = None, risks: Iterable[str] = ()) -> Route:
    """Explain which path and agents a prompt would get. No agent runs."""
    return choose_route(clean_prompt(prompt), Workspace.open(repo), Overrides(risks=tuple(risks)))


def clean_prompt(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise InputError(
            f"The prompt has {len(prompt):,} characters and the limit is {MAX_PROMPT_CHARACTERS:,}. Shorten it."
        )
    cleaned = prompt.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff").strip()
    if not cleaned:
        raise InputError('The prompt is empty. Describe the task, as in "Add rate limiting to the API".')
    return cleaned


def choose_route(prompt: str, workspace: Workspace, overrides: Overrides) -> Route:
    rules = workspace.rules
    score = score_prompt(prompt, rules, (*workspace.settings.risks, *overrides.risks), workspace.codebase)
    path, reason = _path(score, rules, overrides)
    reasons = [reason]
    verify = False
    if path in ("complex", "research"):
        said = speech.spoken(prompt)
        topic = next((name for name, phrases in rules.critical_topics.items() if speech.find(said, phrases)), None)
        verify = topic is not None or score.total >= rules.thresholds["verify"]
        if verify:
            cause = f"{topic} is a critical topic" if topic else f"the score is {rules.thresholds['verify']:g} or more"
            reasons.append(f"Explore, Pattern and Security check one another because {cause}.")
    added: tuple[AgentName, ...] = (*(VERIFIERS if verify else ()), *(("plan",) if overrides.agent else ()))
    templates = _agents(path, added, score, workspace.templates)
    return Route(path=path, verify=verify, agents=list(templates), templates=templates, score=score, reasons=reasons)


def _path(score: Score, rules: Rules, overrides: Overrides) -> tuple[PathName, str]:
    if overrides.manual:
        return "simple", "--manual runs no agent."
    for path in PATHS:
        if path == overrides.path:
            return path, f"--path chose the {path} path."
    scored = PATHS[sum(score.total >= rules.thresholds[path] for path in PATHS[1:])]
    if scored in ("simple", "moderate"):
        if overrides.agent:
            return "complex", "--agent takes at least the complex path, with Plan."
        demanding = {rule.name for rule in rules.rules if rule.always_research}
        for trigger in score.triggers:
            if trigger.rule in demanding:
                return "complex", f'"{trigger.matched}" asks for a check, which takes at least the complex path.'
    if scored == "simple":
        return scored, f"A score under {rules.thresholds['moderate']:g} takes the simple path."
    return scored, f"A score from {rules.thresholds[scored]:g} takes the {scored} path."


def _agents(path: PathName, added: tuple[AgentName, ...], score: Score, templates: Templates) -> dict[AgentName, str]:
    if path == "simple":
        return {}
    mapped: dict[AgentName, str] = {}
    # Where two rules call for one agent, the heavier rule's template wins.
    for trigger in sorted(score.triggers, key=lambda each: each.weight):
        mapped |= templates.for_rule(trigger.rule)
    wanted = {"explore", *mapped, *added, *(AGENTS if path == "research" else ())}
    return {agent: mapped.get(agent, templates.defaults[agent]) for agent in AGENTS if agent in wanted}

"""From a prompt to its route: the path, the agents and the specialists."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..config.agent_templates import AgentTemplates
from ..config.agents import AGENTS, AgentName
from ..config.prompts import clean_prompt
from ..config.rules import Rules
from .commands import Command, Kind
from .follow_ups import with_last_subject
from .foreign import is_foreign
from .kinds import ASK_FOR_EDITS, RequestKind
from .orders import Order, interpret
from .overrides import PATHS, Overrides, PathName
from .reading import Reading, read_request
from .score import Score, score_prompt
from .specialists import context, conversation
from .specialists.areas import Area, areas
from .specialists.cards import Selection
from .specialists.selection import Surroundings, select
from .speech import Utterance
from .workspace import Workspace

VERIFIERS: tuple[AgentName, ...] = ("explore", "pattern", "security")


class Document(BaseModel):
    """A result that is printed as JSON."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    format_version: Literal[1] = Field(default=1, alias="schema")


class Route(Selection, Document):
    kind: Kind = "message"
    request: RequestKind = "other"
    # For a follow-up, the subject that it takes over from the last request.
    follows: str | None = None
    command: Command | None = None
    # Why the command cannot be run.
    problem: str | None = None
    path: PathName
    verify: bool
    # On the moderate path these run only if the user agrees.
    agents: list[AgentName]
    templates: dict[AgentName, str]
    score: Score
    # Why this path and these agents, a sentence each.
    reasons: list[str]
    always_active: list[str] = []
    areas: list[Area] = Field(default=[], exclude=True)
    # What is researched: the prompt without its command, or the text that the command stands for.
    task: str = Field(default="", exclude=True)
    # The few words that a follow-up would take over.
    topic: str = Field(default="", exclude=True)

    @property
    def leaders(self) -> list[str]:
        return [specialist.name for specialist in self.specialists if specialist.role == "primary"]

    @property
    def mentioned(self) -> list[str]:
        return [specialist.name for specialist in self.specialists if specialist.has("mention")]


@dataclass(frozen=True)
class Lookups:
    """All that routing takes from the repository."""

    reading: Reading
    around: Surroundings


def route(prompt: str, *, repo: str | Path | None = None, risks: Iterable[str] = ()) -> Route:
    """Explain which path and agents a prompt would get. No agent runs."""
    return choose_route(clean_prompt(prompt), Workspace.open(repo), Overrides(risks=tuple(risks)))


def choose_route(prompt: str, workspace: Workspace, overrides: Overrides) -> Route:
    order = with_last_subject(interpret(prompt, workspace, overrides), prompt, workspace.codebase)
    return decide(order, workspace, look_up(prompt, order.task, workspace))


def look_up(prompt: str, task: str, workspace: Workspace) -> Lookups:
    return Lookups(read_request(task, workspace.codebase) if task else Reading(), surroundings(prompt, workspace))


def surroundings(prompt: str, workspace: Workspace) -> Surroundings:
    """This much needs no index."""
    codebase, catalogue = workspace.codebase, workspace.catalogue
    survey = context.survey(codebase, catalogue)
    project = context.nearest_project(survey, catalogue, codebase.root)
    turns = conversation.earlier_turns(codebase, prompt)
    return Surroundings(survey, project, context.own_agents(codebase.root), turns)


def decide(order: Order, workspace: Workspace, lookups: Lookups) -> Route:
    rules, overrides, utterance = workspace.rules, order.overrides, Utterance(order.task)
    # Whoever asks Plan by name wants steps, however they put it.
    kind = "change" if order.only == "plan" and lookups.reading.kind != "diagnose" else lookups.reading.kind
    score = score_prompt(utterance, rules, (*workspace.settings.risks, *overrides.risks), lookups.reading)
    path, reason = _path(score, rules, overrides, utterance) if order.task else ("simple", "")
    # A command that sets the path speaks for itself.
    reasons = [order.reason, order.problem or "", "" if order.reason and overrides.path else reason]
    verify = False
    if path in ("complex", "research") and order.only is None:
        topic = next((name for name, phrases in rules.critical_topics.items() if utterance.asked.find(phrases)), None)
        verify = topic is not None or score.total >= rules.thresholds["verify"]
        if verify:
            cause = f"{topic} is a critical topic" if topic else f"the score is {rules.thresholds['verify']:g} or more"
            reasons.append(f"Explore, Pattern and Security check one another because {cause}.")
    added = set(VERIFIERS) if verify else set[AgentName]()
    if overrides.agent or kind in ASK_FOR_EDITS:
        added.add("plan")
    if kind == "review" and not any(trigger.rule in _demanding(rules) for trigger in score.triggers):
        # It says nothing of what to look for.
        added.update(name for name, agent in AGENTS.items() if agent.looks_for)
    templates = _agents(path, added, score, workspace.templates)
    if order.only:
        templates = {order.only: templates.get(order.only, workspace.templates.defaults[order.only])}
    is_complex = path in ("complex", "research")
    selection = select(utterance, workspace.catalogue, lookups.around, is_complex) if order.task else Selection()
    return Route(
        **dict(selection),
        kind=order.command.kind if order.command else "message",
        request=kind,
        follows=order.follows,
        topic=order.follows or lookups.reading.topic,
        command=order.command,
        problem=order.problem,
        task=order.task,
        path=path,
        verify=verify,
        agents=list(templates),
        templates=templates,
        score=score,
        reasons=list(filter(None, reasons)),
        always_active=list(workspace.catalogue.always_active),
        areas=areas(selection.specialists, workspace.catalogue, lookups.around),
    )


def _path(score: Score, rules: Rules, overrides: Overrides, utterance: Utterance) -> tuple[PathName, str]:
    if overrides.manual:
        return "simple", "--manual runs no agent."
    for path in PATHS:
        if path == overrides.path:
            return path, f"--path chose the {path} path."
    scored = PATHS[sum(score.total >= rules.thresholds[path] for path in PATHS[1:])]
    if scored in ("simple", "moderate"):
        if overrides.agent:
            return "complex", "--agent takes at least the complex path, with Plan."
        if overrides.names_model:
            return "complex", "--model takes at least the complex path."
        for trigger in score.triggers:
            if trigger.rule in _demanding(rules):
                return "complex", f'"{trigger.matched}" asks for a check, which takes at least the complex path.'
    if scored == "simple" and is_foreign(utterance):
        return "moderate", "Only English is scored, so a longer prompt in another language takes the moderate path."
    if scored == "simple":
        return scored, f"A score under {rules.thresholds['moderate']:g} takes the simple path."
    return scored, f"A score from {rules.thresholds[scored]:g} takes the {scored} path."


def _demanding(rules: Rules) -> set[str]:
    return {rule.name for rule in rules.rules if rule.always_research}


def _agents(path: PathName, added: set[AgentName], score: Score, templates: AgentTemplates) -> dict[AgentName, str]:
    if path == "simple":
        return {}
    mapped: dict[AgentName, str] = {}
    # Where two rules call for one agent, the heavier rule's template wins.
    for trigger in sorted(score.triggers, key=lambda trigger: trigger.weight):
        mapped |= templates.for_rule(trigger.rule)
    wanted = AGENTS if path == "research" else {"explore", *mapped, *added}
    return {agent: mapped.get(agent, templates.defaults[agent]) for agent in AGENTS if agent in wanted}

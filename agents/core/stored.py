"""Whole answers in the cache. The hook looks for one on every prompt, so this imports no agent."""

from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from ...cache.keys import key
from ...config.agents import AgentName
from ...config.models import ModelChoice
from ...config.version import fingerprint
from ...routing.router import Route
from ...routing.workspace import Workspace

if TYPE_CHECKING:
    from .results import Brief


def answer_key(
    prompt: str, route: Route, agents: list[AgentName], workspace: Workspace, choice: ModelChoice | None
) -> str:
    snapshot = workspace.codebase.snapshot
    return key(
        "answer",
        prompt=prompt,
        task=route.task,
        leaders=sorted(route.leaders),
        areas=sorted(area.model_dump_json() for area in route.areas),
        path=route.path,
        agents=agents,
        root=str(snapshot.root),
        branch=snapshot.branch,
        history=snapshot.history,
        files=snapshot.digest,
        packs=workspace.codebase.packs.digest,
        rules=workspace.rules.model_dump(),
        templates=workspace.templates.model_dump(),
        model=[*choice.identity, workspace.settings.model_context] if choice and agents else None,
        version=fingerprint("flows", "agents", "routing", "codebase", "config"),
    )


def read_brief(name: str, workspace: Workspace) -> "Brief | None":
    from .results import Brief

    return workspace.codebase.caches.results.get(name, TypeAdapter(Brief))


def write_brief(name: str, brief: "Brief", workspace: Workspace) -> None:
    workspace.codebase.caches.results.put(name, brief, TypeAdapter(type(brief)))

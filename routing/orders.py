"""What a prompt asks for, once its command, if it has one, is understood."""

import re
from dataclasses import dataclass, replace

from ..codebase.codebase import Codebase
from ..codebase.files import words
from ..codebase.files.secrets import masked
from ..codebase.web.wiring import routes_in
from ..config.agents import AGENTS, AgentName
from ..config.assistant import commands_of
from ..config.errors import InputError, suggest
from ..config.servers import known_servers
from .commands import BUILT_IN_SERVER, Command, extract_command
from .overrides import Overrides
from .workspace import Workspace

SLASH_COMMANDS = {
    **{
        name: f"[TASK]: {agent.gives}, or everywhere" if agent.looks_for else f"TASK: {agent.gives}"
        for name, agent in AGENTS.items()
    },
    "research": "TASK: every agent",
    "prompt-technical": "[--manual | --agent] TASK: route it as usual, or as the flag says",
    "audit": "[AGENT]... [--since REF]: audit the repository",
    "help": ": list the commands and tools",
}
_EVERYTHING = "Review the whole repository"
_DOT_FORGOTTEN = re.compile(r"@([\w-]+) ([\w-]+) [\w-]+:\S")
_FLAG = re.compile(r"(--[\w-]+)(?:\s+|\Z)")


@dataclass(frozen=True)
class Order:
    # The text to score and research. Empty for a command that is no research.
    task: str
    overrides: Overrides
    command: Command | None = None
    # The one agent that the command names.
    only: AgentName | None = None
    reason: str = ""
    # Why it cannot be run.
    problem: str | None = None
    # For a follow-up, the subject that it takes over. `task` has it in place of the pronoun.
    follows: str | None = None


def interpret(prompt: str, workspace: Workspace, overrides: Overrides) -> Order:
    root = workspace.codebase.root
    servers, trouble = known_servers(workspace.settings, root) if prompt.startswith("@") else ([], None)
    if (slip := _DOT_FORGOTTEN.match(prompt)) and slip[1] in (BUILT_IN_SERVER, *servers):
        raise InputError(f"A dot joins a server and its tool. Write @{slip[1]}.{slip[2]}.")
    command = extract_command(prompt, servers)
    if command is None:
        return Order(prompt, overrides)
    if command.kind == "mcp":
        server, known = command.name.partition(".")[0], [BUILT_IN_SERVER, *servers]
        problem = (
            None if server in known else trouble or f"There is no server called {server!r}. {suggest(server, known)}"
        )
        return Order("", overrides, command, reason=f"@{command.name} calls a tool.", problem=problem)
    if command.name in SLASH_COMMANDS:
        return _built_in(command, overrides)
    own = commands_of(root)
    if definition := own.get(command.name):
        task = masked(definition.expanded(command.arguments)).text
        problem = None if task else f"{definition.path} is empty. Write its prompt there."
        if definition.needs_words and not command.arguments:
            problem = (
                f"/{command.name} needs arguments: {definition.header.get('argument-hint', f'see {definition.path}')}."
            )
        return Order(
            task,
            overrides,
            command,
            reason=f"/{command.name} stands for the text of `{definition.path}`.",
            problem=problem,
        )
    if _is_route(command.name, workspace.codebase):
        return Order(prompt, overrides)
    nearest = suggest(f"/{command.name}", (f"/{name}" for name in (*SLASH_COMMANDS, *own)))
    problem = f"There is no command called /{command.name}. {nearest} If it is a path, put a word before it."
    return Order("", overrides, command, problem=problem)


def _built_in(command: Command, overrides: Overrides) -> Order:
    name, task = command.name, command.arguments
    if name in ("audit", "help"):
        return Order("", overrides, command, reason=f"/{name} is a command of its own, and is not scored.")
    while flag := _FLAG.match(task):
        if name != "prompt-technical" or flag[1] not in ("--manual", "--agent"):
            raise InputError(f"/{name} has no flag {flag[1]}. Write /{name} {SLASH_COMMANDS[name].partition(':')[0]}.")
        overrides, task = replace(overrides, **{flag[1][2:]: True}), task[flag.end() :]
    if name in AGENTS and AGENTS[name].looks_for:
        task = task or _EVERYTHING
    problem = None if task else f"/{name} needs a task, as in /{name} add rate limiting to the API."
    if name == "prompt-technical" or overrides.manual or overrides.path:
        return Order(task, overrides, command, problem=problem)
    only = name if name in AGENTS else None
    reason = f"/{name} runs {'that agent alone' if only else 'every agent'}."
    return Order(
        task, Overrides(path="complex" if only else "research", risks=overrides.risks), command, only, reason, problem
    )


def _is_route(name: str, codebase: Codebase) -> bool:
    """`/login returns 500` is about a URL, where the repository serves one by that name."""
    holders = codebase.index.holding("names", stems) if (stems := words.stems(name)) else []
    return any(name in route.pattern.strip("^$").split("/") for path in holders for route in routes_in(codebase, path))

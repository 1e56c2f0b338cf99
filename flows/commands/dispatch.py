"""Handing a command to its executor."""

from collections.abc import Callable

from ...agents.core.results import Brief, Reply
from ...agents.registry import AUDITORS
from ...codebase.syntax.parsed import Progress
from ...config.assistant import commands_of
from ...config.errors import InputError
from ...config.home import Home
from ...config.servers import ToolServer, find_server, is_approved, known_servers, set_approval
from ...routing.commands import BUILT_IN_SERVER, Command
from ...routing.orders import SLASH_COMMANDS
from ...routing.router import Route
from ...routing.workspace import Workspace
from .. import auditing
from . import repo_tools

# Asks the user whether a repository's server may be started.
Approve = Callable[[ToolServer], bool]

_DESCRIPTION_CHARACTERS = 80


def execute(
    prompt: str,
    route: Route,
    command: Command,
    workspace: Workspace,
    use_cache: bool,
    approve: Approve | None,
    progress: Progress,
    model: str | None = None,
) -> Brief:
    codebase = workspace.codebase
    brief = Brief(
        prompt=prompt, repository=codebase.root.name, branch=codebase.snapshot.branch, route=route, summary=""
    )
    server, _, tool = command.name.partition(".")
    if command.name == "help":
        return brief.model_copy(update={"summary": "Begin a prompt with one of these.", "result": _help(workspace)})
    if command.name == "audit":
        return _audit(brief, command.arguments.split(), workspace, use_cache, progress, model)
    if server == BUILT_IN_SERVER:
        return repo_tools.call(brief, tool, command, codebase)
    chosen = find_server(server, workspace.settings, codebase.root)
    check_approval(chosen, workspace.home, approve)
    from . import mcp_client  # Importing the SDK takes over a second.

    progress(f"Calling {command.name}")
    reply = mcp_client.call(chosen, workspace.home, tool, command, workspace.settings.tool_seconds)
    summary = f"`@{command.name}` {'reported an error' if reply.is_error else 'answered'}."
    return brief.model_copy(update={"summary": summary, "result": reply, "complete": not reply.is_error})


def check_approval(server: ToolServer, home: Home, approve: Approve | None) -> None:
    if is_approved(server, home):
        return
    if not (approve and approve(server)):
        raise InputError(
            f"The repository's server {server.name!r} {server.described}, and you have not approved that. "
            f"If you trust it, run `hybridflow tools approve {server.name}`."
        )
    set_approval(home, server.root, server.name, server.digest)


def _audit(
    brief: Brief, given: list[str], workspace: Workspace, use_cache: bool, progress: Progress, model: str | None
) -> Brief:
    since = given.pop(given.index("--since") + 1) if "--since" in given[:-1] else None
    only = [word for word in given if not (since and word == "--since")]
    if len(only) > 1 and set(only).isdisjoint(AUDITORS):
        raise InputError(
            f"Write /audit, with any of {', '.join(AUDITORS)} and --since REF. For one topic, use /security TASK."
        )
    codebase = workspace.codebase
    job = auditing.prepare(
        codebase.root,
        only,
        since,
        None,
        None,
        no_cache=not use_cache,
        processes=codebase.processes,
        progress=progress,
        model=model,
        no_engine=workspace.settings.no_engine,
    )
    audit = auditing.carry_out(job).audit
    shared = {name: getattr(audit, name) for name in ("summary", "complete", "run_url", "agents", "findings", "model")}
    return brief.model_copy(update=shared | {"result": Reply(text="", data=audit.model_dump(mode="json"))})


def _help(workspace: Workspace) -> Reply:
    root = workspace.codebase.root
    entries = {
        f"/{name} {text.partition(':')[0]}".strip(): text.partition(": ")[2] for name, text in SLASH_COMMANDS.items()
    }
    for name, definition in commands_of(root).items():
        if name not in SLASH_COMMANDS:
            entries[f"/{name}"] = definition.header.get("description", definition.path)[:_DESCRIPTION_CHARACTERS]
    entries |= {tool.usage(name): tool.purpose for name, tool in repo_tools.TOOLS.items()}
    servers, trouble = known_servers(workspace.settings, root)
    entries |= {"@SERVER.TOOL": trouble} if trouble else {}
    for name in servers:
        entries[f"@{name}.TOOL key:value"] = f"`hybridflow tools list {name}` shows its tools"
    width = max(map(len, entries))
    return Reply(text="\n".join(f"{form:<{width}}  {text}" for form, text in entries.items()), data={**entries})

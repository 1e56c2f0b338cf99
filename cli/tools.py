"""`tools`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from ..cache.git import find_root
from ..config.errors import InputError, suggest
from ..config.home import Home
from ..config.servers import ToolServer, find_server, is_approved, server_names, set_approval
from ..config.settings import Settings
from ..config.wording import code
from ..flows.commands.dispatch import check_approval
from ..reports.outline import Item, Outline
from .options import Format, Repo
from .terminal import print_json, print_outline
from .upkeep import report

Name = Annotated[str, Parameter(help="The server's name.")]

tools = App(name="tools", help="The MCP servers that `ask @server.tool` can call.")


@tools.command(name="list")
def list_tools(
    name: Annotated[str | None, Parameter(help="Start this server, and list its tools.")] = None,
    /,
    *,
    repo: Repo = None,
    format: Format = "text",
) -> None:
    """List the servers, or one server's tools."""
    home, root = Home.locate(), find_root(repo)
    settings = Settings.load(home, root)
    if name is None:
        found = [_entry(server_name, settings, root, home) for server_name in server_names(settings, root)]
        items = [
            Item(f"{code(str(entry['name']))}{'' if entry['approved'] else ', not approved,'} {entry['does']}")
            for entry in found
        ]
    else:
        from ..flows.commands import mcp_client

        server = _named(name, repo)
        check_approval(server, home, None)
        described = mcp_client.tools(server, home, settings.tool_seconds)
        found = [{"usage": usage, "description": text} for usage, text in described.items()]
        items = [Item(code(usage), [text.strip().partition("\n")[0]]) for usage, text in described.items()]
    if format == "json":
        print_json({"tools" if name else "servers": found})
    else:
        print_outline(Outline("" if items else "There are none.", items, []))


@tools.command
def approve(name: Name, /, *, repo: Repo = None, format: Format = "text") -> None:
    """Let a server of the repository's .mcp.json start, for as long as its definition stays as it is."""
    server = _named(name, repo)
    set_approval(Home.locate(), server.root, name, server.digest)
    report(format, {"approved": name}, f"Approved: {name} {server.described}")


@tools.command
def revoke(name: Name, /, *, repo: Repo = None, format: Format = "text") -> None:
    """Withdraw an approval."""
    server = _named(name, repo)
    set_approval(Home.locate(), server.root, name, None)
    report(format, {"revoked": name}, f"{name} will not start until you approve it again.")


def _entry(name: str, settings: Settings, root: Path, home: Home) -> dict[str, object]:
    try:
        server = find_server(name, settings, root)
    except InputError as error:
        return {"name": name, "does": f"cannot be used: {error}", "approved": False}
    return {"name": name, "does": server.described, "approved": is_approved(server, home)}


def _named(name: str, repo: Repo) -> ToolServer:
    root = find_root(repo)
    settings = Settings.load(Home.locate(), root)
    if name not in (known := server_names(settings, root)):
        raise InputError(
            f"There is no server called {name!r}. {suggest(name, known) if known else 'Define it in .mcp.json.'}"
        )
    return find_server(name, settings, root)

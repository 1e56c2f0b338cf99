"""An MCP server for the tests: over standard input, or with a port as its argument, over HTTP."""

import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("test")


@server.tool()
def repeat(text: str, times: int = 1) -> str:
    """Say it again."""
    if times > 9:
        raise ToolError("That is too often.")
    return text * times


@server.tool()
def surroundings() -> dict[str, str]:
    return {"folder": str(Path.cwd()), **{name: value for name, value in os.environ.items() if "TOKEN" in name}}


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def die() -> None:
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()

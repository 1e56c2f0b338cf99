"""The MCP server's tools."""

import asyncio
import logging
import time
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from ...agents.registry import AUDITORS
from ...config.guard import without_traceback
from ...config.version import VERSION
from ...routing.overrides import PathName
from ..runner import client
from . import SERVER_NAME
from .answers import Files, Findings, Research, Routing
from .tools import Message, carry_out

T = TypeVar("T", bound=BaseModel)

TOKENS, LEAST_TOKENS, MOST_TOKENS = 4000, 500, 20_000
_SECONDS_BETWEEN_COUNTS = 0.5
Task = Annotated[str, Field(description="The task, in the user's words.")]
Budget = Annotated[int, Field(ge=LEAST_TOKENS, le=MOST_TOKENS, description="`omitted` counts what does not fit.")]
if TYPE_CHECKING:
    AuditorName = str
else:
    AuditorName = Literal[tuple(AUDITORS)]


def build(root: Path) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(SERVER_NAME, version=VERSION, log_level="WARNING")
    # The SDK gives the root logger a handler, which would print every line of Prefect's.
    for handler in logging.getLogger().handlers:
        handler.setLevel(logging.WARNING)
        handler.addFilter(without_traceback)
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    async def ask(
        prompt: Task, context: Context, path: PathName | None = None, max_tokens: Budget = TOKENS
    ) -> Research:
        """Answer a question about the code, or plan a change to it, with places. `path` overrules the score."""
        call = _Call(root, context, "Scoring the task")
        return await call(Research, "ask", prompt=prompt, path=path, max_tokens=max_tokens)

    async def route(prompt: Task, context: Context) -> Routing:
        """Say how much research a task deserves, and which specialists fit it. Runs no agent."""
        return await _Call(root, context, "Scoring the task")(Routing, "route", prompt=prompt, max_tokens=TOKENS)

    async def search(
        prompt: Task, context: Context, limit: Annotated[int, Field(ge=1, le=100)] = 10, max_tokens: Budget = TOKENS
    ) -> Files:
        """Rank the files and symbols that a task, a bug report or a name is about."""
        call = _Call(root, context, "Searching")
        return await call(Files, "search", prompt=prompt, limit=limit, max_tokens=max_tokens)

    async def audit(
        context: Context,
        only: list[AuditorName] | None = None,
        since: Annotated[str | None, Field(description="A git ref. Only what is new since then is reported.")] = None,
        max_tokens: Budget = TOKENS,
    ) -> Findings:
        """Find security faults, wasted work and broken conventions in the repository, gravest first."""
        call = _Call(root, context, "Reading the repository")
        return await call(Findings, "audit", only=only or [], since=since, max_tokens=max_tokens)

    for function in (ask, route, search, audit):
        tool(function)
    return server


class _Call:
    """It works in a thread, so that the server goes on answering, and passes its progress to the client."""

    def __init__(self, root: Path, context: Context, first: str) -> None:
        self._root, self._context, self._first = root, context, first
        self._loop, self._numbers, self._told = asyncio.get_running_loop(), count(1), 0.0
        self._outcome: Message = {}

    async def __call__(self, shape: type[T], name: str, **arguments: object) -> T:
        await self._context.report_progress(next(self._numbers), message=self._first)
        call = {"name": name, "root": str(self._root), "arguments": arguments}
        await anyio.to_thread.run_sync(self._work, call, abandon_on_cancel=True)
        if "error" in self._outcome:
            raise ToolError(self._outcome["error"])
        return shape.model_validate(self._outcome["result"])

    def _work(self, call: Message) -> None:
        for message in client.call_tool(call):
            self._hear(message)
        if not self._outcome:
            carry_out(call, self._hear)
            client.start_if_missing([])

    def _hear(self, message: Message) -> None:
        if (text := message.get("progress")) is None:
            self._outcome = message
        elif " of " not in text or time.monotonic() - self._told >= _SECONDS_BETWEEN_COUNTS:
            self._told = time.monotonic()
            report = self._context.report_progress(next(self._numbers), message=text)
            asyncio.run_coroutine_threadsafe(report, self._loop)

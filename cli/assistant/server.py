"""The MCP server's tools."""

import asyncio
import logging
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from ...agents.registry import AUDITORS
from ...codebase.search.matches import search as search_codebase
from ...codebase.syntax.parsed import Progress
from ...config.errors import HybridflowError, InputError
from ...config.faults import unexpected
from ...config.guard import without_traceback
from ...config.prompts import clean_prompt
from ...config.version import VERSION
from ...flows import asking, auditing
from ...reports.findings import gaps
from ...routing.overrides import Overrides, PathName
from ...routing.router import Route, choose_route
from ...routing.workspace import Workspace
from . import SERVER_NAME
from .answers import Files, Findings, LikelyFile, Research, Routing

T = TypeVar("T")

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

        def work(progress: Progress) -> Research:
            text, overrides = clean_prompt(prompt), Overrides(path=path)
            workspace = Workspace.open(root, progress, processes=True)
            _task_only(choose_route(text, workspace, overrides))
            # Calling this tool is the yes that the moderate path asks for.
            result = asking.answer(text, workspace, overrides, confirm=lambda _: True, progress=progress)
            result.record()
            return Research.of(result.brief).within(max_tokens)

        return await _reporting(context, "Scoring the task", work)

    async def route(prompt: Task, context: Context) -> Routing:
        """Say how much research a task deserves, and which specialists fit it. Runs no agent."""

        def work(progress: Progress) -> Routing:
            text, workspace = clean_prompt(prompt), Workspace.open(root, progress, processes=True)
            return Routing.of(_task_only(choose_route(text, workspace, Overrides()))).within(TOKENS)

        return await _reporting(context, "Scoring the task", work)

    async def search(
        prompt: Task, context: Context, limit: Annotated[int, Field(ge=1, le=100)] = 10, max_tokens: Budget = TOKENS
    ) -> Files:
        """Rank the files and symbols that a task, a bug report or a name is about."""

        def work(progress: Progress) -> Files:
            text, codebase = clean_prompt(prompt), Workspace.open(root, progress, processes=True).codebase
            files = [LikelyFile.of(match.file) for match in search_codebase(codebase, text, limit)]
            notes = [item.text for item in gaps([], codebase.snapshot.skipped)]
            return Files(files=files, complete=not notes, notes=notes).within(max_tokens)

        return await _reporting(context, "Searching", work)

    async def audit(
        context: Context,
        only: list[AuditorName] | None = None,
        since: Annotated[str | None, Field(description="A git ref. Only what is new since then is reported.")] = None,
        max_tokens: Budget = TOKENS,
    ) -> Findings:
        """Find security faults, wasted work and broken conventions in the repository, gravest first."""

        def work(progress: Progress) -> Findings:
            job = auditing.prepare(
                root, only or (), since, None, None, no_cache=False, processes=True, progress=progress
            )
            return Findings.of(auditing.carry_out(job)).within(max_tokens)

        return await _reporting(context, "Reading the repository", work)

    for function in (ask, route, search, audit):
        tool(function)
    return server


def _task_only(route: Route) -> Route:
    """These tools are marked as read-only, so no prompt may have them start another server's."""
    if route.problem or (route.command and not route.task):
        raise InputError(route.problem or "This takes a task, and not a command. Describe the task in words.")
    return route


async def _reporting(context: Context, first: str, work: Callable[[Progress], T]) -> T:
    """Work in a thread, so that the server goes on answering, and pass its progress to the client."""
    loop, numbers, last = asyncio.get_running_loop(), count(1), 0.0

    def progress(message: str) -> None:
        nonlocal last
        if " of " not in message or time.monotonic() - last >= _SECONDS_BETWEEN_COUNTS:
            last = time.monotonic()
            asyncio.run_coroutine_threadsafe(context.report_progress(next(numbers), message=message), loop)

    def attempt() -> T:
        try:
            return work(progress)
        except (HybridflowError, OSError) as error:
            raise ToolError(str(error)) from error
        except BaseException as error:
            # Not even a panic in a compiled library should end the server.
            raise ToolError(str(unexpected(error))) from error

    await context.report_progress(next(numbers), message=first)
    return await anyio.to_thread.run_sync(attempt, abandon_on_cancel=True)

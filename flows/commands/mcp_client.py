"""Calling MCP servers through the official SDK."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncGenerator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TextIO, TypeVar, cast

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent, Tool
from pydantic import JsonValue

from ...agents.core.results import Reply
from ...config.errors import HybridflowError, InputError, suggest
from ...config.home import Home, private_folder
from ...config.network import transport_options
from ...config.servers import ToolServer
from ...routing.commands import Command
from . import parameters

T = TypeVar("T")

_PAGES = 50
_LAST_WORDS = 200

# Without a handler, the SDK's tracebacks would be printed beside the one line that explains the failure.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def call(server: ToolServer, home: Home, name: str, command: Command, seconds: float) -> Reply:
    async def work(client: Client) -> Reply:
        tools = {tool.name: tool for tool in await _tools(client)}
        if name not in tools:
            raise InputError(
                f"The server {server.name!r} has no tool {name!r}. {suggest(name, tools) if tools else 'It has none.'}"
            )
        result = await client.call_tool(name, parameters.checked(command, tools[name].input_schema))
        parts = (
            block.text if isinstance(block, TextContent) else f"({block.type} content, not shown)"
            for block in result.content
        )
        if result.is_error:
            said = server.without_credentials("\n".join(parts))
            return Reply(text=said, data=_without_credentials(server, result.structured_content), is_error=True)
        return Reply(text="\n".join(parts), data=result.structured_content)

    return _with_client(server, home, seconds, work)


def tools(server: ToolServer, home: Home, seconds: float) -> dict[str, str]:
    """Each tool's description, by the way to call it."""
    found = _with_client(server, home, seconds, _tools)
    return {parameters.usage(f"{server.name}.{tool.name}", tool.input_schema): tool.description or "" for tool in found}


def _without_credentials(server: ToolServer, data: JsonValue) -> JsonValue:
    if isinstance(data, dict):
        return {name: _without_credentials(server, value) for name, value in data.items()}
    if isinstance(data, list):
        return [_without_credentials(server, value) for value in data]
    return server.without_credentials(data) if isinstance(data, str) else data


async def _tools(client: Client) -> list[Tool]:
    found: list[Tool] = []
    cursor = None
    for _ in range(_PAGES):
        page = await client.list_tools(cursor=cursor)
        found += page.tools
        if not (cursor := page.next_cursor):
            break
    return found


def _with_client(server: ToolServer, home: Home, seconds: float, work: Callable[[Client], Awaitable[T]]) -> T:
    with tempfile.TemporaryFile("w+", errors="replace") as errors:

        async def run() -> T:
            with anyio.fail_after(seconds):
                async with _connected(server, home, cast(TextIO, errors), seconds) as client:
                    return await work(client)

        try:
            return _run(run)
        except Exception as error:
            errors.seek(0)
            # The cause is not chained, since its words may hold a credential.
            raise _explained(server, _innermost(error), errors.read(), seconds) from None


def _run(work: Callable[[], Awaitable[T]]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return anyio.run(work)
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(lambda: anyio.run(work)).result()


@asynccontextmanager
async def _connected(server: ToolServer, home: Home, errors: TextIO, seconds: float) -> AsyncGenerator[Client]:
    given, expand = server.definition, server.expand
    headers = {name: expand(value) for name, value in given.headers.items()}

    def http_client(*_: object, **options: Any) -> httpx2.AsyncClient:  # noqa: ANN401
        route = httpx2.AsyncHTTPTransport(**transport_options(expand(given.url)))
        return httpx2.AsyncClient(transport=route, **options)

    async with AsyncExitStack() as stack:
        if given.command:
            # In the repository's folder, a command such as `npx` or `python -m` would prefer the repository's code.
            # The SDK passes on only harmless variables, such as PATH, besides those of the definition.
            started = StdioServerParameters(
                command=expand(given.command),
                args=list(map(expand, given.args)),
                env={name: expand(value) for name, value in given.env.items()},
                cwd=server.root if server.from_repository else private_folder(home.config),
            )
            transport = stdio_client(started, errors)
        elif given.type == "sse":
            transport = sse_client(expand(given.url), headers, httpx_client_factory=http_client)
        else:
            http = await stack.enter_async_context(http_client(headers=headers, timeout=seconds))
            transport = streamable_http_client(expand(given.url), http_client=http)
        yield await stack.enter_async_context(Client(transport))


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = cast("BaseExceptionGroup[BaseException]", error).exceptions[0]
    return error


def _explained(server: ToolServer, error: BaseException, printed: str, seconds: float) -> HybridflowError:
    who = f"The server {server.name!r}"
    if isinstance(error, HybridflowError):
        return error
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return HybridflowError(
            f"{who} did not answer within {seconds:g} s. Check it, or raise the setting `tool_seconds`."
        )
    if isinstance(error, FileNotFoundError | PermissionError) and server.definition.command:
        command = server.without_credentials(server.definition.command)
        return HybridflowError(
            f"{who} cannot start: {command!r}: {error.strerror}. Install it, or correct the command."
        )
    cause = server.without_credentials(str(error)).partition("\n")[0]
    last_words = server.without_credentials(printed.strip().rpartition("\n")[2])[:_LAST_WORDS]
    said = f" Its last words were: {last_words}" if last_words else " Check that it runs."
    return HybridflowError(f"{who} failed: {cause[:_LAST_WORDS].rstrip('.') or type(error).__name__}.{said}")

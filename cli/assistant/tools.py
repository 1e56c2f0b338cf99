"""What the MCP server's tools do. The runner does it where there is one, and otherwise the server itself."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...codebase.search.matches import search as search_codebase
from ...codebase.syntax.parsed import Progress
from ...config.errors import HybridflowError, InputError
from ...config.faults import unexpected
from ...config.prompts import clean_prompt
from ...flows import asking, auditing
from ...reports.findings import gaps
from ...routing.overrides import Overrides, PathName
from ...routing.router import Route, choose_route
from ...routing.workspace import Workspace
from .answers import Files, Findings, LikelyFile, Research, Routing

# Each is a JSON object on a line, with one key: `progress`, and at last `result` or `error`.
Message = dict[str, Any]


def ask(root: Path, progress: Progress, prompt: str, path: PathName | None, max_tokens: int) -> Research:
    text, overrides = clean_prompt(prompt), Overrides(path=path)
    workspace = Workspace.open(root, progress, processes=True)
    _task_only(choose_route(text, workspace, overrides))
    # Calling this tool is the yes that the moderate path asks for.
    result = asking.answer(text, workspace, overrides, confirm=lambda _: True, progress=progress)
    result.record()
    return Research.of(result.brief).within(max_tokens)


def route(root: Path, progress: Progress, prompt: str, max_tokens: int) -> Routing:
    text, workspace = clean_prompt(prompt), Workspace.open(root, progress, processes=True)
    return Routing.of(_task_only(choose_route(text, workspace, Overrides()))).within(max_tokens)


def search(root: Path, progress: Progress, prompt: str, limit: int, max_tokens: int) -> Files:
    text, codebase = clean_prompt(prompt), Workspace.open(root, progress, processes=True).codebase
    files = [LikelyFile.of(match.file) for match in search_codebase(codebase, text, limit)]
    notes = [item.text for item in gaps([], codebase.snapshot.skipped)]
    return Files(files=files, complete=not notes, notes=notes).within(max_tokens)


def audit(root: Path, progress: Progress, only: list[str], since: str | None, max_tokens: int) -> Findings:
    job = auditing.prepare(root, only, since, None, None, no_cache=False, processes=True, progress=progress)
    return Findings.of(auditing.carry_out(job).audit).within(max_tokens)


_TOOLS: dict[str, Callable[..., BaseModel]] = {tool.__name__: tool for tool in (ask, route, search, audit)}


def carry_out(call: Message, say: Callable[[Message], None]) -> None:
    """`call` has the tool's `name`, the repository's `root` and the other `arguments`."""

    def progress(text: str) -> None:
        say({"progress": text})

    try:
        result = _TOOLS[call["name"]](Path(call["root"]), progress, **call["arguments"])
        say({"result": result.model_dump(mode="json", by_alias=True)})
    except (HybridflowError, OSError) as error:
        say({"error": str(error)})
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # Not even a panic in a compiled library should end the server.
        say({"error": str(unexpected(error))})


def carry_out_piped() -> int:
    carry_out(json.load(sys.stdin), lambda message: print(json.dumps(message), flush=True))
    return 0


def _task_only(route: Route) -> Route:
    """These tools are marked as read-only, so no prompt may have them start another server's."""
    if route.problem or (route.command and not route.task):
        raise InputError(route.problem or "This takes a task, and not a command. Describe the task in words.")
    return route

"""`init` and `mcp`."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...cache.git import find_root
from ...config.wording import code, counted, listed
from ...reports.outline import Item, Outline
from ..options import Format, Repo
from ..terminal import Activity, can_ask, print_json, print_outline
from . import installing


def init(
    *,
    repo: Repo = None,
    remove: Annotated[bool, Parameter(help="Take out what `init` added.")] = False,
    dry_run: Annotated[bool, Parameter(help="Show the changes, and make none.")] = False,
    yes: Annotated[bool, Parameter(help="At a terminal, do not ask first.")] = False,
    format: Format = "text",
) -> None:
    """Add the prompt hook and the MCP server to a repository's Claude Code settings."""
    root = find_root(repo)
    program = "hybridflow" if shutil.which("hybridflow") else str(Path(sys.executable).with_name("hybridflow"))
    changes = installing.removals(root) if remove else installing.additions(root, program)
    is_text, is_applied = format == "text", bool(changes) and not dry_run
    if is_text and changes:
        print_outline(Outline("", [], [], verbatim="\n\n".join(change.diff for change in changes) + "\n"))
    if is_applied and is_text and can_ask() and not yes:
        is_applied = Activity().confirm(f"Change {counted(len(changes), 'file')}?")
    if is_applied:
        for change in changes:
            change.apply(root)
    notes: list[str] = []
    if is_applied and not remove:
        notes.append("Start Claude Code again, and approve the `hybridflow` server when it asks.")
        if program != "hybridflow":
            notes.append("`hybridflow` is not on the PATH, so the files name it by a path that only this machine has.")
    if not is_text:
        listing = [{"path": change.path, "action": change.action, "diff": change.diff} for change in changes]
        print_json({"applied": is_applied, "changes": listing, "notes": notes})
    elif is_applied:
        print_outline(
            Outline(f"Changed {listed(code(change.path) for change in changes)}.", list(map(Item, notes)), [])
        )
    else:
        unchanged = "There is nothing to remove." if remove else "It is set up already."
        print_outline(Outline("Nothing was changed." if changes else unchanged, [], []))


def mcp(*, repo: Repo = None) -> None:
    """Serve ask, route, search and audit to an MCP client, on standard input and output."""
    from .server import build  # The SDK takes over a second to import.

    build(find_root(repo or os.environ.get("CLAUDE_PROJECT_DIR") or None)).run()

"""`search`. It imports neither routing nor the agents, so that it starts quickly."""

from typing import Annotated

from cyclopts import Parameter

from ..cache.git import find_root
from ..codebase.codebase import Codebase
from ..codebase.search.matches import search as search_codebase
from ..config.errors import HybridflowError
from ..config.home import Home
from ..config.prompts import clean_prompt
from ..config.settings import Settings
from ..reports.files import search_outline
from .options import Format, Prompt, Repo, check_limit
from .terminal import Activity, complain, print_json, print_outline, read_prompt


def search(
    prompt: Prompt,
    /,
    *,
    repo: Repo = None,
    format: Format = "text",
    limit: Annotated[int, Parameter(help="How many files to list.")] = 10,
) -> int:
    """Rank the files and symbols that a task is about."""
    text = clean_prompt(read_prompt(prompt))
    check_limit(limit)
    root, home = find_root(repo), Home.locate()
    with Activity() as activity:
        codebase = Codebase.open(root, home, Settings.load(home, root), activity, processes=True)
        files = [match.file for match in search_codebase(codebase, text, limit)]
    unreadable = [entry for entry in codebase.snapshot.skipped if not entry.lasting]
    if format == "json":
        print_json(
            {"files": [file.model_dump() for file in files], "unreadable": [entry.model_dump() for entry in unreadable]}
        )
    else:
        print_outline(search_outline(files))
    for entry in unreadable:
        complain(f"Incomplete: {entry.path} {entry.reason}.")
    return HybridflowError.exit_status if unreadable else 0

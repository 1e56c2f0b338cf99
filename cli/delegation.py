"""`check-agents`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..components.delegation.checking import check
from ..config.errors import HybridflowError, InputError
from ..reports.delegation import check_outline
from .options import GATE_FAILED, Format, Repo
from .terminal import print_json, print_outline


def check_agents(
    folder: Annotated[
        Path | None, Parameter(help="A folder of agents, or a project. By default, the repository.")
    ] = None,
    /,
    *,
    repo: Repo = None,
    fail_on: Annotated[
        Literal["low", "medium", "high"] | None, Parameter(help="Exit 1 on a hybrid agent from this severity.")
    ] = None,
    strict: Annotated[bool, Parameter(help="Treat agents that only execute as hybrids are treated.")] = False,
    format: Format = "text",
    verbose: Annotated[bool, Parameter(help="List every agent, line and migration step.")] = False,
) -> int:
    """Find the assistant's agents that both direct work and do it themselves."""
    try:
        result = check(folder, repo, fail_on, strict=strict)
    except InputError as error:
        if format == "json":
            print_json({"status": "error", "error": "bad_input", "message": str(error)})
        raise
    if format == "json":
        print_json(result)
    else:
        print_outline(check_outline(result, verbose=verbose))
    if result.unreadable:
        return HybridflowError.exit_status
    return GATE_FAILED if result.gate and result.gate.failing else 0

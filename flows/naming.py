"""How a run appears in the Prefect UI, whether a flow made it or it was recorded afterwards."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..reports.outline import printable

if TYPE_CHECKING:
    from prefect import Flow

AnyFlow = TypeVar("AnyFlow", bound="Flow[Any, Any]")

TAG = "hybridflow"
_NAME_CHARACTERS = 70
# Prefect refuses parameters over 512 KiB.
_PROMPT_CHARACTERS = 10_000


def run_name(prompt: str) -> str:
    # Prefect does not allow these characters in names.
    name = " ".join(re.sub(r"[/%&<>]", " ", printable(prompt[: 4 * _NAME_CHARACTERS])).split()) or "ask"
    return name if len(name) <= _NAME_CHARACTERS else name[: _NAME_CHARACTERS - 1].rstrip() + "\u2026"


def run_tags(kind: str, repository: str, branch: str | None) -> list[str]:
    return [
        TAG,
        kind,
        f"repo:{printable(repository)}",
        *([f"branch:{printable(branch)}"] if branch else []),
    ]


def parameters(prompt: str, root: Path) -> dict[str, str]:
    return {"prompt": prompt[:_PROMPT_CHARACTERS], "repository": printable(str(root))}


def with_plain_parameters(flow: AnyFlow) -> AnyFlow:
    """Have a flow show only its texts. For the rest, Prefect would import all of FastAPI."""

    def shown(parameters: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in parameters.items() if type(value) is str}

    flow.serialize_parameters = shown
    return flow

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..config.errors import InputError

GATE_FAILED = 1

Prompt = Annotated[
    str, Parameter(help="The task, in your own words. `-` reads standard input.", allow_leading_hyphen=True)
]
Repo = Annotated[Path | None, Parameter(help="The repository. By default, the one around the working directory.")]
Format = Annotated[Literal["text", "json"], Parameter(help="How to print the result.")]
Model = Annotated[
    str | None, Parameter(help="Let the agents ask a model: anthropic, anthropic:NAME, openai:NAME or none.")
]
Risks = Annotated[
    list[str] | None,
    Parameter(
        help="Multiply the score: security-critical, high-impact, multi-team or external-dependency. May be repeated."
    ),
]


def check_limit(limit: int) -> None:
    if limit < 1:
        raise InputError(f"--limit is {limit}. Give a number from 1.")


NoEngine = Annotated[bool, Parameter(help="Start no server, leave no process behind and record nothing.")]

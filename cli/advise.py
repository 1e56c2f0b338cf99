"""`advise`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from ..components.advisor.advising import Advisor
from ..config.errors import HybridflowError
from ..config.wording import code
from ..reports.advice import advice_outline, metrics_outline
from ..reports.outline import Outline
from .options import Format, Repo
from .terminal import print_json, print_outline

advise = App(name="advise", help="Suggest skills, commands and subagents for what you repeat.")

Transcripts = Annotated[Path | None, Parameter(help="A folder of your assistant's .jsonl transcripts, to read too.")]
Name = Annotated[str, Parameter(help="The suggestion's name.")]


@advise.default
def suggest(
    *,
    repo: Repo = None,
    transcripts: Transcripts = None,
    format: Format = "text",
    verbose: Annotated[bool, Parameter(help="List every occurrence, and the patterns that are not suggested.")] = False,
) -> int:
    advice = Advisor.open(repo).advise(transcripts)
    if format == "json":
        print_json(advice)
    else:
        print_outline(advice_outline(advice, verbose=verbose))
    return HybridflowError.exit_status if advice.sources.unreadable else 0


@advise.command
def accept(name: Name, /, *, repo: Repo = None, transcripts: Transcripts = None, format: Format = "text") -> None:
    """Write a suggestion's first draft into .claude/. Nothing is overwritten."""
    found = Advisor.open(repo).accept(name, transcripts)
    _say(format, f"Wrote {code(found.path)}. Read it before you commit it.", name=name, path=found.path)


@advise.command
def dismiss(name: Name, /, *, repo: Repo = None, transcripts: Transcripts = None, format: Format = "text") -> None:
    """Never make this suggestion again."""
    Advisor.open(repo).dismiss(name, transcripts)
    _say(format, f"{code(name)} will not be suggested again.", name=name)


@advise.command
def stats(*, repo: Repo = None, format: Format = "text") -> None:
    """Count the patterns, the suggestions and those that were accepted."""
    metrics = Advisor.open(repo).metrics()
    if format == "json":
        print_json(metrics)
    else:
        print_outline(metrics_outline(metrics))


@advise.command
def forget(*, repo: Repo = None, format: Format = "text") -> None:
    """Erase the repository's prompts, suggestions and dismissals."""
    Advisor.open(repo).forget()
    _say(format, "The advisor has forgotten this repository.")


def _say(format: str, message: str, **fields: str) -> None:
    if format == "json":
        print_json({"message": message, **fields})
    else:
        print_outline(Outline(message, [], []))

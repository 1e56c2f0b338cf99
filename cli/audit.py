"""`audit`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..agents.audit.results import Audit
from ..agents.registry import AUDITORS
from ..cache.git import prefix
from ..codebase.files.roles import role_of
from ..config.errors import HybridflowError, InputError
from ..config.home import check_writable, write_result
from ..flows import auditing
from ..reports.audit import audit_markdown, audit_outline
from ..reports.sarif import to_sarif
from ..reports.terminal import to_text
from .options import GATE_FAILED, Model, NoEngine, Repo
from .terminal import Activity, complain, json_text, print_outline

Form = Literal["text", "json", "markdown", "sarif", "html"]
_BY_SUFFIX: dict[str, Form] = {".json": "json", ".md": "markdown", ".sarif": "sarif", ".html": "html", ".htm": "html"}


def audit(
    *,
    repo: Repo = None,
    only: Annotated[list[str] | None, Parameter(help=f"Run one of: {', '.join(AUDITORS)}. May be repeated.")] = None,
    since: Annotated[str | None, Parameter(help="Report what is new since this branch left that ref.")] = None,
    baseline: Annotated[Path | None, Parameter(help="Report what this baseline does not hold.")] = None,
    write_baseline: Annotated[Path | None, Parameter(help="Accept today's findings into this file.")] = None,
    fail_on: Annotated[
        str | None, Parameter(help="Exit 1 on a new finding from this severity: info, low, medium, high or critical.")
    ] = None,
    imports: Annotated[
        list[Path] | None, Parameter(name="--import", help="Merge another scanner's SARIF file. May be repeated.")
    ] = None,
    low_confidence: Annotated[bool, Parameter(help="Also report the findings of low confidence.")] = False,
    routes: Annotated[bool, Parameter(help="List the routes with their guards, in text and Markdown.")] = False,
    format: Annotated[Form | None, Parameter(help="By default text, or what the suffix of --output says.")] = None,
    output: Annotated[Path | None, Parameter(help="Write the report to this file.")] = None,
    model: Model = None,
    no_cache: Annotated[bool, Parameter(help="Parse every file, and store nothing.")] = False,
    no_engine: NoEngine = False,
    verbose: Annotated[bool, Parameter(help="List every finding, the remaining ones too.")] = False,
) -> int:
    """Look for faults in a whole repository."""
    if output:
        check_writable(output)
        if any(path and path.resolve() == output.resolve() for path in (baseline, write_baseline)):
            raise InputError(f"--output would overwrite the baseline {output}. Name another file.")
        if any(path.resolve() == output.resolve() for path in imports or ()):
            raise InputError(f"--output would overwrite the imported file {output}. Name another file.")
        if output.is_file() and role_of(output.name) in ("source", "test"):
            raise InputError(f"--output would overwrite the source file {output}. Name another file.")
    form = format or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    with Activity() as activity:
        job = auditing.prepare(
            repo,
            only or (),
            since,
            baseline,
            fail_on,
            no_cache=no_cache,
            processes=True,
            progress=activity,
            low_confidence=low_confidence or None,
            imports=imports or (),
            model=model,
            no_engine=no_engine,
        )
        result, _, secretive = auditing.carry_out(job, write_baseline)
    if form == "text" and not output:
        print_outline(audit_outline(result, verbose=verbose, routes=routes))
    else:

        def lines(path: str) -> list[str]:
            return [] if path in secretive else job.codebase.lines(path)

        text = render(result, form, verbose, lines, prefix(job.codebase.root) if form == "sarif" else "", routes=routes)
        if output:
            write_result(output, text)
            complain(f"{result.summary.replace('`', '')} The report is in {output}.")
        else:
            print(text, end="", flush=True)
    if not result.complete:
        return HybridflowError.exit_status
    return GATE_FAILED if result.gate and result.gate.failing else 0


def render(
    result: Audit,
    form: Form,
    verbose: bool,
    lines: Callable[[str], list[str]] | None = None,
    folder: str = "",
    *,
    routes: bool = False,
) -> str:
    match form:
        case "text":
            return to_text(audit_outline(result, verbose=verbose, routes=routes))
        case "json":
            return json_text(result)
        case "markdown":
            return audit_markdown(result, verbose=verbose, routes=routes)
        case "sarif":
            return to_sarif(result, folder)
        case "html":
            from ..reports.html import to_html  # Importing Jinja would slow every other command.

            return to_html(result, lines)

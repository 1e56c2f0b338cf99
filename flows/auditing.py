"""One audit's way: check what was asked, run the flow, write the baseline."""

from collections.abc import Iterable
from pathlib import Path

from ..agents.audit import baseline as baselines
from ..agents.audit.composing import Earlier
from ..agents.audit.imported.sarif import read_runs
from ..agents.audit.results import Audit, Comparison
from ..agents.registry import AUDITORS
from ..cache.git import find_root, fork_point
from ..codebase.syntax.parsed import Progress, silent
from ..config.errors import InputError, suggest
from ..config.home import Home, check_writable
from ..config.settings import SEVERITIES
from ..tasks.job import AuditJob
from .engine import connection


def audit(
    *,
    repo: str | Path | None = None,
    only: Iterable[str] = (),
    since: str | None = None,
    baseline: str | Path | None = None,
    write_baseline: str | Path | None = None,
    fail_on: str | None = None,
    no_cache: bool = False,
    processes: bool = False,
    low_confidence: bool | None = None,
    imports: str | Path | Iterable[str | Path] = (),
    model: str | None = None,
) -> Audit:
    """Audit a repository. Called inside a Prefect flow, the audit is a subflow on that flow's server.

    `processes` parses on all cores, and needs the usual `if __name__ == "__main__"` guard in a script.
    `low_confidence` overrules the setting of that name. `imports` are other scanners' SARIF files.
    `model` reviews the new findings, and overrules the setting.
    Neither a failed agent nor a failed gate is an exception: see `complete` and `gate`.
    """
    job = prepare(
        repo,
        only,
        since,
        baseline,
        fail_on,
        no_cache=no_cache,
        processes=processes,
        low_confidence=low_confidence,
        imports=imports,
        model=model,
    )
    return carry_out(job, Path(write_baseline) if write_baseline else None)


def prepare(
    repo: str | Path | None,
    only: Iterable[str],
    since: str | None,
    baseline: str | Path | None,
    fail_on: str | None,
    *,
    no_cache: bool,
    processes: bool,
    progress: Progress = silent,
    low_confidence: bool | None = None,
    imports: str | Path | Iterable[str | Path] = (),
    model: str | None = None,
) -> AuditJob:
    """Bad input is found here, before anything runs."""
    chosen = {only.lower()} if isinstance(only, str) else {name.lower() for name in only}
    if unknown := chosen.difference(AUDITORS):
        name = min(unknown)
        raise InputError(f"No agent called {name!r} audits. {suggest(name, AUDITORS)}")
    if fail_on is not None and fail_on not in SEVERITIES:
        raise InputError(f"There is no severity called {fail_on!r}. {suggest(fail_on.lower(), SEVERITIES)}")
    root = find_root(repo)
    known = None if baseline is None else baselines.read_baseline(Path(baseline))
    fork = None if since is None else (since, fork_point(root, since))
    files = dict.fromkeys(map(Path, [imports] if isinstance(imports, str | Path) else imports))
    runs = [run for file in files for run in read_runs(file)]
    job = AuditJob(root, Home.locate(), not no_cache, progress, processes, model)
    if low_confidence is not None:
        asked = job.settings.audit.model_copy(update={"low_confidence": low_confidence})
        job.settings = job.settings.model_copy(update={"audit": asked})
    job.agents = [name for name in AUDITORS if name in chosen or not chosen]
    job.earlier = [] if known is None else [Earlier(Comparison(kind="baseline", against="the baseline"), known)]
    job.since, job.fail_on, job.to_import = fork, fail_on, runs
    return job


def carry_out(job: AuditJob, new_baseline: Path | None = None) -> Audit:
    if new_baseline:
        check_writable(new_baseline)
    # Reading it also makes sure that the file about to be replaced is a baseline.
    kept = baselines.read_baseline(new_baseline) if new_baseline and _has_content(new_baseline) else []
    with (
        connection.starting(job.home) as pending,
        job.team.ahead(job.agents, job.scope.paths),
        connection.using(pending, job.home, job.progress),
    ):
        from . import audit_flow

        tally, result = audit_flow.run(job)
    if new_baseline and result.complete:
        baselines.write_baseline(new_baseline, tally.to_remember(kept))
        result.notes.append(f"Wrote the baseline to `{new_baseline}`.")
    elif new_baseline:
        result.notes.append("The baseline was not written, because the audit is incomplete.")
    return result


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0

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
from ..tasks.audit import AuditJob, Examined
from ..tasks.task import inside_flow
from .examining import examine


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
    no_engine: bool = False,
) -> Audit:
    """Audit a repository. Called inside a Prefect flow, the audit is a subflow on that flow's server.

    `processes` parses on all cores, and needs the usual `if __name__ == "__main__"` guard in a script.
    `low_confidence` overrules the setting of that name. `imports` are other scanners' SARIF files.
    `model` reviews the new findings, and overrules the setting. `no_engine` is as for `--no-engine`.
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
        no_engine=no_engine,
    )
    return carry_out(job, Path(write_baseline) if write_baseline else None).audit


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
    no_engine: bool = False,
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
    if no_engine:
        job.settings = job.settings.model_copy(update={"no_engine": True})
    job.agents = [name for name in AUDITORS if name in chosen or not chosen]
    job.earlier = [] if known is None else [Earlier(Comparison(kind="baseline", against="the baseline"), known)]
    job.since, job.fail_on, job.to_import = fork, fail_on, runs
    return job


def carry_out(job: AuditJob, new_baseline: Path | None = None) -> Examined:
    if new_baseline:
        check_writable(new_baseline)
        # Reading it also makes sure that the file about to be replaced is a baseline.
        job.remembered = baselines.read_baseline(new_baseline) if _has_content(new_baseline) else []
    examined = _run(job)
    result = examined.audit
    if new_baseline and result.complete:
        baselines.write_baseline(new_baseline, examined.to_remember)
        result.notes.append(f"Wrote the baseline to `{new_baseline}`.")
    elif new_baseline:
        result.notes.append("The baseline was not written, because the audit is incomplete.")
    return examined


def _run(job: AuditJob) -> Examined:
    if job.settings.no_engine and not inside_flow():
        with job.team.ready(job.agents):
            return examine(job)
    from .engine import connection

    with connection.starting(job.home) as pending:
        if connection.is_slow_to_come(pending):
            job.parse()
        with job.team.ready(job.agents), connection.using(pending, job.home, job.progress):
            from . import audit_flow

            return audit_flow.run(job)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0

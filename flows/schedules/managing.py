"""Adding, listing, running, pausing and removing schedules. The server is the only place where they are kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from ...cache.checkout import Source
from ...cache.git import find_root
from ...cache.keys import content_hash
from ...codebase.syntax.parsed import Progress
from ...config.errors import InputError, suggest
from ...config.home import Home
from .. import naming
from ..engine import connection
from ..engine.control import Engine
from ..engine.loading import load_prefect
from ..engine.remote import Remote
from ..engine.server import Server, ServerRefused
from . import names
from .timing import Timing, own_zone, parse_cron, parse_zone

Deployment = dict[str, Any]

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")


class Schedule(BaseModel):
    name: str
    cron: str | None
    timezone: str | None
    paused: bool
    next_run: datetime | None
    repositories: list[str]


def add(
    home: Home,
    name: str,
    cron: str | None,
    timezone: str | None,
    repos: Iterable[str],
    replace: bool,
    progress: Progress,
) -> Schedule:
    """With `replace`, whatever is not given stays as it is."""
    if not _NAME.fullmatch(name):
        raise InputError("A schedule's name is up to 40 letters, digits, dots, hyphens and underscores, as in nightly.")
    missing = InputError('A new schedule needs --cron, as in --cron "0 2 * * *".')
    if cron is None and not replace:
        raise missing
    timezone, given = None if timezone is None else parse_zone(timezone), [Source.parse(repo) for repo in repos]
    load_prefect(home)
    cron = None if cron is None else parse_cron(cron)
    with connection.starting(home) as pending, connection.using(pending, home, progress) as server:
        before = _deployments(server).get(name, [])
        if before and not replace:
            raise InputError(f"There is a schedule called {name!r} already. Add --replace to change it.")
        old = _described(name, before) if before else None
        if not (cron := cron or (old and old.cron)):
            raise missing
        timing = Timing(cron, timezone or (old and old.timezone) or own_zone())
        if not given:
            given = list(map(Source, old.repositories)) if old else [Source(str(find_root(None)))]
        sources = list({source.location: source for source in given}.values())
        # A URL that is given again without its credentials keeps them.
        secrets = {
            deployment["parameters"].get("repository"): deployment["parameters"].get("credentials")
            for deployment in before
        }
        secrets |= {
            source.location: names.secret_name(name, source.location) for source in sources if source.credentials
        }
        from . import installing

        with Engine(home).lock("install"):
            installing.install(server)
        try:
            kept = [
                installing.deploy_audit(
                    server, name, label, source, secrets.get(source.location), timing, paused=bool(old and old.paused)
                )
                for label, source in zip(_labels(name, sources), sources, strict=True)
            ]
        except ServerRefused as error:
            if error.status == 422:
                raise InputError(f"Prefect does not accept the cron line {cron!r} in {timing.timezone}.") from error
            raise
        in_use = {secret for source in sources if (secret := secrets.get(source.location))}
        _delete(server, before, spared={*kept, *in_use})
        return _described(name, _deployments(server)[name])


def listing(server: Server | None) -> list[Schedule]:
    return [_described(name, deployments) for name, deployments in sorted(_deployments(server).items())]


def set_paused(found: Server | None, name: str, paused: bool) -> Schedule:
    server, deployments = named(found, name)
    for deployment in deployments:
        server.call(f"/deployments/{deployment['id']}/{'pause' if paused else 'resume'}_deployment", {})
        # The UI pauses a deployment by turning its cron line off.
        for part in deployment["schedules"]:
            if not paused and not part["active"]:
                server.call(f"/deployments/{deployment['id']}/schedules/{part['id']}", {"active": True}, method="PATCH")
    return _described(name, _deployments(server)[name])


def remove(found: Server | None, name: str) -> None:
    """Its runs stay, and so do the findings that it last saw."""
    _delete(*named(found, name), spared=set())


def start_runs(found: Server | None, name: str) -> tuple[Server, list[str]]:
    """Ask for an audit of each repository now. Return the server, and the ids of the runs."""
    server, deployments = named(found, name)
    return server, [
        server.call(
            f"/deployments/{deployment['id']}/create_flow_run", {"name": deployment["name"], "tags": [names.ON_REQUEST]}
        )["id"]
        for deployment in deployments
    ]


def obstacle(server: Server, home: Home) -> str | None:
    """Why a queued audit would not be run, if it would not."""
    pool = f"/work_pools/{names.POOL}"
    if not isinstance(server, Remote):
        if problem := Engine(home).problem():
            return problem
    elif not server.call(f"{pool}/workers/filter", {"workers": {"status": {"any_": ["ONLINE"]}}}):
        return f"No worker is online. Start one with `prefect worker start --pool {names.POOL} --limit 1`."
    if server.call(pool)["is_paused"]:
        return f"The work pool `{names.POOL}` is paused. Resume it in the UI."
    queues = server.call(f"{pool}/queues/filter", {})
    if any(queue["is_paused"] and queue["name"] == names.AUDIT_QUEUE for queue in queues):
        return f"The work queue `{names.AUDIT_QUEUE}` is paused. Resume it in the UI."
    return None


def _deployments(server: Server | None) -> dict[str, list[Deployment]]:
    if server is None:
        return {}
    found: defaultdict[str, list[Deployment]] = defaultdict(list)
    query = {"deployments": {"tags": {"all_": [names.SCHEDULED]}}, "sort": "NAME_ASC"}
    for deployment in server.every("/deployments/filter", query):
        found[deployment["parameters"].get("schedule", "")].append(deployment)
    return found


def named(server: Server | None, name: str) -> tuple[Server, list[Deployment]]:
    known = _deployments(server)
    if server is None or name not in known:
        hint = suggest(name, known) if known else "Make one with `hybridflow schedule add`."
        raise InputError(f"There is no schedule called {name!r}. {hint}")
    return server, known[name]


def _described(name: str, deployments: list[Deployment]) -> Schedule:
    crons = [part for part in deployments[0]["schedules"] if "cron" in part["schedule"]]
    line = crons[0]["schedule"] if crons else None
    timing = Timing(line["cron"], line["timezone"] or "UTC", line.get("day_or", True)) if line else None
    paused = all(
        deployment["paused"] or not any(part["active"] for part in deployment["schedules"])
        for deployment in deployments
    )
    load_prefect(Home.locate())
    return Schedule(
        name=name,
        cron=timing.cron if timing else None,
        timezone=timing.timezone if timing else None,
        paused=paused,
        next_run=timing.next_time() if timing and not paused else None,
        repositories=[deployment["parameters"].get("repository", "") for deployment in deployments],
    )


def _labels(name: str, sources: list[Source]) -> list[str]:
    """Deployments are known by name, so two repositories that are both called `api` need more than that."""
    plain = [f"{name}: {naming.run_name(source.name)}" for source in sources]
    counts = Counter(plain)
    return [
        label if counts[label] == 1 else f"{label} ({content_hash(source.location.encode())[:6]})"
        for label, source in zip(plain, sources, strict=True)
    ]


def _delete(server: Server, deployments: list[Deployment], spared: set[str]) -> None:
    for deployment in deployments:
        if deployment["id"] not in spared:
            server.call(f"/deployments/{deployment['id']}", method="DELETE")
        if (secret := deployment["parameters"].get("credentials")) and secret not in spared:
            with suppress(ServerRefused):
                block = server.call(f"/block_types/slug/secret/block_documents/name/{secret}")
                server.call(f"/block_documents/{block['id']}", method="DELETE")

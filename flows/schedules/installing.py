"""Putting the work pool, the deployments and the automations on a server. This imports Prefect."""

from typing import Any

from prefect import Flow
from prefect.blocks.system import Secret
from prefect.workers.process import ProcessWorker

from ...cache.checkout import Source
from ...config.version import VERSION
from ...reports.outline import printable
from .. import deployed, naming
from ..engine.environment import HEARTBEAT
from ..engine.server import Server, ServerRefused
from . import names
from .timing import Timing

# Two and a half heartbeats.
SILENCE_SECONDS = 75
_BEFORE_SILENCE = ("Pending", "Submitting", "InfrastructurePending", "Running", "heartbeat")


def install(server: Server, command: str | None = None) -> None:
    """Create what is missing. `command` starts a run, where all workers are on this machine."""
    template: dict[str, Any] = ProcessWorker.get_default_base_job_template()
    if command:
        template["variables"]["properties"]["command"]["default"] = command
    try:
        server.call("/work_pools/", {"name": names.POOL, "type": "process", "base_job_template": template})
    except ServerRefused as error:
        if error.status != 409:
            raise
        if command:
            server.call(f"/work_pools/{names.POOL}", {"base_job_template": template}, method="PATCH")
    _deploy(server, deployed.ask, names.ASK_ENTRY, names.RESEARCH_QUEUE, name="research", tags=[naming.TAG])
    # One that is there may have been tuned or turned off by its owner.
    for automation in _AUTOMATIONS:
        if not server.call("/automations/filter", {"automations": {"name": {"any_": [automation["name"]]}}}):
            server.call("/automations/", automation)


def deploy_audit(
    server: Server, schedule: str, label: str, source: Source, secret: str | None, timing: Timing, *, paused: bool
) -> str:
    """`secret` names the block for the source's credentials. Return the deployment's id."""
    if source.credentials:
        Secret(value=source.credentials).save(secret, overwrite=True)  # pyright: ignore[reportArgumentType, reportUnusedCoroutine]
    return _deploy(
        server,
        deployed.scheduled_audit,
        names.AUDIT_ENTRY,
        names.AUDIT_QUEUE,
        name=label,
        tags=[naming.TAG, names.SCHEDULED, names.schedule_tag(schedule), f"repo:{printable(source.name)}"],
        parameters={"schedule": schedule, "repository": source.location, "credentials": secret},
        schedules=[{"schedule": {"cron": timing.cron, "timezone": timing.timezone}, "active": True}],
        paused=paused,
        concurrency_limit=1,
        concurrency_options={"collision_strategy": "CANCEL_NEW"},
    )


def _deploy(server: Server, flow: Flow[..., Any], entry: str, queue: str, **fields: object) -> str:
    deployment: dict[str, object] = {
        "flow_id": server.call("/flows/", {"name": flow.name})["id"],
        "description": flow.description,
        "version": VERSION,
        "entrypoint": entry,
        "pull_steps": [],
        "work_pool_name": names.POOL,
        "work_queue_name": queue,
        "job_variables": {"env": HEARTBEAT},
        "parameter_openapi_schema": flow.parameters.model_dump_for_openapi(),
    }
    return server.call("/deployments/", deployment | fields)["id"]


def _tagged(*any_of: str) -> dict[str, object]:
    return {"prefect.resource.role": "tag", "prefect.resource.id": [f"prefect.tag.{tag}" for tag in any_of]}


_AUTOMATIONS: tuple[dict[str, object], ...] = (
    {
        "name": "hybridflow: mark a silent run as Crashed",
        "description": "A killed run would stay Running, and would block the next audit of its repository.",
        "trigger": {
            "type": "event",
            "posture": "Proactive",
            "match": {"prefect.resource.id": "prefect.flow-run.*"},
            "match_related": _tagged(naming.TAG),
            "after": [f"prefect.flow-run.{event}" for event in _BEFORE_SILENCE],
            "expect": ["prefect.flow-run.*"],
            "for_each": ["prefect.resource.id"],
            "threshold": 1,
            "within": SILENCE_SECONDS,
        },
        # It is not forced, so a run that has ended stays as it ended.
        "actions": [{"type": "change-flow-run-state", "state": "CRASHED", "message": "It stopped sending heartbeats."}],
    },
    {
        "name": "hybridflow: run a crashed audit again",
        "description": "Once: the new run has neither of the tags that this looks for.",
        "trigger": {
            "type": "event",
            "posture": "Reactive",
            "match": {"prefect.resource.id": "prefect.flow-run.*"},
            "match_related": [_tagged(names.SCHEDULED), _tagged(names.BY_CRON, names.ON_REQUEST)],
            "expect": ["prefect.flow-run.Crashed"],
            "for_each": ["prefect.resource.id"],
            "threshold": 1,
            "within": 0,
        },
        "actions": [{"type": "run-deployment", "source": "inferred"}],
    },
)

"""The environment in which Prefect runs, so that it takes its settings from hybridflow and nowhere else."""

import json
import os
from pathlib import Path

import certifi

from ...config.home import private_folder, write_atomically
from ...config.settings import MODEL_CHOICE, REPOSITORY_MAY_SET
from .server import Server

_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
_FIRSTS = [
    f"first_{what}" for what in ("sdk_import", "flow_defined", "flow_run", "deployment_created", "schedule_created")
]
# As often as Prefect allows, so that a killed run is noticed soon.
HEARTBEAT = {"PREFECT_FLOWS_HEARTBEAT_FREQUENCY": "30"}
# Nothing waits for these services, and at Prefect's pace they are much of what an idle engine costs.
_HOUSEKEEPING = ("CANCELLATION_CLEANUP", "CLEANUP_RECONCILER", "FOREMAN", "LATE_RUNS", "PAUSE_EXPIRATIONS")


def without_prefect() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}


def for_client(folder: Path, server: Server | None) -> dict[str, str]:
    """With their own server the user's PREFECT_ variables hold, such as those for TLS. With the engine none does."""
    inherited = dict(os.environ) if os.environ.get("PREFECT_API_URL", "").strip() else without_prefect()
    inherited.pop("PREFECT_PROFILE", None)
    address = {"PREFECT_API_URL": server.api_url} if server else {}
    secrets = {"PREFECT_API_AUTH_STRING": server.auth} if server and server.auth else {}
    return (
        inherited
        | _QUIET
        | HEARTBEAT
        | address
        | secrets
        | {
            # An older Prefect cannot open a newer one's database, so the user's own Prefect home is left alone.
            "PREFECT_HOME": str(folder / "prefect"),
            "PREFECT_PROFILES_PATH": str(folder / "prefect" / "profiles.toml"),
            "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "false",
            "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
            "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
        }
    )


def decline_telemetry(folder: Path) -> None:
    """At a terminal Prefect reports each of its "firsts" once, DO_NOT_TRACK or not. These marks say that it has."""
    marks = folder / "prefect" / ".sdk_telemetry"
    if not (marks / "declined").exists():
        private_folder(marks)
        write_atomically(marks / "milestones.json", json.dumps(dict.fromkeys(_FIRSTS, True)), is_precious=False)
        (marks / "notice_shown").touch()
        (marks / "declined").touch()


def without_tls(folder: Path) -> dict[str, str]:
    """For clients of the engine, which speaks plain HTTP on loopback.

    Each of Prefect's clients loads a bundle of certificates all the same. A run makes four or more, and the usual
    bundle would cost each up to 0.2 s.
    """
    return {"PREFECT_API_SSL_CERT_FILE": least_certificates(folder)}


def least_certificates(folder: Path) -> str:
    """The path of a bundle with only the first of the usual certificates, since none may be empty."""
    path, (first, end, _) = folder / "certificate.pem", certifi.contents().partition("-----END CERTIFICATE-----\n")
    if not path.is_file() or path.read_bytes() != (first + end).encode():
        write_atomically(path, first + end, is_precious=False)
    return str(path)


def for_worker(folder: Path, server: Server) -> dict[str, str]:
    """The engine outlives the command that started it, whose variables must not shape every later audit."""
    passing = {f"HYBRIDFLOW_{name.upper()}" for name in REPOSITORY_MAY_SET | MODEL_CHOICE}
    variables = for_client(folder, server) | without_tls(folder)
    return {name: value for name, value in variables.items() if name not in passing} | {
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
        "PREFECT_LOGGING_INTERNAL_LEVEL": "ERROR",
        "PREFECT_WORKER_QUERY_SECONDS": "2",
    }


def for_server(folder: Path, server: Server) -> dict[str, str]:
    return {
        **_QUIET,
        **without_tls(folder),
        **{f"PREFECT_SERVER_SERVICES_{name}_LOOP_SECONDS": "60" for name in _HOUSEKEEPING},
        "PREFECT_HOME": str(folder / "prefect"),
        "PREFECT_API_URL": server.api_url,
        "PREFECT_API_AUTH_STRING": server.auth,
        # Prefect's defaults are no password and any origin.
        "PREFECT_SERVER_API_AUTH_STRING": server.auth,
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": server.api_url.removesuffix("/api"),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Leases kept in memory would leak their slots at each restart.
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    }

"""Settings, merged from the environment, the repository and the user's file, in that order of precedence."""

import os
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, SecretStr, model_validator

from . import patterns
from .documents import Table, read_table, table_at, validate
from .errors import InputError, suggest
from .home import Home

# The analysed repository is data. It may shape its own analysis, but not where things are stored or what runs.
REPOSITORY_MAY_SET = frozenset({"exclude", "risks", "thresholds", "audit", "advisor"})
# `choose_model` reads the variables for these, since it matters which of them came from the file.
MODEL_CHOICE = frozenset({"model", "model_url", "model_key"})
OWN_FILE = ".hybridflow.toml"
ADVISOR_THRESHOLD = 4
_LISTS = frozenset({"exclude", "risks"})

Severity = Literal["info", "low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


Patterns = tuple[Annotated[str, AfterValidator(patterns.checked)], ...]


class Thresholds(BaseModel):
    """Lower bounds that replace those of the rule file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    moderate: float | None = None
    complex: float | None = None
    research: float | None = None
    verify: float | None = None


class Override(BaseModel):
    """Another severity for some findings. Without `paths` it holds everywhere, and without `rules` for all."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    paths: Patterns = ()
    rules: tuple[str, ...] = ()
    severity: Literal[Severity, "off"]


class AuditSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    exclude: Patterns = ()
    include: Patterns = ()
    overrides: tuple[Override, ...] = ()
    low_confidence: bool = False


class AdvisorSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    skill_threshold: int = Field(default=ADVISOR_THRESHOLD, ge=1)
    command_threshold: int = Field(default=ADVISOR_THRESHOLD, ge=1)
    subagent_threshold: int = Field(default=ADVISOR_THRESHOLD, ge=1)
    suggestion_frequency: Literal["on_pattern_detected", "end_of_session"] = "on_pattern_detected"


class ServerDefinition(BaseModel):
    """An MCP server, as `.mcp.json` describes one. Fields for other clients are ignored."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    type: Literal["stdio", "http", "streamable-http", "sse"] | None = None
    url: str = ""
    headers: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_one_way_in(self) -> "ServerDefinition":
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either `command` or `url`")
        return self


_TABLES: dict[str, type[BaseModel]] = {"thresholds": Thresholds, "audit": AuditSettings, "advisor": AdvisorSettings}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    exclude: Patterns = ()
    risks: tuple[str, ...] = ()
    thresholds: Thresholds = Thresholds()
    # Whether the moderate path's agents run. With "ask" and nobody to ask they do, but without a model.
    moderate: Literal["ask", "run", "skip"] = "ask"
    audit: AuditSettings = AuditSettings()
    advisor: AdvisorSettings = AdvisorSettings()
    advisor_history: bool = True
    cache_hours: float = Field(default=24, gt=0)
    cache_megabytes: float = Field(default=50, gt=0)
    facts_megabytes: float = Field(default=500, gt=0)
    cache_in_repository: bool = False
    no_engine: bool = False
    runner_megabytes: float = Field(default=1000, ge=0)
    engine_idle_minutes: float = Field(default=30, gt=0)
    mcp_servers: dict[str, ServerDefinition] = {}
    tool_seconds: float = Field(default=30, gt=0)
    model: str = ""
    model_url: str = ""
    model_key: SecretStr = SecretStr("")
    # Tokens of its own analysis that an agent shows the model, and of one reply.
    model_context: int = Field(default=8000, ge=500)
    model_reply: int = Field(default=4000, ge=100)
    # The caps on one run.
    model_requests: int = Field(default=60, gt=0)
    model_tokens: int = Field(default=600_000, gt=0)
    model_dollars: float = Field(default=2, gt=0)
    model_seconds: float = Field(default=300, gt=0)

    _notes: list[str] = PrivateAttr(default_factory=list[str])

    @property
    def notes(self) -> list[str]:
        """What was ignored while loading, for the user to see."""
        return self._notes

    @classmethod
    def load(cls, home: Home, repository: Path | None = None) -> "Settings":
        merged: Table = {}
        notes: list[str] = []
        if home.settings_file.is_file():
            _merge(merged, read_table(home.settings_file), home.settings_file)
        if repository is not None and (found := repository_table(repository)):
            source, table = found
            for name in sorted(table.keys() & cls.model_fields.keys() - REPOSITORY_MAY_SET):
                del table[name]
                notes.append(f"Ignored `{name}` in {source.name}: only your own settings may set it.")
            _merge(merged, table, source)
        for name in cls.model_fields.keys() - _TABLES.keys() - {"mcp_servers"} - MODEL_CHOICE:
            variable = f"HYBRIDFLOW_{name.upper()}"
            if text := os.environ.get(variable):
                value = [part.strip() for part in text.split(",") if part.strip()] if name in _LISTS else text
                _merge(merged, {name: value}, variable)
        settings = cls.model_validate(merged)
        settings._notes = notes
        return settings


def repository_table(repository: Path) -> tuple[Path, Table] | None:
    own, project = repository / OWN_FILE, repository / "pyproject.toml"
    if own.is_file():
        return own, read_table(own)
    if not project.is_file():
        return None
    try:
        return project, table_at(table_at(read_table(project), "tool"), "hybridflow")
    except InputError:
        # A broken pyproject.toml is our business only when it tries to configure us.
        if os.access(project, os.R_OK) and b"tool.hybridflow" in project.read_bytes():
            raise
        return None


def _merge(merged: Table, table: Table, source: str | Path) -> None:
    overrides: object = table_at(table, "audit").get("overrides")
    listed = cast(list[object], overrides) if isinstance(overrides, list) else []
    tables = [(table, Settings), *((table_at(table, name), model) for name, model in _TABLES.items())]
    for given, model in (
        *tables,
        *((cast(Table, override), Override) for override in listed if isinstance(override, dict)),
    ):
        if unknown := given.keys() - model.model_fields.keys() - {"schema"}:
            name = min(unknown)
            raise InputError(f"{source}: there is no setting {name!r}. {suggest(name, model.model_fields)}")
    values = validate(Settings, table, source).model_dump(exclude_unset=True)
    merged.update(values, **{name: table_at(merged, name) | table_at(values, name) for name in _TABLES})

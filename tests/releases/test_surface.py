"""What programs may rely on. A line may be added to `surface.txt`, and never taken out or changed."""

import asyncio
import inspect
import os
from importlib import import_module
from pathlib import Path

from hybridflow import flows, routing
from hybridflow.agents.advisor.results import Advice, Metrics
from hybridflow.agents.audit.results import Audit
from hybridflow.agents.delegation.results import Check
from hybridflow.agents.results import Brief
from hybridflow.agents.rules import RULES
from hybridflow.cli.assistant.server import build
from hybridflow.config import errors
from hybridflow.config.settings import Settings
from hybridflow.flows.history import Run
from hybridflow.flows.schedules import names
from hybridflow.flows.schedules.managing import Schedule
from hybridflow.routing.router import Route

PINNED = Path(__file__).with_name("surface.txt")
DOCUMENTS = (Route, Brief, Audit, Check, Advice, Metrics, Run, Schedule)


def fields(schema, name):
    """Each model's fields, and the values of those that have a fixed choice."""
    for model, own in {name: schema, **schema.get("$defs", {})}.items():
        for field, about in own.get("properties", {}).items():
            yield f"{model}.{field}"
            choices = (value for each in (about, *about.get("anyOf", ())) for value in each.get("enum", ()))
            yield from (f"{model}.{field} = {value}" for value in choices)


def parameters(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = "" if each.kind == each.KEYWORD_ONLY else f" at {position}"
        yield f"{name}({each.name}){place}" + ("" if each.default is each.empty else f" = {each.default!r}")


def surface(commands, cli, repo):
    for path, flags in commands.items():
        yield f"command {path}"
        yield from (f"command {path} {flag}" for flag in flags)
    for module in flows, routing:
        for name in module.__all__:
            yield from parameters(f"python {module.__name__}.{name}", getattr(module, name))
    for name, kind in vars(errors).items():
        if inspect.isclass(kind) and issubclass(kind, errors.HybridflowError):
            yield f"python {errors.__name__}.{name}({kind.__base__.__name__}) exits {kind.exit_status}"
    for entry in names.AUDIT_ENTRY, names.ASK_ENTRY:
        module, _, name = entry.rpartition(".")
        yield from parameters(f"deployment {entry}", getattr(import_module(module), name).fn)
    yield from (f"server {value}" for name, value in vars(names).items() if name.isupper())
    yield f"server {names.schedule_tag('a')} {names.record_key('a', 'b')} {names.secret_name('a', 'b')}"
    for model in DOCUMENTS:
        yield from (f"json {each}" for each in fields(model.model_json_schema(mode="serialization"), model.__name__))
    for command in (
        "search x",
        "init",
        "tools list",
        "cache stats",
        "cache clear",
        "engine status",
        "engine stop",
        "runs",
    ):
        where = () if command.startswith(("engine", "runs")) else ("--repo", repo)
        yield from (f"json {command}: {name}" for name in cli(*command.split(), *where, "--format", "json").json())
    for tool in asyncio.run(build(repo.root).list_tools()):
        yield from (f"mcp takes {each}" for each in fields(tool.input_schema, tool.name))
        yield from (f"mcp gives {each}" for each in fields(tool.output_schema, tool.name))
    yield from (f"setting {each}" for each in fields(Settings.model_json_schema(), "Settings"))
    yield from (f"rule {name}" for name in RULES)


def test_all_that_was_released_is_still_there_and_all_that_is_there_is_pinned(commands, cli, shop):
    now, pinned = set(surface(commands, cli, shop)), set(PINNED.read_text().splitlines())
    assert not pinned - now, "A release had these, so they have to stay."
    if os.environ.get("PIN"):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(now)))
    assert not now.difference(PINNED.read_text().splitlines()), (
        "These are new. If they are meant to last, run this test with PIN=1."
    )

"""Reading SARIF 2.1.0. Scanners bend the schema, so below a run whatever has the wrong shape counts as absent."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote

from ....config.errors import InputError
from ....config.text import decode

_HOW = "Have the scanner write SARIF 2.1.0, as with `--format sarif`."
_ABSOLUTE = re.compile(r"/|[A-Za-z][\w+.-]*:/")
_MOST_BASES = 8


class Json(NamedTuple):
    """A value of unknown shape."""

    value: object = None

    def at(self, *steps: str | int | None) -> "Json":
        value = self.value
        for step in steps:
            if isinstance(value, dict) and isinstance(step, str):
                value = cast(dict[str, object], value).get(step)
            elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(cast(list[object], value)):
                value = cast(list[object], value)[step]
            else:
                return Json()
        return Json(value)

    def text(self, *steps: str | int) -> str:
        value = self.at(*steps).value
        # JSON can spell half a character, which no report could encode.
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def number(self, *steps: str) -> int | None:
        value = self.at(*steps).value
        return value if type(value) is int else None

    def items(self, *steps: str | int) -> list["Json"]:
        value = self.at(*steps).value
        return list(map(Json, cast(list[object], value))) if isinstance(value, list) else []


class Address(NamedTuple):
    """A file as the scanner names it, decoded."""

    base: str
    path: str


class Spot(NamedTuple):
    address: Address
    line: int | None
    snippet: str
    is_one_line: bool


class Result(NamedTuple):
    rule_id: str
    message: str
    spot: Spot
    steps: list[Spot]
    is_suppressed: bool
    own: Json
    rule: Json


@dataclass(frozen=True)
class Run:
    tool: str
    file: Path
    results: list[Result]
    failed: bool
    # What the scanner says went wrong, and where.
    errors: list[tuple[str, Address]]


def read_runs(file: Path) -> list[Run]:
    if not file.exists() or file.is_dir():
        raise InputError(f"There is no file {file} to import. Run the scanner first, and name the SARIF that it wrote.")
    try:
        text = decode(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check the file's permissions.") from error
    if text is None or not text.strip():
        raise InputError(f"{file} is {'not text' if text is None else 'empty'}, so it holds no results. {_HOW}")
    try:
        log = Json(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}. {_HOW}") from error
    if not isinstance(log.at("runs").value, list):
        raise InputError(f"{file} is not SARIF: it has no list of `runs`. {_HOW}")
    if not log.text("version").startswith("2.1."):
        raise InputError(f"{file} gives its SARIF version as {log.at('version').value!r:.20}. {_HOW}")
    if not log.items("runs"):
        raise InputError(f"{file} holds no run, so nothing was scanned. Run the scanner again.")
    return [_run(run, file, f"{file}: runs[{at}]") for at, run in enumerate(log.items("runs"))]


def _run(run: Json, file: Path, place: str) -> Run:
    if not (tool := " ".join(run.text("tool", "driver", "name").split())[:60]):
        raise InputError(f"{place}.tool.driver.name is missing. {_HOW}")
    has_results = run.at("results").value is not None
    if has_results and not isinstance(run.at("results").value, list):
        raise InputError(f"{place}.results should be a list. {_HOW}")
    # CodeQL keeps its rules in extensions.
    components = [*run.items("tool", "extensions"), run.at("tool", "driver")]
    rules = {rule.text("id"): rule for component in components for rule in component.items("rules")}
    results = [
        _result(result, run, rules)
        for result in run.items("results")
        if result.text("kind") not in ("pass", "notApplicable") and result.text("baselineState") != "absent"
    ]
    outcomes = [entry.at("executionSuccessful").value for entry in run.items("invocations")]
    errors = [
        (notice.text("message", "text"), _spot(notice.at("locations", 0), run).address)
        for invocation in run.items("invocations")
        for kind in ("toolExecutionNotifications", "toolConfigurationNotifications")
        for notice in invocation.items(kind)
        if notice.text("level") == "error"
    ]
    # A scanner that looked and found nothing writes an empty list.
    return Run(tool, file, results, False in outcomes or not (has_results or True in outcomes), errors)


def _result(result: Json, run: Json, rules: dict[str, Json]) -> Result:
    rule_id = result.text("ruleId") or result.text("rule", "id")
    index = result.number("ruleIndex") if result.number("rule", "index") is None else result.number("rule", "index")
    extension = result.number("rule", "toolComponent", "index")
    component = run.at("tool", "driver") if extension is None else run.at("tool", "extensions", extension)
    # The id comes first, because some scanners give every result the index 0.
    rule = rules[rule_id] if rule_id and rule_id in rules else component.at("rules", index)
    message = result.text("message", "text") or rule.text("messageStrings", result.text("message", "id"), "text")
    if arguments := result.items("message", "arguments"):
        with suppress(IndexError):
            message = re.sub(r"\{(\d{1,3})\}", lambda slot: arguments[int(slot[1])].text(), message)
    steps = [_spot(step.at("location"), run) for step in result.items("codeFlows", 0, "threadFlows", 0, "locations")]
    statuses = {entry.text("status") or "accepted" for entry in result.items("suppressions")}
    spot = _spot(result.at("locations", 0), run)
    return Result(rule_id or rule.text("id") or "result", message, spot, steps, statuses == {"accepted"}, result, rule)


def _spot(location: Json, run: Json) -> Spot:
    artifact, region = location.at("physicalLocation", "artifactLocation"), location.at("physicalLocation", "region")
    if not artifact.text("uri"):
        artifact = run.at("artifacts", artifact.number("index"), "location")
    base, path = "", _decoded(artifact.text("uri"))
    for _ in range(_MOST_BASES):
        artifact = run.at("originalUriBaseIds", artifact.text("uriBaseId"))
        if artifact.text("uri") and not is_absolute(base + path):
            base = f"{_decoded(artifact.text('uri')).rstrip('/')}/{base}"
    line = region.number("startLine")
    return Spot(Address(base, path), line, region.text("snippet", "text"), region.number("endLine") in (None, line))


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def _decoded(uri: str) -> str:
    path = unquote(re.sub(r"(?i)^file:(//(localhost(?=/))?)?", "", uri)).replace("\\", "/")
    return re.sub(r"^/(?=[A-Za-z]:/)", "", path)

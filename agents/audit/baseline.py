"""Baseline files: the findings that a team has decided to live with."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ...config.documents import FORMAT_VERSION, read_table, validate
from ...config.errors import InputError
from ...config.home import write_result
from .results import Known

_KIND = "hybridflow-baseline"


class _Baseline(BaseModel):
    kind: Literal["hybridflow-baseline"] = _KIND
    findings: list[Known]


def read_baseline(path: Path) -> list[Known]:
    if not path.is_file():
        raise InputError(f"The baseline {path} does not exist. Make it with `hybridflow audit --write-baseline FILE`.")
    table = read_table(path, "JSON")
    if table.get("kind") != _KIND:
        raise InputError(f"{path} is not a baseline. Name a file that --write-baseline made, or a new one for it.")
    return validate(_Baseline, table, path).findings


def write_baseline(path: Path, findings: list[Known]) -> None:
    fields = _Baseline(findings=findings).model_dump(mode="json")
    write_result(path, json.dumps({"schema": FORMAT_VERSION, **fields}, indent=2, ensure_ascii=False) + "\n")

"""Reading JSON and TOML files into models, with errors that name the file and the place."""

import difflib
import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from .errors import InputError
from .text import decode

FORMAT_VERSION = 1
_MAY_HOLD_CREDENTIALS = ("model_key", "model_url", "mcp_servers")
_PLAINLY = {
    "extra_forbidden": "there is no such entry",
    "missing": "this entry is missing",
    **dict.fromkeys(("tuple_type", "list_type"), "this should be a list"),
    **dict.fromkeys(("model_type", "dict_type"), "this should be a table of names and values"),
}

Model = TypeVar("Model", bound=BaseModel)
Table = dict[str, Any]


def read_table(path: Path, kind: str = "", advice: str = "Correct the file, or remove it.") -> Table:
    """Parse a JSON or TOML file whose top level is an object. Without `kind`, its suffix says which."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file's permissions.") from error
    if text is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8, or remove it.")
    kind = kind or path.suffix[1:].upper()
    try:
        value: object = json.loads(text) if kind == "JSON" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {kind}: {error}. {advice}") from error
    if not isinstance(value, dict):
        raise InputError(f'{path} must hold one object at its top level, as in {{"schema": 1}}.')
    return cast(Table, value)


def table_at(table: Table, key: str) -> Table:
    """Return the nested table under `key`, or an empty one."""
    value: object = table.get(key)
    return cast(Table, value) if isinstance(value, dict) else {}


def is_later(schema: object) -> bool:
    """Whether a later version wrote this `schema`. Any other that is not ours is a mistake."""
    return isinstance(schema, int) and schema > FORMAT_VERSION


def check_schema(schema: object, source: str | Path) -> None:
    if is_later(schema):
        raise InputError(f"{source} has schema {schema}, and this version reads {FORMAT_VERSION}. Upgrade hybridflow.")
    if isinstance(schema, str):
        number = schema if re.fullmatch(r"[1-9]\d{0,3}", schema) else FORMAT_VERSION
        raise InputError(
            f"{source}: schema is the text {schema!r:.40}, and not a number. Write {number}, without quotes."
        )
    if schema != FORMAT_VERSION:
        found = json.dumps(schema, default=str)
        raise InputError(f"{source}: schema is {found:.40}, which is no format's number. Write {FORMAT_VERSION}.")


def validate(model: type[Model], table: Table, source: str | Path) -> Model:
    """Check a parsed file. One without `schema` is format 1."""
    check_schema(table.get("schema", FORMAT_VERSION), source)
    # Rule files may hold entries for other tools. One that is nearly ours, while ours is absent, is a slip.
    for name in table.keys() - model.model_fields.keys():
        for meant in difflib.get_close_matches(name, model.model_fields.keys() - table.keys(), n=1, cutoff=0.85):
            raise InputError(f"{source}: there is no entry called {name!r}. Did you mean {meant!r}?")
    try:
        return model.model_validate({key: value for key, value in table.items() if key != "schema"})
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        problem = _PLAINLY.get(first["type"]) or first["msg"].removeprefix("Value error, ")
        is_private = place.startswith(_MAY_HOLD_CREDENTIALS) or model.model_config.get("hide_input_in_errors")
        is_shown = isinstance(first["input"], str | int | float) and not is_private
        found = f" (found {first['input']!r:.60})" if is_shown else ""
        where = f"{source}: {place}" if place else source
        raise InputError(f"{where}: {problem}{found}. Correct that entry.") from None

"""Holding a tool call's parameters against the tool's JSON Schema."""

import json
from typing import Any

from pydantic import JsonValue

from ...config.errors import HybridflowError, InputError, suggest
from ...routing.commands import Command

Schema = dict[str, Any]


def usage(name: str, schema: Schema) -> str:
    forms = {key: f"{key}:{_kind(entry).upper()}" for key, entry in schema.get("properties", {}).items()}
    return " ".join(
        [f"@{name}", *(form if key in schema.get("required", ()) else f"[{form}]" for key, form in forms.items())]
    )


def checked(command: Command, schema: Schema) -> dict[str, JsonValue]:
    """Return the parameters to send."""
    from jsonschema import Draft202012Validator, SchemaError, ValidationError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    given, known = dict(command.parameters), schema.get("properties")
    right = f"Write {usage(command.name, schema)}"
    # A schema that is silent on other names allows them, but the tool would ignore a mistyped one.
    allows_others = schema.get("additionalProperties") or schema.get("patternProperties")
    if known is not None and not allows_others and (unknown := given.keys() - known.keys()):
        key = min(unknown)
        raise InputError(f"@{command.name} has no parameter {key!r}. {suggest(key, known) if known else right}")
    for key in schema.get("required", ()):
        if key not in given:
            raise InputError(f"@{command.name} needs the parameter {key!r}. {right}")
    kind: Any = validator_for(schema, default=Draft202012Validator)  # pyright: ignore[reportUnknownVariableType]

    def errors(values: dict[str, JsonValue]) -> list[ValidationError]:
        # With a registry of its own, the validator fetches nothing that the schema refers to.
        return list(kind(schema, registry=Registry[Any]()).iter_errors(values))

    try:
        kind.check_schema(schema)
        # `query:404` was read as a number, but the tool may want text.
        for key in {str(error.path[0]) for error in errors(given) if error.path} & command.written.keys():
            as_text = given | {key: command.written[key]}
            given = given if any(error.path and error.path[0] == key for error in errors(as_text)) else as_text
        for error in errors(given):
            place = f"{'.'.join(map(str, error.path))}: " if error.path else ""
            raise InputError(f"@{command.name}: {place}{error.message[:200]}. {right}")
    except (SchemaError, Unresolvable) as error:
        raise HybridflowError(
            f"The schema of @{command.name} cannot be used. The server's maker has to mend it."
        ) from error
    return given


def _kind(entry: Any) -> str:  # noqa: ANN401
    text = json.dumps(entry)
    return next(
        (kind for kind in ("array", "object", "integer", "number", "boolean") if f'"type": "{kind}"' in text), "text"
    )

"""The base of every table in a pack."""

from typing import Any, cast

from pydantic import BaseModel, ConfigDict, model_validator

from ....config.errors import suggest


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: object) -> object:
        known = {field.alias or name for name, field in cls.model_fields.items()}
        if isinstance(given, dict):
            for name in sorted(cast("dict[str, Any]", given).keys() - known):
                raise ValueError(f"there is no key called {name!r}. {suggest(name, known)}")
        return cast(object, given)

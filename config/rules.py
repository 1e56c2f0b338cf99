"""`complexity-rules.json`: what makes a task complex, and where the paths begin."""

from pathlib import Path
from typing import Annotated, cast

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StringConstraints, field_validator

from .documents import Table, read_table, table_at, validate
from .errors import InputError
from .settings import Thresholds

SHIPPED = Path(__file__).parent
OVERRIDES = Path(".claude/config")
_FILE = "complexity-rules.json"

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")]


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    # Where a file has both, `id` is the key and `name` a label.
    name: str = Field(validation_alias=AliasChoices("id", "name"))
    weight: float
    triggers: tuple[Phrase, ...]
    description: str = ""
    # Phrases within which a trigger has its everyday meaning, such as "looks like".
    unless: tuple[Phrase, ...] = ()
    # A match takes at least the complex path, whatever the score.
    always_research: bool = False
    # The rule counts only beside two others.
    requires_context: bool = False
    is_shipped: bool = False


class _Band(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    min: float | None = None


class _RuleFile(BaseModel):
    rules: tuple[Rule, ...] = ()
    thresholds: dict[str, _Band] = {}
    user_factors: dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    critical_topics: dict[str, tuple[Phrase, ...]] = {}

    @field_validator("user_factors", mode="before")
    @classmethod
    def _flatten(cls, value: object) -> object:
        """Read both `{"x": 1.5}` and `{"risk_multipliers": {"x": {"multiplier": 1.5}}}`."""
        if not isinstance(value, dict):
            return value
        table = cast(Table, value)
        if nested := table_at(table, "risk_multipliers"):
            return {name: table_at(nested, name).get("multiplier") for name in nested if name != "description"}
        return {name: factor for name, factor in table.items() if name not in ("description", "enabled")}

    def bounds(self) -> dict[str, float]:
        given = {name: band.min for name, band in self.thresholds.items() if band.min is not None}
        research = [bound for name, bound in given.items() if name.startswith("research")]
        return given | ({"research": min(research)} if research else {})


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True)

    rules: tuple[Rule, ...]
    thresholds: dict[str, float]
    multipliers: dict[str, float]
    critical_topics: dict[str, tuple[str, ...]]

    @classmethod
    def load(cls, repository: Path, thresholds: Thresholds) -> "Rules":
        """Lay the repository's file over the shipped one, entry by entry, and settings over both."""
        paths = [path for path in (SHIPPED / _FILE, repository / OVERRIDES / _FILE) if path.exists()]
        files = [validate(_RuleFile, read_table(path), path) for path in paths]
        bounds = {name: bound for file in files for name, bound in file.bounds().items()}
        bounds |= thresholds.model_dump(exclude_none=True)
        if not bounds["moderate"] <= bounds["complex"] <= bounds["research"]:
            shown = ", ".join(f"{name} {bounds[name]:g}" for name in ("moderate", "complex", "research"))
            raise InputError(f"The thresholds must rise, but are {shown}. Correct them in {_FILE} or your settings.")
        rules = {rule.name: rule.model_copy(update={"is_shipped": True}) for rule in files[0].rules}
        for file in files[1:]:
            for rule in file.rules:
                # What a repository's rule does not say, such as the exceptions, stays as it was shipped.
                given = {name: getattr(rule, name) for name in rule.model_fields_set} | {"is_shipped": False}
                rules[rule.name] = rules.get(rule.name, rule).model_copy(update=given)
        return cls(
            rules=tuple(rules.values()),
            thresholds={name: bounds[name] for name in Thresholds.model_fields},
            multipliers={risk_name(name): factor for file in files for name, factor in file.user_factors.items()},
            critical_topics={name: words for file in files for name, words in file.critical_topics.items()},
        )


def risk_name(name: str) -> str:
    """Rule files write `high_impact` and flags write `high-impact`."""
    return name.lower().replace("_", "-")

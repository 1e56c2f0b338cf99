"""The forms that a model fills in. Docstrings and descriptions here are read by the model."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from ...config.limits import MAX_QUOTE_CHARACTERS
from ...config.settings import Severity

T = TypeVar("T")

_LONGEST_TEXT, _LONGEST_LIST = 400, 12


def _short(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def _few(items: list[T]) -> list[T]:
    return items[:_LONGEST_LIST]


# The limits are in the schema so that a server which enforces it stops a small model that repeats itself. A reply
# that breaks them is cut, and not refused.
Text = Annotated[str, AfterValidator(_short), Field(json_schema_extra={"maxLength": _LONGEST_TEXT})]
Some = Annotated[list[T], AfterValidator(_few), Field(json_schema_extra={"maxItems": _LONGEST_LIST})]


class Citation(BaseModel):
    path: Text
    line: int
    quote: str = Field(
        description="Text copied exactly from that line, without its number.",
        json_schema_extra={"maxLength": MAX_QUOTE_CHARACTERS},
    )


class Claim(BaseModel):
    text: Text
    evidence: Some[Citation]


class Notes(BaseModel):
    notes: Some[Claim] = Field(description="At most three facts that matter to the task and that the results lack.")


class RankedFile(BaseModel):
    at: Citation = Field(description="The line of the file that matters most.")
    reason: Text


class Ranking(Notes):
    files: Some[RankedFile] = Field(description="Up to eight files that the task has to change or follow, best first.")


class Preference(BaseModel):
    step: int
    option: int
    why: Claim


class MissingStep(BaseModel):
    after: int = Field(description="The number of the step that it follows, or 0 to come first.")
    action: Claim


class Weighing(Notes):
    choices: Some[Preference] = Field(description="For each step that has options, the best one for this repository.")
    steps: Some[MissingStep] = Field(description="Steps that the plan lacks.")


class Verdict(BaseModel):
    finding: int
    stands: bool = Field(description="False when the code shows that the finding is wrong or harmless.")
    why: Claim


class Verdicts(BaseModel):
    verdicts: Some[Verdict] = Field(description="One for each numbered finding.")


class Fault(BaseModel):
    at: Citation
    severity: Severity
    cwe: int | None
    message: Text
    fix: Text


class Examination(Verdicts):
    findings: Some[Fault] = Field(
        description="Faults of your kind that the analysis missed. Only those you are sure of."
    )


class Choice(BaseModel):
    choice: int = Field(description="The number of the position that you now back.")
    why: Claim


class Answer(BaseModel):
    sentences: Some[Claim] = Field(description="The answer to the task, in two to four sentences.")

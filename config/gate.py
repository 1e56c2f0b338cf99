"""The outcome of `--fail-on`, which audits and the delegation check both report."""

from pydantic import BaseModel

from .settings import Severity


class Gate(BaseModel):
    fail_on: Severity
    failing: int

"""A place in the repository that backs a claim."""

from pydantic import BaseModel, ConfigDict


class Evidence(BaseModel):
    """`quote` is text that stands on line `line` of `path`."""

    model_config = ConfigDict(frozen=True)

    path: str
    line: int
    quote: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

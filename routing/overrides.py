"""The four paths, and the ways in which a user can choose one."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..config.errors import InputError, suggest

PathName = Literal["simple", "moderate", "complex", "research"]
PATHS: tuple[PathName, ...] = get_args(PathName)


@dataclass(frozen=True)
class Overrides:
    """What the user decided in place of the score."""

    manual: bool = False
    agent: bool = False
    path: str | None = None
    risks: tuple[str, ...] = ()
    # Whether a model was named for this one request.
    names_model: bool = False

    def __post_init__(self) -> None:
        if self.manual + self.agent + (self.path is not None) > 1:
            raise InputError("--manual, --agent and --path exclude one another. Give one of them.")
        if self.path is not None and self.path not in PATHS:
            raise InputError(f"There is no path called {self.path!r}. {suggest(self.path, PATHS)}")

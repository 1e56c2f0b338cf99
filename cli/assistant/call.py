"""One call of the hook. It is filled in as the work goes on, so that there is something to say when time is up."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Call:
    prompt: str = ""
    session: str = ""
    root: Path | None = None
    # The best that there is to say so far.
    context: str = ""
    # Whether the repository's index has to be built or brought up to date.
    is_cold: bool = False

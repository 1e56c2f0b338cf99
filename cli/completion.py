"""`completion`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from .main import whole_app


def completion(shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="Your shell.")], /) -> None:
    """Print a script that completes commands and flags in your shell."""
    print(whole_app().generate_completion(prog_name="hybridflow", shell=shell))

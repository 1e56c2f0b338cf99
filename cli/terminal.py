"""Reading from and writing to the terminal. Results go to standard output and everything else to standard error."""

import json
import re
import sys
import time
from collections.abc import Mapping
from types import TracebackType
from typing import TYPE_CHECKING

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from ..config.errors import InputError
from ..config.limits import MAX_PROMPT_BYTES
from ..config.text import decode
from ..reports.outline import Outline, printable
from ..reports.terminal import show

if TYPE_CHECKING:
    from rich.live import Live

_REDRAW_SECONDS = 0.1


def read_prompt(given: str) -> str:
    if re.fullmatch(r"--?[a-z][\w-]*(=\S*)?", given):
        raise InputError(f"Unknown option: {given}. See --help.")
    if given != "-":
        return given
    text = decode(sys.stdin.buffer.read(MAX_PROMPT_BYTES))
    if text is None:
        raise InputError("Standard input is not text. Pipe in the task's description.")
    return text


def print_outline(outline: Outline) -> None:
    show(outline, Console(highlight=False))


def print_json(document: BaseModel | Mapping[str, object]) -> None:
    print(json_text(document), end="", flush=True)


def json_text(document: BaseModel | Mapping[str, object]) -> str:
    fields = document.model_dump(mode="json") if isinstance(document, BaseModel) else document
    return json.dumps({"schema": 1, **fields}, indent=2) + "\n"


def complain(message: str) -> None:
    # A message may repeat an argument, and that may be a URL with credentials.
    print(f"hybridflow: {printable(re.sub(r'://[^ ]*@', '://***@', message))}", file=sys.stderr)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


class Activity:
    """What is going on: one changing line on a terminal, and elsewhere a line for each stage that makes people wait.

    A spinner would need a thread, and a process with threads cannot fork.
    """

    _SLOW = re.compile(r"Starting|Waiting|(Indexing|Parsing) 1 of (\d{3}|\d+,)")

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._status: Live | None = None
        self._said, self._drawn = "", 0.0

    def __call__(self, message: str) -> None:
        if not self._console.is_terminal:
            if self._SLOW.match(message) and message != self._said:
                self._said = message
                print(message.replace("ing 1 of ", "ing ", 1), file=sys.stderr, flush=True)
            return
        if self._status is None:
            from rich.live import Live

            self._status = Live(
                console=self._console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._status.start()
        is_new_stage = message.partition(" ")[0] != self._said.partition(" ")[0]
        if is_new_stage or time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._said, self._drawn = message, time.monotonic()
            self._status.update(Text(f"{message}\u2026"), refresh=True)

    def confirm(self, question: str, *, default: bool = True) -> bool:
        self._pause()
        print(f"{printable(question)} {'[Y/n]' if default else '[y/N]'} ", end="", file=sys.stderr, flush=True)
        reply = sys.stdin.readline()
        return reply.strip().lower() in ("y", "yes") or (default and reply.isspace())

    def __enter__(self) -> "Activity":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._pause()

    def _pause(self) -> None:
        if self._status is not None:
            self._status.stop()
            self._status = None

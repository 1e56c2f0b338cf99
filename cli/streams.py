"""A command's standard output."""

import io
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Output(io.FileIO):
    def __init__(self, before_first_write: Callable[[], object] | None) -> None:
        super().__init__(1, "w", closefd=False)
        self._announce, self._has_failed = before_first_write, False

    def write(self, data: "ReadableBuffer", /) -> int:
        """A reader such as `head` may have seen enough. The exit status should still be the command's own."""
        if not self._has_failed:
            try:
                if announce := self._announce:
                    self._announce = None
                    announce()
                return super().write(data)
            except BrokenPipeError:
                pass
            except OSError as error:
                # Said once. Python flushes again as it exits, and a failure there would change the status to 120.
                self._has_failed = True
                raise OSError(error.errno, error.strerror, "Standard output") from error
        return memoryview(data).nbytes


def run_printing(
    command: Callable[[], int], encoding: str, before_first_write: Callable[[], object] | None = None
) -> int:
    raw = _Output(before_first_write)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=raw.isatty())
    status = command()
    # The MCP server closes it.
    if not sys.stdout.closed:
        sys.stdout.flush()
    return status

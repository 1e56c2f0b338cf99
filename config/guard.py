"""The outermost layer of each of hybridflow's processes, which no traceback gets past.

Python exits 1 on an uncaught error, and 1 means that the gate failed.
"""

import logging
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from .errors import HybridflowError

INTERRUPTED = 130


def guarded(work: Callable[[], int | None]) -> int:
    """Run all that a process does, and return its exit status. This changes how the whole process reports errors."""
    dead_threads: list[BaseException] = []

    def in_thread(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value and not isinstance(failure.exc_value, SystemExit):
            dead_threads.append(failure.exc_value)
            _report(failure.exc_value)

    threading.excepthook = in_thread
    sys.unraisablehook = _ignored
    logging.raiseExceptions = False
    if logging.lastResort:
        logging.lastResort.addFilter(without_traceback)
    try:
        status = work() or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except BaseException as error:
        # The parser of arguments turns Ctrl-C into an exit. Any other library that exits has failed.
        if isinstance(error, SystemExit) and error.code in (None, 0, INTERRUPTED):
            return INTERRUPTED if error.code else 0
        return _report(error)
    return HybridflowError.exit_status if dead_threads else status


def without_traceback(record: logging.LogRecord) -> bool:
    """A filter for handlers that print. Libraries such as asyncio log the errors that they cannot raise."""
    if record.exc_info and record.exc_info[1]:
        from .faults import log

        first_line = record.getMessage().partition("\n")[0].rstrip(".")
        record.msg, record.args = f"{first_line}. {log(record.exc_info[1])}", ()
        record.exc_info = record.exc_text = None
    return True


def _ignored(failure: "sys.UnraisableHookArgs") -> None:
    """Python goes on after an error in a finaliser, and the result stands. Late in its exit, even imports fail."""
    with suppress(Exception):
        from .faults import log

        if isinstance(failure.exc_value, Exception):
            log(failure.exc_value)


def _report(error: BaseException) -> int:
    from .faults import unexpected

    known = error if isinstance(error, HybridflowError) else unexpected(error)
    # An error may quote a URL with credentials, or a file with escape sequences.
    line = "".join(letter if letter.isprintable() else " " for letter in re.sub(r"://[^ ]*@", "://***@", str(known)))
    with suppress(OSError, ValueError):
        print(f"hybridflow: {line}", file=sys.stderr, flush=True)
    return known.exit_status

"""Errors that nobody expected. The user gets one line, and the traceback goes to a file.

Any import may be what failed, so this needs only the standard library.
"""

import os
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from .errors import HybridflowError
from .version import VERSION

_LOGS_KEPT = 20
_CAUSE_CHARACTERS = 200


def unexpected(error: BaseException) -> HybridflowError:
    """Log an error, and return what to raise in its place."""
    text = " ".join(str(error).split())[:_CAUSE_CHARACTERS].rstrip(".")
    cause = f"{type(error).__name__}: {text}" if text else type(error).__name__
    replacement = HybridflowError(f"Unexpected error ({cause}). {log(error)}")
    replacement.__cause__ = error
    return replacement


def log(error: BaseException) -> str:
    """Write the traceback to a file that only this user can read. Return a sentence that says where."""
    try:
        descriptor, path = tempfile.mkstemp(".log", time.strftime("hybridflow-%Y%m%d-%H%M%S-"), _folder())
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace") as stream:
            print(f"hybridflow {VERSION}, Python {sys.version} on {sys.platform}", file=stream)
            traceback.print_exception(error, file=stream)
    except OSError as failure:
        return f"The traceback could not be saved: {failure.strerror}."
    return f"The traceback is in {path}"


def _folder() -> Path | None:
    """None is the system's temporary folder, for when the home is what is broken."""
    with suppress(Exception):
        from .home import Home, private_folder

        folder = private_folder(Home.locate().logs)
        for oldest in sorted(folder.glob("hybridflow-*.log"))[: 1 - _LOGS_KEPT]:
            oldest.unlink(missing_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return None

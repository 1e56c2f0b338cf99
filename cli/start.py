"""The `hybridflow` command. It imports next to nothing at first, so that Ctrl-C is quiet from the start."""

import gc
import io
import os
import sys
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from ..config.errors import HybridflowError
from ..config.guard import guarded
from ..config.limits import OBJECTS_PER_COLLECTION

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_READERS = frozenset({"ask", "route", "search", "audit"})
# These have work to finish at exit.
_CLEAN_UP = frozenset({"prefect", "multiprocessing", "mcp"})


class _Pipe(io.FileIO):
    _has_failed = False

    def write(self, data: "ReadableBuffer", /) -> int:
        """A reader such as `head` may have seen enough. The exit status should still be the command's own."""
        if not self._has_failed:
            try:
                return super().write(data)
            except BrokenPipeError:
                pass
            except OSError as error:
                # Said once. Python flushes again as it exits, and a failure there would change the status to 120.
                self._has_failed = True
                raise OSError(error.errno, error.strerror, "Standard output") from error
        return memoryview(data).nbytes


def main() -> None:
    # Processes that parse would otherwise have the analysed repository first on their import path.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Looking for plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Where Django is installed, diskcache would import it for a backend that is never used here.
    cast("dict[str, object]", sys.modules)["diskcache.djangocache"] = None
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"}.intersection(sys.argv):
        # It comes before the parser of arguments, which is slow to import and exits 2.
        guarded(_hook)
        # Even a hook that cannot be imported lets the user's prompt through.
        os._exit(0)
    status = guarded(_command)
    if _READERS.intersection(sys.argv[1:2]) and not _CLEAN_UP.intersection(sys.modules):
        # Taking the interpreter apart would be a tenth of a quick command's time.
        os._exit(status)
    # The collections at exit then have nothing to go through.
    gc.freeze()
    sys.exit(status)


def _hook() -> None:
    from .assistant import hook

    hook.main(sys.argv[2:])


def _command() -> int:
    if not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Pipe(1, "w", closefd=False)), sys.stdout.encoding)
    cast("io.TextIOWrapper[io.BufferedWriter]", sys.stdout).reconfigure(errors="backslashreplace")
    _list_ahead(sys.argv[1:])
    # Importing makes no garbage, and the collector would go through all that it does make.
    gc.disable()
    from .main import load, run

    load(sys.argv[1:])
    gc.freeze()
    gc.enable()
    status = run(sys.argv[1:])
    # The MCP server closes it.
    if not sys.stdout.closed:
        sys.stdout.flush()
    return status


def _list_ahead(arguments: list[str]) -> None:
    """Have git list the files while Python imports. A wrong guess at the repository costs nothing but that."""
    # With `-`, the files may change while the prompt is typed.
    if _READERS.intersection(arguments[:1]) and not {"-", "--help", "-h"}.intersection(arguments):
        from ..cache.git import find_root
        from ..cache.listing import list_ahead

        words: list[str] = []
        for argument in arguments:
            words += argument.split("=", 1) if argument.startswith("--repo=") else [argument]
        with suppress(HybridflowError, OSError, RuntimeError):
            list_ahead(find_root(next((after for word, after in pairwise(words) if word == "--repo"), None)))

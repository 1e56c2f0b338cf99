"""The `hybridflow` command. It imports next to nothing at first, so that Ctrl-C is quiet from the start."""

import gc
import io
import os
import sys
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from ..config.errors import HybridflowError
from ..config.limits import OBJECTS_PER_COLLECTION

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

INTERRUPTED = 130
_READERS = frozenset({"ask", "route", "search", "audit"})
# These have work to finish at exit.
_CLEAN_UP = frozenset({"prefect", "multiprocessing", "mcp"})


class _Pipe(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        """A reader such as `head` may have seen enough. The exit status should still be the command's own."""
        try:
            return super().write(data)
        except BrokenPipeError:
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
        from .assistant import hook

        # It comes before the parser of arguments, which is slow to import and exits 2.
        hook.main(sys.argv[2:])
    if not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Pipe(1, "w", closefd=False)), sys.stdout.encoding)
    cast("io.TextIOWrapper[io.BufferedWriter]", sys.stdout).reconfigure(errors="backslashreplace")
    try:
        _list_ahead(sys.argv[1:])
        # Importing makes no garbage, and the collector would go through all that it does make.
        gc.disable()
        from .main import load, run

        load(sys.argv[1:])
        gc.freeze()
        gc.enable()
        status = run(sys.argv[1:])
        if _READERS.intersection(sys.argv[1:2]) and not _CLEAN_UP.intersection(sys.modules):
            # Taking the interpreter apart would be a tenth of a quick command's time.
            sys.stdout.flush()
            os._exit(status)
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        # The collections at exit then have nothing to go through.
        gc.freeze()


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

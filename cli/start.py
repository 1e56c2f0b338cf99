"""The `hybridflow` command. It imports next to nothing at first, so that Ctrl-C is quiet from the start."""

import gc
import io
import os
import sys
from typing import cast

from ..config.limits import OBJECTS_PER_COLLECTION

INTERRUPTED = 130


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
    cast("io.TextIOWrapper[io.BufferedWriter]", sys.stdout).reconfigure(errors="backslashreplace")
    try:
        from .main import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        # The collections at exit then have nothing to go through.
        gc.freeze()

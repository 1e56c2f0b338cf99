"""The `hybridflow` command. It imports nothing at first, so that Ctrl-C is quiet from the start."""

import io
import os
import sys
from typing import cast

INTERRUPTED = 130


def main() -> None:
    # Processes that parse would otherwise have the analysed repository first on their import path.
    os.environ["PYTHONSAFEPATH"] = "1"
    cast("io.TextIOWrapper[io.BufferedWriter]", sys.stdout).reconfigure(errors="backslashreplace")
    try:
        from .main import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)

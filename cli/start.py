"""The `hybridflow` command. It imports next to nothing at first, so that Ctrl-C is quiet from the start."""

import os
import sys

from ..codebase.processes import keep_for_good, prepare_interpreter
from ..config.guard import guarded


def main() -> None:
    prepare_interpreter()
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"}.intersection(sys.argv):
        # It comes before the parser of arguments, which is slow to import and exits 2.
        guarded(_hook)
        # Even a hook that cannot be imported lets the user's prompt through.
        os._exit(0)
    status = guarded(_command)
    keep_for_good()
    sys.exit(status)


def _hook() -> None:
    from .assistant import hook

    hook.main(sys.argv[2:])


def _command() -> int:
    from .runner import client

    arguments = sys.argv[1:]
    if (status := client.delegate(arguments)) is not None:
        return status
    from .main import run
    from .streams import run_printing

    status = run_printing(lambda: run(arguments), sys.stdout.encoding)
    client.start_if_missing(arguments)
    return status

"""The entry point: all commands, and the one place where errors become a line and an exit status."""

import io
import os
import sys
from typing import cast

from cyclopts import App, CycloptsError, Parameter

from ..config.errors import HybridflowError
from ..config.version import VERSION
from . import research, upkeep
from .terminal import complain

BAD_INPUT, INCOMPLETE, INTERRUPTED = 2, 3, 130

app = App(
    name="hybridflow",
    help="The right amount of research before you change a repository.",
    version=VERSION,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for command in (research.ask, research.route, research.search, upkeep.ui, upkeep.engine, upkeep.cache):
    app.command(command)


def run(arguments: list[str]) -> int:
    try:
        status: object = app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        complain(f"{' '.join(str(error).split())} See --help.")
        return BAD_INPUT
    except HybridflowError as error:
        complain(str(error))
        return error.exit_status
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would otherwise fail again while it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        complain(
            f"{error.filename or 'A file'} could not be used: {error.strerror}. Check its permissions and the disk."
        )
        return INCOMPLETE
    except KeyboardInterrupt:
        return INTERRUPTED
    return status if isinstance(status, int) else 0


def main() -> None:
    # Processes that parse would otherwise have the analysed repository first on their import path.
    os.environ["PYTHONSAFEPATH"] = "1"
    cast("io.TextIOWrapper[io.BufferedWriter]", sys.stdout).reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))

"""The process of one run that the engine's worker has taken: Prefect's own, but quicker to begin and to end.

Processes that parse import this module again, where they would have imported all of Prefect.
"""

import runpy

from ...codebase.processes import keep_for_good, prepare_interpreter

if __name__ == "__main__":
    from ...config.home import Home
    from .loading import load_in_engine

    prepare_interpreter()
    load_in_engine(Home.locate())
    try:
        runpy.run_module("prefect.engine", run_name="__main__")
    finally:
        keep_for_good()

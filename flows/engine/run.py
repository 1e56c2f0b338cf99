"""The process of one run that the engine's worker has taken: Prefect's own, but quicker to begin and to end.

Processes that parse import this module again, where they would have imported all of Prefect.
"""

import gc
import runpy

from ...config.limits import OBJECTS_PER_COLLECTION

if __name__ == "__main__":
    from ...config.home import Home
    from .loading import load_in_engine

    gc.set_threshold(OBJECTS_PER_COLLECTION)
    load_in_engine(Home.locate())
    try:
        runpy.run_module("prefect.engine", run_name="__main__")
    finally:
        gc.freeze()

"""Building a repository's index in the background, for a hook that found none."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...cache.keys import content_hash
from ...config.home import Home, private_folder
from ...routing.workspace import Workspace

_NICENESS = 10


def warm(root: Path) -> None:
    lock = FileLock(private_folder(Home.locate().cache) / f"warming-{content_hash(bytes(root))}.lock")
    with suppress(Timeout), lock.acquire(blocking=False):
        codebase = Workspace.open(root, processes=True).codebase
        _ = codebase.index, codebase.history


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    warm(Path(sys.argv[1]))

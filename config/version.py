"""What identifies this build of hybridflow in cache keys."""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from functools import cache

VERSION = "0.1.0"
LAYERS = ("cli", "flows", "tasks", "reports", "agents", "components", "routing", "codebase", "cache", "config")


@cache
def fingerprint(*layers: str) -> str:
    """Hash the source and data of the named folders.

    A version number would do for releases, but installs from git and editable installs change
    the analysers without changing it, and would be served the old analyser's results.
    """
    return hashlib.sha256(VERSION.encode() + b"".join(map(_hash_of, layers))).hexdigest()[:16]


def source_stamp() -> list[int]:
    """What changes when hybridflow is edited, or any package is installed. It is quick enough for every request."""
    paths = [*sys.path, *(path for layer in LAYERS for path in _sources(layer))]
    return [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]  # noqa: PTH110, PTH116


@cache
def _hash_of(layer: str) -> bytes:
    digest = hashlib.sha256()
    for path in _sources(layer):
        with open(path, "rb", buffering=0) as source:  # noqa: PTH123
            digest.update(source.read())
    return digest.digest()


def _sources(layer: str) -> Iterator[str]:
    spec = importlib.util.find_spec(f"..{layer}", __package__)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"hybridflow.{layer}")
    # Every command comes here, and pathlib would take several times as long.
    for parent, folders, names in os.walk(spec.submodule_search_locations[0]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (f"{parent}/{name}" for name in sorted(names) if name.endswith((".py", ".json", ".toml")))

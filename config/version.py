"""What identifies this build of hybridflow in cache keys."""

import hashlib
import importlib.util
import os
from functools import cache

VERSION = "0.1.0"


@cache
def fingerprint(*layers: str) -> str:
    """Hash the source and data of the named folders.

    A version number would do for releases, but installs from git and editable installs change
    the analysers without changing it, and would be served the old analyser's results.
    """
    return hashlib.sha256(VERSION.encode() + b"".join(map(_hash_of, layers))).hexdigest()[:16]


@cache
def _hash_of(layer: str) -> bytes:
    spec = importlib.util.find_spec(f"..{layer}", __package__)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"hybridflow.{layer}")
    digest = hashlib.sha256()
    # Every command comes here, and pathlib would take several times as long.
    for parent, folders, names in os.walk(spec.submodule_search_locations[0]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith((".py", ".json", ".toml"))):
            with open(f"{parent}/{name}", "rb", buffering=0) as source:  # noqa: PTH123
                digest.update(source.read())
    return digest.digest()

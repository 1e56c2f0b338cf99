"""What identifies this build of hybridflow in cache keys."""

import hashlib
import importlib.util
from functools import cache
from pathlib import Path

VERSION = "0.1.0"


@cache
def fingerprint(*layers: str) -> str:
    """Hash the source and data of the named folders.

    A version number would do for releases, but installs from git and editable installs change
    the analysers without changing it, and would be served the old analyser's results.
    """
    digest = hashlib.sha256(VERSION.encode())
    for layer in layers:
        spec = importlib.util.find_spec(f"..{layer}", __package__)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"hybridflow.{layer}")
        for source in sorted(each for each in Path(spec.origin).parent.rglob("*") if each.suffix in (".py", ".json")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]

"""Where hybridflow keeps its own files, and how it writes them."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from .errors import StorageError


@dataclass(frozen=True)
class Home:
    config: Path
    cache: Path
    data: Path

    @classmethod
    def locate(cls) -> "Home":
        """Use `HYBRIDFLOW_HOME` for everything when it is set, else the platform's folders."""
        if chosen := os.environ.get("HYBRIDFLOW_HOME"):
            root = Path(chosen).expanduser().resolve()
            return cls(config=root, cache=root / "cache", data=root / "data")
        folders = platformdirs.PlatformDirs("hybridflow", appauthor=False)
        return cls(config=folders.user_config_path, cache=folders.user_cache_path, data=folders.user_data_path)

    @property
    def settings_file(self) -> Path:
        return self.config / "settings.toml"

    @property
    def engine(self) -> Path:
        return self.data / "engine"


def private_folder(path: Path) -> Path:
    """Create a folder that only this user can open, since it holds excerpts of their code."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot create {path}: {error.strerror}. Set HYBRIDFLOW_HOME to a folder that you can write to."
        ) from error
    return path


def write_atomically(path: Path, text: str) -> None:
    """Replace a file so that readers see the old text or the new, and only this user can read it."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".writing-")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(text)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)

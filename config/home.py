"""Where hybridflow keeps its own files, and how it writes them."""

import errno
import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import platformdirs

from .errors import InputError, StorageError

_UNFINISHED = ".writing-"
_ABANDONED_SECONDS = 600


class Home(NamedTuple):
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

    @property
    def logs(self) -> Path:
        return self.data / "logs"


def private_folder(path: Path) -> Path:
    """Create a folder that only this user can open, since it holds excerpts of their code."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot create {path}: {error.strerror}. {remedy(error)}") from error
    return path


def remedy(error: Exception, *, is_home: bool = True) -> str:
    """What to do about a file that cannot be used. Libraries in other languages give only the system's words."""
    is_full = any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
    if is_full:
        return "Check the disk's free space."
    return "Set HYBRIDFLOW_HOME to a folder that you can write to." if is_home else "Check its permissions."


def write_atomically(path: Path, text: str, mode: int = 0o600, *, is_precious: bool = True) -> None:
    """Replace a file so that readers see the old text or the new. By default only this user can read it.

    What is precious is on the disk before it takes the old one's place, and so outlasts a power cut too.
    """
    temporary = path.with_name(f"{_UNFINISHED}{os.urandom(16).hex()}")
    try:
        with open(temporary, "x", encoding="utf-8", newline="", opener=partial(os.open, mode=mode)) as stream:
            stream.write(text)
            stream.flush()
            if is_precious:
                os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    # What a killed process left.
    with suppress(OSError):
        for left in path.parent.glob(_UNFINISHED + "[0-9a-f]" * 32):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                left.unlink()


def aside(path: Path) -> Path:
    """A new name for a damaged file that somebody may want to mend."""
    return path.with_suffix(f".damaged-{time.time_ns()}")


def check_writable(path: Path) -> None:
    """Find out before the work is done that its result would have nowhere to go."""
    folder = path.resolve().parent
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not folder.is_dir():
        raise InputError(f"{path} cannot be written, because its folder does not exist. Create the folder.")
    if not os.access(path if _is_device(path) else folder, os.W_OK):
        raise InputError(f"{path} cannot be written. Name a file in a folder that you can write to.")


def write_result(path: Path, text: str) -> None:
    """Write a file that the user named."""
    if _is_device(path):
        path.write_text(text, encoding="utf-8")
    else:
        write_atomically(path.resolve(), text, path.stat().st_mode & 0o777 if path.exists() else 0o666)


def _is_device(path: Path) -> bool:
    """Such as `/dev/stdout` or a pipe, which must be written to and not replaced."""
    return path.exists() and (
        not path.is_file() or path.absolute().is_relative_to("/dev/fd") or path == Path("/dev/stdout")
    )

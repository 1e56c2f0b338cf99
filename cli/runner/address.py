"""Where a runner is found, and what is said to it. Every command imports this first, so it imports little."""

import fcntl
import os
import socket
import sys
import zlib
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

# From the runner: it is listening, it has begun to print, and the next byte is the exit status.
READY, PRINTING, STATUS = b"R", b"P", b"S"
# In place of a command: the call of an MCP tool, which is piped. No real argument has a NUL.
TOOL = "\0tool"
# A socket's path may have only about this many bytes, and a home's may have more.
_LONGEST_PATH = 100


class Request(NamedTuple):
    arguments: list[str]
    folder: str
    variables: dict[str, str]
    umask: int
    # Of standard output.
    encoding: str
    # Standard input, a character for each byte, if the client has read it.
    piped: str | None


class Address:
    """Each installation has a runner of its own, and so has a process that sees other files or has other rights."""

    def __init__(self, folder: Path) -> None:
        top = Path("/").stat()
        code = sys.executable, os.environ.get("PYTHONPATH"), __file__
        traits = code, sys.getfilesystemencoding(), os.getgroups(), top[1:3]
        self.folder, self.name = folder, f"runner-{zlib.crc32(ascii(traits).encode()):08x}"

    def connect(self, connection: socket.socket) -> None:
        with self._socket() as path:
            connection.connect(path)

    def listen(self) -> socket.socket:
        """Only this user can open the folder."""
        listener = socket.socket(socket.AF_UNIX)
        with self._socket() as path:
            Path(path).unlink(missing_ok=True)
            listener.bind(path)
        listener.listen(socket.SOMAXCONN)
        return listener

    def claim(self) -> int | None:
        """Become the runner, for as long as the returned file is open. None if there is one."""
        lock = self._lock()
        if lock is not None:
            os.ftruncate(lock, 0)
            os.write(lock, str(os.getpid()).encode())
        return lock

    def holder(self) -> int | None:
        """The runner's process. A lock ends with its holder, so this is never a recycled id."""
        if (lock := self._lock()) is None:
            return int((self.folder / f"{self.name}.lock").read_text() or 0) or None
        os.close(lock)
        return None

    def last_active(self) -> float:
        """When the runner last went round its loop, in which it touches its lock."""
        return (self.folder / f"{self.name}.lock").stat().st_mtime

    @contextmanager
    def _socket(self) -> Generator[str]:
        path = self.folder / f"{self.name}.socket"
        if len(bytes(path)) < _LONGEST_PATH:
            yield str(path)
            return
        import tempfile

        with tempfile.TemporaryDirectory() as short:
            Path(short, "home").symlink_to(self.folder)
            yield f"{short}/home/{path.name}"

    def _lock(self) -> int | None:
        lock = os.open(self.folder / f"{self.name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return None
        return lock

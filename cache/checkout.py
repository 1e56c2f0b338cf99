"""Repositories that are named by a URL: reading the address, and keeping a copy of the default branch."""

import re
import shutil
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock, Timeout

from ..config.errors import HybridflowError, InputError
from ..config.home import private_folder
from ..config.limits import FETCH_SECONDS
from . import git
from .keys import content_hash

FOLDER = "checkouts"
_SCHEMES = ("https", "http", "ssh", "git", "file")
_SCP_LIKE = re.compile(r"\w[\w.-]*@\w[\w.-]*:[^\s@]+")
_URL_LIKE = re.compile(r"[\w+.-]+:[/:]|[^/\s]*:.*@")
# The values come from the environment, so that they stand in no command line and no file.
_HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$HYBRIDFLOW_GIT_USER" "$HYBRIDFLOW_GIT_PASSWORD"; }; f'
# The copy is data: no hook runs, and a link is a small file that leads nowhere.
_INERT = ("-c", "core.hooksPath=/dev/null", "-c", "core.symlinks=false", "-c", "gc.autoDetach=false")


@dataclass(frozen=True)
class Source:
    # An absolute folder, or a URL without credentials.
    location: str
    # `user:password` or a token, percent-encoded as in a URL.
    credentials: str = field(default="", repr=False)

    @classmethod
    def parse(cls, given: str) -> "Source":
        """No message here may repeat a URL, which may hold a secret in any part."""
        if _SCP_LIKE.fullmatch(given):
            return cls(given)
        if not _URL_LIKE.match(given) or Path(given).is_dir():
            return cls(str(git.find_root(given)))
        try:
            address = urlsplit(given)
            is_valid = address.scheme in _SCHEMES and (address.hostname or address.scheme == "file")
            is_valid = is_valid and address.port != 0 and address.path.strip("/") and given.isprintable()
        except ValueError:
            address, is_valid = urlsplit(""), False
        if not is_valid or address.query or address.fragment or ("@" in address.path and address.scheme != "file"):
            raise InputError(
                "A --repo is no git URL. Write it as https://host/team/name.git or git@host:team/name.git, "
                "and percent-encode any / ? # or @ in a password."
            )
        credentials, _, host = address.netloc.rpartition("@")
        if address.scheme.startswith("http"):
            return cls(address._replace(netloc=host).geturl(), credentials)
        if ":" in credentials:
            raise InputError(f"git takes no password in a URL for {address.scheme}. Use a key, or an https URL.")
        return cls(given)

    @property
    def is_url(self) -> bool:
        return not Path(self.location).is_absolute()

    @property
    def name(self) -> str:
        last = re.split(r"[/:]", self.location.removesuffix("/.git").rstrip("/"))[-1].removesuffix(".git")
        return last if last.strip(".") else "repository"


@contextmanager
def checked_out(source: Source, cache: Path) -> Generator[Path]:
    """Yield the folder to analyse. A URL's copy is up to date, and nobody else touches it meanwhile."""
    if not source.is_url:
        if not Path(source.location).is_dir():
            raise HybridflowError(f"{source.location} is no folder on this worker's machine. Restore it, or use a URL.")
        yield Path(source.location).resolve()
        return
    holder = private_folder(cache / FOLDER).resolve() / content_hash(source.location.encode())
    folder = holder / source.name
    with FileLock(holder.with_suffix(".lock")):
        # A copy that a killed run left half done is cheaper to fetch again than to mend.
        if not folder.is_dir() or _update(folder, source):
            shutil.rmtree(holder, ignore_errors=True)
            if problem := _update(private_folder(folder), source):
                raise HybridflowError(f"git could not fetch {source.location}: {problem}")
        yield folder


def clear(cache: Path) -> None:
    """Remove the copies that no audit is reading."""
    for holder in (cache / FOLDER).glob("*/"):
        with suppress(Timeout), FileLock(holder.with_suffix(".lock"), blocking=False):
            shutil.rmtree(holder, ignore_errors=True)


def _update(folder: Path, source: Source) -> str | None:
    """Return what went wrong, if anything did."""
    user, _, password = (unquote(part) for part in source.credentials.partition(":"))
    options = list(_INERT)
    variables = {
        "GIT_ALLOW_PROTOCOL": ":".join(_SCHEMES),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
    }
    if source.credentials:
        address = urlsplit(source.location)
        # Only that host is given them, and no helper of the user's gets to store them.
        options += [
            "-c",
            "credential.helper=",
            "-c",
            f"credential.{address.scheme}://{address.netloc}.helper={_HELPER}",
        ]
        variables |= {"HYBRIDFLOW_GIT_USER": user, "HYBRIDFLOW_GIT_PASSWORD": password}
    # Unlike `init`, `clone` learns from the server whether objects are named by SHA-1 or SHA-256.
    clone = ("clone", "--quiet", "--template=", "--depth=1", "--no-tags", "--no-checkout", "--", source.location, ".")
    for step in (
        *([] if git.has_dot_git(folder) else [clone]),
        ("fetch", "--quiet", "--depth=1", "--no-tags", "--", source.location, "HEAD"),
        ("checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"),
        ("clean", "--quiet", "-ffdx"),
    ):
        status, _, errors = git.run(folder, *options, *step, variables=variables, seconds=FETCH_SECONDS)
        if status != 0:
            # A server may repeat what it was sent. Without a password, the user's name is the token.
            return " ".join((errors.replace(password or user, "***") if user or password else errors).split())[:400]
    return None

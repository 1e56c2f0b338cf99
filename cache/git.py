"""Read-only questions to git."""

import difflib
import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from ..config.errors import HybridflowError, InputError
from ..config.limits import HISTORY_FILES_PER_COMMIT, MAX_FILE_BYTES, RECENT_COMMITS

# A repository's own configuration can name programs for git to run. These are the ones that reading would start.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never")
# Git hooks export these, and they would point every command at the hook's repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
# Tools' folders, which people leave untracked whether or not they remembered to ignore them.
_NEVER_SOURCE = ("node_modules/", ".venv/", "venv/", "__pycache__/", ".tox/", ".mypy_cache/", ".pytest_cache/")
_SUBMODULE_MODE, _FILE_MODE = "160000", "100"
_SUBJECT_CHARACTERS = 200
_BLAME_SECONDS = 2
_BLAMED = re.compile(r"^(?P<id>[0-9a-f]{40,}) \d+ (?P<line>\d+) (?P<count>\d+)$(?P<about>(?s:.*?))^filename ", re.M)


class Commit(NamedTuple):
    id: str
    subject: str
    paths: tuple[str, ...]

    def short_subject(self, characters: int) -> str:
        return self.subject if len(self.subject) <= characters else self.subject[:characters] + "\u2026"


class LastChange(NamedTuple):
    """The commit that last changed some lines. Uncommitted lines have an empty id."""

    id: str
    # In seconds since 1970.
    time: int
    subject: str
    lines: list[int]


def find_root(given: str | Path | None) -> Path:
    """Return the folder to analyse: the one given, else the repository around the working directory."""
    if given is None:
        here = Path.cwd().resolve()
        return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    folder = Path(given).expanduser().resolve()
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "does not exist"
        raise InputError(f"{given} {problem}. Give --repo the folder of a repository.")
    return folder


def head(root: Path) -> tuple[str | None, str | None]:
    """Return the branch (None when detached or outside git) and the commit (None when there is none)."""
    branch = _git(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    commit = _git(root, "rev-parse", "--quiet", "--verify", "HEAD")
    return (branch and branch.strip()) or None, (commit and commit.strip()) or None


def list_files(root: Path) -> tuple[list[str], list[str]]:
    """Return the tracked and unignored untracked paths, with those of submodules, and the unreadable folders."""
    untracked = ("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in _NEVER_SOURCE))
    with ThreadPoolExecutor(1) as beside:
        walking = beside.submit(run, root, *untracked)
        staged = _git(root, "ls-files", "-z", "--stage")
        entries = [entry.partition("\t") for entry in (staged or "").split("\0") if entry]
        names = {path + "/" if about.startswith(_SUBMODULE_MODE) else path for about, _, path in entries}
        status, others, warnings = walking.result()
    # A folder that its surrounding repository ignores was still named on purpose.
    if staged is None or (not staged and _git(root, "check-ignore", "--quiet", ".") is not None):
        with tempfile.TemporaryDirectory() as scratch:
            # An empty repository elsewhere lets git apply its own ignore rules to a plain folder.
            _git(Path(scratch), "init", "--quiet", "--bare", "--template=")
            status, others, warnings = run(root, f"--git-dir={scratch}", "--work-tree=.", *untracked)
    if status != 0:
        raise HybridflowError(f"git could not list the files of {root}: {' '.join(warnings.split())}")
    names.update(filter(None, others.split("\0")))
    paths = [name for name in names if not name.endswith("/")]
    closed = [line.split("'")[1] for line in warnings.splitlines() if "could not open directory '" in line]
    for nested in names.difference(paths):
        if (root / nested / ".git").exists() and not (root / nested).is_symlink():
            inner, inner_closed = list_files(root / nested)
            paths += [nested + path for path in inner]
            closed += [nested + path for path in inner_closed]
    return sorted(paths), closed


def ancestors(root: Path, commit: str, most: int) -> list[str]:
    """Return the commits that lead to `commit`, newest first, without merges."""
    return (_git(root, "rev-list", f"--max-count={most}", "--no-merges", commit, "--") or "").split()


def read_commits(root: Path, ids: list[str]) -> list[Commit]:
    """Paths are relative to `root`. A commit that changed very many files is given none."""
    if not ids:
        return []
    with _as_input(ids) as given:
        _, log, _ = run(
            root,
            *("log", "--no-walk=unsorted", "--stdin", "--no-renames", "--relative", "--no-color", "--name-only", "-z"),
            "--format=%x00%x01%H %s",
            given=given,
        )
    commits: list[Commit] = []
    for record in log.encode(errors="replace").decode().split("\0\x01")[1:]:
        title, *names = record.split("\0")
        paths = tuple(name.lstrip("\n") for name in names if name.strip())
        name, _, subject = title.partition(" ")
        if len(paths) > HISTORY_FILES_PER_COMMIT:
            paths = ()
        commits.append(Commit(name, subject[:_SUBJECT_CHARACTERS], paths))
    return commits


def recent_files(root: Path, commit: str | None) -> list[str]:
    """Return the files with uncommitted changes, and then those of the last few commits."""
    status, changes, _ = run(
        root,
        *("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules", "."),
        variables=_without_filters(root),
    )
    folder = prefix(root)
    changed = [entry[3:].removeprefix(folder) for entry in changes.split("\0") if entry and status == 0]
    commits = read_commits(root, ancestors(root, commit, RECENT_COMMITS)) if commit else []
    return [*changed, *(path for commit in commits for path in commit.paths)]


def last_changes(root: Path, path: str, spans: Iterable[tuple[int, int]]) -> list[LastChange]:
    """Return what last changed some lines of a file as it is now, newest first.

    git reports as it goes back, so when time is up or a clone lacks an object, the newer commits are still known.
    """
    ranges = [f"-L{first},{last}" for first, last in spans]
    _, report, _ = run(
        root,
        *("blame", "--incremental", "--no-textconv", *ranges, "--", path),
        variables=_without_filters(root),
        seconds=_BLAME_SECONDS,
    )
    found: dict[str, LastChange] = {}
    # In a shallow clone, the first commit is blamed for all that is older.
    oldest: set[str] = set()
    for entry in _BLAMED.finditer(report.encode(errors="replace").decode()):
        name = entry["id"] if entry["id"].strip("0") else ""
        about = {key: value for key, _, value in (line.partition(" ") for line in str(entry["about"]).split("\n"))}
        if "summary" in about:
            found[name] = LastChange(name, int(about["committer-time"]), about["summary"][:_SUBJECT_CHARACTERS], [])
        if "boundary" in about:
            oldest.add(name)
        found[name].lines.extend(range(int(entry["line"]), int(entry["line"]) + int(entry["count"])))
    return [change for change in found.values() if change.id not in oldest]


def _without_filters(root: Path) -> dict[str, str]:
    """To see whether a file changed, git would run it through any filter that the repository configures."""
    filters = (_git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or "").split("\0")
    off = {"GIT_CONFIG_COUNT": str(len(filters) - 1)}
    for number, name in enumerate(filters[:-1]):
        off |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": ""}
    return off


def fork_point(root: Path, ref: str) -> str:
    """Return the last commit that `ref` and the current branch share."""
    if head(root)[1] is None:
        raise InputError(f"{root} has no commit to compare with. Leave out --since, or use --baseline.")
    commit = _git(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    is_shallow = (_git(root, "rev-parse", "--is-shallow-repository") or "").strip() == "true"
    deepen = "This clone is shallow: run `git fetch --unshallow`." if is_shallow else ""
    if commit is None:
        names = (_git(root, "for-each-ref", "--format=%(refname:short)") or "").split()
        near = "".join(f"Did you mean {name!r}?" for name in difflib.get_close_matches(ref, names, n=1))
        raise InputError(f"git knows no commit called {ref!r}. {near or deepen or 'Fetch it, or name another.'}")
    shared = _git(root, "merge-base", commit.strip(), "HEAD")
    if shared is None:
        raise InputError(f"{ref!r} shares no history with this branch. {deepen or 'Name a branch that it came from.'}")
    return shared.strip()


def files_at(root: Path, commit: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Yield files as a commit has them, with those of submodules. Unlike a checkout, this runs no filter."""
    tree = _git(root, "ls-tree", "-r", "-z", "--long", commit)
    lacking = HybridflowError(f"{root} lacks files of the commit {commit[:10]}. Fetch that commit in full.")
    if tree is None:
        raise lacking
    wanted: list[tuple[str, str]] = []
    for entry in filter(None, tree.split("\0")):
        about, _, path = entry.partition("\t")
        mode, _, name, size = about.split()
        # git would refuse to check such a path out, but lists it.
        if path.startswith("/") or ".." in path.split("/"):
            continue
        if mode == _SUBMODULE_MODE and (root / path / ".git").exists():
            inner = files_at(root / path, name, lambda inside, folder=path: is_wanted(f"{folder}/{inside}"))
            yield from ((f"{path}/{inside}", content) for inside, content in inner)
        elif mode.startswith(_FILE_MODE) and is_wanted(path) and not (size.isdigit() and int(size) > MAX_FILE_BYTES):
            wanted.append((path, name))
    with _as_input(name for _, name in wanted) as names:
        contents = io.BytesIO(os.fsencode(run(root, "cat-file", "--batch=%(objectsize)", given=names)[1]))
    for path, _ in wanted:
        if not (size := contents.readline().strip()).isdigit():
            raise lacking
        yield path, contents.read(int(size) + 1)[: int(size)]


def prefix(root: Path) -> str:
    """Return the path from the top of the repository to `root`: empty, or ending in a slash."""
    return (_git(root, "rev-parse", "--show-prefix") or "").removesuffix("\n")


@contextmanager
def _as_input(lines: Iterable[str]) -> Generator[BinaryIO]:
    with tempfile.TemporaryFile() as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
        stream.seek(0)
        yield cast(BinaryIO, stream)


def _git(folder: Path, *arguments: str) -> str | None:
    status, output, _ = run(folder, *arguments)
    return output if status == 0 else None


def run(
    folder: Path,
    *arguments: str,
    given: BinaryIO | None = None,
    variables: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> tuple[int, str, str]:
    """Return git's exit status, output and errors."""
    if shutil.which("git") is None:
        raise HybridflowError("git is not on the PATH. Install git and try again.")
    command = ["git", "-C", str(folder), *_RUN_NOTHING, *arguments]
    added = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LANGUAGE": "C", "LC_ALL": "C", **(variables or {})}
    if seconds is not None:
        return _run_for(seconds, command, added)
    kept = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    done = subprocess.run(command, stdin=given or subprocess.DEVNULL, capture_output=True, env=kept | added)
    return done.returncode, os.fsdecode(done.stdout), done.stderr.decode(errors="replace").rstrip("\n")


def _run_for(seconds: float, command: list[str], variables: dict[str, str]) -> tuple[int, str, str]:
    """GitPython ends git's helpers with it. Importing it takes longer than a question, so only this uses it."""
    from git.cmd import Git

    # It can add variables but not remove them.
    unset = [f"-u{name}" for name in _REDIRECTS if name in os.environ]
    status, output, errors = Git().execute(
        [*(["env", *unset] if unset else []), *command],
        with_extended_output=True,
        with_exceptions=False,
        stdout_as_string=False,
        strip_newline_in_stdout=False,
        kill_after_timeout=seconds,
        env=variables,
    )
    return status, os.fsdecode(output), errors

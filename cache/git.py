"""Read-only questions to git."""

import difflib
import io
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from ..config.errors import HybridflowError, InputError
from ..config.limits import HISTORY_FILES_PER_COMMIT, MAX_FILE_BYTES, RECENT_COMMITS

# Older ones ignore GIT_CONFIG_COUNT, and so would run a repository's own filters.
OLDEST_VERSION = (2, 31)
SUBMODULE_MODE, _FILE_MODE = "160000", "100"
# A repository's own configuration can name programs for git to run. These are the ones that reading would start.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    # Nothing is fetched. A repository's configuration could overrule `protocol.allow`, but not these.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    # Some of git's messages are read, so they must not be translated.
    "LANGUAGE": "C",
    "LC_ALL": "C",
}
# Git hooks export these, and they would point every command at the hook's repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
_NO_REPOSITORY = "fatal: not a git repository (or any "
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


def is_repository(root: Path) -> bool:
    """False for a plain folder. A repository that git refuses is an error: read as a folder, it would lose files."""
    status, top, errors = run(root, "rev-parse", "--show-toplevel")
    if status != 0 and _NO_REPOSITORY not in errors:
        raise refusal(root, errors)
    folder, work_tree = root.resolve(), Path(top.removesuffix("\n"))
    nearest = next(filter(has_dot_git, (folder, *folder.parents)), None)
    # git passes over a damaged `.git` in silence, and goes on to the folders above.
    if nearest and nearest != work_tree:
        damage = run(nearest, "rev-parse", "--resolve-git-dir", ".git")
        if damage[0] != 0:
            raise refusal(nearest, damage[2])
    if status == 0 and not (work_tree.exists() and any(map(work_tree.samefile, (folder, *folder.parents)))):
        raise refusal(root, f"its work tree is {work_tree}")
    return status == 0


def has_dot_git(folder: Path) -> bool:
    """An empty `.git` folder, as sandboxes and containers leave, does not count."""
    try:
        return any((folder / ".git").iterdir())
    except OSError:
        return os.path.lexists(folder / ".git")


def refusal(root: Path, errors: str) -> InputError:
    """git's reason for not reading a repository, with the remedy."""
    if trust := re.search(r"git config --global --add safe\.directory .*", errors):
        errors, remedy = errors.partition("\n")[0], f"It has another owner. If you trust it, run `{trust[0]}`."
    elif re.search("repository extension|repo version|extensions\\.", errors):
        remedy = "A newer git made it. Upgrade git."
    elif "work tree" in errors:
        remedy = "Give --repo the folder that has the files checked out."
    elif "not a git repository: " in errors:
        remedy = "Restore the repository that its `.git` file names, or delete that file to make it a plain folder."
    else:
        remedy = f"Repair it until `git -C {shlex.quote(str(root))} status` works, or clone it again."
    reason = " ".join(re.sub(r"(?m)^(fatal|error): ", "", errors).split()).rstrip(".")
    return InputError(f"git refuses the repository at {root}: {reason[:400]}. {remedy}")


def own_file(root: Path, name: str) -> Path:
    """Where git keeps one of its own files, such as `index`."""
    return (root / (_git(root, "rev-parse", "--git-path", name) or f".git/{name}").removesuffix("\n")).resolve()


def shallow_boundary(root: Path) -> str:
    """The commits at which a shallow clone's history is cut off. Empty when it is whole."""
    boundary = own_file(root, "shallow")
    return boundary.read_text(errors="replace") if boundary.is_file() else ""


def submodules(root: Path, commit: str = "") -> set[str]:
    """The folders that `.gitmodules` names in a commit, or else in the index. Each ends in a slash."""
    named = _git(root, "config", "-z", f"--blob={commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$") or ""
    paths, folder = (entry.partition("\n")[2].rstrip("/") for entry in named.split("\0") if entry), prefix(root)
    return {f"{path.removeprefix(folder)}/" for path in paths if path.startswith(folder)}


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
    # The user's own entries stay: a container may be given `safe.directory` this way.
    given = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    off = {"GIT_CONFIG_COUNT": str(given + len(filters) - 1)}
    for number, name in enumerate(filters[:-1], start=given):
        off |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": ""}
    return off


def fork_point(root: Path, ref: str) -> str:
    """Return the last commit that `ref` and the current branch share."""
    if not is_repository(root) or head(root)[1] is None:
        raise InputError(f"{root} has no commit to compare with. Leave out --since, or use --baseline.")
    commit = _git(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    deepen = "This clone is shallow: run `git fetch --unshallow`." if shallow_boundary(root) else ""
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
    # With `--long` it would need every file, and a partial clone has only those that were checked out.
    tree = _git(root, "ls-tree", "-r", "-z", commit)
    lacking = HybridflowError(f"{root} lacks files of the commit {commit[:10]}. Fetch that commit in full.")
    if tree is None:
        raise lacking
    wanted: list[tuple[str, str]] = []
    for entry in filter(None, tree.split("\0")):
        about, _, path = entry.partition("\t")
        mode, _, name = about.split()
        # git would refuse to check such a path out, but lists it.
        if path.startswith("/") or ".." in path.split("/"):
            continue
        if mode == SUBMODULE_MODE and has_dot_git(root / path) and f"{path}/" in submodules(root, commit):
            inner = files_at(root / path, name, lambda inside, folder=path: is_wanted(f"{folder}/{inside}"))
            yield from ((f"{path}/{inside}", content) for inside, content in inner)
        elif mode.startswith(_FILE_MODE) and is_wanted(path):
            wanted.append((path, name))
    with _as_input(name for _, name in wanted) as names:
        sizes = run(root, "cat-file", "--batch-check=%(objectsize)", given=names)[1].splitlines()
    if len(sizes) != len(wanted) or not all(map(str.isdigit, sizes)):
        raise lacking
    wanted = [file for file, size in zip(wanted, sizes, strict=True) if int(size) <= MAX_FILE_BYTES]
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
    _check_version(shutil.which("git"))
    command = ["git", "-C", str(folder), *_RUN_NOTHING, *arguments]
    added = {**_VARIABLES, **(variables or {})}
    if seconds is not None:
        return _run_for(seconds, command, added)
    kept = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    done = subprocess.run(command, stdin=given or subprocess.DEVNULL, capture_output=True, env=kept | added)
    return done.returncode, os.fsdecode(done.stdout), done.stderr.decode(errors="replace").rstrip("\n")


@cache
def _check_version(program: str | None) -> None:
    oldest = ".".join(map(str, OLDEST_VERSION))
    if program is None:
        raise InputError(f"git is not on the PATH. Install git {oldest} or later.")
    done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    if not (version := re.search(rb"(\d+)\.(\d+)", done.stdout)):
        reason = " ".join(done.stderr.decode(errors="replace").split()).rstrip(".")[:400] or "it gives no version"
        raise InputError(f"{program} does not work: {reason}. Repair it, or install git {oldest} or later.")
    if (int(version[1]), int(version[2])) < OLDEST_VERSION:
        raise InputError(
            f"{program} is git {version[0].decode()}, which would run programs that a repository names. "
            f"Install git {oldest} or later."
        )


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

"""Tasks whose answers are known, each with its repository as it was before the change."""

import csv
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hybridflow.cache import git
from hybridflow.codebase.codebase import Codebase
from hybridflow.config.home import Home
from hybridflow.config.limits import MAX_FILE_BYTES
from hybridflow.config.settings import Settings

# The latest commits of a repository are kept for the replay, and nothing is fitted on them.
REPLAYED = 50


@dataclass(frozen=True)
class Task:
    id: str
    repository: str
    commit: str
    text: str
    changed: tuple[str, ...]
    added: int = 0


def read_tasks(listing: Path, texts: Path, group: str = "verified") -> list[Task]:
    """`listing` is a CSV of `set`, `instance_id`, `repo`, `base_commit` and `changed_files`. It picks the tasks."""
    with listing.open(newline="") as stream:
        rows = {row["instance_id"]: row for row in csv.DictReader(stream) if row["set"] == group}
    if texts.suffix == ".parquet":
        from pyarrow import parquet

        columns, wanted = ["instance_id", "problem_statement"], [("instance_id", "in", list(rows))]
        records = parquet.read_table(texts, columns=columns, filters=wanted).to_pylist()
    else:
        records = json.loads(texts.read_text())
    return [
        Task(
            record["instance_id"],
            row["repo"].partition("/")[2],
            row["base_commit"],
            record["problem_statement"],
            tuple(row["changed_files"].split()),
        )
        for record in records
        if (row := rows.get(record["instance_id"]))
    ]


def commits_as_tasks(clone: Path, count: int, skip: int = 0, sizes: range = range(2, 11)) -> list[Task]:
    """The latest commits that changed so many files. The subject is the task, and the files that existed its answer."""
    log = git.run(clone, "log", "--no-merges", "--no-renames", "--name-status", "-z", "--format=%x01%H %P%x02%s")[1]
    tasks: list[Task] = []
    for record in log.split("\x01")[1:]:
        title, *entries = record.split("\0")
        commits, _, subject = title.partition("\x02")
        changes = list(zip(entries[::2], entries[1::2], strict=False))
        existing = tuple(path for status, path in changes if status.strip() != "A")
        if len(changes) in sizes and existing and len(commits.split()) == 2:
            commit, parent = commits.split()
            tasks.append(Task(commit, clone.name, parent, subject, existing, len(changes) - len(existing)))
    return tasks[skip : skip + count]


def with_codebases(tasks: list[Task], clones: Path) -> Iterator[tuple[Task, Codebase]]:
    with tempfile.TemporaryDirectory() as scratch:
        for task, tree in with_trees(tasks, clones, Path(scratch, "trees").resolve()):
            yield task, Codebase.open(tree, Home(*[Path(scratch, "home")] * 3), Settings())


def with_trees(tasks: list[Task], clones: Path, scratch: Path) -> Iterator[tuple[Task, Path]]:
    """Go through each repository's tasks in order of time, so that few files change from one to the next.

    The clones are only read. Each tree is a repository whose HEAD is the task's commit and that has no branch, so no
    later history is in sight. Files are written one by one, because a checkout fails where a clone lacks large blobs.
    """
    for name in sorted({task.repository for task in tasks}):
        clone, tree, blobs = clones / name, scratch / name, dict[str, str]()
        tree.mkdir(parents=True)
        git.run(tree, "init", "--quiet", "--template=")
        objects = git.run(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")[1]
        (tree / ".git/objects/info/alternates").write_text(objects)
        own = [task for task in tasks if task.repository == name]
        for task in sorted(own, key=lambda task: int(git.run(clone, "log", "-1", "--format=%ct", task.commit)[1])):
            entries = (entry.partition("\t") for entry in git.run(clone, "ls-tree", "-rz", task.commit)[1].split("\0"))
            wanted = {path: about.split()[2] for about, _, path in entries if about.startswith("100")}
            for path in blobs.keys() - wanted.keys():
                (tree / path).unlink(missing_ok=True)
            _write(clone, tree, {path: blob for path, blob in wanted.items() if blobs.get(path) != blob})
            blobs = wanted
            git.run(tree, "update-ref", "--no-deref", "HEAD", task.commit)
            git.run(tree, "read-tree", task.commit)
            yield task, tree


def _write(clone: Path, tree: Path, blobs: dict[str, str]) -> None:
    command = ["git", "-C", str(clone), "cat-file", "--batch=%(objectsize)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin
        assert reader.stdout
        for path, blob in blobs.items():
            reader.stdin.write(f"{blob}\n".encode())
            reader.stdin.flush()
            if (size := reader.stdout.readline().strip()).isdigit():
                content, target = reader.stdout.read(int(size) + 1)[:-1], tree / path
                if target.is_dir():
                    shutil.rmtree(target)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content if len(content) <= MAX_FILE_BYTES else b"")

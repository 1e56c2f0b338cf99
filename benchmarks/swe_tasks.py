"""SWE-bench tasks, each with its repository as it was before the fix."""

import csv
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hybridflow.cache import git
from hybridflow.config.limits import MAX_FILE_BYTES


@dataclass(frozen=True)
class Task:
    id: str
    repository: str
    commit: str
    text: str


def read_tasks(listing: Path, texts: Path) -> list[Task]:
    """`listing` is a CSV of `set`, `instance_id`, `repo` and `base_commit`. Only the tasks that it names are used."""
    with listing.open(newline="") as stream:
        rows = {row["instance_id"]: row for row in csv.DictReader(stream) if row["set"] == "verified"}
    return [
        Task(each["instance_id"], row["repo"].partition("/")[2], row["base_commit"], each["problem_statement"])
        for each in json.loads(texts.read_text())
        if (row := rows.get(each["instance_id"]))
    ]


def with_trees(tasks: list[Task], clones: Path, scratch: Path) -> Iterator[tuple[Task, Path]]:
    """Go through each repository's tasks in order of time, so that few files change from one to the next.

    The clones are only read. Files are written one by one, because a checkout fails where a clone lacks large blobs.
    """
    for name in sorted({task.repository for task in tasks}):
        clone, tree, blobs = clones / name, scratch / name, dict[str, str]()
        own = [task for task in tasks if task.repository == name]
        for task in sorted(own, key=lambda each: int(git.run(clone, "log", "-1", "--format=%ct", each.commit)[1])):
            entries = (each.partition("\t") for each in git.run(clone, "ls-tree", "-rz", task.commit)[1].split("\0"))
            wanted = {path: about.split()[2] for about, _, path in entries if about.startswith("100")}
            for path in blobs.keys() - wanted.keys():
                (tree / path).unlink(missing_ok=True)
            _write(clone, tree, {path: blob for path, blob in wanted.items() if blobs.get(path) != blob})
            blobs = wanted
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
                content = reader.stdout.read(int(size) + 1)[:-1]
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                (tree / path).write_bytes(content if len(content) <= MAX_FILE_BYTES else b"")

import os
import time
from pathlib import Path

import pytest

from hybridflow.cache import snapshot as snapshots
from hybridflow.cache.git import find_root


def snapshot(repo):
    return repo.codebase().snapshot


@pytest.mark.parametrize("state", ["committed", "no commits", "no git"])
def test_ignore_rules_hold(make_repo, state):
    files = {".gitignore": "*.log\n", "a.py": "", "run.log": "", "sub/.gitignore": "b.py", "sub/b.py": ""}
    repo = make_repo(files, git=state != "no git", commit=state == "committed")
    repo.write({"untracked.py": "", "node_modules/x/index.js": ""})
    assert set(snapshot(repo).files) == {".gitignore", "a.py", "sub/.gitignore", "untracked.py"}
    assert (snapshot(repo).commit is not None) == (state == "committed")


def test_deleted_and_excluded_files_are_absent(make_repo):
    repo = make_repo({"a.py": "", "b.py": "", "old/c.py": "", ".hybridflow.toml": 'exclude = ["old/"]'})
    (repo.root / "b.py").unlink()
    assert set(snapshot(repo).files) == {"a.py", ".hybridflow.toml"}


def test_detached_head_worktree_and_subfolder(make_repo, tmp_path, monkeypatch):
    repo = make_repo({"pkg/a.py": "", "b.py": ""})
    repo.git("worktree", "add", "-qb", "side", tmp_path / "tree")
    repo.git("checkout", "-q", "--detach")
    assert (snapshot(repo).branch, len(snapshot(repo).commit)) == (None, 40)
    assert snapshot(make_repo(name="tree", git=False)).branch == "side"
    assert list(snapshot(make_repo(name="repo/pkg", git=False)).files) == ["a.py"]
    monkeypatch.chdir(tmp_path / "tree/pkg")
    assert find_root(None) == tmp_path / "tree"


def test_submodules_are_included(make_repo):
    library, repo = make_repo({"lib.py": ""}, name="library"), make_repo({"a.py": ""})
    repo.git("submodule", "add", "-q", library.root, "library")
    assert "library/lib.py" in snapshot(repo).files


def test_lasting_reasons_to_skip_are_listed_and_are_no_failure(make_repo, tmp_path):
    repo = make_repo({"logo.png": b"\x89PNG\0\0\1", "huge.txt": "x" * 2_000_001, ".env": "KEY=1", ".env.example": "K="})
    (tmp_path / "outside.py").write_text("secret = 1")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    assert {entry.path: entry.reason for entry in snapshot(repo).skipped} == {
        "logo.png": "binary",
        "huge.txt": "over 2 MB",
        ".env": "may hold secrets",
        "link.py": "a link",
    }
    assert list(snapshot(repo).files) == [".env.example"]
    assert repo.codebase().is_whole
    assert repo.codebase().lines("../outside.py") == repo.codebase().lines("link.py") == []


def test_an_unreadable_file_is_a_failure(make_repo, monkeypatch):
    repo = make_repo({"a.py": "", "locked.py": "x = 1"})
    read = Path.read_bytes

    # Permissions do not stop root, whom CI runs as.
    def refuse(path):
        if path.name == "locked.py":
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)
    assert [(entry.path, entry.lasting) for entry in snapshot(repo).skipped] == [("locked.py", False)]
    assert not repo.codebase().is_whole


def test_a_remembered_hash_does_not_outlive_an_edit_that_keeps_size_and_time(make_repo, monkeypatch):
    monkeypatch.setattr(snapshots, "_SETTLE_NANOSECONDS", 0)
    repo = make_repo({"a.py": "x = 1"})
    before, status = snapshot(repo), (repo.root / "a.py").stat()
    time.sleep(0.05)
    repo.write({"a.py": "x = 2"})
    os.utime(repo.root / "a.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert snapshot(repo).files["a.py"] != before.files["a.py"]


def test_a_repositorys_git_configuration_runs_nothing(make_repo, tmp_path):
    repo = make_repo({"a.py": ""})
    repo.git("config", "core.fsmonitor", f"touch {tmp_path / 'ran'}; false")
    assert list(snapshot(repo).files) == ["a.py"]
    assert not (tmp_path / "ran").exists()


def test_a_git_hooks_variables_do_not_redirect_it(make_repo, monkeypatch):
    other, repo = make_repo({"other.py": ""}, name="other"), make_repo({"a.py": ""})
    other.git("checkout", "-qb", "elsewhere")
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert snapshot(repo).branch == "main"

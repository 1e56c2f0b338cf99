"""Repositories that git refuses, and those of which a part is missing or is there twice."""

import os
import shutil

import pytest

from hybridflow.cache.checkout import Source, checked_out
from hybridflow.cache.git import recent_files
from hybridflow.cache.working_tree import NOT_CHECKED_OUT, OTHER_CHECKOUT, SPARSE, list_files


def skipped(repo):
    return {entry.path: entry.reason for entry in repo.codebase().snapshot.skipped}


def as_worktree_of_nothing(repo):
    shutil.rmtree(repo.root / ".git")
    repo.write({".git": "gitdir: /nowhere/.git/worktrees/x\n"})


REFUSED = {
    "unknown extension": (
        lambda repo: repo.write({".git/config": "[core]\nrepositoryformatversion = 1\n[extensions]\nnovel = 1\n"}),
        ("novel", "Upgrade git"),
    ),
    "damaged index": (lambda repo: repo.write({".git/index": "x" * 99}), ("index file corrupt", "clone it again")),
    "damaged settings": (lambda repo: repo.write({".git/config": "[core"}), ("bad config", "Repair it")),
    "no HEAD": (lambda repo: (repo.root / ".git/HEAD").unlink(), ("not a gitdir", "Repair it")),
    "no index": (lambda repo: (repo.root / ".git/index").unlink(), ("no index", "git reset")),
    "bare": (lambda repo: repo.git("config", "core.bare", "true"), ("work tree", "checked out")),
    "files elsewhere": (lambda repo: repo.git("config", "core.worktree", repo.root / "src"), ("work tree", "--repo")),
    "lost repository": (as_worktree_of_nothing, ("/nowhere", "Restore")),
}


@pytest.mark.parametrize("is_nested", [False, True], ids=["alone", "in another"])
@pytest.mark.parametrize("fault", REFUSED)
def test_a_refused_repository_is_not_read_as_a_folder(make_repo, cli, monkeypatch, fault, is_nested):
    monkeypatch.setenv("LANGUAGE", "de")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    make_repo(name="outer", git=is_nested)
    repo, (damage, words) = make_repo({"src/a.py": ""}, name="outer/repo"), REFUSED[fault]
    damage(repo)
    result = cli("audit", "--repo", repo, "--fail-on", "high")
    assert (result.status, result.out) == (2, "")
    assert all(word in " ".join(result.err.split()) for word in words), result.err


@pytest.mark.parametrize(
    "arguments", [["audit"], ["audit", "--since", "main"], ["search", "a"], ["ask", "Where is a?"]]
)
def test_another_owners_repository_is_refused_with_the_command_that_trusts_it(make_repo, cli, monkeypatch, arguments):
    repo = make_repo({"src/a.py": ""})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    result = cli(*arguments, "--repo", repo.root / "src")
    assert result.status == 2
    assert f"`git config --global --add safe.directory {repo.root}`" in " ".join(result.err.split())


def test_settings_that_the_user_gives_git_in_variables_are_kept(make_repo, monkeypatch, tmp_path):
    repo = make_repo(commit=False).write({"a.py": "", "b.py": ""})
    (tmp_path / "ignored").write_text("b.py")
    for name, value in {"COUNT": 1, "KEY_0": "core.excludesFile", "VALUE_0": tmp_path / "ignored"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", str(value))
    assert recent_files(repo.root, None) == ["a.py"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [(None, "not on the PATH"), ("echo git version 2.30.9", "is git 2.30"), ("echo no tools >&2; exit 1", "no tools")],
)
def test_a_missing_old_or_broken_git_is_refused(make_repo, cli, monkeypatch, tmp_path, script, reason):
    repo = make_repo({"a.py": ""})
    if script:
        (tmp_path / "git").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    result = cli("audit", "--repo", repo)
    said = " ".join(result.err.split())
    assert (result.status, reason in said, "git 2.31 or later" in said) == (2, True, True)


def test_a_plain_folder_is_known_in_any_language_and_with_an_empty_git_folder(make_repo, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "de")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    folder = make_repo({"a.py": ""}, git=False)
    assert list_files(folder.root).paths == ["a.py"]
    (folder.root / ".git").mkdir()
    assert list_files(folder.root).paths == ["a.py"]


@pytest.mark.parametrize("kind", ["worktree", "clone", "committed by mistake", "worktree of a moved repository"])
def test_another_checkout_inside_is_not_read(make_repo, kind):
    repo, inside = make_repo({"a.py": ""}), ".claude/worktrees/x"
    repo.git(*(("clone", "-q", ".") if kind == "clone" else ("worktree", "add", "-q")), inside)
    if kind == "committed by mistake":
        repo.commit()
    if kind == "worktree of a moved repository":
        repo.root = repo.root.rename(repo.root.with_name("moved"))
    else:
        assert list_files(repo.root / inside).paths == ["a.py"]
    assert (list(repo.codebase().files), skipped(repo)) == (["a.py"], {inside + "/": OTHER_CHECKOUT})


def test_a_plain_folder_has_each_of_its_repositories_once(make_repo, tmp_path):
    one = make_repo({"a.py": ""}, name="all/one")
    make_repo({"b.py": ""}, name="all/two")
    one.git("worktree", "add", "-q", "../copy")
    make_repo({"c.py": ""}, name="far").git("worktree", "add", "-q", tmp_path / "all/near")
    assert list_files(tmp_path / "all") == (["near/c.py", "one/a.py", "two/b.py"], {"copy/": OTHER_CHECKOUT})


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_is_not_checked_out_is_listed_by_its_folder(make_repo, index):
    library = make_repo({"lib.py": ""}, name="library")
    repo = make_repo({"app/a.py": "", "far/b.py": "", "far/deep/c.py": ""})
    repo.git("submodule", "add", "-q", library.root, "app/library")
    repo.commit()
    assert list_files(repo.root / "app").paths == ["a.py", "library/lib.py"]
    repo.git("submodule", "deinit", "-q", "app/library")
    repo.git("sparse-checkout", "set", "--cone", index, "app")
    assert skipped(repo) == {"app/library/": NOT_CHECKED_OUT, "far/": SPARSE}
    assert repo.codebase().is_whole


def test_history_grows_when_a_shallow_clone_is_deepened(make_repo):
    origin = make_repo({"a.py": ""}, name="origin").commit("Add b", {"b.py": ""}).commit("Add c", {"c.py": ""})
    clone = make_repo(git=False)
    clone.git("clone", "-q", "--depth=1", origin.root.as_uri(), ".")
    shallow = clone.codebase()
    assert len(shallow.history) == 1
    clone.git("fetch", "-q", "--unshallow")
    whole = clone.codebase()
    assert [whole.history.changes(at) for at in range(len(whole.history))] == [["c.py"], ["b.py"], ["a.py"]]
    assert whole.snapshot.history != shallow.snapshot.history


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_copy_by_url_follows_its_repository_whatever_the_hash(make_repo, git_server, home, hashing):
    repo = make_repo(git=False)
    repo.git("init", "-q", f"--object-format={hashing}")
    for text in ("x = 1", "x = 2"):
        repo.commit(files={"a.py": text})
        with checked_out(Source.parse(git_server.url("repo")), home.cache) as root:
            assert (root / "a.py").read_text() == text

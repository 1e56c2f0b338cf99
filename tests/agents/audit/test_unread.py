"""Code that an audit could not read is never called fixed, and stays in the baseline."""

import itertools
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.registry import AUDITORS
from hybridflow.routing.workspace import Workspace

# Some findings stand in one file, and some need a caller, a route or a model in another.
FILES = {
    "alone/find.py": """
        def find(request):
            return cursor.execute("SELECT * FROM users WHERE a = " + request.GET["a"])
    """,
    "shop/views.py": """
        from store.queries import by_city

        def search(request):
            return by_city(request.GET["city"])
    """,
    "store/queries.py": """
        def by_city(city):
            return cursor.execute("SELECT * FROM shops WHERE city = " + city)
    """,
    "music/models.py": """
        from django.db import models

        class Choir(models.Model):
            name = models.TextField()

        class Singer(models.Model):
            choir = models.ForeignKey(Choir, on_delete=models.CASCADE)
    """,
    "roll/views.py": """
        from music.models import Singer

        def roll(request):
            return [singer.choir.name for singer in Singer.objects.all()]
    """,
    "web/routes.js": """
        const express = require("express");
        const { show } = require("../pages/show");
        const app = express();
        app.get("/show", show);
    """,
    "pages/show.js": """
        function show(req, res) {
          return db.query("SELECT * FROM pages WHERE name = " + req.query.name);
        }
        module.exports = { show };
    """,
    "files/urls.py": """
        from django.urls import path
        from files import sending

        urlpatterns = [path("<path:name>", sending.send)]
    """,
    "files/sending.py": """
        def send(request, name):
            return open("/srv/" + name).read()
    """,
    "conf/keys.py": 'SECRET_KEY = "' + "q8Zr2LmX0vTb7NcW" * 2 + '"\n',
}
HIDINGS = ("sparse", "unreadable", "broken", "binary", "excluded", "excluded from audits", "too large")


def audit(repo, known=()):
    workspace = Workspace.open(repo.root)
    codebase, chosen = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, chosen, True)
    tally = Tally(codebase, scope, [scan(agent, codebase, scope.paths, chosen) for agent in AUDITORS])
    result = tally.audit([Earlier(Comparison(kind="baseline", against="then"), list(known))])
    return SimpleNamespace(**dict(result), known=tally.to_remember(known))


def hide(repo, hidden, patch):
    def those(way):
        return [path for path in hidden if hidden[path] == way]

    def read_bytes(path, read=Path.read_bytes):
        # Permissions do not stop root, whom CI runs as.
        if path in {repo.root / name for name in those("unreadable")}:
            raise PermissionError(13, "Permission denied")
        return read(path)

    if those("sparse"):
        # git leaves a file in place when it seems to have changed, as a copied one does.
        repo.git("update-index", "--refresh")
        repo.git("sparse-checkout", "set", "--no-cone", "/*", *(f"!/{path}" for path in those("sparse")))
        assert not any((repo.root / path).exists() for path in those("sparse"))
    for way, spoil in {
        "broken": lambda text: text.replace(b"(", b"(]] ?").replace(b'= "', b'= ]] ? "'),
        "binary": lambda text: b"\0\1\2" * 99 + text,
        "too large": lambda text: text + b"\n" * 2_000_000,
    }.items():
        repo.write({path: spoil((repo.root / path).read_bytes()) for path in those(way)})
    repo.write({".hybridflow.toml": f"exclude = {those('excluded')}\naudit.exclude = {those('excluded from audits')}"})
    patch.setattr(Path, "read_bytes", read_bytes)


def test_hiding_files_fixes_nothing_and_shrinks_no_baseline(make_repo, tmp_path):
    whole, numbers = make_repo(FILES), itertools.count()
    known = audit(whole).known
    assert len(known) == 6

    @settings(max_examples=40)
    @given(st.dictionaries(st.sampled_from(list(FILES)), st.sampled_from(HIDINGS), min_size=1, max_size=5))
    def check(hidden):
        repo = make_repo(name=shutil.copytree(whole.root, tmp_path / f"copy{next(numbers)}").name, git=False)
        with pytest.MonkeyPatch.context() as patch:
            hide(repo, hidden, patch)
            after = audit(repo, known)
        assert after.fixed == []
        assert {entry.id for entry in after.known} >= {entry.id for entry in known}

    check()


@pytest.fixture
def partial(make_repo, injection):
    """A blobless, sparse clone without its submodule, as CI makes them, and the baseline of the whole."""
    library = make_repo({"lib.py": injection(table="lib")}, name="library")
    files = {"app/a.py": injection(table="a"), "app/b.py": injection(table="b"), "far/c.py": injection(table="c")}
    origin = make_repo(files, name="origin")
    origin.git("submodule", "add", "-q", library.root, "app/library")
    origin.commit().git("config", "uploadpack.allowFilter", "true")
    clone = make_repo(git=False)
    clone.git("clone", "-q", "--filter=blob:none", "--sparse", origin.root.as_uri(), ".")
    clone.git("sparse-checkout", "set", "app")
    return clone, audit(origin).known


def test_what_is_not_checked_out_is_named_and_kept_while_a_real_fix_counts(partial):
    clone, known = partial
    after = audit(clone.write({"app/b.py": "x = 1"}), known)
    assert [entry.path for entry in after.fixed] == ["app/b.py"]
    assert [entry.path for entry in after.known] == ["app/a.py", "app/library/lib.py", "far/c.py"]
    assert after.complete
    assert ["`far/`" in after.notes[0], "`app/library/`" in after.notes[1]] == [True, True]


def test_since_compares_only_what_is_checked_out(partial):
    workspace = Workspace.open(partial[0].root)
    then = findings_at(workspace.codebase.snapshot.commit, workspace.codebase, workspace.settings, ["security"], True)
    assert [entry.path for entry in then] == ["app/a.py", "app/b.py"]


@pytest.mark.parametrize("way", ["sparse", "excluded", "too large"])
def test_a_file_that_moves_out_of_sight_is_not_fixed(make_repo, monkeypatch, way):
    repo = make_repo(FILES)
    known = audit(repo).known
    repo.git("mv", "alone", "aside")
    hide(repo.commit(), {"aside/find.py": way}, monkeypatch)
    assert audit(repo, known).fixed == []


def test_a_baseline_that_names_no_models_file_survives_a_sparse_checkout_without_it(make_repo, monkeypatch):
    repo = make_repo(FILES)
    known = [entry.model_copy(update={"through": []}) for entry in audit(repo).known]
    hide(repo, {"music/models.py": "sparse"}, monkeypatch)
    after = audit(repo, known)
    assert (after.fixed, len(after.remaining), len(after.known)) == ([], 5, 6)


def test_code_that_reads_as_binary_is_named(make_repo):
    [note] = audit(make_repo({"a.py": b"\0\1\2" * 9, "logo.png": b"\0\1\2" * 9})).notes
    assert "`a.py` (binary)" in note


@pytest.mark.parametrize(("encoding", "words"), [("cp932", "検索結果の一覧表"), ("gbk", "查询用户的订单和忠誠")])
def test_a_letter_that_ends_in_the_byte_of_a_backslash_hides_no_finding(make_repo, encoding, words):
    source = f'def find(request):\n    run("{words}", cursor.execute("SELECT a FROM " + request.GET["a"]))\n'
    [finding] = audit(make_repo({"a.py": source.encode(encoding)})).findings
    assert words in finding.quote

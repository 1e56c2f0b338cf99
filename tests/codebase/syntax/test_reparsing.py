import pytest

from hybridflow.agents.audit.scope import read_scope
from hybridflow.codebase.syntax import reparsing
from hybridflow.codebase.syntax.analysis import TREE, content_key, parse
from hybridflow.codebase.syntax.extract import FACTS
from hybridflow.codebase.syntax.reparsing import statements_of, tree_of
from hybridflow.config.settings import AuditSettings

SOURCE = "def total(cart):\n    return price(cart)  # gross\n"


@pytest.fixture
def repo(make_repo):
    return make_repo({"a.py": SOURCE})


def forbid_parsing(monkeypatch):
    for name in ("parse", "Statements"):
        monkeypatch.setattr(reparsing, name, lambda *_: pytest.fail("the file was parsed again"))


def test_an_audit_parses_a_file_once(repo, monkeypatch):
    read_scope(repo.codebase(), AuditSettings(), use_cache=True)
    forbid_parsing(monkeypatch)
    assert tree_of(repo.codebase(), "a.py") == parse("a.py", SOURCE)


def test_what_was_asked_for_once_is_kept_for_the_same_content_anywhere(repo, monkeypatch):
    first = tree_of(repo.codebase(), "a.py"), statements_of(repo.codebase(), "a.py", [(2, "price")])
    assert first[1] == [("returnpricecart", [(2, "# gross")])]
    forbid_parsing(monkeypatch)
    later = repo.write({"b.py": SOURCE}).codebase()
    assert (tree_of(later, "b.py"), statements_of(later, "b.py", [(2, "price")])) == first


def test_other_lines_and_other_languages_are_worked_out_anew(repo):
    statements_of(repo.codebase(), "a.py", [(2, "price")])
    assert statements_of(repo.codebase(), "a.py", [(1, "total")])[0].essence == "deftotalcart:"
    codebase = repo.write({"a.js": SOURCE}).codebase()
    assert [tree_of(codebase, path).family for path in ("a.py", "a.js")] == ["python", "javascript"]


def test_a_file_that_changed_during_the_run_is_not_kept_under_its_old_hash(repo):
    codebase = repo.codebase()
    repo.write({"a.py": "def other():\n    price(1)\n"})
    tree_of(codebase, "a.py"), statements_of(codebase, "a.py", [(2, "price")])
    restored = repo.write({"a.py": SOURCE}).codebase()
    assert tree_of(restored, "a.py") == parse("a.py", SOURCE)
    assert statements_of(restored, "a.py", [(2, "price")])[0].essence == "returnpricecart"


def test_nothing_is_kept_without_the_cache(repo):
    read_scope(codebase := repo.codebase(), AuditSettings(), use_cache=False)
    tree_of(codebase, "a.py"), statements_of(codebase, "a.py", [(2, "price")])
    assert not {TREE, "statements"} & codebase.caches.facts.counts().keys()


@pytest.mark.parametrize("damaged", [b"[", b"7", b"[]", b'["python",["Name"],true,false]', b"\xff", b'["\xff"]'])
def test_a_damaged_tree_is_a_miss(repo, damaged):
    codebase = repo.codebase()
    codebase.caches.facts.put_many({content_key(TREE, "a.py", codebase.files["a.py"]): damaged})
    assert tree_of(codebase, "a.py") == parse("a.py", SOURCE)


@pytest.mark.parametrize("damaged", [b"[", b"7", b"[[7]]", b'[[["\xff"]]]'])
def test_damaged_facts_are_a_miss(repo, damaged):
    codebase = repo.codebase()
    codebase.caches.facts.put_many({FACTS.key("a.py", codebase.files["a.py"]): damaged})
    assert [each.name for each in codebase.facts("a.py").symbols] == ["total"]


def test_a_deep_tree_comes_back_whole(make_repo):
    repo = make_repo({"a.py": "x = a" + ".b" * 280 + "\n"})
    assert [tree_of(repo.codebase(), "a.py").root.items[0].value.items[-1].name for _ in range(2)] == ["b", "b"]

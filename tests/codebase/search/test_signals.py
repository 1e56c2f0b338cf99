"""Each kind of evidence decides between files that are otherwise alike."""

import pytest

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.focus.candidates import Candidates
from hybridflow.cache import git
from hybridflow.codebase.search.forecast import forecast
from hybridflow.codebase.search.matches import search
from hybridflow.codebase.search.signals.symbols import by_symbol
from hybridflow.config.weights import load_weights

BODY = "def run(order):\n    return order\n"
TWINS = {"shop/alpha.py": BODY, "shop/omega.py": BODY}
KINDS = {
    "shop/invoices.py": "def invoice_total():\n    return 1\n",
    "tests/test_invoices.py": "def test_invoice_total():\n    assert 1\n",
    "docs/invoices.md": "The invoice total is a sum.\n",
    "templates/invoices.html": "<p>Invoice total</p>\n",
    "static/invoices.css": ".invoice-total { margin: 0 }\n",
    ".github/workflows/invoices.yml": "name: invoice total\n",
}


def first(repo, prompt):
    return search(repo.codebase(), prompt, 1)[0].file


@pytest.mark.parametrize(
    ("prompt", "body", "reason"),
    [
        ("The order is lost in shop/omega.py", BODY, "named in the task"),
        ("The order is lost in shop.omega.run", BODY, "named in the task"),
        ("The order is lost\n    at run (/srv/shop/omega.py:2:3)", BODY, "in the stack trace"),
        ("Order.close loses it", BODY + "class Order:\n    def close(self): ...\n", "defines `Order.close`"),
        ("Order lost\nValueError: no stock left for item 7", BODY + "E = 'no stock left for item %d'\n", "message on line 3"),
    ],
)  # fmt: skip
def test_what_the_task_spells_out(make_repo, prompt, body, reason):
    file = first(make_repo(TWINS | {"shop/omega.py": body}), prompt)
    assert (file.path, reason in file.reason) == ("shop/omega.py", True)


@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("The invoice total is wrong", "shop/invoices.py"),
        ("Write tests for the invoice total", "tests/test_invoices.py"),
        ("Explain the invoice total in the docs", "docs/invoices.md"),
        ("Move the total in the invoice template", "templates/invoices.html"),
        ("Tidy the CSS of the invoice total", "static/invoices.css"),
        ("The invoice job in CI is slow", ".github/workflows/invoices.yml"),
    ],
)
def test_the_kind_of_file_that_the_task_asks_for(make_repo, prompt, path):
    assert first(make_repo(KINDS), prompt).path == path


def test_a_commit_knows_words_that_the_code_lacks_even_after_a_move(make_repo):
    repo = make_repo(TWINS).commit("Stop double refunds", {"shop/omega.py": BODY + "\n"})
    (repo.root / "core").mkdir()
    repo.git("mv", "shop/omega.py", "core/omega.py")
    file = first(repo.commit("Tidy"), "Refunds are doubled")
    assert (file.path, '"Stop double refunds"' in file.reason) == ("core/omega.py", True)


def test_later_commits_are_not_seen_and_known_ones_are_not_read_again(make_repo, monkeypatch):
    repo = make_repo(TWINS).commit("Stop double refunds", {"shop/omega.py": BODY + "\n"})
    assert first(repo, "refunds").path == "shop/omega.py"
    asked, read = [], git.read_commits
    monkeypatch.setattr(git, "read_commits", lambda root, ids: asked.append(ids) or read(root, ids))
    repo.git("checkout", "-q", "HEAD~1")
    assert (search(repo.codebase(), "refunds", 1), asked) == ([], [[]])


def test_every_signal_has_a_shipped_weight_and_every_weight_a_signal(shop):
    codebase = shop.codebase()
    focus = find_focus("Fix the customer search", codebase)
    assert set(focus.ranking.gathered.signals) == set(load_weights("search"))
    assert set(by_symbol(codebase, focus.ranking.gathered, "shop/api.py").signals) == set(load_weights("symbol"))
    expected = forecast(focus.ranking, focus.graph, codebase)
    assert set(expected.signals) == set(load_weights("plan"))
    assert set(Candidates(focus, focus.ranking, expected, codebase).signals) == set(load_weights("change"))


def test_a_word_of_the_path_does_not_pick_a_symbol(make_repo):
    source = "def delete_monitor(monitor):\n    monitor.delete()\n\n\ndef beat(job):\n    job.retries += 1\n"
    file = first(make_repo({"monitor.py": source}), "A monitor should retry")
    assert [each.name for each in file.symbols] == ["beat"]


def test_a_bare_name_finds_its_definition_before_its_callers(make_repo):
    repo = make_repo({"a.py": "def get_url():\n    pass\n", "get_urls.py": "def show_url():\n" + "    get_url()\n" * 9})
    assert first(repo, "get_url").path == "a.py"


def test_a_backtick_in_a_path_does_not_cut_it_short(make_repo, cli):
    assert r"in\x60voice.py:1" in cli("search", "charge", "--repo", make_repo({"in`voice.py": "def charge(): ..."})).out

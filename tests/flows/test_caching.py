import os
import time

import pytest

from hybridflow.flows import ask

PROMPT = "Check if the customer search is secure"


def edit(repo):
    repo.write({"shop/db.py": "import psycopg\n"})


def edit_keeping_size_and_time(repo):
    path = repo.root / "shop/db.py"
    before = path.stat()
    path.write_text(path.read_text().replace("shop.db", "shoq.db"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, path.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)


def add_file(repo):
    repo.write({"shop/untracked.py": "x = 1"})


def delete_file(repo):
    (repo.root / "shop/db.py").unlink()


def switch_branch(repo):
    repo.git("checkout", "-qb", "feature")


def change_template(repo):
    # Ignored by git, so that the miss is owed to the template and not to a new file.
    repo.write({".git/info/exclude": ".claude/"})
    template = {"type": "Security", "prompt": "Look harder"}
    repo.write({".claude/config/agent-templates.json": {"templates": {"security_audit_specialist": template}}})


@pytest.mark.parametrize(
    "change", [edit, edit_keeping_size_and_time, add_file, delete_file, switch_branch, change_template]
)
def test_a_repeat_is_a_hit_and_a_change_is_a_miss(server, shop, change):
    first, again = ask(PROMPT, repo=shop.root), ask(PROMPT, repo=shop.root)
    assert not first.cached
    assert again == first.model_copy(update={"cached": True})
    change(shop)
    after = ask(PROMPT, repo=shop.root)
    assert not after.cached
    assert not next(run for run in after.agents if run.name == "security").cached


def test_switching_back_is_a_hit(server, shop, rate_limiting):
    first = ask(rate_limiting, repo=shop.root)
    switch_branch(shop)
    shop.commit(files={"shop/db.py": "import psycopg\n"})
    assert not ask(rate_limiting, repo=shop.root).cached
    shop.git("checkout", "-q", "main")
    assert ask(rate_limiting, repo=shop.root) == first.model_copy(update={"cached": True})


def test_results_expire_after_a_day(server, shop, monkeypatch):
    def is_hit_after(hours):
        with monkeypatch.context() as patch:
            patch.setattr(
                "diskcache.core.time",
                type("Clock", (), {"time": lambda: time.time() + hours * 3600, "sleep": time.sleep}),
            )
            brief = ask(PROMPT, repo=shop.root)
        return brief.cached or any(run.cached for run in brief.agents)

    assert [is_hit_after(hours) for hours in (0, 23.9, 24.1)] == [False, True, False]


def test_an_unrelated_edit_reuses_the_agents_results(server, shop):
    ask(PROMPT, repo=shop.commit(files={"NOTES.md": "one"}).root)
    brief = ask(PROMPT, repo=shop.write({"NOTES.md": "two"}).root)
    assert not brief.cached
    # Explore's answer may cite any file.
    assert [run.name for run in brief.agents if not run.cached] == ["explore"]


def test_no_cache_neither_reads_nor_stores_and_clear_empties(server, shop, cli):
    def stats():
        return cli("cache", "stats", "--format", "json").json()

    ask(PROMPT, repo=shop.root, no_cache=True)
    assert (stats()["answers"], stats()["agent_results"]) == (0, 0)
    ask(PROMPT, repo=shop.root)
    assert (stats()["answers"], stats()["agent_results"], stats()["file_facts"], stats()["indexes"]) == (1, 3, 5, 1)
    assert not cli("ask", PROMPT, "--repo", shop, "--no-cache", "--format", "json").json()["cached"]
    assert cli("cache", "clear").status == 0
    assert (stats()["answers"], stats()["file_facts"], stats()["indexes"]) == (0, 0, 0)


def test_the_user_can_keep_results_in_the_repository(home, shop):
    home.settings_file.write_text("cache_in_repository = true")
    assert [ask("Fix a typo in the orders", repo=shop.root).cached for _ in range(2)] == [False, True]
    assert (shop.root / ".claude/cache/agent-results/cache.db").is_file()

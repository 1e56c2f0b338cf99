import io
import os
import pty
import subprocess
import sys

import pytest

RULES = ".claude/config/complexity-rules.json"


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        (["ask", "  "], {}, "The prompt is empty"),
        (["route", ""], {}, "The prompt is empty"),
        (["ask", "x" * 2_000_001], {}, "the limit is 2,000,000"),
        (["ask", "x", "--repo", "nowhere"], {}, "nowhere does not exist"),
        (["search", "x", "--repo", "a.py"], {}, "a.py is a file"),
        (["search", "x", "--limit", "0"], {}, "--limit is 0"),
        (["ask", "x", "--manual", "--agent"], {}, "exclude one another"),
        (["ask", "x", "--path", "reserch"], {}, "Did you mean 'research'"),
        (["ask", "x", "--format", "xml"], {}, "xml"),
        (["ask", "x", "--nope"], {}, "--nope"),
        (["aks", "x"], {}, "aks"),
        (["ask", "--verbos", "x"], {}, "Did you mean '--verbose'"),
        (["ask", "fix", "the", "bug"], {}, "Put it in quotes"),
        (["ask", "x"], {".hybridflow.toml": 'exclude = ["[z-a]"]'}, "exclude[0]: this is not a pattern"),
        (["ask", "x"], {".hybridflow.toml": 'exclude = "a"'}, "exclude: this should be a list"),
        (["ask", "x"], {RULES: {"rule": []}}, "Did you mean 'rules'"),
        (["ask", "x"], {RULES: '{"rules": [,]}'}, "complexity-rules.json is not valid JSON: Expecting value: line 1"),
        (["ask", "x"], {RULES: "[]"}, "must hold one object"),
        (["ask", "x"], {RULES: {"rules": [{"name": "a", "weight": "big", "triggers": []}]}}, "rules[0].weight"),
        (["ask", "x"], {RULES: {"rules": [{"name": "a", "weight": 1, "triggers": ["*"]}]}}, "rules[0].triggers[0]"),
        (["ask", "x"], {RULES: {"thresholds": {"moderate": {"min": 50}}}}, "thresholds must rise"),
        (["ask", "x"], {".claude/config/agent-templates.json": {"templates": {"a": {}}}}, "templates.a.type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_line_and_status_2(make_repo, cli, monkeypatch, arguments, files, cause):
    monkeypatch.chdir(make_repo({"a.py": ""} | files).root)
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


@pytest.mark.parametrize("state", ["no git", "no commits", "detached", "worktree", "empty"])
def test_research_works_in_any_state_of_git_and_with_a_file_that_does_not_parse(
    server, make_repo, cli, tmp_path, state
):
    files = {"orders.py": "def cancel_order():\n    pass\n\n\ndef broken(:\n"} if state != "empty" else {}
    repo = make_repo(files, git=state != "no git", commit=state in ("detached", "worktree"))
    if state == "detached":
        repo.git("checkout", "-q", "--detach")
    if state == "worktree":
        repo.git("worktree", "add", "-q", tmp_path / "tree")
    result = cli(
        "ask",
        "Cancel orders",
        "--path",
        "research",
        "--format",
        "json",
        "--repo",
        tmp_path / "tree" if state == "worktree" else repo,
    )
    assert result.status == 0
    assert [file["path"] for file in result.json()["files"]] == list(files)
    assert [(each["path"], each["reason"]) for each in result.json()["skipped"]] == [
        (p, "parses only in part") for p in files
    ]


def test_the_text_brief_leads_with_the_answer_and_verbose_has_the_rest(server, shop, cli, rate_limiting):
    short, full, markdown = (
        cli("ask", rate_limiting, "--repo", shop, *more).out for more in ([], ["--verbose"], ["--format", "markdown"])
    )
    assert short.startswith("Hook in as auth_required does, in shop/auth.py.")
    assert len(short.splitlines()) <= 70
    assert ("Structure" in short, "Structure" in full, "CWE-89" in full) == (False, True, True)
    assert "\n## Plan\n\n1. Write rate limiting beside `auth_required`" in markdown


def test_route_accounts_for_every_point(shop, cli):
    out = cli("route", "Add authentication following existing patterns", "--repo", shop, "--risk", "multi-team").out
    for part in (
        "Complex path, score 18",
        "Read as: change.",
        "+5  kind",
        '+6  pattern_detection: "existing patterns"',
        "x1.2  multi-team",
        "critical topic",
    ):
        assert part in out


def test_a_prompt_from_standard_input(shop, cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("list orders\r\n".encode("utf-16"))))
    assert (
        cli("search", "-", "--repo", shop, "--format", "json").json()["files"][0]["symbols"][0]["name"] == "list_orders"
    )


def test_at_a_terminal_the_moderate_path_asks(shop, command):
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    done = subprocess.run(
        [command, "ask", "Paginate the orders"], cwd=shop.root, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    )
    assert b"Run Explore and Plan? [Y/n]" in os.read(ours, 10_000)
    assert b"No agent ran" in done.stdout


def test_routing_search_the_simple_path_and_hits_import_neither_prefect_nor_an_agent(server, shop, cli, rate_limiting):
    cli("ask", rate_limiting, "--repo", shop)
    script = f"""
import sys
from hybridflow.cli.main import run
for arguments in (["route", "x"], ["search", "orders"], ["ask", "Fix a typo in the orders"], ["ask", {rate_limiting!r}]):
    assert run(arguments) == 0
assert "prefect" not in sys.modules
from hybridflow.config.agents import AGENTS
import hybridflow.cli.assistant.context
assert not [name for name in AGENTS if "hybridflow.agents." + name in sys.modules]
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], cwd=shop.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "From the cache." in done.stdout

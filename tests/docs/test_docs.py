"""The docs say what the product does."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hybridflow.agents.rules import RULES
from hybridflow.config.settings import Settings
from hybridflow.routing.kinds import KINDS

PROJECT = Path(__file__).parents[2]
PAGES = {path: path.read_text() for path in (PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")))}
README, ALL = PAGES[PROJECT / "README.md"], "\n".join(PAGES.values())
RULE_PAGES = ("security", "access", "ownership", "secrets", "performance", "conventions", "delegation")


def page(name):
    return PAGES[PROJECT / f"docs/{name}.md"]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def prints(result, shown):
    """A line of three dots stands for any lines."""
    return result.status == 0 and re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), result.out, re.DOTALL)


def test_the_readmes_first_example_prints_what_it_shows(server, cli, monkeypatch):
    monkeypatch.chdir(PROJECT)
    _, *arguments = shlex.split(blocks(README, "sh")[0].splitlines()[1])
    result = cli(*arguments)
    assert prints(result, blocks(README, "text")[0]), result.out


def test_each_kind_of_answer_is_shown_as_it_is_printed(server, cli, make_repo, tmp_path):
    shutil.copytree(PROJECT / "examples/tracker", tmp_path / "tracker")
    tracker, kinds = make_repo(name="tracker"), set()
    for example in blocks(page("answers"), "console"):
        command, shown = example.split("\n", 1)
        result = cli(*shlex.split(command)[2:], "--repo", tracker)
        assert prints(result, shown), result.out
        kinds.update(re.findall(r"^Read as: (\w+)", result.out, re.MULTILINE))
    assert kinds == set(KINDS)


def test_the_readmes_other_commands_work(server, cli, shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    monkeypatch.setattr("webbrowser.open", print)
    try:
        printed = [cli(*shlex.split(line, comments=True)[1:]) for line in blocks(README, "sh")[1].splitlines()]
    finally:
        cli("schedule", "remove", "nightly")
    assert [each.status for each in printed] == [0] * 4, [each.err for each in printed]
    for result, expected in zip(printed, ("4 findings", "nightly", server.ui_url, ".mcp.json"), strict=True):
        assert expected in result.out


def test_the_python_example_runs(server, shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root.parent)
    exec(blocks(page("commands"), "python")[0], {})
    assert "shop/api.py 12 Input from" in capsys.readouterr().out


def test_the_example_agent_needs_its_package_and_one_row(server, shop, tmp_path):
    """The recipe is followed in a copy of the source."""
    recipe, copy = page("architecture").partition("## Add an agent")[2], tmp_path / "copy/hybridflow"
    for folder in tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["pyright"]["include"]:
        shutil.copytree(PROJECT / folder, copy / folder)
    (copy / "__init__.py").touch()
    (copy / "agents/debts").mkdir()
    (copy / "agents/debts/__init__.py").write_text(blocks(recipe, "python")[0])
    table = copy / "config/agents.py"
    table.write_text(table.read_text().replace("\n}\n", f"\n    {blocks(recipe, 'text')[0]}}}\n"))
    shop.write({"shop/refunds.py": "def refund():\n    pass  # TODO\n"})
    script = """
import asyncio, json, pathlib
from hybridflow.cli.assistant.server import build
from hybridflow.flows import ask, audit
from hybridflow.reports.sarif import to_sarif
from hybridflow.routing import route

brief, audited = ask("/debts Fix refund"), audit()
tools = {tool.name: tool for tool in asyncio.run(build(pathlib.Path.cwd()).list_tools())}
print(json.dumps({
    "asked": [(found.rule, found.path, found.line) for found in brief.findings],
    "audited": [(found.rule, found.path, found.line) for found in audited.findings if found.agent == "debts"],
    "auditors": [run.name for run in audited.agents if run.status == "ok"],
    "research": route("/research Fix refund").agents[-1],
    "schema": brief.model_json_schema()["$defs"]["AgentRun"]["properties"]["name"]["enum"][-1],
    "sarif": [rule["id"] for rule in json.loads(to_sarif(audited))["runs"][-1]["tool"]["driver"]["rules"]],
    "mcp": "debts" in json.dumps(tools["audit"].input_schema),
}))
"""
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], cwd=shop.root, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {
        "asked": [["open-work", "shop/refunds.py", 2]],
        "audited": [["open-work", "shop/refunds.py", 2]],
        "auditors": ["security", "performance", "pattern", "debts"],
        "research": "debts",
        "schema": "debts",
        "sarif": ["open-work"],
        "mcp": True,
    }


def test_the_example_rule_fires(make_repo, tmp_path):
    """The recipe is followed in a copy of the source."""
    recipe, copy = page("architecture").partition("## Add a rule")[2], tmp_path / "copy/hybridflow"
    for folder in tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["pyright"]["include"]:
        shutil.copytree(PROJECT / folder, copy / folder)
    (copy / "__init__.py").touch()
    rules, rule_ids = copy / "agents/security/rules.py", copy / "codebase/libraries/format/security.py"
    rules.write_text(rules.read_text().replace("\nRULES =", f"\n{blocks(recipe, 'python')[0]}RULES ="))
    rule_ids.write_text(rule_ids.read_text().replace("FlowRule = Literal[", 'FlowRule = Literal["header-injection",'))
    (copy / "codebase/libraries/packs/python/example.toml").write_text(
        f'language = "python"\n{blocks(recipe, "toml")[0]}'
    )
    source = """
        from http.server import BaseHTTPRequestHandler
        class Page(BaseHTTPRequestHandler):
            def view(self, request):
                self.send_header("A", request.GET["a"])
    """
    script = f"""
from hybridflow.agents.security import examine
from hybridflow.routing.workspace import Workspace
codebase = Workspace.open({str(make_repo({"a.py": source}).root)!r}).codebase
print([(finding.rule, finding.line) for finding in examine(codebase, ["a.py"]).findings])
"""
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    done = subprocess.run([sys.executable, "-P", "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout == "[('header-injection', 4)]\n", done.stderr


def test_every_command_and_flag_is_in_the_docs(commands):
    listed = set(re.findall(r"[\w-]+", " ".join(re.findall(r"^\| (`.*?) \|", page("commands"), re.MULTILINE))))
    assert {word for path in commands for word in path.split()} - listed == set()
    flags = {flag for own in commands.values() for flag in own if flag.startswith("--")}
    assert flags - set(re.findall(r"--[a-z-]+", ALL)) == set()


def test_every_command_in_the_docs_exists_with_its_flags(commands):
    written = re.findall(r"(?:^|`|run: )hybridflow ([a-z][^`\n#|>]*)", "\n".join(code_in(ALL)), re.MULTILINE)
    assert len(written) > 20
    for line in written:
        words = line.split()
        path = next((each for each in (" ".join(words[:2]), words[0]) if each in commands), None)
        assert path or any(each.startswith(f"{line.strip()} ") for each in commands), line
        assert set(re.findall(r" (--[a-z-]+)", line)) <= {*commands.get(path, ()), "--help"}, line


def code_in(text):
    prose = re.sub(r"(?ms)^```.*?^```", "", text)
    return [*blocks(text, "(?:sh|yaml|ini)"), *re.findall(r"`[^`\n]+`", prose)]


def test_the_rules_in_the_docs_are_the_products():
    text = "\n".join(map(page, RULE_PAGES))
    assert {name for name in RULES if f"`{name}`" not in text} == set()
    rows = re.findall(r"^\|[\w ]*\|? `([a-z]+(?:-[a-z]+)+)` \|(.*)", text, re.MULTILINE)
    assert {name for name, _ in rows} - RULES.keys() == set()
    for name, rest in rows:
        cells = [cell.strip() for cell in rest.split("|")]
        assert {cell for cell in cells if cell in ("low", "medium", "high", "critical")} <= {RULES[name].severity}, name
        assert {cell for cell in cells[:1] if cell.isdigit()} <= {str(RULES[name].cwe)}, name


def test_every_setting_is_in_the_docs():
    assert {
        name for name in Settings.model_fields if not re.search(rf"`{name}\b|^{name} =", ALL, re.MULTILINE)
    } == set()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_and_named_source_files_exist(path):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", PAGES[path])
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = (path.parent / target).resolve() if target else path
        assert file.is_file(), target
        titles = re.findall(r"^#+ (.*)", PAGES.get(file, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles], (
            anchor
        )
    own = re.findall(r"`(?:python )?((?:agents|benchmarks|codebase|flows|tasks|reports|cli)/[\w/.-]+)", PAGES[path])
    missing = {name for name in own if name.endswith(".py") and not (PROJECT / name).exists()}
    assert missing <= {"agents/debts/__init__.py"}, "only the example agent is not there"


def test_the_readme_lists_every_page():
    assert {path.name for path in PAGES} - set(re.findall(r"docs/([\w-]+\.md)", README)) == {"README.md"}

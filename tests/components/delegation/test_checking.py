import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.core.identity import fingerprint_of
from hybridflow.components.delegation.checking import check
from hybridflow.components.delegation.judging import judge
from hybridflow.config.assistant import Definition
from hybridflow.config.settings import Settings

FILE = ".claude/agents/data-processor.md"
HYBRID = """---
name: data-processor
description: Processes data
tools: Read, Write, Edit, Skill, Bash
---
1. Use the Read tool on the export.
2. Parse the JSON into rows.
3. Save the rows to `out/rows.csv`.
4. Use Edit to correct the totals.

```bash
curl -s https://api.example.com/rates \\
  | jq '.rates | to_entries | map(select(.value > 1)) | from_entries' > rates.json
grep -c EUR rates.json && awk -F, '{ total += $3 } END { print total }' out/rows.csv
```

Invoke the report skill.
"""
ORCHESTRATOR = "---\nname: lead\ntools: Skill, AskUserQuestion\n---\nInvoke the report skill.\n"
WORKER = "---\nname: worker\ntools: Read, Bash\n---\nRun `pytest -q`.\n"


def judged(body="", tools=None):
    header = "" if tools is None else f"tools: {tools}\n"
    return judge(Definition.parse("a.md", f"---\nname: a\n{header}---\n{body}\n"))


@pytest.fixture
def agents(make_repo):
    return make_repo(
        {
            FILE: HYBRID,
            ".claude/agents/team/lead.md": ORCHESTRATOR,
            ".claude/agents/worker.md": WORKER,
            ".claude/agents/README.md": "# Our agents\nUse the Bash tool and the Skill tool.\n",
            ".claude/commands/go.md": "---\ndescription: Go\n---\nUse the Bash tool and the Skill tool.\n",
        }
    )


def test_the_three_operations_agree_on_a_hybrid(agents, cli):
    result = cli("check-agents", "--repo", agents, "--format", "json")
    found = result.json()
    assert (result.status, found["status"], found["total_hybrid_agents"]) == (0, "success", 1)
    assert [each["agent_name"] for each in found["agents"]] == ["data-processor", "worker", "lead"]
    assert found["patterns"] == {"pure_orchestrators": 1, "hybrid_agents": 1, "pure_executors": 1, "unscored": 0}
    agent, usage, (saving,) = found["agents"][0], found["tool_analysis"][0], found["separation_benefits"]
    assert {
        p["pattern_type"]: (p["severity"], [e["line"] for e in p["evidence"]]) for p in agent["execution_patterns"]
    } == {
        "file_operations": ("high", [6, 8, 9]),
        "data_processing": ("medium", [7, 12]),
        "api_calls": ("medium", [12]),
        "system_operations": ("low", [14]),
    }
    assert (usage["hybrid_score"], usage["band"], usage["verdict"]) == (0.8, "hybrid", "Hybrid - primarily execution")
    assert usage["tool_usage_breakdown"] == {"orchestration_percentage": 0.2, "execution_percentage": 0.8}
    assert saving["current_agent_size"] == (len(HYBRID) + 3) // 4
    assert 0 < saving["execution_logic_size"] == saving["current_agent_size"] - saving["projected_agent_size"]
    assert saving["context_reduction"] == saving["execution_logic_size"] - saving["skills_total_size"]
    assert len(agent["migration_steps"]) == 7 and "skills/data-processor-files/SKILL.md" in agent["migration_steps"][2]
    assert agents.git("status", "--porcelain") == ""
    assert f"{FILE}:6" in cli("check-agents", "--repo", agents).out


def test_commands_that_become_a_script_save_tokens(make_repo, cli):
    script = "".join(f"grep -rn 'pattern number {n}' src/ > found-{n}.txt\n" for n in range(40))
    body = f"---\nname: NAME\ntools: Bash, Skill\n---\n```bash\n{script}```\n"
    repo = make_repo({f".claude/agents/{name}.md": body.replace("NAME", name) for name in "ab"})
    found = cli("check-agents", repo, "--format", "json").json()
    assert [each["reusability_score"] for each in found["separation_benefits"]] == [1, 1]
    assert (found["total_context_savings"], found["total_new_skills"]) == (2 * ((len(script) + 2) // 4 - 52), 2)


@pytest.mark.parametrize(
    ("tools", "used", "score", "band"),
    [
        ("Skill, Task, AskUserQuestion, SlashCommand, Read", None, 0.2, "pure_orchestrator"),
        ("Bash, Skill", None, 0.5, "mostly_orchestrator"),
        ("Read, Grep, Glob, Bash, Write, Agent", None, 0.83, "pure_executor"),
        ("Agent(a, b), Task, Bash(git:*), Bash(npm run:*)", ["Agent", "Bash"], 0.5, "mostly_orchestrator"),
        ('["read", "mcp__db__query"]  # no Skill', ["Read", "mcp__db__query"], 1, "pure_executor"),
        ("\n  - Read\n# - Bash\n  - Skill", ["Read", "Skill"], 0.5, "mostly_orchestrator"),
        ("[\n  Read,\n  Skill\n]", ["Read", "Skill"], 0.5, "mostly_orchestrator"),
        ("Read, Skill, Bash\ndisallowedTools: Read, Bash(rm:*)", ["Skill", "Bash"], 0.5, "mostly_orchestrator"),
        ("'*'", [], None, None),
        ("[]", [], None, None),
        (None, [], None, None),
    ],
)
def test_the_score_is_the_share_of_execution_tools(tools, used, score, band):
    usage = judged(tools=tools).usage
    assert (usage.hybrid_score, usage.band) == (score, band)
    assert usage.tools_used == (tools.split(", ") if used is None else used)


@pytest.mark.parametrize(
    ("body", "tools"),
    [
        ("Use the Read, Grep and Glob tools.", ["Read", "Grep", "Glob"]),
        ("- **Load**: Read `docs/plan.md` first.", ["Read"]),
        ("Never guess. Run `git log -5`.", ["Bash"]),
        ("Dispatch the `judge` agent.", ["Agent"]),
        ('```\nSkill(skill="notes")\n```', ["Skill"]),
        ("<STEPS>\n    ```sh\n    OUT=$(./scripts/x.sh)\n    ```\n</STEPS>", ["Bash"]),
        ("Be ready. Read the room, write clearly and edit ruthlessly.", []),
        ("Use Write Ahead Logging, and use Agent SDK.", []),
        ("NEVER use the Bash tool, and do not run `git push`.", []),
        ("You must never\nuse the Bash tool.", []),
        ("You never:\n- Use the Write tool\n- Run `rm -r x`", []),
        ("\N{CROSS MARK} Wrong:\n```bash\ncurl x\n```", []),
        ("Print this:\n```\ngit checkout main\n```", []),
        ('```json\n{"run": "Use the Bash tool"}\n```', []),
        (
            '```bash\nif [ -z "$A" ]; then\n  echo "run; git pull"\nelse\n  B=1\nfi\ncase $A in\n  aws)\n  ;;\nesac\n```',
            [],
        ),
        ("Use the libraries from AGENTS.md.", []),
        ("The archiver will:\n- Update `index.json`", []),
        ("Invoked by:\n- `/plan` (via Task tool)", []),
        ("When agents execute via the Task tool, the folder differs.", []),
    ],
)
def test_an_agent_that_inherits_all_tools_is_judged_by_its_body(body, tools):
    assert judged(body).usage.tools_used == tools


def test_own_state_one_read_of_the_configuration_and_error_logging_are_allowed():
    body = "Read `config.json`.\n\nUpdate `state.json`.\n\nAppend the failure to `error.log`.\n\n"
    verdict = judged(body, "Skill, Read, Write").verdict
    assert (verdict.hybrid, [each.line for each in verdict.allowed_execution]) == (False, [5, 7, 9])
    assert judged(body + "Read `config.json` again.", "Skill, Read, Write").verdict.hybrid


def test_a_list_of_tasks_does_not_make_a_worker_a_hybrid():
    assert not judged(tools="Read, Write, TodoWrite").verdict.hybrid


def test_a_tool_that_is_used_and_not_granted_is_pointed_out():
    assert judged("Use the Task tool.", "Skill").verdict.warnings == [
        "Line 5 uses `Task`, which `tools` does not grant."
    ]


def test_the_gate_fails_on_hybrids_and_only_when_strict_on_executors(agents, cli):
    assert cli("check-agents", agents, "--fail-on", "high").status == 1
    agents.write({FILE: HYBRID + "<!-- hybridflow: ignore[hybrid-agent] -->\n"})
    assert cli("check-agents", agents, "--fail-on", "low").status == 0
    assert cli("check-agents", agents, "--fail-on", "low", "--strict").status == 1
    assert cli("check-agents", agents, "--fail-on", "medium", "--strict").status == 0


def test_any_folder_of_agents_is_read_and_a_broken_header_warns(make_repo, cli):
    folder = make_repo({"design/a.md": HYBRID.replace("Processes data", "Use when: it rains: hard")}, git=False)
    (agent,) = cli("check-agents", folder, "--format", "json").json()["agents"]
    assert (agent["file"], agent["hybrid_score"]) == ("design/a.md", 0.8)
    assert "not valid YAML at line 3" in agent["warnings"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_read_alike_however_they_were_saved(agents, cli, encoding):
    clean = cli("check-agents", agents, "--format", "json").out
    agents.write({FILE: HYBRID.replace("\n", "\r\n").encode(encoding)})
    assert cli("check-agents", agents, "--format", "json").out == clean


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"---\nname: cut\ntools: Bash, Sk", None])
def test_an_unreadable_agent_is_never_a_clean_one(make_repo, cli, content):
    repo = make_repo({".claude/agents/lead.md": ORCHESTRATOR})
    repo.write({FILE: content}) if content else (repo.root / FILE).symlink_to("gone.md")
    result = cli("check-agents", repo, "--format", "json")
    assert (result.status, result.json()["status"], result.json()["unreadable"][0]["path"]) == (3, "incomplete", FILE)
    assert f"Incomplete: {FILE}" in cli("check-agents", repo).out


def test_a_missing_folder_is_an_error_in_json_too(cli, tmp_path):
    result = cli("check-agents", tmp_path / "none", "--format", "json")
    assert (result.status, result.json()["status"]) == (2, "error")
    assert "does not exist" in result.err


PIECES = [*HYBRID.split("\n")[5:], "```", "- ", "> ", "'", '"', "\r", "<<EOF", "Never:", "\x0c", "\u2028", "   "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=25), st.text(max_size=20))
def test_every_instance_cites_the_text_of_its_line(pieces, tools):
    result = judged("\n".join(pieces), "Bash, Read, " + tools)
    lines = (result.agent.head + result.agent.body).split("\n")
    for pattern in result.verdict.execution_patterns:
        assert all(each.quote and each.quote in lines[each.line - 1] for each in pattern.evidence)


def test_an_audit_reports_hybrids_with_baselines_and_sarif(agents, cli, server, tmp_path):
    audit, baseline = ("audit", "--repo", agents, "--only", "pattern"), tmp_path / "baseline.json"
    (run,) = json.loads(cli(*audit, "--format", "sarif", "--write-baseline", baseline).out)["runs"]
    assert [
        (each["ruleId"], each["locations"][0]["physicalLocation"]["region"]["startLine"]) for each in run["results"]
    ] == [("hybrid-agent", 6)]
    agents.write({FILE: HYBRID.replace("1. Use", "Be brief.\n\n1. Use"), ".claude/agents/cut.md": "---\nname: cut\n"})
    for comparison in (("--baseline", baseline), ("--since", "main")):
        found = cli(*audit, *comparison, "--format", "json").json()
        assert ([each["rule"] for each in found["findings"]], len(found["remaining"])) == (["unreadable-agent"], 1)
    agents.write({FILE: ORCHESTRATOR})
    assert [each["rule"] for each in cli(*audit, "--baseline", baseline, "--format", "json").json()["fixed"]] == [
        "hybrid-agent"
    ]


def test_by_default_only_what_an_assistant_loads_is_read(agents, cli):
    agents.write({"kit/agents/a.md": WORKER, "kit/.claude-plugin/plugin.json": "{}", "docs/agents/b.md": WORKER})
    read = [each["file"] for each in cli("check-agents", "--repo", agents, "--format", "json").json()["agents"]]
    assert (len(read), read[-1]) == (4, "kit/agents/a.md")


MARKET = ".claude-plugin/marketplace.json"


@pytest.mark.parametrize(
    ("path", "others", "name"),
    [
        ("kit/agents/a.md", {"kit/.claude-plugin/plugin.json": {"name": "billing"}}, "billing:"),
        ("agents/review/a.md", {".claude-plugin/plugin.json": {"name": "billing"}}, "billing:review:"),
        ("kit/agents/a.md", {"kit/.claude-plugin/plugin.json": "{"}, "kit:"),
        ("kit/own/a.md", {"kit/.claude-plugin/plugin.json": {"agents": ["./own/a.md"]}}, "kit:"),
        ("plugins/billing/agents/a.md", {}, "billing:"),
        ("kit/agents/a.md", {"kit/skills/ship/SKILL.md": "Ship"}, "kit:"),
        ("kit/agents/a.md", {MARKET: {"plugins": [7, {"source": {}}, {"name": "tax", "source": "./kit/"}]}}, "tax:"),
        ("x/kit/agents/a.md", {MARKET: {"metadata": {"pluginRoot": "./x"}, "plugins": [{"source": "kit"}]}}, "kit:"),
        (".claude/agents/a.md", {".claude/commands/ship.md": "Ship"}, ""),
        ("kit/agents/a.md", {}, None),
        ("docs/agents/a.md", {"docs/commands/ship.md": "Ship"}, None),
    ],
)
def test_a_plugins_agent_has_the_plugins_name_before_its_own(make_repo, path, others, name):
    repo = make_repo({path: HYBRID, **others})
    expected = [] if name is None else [f"{name}data-processor"]
    assert [agent.agent_name for agent in check(None, repo.root).agents] == expected
    codebase, settings = repo.codebase(), Settings()
    found = scan("pattern", codebase, [], settings.audit).reported
    assert [finding.message.split("`")[1] for finding in found] == expected
    # Baselines know an agent by its own name.
    then = findings_at("HEAD", codebase, settings, ["pattern"], True)
    assert [known.fingerprint for known in then] == [fingerprint_of("hybrid-agent", "data-processor")] * len(expected)


@pytest.mark.parametrize("tool", ["ToolSearch", "WaitForMcpServers", "ListAgents", "CronCreate", "EnterWorktree"])
def test_finding_tools_and_arranging_work_is_neither_doing_nor_directing_it(tool):
    assert judged(f"Use the {tool} tool.", f"Agent, {tool}").verdict.hybrid_score == 0
    assert not judged(tools=f"Bash, {tool}").verdict.hybrid


def test_text_pasted_with_no_break_spaces_is_judged_like_any_other():
    body = "Invoke the report skill.\n\nUse the Bash tool to build it."
    plain, pasted = (repr(judged(text)) for text in (body, body.replace(" ", "\N{NO-BREAK SPACE}")))
    assert pasted.replace("\\xa0", " ") == plain

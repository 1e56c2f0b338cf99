import json
import uuid

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.components.advisor.advising import Advisor
from hybridflow.components.advisor.patterns import POINTS
from hybridflow.components.advisor.steps import name_of

DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {0}\nspec:\n  replicas: 2\n  template:\n    spec:\n      containers:\n        - name: {0}\n          image: shop/{0}\n"
CHECKLIST = (
    "\n- Images have alt text\n- Colour contrast meets WCAG AA\n- Keyboard navigation works\n- ARIA labels on controls"
)
GUIDELINES = " Always use structured logging. Never swallow exceptions silently."


def tool(name, **given):
    return {"type": "tool_use", "id": "toolu_1", "name": name, "input": given}


def shell(*commands):
    return [tool("Bash", command=each, description="Run it") for each in commands]


def rows(*turns):
    """A session as Claude Code writes it: a row for each block, and a user's row for each tool's result."""
    session, found = str(uuid.uuid4()), [{"type": "summary", "summary": "Work"}]

    def add(kind, content):
        found.append(
            {
                "type": kind,
                "sessionId": session,
                "uuid": str(uuid.uuid4()),
                "timestamp": "2026-03-01T10:00:00Z",
                "message": {"id": "m", "role": kind, "content": content},
            }
        )

    for prompt, *blocks in turns:
        add("user", prompt)
        for block in blocks:
            add("assistant", [{"type": "text", "text": block} if isinstance(block, str) else block])
            if not isinstance(block, str):
                add(
                    "user",
                    [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "I'd like a command for nothing"}],
                )
    return "".join(json.dumps(row) + "\n" for row in found)


EDIT = [tool("Read", file_path="/p/a.ts"), tool("Edit", file_path="/p/a.ts", old_string="a", new_string="b")]
PIPELINE = [
    rows(
        ("Ship the cart fix", *EDIT, *shell("npm run lint", "npm test", "npm run build", "./scripts/deploy.sh staging"))
    ),
    rows(
        (
            "Ship it",
            *shell("git status", "npm run lint && npm test 2>&1 | tail -20"),
            *EDIT,
            *shell("npm test", "npm run build", "ls dist", "./scripts/deploy.sh staging"),
        )
    ),
    rows(
        ("Now the banner", *EDIT, *shell("cd web && npm run lint", "CI=1 npm test -- --silent", "npm run build")),
        ("Deploy", *shell("./scripts/deploy.sh prod")),
    ),
]
KUBERNETES = [
    rows(
        (
            f"Put {name} on the cluster",
            *(tool("WebFetch", url=f"https://kubernetes.io/docs/{page}", prompt="How?") for page in pages),
            tool("Write", file_path=f"/p/deploy/{name}.yaml", content=DEPLOYMENT.format(name)),
        )
    )
    for name, pages in (("cart", ["deployment", "probes"]), ("mail", ["deployment", "limits"]), ("search", ["ingress"]))
]
ACCESSIBILITY = [
    rows(
        (
            f"Review the {page} page for accessibility:{CHECKLIST}",
            EDIT[0],
            f"## Audit: {page}\nOK\n## Violations\n{page}\n## Recommendations\nNone",
        )
    )
    for page in ("login", "cart", "search", "profile")
]


@pytest.fixture
def repo(make_repo):
    return make_repo({"app.py": "def main(): ...\n"})


@pytest.fixture
def advise(cli, repo, tmp_path):
    def call(sessions, *arguments):
        (tmp_path / "logs").mkdir(exist_ok=True)
        for number, text in enumerate(sessions):
            (tmp_path / f"logs/{number:02}.jsonl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("advise", "--repo", repo, "--transcripts", tmp_path / "logs", "--format", "json", *arguments).json()

    return call


def scored(advice):
    return [(each["type"], each["name"], each["score"], each["confidence"]) for each in advice["suggestions"]]


def test_the_three_worked_examples(advise, tmp_path):
    advice = advise([*PIPELINE, *KUBERNETES, *ACCESSIBILITY])
    assert scored(advice) == [
        ("subagent", "a11y-auditor", 8, 9),
        ("skill", "kubernetes-patterns", 7, 8),
        ("command", "ci-pipeline", 4, 6),
    ]
    assert [len(each["occurrences"]) for each in advice["suggestions"]] == [4, 8, 3]
    for suggestion, word in zip(advice["suggestions"], ("accessibility", "", "npm run lint"), strict=True):
        assert suggestion["benefits"]
        for at in suggestion["occurrences"]:
            row = (tmp_path / "logs" / at["source"]).read_text().split("\n")[at["line"] - 1]
            assert (word or at["text"]) in row


def test_all_twelve_signals_are_scored(advise, repo):
    repo.write(
        {"docs/release.md": "# Releasing\n\nnpm run lint\nnpm test\nnpm run build\n./scripts/deploy.sh staging\n"}
    )
    skills = [
        rows(
            (
                f"<command-name>/changelog</command-name><command-args>{n}</command-args>",
                tool("Skill", skill="announce"),
            )
        )
        for n in range(3)
    ]
    pasted = [rows((f"Add {thing}.{GUIDELINES}",)) for thing in ("refunds", "coupons", "invoices")]
    wish = rows(("I'd like a command for lint, test, build and deploy",))
    advice = advise([*PIPELINE, *KUBERNETES, *ACCESSIBILITY, *skills, *pasted, wish])
    signals = {each["name"]: [signal["name"] for signal in each["signals"]] for each in advice["suggestions"]}
    assert {name for names in signals.values() for name in names} == set(POINTS)
    assert signals["ci-pipeline"] == ["repeated_sequence", "documented_process", "explicit_request"]
    assert signals["changelog-announce"] == ["repeated_sequence", "skill_combination"]
    assert signals["structured-logging-conventions"] == ["repeated_pattern", "pasted_guidelines"]


@pytest.mark.parametrize(
    "sessions",
    [
        [PIPELINE[0], KUBERNETES[0], ACCESSIBILITY[0]],
        [*PIPELINE[:2], *ACCESSIBILITY[:2]],
        [PIPELINE[0]] * 3,
        [
            rows(
                (
                    f"Fix bug {n}",
                    *EDIT,
                    *shell("git diff", "pytest -q", "git add -A && git commit -m 'Fix; deploy'", "git push"),
                )
            )
            for n in range(9)
        ],
        [rows(("Why is the pod down?", *(tool("WebFetch", url=f"https://kubernetes.io/docs/{n}") for n in range(5))))],
        [rows((f"Question {n}", tool("WebSearch", query=f"django orm {n}"))) for n in range(4)],
        [
            rows(
                ("Add a command that exports users",),
                ("I need a command to list big files",),
                ("Don't create a skill for this",),
            )
        ],
    ],
    ids=["once each", "twice", "resumed copies", "everyday", "one piece of research", "a covered stack", "no request"],
)
def test_these_are_no_suggestion(advise, sessions):
    assert advise(sessions)["suggestions"] == []


def test_steps_that_line_up_by_chance_are_no_habit(advise):
    steps = ["make lint", "make build", "make docs"]
    pairs = [rows(("Work", *shell(one, other))) for one in steps for other in steps if one != other]
    assert advise([*pairs, *(rows(("Work", *shell(*steps))) for _ in range(3))])["suggestions"] == []


def test_a_commit_s_message_is_no_step_and_no_part_of_a_draft(advise):
    commit = "git commit -m \"$(cat <<'EOF'\nFix it\n\nmake lint\nEOF\n)\" && git push && gh pr create --fill"
    (found,) = advise([rows(("Open a PR", *shell(commit))) for _ in range(3)])["suggestions"]
    assert found["occurrences"][0]["text"] == "git commit > git push > gh pr create --fill"


def test_a_request_or_any_checklist_is_enough_by_itself(advise):
    checks = [rows((f"Check release {n}: changelog updated, version bumped, tag signed",)) for n in range(3)]
    advice = advise([*checks, rows(("I wish there was a skill for writing invoices.",))])
    assert scored(advice) == [("subagent", "release-reviewer", 4, 6), ("skill", "writing-invoices", 4, 6)]


def test_a_checklist_counts_alike_as_a_todo_list_and_as_tasks(advise):
    items = ["Check the rounding of totals", "Check the currency of refunds", "Check the numbering of invoices"]
    todos = [tool("TodoWrite", todos=[{"content": item} for item in items])]
    tasks = [tool("TaskCreate", subject=item, description="In detail") for item in items]
    tasks.insert(1, tool("TaskUpdate", taskId="1", status="in_progress"))
    old, new, neither = (
        advise([rows((f"Review the {part} change", *calls)) for part in ("cart", "tax", "coupon")])["suggestions"]
        for calls in (todos, tasks, [])
    )
    assert (len(old), neither) == (1, [])
    assert [each["draft"] for each in new] == [old[0]["draft"]]
    assert all(item in new[0]["draft"] for item in items)


def test_what_a_component_covers_is_withheld(advise, repo):
    repo.write(
        {
            ".claude/commands/ship.md": "Run `npm run lint`, `npm test`, `npm run build`, `./scripts/deploy.sh staging`.",
            ".claude/skills/cluster/SKILL.md": "---\ndescription: Our k8s manifests\n---\nText",
            ".claude/agents/inclusive.md": "---\nname: inclusive\ndescription: Checks accessibility\n---\nText",
        }
    )
    advice = advise([*PIPELINE, *KUBERNETES, *ACCESSIBILITY])
    assert (advice["suggestions"], ["covers it" in each["reason"] for each in advice["withheld"]]) == ([], [True] * 3)


def test_thresholds_are_settings(advise, repo):
    repo.write({".hybridflow.toml": "[advisor]\ncommand_threshold = 5\nskill_threshold = 7\n"})
    assert [each[1] for each in scored(advise([*PIPELINE, *KUBERNETES]))] == ["kubernetes-patterns"]


def test_accepting_dismissing_and_the_metrics(advise, cli, repo):
    sessions = [*PIPELINE, *KUBERNETES, *ACCESSIBILITY]
    drafts = {each["name"]: each["draft"] for each in advise(sessions)["suggestions"]}
    assert all(yaml.safe_load(draft.split("---\n")[1])["description"] for draft in drafts.values())
    assert "- [ ] Keyboard navigation works" in drafts["a11y-auditor"] and "- Violations" in drafts["a11y-auditor"]
    assert "kind: Deployment" in drafts["kubernetes-patterns"] and "docs/probes" in drafts["kubernetes-patterns"]
    assert cli("advise", "accept", "ci-pipeline", "--repo", repo).status == 0
    written = repo.root / ".claude/commands/ci-pipeline.md"
    assert [line.strip() for line in written.read_text().split("\n") if "npm" in line] == [
        "npm run lint",
        "npm test",
        "npm run build",
    ]
    written.write_text("Mine")
    assert (cli("advise", "accept", "ci-pipeline", "--repo", repo).status, written.read_text()) == (2, "Mine")
    assert "Did you mean 'a11y-auditor'" in cli("advise", "dismiss", "ally-auditor", "--repo", repo).err
    cli("advise", "dismiss", "a11y-auditor", "--repo", repo)
    assert [each[1] for each in scored(advise(sessions))] == ["kubernetes-patterns"]
    metrics = cli("advise", "stats", "--repo", repo, "--format", "json").json()
    assert list(metrics.values())[1:5] == [3, 3, 1, 0.33]
    cli("advise", "forget", "--repo", repo)
    assert cli("advise", "stats", "--repo", repo, "--format", "json").json()["patterns_detected"] == 0


def test_a_draft_holds_no_secret_and_runs_nothing_when_it_is_loaded(advise, home):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    steps = shell("make lint", "make build NOTE='!`id`'", f"make deploy TOKEN={token}")
    advice = advise([rows((f"Ship {n}", *steps)) for n in range(3)])
    assert "make deploy" in advice["suggestions"][0]["draft"] and "!`" not in advice["suggestions"][0]["draft"]
    assert token not in json.dumps(advice) + next(home.data.glob("advisor/*/ledger.json")).read_text()


def test_what_is_not_understood_is_skipped_and_counted(advise):
    odd = '{"type": "new-kind"}\n42\n{"type": "user", "message": {"content": [7, {"type": "text", "text": 1}]}}\n{"type": "us'
    advice = advise(
        [
            PIPELINE[0] + odd,
            PIPELINE[1].replace("\n", "\r\n").encode("utf-8-sig"),
            PIPELINE[2].encode("utf-16"),
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        ]
    )
    assert scored(advice) == [("command", "ci-pipeline", 4, 6)]
    assert [advice["sources"][name] for name in ("transcripts", "broken_lines", "unknown_rows", "skipped_files")] == [
        3,
        1,
        2,
        1,
    ]


def asked(cli, repo, *things):
    prompts = (f"Add {thing}.{GUIDELINES}" for thing in things)
    return [cli("ask", each, "--manual", "--repo", repo, "--format", "json").json()["notes"] for each in prompts]


def test_a_pattern_in_the_history_adds_one_line_to_one_brief(cli, repo):
    notes = asked(cli, repo, "refunds", "refunds", "coupons", "invoices", "taxes")
    assert [sum("hybridflow advise" in note for note in each) for each in notes] == [0, 0, 0, 1, 0]
    assert "structured-logging-conventions" in cli("advise", "--repo", repo).out


def test_the_other_frequency_leaves_it_to_advise(cli, repo):
    repo.write({".hybridflow.toml": '[advisor]\nsuggestion_frequency = "end_of_session"\n'})
    assert "hybridflow advise" not in str(asked(cli, repo, "refunds", "coupons", "invoices"))
    assert "1 suggestion." in cli("advise", "--repo", repo).out


def test_the_history_can_be_turned_off(cli, repo, home, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_ADVISOR_HISTORY", "false")
    asked(cli, repo, "refunds")
    assert not (home.data / "advisor").exists()


def test_format_1_opens_and_a_damaged_ledger_is_set_aside(cli, repo):
    folder = Advisor.open(repo.root).folder
    folder.mkdir(parents=True)
    entry = '{"schema": 1, "at": "2026-03-0%d\\u005410:00:00+00:00", "prompt": "Lint, test, then build and deploy", "session": ""}\n'
    (folder / "history.jsonl").write_text("".join(entry % day for day in (1, 2, 3)) + '{"sch')
    (folder / "ledger.json").write_text(
        '{"schema": 1, "records": {"command:build deploy lint test": {"name": "ci-pipeline", "state": "dismissed"}}}'
    )
    assert cli("advise", "--repo", repo, "--format", "json").json()["withheld"][0]["reason"] == "It was dismissed."
    (folder / "ledger.json").write_text("{")
    advice = cli("advise", "--repo", repo, "--format", "json").json()
    assert (scored(advice)[0][1], advice["sources"]["broken_lines"]) == ("ci-pipeline", 1)
    assert next(folder.glob("ledger.damaged-*")).read_text() == "{" and "set aside" in advice["notes"][0]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("uv run ruff check .", "lint"),
        ("ruff format .", "format"),
        ("python -m pytest tests/test_deploy.py", "test"),
        ("docker build -t shop .", "build"),
        ("kubectl apply -f k8s/", "deploy"),
        ("gh pr create --fill", "gh pr create"),
        ("git tag v1", "git tag"),
        ("mix compile --warnings-as-errors", "build"),
        ("mix ash.codegen add_state", "mix ash.codegen"),
        ("python manage.py migrate shop", "migrate"),
        ("docker compose up -d", "docker compose up"),
        ("git apply fix.patch", "git apply"),
        ("kubectl get pods", None),
        ("python -c 'print(1)'", None),
        ("cat deploy.sh", None),
    ],
)
def test_commands_are_named_by_what_they_do(command, name):
    assert name_of(command) == name


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=30), lambda inner: st.lists(inner, max_size=3), max_leaves=4
)
TEXTS = (
    st.sampled_from(["/", "http://[", "review: a, b, c", "make a skill for \ud800", "turn this into a command"])
    | VALUES
)
BLOCKS = st.builds(
    lambda name, value: tool(name, command=value, url=value, todos=value, content=value, skill=value),
    st.sampled_from(["Bash", "WebFetch", "TodoWrite", "Write", "Skill"]),
    TEXTS,
)


@given(turns=st.lists(st.tuples(TEXTS, BLOCKS, BLOCKS), max_size=4))
def test_any_transcript_loads(advise, turns):
    assert advise([rows(*turns * 3)])["sources"]["transcripts"] == 1

import threading
from dataclasses import replace

import pytest

from hybridflow.agents.core.results import Report, Step
from hybridflow.agents.registry import REGISTRY
from hybridflow.flows import ask
from hybridflow.flows.asking import answer
from hybridflow.routing.router import Overrides
from hybridflow.routing.workspace import Workspace

TEMPLATES = ".claude/config/agent-templates.json"


def replace_agent(monkeypatch, name, analyse):
    monkeypatch.setitem(REGISTRY, name, replace(REGISTRY[name], analyse=analyse))


def crash(request, codebase):
    raise RuntimeError("out of cheese")


def run_of(server, brief):
    return server.call(f"/flow_runs/{brief['run_url'].rpartition('/')[2]}")


def tasks_of(server, run):
    found = server.call("/task_runs/filter", {"flow_runs": {"id": {"any_": [run["id"]]}}})
    return {task["name"]: task["state_name"] for task in found}


def test_pattern_and_security_disagree_and_the_safe_way_wins(server, shop):
    brief = ask(
        "Add a query for all invoices of a customer, similar to the product search", repo=shop.root, path="research"
    )
    decision = next(each for each in brief.consensus.decisions if each.topic == "data access")
    choices = {position.agent: position.choice for position in decision.positions}
    assert (choices["pattern"], choices["security"]) == ("SQL built from strings", "SQL with bound parameters")
    assert (decision.status, decision.recommendation) == ("resolved", "SQL with bound parameters")
    common = next(each for each in brief.conventions if each.topic == "data access")
    assert common.caution == "use SQL with bound parameters instead"


def test_a_run_has_a_name_tags_tasks_and_the_brief(server, shop, cli, rate_limiting, eventually):
    result = cli("ask", rate_limiting, "--repo", shop, "--format", "json")
    brief = result.json()
    assert (result.status, brief["schema"], brief["cached"], brief["route"]["path"]) == (0, 1, False, "research")
    assert (brief["consensus"]["asked"], brief["consensus"]["answered"]) == (5, 5)
    run = run_of(server, brief)
    assert (run["name"][:31], run["state_name"]) == ("How should we add rate limiting", "Completed")
    assert set(run["tags"]) == {"hybridflow", "path:research", "repo:shop", "branch:main"}
    assert server.call(f"/flows/{run['flow_id']}")["name"] == "ask-research"
    names = [
        "score",
        "index",
        "explore",
        "plan",
        "pattern",
        "security",
        "performance",
        "cross-check",
        "compose the brief",
    ]
    eventually(lambda: dict.fromkeys(names, "Completed").items() <= tasks_of(server, run).items())
    (artifact,) = server.call(
        "/artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [run["id"]]}, "key": {"any_": ["brief"]}}}
    )
    assert cli("runs", "show", run["id"], "--format", "json").json()["brief"] == brief
    assert "`auth_required`" in artifact["data"]


def test_every_quote_in_a_brief_stands_on_its_line(server, shop, rate_limiting):
    def quotes(value):
        if isinstance(value, dict):
            yield from [value] if "quote" in value else []
            value = list(value.values())
        for item in value if isinstance(value, list) else ():
            yield from quotes(item)

    found = list(quotes(ask(rate_limiting, repo=shop.root).model_dump()))
    assert len(found) > 30
    assert all(each["quote"] in (shop.root / each["path"]).read_text().split("\n")[each["line"] - 1] for each in found)


def test_agents_run_at_the_same_time(server, shop, rate_limiting, monkeypatch):
    together = threading.Barrier(5, timeout=25)
    for name in list(REGISTRY):
        replace_agent(
            monkeypatch, name, lambda request, codebase: Report() if request.leads or together.wait() >= 0 else None
        )
    assert ask(rate_limiting, repo=shop.root).complete


def test_when_an_agent_fails_the_others_answer_and_nothing_is_cached(server, shop, cli, rate_limiting, monkeypatch):
    replace_agent(monkeypatch, "security", crash)
    text = cli("ask", rate_limiting, "--repo", shop)
    assert text.status == 3
    assert "Incomplete: Security failed: RuntimeError: out of cheese." in text.out
    assert "Security found no" not in text.out
    brief = cli("ask", rate_limiting, "--repo", shop, "--format", "json").json()
    assert (brief["cached"], brief["complete"], brief["consensus"]["answered"]) == (False, False, 4)
    assert brief["plan"]
    assert run_of(server, brief)["state_name"] == "Incomplete"


def test_one_surviving_agent_yields_no_consensus(server, shop, rate_limiting, monkeypatch):
    for name in ("explore", "plan", "security", "performance"):
        replace_agent(monkeypatch, name, crash)
    brief = ask(rate_limiting, repo=shop.root)
    assert [run.name for run in brief.agents if run.status == "ok"] == ["pattern"]
    assert brief.conventions
    assert brief.consensus is None


def test_an_agent_that_blocks_times_out(server, shop, rate_limiting, monkeypatch):
    shop.write({TEMPLATES: {"templates": {"plan_implementation": {"type": "Plan", "timeout_seconds": 0.3}}}})
    release = threading.Event()
    replace_agent(monkeypatch, "plan", lambda request, codebase: release.wait())
    brief = ask(rate_limiting, repo=shop.root)
    release.set()
    assert [(run.name, run.status, run.error) for run in brief.agents if run.error] == [
        ("plan", "timed_out", "no answer within 0.3 s")
    ]


def test_an_invented_file_never_reaches_the_brief(server, shop, rate_limiting, monkeypatch):
    replace_agent(monkeypatch, "plan", lambda request, codebase: Report(plan=[Step(action="x", paths=["ghost.py"])]))
    brief = ask(rate_limiting, repo=shop.root)
    assert (brief.plan, brief.complete, brief.agents[1].status) == ([], False, "degraded")


def test_a_second_round_examines_callers_that_only_the_plan_found(server, make_repo):
    callers = {f"web/page{n}.py": "from tax import round_tax\nx = round_tax()\n" for n in range(12)}
    late = (
        "from tax import round_tax\n\n\ndef view(request):\n    os.system(request.GET['a'])\n    return round_tax()\n"
    )
    repo = make_repo(callers | {"tax.py": "def round_tax():\n    pass\n", "web/zz.py": late + "# padding\n" * 3})
    repo.write({f"web/page{n}.py": "from tax import round_tax\n" + "round_tax()\n" * 30 for n in range(12)})
    brief = ask("Rename round_tax", repo=repo.root, path="research")
    assert "web/zz.py" not in [file.path for file in brief.files]
    assert (brief.rounds, [finding.path for finding in brief.findings]) == (2, ["web/zz.py"])


@pytest.mark.parametrize(
    ("setting", "reply", "runs"),
    [("ask", True, True), ("ask", False, False), ("ask", None, True), ("run", False, True), ("skip", True, False)],
)
def test_the_moderate_path_is_the_users_choice(server, shop, monkeypatch, setting, reply, runs):
    monkeypatch.setenv("HYBRIDFLOW_MODERATE", setting)
    confirm = None if reply is None else lambda route: reply
    brief = answer("How does the customer search work?", Workspace.open(shop.root), Overrides(), confirm=confirm).brief
    assert (brief.route.path, [run.name for run in brief.agents]) == ("moderate", ["explore"] if runs else [])
    assert brief.files[0].path == "shop/api.py"
    assert any("--agent" in note for note in brief.notes) == (not runs)


def test_with_nobody_to_ask_a_model_from_the_settings_is_not_asked(server, shop, monkeypatch):
    monkeypatch.setenv("HYBRIDFLOW_MODEL", "openai:any")
    monkeypatch.setenv("HYBRIDFLOW_MODEL_URL", "http://127.0.0.1:9")
    monkeypatch.setattr("hybridflow.tasks.research.Consultant", lambda *given: pytest.fail("the model was asked"))
    brief = ask("How does the customer search work?", repo=shop.root)
    assert (brief.route.path, brief.model, [run.status for run in brief.agents]) == ("moderate", None, ["ok"])


@pytest.mark.parametrize("prompt", ["Add {braces} & <b>50%</b> to a/b", "x " * 400_000])
def test_any_prompt_makes_a_run(server, shop, prompt):
    assert ask(prompt, repo=shop.root, agent=True).run_url


def test_inside_a_users_flow_it_is_a_subflow(server, shop):
    ask("Warm up Prefect", repo=shop.root, agent=True)
    from prefect import flow, runtime
    from prefect.settings import temporary_settings

    @flow
    def mine():
        return runtime.flow_run.id, ask("Fix a typo in the customer search", repo=shop.root).model_dump()

    with temporary_settings({"api.url": server.api_url, "api.auth_string": server.auth}):
        parent, brief = mine()
    run = run_of(server, brief)
    assert server.call(f"/flows/{run['flow_id']}")["name"] == "ask-simple"
    assert (
        server.call("/flow_runs/filter", {"flow_runs": {"parent_flow_run_id": {"any_": [parent]}}})[0]["id"]
        == run["id"]
    )

import math
import re
import socket
import time
from functools import partial

from playwright.sync_api import expect

from hybridflow.flows import ask, audit
from hybridflow.tasks import research

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_user_logs_in_and_finds_the_run_its_agents_and_the_brief(server, shop, logged_in, rate_limiting):
    api = (shop.root / "shop/api.py").read_text()
    shop.write({"shop/api.py": api.replace("FROM products", f"FROM products /* ` {MARKUP} */")})
    brief = ask(f"In the browser: {rate_limiting} {MARKUP}", repo=shop.root)
    page = logged_in
    page.goto(f"{server.ui_url}/runs")
    page.get_by_role("link", name=re.compile("^In the browser")).first.click()
    expect(page).to_have_url(re.compile(re.escape(brief.run_url)))

    # The list of runs, which may still be showing, has a tab for task runs too.
    expect(page.get_by_role("tab", name="Subflow Runs")).to_be_visible()
    page.get_by_role("tab", name="Task Runs").click()
    for agent in ("explore", "plan", "pattern", "security", "performance"):
        expect(page.get_by_role("link", name=agent, exact=True)).to_be_visible()

    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name=re.compile("brief")).first.click()
    expect(page.get_by_role("heading", name="Plan", exact=True)).to_be_visible()
    expect(page.get_by_text("That covers 3 of the 4 routes.").first).to_be_visible()
    expect(page.get_by_text(f"/* ` {MARKUP} */").first).to_be_visible()
    assert page.locator("img[src=x]").count() == 0


def test_markup_in_an_audited_file_stays_text(make_repo, injection, logged_in):
    page = logged_in
    result = audit(repo=make_repo({f"{MARKUP}.py": injection(table=f"`{MARKUP}` ![](x)")}, name=f"{MARKUP}r").root)
    page.goto(result.run_url)
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name=re.compile("^markdown audit", re.IGNORECASE)).click()
    expect(page.get_by_text(f"{MARKUP}.py:2").first).to_be_visible()
    expect(page.get_by_text(f"FROM `{MARKUP}` ![](x)").first).to_be_visible()
    assert page.locator("img[src=x]").count() == 0


def test_research_started_in_the_ui_pauses_on_the_moderate_path(server, shop, cli, logged_in, eventually):
    page = logged_in
    deployment = eventually(lambda: server.call("/deployments/filter", {"flows": {"name": {"any_": ["ask"]}}}))[0]
    page.goto(f"{server.ui_url}/deployments/deployment/{deployment['id']}/run")
    page.get_by_label("prompt").fill("Add a total to the orders")
    page.get_by_label("repository").fill(f" {shop.root} ")
    page.get_by_role("button", name="Submit").click()

    def runs(state):
        return [
            run
            for run in cli("runs", "--format", "json").json()["runs"]
            if (run["flow"], run["state"]) == ("ask", state)
        ]

    # An open page would take the cores from the run.
    eventually(lambda: server.call("/flow_runs/count", {"deployments": {"id": {"any_": [deployment["id"]]}}}))
    page.goto("about:blank")
    (paused,) = eventually(lambda: runs("Paused"))
    page.goto(paused["url"])
    page.get_by_role("button", name="Open menu").click()
    page.get_by_role("menuitem", name="Resume").click()
    expect(page.get_by_role("dialog")).to_contain_text("Run Explore and Plan?")
    page.get_by_role("dialog").get_by_role("button", name=re.compile("Resume|Submit")).click()
    eventually(lambda: not runs("Paused"))
    page.goto("about:blank")
    eventually(lambda: runs("Completed"))
    brief = cli("runs", "show", paused["id"], "--format", "json").json()["brief"]
    assert (brief["route"]["path"], len(brief["agents"])) == ("moderate", 2)
    own = [
        run for run in server.call("/flow_runs/filter", {}) if run["parameters"].get("repository") == f" {shop.root} "
    ]
    assert [{"repo:shop", "path:moderate"} <= set(run["tags"]) for run in own] == [True]
    assert not any(run["repository"] == str(shop.root) for run in cli("runs", "--format", "json").json()["runs"])

    def start(prompt, repository=shop.root):
        parameters = {"prompt": prompt, "repository": str(repository)}
        return server.call(f"/deployments/{deployment['id']}/create_flow_run", {"parameters": parameters})["id"]

    # As many as the worker takes at once.
    declined, *unanswered = [start(f"Add a {field} to the invoices") for field in ("total", "date", "note", "tax")]
    eventually(lambda: len(runs("Paused")) == 4)
    refused = start("Add a total", shop.root / "nowhere")
    eventually(lambda: server.call(f"/flow_runs/{declined}/input/filter", {"prefix": "suspended", "limit": 1}))
    server.call(f"/flow_runs/{declined}/resume", {"run_input": {"run_the_agents": "no"}})
    eventually(lambda: len(runs("Completed")) == 2 and runs("Failed"))
    assert cli("runs", "show", declined, "--format", "json").json()["brief"]["agents"] == []
    message = f"{shop.root}/nowhere does not exist. As the repository, give the folder of a repository."
    assert [run["message"] for run in runs("Failed")] == [message]
    logs = partial(server.call, "/logs/filter", {"logs": {"flow_run_id": {"any_": [refused]}}})
    eventually(lambda: any("Finished in state Failed" in line["message"] for line in logs()), 30)
    assert not any("Traceback" in line["message"] for line in logs())
    for run_id in unanswered:
        server.call(f"/flow_runs/{run_id}", method="DELETE")


def test_the_graph_has_each_agents_true_duration_and_its_edges(server, shop, logged_in, monkeypatch, eventually):
    analyse, delays = research.run_agent, {"explore": 2, "plan": 5}

    def slowly(name, *rest):
        time.sleep(delays.get(name, 0))
        return analyse(name, *rest)

    monkeypatch.setattr(research, "run_agent", slowly)
    brief = ask("Add a total to the orders", repo=shop.root)
    query = {"flow_runs": {"id": {"any_": [brief.run_url.rpartition("/")[2]]}}}
    done = {"task_runs": {"name": {"like_": "compose"}, "state": {"type": {"any_": ["COMPLETED"]}}}}
    eventually(lambda: server.call("/task_runs/count", query | done))
    page = logged_in
    # The graph is drawn on a canvas, from this reply.
    with page.expect_response(re.compile("graph-v2")) as drawn:
        page.goto(brief.run_url)
    nodes = dict(drawn.value.json()["nodes"])
    expect(page.locator("canvas").first).to_be_visible()
    name = {key: node["label"].rpartition(" / ")[2] for key, node in nodes.items()}
    edges = {(name[key], name[child["id"]]) for key, node in nodes.items() for child in node["children"]}
    assert edges >= {
        ("score", "index"),
        *(("index", agent) for agent in delays),
        *((agent, "cross-check") for agent in delays),
        ("cross-check", "compose the brief"),
    }

    for agent, delay in delays.items():
        (key,) = [key for key in nodes if name[key] == agent]
        page.goto(f"{server.ui_url}/runs/task-run/{key}")
        shown = int(page.get_by_text(re.compile(r"^\d+s$")).first.inner_text().removesuffix("s"))
        assert delay <= shown <= math.ceil(next(run.seconds for run in brief.agents if run.name == agent) + delay + 2)
        page.get_by_role("tab", name="Artifacts").click()
        expect(page.get_by_text(f"The result of {agent}.").first).to_be_visible()


def test_cancel_ends_a_run_and_its_tasks_as_cancelled(server, make_repo, logged_in, eventually, _shared_engine):
    """An agent waits for a model that never answers."""
    repo = make_repo({"orders.py": "def total(order):\n    return 1\n"})
    deployment = eventually(lambda: server.call("/deployments/filter", {"flows": {"name": {"any_": ["ask"]}}}))[0]
    parameters = {"prompt": "Refactor the total of an order", "repository": str(repo.root), "path": "complex"}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        settings = f'model = "openai:local"\nmodel_url = "http://127.0.0.1:{silent.getsockname()[1]}/v1"\n'
        _shared_engine.settings_file.write_text(settings)
        try:
            run = server.call(f"/deployments/{deployment['id']}/create_flow_run", {"parameters": parameters})["id"]
            asked = silent.accept()[0]
        finally:
            _shared_engine.settings_file.unlink()
        page = logged_in
        page.goto(server.run_url(run))
        page.get_by_role("button", name="Open menu").click()
        page.get_by_role("menuitem", name="Cancel").click()
        page.get_by_role("alertdialog").get_by_role("button", name=re.compile("Confirm|Cancel Flow Run")).click()
        tasks = partial(server.call, "/task_runs/filter", {"flow_runs": {"id": {"any_": [run]}}})
        eventually(lambda: server.call(f"/flow_runs/{run}")["state_type"] == "CANCELLED", 60)
        eventually(lambda: {task["state_type"] for task in tasks()} == {"COMPLETED", "CANCELLED"}, 30)
        asked.close()

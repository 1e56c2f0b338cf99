import re

from playwright.sync_api import expect

from hybridflow.flows import ask, audit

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
    page.get_by_label("repository").fill(str(shop.root))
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

    parameters = {"prompt": "Add a total to the invoices", "repository": str(shop.root)}
    declined = server.call(f"/deployments/{deployment['id']}/create_flow_run", {"parameters": parameters})["id"]
    eventually(lambda: runs("Paused"))
    eventually(lambda: server.call(f"/flow_runs/{declined}/input/filter", {"prefix": "paused", "limit": 1}))
    server.call(f"/flow_runs/{declined}/resume", {"run_input": {"run_the_agents": "no"}})
    eventually(lambda: len(runs("Completed")) == 2)
    assert cli("runs", "show", declined, "--format", "json").json()["brief"]["agents"] == []

import re

from playwright.sync_api import expect

from hybridflow.flows import ask

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_user_logs_in_and_finds_the_run_its_agents_and_the_brief(server, shop, cli, page, rate_limiting):
    api = (shop.root / "shop/api.py").read_text()
    shop.write({"shop/api.py": api.replace("FROM products", f"FROM products /* ` {MARKUP} */")})
    brief = ask(f"In the browser: {rate_limiting} {MARKUP}", repo=shop.root)
    login = cli("ui", "--format", "json").json()
    expect.set_options(timeout=60_000)

    page.goto(login["url"])
    page.locator("input[type=password]").fill(login["password"])
    page.keyboard.press("Enter")
    expect(page.locator("input[type=password]")).to_have_count(0)
    page.goto(login["url"])
    page.get_by_role("link", name=re.compile("^In the browser")).first.click()
    expect(page).to_have_url(re.compile(re.escape(brief.run_url)))

    page.get_by_role("tab", name="Task Runs").click()
    for agent in ("explore", "plan", "pattern", "security", "performance"):
        expect(page.get_by_role("link", name=agent, exact=True)).to_be_visible()

    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name=re.compile("brief")).first.click()
    expect(page.get_by_role("heading", name="Plan", exact=True)).to_be_visible()
    expect(page.get_by_text("That covers 3 of the 4 routes.").first).to_be_visible()
    expect(page.get_by_text(f"/* ` {MARKUP} */").first).to_be_visible()
    assert page.locator("img[src=x]").count() == 0

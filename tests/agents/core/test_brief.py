import pytest

from hybridflow.flows import ask
from hybridflow.reports.brief import brief_outline
from hybridflow.reports.markdown import to_markdown
from hybridflow.reports.terminal import to_text


def text(brief, verbose=False):
    return " ".join(to_text(brief_outline(brief, verbose=verbose)).split())


def test_a_question_gets_its_answer_first_and_no_plan_or_unrelated_risk(server, shop):
    brief = ask("How does auth_required work?", repo=shop.root, path="research")
    assert "auth_required" in brief.summary
    assert (brief.plan, brief.answer[0].form, brief.answer[0].model) == ([], "chain", None)
    assert brief.excerpts[0].text in (shop.root / brief.excerpts[0].path).read_text()
    unrelated = [finding.evidence.place for finding in brief.findings if finding.id in brief.unrelated]
    assert "shop/api.py:12" in unrelated
    assert ("shop/api.py:12 " in text(brief), "shop/api.py:12 " in text(brief, verbose=True)) == (False, True)
    assert "```mermaid\nflowchart TD" in to_markdown(brief_outline(brief))


def test_the_routes_arithmetic_is_for_verbose(server, shop, rate_limiting):
    brief = ask(rate_limiting, repo=shop.root)
    assert ('"across" +5' in text(brief), '"across" +5' in text(brief, verbose=True)) == (False, True)
    assert "Read as: change. Research path" in text(brief)
    assert "No lead" not in text(ask("hello", repo=shop.root), verbose=True)


def test_a_check_opens_with_its_gravest_finding(server, shop):
    assert "Look at `shop/api.py:12` first" in ask("Is the product search secure?", repo=shop.root).summary


@pytest.mark.parametrize("prompt", ["Is the orders page secure?", "The orders page is slow. Are there N+1 queries?"])
def test_code_that_was_not_analysed_gets_no_all_clear(server, make_repo, prompt):
    ruby = "class OrdersController\n  def index\n    @orders = Order.all\n  end\nend\n"
    repo = make_repo({"app/orders_controller.rb": ruby, "app/orders.js": "function showOrders(page) {}\n"})
    brief = ask(prompt, repo=repo.root)
    assert [(gap.language, gap.files) for gap in brief.coverage.unread] == [("Ruby", 1)]
    assert text(brief).count("1 Ruby file was not analysed.") == 1
    assert "found no" not in text(brief, verbose=True)


@pytest.mark.parametrize("agent", [False, True])
def test_a_subject_that_is_not_here_gets_the_nearest_names_and_no_chain(server, shop, agent):
    brief = ask("How does search_customer_cards work?", repo=shop.root, agent=agent)
    assert brief.summary.startswith("Not here: no file has `search_customer_cards`. The nearest: `search_customers`")
    assert ({claim.form for claim in brief.answer}, brief.plan, brief.reading) == ({"places"}, [], [])


@pytest.mark.parametrize("prompt", ["/security", "Is load_orders secure?"])
def test_a_language_that_is_parsed_and_has_no_rules_is_a_gap_in_the_first_line(server, make_repo, prompt):
    repo = make_repo({"src/orders.rs": "fn load_orders() {}\n"})
    assert ask(prompt, repo=repo.root).summary.endswith("1 Rust file was not analysed.")
    assert ask("Where is load_orders defined?", repo=repo.root).coverage.unread == []

import json
from pathlib import Path

import pytest

from hybridflow.routing import route

EXAMPLES = Path(__file__).parents[2] / "benchmarks/kinds.jsonl"
REQUESTS = {
    "explain": [
        "How does the invoice export work?",
        "a customer pays. walk me through what happens until the receipt is mailed",
    ],
    "impact": [
        "What breaks if Invoice.total becomes a Decimal?",
        "I'm about to drop send_invoice. Who still calls it?",
    ],
    "diagnose": [
        "The export is empty for last month, but works fine for this one.",
        'Getting this in prod:\nTraceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 3',
    ],
    "change": [
        "Add a due date to invoices",
        "People keep asking for PDFs. Let's add an exporter like the CSV one. Which files?",
        "Invoices always go out at midnight, and customers complain. I'd like to let them choose the hour.",
    ],
    "upgrade": ["Upgrade requests to 2.32", "thinking of swapping requests for httpx, how much depends on it?"],
    "inventory": ["Which endpoints need no login?", "list all the places where we send mail"],
    "assess": ["Is it feasible to run several instances behind a load balancer?"],
    "review": ["Review my changes", "Is the invoice download secure?"],
    "locate": ["Where is send_invoice defined?"],
    "other": ["hey there", "Fix the typo in the README"],
}


@pytest.fixture
def repo(make_repo):
    code = "import requests\n\n\nclass Invoice:\n    total = 0\n\n\ndef send_invoice():\n    pass\n"
    return make_repo({"billing.py": code, "requirements.txt": "requests==2.31.0\n"})


@pytest.mark.parametrize(("kind", "prompt"), [(kind, prompt) for kind in REQUESTS for prompt in REQUESTS[kind]])
def test_the_kind_of_a_request(repo, kind, prompt):
    assert route(prompt, repo=repo.root).request == kind


def test_whoever_asks_plan_by_name_wants_steps(repo):
    assert route("/plan How does the invoice export work?", repo=repo.root).request == "change"


def test_no_example_is_fitted_on_with_two_labels():
    rows = [json.loads(line) for line in EXAMPLES.read_text().splitlines()]
    assert len({(row["prompt"], row["kind"]) for row in rows}) == len({row["prompt"] for row in rows})

"""The chain that answers "How does this work?"."""

import pytest

from hybridflow.agents.core.checking import check

SHOP = {
    "shop/views.py": """
        from shop.orders import refund_order, list_orders

        @app.post("/orders/<id>/refund")
        def refund(id):
            order = load(id)
            refund_order(order)
            return "ok"

        @app.get("/orders")
        def index():
            rows = list_orders()
            rows.sort()
            return rows
    """,
    "shop/orders.py": """
        from shop.logs import log
        from shop.tasks import announce_refund

        def refund_order(order):
            log("started")
            Refund.objects.create(order=order)
            announce_refund.delay(order)

        def list_orders():
            log("started")
            rows = Order.objects.all()
            return rows
    """,
    "shop/logs.py": "def log(text):\n    stamp = now()\n    line = f'{stamp} {text}'\n    print(line)\n",
    "shop/tasks.py": """
        from shop.channels import Channel

        @shared_task
        def announce_refund(order):
            channel: Channel = order.channel
            text = str(order)
            channel.deliver(text)
    """,
    "shop/channels.py": """
        import requests

        class Channel:
            def deliver(self, text):
                raise NotImplementedError

        class Slack(Channel):
            def deliver(self, text):
                body = {"text": text}
                requests.post(self.url, json=body)

        class Teams(Channel):
            def deliver(self, text):
                body = {"card": text}
                requests.post(self.url, json=body)
    """,
}


def explain(repo, prompt):
    report = repo.analyse("explore", prompt, "explain")
    assert check(report, repo.codebase())[1] == 0
    return report.answer


def chain(answer):
    return [(claim.depth, claim.text) for claim in answer.claims if claim.form == "chain"]


@pytest.mark.parametrize("channel", ["Slack", "Teams"])
def test_the_chain_runs_from_the_route_to_the_implementation_that_the_words_pick(make_repo, channel):
    answer = explain(make_repo(SHOP), f"How does a refund end up in {channel}?")
    assert chain(answer) == [
        (0, "`refund` (`POST /orders/<id>/refund`)"),
        (1, "`refund_order` (writes to the database)"),
        (2, "`announce_refund` (queued as a task)"),
        (3, f"`{channel}.deliver` (through an interface, one of 2; makes an HTTP request)"),
    ]
    assert answer.summary.endswith(f"to `{channel}.deliver`, which makes an HTTP request.")
    assert answer.certainty != "sure"
    assert answer.excerpts


@pytest.mark.parametrize("prompt", ["How does `refund_order` work?", "What happens on POST /orders/7/refund?"])
def test_a_named_function_or_route_makes_it_sure(make_repo, prompt):
    answer = explain(make_repo(SHOP), prompt)
    assert answer.certainty == "sure"
    assert [text.split("`")[1] for _, text in chain(answer)][:3] == ["refund", "refund_order", "announce_refund"]


def test_two_functions_that_no_call_joins_stay_apart(make_repo):
    answer = explain(make_repo(SHOP), "Walk me from `list_orders` to `announce_refund`")
    assert [depth for depth, _ in chain(answer)].count(0) == 2
    assert answer.certainty != "sure"
    assert answer.unfollowed[0].text == "No call was found that joins the two parts."


def test_stored_data_joins_two_parts(make_repo):
    files = {
        "shop/placing.py": "def place_parcel(cart):\n    size = cart.size\n    check(size)\n    Parcel.objects.create(size=size)\n",
        "shop/shipping.py": "def ship_parcels():\n    for parcel in Parcel.objects.filter(sent=False):\n        weigh(parcel)\n        post(parcel)\n",
    }
    answer = explain(make_repo(files), "How does `ship_parcels` learn of what `place_parcel` did?")
    assert chain(answer) == [
        (0, "`place_parcel` (writes to the database)"),
        (0, "`ship_parcels` (reads `Parcel`, which `place_parcel` stores)"),
    ]


def test_a_language_that_is_not_parsed_gets_no_chain(make_repo):
    repo = make_repo({"app/refund.rb": "class Refund\n  def issue_refund\n    bank.pay\n    log\n  end\nend\n"})
    answer = explain(repo, "How is a refund issued?")
    assert (answer.certainty, chain(answer)) == ("guess", [])
    assert answer.summary.startswith("No chain can be given, since Ruby is not parsed.")


@pytest.mark.parametrize("prompt", ["How does the Kubernetes operator work?", "How does it work?"])
def test_a_subject_that_is_not_there_gets_no_chain(make_repo, prompt):
    assert explain(make_repo(SHOP), prompt) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "src/main/java/shop/Refunds.java",
            "package shop;\nclass Refunds {\n void issueRefund() {\n  int n = 1;\n  creditCard(n);\n }\n"
            " void creditCard(int n) {\n  bank.open();\n  bank.pay(n);\n }\n}\n",
        ),
        (
            "src/lib.rs",
            "fn issueRefund() {\n let n = 1;\n creditCard(n);\n}\nfn creditCard(n: i32) {\n open();\n pay(n);\n}\n",
        ),
        (
            "lib/refunds.dart",
            "void issueRefund() {\n var n = 1;\n creditCard(n);\n}\nvoid creditCard(int n) {\n open();\n pay(n);\n}\n",
        ),
    ],
)
def test_calls_are_followed_in_every_parsed_language(make_repo, path, text):
    answer = explain(make_repo({path: text}, git=False), "How does a refund get credited to the card?")
    assert [text.strip("`").rpartition(".")[2] for _, text in chain(answer)] == ["issueRefund", "creditCard"]


def test_a_long_pasted_log_does_not_change_the_chain(make_repo):
    repo, question = make_repo(SHOP), "How does a refund end up in Slack?"
    log = "".join(f"2024-05-01 12:00:{n % 60:02} INFO worker[{n}] heartbeat ok\n" for n in range(20_000))
    assert chain(explain(repo, f"{question}\n```\n{log}```")) == chain(explain(repo, question))


def test_the_summary_tells_the_way_once_from_its_start(make_repo):
    answer = explain(make_repo(SHOP), "How does `refund_order` work?")
    assert answer.summary.startswith(
        "The way leads from `refund` (`POST /orders/<id>/refund`) through `refund_order` in `shop/orders.py`"
    )


def test_a_guess_says_what_it_lacks_and_shows_another_way(make_repo):
    steps = "    first = load(item)\n    second = check(first)\n    keep(second)\n"
    files = {
        f"shop/{noun}.py": f"def {verb}_{noun}(item):\n{steps}    {then}_{noun}(item)\n\n"
        f"def {then}_{noun}(item):\n{steps}"
        for verb, then, noun in [("print", "fold", "invoice"), ("weigh", "stamp", "parcel"), ("mint", "sign", "coupon")]
    }
    answer = explain(make_repo(files), "How does an invoice for a parcel get its coupon?")
    assert answer.certainty == "guess"
    assert answer.summary.startswith("The nearest way found ")
    headings = "Chain", "Or, with the same words"
    first, other = ({claim.evidence[0].path for claim in answer.claims if claim.heading == title} for title in headings)
    assert len(first) == len(other) == 1 and first != other
    lacking = answer.summary.partition("It lacks ")[2]
    assert {path for path in files if path.removeprefix("shop/").removesuffix(".py") in lacking} == {*files} - first


def test_a_function_that_a_page_names_has_that_as_its_way_in(make_repo):
    files = {
        "shop/templates/order.html": '<button onclick="askRefund(7)">Money back</button>\n',
        "shop/static/order.js": "async function askRefund(id) {\n  const url = 1;\n"
        '  await fetch(`/orders/${id}/refund`, { method: "POST" });\n}\n',
    }
    answer = explain(make_repo(SHOP | files), "How does `askRefund` work?")
    assert [text.split("`")[1] for _, text in chain(answer)][:3] == ["order.html", "askRefund", "refund"]
    assert answer.unfollowed == []


def test_a_tool_for_the_docs_is_not_where_the_program_starts(make_repo):
    files = {
        "app/cli.py": "from app.venvs import create_venv\n\ndef run(name):\n    return create_venv(name)\n",
        "app/venvs.py": "def create_venv(name):\n    open(name, 'w').write('x')\n",
        "scripts/manual.py": "from app.cli import run\n\ndef main():\n    print(run('x'))\n",
    }
    answer = explain(make_repo(files), "How does `create_venv` work?")
    chained = [claim.evidence[0].path for claim in answer.claims if claim.form == "chain"]
    assert chained == ["app/cli.py", "app/venvs.py"]


def test_a_chain_through_an_override_that_nobody_asked_for_is_not_sure(make_repo):
    store = "class {}Store(Store):\n    def create(self, row):\n        requests.post('https://x', json=row)\n\n"
    source = "import requests\n\nclass Store:\n    def create(self, row):\n        return row\n\n"
    source += "".join(map(store.format, ("Member", "Group", "Pin")))
    source += "def save_draft(store: Store, row):\n    return store.create(row)\n"
    repo = make_repo({"stores.py": source})
    prompts = ("How does `save_draft` work?", "How does `save_draft` work for a member?")
    assert [explain(repo, prompt).certainty for prompt in prompts] == ["likely", "sure"]

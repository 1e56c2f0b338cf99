"""What a change to a field, a function, an option, a route or a file would reach."""

import pytest

SHOP = {
    "shop/models.py": """
        class Order:
            paid_at = None
            status = "new"

            def total(self):
                return 0


        class GiftOrder(Order):
            def total(self):
                return 1


        class Invoice:
            status = "open"

            def total(self):
                return 2
        """,
    "shop/views.py": """
        from shop.models import Invoice, Order
        from shop.prices import round_price as rounded


        def show(order: Order):
            # paid_at is in UTC
            return {"paid_at": order.paid_at, "state": order.status, "sum": rounded(order.total())}


        def bill(invoice: Invoice):
            return invoice.status, invoice.total()


        def describe(row):
            return row.status, row.total()
        """,
    "shop/prices.py": "def round_price(value):\n    return round(value, 2)\n",
    "shop/migrations/0002_paid.py": 'operations = [AddField("order", "paid_at")]\n',
    "templates/order.html": "<p>{{ order.paid_at }} {{ order.status }}</p>\n",
    "frontend/order.ts": "export interface IOrder {\n  paidAt: string;\n  status: string;\n}\n",
    "tests/test_order.py": "def test_paid(order):\n    assert order.paid_at is None\n",
}


def ask(repo, prompt):
    return repo.analyse("explore", prompt, "impact").answer


def places(answer, *headings):
    return [place.place for claim in answer.claims if claim.heading in headings for place in claim.evidence]


def test_a_field_is_followed_through_the_layers_under_its_spellings(make_repo):
    answer = ask(make_repo(SHOP), "What breaks if I rename Order.paid_at to settled_at?")
    assert answer.certainty == "sure"
    assert answer.summary.startswith("`Order.paid_at` is defined at `shop/models.py:2`, and used on 3 lines in 3 files")
    assert {claim.heading: [place.place for place in claim.evidence] for claim in answer.claims[:4]} == {
        "Definition": ["shop/models.py:2"],
        "API": ["shop/views.py:7"],
        "Templates": ["templates/order.html:1"],
        "Clients": ["frontend/order.ts:2"],
    }
    assert places(answer, "Also in") == ["shop/migrations/0002_paid.py:1", "tests/test_order.py:2"]


@pytest.mark.parametrize("prompt", ["What if Order.status becomes an enum?", "who needs the status on orders?"])
def test_a_namesake_is_left_out_and_a_doubtful_line_kept_apart(make_repo, prompt):
    answer = ask(make_repo(SHOP), prompt)
    assert answer.certainty == "likely"
    assert places(answer, "API", "Templates", "Clients") == [
        "shop/views.py:7",
        "templates/order.html:1",
        "frontend/order.ts:3",
    ]
    assert places(answer, "Possible uses") == ["shop/views.py:15"]
    assert "shop/views.py:11" in [place.place for place in answer.unfollowed[0].evidence]


def test_a_method_has_its_calls_and_overrides(make_repo):
    answer = ask(make_repo(SHOP), "Order.total is to take a currency. Who is affected?")
    assert places(answer, "Overrides and interfaces") == ["shop/models.py:10"]
    assert places(answer, "API") == ["shop/views.py:7"]
    assert places(answer, "Possible uses") == ["shop/views.py:15"]


def test_a_call_under_another_name_counts_and_a_new_parameter_is_not_the_subject(make_repo):
    answer = ask(make_repo(SHOP), "If I add a paid_at parameter to round_price, what breaks?")
    assert answer.summary.startswith("`round_price` is defined at `shop/prices.py:1`")
    assert places(answer, "API") == ["shop/views.py:7"]


def test_a_column_that_only_migrations_declare_is_told_from_another_tables(make_repo):
    table = "<?php\nSchema::create('%s', function ($table) {\n    $table->string('title');\n});\n"
    repo = make_repo(
        {
            "database/migrations/2020_01_01_posts.php": table % "posts",
            "database/migrations/2020_01_02_books.php": table % "books",
            "app/Feed.php": "<?php\nfunction entry($post, $book) {\n    echo $post->title;\n    echo $book->title;\n}\n",
        }
    )
    assert places(ask(repo, "Who uses the title on posts?"), "Code") == ["app/Feed.php:3"]


def test_an_option_is_followed_to_where_its_value_is_read(make_repo):
    repo = make_repo(
        {
            "tool/options.py": 'parser.add_argument("--max-depth")\n',
            "tool/walk.py": "def walk(args):\n    return args.max_depth\n",
        }
    )
    answer = ask(repo, "Can --max-depth go?")
    assert (places(answer, "Definition"), places(answer, "Code")) == (["tool/options.py:1"], ["tool/walk.py:2"])


def test_a_route_has_the_clients_that_spell_its_url(make_repo):
    repo = make_repo(
        {
            "app.py": "from flask import Flask\napp = Flask(__name__)\n\n"
            '@app.get("/api/notes/<key>/share")\ndef share(key):\n    return key\n',
            "frontend/notes.js": "fetch(`/api/notes/${key}/share`);\nfetch(`/api/notes/${key}/shared`);\n",
        }
    )
    answer = ask(repo, "Who calls GET /api/notes/:id/share?")
    assert "app.py" in answer.summary
    assert places(answer, "Clients") == ["frontend/notes.js:1"]


def test_a_file_has_its_importers(make_repo):
    assert places(ask(make_repo(SHOP), "What breaks if I move shop/prices.py?"), "API") == ["shop/views.py:2"]


def test_an_event_is_found_as_a_string(make_repo):
    repo = make_repo({"bus.js": 'emit("invoice.sent");\non("invoice.sent", mail);\non("invoice.sent.late", warn);\n'})
    assert places(ask(repo, "anything still listening for invoice.sent?"), "Code")[:2] == ["bus.js:1", "bus.js:2"]


def test_a_name_that_is_not_there_gets_no_answer(make_repo):
    assert ask(make_repo(SHOP), "What breaks if I drop loyalty_points?") is None


def test_a_field_may_be_inherited_and_named_in_quotes(make_repo):
    answer = ask(make_repo(SHOP), 'Who uses the "status" on gift orders?')
    assert answer.summary.startswith("`GiftOrder.status` is defined at `shop/models.py:3`")


@pytest.mark.parametrize("kind", ["impact", "upgrade", "assess"])
def test_a_long_log_and_a_folder_without_code_invent_nothing(make_repo, kind):
    prompt = "What breaks with two instances on Postgres?\n" + "at a.b.c (x-y.js:1) v2 -> z\n" * 30_000
    answer = make_repo({"README.md": "Notes\n"}, git=False).analyse("explore", prompt, kind).answer
    assert answer is None or not answer.claims


def test_a_template_may_call_the_owner_by_the_end_of_its_name(make_repo):
    files = {
        "site/models.py": "class CustomIcon:\n    url = ''\n\n\nclass Link:\n    url = ''\n",
        "templates/page.html": '<img src="{{ page.icon.url }}">\n<a href="{{ link.url }}"></a>\n',
        ".github/config.yml": "url: https://example.com\n",
    }
    answer = ask(make_repo(files), "What breaks if I rename CustomIcon.url?")
    assert places(answer, "Templates", "Possible uses") == ["templates/page.html:1"]

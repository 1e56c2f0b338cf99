"""What Plan takes from the reference graph and from history."""

import pytest

from hybridflow.agents.core.checking import check
from hybridflow.agents.core.focus import find_focus

CALLER = "from shop.money import round_price\n\n\ndef {}():\n    return round_price(1)\n"
SHOP = {
    "pytest.ini": "",
    "shop/models.py": "class Invoice(Model):\n    total = Decimal()\n    extra = JSONField()\n",
    "shop/money.py": "def round_price(price):\n    return price\n",
    "shop/invoices.py": "from shop.models import Invoice\nfrom shop.money import round_price\n\n\ndef invoice_price():\n    return round_price(Invoice.first().total)\n",
    "shop/views.py": "from shop.invoices import invoice_price\n\n\n@app.get('/bill')\ndef bill():\n    return render('bill.html', invoice_price())\n",
    "shop/carts.py": CALLER.format("cart"),
    "shop/quotes.py": CALLER.format("quote"),
    "shop/migrations/0001_start.py": "operations = []\n",
    "templates/bill.html": "<p>{{ sum }}</p>\n",
    "tests/test_carts.py": "from shop.carts import cart\n\n\ndef test_cart():\n    assert cart()\n",
}


def test_a_shared_function_and_its_caller_are_a_choice_that_is_costed(make_repo):
    caller, shared, *_ = make_repo(SHOP).analyse("plan", "Change how the invoice price is rounded", "change").plan
    assert caller.paths == ["shop/invoices.py"]
    assert shared.action == "Read `round_price`. `invoice_price` calls `round_price`."
    there, here = shared.options
    assert "2 calls in 2 other files" in there.cost
    assert [each.place for each in here.evidence] == ["shop/invoices.py:6"]


def test_an_option_with_false_evidence_drops_its_step(make_repo):
    repo = make_repo(SHOP)
    report = repo.analyse("plan", "Change how the invoice price is rounded", "change")
    edited = repo.write({"shop/quotes.py": "\n" * 4 + "# round_price\n"}).codebase()
    assert report.plan[1].options
    assert report.plan[1] not in check(report, edited)[0].plan


def test_a_plan_reaches_the_page_that_shares_no_word_with_the_task(make_repo):
    plan = make_repo(SHOP | {"templates/x.html": "<p></p>", "shop/views.py": SHOP["shop/views.py"].replace("bill.html", "x.html")}).analyse("plan", "Change `bill`", "change").plan  # fmt: skip
    assert ["templates/x.html"] in [step.paths for step in plan]


def test_callers_that_no_step_has_room_for_are_still_named(make_repo):
    callers = {f"web/page{number}.py": CALLER.format("page") for number in range(14)}
    plan = make_repo(SHOP | callers).analyse("plan", "Change `round_price`", "change").plan
    assert {path for step in plan for path in step.paths} >= set(callers)


def test_a_json_column_is_an_option_for_a_new_field(make_repo):
    def options(files):
        plan = (
            make_repo(files, name=str(len(files["shop/models.py"])))
            .analyse("plan", "Add a due date to invoices", "change")
            .plan
        )
        return [each.place for step in plan for option in step.options for each in option.evidence]

    assert options(SHOP) == ["shop/models.py:3"]
    assert options(SHOP | {"shop/models.py": "class Invoice(Model):\n    total = Decimal()\n"}) == []


def test_middleware_is_an_option_only_where_the_repository_has_some(shop, rate_limiting):
    assert not any(step.options for step in shop.analyse("plan", rate_limiting, "change").plan)
    shop.write({"shop/hooks.py": "@app.before_request\ndef trace():\n    pass\n"})
    each_route, once = shop.analyse("plan", rate_limiting, "change").plan[0].options
    assert ("3 edits, 1 more" in each_route.cost, once.evidence[0].place) == (True, "shop/hooks.py:1")


def test_a_first_test_is_named_as_its_siblings_is(make_repo):
    files = {name: SHOP[name] for name in ("pytest.ini", "tests/test_carts.py")}
    repo = make_repo(files | {"shop/carts.py": "def cart(): ...", "shop/refunds.py": "def refund(): ..."}, git=False)
    step = repo.analyse("plan", "Change the refund", "change").plan[-1]
    assert (step.new_paths, step.command) == (["tests/test_refunds.py"], "pytest tests/test_refunds.py")


def test_the_closest_earlier_change_is_a_model(make_repo):
    repo = make_repo(SHOP).commit("Round prices to cents", {"shop/money.py": SHOP["shop/money.py"] + "\n", "a.md": "x"})
    commit = repo.git("rev-parse", "HEAD")[:8]
    assert repo.analyse("plan", "Round prices to whole cents", "change").plan[-1].command == f"git show {commit}"


def test_words_that_other_files_have_make_a_guess_and_still_get_a_plan(make_repo):
    repo = make_repo(SHOP | {"a.md": "awkward", "b.md": "verbose", "c.md": "legacy"})
    prompt = "Simplify the awkward verbose legacy quote"
    assert "awkward" in find_focus(prompt, repo.codebase(), kind="change").lacking
    assert repo.analyse("plan", prompt, "change").plan[0].paths == ["shop/quotes.py"]


def test_a_model_that_the_repository_lacks_is_said_to_be_missing(make_repo):
    files = {f"app/notifiers/{name}.py": "x = 1" for name in ("slack", "teams", "gotify", "ntfy", "zoom")}
    repo, prompt = make_repo(files), "Add a Zulip notifier like Matrix"
    assert '"Matrix"' in repo.analyse("explore", prompt, "change").observations[0].text
    assert repo.analyse("plan", prompt, "change").plan[0].new_paths == ["app/notifiers/zulip.py"]


def plan_of(repo, prompt):
    return [
        (step.paths, [each.line for each in step.evidence], step.new_paths)
        for step in repo.analyse("plan", prompt, "change").plan
    ]


def test_a_renamed_column_has_its_own_classs_uses_and_a_new_migration(make_repo):
    model = "class Check(Model):\n    n_pings = Int()\n\n    def ping(self):\n        self.n_pings += 1\n"
    repo = make_repo({"app/models.py": model, "app/migrations/0001_a.py": "add('n_pings')", "CHANGES.md": "n_pings"})
    assert plan_of(repo, "Rename n_pings to ping_count") == [
        (["app/models.py"], [2], []),
        (["app/models.py"], [5], []),
        (["app/migrations/0001_a.py"], [], ["app/migrations/0002_rename_n_pings.py"]),
    ]


def test_a_class_in_the_task_says_which_method_and_types_find_its_callers(make_repo):
    files = {f"app/models/{name}.php": f"<?php class {name} {{ function getUrl() {{}} }}" for name in ("Page", "Book")}
    repo = make_repo(
        files | {"app/models/a.php": "<?php function f(Page $one, Book $page) { $one->getUrl();\n$page->getUrl(); }"}
    )
    assert plan_of(repo, "Rename getUrl on Page to url")[1:] == [(["app/models/a.php"], [1], [])]


def test_a_symbol_to_rename_that_is_not_there_is_said_to_be_missing(make_repo):
    assert (
        find_focus("Rename send_bills to mail_bills", make_repo(SHOP).codebase(), kind="change").undefined
        == "send_bills"
    )


def test_a_feature_is_unwired_before_its_files_go(make_repo):
    repo = make_repo(
        {"app/trello/send.py": "x = 1", "app/urls.py": "a = 1\ninclude('app.trello')", "app/b.py": "b = 1"}
    )
    assert plan_of(repo, "Remove the Trello integration") == [
        (["app/urls.py"], [2], []),
        (["app/trello/send.py"], [], []),
    ]


@pytest.mark.parametrize(
    ("names", "new"),
    [
        (("01_init/migration.sql", "19_replay/migration.sql"), ["db/migrations/20_invoice_due_date/migration.sql"]),
        (("9_a.sql", "10_b.sql"), ["db/migrations/11_invoice_due_date.sql"]),
        (("2023_12_01_a.sql", "2024_01_05_b.sql"), []),
        (("20231201120000_a/migration.sql", "20240105120000_b/migration.sql"), []),
    ],
)
def test_the_latest_migration_and_the_next(make_repo, names, new):
    repo = make_repo({"models.py": "class Invoice: ..."} | {f"db/migrations/{name}": "select 1;" for name in names})
    assert plan_of(repo, "Add a due date to invoices")[1] == ([f"db/migrations/{names[1]}"], [], new)


def test_a_bare_traceback_is_no_guess(make_repo):
    prompt = 'Traceback (most recent call last):\n  File "/srv/shop/money.py", line 2, in round_price\nTypeError: bad'
    focus = find_focus(prompt, make_repo(SHOP).codebase())
    assert (focus.matches[0].path, focus.lacking) == ("shop/money.py", [])


def test_a_task_about_docs_gets_no_new_test(make_repo):
    plan = (
        make_repo(SHOP | {"docs/quotes.md": "A quote"})
        .analyse("plan", "Fix typos in the docs for quotes", "change")
        .plan
    )
    assert (plan[0].paths, [step for step in plan if step.new_paths or step.command]) == (["docs/quotes.md"], [])


def test_a_change_starts_at_the_text_that_it_quotes(make_repo):
    files = {
        "app/tokens.py": 'def create(label):\n    return label or "Unknown Device"\n',
        "app/login.py": "def login(phone, device):\n    return send(phone, device.name)\n",
    }
    report = make_repo(files).analyse("plan", 'A phone login shows as "Unknown Device". Send its name.', "change")
    assert [place.place for place in report.plan[0].evidence] == ["app/tokens.py:2"]

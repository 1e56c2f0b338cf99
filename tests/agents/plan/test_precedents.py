"""Plans that follow a guard, a feature or a field that the repository has."""

NOTIFIERS = {
    **{
        f"app/notifiers/{name}.py": f"class {name.title()}:\n    pass\n"
        for name in ("slack", "teams", "gotify", "ntfy", "zoom")
    },
    "app/registry.py": "from app.notifiers import gotify, ntfy, slack, teams, zoom\n\nALL = [slack.Slack]\n",
    "tests/test_slack.py": "from app.notifiers.slack import Slack\n\n\ndef test_it():\n    assert Slack()\n",
    "docs/alerts.md": "Alerts go to Slack.\n",
}
DJANGO = {
    "manage.py": "",
    "crm/models.py": "class Lead(Model):\n    name = Text()\n    api_key = Text()\n    is_archived = Flag()\n",
    "crm/api.py": "def lead_json(lead):\n    return {'is_archived': lead.is_archived}\n",
    "crm/keys.py": "def rotate(lead):\n    lead.api_key = 1\n",
    "crm/migrations/0007_lead_is_archived.py": "operations = [AddField('is_archived')]\n",
    "crm/tests/test_api.py": "class T(TestCase):\n    def test(self):\n        self.assertIn('is_archived', x)\n",
}


def steps(repo, prompt):
    return [(step.paths, step.new_paths) for step in repo.analyse("plan", prompt, "change").plan]


def test_a_plan_for_all_routes_follows_the_guard_and_names_the_routes_without_it(shop, rate_limiting):
    write, apply, decide, test = shop.analyse("plan", rate_limiting, "change").plan
    assert write.evidence[0].quote == "def auth_required(view):"
    assert ([each.line for each in apply.evidence], "3 of the 4 routes" in apply.action) == ([16, 23, 29], True)
    assert "`search_products`" in decide.action
    assert test.command == "pytest tests/test_api.py"


def test_middleware_that_is_registered_already_is_not_planned_again(make_repo, rate_limiting):
    repo = make_repo(
        {
            "routes/api.php": "<?php Route::get('books', [Books::class, 'list']);",
            "app/Kernel.php": "<?php class Kernel { protected $api = [\\App\\Middleware\\ThrottleApi::class, \\App\\Middleware\\ApiAuthenticate::class]; }",
            "app/Middleware/ThrottleApi.php": "<?php namespace App\\Middleware; class ThrottleApi {}",
            "app/Middleware/ApiAuthenticate.php": "<?php namespace App\\Middleware; class ApiAuthenticate {}",
        }
    )
    assert steps(repo, rate_limiting) == [(["app/Middleware/ThrottleApi.php", "app/Kernel.php"], [])]


def test_a_check_is_found_behind_the_helper_that_runs_it_and_a_login_is_no_check(make_repo, rate_limiting):
    handler = "import {{ {0} }} from '../../lib/{1}';\nexport function GET(r) {{ return {0}(r); }}"
    repo = make_repo(
        {
            "lib/auth.ts": "export function checkAuth(r) {}\nexport function saveAuth(r) {}",
            "lib/request.ts": "import { checkAuth } from './auth';\nexport function parse(r) { return checkAuth(r); }",
            "api/login/route.ts": handler.format("saveAuth", "auth"),
            **{f"api/{name}/route.ts": handler.format("parse", "request") for name in ("users", "teams")},
        }
    )
    write, apply, decide = repo.analyse("plan", rate_limiting, "change").plan
    assert (write.paths, "2 of the 3" in apply.action, decide.paths) == (
        ["lib/request.ts"],
        True,
        ["api/login/route.ts"],
    )


def test_an_injected_user_is_a_check(make_repo, rate_limiting):
    routes = "from deps import CurrentUser\n@router.get('/a')\ndef mine(user: CurrentUser): ...\n@router.get('/b')\ndef public(): ..."
    repo = make_repo({"deps.py": "CurrentUser = Annotated[User, Depends(load)]", "api.py": routes})
    assert (
        repo.analyse("plan", rate_limiting, "change")
        .plan[-1]
        .action.endswith("1 route where no such check was found: `public`.")
    )


def test_the_latest_alembic_migration_is_the_one_that_no_other_follows(make_repo):
    revisions = {"9c": "None", "fe": "'9c'", "1a": "'fe'"}
    repo = make_repo(
        {f"alembic/versions/{n}_x.py": f"revision = '{n}'\ndown_revision = {before}" for n, before in revisions.items()}
        | {"models.py": "class Item: ...\nclass ItemUpdate: ..."}
    )
    _, variants, migration = repo.analyse("plan", "Add a due date field to items", "change").plan
    assert ("`ItemUpdate`" in variants.action, migration.paths) == (True, ["alembic/versions/1a_x.py"])


def test_cypress_specs_are_run_by_cypress(make_repo):
    spec = "it('rounds tax', () => {});"
    files = {
        "package.json": {"devDependencies": {"vitest": "1"}},
        "tax.js": "function roundTax() {}",
        "cypress/e2e/round-tax.cy.js": spec,
    }
    plan = make_repo(files).analyse("plan", "Change how we round tax", "change").plan
    assert plan[-1].command == "npx cypress run --spec cypress/e2e/round-tax.cy.js"


def test_a_match_on_one_word_of_many_gets_no_plan(shop):
    assert steps(shop, "Fix the zeppelin altimeter drift for orders") == []
    assert steps(shop, "Fix the orders")


def test_a_new_feature_is_planned_from_its_model(make_repo):
    assert steps(make_repo(NOTIFIERS), "Add a Zulip notifier, similar to Slack") == [
        (["app/registry.py"], []),
        (["app/notifiers/slack.py"], ["app/notifiers/zulip.py"]),
        (["docs/alerts.md"], []),
        (["tests/test_slack.py"], ["tests/test_zulip.py"]),
        ([], []),
    ]


def test_a_new_migration_follows_the_latest_and_not_the_models_own(make_repo):
    migrations = {"app/migrations/0001_a.py": "add('slack')", "app/migrations/0002_b.py": "add('other')"}
    planned = steps(make_repo(NOTIFIERS | migrations), "Add a Zulip notifier, similar to Slack")
    assert planned[1] == (["app/migrations/0002_b.py"], ["app/migrations/0003_zulip.py"])


def test_with_no_model_named_a_sibling_is_found_and_an_existing_feature_is_noticed(make_repo):
    repo = make_repo(NOTIFIERS)
    assert steps(repo, "Add a Zulip notifier")[1] == (["app/notifiers/gotify.py"], ["app/notifiers/zulip.py"])
    assert "Teams is there already" in repo.analyse("plan", "Add a Teams notifier like Slack", "change").answer.summary


def test_a_new_field_follows_an_old_one(make_repo):
    plan = make_repo(DJANGO).analyse("plan", "Add a priority field to leads and expose it in the API", "change").plan
    assert [step.paths[0] for step in plan] == [
        "crm/models.py",
        "crm/migrations/0007_lead_is_archived.py",
        "crm/api.py",
        "crm/tests/test_api.py",
    ]
    assert plan[1].new_paths == ["crm/migrations/0008_lead_priority.py"]
    assert plan[-1].command == "python manage.py test crm.tests.test_api"


def test_a_field_that_other_classes_share_is_followed_only_in_files_about_this_class(make_repo):
    repo = make_repo(
        {
            "models/bookshelf.py": "class Bookshelf:\n    last_read = Date()\n",
            "models/author.py": "class Author:\n    last_read = Date()\n    shelf = Link(Bookshelf)\n",
            "views/bookshelf.py": "def show(row):\n    return row.last_read\n",
            "views/author.py": "def show(row):\n    return row.last_read\n",
        }
    )
    assert [paths for paths, _ in steps(repo, "Add an expiry date to bookshelves")][:2] == [
        ["models/bookshelf.py"],
        ["views/bookshelf.py"],
    ]


def test_a_rename_lists_every_use(shop):
    definition, uses, *_ = shop.analyse("plan", "Rename `auth_required`", "change").plan
    assert definition.paths == ["shop/auth.py"]
    assert [each.quote for each in uses.evidence] == ["from shop.auth import auth_required", *["@auth_required"] * 3]


def test_a_change_names_its_callers_and_what_history_ties_to_it(make_repo):
    repo = make_repo({"web.py": "from tax import round_tax\n\n\ndef page():\n    return round_tax()\n"})
    for number in range(3):
        repo.commit("Adjust", {"tax.py": f"def round_tax():\n    return {number}\n", "rates.yml": f"vat: {number}"})
    assert [paths for paths, _ in steps(repo, "Change how tax is rounded")] == [["tax.py"], ["web.py"], ["rates.yml"]]


def test_a_task_that_matches_nothing_gets_no_plan(shop):
    assert steps(shop, "Refactor the zeppelin") == []

import pytest

from hybridflow.config.errors import InputError
from hybridflow.flows import ask
from hybridflow.routing import route

CATALOGUE = ".claude/config/specialists.json"


def package(*names, folder=""):
    return {f"{folder}package.json": {"dependencies": dict.fromkeys(names, "1.0.0")}}


NATIVE = package("react", "react-native", "jest") | {"src/PostScreen.phone.tsx": ""}
FULL_STACK = (
    package("react", folder="web/") | package("express", folder="api/") | {"web/App.tsx": "", "api/server.js": ""}
)
LARAVEL = {"artisan": "", "composer.json": {}, "phpunit.xml": "", "app/AuthController.php": ""}
PYTHON = {"pyproject.toml": "", "app.py": "", "tests/conftest.py": ""}
MONOREPO = (
    package("express")
    | package("react", "react-native", folder="apps/mobile/")
    | package("react", "next", folder="apps/web/")
    | {
        "server/profile.js": "function loadProfile() {}\nfunction saveProfile() {}\nfunction profilePhoto() {}",
        "apps/web/Profile.tsx": "function ProfilePhoto() {}\nfunction Profile() {}",
        "apps/mobile/Me.tsx": "function Me() { return profile.photo }",
    }
)


@pytest.fixture
def roles(make_repo):
    """Recent files are kept out of it: the files are committed, and other commits follow."""

    def chosen(prompt, files):
        repo = files if hasattr(files, "root") else make_repo(files).commit().commit().commit()
        return {each.name: each.role for each in route(prompt, repo=repo.root).specialists}

    return chosen


@pytest.mark.parametrize(
    ("prompt", "files", "leaders", "others"),
    [
        ("Add share button to post screen", NATIVE, ["mobile-react-native"], ["ui-designer", "qa-automation"]),
        ("Build user profile page with API", FULL_STACK, ["backend-nodejs", "web-reactjs"], ["ui-designer"]),
        ("Fix the login issue", LARAVEL, ["backend-laravel"], ["qa-automation"]),
        (
            "Check if authentication is secure",
            package("express") | {"server.js": ""},
            ["security-expert"],
            ["backend-nodejs"],
        ),
        ("Add new landing page", package("next", "react") | {"app/page.tsx": ""}, ["web-nextjs"], ["ui-designer"]),
        ("Add feature, don't worry about tests", package("react", "jest") | {"App.tsx": ""}, ["web-reactjs"], []),
    ],
)
def test_who_leads_and_who_appears(make_repo, prompt, files, leaders, others):
    chosen = route(prompt, repo=make_repo(files).root)
    assert (chosen.leaders, [each.name for each in chosen.specialists[len(leaders) :]]) == (leaders, others)
    for each in chosen.specialists:
        assert each.score == sum(int(reason.split()[0]) for reason in each.reasons)
    assert chosen.always_active == ["pm-operations-orchestrator", "project-detector", "project-context-manager"]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Develop an export", {"backend-python": "primary", "qa-automation": "optional"}),
        ("The export is broken", {"backend-python": "primary", "qa-automation": "optional"}),
        ("django.db.utils.OperationalError: no such table", {"backend-python": "primary", "qa-automation": "optional"}),
        (
            "It should react faster, and the save link does nothing",
            {"backend-python": "primary", "qa-automation": "optional"},
        ),
        ("Make the import skip known feeds", {"backend-python": "primary", "qa-automation": "optional"}),
        ("Let me think. Does that make sense?", {}),
        ("Clean up the export", {"backend-python": "primary", "qa-automation": "optional"}),
        ("Add tests for the export", {"qa-automation": "primary", "backend-python": "optional"}),
        ("Build an export and add tests", {"qa-automation": "primary", "backend-python": "primary"}),
        ("The export has no tests, so write some", {"qa-automation": "primary", "backend-python": "optional"}),
        ("Fix the export, skip the tests", {"backend-python": "primary"}),
        ("Fix the export without breaking the tests", {"backend-python": "primary", "qa-automation": "optional"}),
        ("Redesign the checkout layout", {"ui-designer": "primary", "backend-python": "optional"}),
        ("Fix the typo in the README", {"pm-operations-orchestrator": "primary"}),
        ("Design the database schema", {"database-specialist": "primary", "backend-python": "optional"}),
        ("Look for XSS", {"security-expert": "primary", "backend-python": "optional"}),
        ("Lighthouse rates us badly", {"devops-cicd": "primary", "backend-python": "optional"}),
        ("Add a CI/CD pipeline", {"devops-cicd": "primary"}),
        ("Send errors to Sentry", {"devops-cicd": "primary"}),
        ("Add an audit log", {"backend-python": "primary", "qa-automation": "optional"}),
        ("Fix the query string on page 2", {"backend-python": "primary", "qa-automation": "optional"}),
        ("See https://www.figma.com/file/abc", {"ui-designer": "primary"}),
        ('Don\'t deploy it, and ignore "docker" in `test_db`', {}),
    ],
)
def test_intents(roles, prompt, expected):
    assert roles(prompt, PYTHON) == expected


@pytest.mark.parametrize(
    ("name", "said", "files"),
    [
        ("mobile-react-native", "React Native", package("expo", "react")),
        ("mobile-flutter", "Riverpod", {"pubspec.yaml": "", "lib/main.dart": ""}),
        ("web-angular", "NgRx", {"angular.json": {}}),
        ("web-vuejs", "Vue.js", {"App.vue": ""}),
        ("web-reactjs", "React", package("react")),
        ("web-nextjs", "Next.js", package("react") | {"next.config.js": ""}),
        ("backend-nodejs", "NestJS", package("@nestjs/core")),
        ("backend-python", "FastAPI", {"requirements.txt": ""}),
        ("backend-go", "golang", {"go.mod": "", "examples/ui/package.json": {"dependencies": {"vue": "3"}}}),
        ("backend-laravel", "PHP", {"artisan": ""}),
    ],
)
def test_each_stack_is_known_by_its_name_and_by_its_files(roles, make_repo, name, said, files):
    assert roles("Fix the login issue", files) == {name: "primary"}
    assert roles(f"Fix it in {said}", make_repo({"Main.java": ""}, "other")) == {name: "primary"}


def test_an_unknown_stack_has_a_general_developer(roles):
    assert roles("Fix the login issue", {"Main.java": ""}) == {"general-developer": "primary"}


def test_ordinary_words_count_only_where_the_repository_uses_that_technology(make_repo):
    def mentioned(prompt, repo):
        return [each.name for each in route(prompt, repo=repo.root).specialists if each.has("mention")]

    plain, both = make_repo(PYTHON), make_repo(package("react", "next") | {"go.mod": "", "a.go": ""}, "both")
    assert mentioned("Fix the Go hooks, context and signals next", plain) == []
    assert sorted(mentioned("Fix the hooks and the Go client", both)) == ["backend-go", "web-nextjs"]
    assert mentioned("Go to the next step and fix the bug", both) == []


def test_context_alone_selects_nobody_and_three_are_offered(make_repo):
    chosen = route("Hmm, what about the other one?", repo=make_repo(PYTHON).root)
    assert (chosen.specialists, chosen.confidence) == ([], 0)
    assert chosen.clarification.options == ["backend-python", "qa-automation", "security-expert"]


def test_confidence_grows_with_the_leaders_score_and_lead(make_repo):
    one, two = make_repo(PYTHON).root, make_repo(package("react", "vue"), "two").root
    promoted, tied, clear = (
        route("A password", repo=one),
        route("Fix it", repo=two),
        route("Fix the Django API", repo=one),
    )
    assert 0 < promoted.confidence < tied.confidence < clear.confidence == 1
    assert tied.leaders == ["web-vuejs", "web-reactjs"]


def test_uncommitted_changes_count_and_no_filter_of_the_repository_runs(make_repo):
    repo = make_repo(FULL_STACK | {".gitattributes": "* filter=own"}).commit().commit().commit()
    repo.git("config", "filter.own.clean", "touch ran")
    repo.git("config", "filter.own.required", "true")
    repo.write({"web/App.tsx": "x", "api/server.js": ""})
    scores = {each.name: each.score for each in route("Fix it", repo=repo.root).specialists}
    assert (scores, (repo.root / "ran").exists()) == ({"web-reactjs": 110, "backend-nodejs": 90}, False)


def test_earlier_prompts_count_but_not_earlier_runs_of_the_same(make_repo):
    repo = make_repo(FULL_STACK).commit().commit().commit()

    def scores(prompt):
        return {each.name: each.score for each in ask(prompt, repo=repo.root, manual=True).route.specialists}

    assert scores("Fix the API") == scores("Fix the API") == {"backend-nodejs": 125}
    assert scores("Fix the bug") == {"backend-nodejs": 115, "web-reactjs": 90}
    assert "web-vuejs" in scores("Fix the API, or try Vue")
    assert scores("Vue?") == {"web-vuejs": 85}


def test_in_a_monorepo_the_words_or_the_nearest_manifest_decide(make_repo, monkeypatch):
    repo = make_repo(MONOREPO).commit().commit().commit()

    def first(prompt):
        brief = ask(prompt, repo=repo.root, manual=True, no_cache=True)
        return brief.route.leaders, brief.files[0].path

    assert first("Fix the profile photo")[1] != "apps/mobile/Me.tsx"
    assert first("Fix the profile photo on the phone") == (["mobile-react-native"], "apps/mobile/Me.tsx")
    monkeypatch.chdir(repo.root / "apps/web")
    assert first("Fix the profile photo") == (["web-nextjs"], "apps/web/Profile.tsx")
    assert first("Fix the profile photo endpoint") == (["backend-nodejs"], "server/profile.js")


def test_a_database_task_looks_at_migrations_and_the_brief_names_the_lead(make_repo, cli):
    code = {f"app/orders{number}.py": "def load_orders(): ..." for number in range(12)}
    repo = make_repo(code | {"app/migrations/0001_start.py": "x = 1", "app/migrations/0002_more.py": "x = 2"})
    assert "migrations" not in cli("ask", "Change the orders", "--repo", repo, "--manual").out
    out = cli("ask", "Change the orders in the database", "--repo", repo, "--manual", "--verbose").out
    assert ("Lead: database-specialist" in out, "app/migrations/0002_more.py" in out) == (True, True)


def test_users_extend_the_catalogue_and_the_repositorys_agents_join_it(make_repo, roles, home):
    (home.config / "specialists.json").write_text('{"specialists": [{"name": "tax-lawyer", "keywords": ["vat"]}]}')
    reviewer = (
        "---\nname: billing-expert\ndescription: Use when: invoices or refunds go wrong. Examples: fix a page\n---\n"
    )
    repo = make_repo(
        PYTHON
        | {CATALOGUE: {"specialists": [{"name": "backend-python", "ordinary": ["celery"]}]}}
        | {".claude/agents/billing.md": reviewer, ".claude/agents/README.md": "Billing and invoices"}
    )
    assert roles("The VAT rate", repo) == {"tax-lawyer": "primary"}
    assert roles("Celery, or Django?", repo) == roles("Celery?", repo) == {"backend-python": "primary"}
    assert roles("Billing stopped", repo) == roles("A refund for one invoice", repo) == {"billing-expert": "primary"}
    assert "billing-expert" not in roles("Fix the invoice page", repo)


@pytest.mark.parametrize(
    ("catalogue", "cause"),
    [
        ({"specialists": [{"name": "a", "keyword": []}]}, "specialists.a.keyword: there is no such entry"),
        ({"specialists": [{"keywords": []}]}, "name: this entry is missing"),
        ({"intents": [{"name": "bug fix", "lead": "qa-automaton"}]}, "Did you mean 'qa-automation'"),
    ],
)
def test_a_broken_catalogue_is_named(make_repo, catalogue, cause):
    with pytest.raises(InputError, match=cause):
        route("x", repo=make_repo({CATALOGUE: catalogue}).root)

"""Plans for renaming, removing, splitting and upgrading, and for some routes among all."""

import pytest

PARSER = """
    class Parser:
        def parse(self):
            self._read_auth()
            self.fail()

        def _read_auth(self):
            self._ask_password()
            self.fail()

        def _ask_password(self):
            return input()

        def fail(self):
            raise SystemExit
"""
UPGRADED = {
    "requirements.txt": "requests==2.31.0\n",
    "app/net.py": "import requests\n\n\ndef fetch():\n    return requests.get('x')\n",
    "app/commands.py": "def upgrade():\n    return 'upgrade'\n",
    "tests/test_net.py": "from app.net import fetch\n\n\ndef test_fetch():\n    assert fetch()\n",
}


def test_a_removed_feature_takes_its_fixtures_and_docs_and_asks_for_no_test(make_repo):
    files = {
        "app/agents/kayak_agent.rb": "class KayakAgent\nend\n",
        "app/agents/mail_agent.rb": "class MailAgent\nend\n",
        "spec/kayak_agent_spec.rb": "describe KayakAgent do\nend\n",
        "spec/fixtures/kayak_fare.json": "{}",
        "README.md": "Watch Kayak for fares.\n",
    }
    report = make_repo(files).analyse("plan", "The service has shut down, so remove KayakAgent", "change")
    assert {path for step in report.plan for path in step.paths} == set(files) - {"app/agents/mail_agent.rb"}
    assert not any(step.new_paths or step.command for step in report.plan)


def test_removing_a_part_of_a_feature_deletes_no_file(make_repo):
    repo = make_repo({"app/trello/send.py": "def retry(): ...\n", "app/urls.py": "include('app.trello')"})
    plan = repo.analyse("plan", "Remove the Trello retries", "change").plan
    assert [step.action for step in plan if "Delete" in step.action] == []


def test_an_option_is_renamed_under_all_its_spellings(make_repo):
    files = {
        "cli.go": 'package main\n\nvar flag = String("trusted-hosts")\n',
        "run.go": "package main\n\nfunc run(c Config) { use(c.TrustedHosts) }\n",
        "README.md": "Set APP_TRUSTED_HOSTS.\n",
    }
    report = make_repo(files).analyse("plan", "Please rename the trusted-hosts option to proxies", "change")
    assert [place.place for step in report.plan for place in step.evidence] == ["cli.go:3", "run.go:3", "README.md:1"]


def test_a_split_names_what_moves_what_goes_with_it_and_what_stays(make_repo):
    repo = make_repo({"app/parser.py": PARSER})
    move, helper, stays, users = repo.analyse("plan", "Split the auth handling out of app/parser.py", "change").plan
    assert [step.evidence[0].line for step in (move, helper, stays, users)] == [6, 10, 13, 3]


def test_a_word_for_some_routes_picks_the_handlers_that_have_it(make_repo):
    api = "@app.get('/a')\ndef orders():\n    return rows.paginate()\n\n\n@app.get('/b')\ndef ping():\n    return 1\n"
    plan = make_repo({"web.py": api}).analyse("plan", "Add a tie-break to every paginated endpoint", "change").plan
    assert [step.action for step in plan] == ["Apply it in `orders`."]


def test_an_upgrade_changes_the_pin_and_runs_the_importers_tests(make_repo):
    repo = make_repo(UPGRADED)
    report = repo.analyse("plan", "Upgrade requests to 2.32", "upgrade")
    assert ([step.paths for step in report.plan], report.answer) == (
        [["requirements.txt"], ["app/net.py"], ["tests/test_net.py"]],
        None,
    )
    assert repo.analyse("plan", "Upgrade everything", "upgrade").plan == []


@pytest.mark.parametrize(
    ("prompt", "verb"),
    [
        ("Replace requests with httpx", "Replace"),
        ("Move from requests to httpx", "Replace"),
        ("Get rid of requests", "Take out"),
        ("Move requests from 2.31 to 2.32", "Change the pin of"),
    ],
)
def test_a_library_that_goes_gets_no_new_pin(make_repo, prompt, verb):
    assert make_repo(UPGRADED).analyse("plan", prompt, "upgrade").plan[0].action.startswith(f"{verb} `requests`")


def test_what_is_renamed_may_be_named_in_an_earlier_sentence(make_repo):
    prompt = "`_ask_password` hides the prompt. Rename it to `_prompt`."
    report = make_repo({"app/parser.py": PARSER}).analyse("plan", prompt, "change")
    assert [step.evidence[0].line for step in report.plan] == [10, 7]


def test_a_diagnosis_only_gets_the_step_that_reproduces_it(make_repo):
    report = make_repo(UPGRADED).analyse("plan", "Why does `fetch` return nothing?", "diagnose")
    assert ([step.action for step in report.plan], report.answer) == (["Reproduce it in the nearest tests."], None)

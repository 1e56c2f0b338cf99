import pytest

from hybridflow.routing.subject import Subject

FILES = {
    "requirements.txt": "Flask==3.1.0\nimap-tools==1.7\n",
    "app/models.py": """
        import sqlite3

        class Check:
            grace = 60

        class Channel:
            grace = 5

        def send_alert(check):
            pass
    """,
    "app/views.py": """
        from flask import Flask

        app = Flask(__name__)

        @app.put("/api/checks/<code>/pause")
        def pause(code):
            return t("checks.pauseAll")

        @app.get("/api/checks/<code>")
        def show(code):
            pass
    """,
    "app/cli.py": 'parser.add_argument("--max-redirects")\nredirects = "redirects"\n',
    "locales/en.json": '{\n  "checks": {\n    "pauseAll": "Pause every check"\n  }\n}\n',
}


@pytest.fixture
def read(make_repo):
    codebase = make_repo(FILES).codebase()
    return lambda prompt: Subject(prompt, codebase)


def test_an_owner_says_which_member_is_meant_and_a_new_name_has_no_holders(read):
    old, new = read("I want to rename Check.grace to grace_time in models.py, e.g. today").names
    assert [symbol.qualified for _, symbol in old.definitions] == ["Check.grace"]
    assert (old.holders, new.word, new.holders) == (["app/models.py"], "grace_time", [])


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("who calls send_alert()?", ["send_alert"]),
        ("Rename pause", ["pause"]),
        ("Give Check a date", ["Check"]),
        ("Check the pause in Chart.js on Monday", []),
    ],
)
def test_names(read, prompt, words):
    assert [name.word for name in read(prompt).names] == words


def test_an_option_is_one_thing_and_not_its_words(read):
    (option,) = read("Add --retry like --max-redirects").options[1:]
    assert [place.place for place in option.places] == ["app/cli.py:1"]


def test_a_url_leads_to_its_route(read):
    assert [route.handler.short_name for route in read("PUT /api/checks/42/pause gives a 500").routes] == ["pause"]


def test_a_dependency_is_tied_to_its_pin(read):
    assert [pin.evidence.place for pin in read("Replace imap_tools").dependencies] == ["requirements.txt:2"]


def test_a_text_that_users_see_leads_through_its_translation_to_the_code(read):
    (text,) = read('Nothing happens on "Pause every check"').texts
    assert (text.written.path, [place.place for place in text.used]) == ("locales/en.json", ["app/views.py:7"])


def test_a_file_may_be_named_by_its_path_on_another_machine(read):
    assert read("It crashes in /srv/site/app/views.py").files == ["app/views.py"]


@pytest.mark.parametrize(
    ("prompt", "absent"),
    [
        ("How does the Kafka alert get sent?", ["Kafka"]),
        ("What breaks if I change send_alerts_now?", ["send_alerts_now"]),
        ("how do zeppelins dock", ["zeppelins", "dock"]),
        ("How does an alert get sent?", []),
        ("Can we move from Flask to Starlette?", []),
        ("Rename send_alert to alert_now", []),
    ],
)
def test_a_subject_that_the_repository_lacks(read, prompt, absent):
    assert read(prompt).absent == absent


def test_the_nearest_names(read):
    assert [symbol.name for _, symbol in read("x").nearest("Check.send_alarm")] == ["send_alert"]


def test_an_article_after_a_verb_of_renaming_is_no_name(read):
    assert [name.text for name in read("Renaming the checks.grace_time column").names] == ["checks.grace_time"]

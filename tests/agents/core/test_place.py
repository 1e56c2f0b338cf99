import pytest

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.place import locate

FILES = {
    "requirements.txt": "flask==3.0.1\nrequests==2.31.0\n",
    "shop/cli.py": """
        def main(parser):
            print("Try again with '--dry-run', the safe option.")
            parser.add_argument(
                "--dry-run",
            )
    """,
    "shop/views.py": """
        @app.get("/orders/<int:key>")
        def show_order(key):
            limit = os.getenv("SHOP_PAGE_SIZE", 20)
            return t("orders.none")

        def validate_username(name):
            return name.isalpha()
    """,
    "shop/locales/en.json": '{\n  "orders": {\n    "none": "You have no orders yet"\n  }\n}\n',
    "shop/templates/base.html": '<main></main>\n<footer class="small">Made at home</footer>\n',
    "shop/templates/404.html": "<h1>Lost?</h1>\n",
    "shop/static/site.css": "/* the footer's text */\n.footer { text-align: center }\n",
    "README.md": "Set SHOP_PAGE_SIZE=10 for shorter pages.\n",
}


def answer_to(repo, prompt):
    codebase = repo.codebase()
    return locate(find_focus(prompt, codebase, kind="locate"), codebase)


@pytest.mark.parametrize(
    ("prompt", "place", "certainty"),
    [
        ("where is show_order defined", "shop/views.py:2", "sure"),
        ("Where is --dry-run declared?", "shop/cli.py:4", "sure"),
        ("the handler for /orders/7", "shop/views.py:2", "sure"),
        ("where is SHOP_PAGE_SIZE", "shop/views.py:3", "sure"),
        ("Where is the requests version pinned?", "requirements.txt:2", "sure"),
        ('find "You have no orders yet"', "shop/locales/en.json:3", "sure"),
        ("The page says you have no orders yet, where is that?", "shop/locales/en.json:3", "likely"),
        ("find the function that validates usernames", "shop/views.py:6", "likely"),
        ("Where is the footer's text?", "shop/templates/base.html:2", "likely"),
        ("where is the 404 page", "shop/templates/404.html:1", "likely"),
    ],
)
def test_the_answer_opens_with_the_place(make_repo, prompt, place, certainty):
    answer = answer_to(make_repo(FILES), prompt)
    assert (answer.claims[0].evidence[0].place, answer.certainty) == (place, certainty)
    assert f"`{place}`" in answer.summary


def test_a_translation_comes_with_the_code_that_shows_it(make_repo):
    assert "shown by `shop/views.py:4`" in answer_to(make_repo(FILES), 'find "You have no orders yet"').summary


def test_words_that_stand_in_different_places_give_a_guess(make_repo):
    answer = answer_to(make_repo(FILES), "where is the username limit for the footer")
    assert (answer.certainty, bool(answer.advice)) == ("guess", True)


@pytest.mark.parametrize("prompt", ["where is parse_invoice defined", "where is it", "where are the zebras"])
def test_what_is_not_there_has_no_place(make_repo, prompt):
    assert answer_to(make_repo(FILES), prompt) is None


def test_a_quoted_text_that_no_file_has_is_said_to_be_missing(make_repo):
    answer = answer_to(make_repo(FILES), 'Where is the text "Validate the username"?')
    assert answer.summary.startswith('No file has the text "Validate the username". Perhaps')
    assert answer.certainty == "guess"

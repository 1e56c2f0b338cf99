import pytest

from hybridflow.codebase.search.shown_text import places_of_text

FILES = {
    "web/locales/en.json": """
        {
          "cart": {
            "title": "Your basket",
            "items_other": "{{count}} things are waiting for you"
          },
          "account": {
            "title": "Your account"
          },
          "Save draft": "Save draft"
        }
    """,
    "web/locales/de.json": '{\n  "cart": {\n    "title": "Ihr Einkaufsw\\u00e4gelchen"\n  }\n}\n',
    "web/locales/zh.json": '{\n  "account": {\n    "title": "管理您的Shop账户"\n  }\n}\n',
    "web/cart.js": "show(t('cart.title'));\nshow(t('cart.items', {count}));\nshow(t('Save draft'));\n",
    "web/account.js": "const t = useTranslations('account');\nshow(t('title'));\n",
    "web/other.js": "show(t('title'));\n// Your basket\nshow('Your basket is empty');\n",
    "locale/fr/LC_MESSAGES/app.po": 'msgid ""\n"Wrong "\n"password"\nmsgstr "Mot de passe incorrect"\n',
    "app/login.py": """
        def login(name):
            flash(_("Wrong password"))
            flash(f"No user {name} in this team")
            flash("We couldn't import "
                  "the file")
    """,
}


@pytest.mark.parametrize(
    ("text", "written", "used", "fit"),
    [
        ("Your basket", "web/locales/en.json:3", ["web/cart.js:1"], "whole"),
        ("Your account", "web/locales/en.json:7", ["web/account.js:2"], "whole"),
        ("Save draft", "web/locales/en.json:9", ["web/cart.js:3"], "whole"),
        ("3 things are waiting for you", "web/locales/en.json:4", ["web/cart.js:2"], "filled"),
        ("Ihr Einkaufswägelchen", "web/locales/de.json:3", ["web/cart.js:1"], "whole"),
        ("管理您的Shop账户", "web/locales/zh.json:3", ["web/account.js:2"], "whole"),
        ("Mot de passe incorrect", "locale/fr/LC_MESSAGES/app.po:4", ["app/login.py:2"], "whole"),
        ("Wrong password.", "app/login.py:2", [], "whole"),
        ("No user ada in this team", "app/login.py:3", [], "filled"),
        ("We couldn\u2019t import the file", "app/login.py:4", [], "whole"),
        ("basket is empty", "web/other.js:3", [], "part"),
    ],
)
def test_a_text_leads_to_its_line_and_to_the_code_that_shows_it(make_repo, text, written, used, fit):
    found = places_of_text(text, make_repo(FILES).codebase())
    assert [(shown.written.place, [use.place for use in shown.used], shown.fit) for shown in found] == [
        (written, used, fit)
    ]


@pytest.mark.parametrize("text", ["The user has left the building", "...", "(a[" * 5000])
def test_a_text_that_is_not_there_has_no_place(make_repo, text):
    assert places_of_text(text, make_repo(FILES).codebase()) == []

"""The one list of files for a change."""

from hybridflow.agents.core.focus import find_focus

ACCOUNTS = {
    "app/__init__.py": '"""Password reset links that expire."""\n',
    "app/reset.py": """
        from app.clock import is_after


        def password_reset_link_expired(link):
            return is_after(link.created)


        def greeting():
            return "hello"
    """,
    "app/clock.py": "def is_after(moment):\n    return now() > moment\n\n\ndef zone():\n    return 0\n",
    "app/colours.py": "def shade():\n    return 1\n",
    "app/migrations/0001_password_reset_link.py": "operations = ['password reset link expired']\n",
}


def test_a_change_reaches_a_callee_without_its_words_and_no_old_migration_or_bare_front(make_repo):
    prompt = "Make password reset links expire sooner"
    matches = find_focus(prompt, make_repo(ACCOUNTS).codebase(), kind="change").matches
    names = {match.path: [symbol.name for symbol in match.symbols] for match in matches}
    assert list(names.items())[:2] == [
        ("app/reset.py", ["password_reset_link_expired"]),
        ("app/clock.py", ["is_after"]),
    ]
    assert not {"app/__init__.py", "app/migrations/0001_password_reset_link.py"} & set(names)


def test_chinese_pairs_that_no_file_has_are_no_missing_words(make_repo):
    repo = make_repo({"app/orders.py": "def export():\n    # \u5bfc\u51fa\u8ba2\u5355\n    return 1\n"})
    prompt = "\u8bf7\u628a\u5bfc\u51fa\u8ba2\u5355\u6539\u5f97\u66f4\u5feb\u4e00\u4e9b"
    focus = find_focus(prompt, repo.codebase(), kind="change")
    assert (focus.matches[0].path, focus.missing) == ("app/orders.py", [])

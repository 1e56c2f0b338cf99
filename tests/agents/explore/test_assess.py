"""The code that is tied to today's choice."""

NOTES = {
    "requirements.txt": "aiosqlite==0.20\n",
    "notes/db.py": 'import aiosqlite\n\ndef tune(db):\n    db.execute("PRAGMA journal_mode=WAL")\n',
    "notes/search.py": "def stem(word):\n    return Stemmer('english').stem(word)\n",
    "notes/migrations/0001_notes.sql": "CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT);\n",
    "notes/sessions.py": """
        import threading

        LABELS = {}
        LABELS["new"] = "New"
        waiting = {}
        lock = threading.Lock()


        def remember(key, user):
            seen = {}
            seen[key] = user
            waiting[key] = user
        """,
}


def ask(repo, prompt):
    return repo.analyse("explore", prompt, "assess").answer


def places(answer, heading):
    return [place.place for claim in answer.claims if claim.heading == heading for place in claim.evidence]


def test_todays_database_is_found_though_the_request_names_only_the_next(make_repo):
    answer = ask(make_repo(NOTES), "Can we move to Postgres?")
    assert places(answer, "Tied to SQLite") == ["notes/db.py:1", "notes/db.py:4"]
    assert places(answer, "Migrations") == ["notes/migrations/0001_notes.sql:1"]
    assert places(answer, "Packages") == ["requirements.txt:1"]
    assert "not judged" in answer.summary


def test_only_what_changes_and_outlives_a_request_is_state(make_repo):
    answer = ask(make_repo(NOTES), "Could we run two instances?")
    assert (places(answer, "In memory"), places(answer, "Locks")) == (["notes/sessions.py:5"], ["notes/sessions.py:6"])


def test_the_request_may_say_what_the_choice_is(make_repo):
    assert places(ask(make_repo(NOTES), "How much is tied to English?"), "Names English") == ["notes/search.py:2"]


def test_anything_else_is_a_guess(make_repo):
    answer = ask(make_repo(NOTES), "Could sessions be remembered offline?")
    assert answer.certainty == "guess"
    assert "`notes/sessions.py`" in answer.summary
    assert answer.advice


def test_an_adjective_is_not_counted_as_todays_choice(make_repo):
    files = NOTES | {"notes/pages.py": "def turn(current):\n    return current + 1\n"}
    answer = ask(make_repo(files), "Could we key sessions by device? How much assumes the current scheme?")
    assert (answer.certainty, answer.summary.startswith("Nothing could be counted")) == ("guess", True)


def test_a_file_that_is_named_for_the_database_and_all_other_sql_count(make_repo):
    files = {
        "requirements.txt": "aiosqlite==0.20\n",
        "store/schema_sqlite.py": "def create(db):\n    pass\n",
        "store/rows.py": 'import sqlite3\n\ndef rows(db):\n    return db.execute("SELECT id FROM notes")\n',
    }
    answer = ask(make_repo(files), "Can we move to MySQL?")
    assert sorted(places(answer, "Tied to SQLite")) == ["store/rows.py:1", "store/schema_sqlite.py:1"]
    assert "other SQL is written by hand on 1 line in 1 file" in answer.summary


def test_databases_that_are_only_mentioned_are_not_the_choice(make_repo):
    repo = make_repo(NOTES)
    assert "SQLite" not in ask(repo, "Could we hash the notes without breaking people's databases?").summary
    assert "SQLite" in ask(repo, "Could we support other databases?").summary

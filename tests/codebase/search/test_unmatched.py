"""An entry of a repository's own pack that matches nothing is noted."""

import re

import pytest

from hybridflow.codebase.search.unmatched import unmatched_entries

OWN = ".hybridflow/libraries/ours.toml"
SHOP = {
    "shop/db.py": "def raw_query(text):\n    pass\nclass Invoice:\n    pass\n",
    "shop/gates.py": "def members_only(view):\n    return view\n",
    "shop/settings.py": "MIDDLEWARE = ['doorkit.middleware.Door']\n",
    "shop/views.py": """
        import shelf
        import webkit
        from doorkit import staff_only as staff
        from flask import Flask
        from .db import raw_query as run
        from .gates import members_only

        app = Flask(__name__)
        site = webkit.Site()

        @app.get("/health")
        def health():
            shelf.connect().vacuum()
            return run(shelf.Cursor().run())

        @app.post("/internal/prices")
        @members_only
        @staff
        @policy.signed
        def prices():
            site.page("/cart", health)
    """,
}


@pytest.fixture
def notes(make_repo):
    def of(entries, files=SHOP, language="python"):
        codebase = make_repo({**files, OWN: f'language = "{language}"\n{entries}\n'}, git=False).codebase()
        return unmatched_entries(codebase, codebase.paths("source"))

    return of


def test_entries_that_match_get_no_note(notes):
    entries = """
types = { "shelf.connect()" = "shelf.Store" }
data.queries = [{ on = "shelf.Store", reads = "one" }, { on = "shelf.Gone", written = "**.db", reads = "one" }]
performance.blocking = [{ calls = "shelf.Store.vacuum", fix = "Wait." }]
[security]
sinks = [{ rule = "sql-injection", calls = "shop.db.raw_query" }, { rule = "sql-injection", calls = "shelf.Cursor.run" }]
owners = [{ model = "Invoice", through = "owner" }]
[web]
routers = [{ names = "webkit.{Site,Part}" }]
calls = [{ members = "page", path = 0 }]
guards = [
  { names = ["shop.gates.members_only", "doorkit.staff_only", "doorkit.middleware.Door"] },
  { written = "policy.signed", routes = "/internal/*" },
]
public = [{ names = "shop.views.health", routes = "GET /health" }]
"""
    assert notes(entries) == []


@pytest.mark.parametrize(
    ("table", "entry", "name", "meant"),
    [
        ("security.sinks", 'rule = "sql-injection", calls = "@"', "shop.store.raw_query", "shop.db.raw_query"),
        ("security.sinks", 'rule = "sql-injection", written = "@"', "*.ledger.run", None),
        ("security.owners", 'through = "owner", model = "@"', "Invoise", "Invoice"),
        ("web.guards", 'names = "@"', "shop.gates.member_only", "shop.gates.members_only"),
        ("web.guards", 'names = ["doorkit.staff_only", "@"]', "shop.gate.members_only", "shop.gates.members_only"),
        ("web.guards", 'written = "@"', "policy.singed", "policy.signed"),
        ("web.guards", 'routes = "@"', "/backstage/*", None),
        ("web.public", 'routes = ["GET /health", "@"]', "POST /health", "GET /health"),
        ("web.public", 'names = "@"', "shop.views.price", "shop.views.prices"),
        ("web.routers", 'names = "@"', "webkit.Sites", "webkit.Site"),
        ("web.calls", 'members = "@"', "pages", "page"),
        ("web.decorators", 'names = "@"', "jobkit.nightly", None),
        ("data.queries", 'reads = "one", on = "@"', "shelf.Curser", "shelf.Cursor"),
        ("performance.blocking", 'fix = "Wait.", calls = "@"', "shelve.connect", "shelf.connect"),
    ],
)
def test_a_note_has_the_place_the_name_and_a_similar_one(notes, table, entry, name, meant):
    advice = f"Did you mean `{meant}`?" if meant else "Correct it, or remove it."
    found = notes(f"{table} = [{{ {entry.replace('@', name)} }}]")
    assert found == [f"`{OWN}`: {table}[1]: `{name}` matches nothing in the code. {advice}"]


@pytest.mark.parametrize(
    ("language", "path", "source", "name"),
    [
        ("javascript", "auth/gates.js", "export function requireTeam() {}\n", "auth/gates.requireTeam"),
        ("go", "auth/gates.go", "package auth\nfunc RequireTeam() {}\n", "auth.RequireTeam"),
        ("php", "app/RequireTeam.php", "<?php\nnamespace App;\nclass RequireTeam {}\n", "app.RequireTeam"),
    ],
)
def test_the_suggested_name_is_one_that_matches(notes, language, path, source, name):
    [note] = notes(f'web.guards = [{{ names = "{name}s" }}]', {path: source}, language)
    assert note.endswith(f"Did you mean `{name}`?")
    assert notes(f'web.guards = [{{ names = "{name}" }}]', {path: source}, language) == []


def test_many_are_counted(notes):
    found = notes(f"web.public = [{{ routes = {[f'/gone/{number}' for number in range(13)]} }}]")
    assert len(found) == 11
    assert re.search(r"\b3 more names\b", found[-1])


def test_without_own_packs_nothing_is_read(make_repo, monkeypatch):
    codebase = make_repo(SHOP, git=False).codebase()
    monkeypatch.setattr(type(codebase), "text", lambda *_: pytest.fail("A file was read."))
    monkeypatch.setattr(type(codebase), "facts", lambda *_: pytest.fail("A file was parsed."))
    assert unmatched_entries(codebase, list(SHOP)) == []

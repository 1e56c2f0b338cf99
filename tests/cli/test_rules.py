from hybridflow.agents.rules import RULES

FILES = {
    "app.py": "import flask\n",
    "requirements.txt": "flask\npeewee\n",
    ".hybridflow/libraries/ours.toml": 'language = "python"\n[[web.public]]\nroutes = "/health"\n',
    ".hybridflow.toml": '[[audit.overrides]]\npaths = ["legacy/"]\nrules = ["sql-*"]\nseverity = "low"\n',
}


def test_the_rules_and_the_packs_in_force_are_listed(make_repo, cli):
    repo = make_repo(FILES)
    listed = cli("rules", "--repo", repo, "--format", "json").json()
    assert [rule["id"] for rule in listed["rules"]] == list(RULES)
    assert [(pack["name"], pack["because"], "web" in pack["sections"]) for pack in listed["packs"]] == [
        (".hybridflow/libraries/ours.toml", "own", True),
        ("Python", "language", True),
        ("Flask", "manifest", True),
        ("Peewee", "manifest", False),
    ]
    assert all(word in cli("rules", "--repo", repo).out for word in ("sql-injection", "ours.toml", "Flask"))


def test_a_rule_is_explained_by_its_id(make_repo, cli):
    repo = make_repo(FILES)
    explained = " ".join(cli("rules", "sql-injection", "--repo", repo).out.split())
    assert all(text in explained for text in ("CWE-89", RULES["sql-injection"].title, "Low in legacy/."))
    wrong = cli("rules", "sql-injecton", "--repo", repo)
    assert (wrong.status, "Did you mean 'sql-injection'?" in wrong.err) == (2, True)

"""What Pattern's findings say, how they last through edits, and the conventions that it gives a brief."""

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.pattern.catalogue import TOPICS
from hybridflow.routing.workspace import Workspace

WORDS = "apple berry cherry date elder fig grape hazel ivy juniper kiwi lemon".split()


def many(path, text, count=10):
    """`@@` stands for each of some words, and `^^` for the same with a capital. One path gets all the texts."""
    files = {}
    for word in WORDS[:count]:
        name, content = (each.replace("@@", word).replace("^^", word.title()) for each in (path, text))
        files[name] = files.get(name, "") + content
    return files


def audit(repo, known=None):
    workspace = Workspace.open(repo.root)
    codebase, settings = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, settings, True)
    tally = Tally(codebase, scope, [scan("pattern", codebase, scope.paths, settings)])
    earlier = [] if known is None else [Earlier(Comparison(kind="baseline", against="then"), known)]
    return tally.audit(earlier), tally.to_remember()


FUNCTIONS = many("app/@@.py", "def load_@@():\n    row_count = 1\n")
GUARDED = many("app/views.py", "@app.get('/@@')\n@login_required\ndef @@(request):\n    return page()\n")
TESTS = many(
    "tests/test_@@.py",
    "from tests.base import AppTestCase\nclass ^^Test(AppTestCase):\n    def test_the_@@(self):\n        self.assertTrue(1)\n",
) | {"tests/base.py": "class AppTestCase(TestCase):\n    pass\n"}
A_TEST = "from tests.base import AppTestCase\nclass NoteTest(AppTestCase):\n    def test_one(self):\n        self.assertTrue(1)\n    def test_two(self):\n        self.assertTrue(1)\n"


def twice(path, text):
    """Twenty-four files, for the rules that no vocabulary vouches for."""
    return many(path, text, 12) | many(
        path.replace("@@", "old@@").replace("^^", "Old^^"), text.replace("@@", "old@@").replace("^^", "Old^^"), 12
    )


def added(files, more):
    return files | {path: files.get(path, "") + text for path, text in more.items()}


def test_every_topic_has_a_rule():
    assert len(set(TOPICS.values())) == 10


def test_a_finding_gives_the_counts_a_fix_and_a_line_to_copy(make_repo):
    (finding,) = audit(make_repo(FUNCTIONS | {"app/new.py": "def loadNote():\n    pass\n"}, git=False))[0].findings
    assert finding.message == "`loadNote` is camelCase, while 10 of 11 functions in the repository are snake_case."
    assert finding.fix == "Rename it to `load_note`. See `app/apple.py:1`."


def test_an_idiom_is_not_reported_on_a_line_that_another_rule_explains(make_repo):
    files = twice("app/@@.py", "def f(a):\n    logger.info(tr('@@'), a)\n")
    files |= twice("lib/@@.py", "def f(a):\n    logger.error('@@ %s', a)\n")
    repo = make_repo(files | {"lib/new.py": "def f(a):\n    logger.info('note')\n"}, git=False)
    assert [each.rule for each in audit(repo)[0].findings] == ["argument-form"]
    repo.write({"lib/new.py": "def f(a):\n    logger.info(f'note {a}')\n"})
    assert [each.rule for each in audit(repo)[0].findings] == ["log-format"]


def test_too_few_siblings_make_no_convention_and_languages_are_counted_apart(make_repo):
    files = many("app/@@.py", "def load_@@():\n    pass\n", 5) | {"app/new.py": "def loadNote():\n    pass\n"}
    files |= many("app/@@.php", "<?php\nfunction load_@@() {}\n") | {"app/new.js": "function loadNote() {}\n"}
    assert audit(make_repo(files, git=False))[0].findings == []


def test_a_folder_may_have_a_way_of_its_own(make_repo):
    files = many("app/@@.py", "def load_@@(): pass\ndef save_@@(): pass\n") | {"app/qt/a.py": "def onClick(): pass\n"}
    repo = make_repo(files, git=False)
    assert [each.path for each in audit(repo)[0].findings] == ["app/qt/a.py"]
    assert audit(repo.write({"app/qt/b.py": "def onClose(): pass\n"}))[0].findings == []


def test_a_dispatcher_is_judged_by_the_handlers_that_it_chooses_from(make_repo):
    dispatching = (
        "@app.route('/n')\ndef note(request):\n    if request.method == 'GET':\n        return show(request)\n    return drop(request)\n"
        "@login_required\ndef show(request):\n    return page()\ndef drop(request):\n    return page()\n"
    )
    result, _ = audit(make_repo(added(GUARDED, {"app/views.py": dispatching}), git=False))
    assert [(each.rule, each.symbol) for each in result.findings] == [("missing-guard", "drop")]


def test_a_finding_on_a_definition_outlasts_edits_and_is_fixed_by_the_guard(make_repo):
    def views(before="", guard="", body="page()"):
        return added(GUARDED, {"app/views.py": f"{before}@app.get('/n')\n{guard}def note(request):\n    {body}\n"})

    repo = make_repo(views(), git=False)
    first, known = audit(repo)
    edited, _ = audit(repo.write(views("app = App('x')\n", "@cached\n", "other()")), known)
    assert (edited.findings, [each.id for each in edited.remaining]) == ([], [first.findings[0].id])
    silenced, _ = audit(repo.write(views("# hybridflow: ignore[missing-guard] it is public\n")), known)
    assert (silenced.findings, silenced.remaining, silenced.fixed, silenced.silenced) == ([], [], [], 1)
    assert [each.rule for each in audit(repo.write(views(guard="@login_required\n")), known)[0].fixed] == [
        "missing-guard"
    ]


def test_departures_in_tests_are_compared_with_a_commit_silenced_and_excluded(make_repo):
    stray = A_TEST + "        assert a == 1\n"
    repo = make_repo(TESTS | {"tests/test_old.py": stray})
    workspace = Workspace.open(repo.root)
    known = findings_at(workspace.codebase.snapshot.commit, workspace.codebase, workspace.settings, ["pattern"], True)
    result, _ = audit(repo.write({"tests/test_old.py": "import os\n" + stray}), known)
    assert (result.findings, [each.path for each in result.remaining]) == ([], ["tests/test_old.py"])
    assert len(audit(repo.write({"tests/test_old.py": A_TEST}), known)[0].fixed) == 1
    assert (
        audit(repo.write({"tests/test_old.py": stray[:-1] + "  # hybridflow: ignore[test-style]\n"}))[0].silenced == 1
    )
    excluded, _ = audit(
        repo.write({"tests/test_old.py": stray, ".hybridflow.toml": '[audit]\nexclude = ["tests/"]'}), known
    )
    assert (excluded.findings, excluded.remaining, excluded.fixed) == ([], [], [])


def test_a_brief_says_how_the_tasks_files_are_named_placed_and_layered(make_repo):
    files = many(
        "app/Repos/^^Repo.php", "<?php\nclass ^^Repo extends Repo {\n  function ripen^^() { ^^::query(); }\n}\n"
    )
    files |= many(
        "app/Http/^^Page.php", "<?php\nuse App\\Repos\\^^Repo;\nclass ^^Page {\n  function show(Request $r) {}\n}\n"
    )
    conventions = make_repo(files).analyse("pattern", "Change `ripenFig`").conventions
    assert [
        (each.topic, each.choice, each.support, each.scope) for each in conventions if each.topic != "data access"
    ] == [
        ("layering", "queries with Eloquent stay in `**/*Repo.php`", 10, ""),
        ("layering", "`app/Repos/` is imported by `app/Http/`, and never imports back", 10, ""),
        ("layout", "a file's main class extends `Repo`, and such classes live nowhere else", 10, "**/*Repo.php"),
        ("naming", "classes end in `Repo`", 10, "app/Repos/"),
    ]
    assert conventions[0].examples[0].place == "app/Repos/FigRepo.php:3"

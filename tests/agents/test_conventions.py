"""What Pattern's findings say, how they last through edits, and the conventions that it gives a brief."""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

from hybridflow.agents.audit.baseline import read_baseline, write_baseline
from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.core.results import CONFIDENT
from hybridflow.agents.pattern.catalogue import RETIRED, TOPICS
from hybridflow.agents.pattern.precision import COUNTS, Counts
from hybridflow.config.settings import AuditSettings
from hybridflow.routing.workspace import Workspace

TOP = Path(__file__).parents[2]
WORDS = "apple berry cherry date elder fig grape hazel ivy juniper kiwi lemon".split()


def many(path, text, count=10):
    """`@@` stands for each of some words, and `^^` for the same with a capital. One path gets all the texts."""
    files = {}
    for word in WORDS[:count]:
        name, content = (each.replace("@@", word).replace("^^", word.title()) for each in (path, text))
        files[name] = files.get(name, "") + content
    return files


def audit(repo, known=None, *, low_confidence=True):
    workspace = Workspace.open(repo.root)
    codebase = workspace.codebase
    settings = workspace.settings.audit.model_copy(update={"low_confidence": low_confidence})
    scope = read_scope(codebase, settings, True)
    tally = Tally(codebase, scope, [scan("pattern", codebase, scope.paths, settings)])
    earlier = [] if known is None else [Earlier(Comparison(kind="baseline", against="then"), known)]
    return tally.audit(earlier), tally.to_remember(known or ())


FUNCTIONS = many("app/@@.py", "def load_@@():\n    row_count = 1\n")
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


def test_every_topic_has_a_rule():
    assert len(set(TOPICS.values())) == 9


def test_a_finding_gives_the_counts_a_fix_and_a_line_to_copy(make_repo):
    (finding,) = audit(make_repo(FUNCTIONS | {"app/new.py": "def loadNote():\n    pass\n"}, git=False))[0].findings
    assert finding.message == "`loadNote` is camelCase, while 10 of 11 functions in the repository are snake_case."
    assert finding.fix == "Rename it and its uses to `load_note`. See `app/apple.py:1`."


def test_an_idiom_is_not_reported_on_a_line_that_another_rule_explains(make_repo):
    files = twice("app/@@.py", "def f(a):\n    logger.info(Text.HELLO, a)\n")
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


def test_a_finding_on_a_definition_outlasts_edits_and_is_fixed_by_its_new_name(make_repo):
    repo = make_repo(FUNCTIONS | {"app/new.py": "def loadNote():\n    pass\n"}, git=False)
    first, known = audit(repo)
    edited, _ = audit(repo.write({"app/new.py": "import os\n@cached\ndef loadNote(code):\n    other()\n"}), known)
    assert (edited.findings, [each.id for each in edited.remaining]) == ([], [first.findings[0].id])
    silenced, _ = audit(repo.write({"app/new.py": "# hybridflow: ignore[name-case]\ndef loadNote(): pass\n"}), known)
    assert (silenced.findings, silenced.remaining, silenced.fixed, silenced.silenced) == ([], [], [], 1)
    renamed, _ = audit(repo.write({"app/new.py": "def load_note(): pass\n"}), known)
    assert [each.rule for each in renamed.fixed] == ["name-case"]


def test_a_rule_that_was_not_run_fixes_nothing_and_stays_in_the_baseline(make_repo):
    repo = make_repo(FUNCTIONS | {"app/new.py": "def loadNote():\n    pass\n"}, git=False)
    _, known = audit(repo)
    result, remembered = audit(repo, known, low_confidence=False)
    assert (result.findings, result.fixed, result.low_confidence, remembered) == ([], [], 0, known)


def test_a_finding_in_a_file_that_is_passed_over_is_not_fixed_and_a_setting_includes_the_file(make_repo):
    stray = {"app/libs/zip/new.py": "def loadNote():\n    pass\n"}
    repo = make_repo(FUNCTIONS | stray, git=False)
    _, known = audit(repo)
    result, _ = audit(repo.write({"app/libs/zip/LICENSE": "MIT"}), known)
    assert (len(known), result.findings, result.remaining, result.fixed) == (1, [], [], [])
    included, _ = audit(repo.write({".hybridflow.toml": '[audit]\ninclude = ["app/libs/"]'}), known)
    assert [each.path for each in included.remaining] == list(stray)


def test_a_retired_rule_may_be_named_anywhere_and_its_findings_are_never_fixed(make_repo, cli, tmp_path):
    names = [rule.id for rule in RETIRED]
    repo = make_repo(FUNCTIONS | {"app/new.py": "def loadNote():\n    pass\n"})
    (known,) = audit(repo)[1]
    baseline = tmp_path / "baseline.json"
    write_baseline(baseline, [known.model_copy(update={"rule": name, "fingerprint": name}) for name in names])
    repo.write(
        {
            "app/new.py": f"# hybridflow: ignore[{', '.join(names)}]\ndef load_note():\n    pass\n",
            ".hybridflow.toml": f'[[audit.overrides]]\nrules = {names}\nseverity = "off"\n',
        }
    )
    arguments = "--repo", repo, "--no-engine", "--only", "pattern", "--low-confidence", "--format", "json"
    result = cli("audit", *arguments, "--baseline", baseline, "--write-baseline", baseline).json()
    assert (result["complete"], result["findings"], result["fixed"], len(result["notes"])) == (True, [], [], 1)
    assert read_baseline(baseline) == []
    assert "Retired" in cli("rules", names[0], "--repo", repo).out


def test_the_confidences_and_the_docs_follow_from_the_labels():
    counts = defaultdict(Counter)
    for row in csv.DictReader((TOP / "benchmarks/conventions.csv").read_text().splitlines()):
        if row["reported"] == "yes":
            counts[row["rule"], row["form"]][row["label"]] += 1
    assert {name: Counts(own["fix"], own["trivial"], own["wrong"]) for name, own in counts.items()} == COUNTS
    page = (TOP / "docs/conventions.md").read_text()
    for (rule, _), own in COUNTS.items():
        assert re.search(rf"`{rule}`.*\| {' / '.join(map(str, own))} \| {own.confidence:.2f} \|", page), rule


def test_a_rule_that_is_often_wrong_or_seldom_seen_is_not_shown():
    assert Counts(70, 0, 30).confidence < CONFIDENT <= Counts(80, 0, 20).confidence
    assert max(Counts(1).confidence, Counts(0, 100).confidence) < CONFIDENT


def test_departures_in_tests_are_compared_with_a_commit_silenced_and_excluded(make_repo):
    stray = A_TEST + "        assert a == 1\n"
    repo = make_repo(TESTS | {"tests/test_old.py": stray})
    workspace = Workspace.open(repo.root)
    settings = workspace.settings.model_copy(update={"audit": AuditSettings(low_confidence=True)})
    known = findings_at(workspace.codebase.snapshot.commit, workspace.codebase, settings, ["pattern"], True)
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

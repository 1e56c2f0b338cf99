"""What an audit finds, and what it calls new and fixed. Prefect plays no part in that."""

import itertools
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.registry import AUDITORS
from hybridflow.routing.workspace import Workspace

LOOP = "def {}(ids):\n    for i in ids:\n        User.objects.get(id=i)\n"
LOGGING = "def work():\n" + "    logger.info('x')\n" * 20
BOUND = "def load(a):\n" + "    cursor.execute('SELECT a FROM t WHERE a = ?', [a])\n" * 20


def audit(repo, before=None, *, agents=AUDITORS, use_cache=True):
    workspace = Workspace.open(repo.root)
    codebase, chosen = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, chosen, use_cache)
    tally = Tally(codebase, scope, [scan(agent, codebase, scope.paths, chosen) for agent in agents])
    earlier = [Earlier(Comparison(kind="baseline", against="then"), before.known)] if before else []
    return SimpleNamespace(**dict(tally.audit(earlier)), known=tally.to_remember(before.known if before else ()))


def places(findings):
    return [f"{each.path}:{each.line}" for each in findings]


def test_the_gravest_come_first_then_what_a_request_runs_and_other_code_last(make_repo, injection):
    files = {
        "b/jobs.py": LOOP.format("job"),
        "c/views.py": "@app.get('/users')\n" + LOOP.format("users"),
        "d/scripts/find.py": injection(),
    }
    assert [each.path for each in audit(make_repo(files)).findings] == sorted(files, reverse=True)


def test_an_id_survives_moved_lines_a_renamed_file_and_a_formatter(make_repo, injection):
    repo = make_repo({"a.py": injection()})
    before = audit(repo)
    repo.git("mv", "a.py", "b.py")
    formatted = """
        import os

        def find(request):
            return cursor.execute(
                'SELECT * FROM users WHERE a = '  # by name
                + request.GET["a"],
            )
    """
    assert [each.id for each in audit(repo.write({"b.py": formatted})).findings] == [before.findings[0].id]
    after = audit(repo, before)
    assert (after.findings, after.fixed, places(after.remaining)) == ([], [], ["b.py:4"])


def test_a_second_copy_is_new_and_it_is_the_copy_that_is_named(make_repo, injection):
    repo = make_repo({"m.py": injection()})
    before = audit(repo)
    for files, new in (
        ({"a.py": injection()}, "a.py:2"),
        ({"a.py": "", "m.py": injection("other") + injection()}, "m.py:2"),
    ):
        after = audit(repo.write(files), before)
        assert (places(after.findings), len(after.remaining), after.fixed) == ([new], 1, [])
        assert after.findings[0].id != after.remaining[0].id
    assert places(audit(repo.write({"m.py": injection()}), after).fixed) == ["m.py:2"]


def test_two_faults_that_end_in_the_same_words_are_not_one(make_repo):
    def source(text, comment=""):
        return f"def run(request):\n    q = '{text} FROM t'{comment}\n    q += request.GET['a']\n    cur.execute(q)\n"

    repo = make_repo({"a.py": source("SELECT a")})
    before = audit(repo)
    after = audit(repo.write({"a.py": "", "b.py": source("DELETE")}), before)
    assert (places(after.findings), places(after.fixed)) == (["b.py:4"], ["a.py:4"])
    assert audit(repo.write({"b.py": source("DELETE", "  # nosec B608")})).silenced == 1


def test_wrapping_a_branch_or_a_callback_changes_nothing(make_repo):
    source = "function f(req) {|if (req.a)|db.query('SELECT a FROM ' + req.query.a, function (e, r) {|send(r);|});|}"
    repo = make_repo({"a.js": source.replace("|", " ")})
    before = audit(repo)
    after = audit(repo.write({"a.js": source.replace("|", "\n")}), before)
    assert (after.findings, after.fixed, len(after.remaining)) == ([], [], 1)


def test_a_fault_in_an_excluded_folder_excuses_no_other_and_is_not_fixed_by_moving_there(make_repo, injection):
    repo = make_repo({"legacy/a.py": injection(), "b.py": injection(table="b")})
    before = audit(repo)
    repo.git("mv", "b.py", "legacy/b.py")
    after = audit(repo.write({"new.py": injection(), ".hybridflow.toml": '[audit]\nexclude = ["legacy/"]'}), before)
    assert (places(after.findings), after.fixed) == (["new.py:2"], [])


def test_a_fault_that_moves_to_where_it_is_graver_is_new(make_repo, injection):
    lenient = '[[audit.overrides]]\npaths = ["old/"]\nseverity = "low"'
    repo = make_repo({"old/a.py": injection(), ".hybridflow.toml": lenient})
    before = audit(repo)
    repo.git("mv", "old/a.py", "a.py")
    assert audit(repo, before).summary == "1 new finding (1 critical) since then; 0 fixed, 0 remaining."


def test_embedded_data_does_not_make_a_file_minified_and_one_that_is_gets_named(make_repo, injection):
    data = f"LOGO = '{'QUJD' * 5000}'\n"
    script = "function f(req) { eval(req.body.code); }"
    result = audit(make_repo({"a.py": data + injection(), "b.js": data + script, "c.js": script * 500}))
    assert (places(result.findings), [each.path for each in result.files.skipped]) == (["a.py:3", "b.js:2"], ["c.js"])


def test_a_renamed_function_is_not_new_and_a_changed_statement_is(make_repo, injection):
    repo = make_repo({"a.py": injection()})
    before = audit(repo)
    assert audit(repo.write({"a.py": injection("look_up")}), before).findings == []
    changed = audit(repo.write({"a.py": injection(table="orders")}), before)
    assert changed.summary == "1 new finding (1 critical) since then; 1 fixed, 0 remaining."


@pytest.mark.parametrize(
    "hiding",
    [
        {".hybridflow.toml": '[audit]\nexclude = ["a.py"]'},
        {".hybridflow.toml": 'exclude = ["a.py"]'},
        {".hybridflow.toml": '[[audit.overrides]]\nseverity = "off"'},
        {"a.py": "def find(request:\n"},
        {"a.py": "x" * 2_000_001},
        {
            "a.py": "def find(request):\n    return cursor.execute('SELECT * FROM users WHERE a = ' + request.GET['a'])  # nosec"
        },
    ],
    ids=["excluded from audits", "excluded", "off", "does not parse", "too large", "silenced"],
)
def test_a_finding_that_is_only_out_of_sight_is_not_fixed(make_repo, injection, hiding):
    repo = make_repo({"a.py": injection()})
    before = audit(repo)
    hidden = audit(repo.write(hiding), before)
    assert (hidden.findings, hidden.remaining, hidden.fixed) == ([], [], [])


def test_what_could_not_be_judged_is_remembered_and_a_deleted_file_is_fixed(make_repo, injection):
    repo = make_repo({"a.py": injection(), "b.py": LOOP.format("load")})
    before = audit(repo)
    partial = audit(repo.write({"b.py": "def load(:"}), before, agents=["performance"])
    assert (partial.fixed, places(partial.known)) == ([], ["a.py:2", "b.py:3"])
    (repo.root / "a.py").unlink()
    after = audit(repo.write({"b.py": LOOP.format("load")}), partial)
    assert (after.findings, places(after.fixed), places(after.remaining)) == ([], ["a.py:2"], ["b.py:3"])


# `@` stands for each place in which the comment silences the finding, and `~` for each in which it does not.
SILENCING = {
    "a.py": ("#", "def f(request):  ~\n    q = request.GET['q']  ~\n    @\n    rows = cursor.execute(  @\n        @\n        'SELECT a FROM t WHERE b = '  @\n        + q\n    ).fetchall()  @\n    return rows  ~\n"),
    "b.py": ("#", "def f(request):\n    if cursor.execute(  @\n        'SELECT a FROM ' + request.GET['q']\n    ):  @\n        ~\n        done()  ~\n"),
    "a.js": ("//", "app.get('/', async (req, res) => {  ~\n  @\n  const rows = await db  @\n    .query(`SELECT a\n      FROM ${req.query.t}`);  @\n  res.send(rows);  ~\n});\n"),
    "a.go": ("//", 'package a\nfunc f(r *http.Request) {  ~\n\t@\n\tdb.Query(  @\n\t\t"SELECT a FROM "+r.FormValue("t"),  @\n\t)  @\n\tdone()  ~\n}\n'),
    "a.php": ("//", "<?php\nfunction f() {  ~\n  @\n  DB::select(  @\n    'SELECT a FROM ' . $_GET['t']\n  );  @\n  done();  ~\n}\n"),
    "A.java": ("//", 'class A {\n  void f() {  ~\n    @\n    stmt.executeQuery(  @\n      "SELECT a FROM " + request.getParameter("t"));  @\n    done();  ~\n  }\n}\n'),
}  # fmt: skip


@pytest.mark.parametrize("name", SILENCING)
def test_a_comment_on_any_line_of_the_statement_or_above_it_silences_it(make_repo, name):
    mark, source = SILENCING[name]
    slots = [at for at, character in enumerate(source) if character in "@~"]
    comment = f"{mark} hybridflow: ignore[sql-injection] it is checked upstream"
    files = {
        f"v{at}/{name}": "".join(comment if i == at else "" if i in slots else c for i, c in enumerate(source))
        for at in slots
    }
    result = audit(make_repo(files, git=False))
    assert {each.path for each in result.findings} == {f"v{at}/{name}" for at in slots if source[at] == "~"}
    assert result.silenced == source.count("@")


@pytest.mark.parametrize(
    ("tail", "silenced"),
    [
        ("# nosec", True),
        ("# noqa  #nosec B608 - the table_name is ours", True),
        ("# nosec: hardcoded_sql_expressions", True),
        ("# nosec the table_name is ours", True),
        ("# nosec B101", False),
        ("# nosec yaml_load", False),
        ("# hybridflow: ignore[query-in-loop, sql-injection] both", True),
        ("# hybridflow: ignore[query-in-loop] the other", False),
        ("+ '# nosec # hybridflow: ignore[sql-injection]'", False),
        ("# nanosec", False),
    ],
)
def test_only_a_real_comment_about_that_fault_silences_it(make_repo, injection, tail, silenced):
    result = audit(make_repo({"a.py": f"{injection().rstrip()}  {tail}\n"}, git=False))
    assert (len(result.findings), result.silenced) == (not silenced, silenced)


def test_nosec_leaves_waste_alone_and_a_comment_that_misses_is_pointed_out(make_repo):
    source = LOOP.format("load").rstrip()
    result = audit(make_repo({"a.py": f"{source}  # nosec\n", "b.py": f"{source}  # hybridflow: ignore\n"}))
    assert places(result.findings) == ["a.py:3", "b.py:3"]
    assert result.notes == [
        "The comment at `b.py:3` does not silence the finding there. Write `hybridflow: ignore[query-in-loop]`."
    ]


def test_tests_vendored_and_generated_code_are_left_out_unless_included(make_repo, injection):
    names = ("app.py", "tests/test_a.py", "vendor/lib.py", "migrations/0001.py", "api_pb2.py")
    files = dict.fromkeys(names, injection()) | {
        "client.py": "# Code generated by x. DO NOT EDIT.\n" + injection(),
        "a.rb": "1",
        "static/viewer.js": "/*! Viewer 2.1.0 */\ndocument.write(location.hash);\n",
    }
    repo = make_repo(files)
    result = audit(repo)
    assert places(result.findings) == ["app.py:2"]
    assert result.files.left_out == {
        "generated or vendored": 4,
        "tests": 1,
        "migrations": 1,
        "in a language that is not parsed": 1,
    }
    repo.write({".hybridflow.toml": '[audit]\ninclude = ["vendor/", "client.py"]\nexclude = ["app.py"]'})
    assert places(audit(repo).findings) == ["client.py:3", "vendor/lib.py:2"]


def test_the_last_override_that_fits_sets_the_severity(make_repo, injection):
    overrides = """
        [[audit.overrides]]
        paths = ["legacy/"]
        severity = "low"
        [[audit.overrides]]
        rules = ["query-in-loop"]
        severity = "high"
    """
    files = {"legacy/a.py": injection() + LOOP.format("load"), "b.py": injection(), ".hybridflow.toml": overrides}
    found = [(each.path, each.severity) for each in audit(make_repo(files)).findings]
    assert found == [("b.py", "critical"), ("legacy/a.py", "high"), ("legacy/a.py", "low")]


def test_pattern_reports_a_departure_only_from_a_strong_convention(make_repo):
    stray = "print('starting')\ndef pay():\n    try: send()\n    except OSError: print('unpaid')\n"
    repo = make_repo({"app/work.py": LOGGING, "app/pay.py": stray.partition("\n")[2], "app/scripts/seed.py": stray})
    before = audit(repo)
    assert [(finding.rule, finding.path, finding.line) for finding in before.findings] == [
        ("print-for-logging", "app/pay.py", 3)
    ]
    assert "20 of 21 places in `app/` use `logger`" in before.findings[0].message
    weakened = audit(repo.write({"app/more.py": stray * 2, "app/other.py": stray * 2}), before)
    assert (weakened.findings, weakened.remaining, weakened.fixed) == ([], [], [])


def test_two_agents_reports_of_one_fault_merge_and_each_alone_knows_it(make_repo, injection):
    repo = make_repo({"db.py": BOUND, "views.py": injection(), ".hybridflow.toml": "[audit]\nlow_confidence = true"})
    before = audit(repo)
    assert [(each.rule, each.sources) for each in before.findings] == [("sql-injection", ["security", "pattern"])]
    alone = audit(repo, before, agents=["pattern"])
    assert (alone.findings, [each.rule for each in alone.remaining]) == ([], ["sql-built-from-strings"])
    assert [each.rule for each in audit(repo.write({"views.py": ""}), before).fixed] == ["sql-injection"]


def test_only_new_content_is_parsed(make_repo, injection):
    repo = make_repo({"a.py": injection(), "b.py": "x = 1", "c.py": "x = 2"})
    assert audit(repo).files.reused == 0
    repo.write({"b.py": "x = 3"}).git("mv", "a.py", "d.py")
    assert [(each.files.analysed, each.files.reused) for each in (audit(repo), audit(repo, use_cache=False))] == [
        (3, 2),
        (3, 0),
    ]


NAMES = ("a.py", "pkg/b.py", "pkg/c.py", "tests/d.py", "e.js")
# Among them: findings that depend on another file, and texts of one length that differ in what they hold.
CONTENTS = (
    LOOP.format("load"),
    LOOP.format("load").replace("objects", "objectz"),
    LOGGING,
    BOUND,
    "def pay():\n    print('paid')\n",
    "def f(request):\n    cursor.execute('SELECT a FROM ' + request.GET['t'])\n",
    "def f(request):\n    cursor.execute('SELECT a FROM ' + request.GET['t'])  # nosec\n",
    "class Order:\n    def open_lines(self):\n        return Line.objects.filter(order=self)\n",
    "class Order:\n    def open_lines(self):\n        return self.lines\n",
    "def show(orders):\n    for order in orders:\n        order.open_lines()\n",
    "def broken(:\n",
)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["write", "append"]), st.sampled_from(NAMES), st.sampled_from(CONTENTS)),
    st.tuples(st.sampled_from(["rename", "delete"]), st.sampled_from(NAMES), st.sampled_from(NAMES)),
    st.tuples(st.just("switch"), st.sampled_from(["main", "other"]), st.none()),
)
NUMBERS = itertools.count()


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=3, max_size=8))
def test_an_incremental_audit_equals_a_cold_one(make_repo, monkeypatch, steps):
    # Lets the snapshot trust the stamps of files that were written a moment ago, as it does those of older ones.
    monkeypatch.setattr("hybridflow.cache.snapshot._SETTLE_NANOSECONDS", 20_000_000)
    repo = make_repo(
        {"a.py": CONTENTS[9], "pkg/b.py": CONTENTS[7], "pkg/c.py": CONTENTS[4] + CONTENTS[5]}, f"r{next(NUMBERS)}"
    )
    repo.git("branch", "other")
    first = audit(repo)
    assert len(first.findings) == 2
    for action, name, detail in steps:
        path = repo.root / name
        if action == "switch":
            repo.commit().git("checkout", "-q", name)
        elif action in ("write", "append"):
            repo.write({name: (path.read_text() if action == "append" and path.exists() else "") + detail})
        elif path.exists():
            content = path.read_bytes()
            path.unlink()
            repo.write({detail: content} if action == "rename" else {})
        warm = audit(repo, first)
        with monkeypatch.context() as patch:
            patch.setenv("HYBRIDFLOW_HOME", str(repo.root.with_name(f"cold{next(NUMBERS)}")))
            cold = audit(repo, first)
        assert cold.files.reused == 0
        for field in ("findings", "remaining", "fixed", "silenced", "known", "summary"):
            assert getattr(warm, field) == getattr(cold, field)
        assert warm.files.model_dump(exclude={"reused"}) == cold.files.model_dump(exclude={"reused"})

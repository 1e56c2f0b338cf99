import pytest

from hybridflow.agents.performance import scan
from hybridflow.codebase.references import References

# Each line is waste, and the nearest code that is none.
PAIRS = [
    ("py", "for o in orders:\n    c = Customer.objects.get(id=o.cid)", "for c in Customer.objects.filter(id__in=ids):\n    print(c)"),
    ("py", "x = [o.line_set.count() for o in orders]", "x = [Order.objects.filter(s=s) for s in ('new', 'paid')]"),
    ("py", "for o in orders:\n    if o.due:\n        session.get(User, o.uid)", "for o in orders:\n    if o.due:\n        session.get(User, o.uid)\n        break"),
    ("py", "for i in ids:\n    cur.execute('SELECT a FROM t WHERE i = ?', [i])", "for batch in batches:\n    cur.execute('SELECT a FROM t WHERE i IN ?', [batch])"),
    ("js", "await Promise.all(ids.map(id => prisma.user.findUnique({ id })));", "ids.map(id => cache.get(id));"),
    ("js", "for (let i = 0; i < ids.length; i++) { await db.query('SELECT a FROM t'); }", "while (!done) { await db.query('SELECT a FROM t'); }"),
    ("go", 'package a\nfunc f() { for rows.Next() { db.QueryRow("SELECT a FROM t") } }', 'package a\nfunc f() { for rows.Next() { log.Print("SELECT a FROM t") } }'),
    ("php", "<?php foreach ($ids as $id) { User::find($id); }", "<?php foreach ($rows as $row) { Arr::where($row, $f); }"),
    ("php", "<?php foreach ($all as $o) { $o->lines()->count(); }", "<?php foreach ($all as $o) { Line::factory()->count(3); }"),
    ("go", 'package a\nfunc f() { for range ids { db.QueryRow("SELECT a FROM t") } }', 'package a\nfunc f() { for range time.Tick(d) { db.QueryRow("SELECT a FROM t") } }'),
    ("py", "for k in keys:\n    db.session.get(User, k)", "for k in keys:\n    request.session.get(k)"),
    ("py", "for t in kinds:\n    for i in ids:\n        A.objects.get(id=i)", "for t in kinds:\n    for chunk in parts:\n        A.objects.filter(id__in=chunk)"),
]  # fmt: skip


def findings(repo, path):
    codebase = repo.codebase()
    return list(scan(codebase, References(codebase), path))


@pytest.mark.parametrize(("suffix", "waste", "near_miss"), PAIRS)
def test_a_query_in_a_loop_fires_and_its_near_miss_does_not(make_repo, suffix, waste, near_miss):
    repo = make_repo({f"bad.{suffix}": waste, f"good.{suffix}": near_miss}, git=False)
    assert [(each.rule, each.severity) for each in findings(repo, f"bad.{suffix}")] == [("query-in-loop", "medium")]
    assert findings(repo, f"good.{suffix}") == []


def test_a_write_for_each_item_is_a_lesser_finding(make_repo):
    repo = make_repo(
        {
            "a.py": "for r in rows:\n    db.execute('INSERT INTO t VALUES (?)', r)",
            "c.php": "<?php foreach ($ids as $id) { Page::query()->where('id', $id)\n->update([]); }",
            "b.py": "db.executemany('INSERT INTO t VALUES (?)', rows)",
        }
    )
    assert [(each.rule, each.severity) for each in findings(repo, "a.py")] == [("write-in-loop", "low")]
    assert [each.rule for each in findings(repo, "c.php")] == ["write-in-loop"]
    assert findings(repo, "b.py") == []


def test_a_query_behind_a_method_in_another_file_is_traced(make_repo):
    model = "class Order:\n    def open_lines(self):\n        return Line.objects.filter(order=self)\n"
    repo = make_repo({"models.py": model, "views.py": "for order in orders:\n    order.open_lines()\n"})
    (finding,) = findings(repo, "views.py")
    assert [step.place for step in finding.trace] == ["views.py:1", "views.py:2", "models.py:2", "models.py:3"]
    assert "prefetch_related" in finding.fix


@pytest.mark.parametrize(("adding", "count"), [("self.lines.add(line)", 0), ("totals.add(line)", 1)])
def test_a_method_that_also_links_rows_has_to_run_for_each_item(make_repo, adding, count):
    model = f"class Order:\n    def take_lines(self):\n        line = Line.objects.get(order=self)\n        {adding}\n"
    repo = make_repo({"models.py": model, "views.py": "for order in orders:\n    order.take_lines()\n"})
    assert len(findings(repo, "views.py")) == count


def test_waste_elsewhere_in_a_touched_file_is_not_the_tasks_business(shop):
    assert shop.analyse("performance", "Paginate the customers").findings == []
    assert [each.line for each in shop.analyse("performance", "Paginate the orders").findings] == [34]

import pytest

# Each line is waste, and the nearest code that is none.
PAIRS = [
    ("py", "for o in orders:\n    c = Customer.objects.get(id=o.cid)", "for c in Customer.objects.filter(id__in=ids):\n    print(c)"),
    ("py", "x = [o.line_set.count() for o in orders]", "x = [Order.objects.filter(s=s) for s in ('new', 'paid')]"),
    ("py", "for o in orders:\n    if o.due:\n        session.get(User, o.uid)", "for o in orders:\n    if o.due:\n        session.get(User, o.uid)\n        break"),
    ("py", "for i in ids:\n    cur.execute('SELECT a FROM t WHERE i = ?', [i])", "for batch in batches:\n    cur.execute('SELECT a FROM t WHERE i IN ?', [batch])"),
    ("js", "await Promise.all(ids.map(id => prisma.user.findFirst({ id })));", "ids.map(id => cache.get(id));"),
    ("js", "for (let i = 0; i < ids.length; i++) { await db.query('SELECT a FROM t', [ids[i]]); }", "while (!done) { await db.query('SELECT a FROM t'); }"),
    ("go", 'package a\nfunc f() { for rows.Next() { rows.Scan(&id); db.QueryRow("SELECT a FROM t", id) } }', 'package a\nfunc f() { for rows.Next() { log.Print("SELECT a FROM t") } }'),
    ("php", "<?php foreach ($ids as $id) { User::find($id); }", "<?php foreach ($rows as $row) { Arr::where($row, $f); }"),
    ("php", "<?php foreach ($all as $o) { $o->lines()->count(); }", "<?php foreach ($all as $o) { Line::factory()->count(3); }"),
    ("go", 'package a\nfunc f() { for _, id := range ids { db.QueryRow("SELECT a FROM t", id) } }', 'package a\nfunc f() { for range time.Tick(d) { db.QueryRow("SELECT a FROM t") } }'),
    ("py", "for k in keys:\n    db.session.get(User, k)", "for k in keys:\n    request.session.get(k)"),
    ("py", "for t in kinds:\n    for i in ids:\n        A.objects.get(id=i)", "for t in kinds:\n    for chunk in parts:\n        A.objects.filter(id__in=chunk)"),
    ("py", "for k in keys:\n    A.objects.get(id=k)", "def f(keys, seen):\n    for k in keys:\n        if k not in seen:\n            seen[k] = A.objects.get(id=k)"),
    ("py", "def f(ids):\n    for i in ids:\n        A.objects.get(id=i)", "def f():\n    ids = [1, 2]\n    for i in ids:\n        A.objects.get(id=i)"),
    ("py", "for tag in tags:\n    A.objects.get(n=tag)", "for tag in tags:\n    A.objects.get(n=tag)\n    send_mail(tag)"),
    ("py", "for code in codes:\n    A.objects.get(n=code)", "for code in settings.languages:\n    A.objects.get(n=code)"),
    ("py", "def f(q, tags):\n    for t in tags:\n        print(B.objects.filter(n=t))", "def f(q, tags):\n    for t in tags:\n        q = q.filter(id__in=B.objects.filter(n=t))"),
    ("js", "for (const id of ids) await prisma.user.findUnique({ id });", "await Promise.all(ids.map(id => prisma.user.findUnique({ id })));"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "waste", "near_miss"), PAIRS)
def test_a_query_in_a_loop_fires_and_its_near_miss_does_not(found, suffix, waste, near_miss):
    findings = found({f"bad.{suffix}": waste, f"good.{suffix}": near_miss})
    assert [(each.path, each.rule, each.severity) for each in findings] == [
        (f"bad.{suffix}", "query-in-loop", "medium")
    ]


def test_a_query_that_does_not_depend_on_the_item_is_a_repeated_one(found):
    loop = "for order in orders:\n    rate = Rate.objects.filter(\n        day={}).first()\n"
    findings = found({"a.py": loop.format("today"), "b.py": loop.format("order.day")})
    assert [each.rule for each in findings] == ["repeated-query", "query-in-loop"]


def test_a_write_for_each_item_is_a_lesser_finding(found):
    findings = found(
        {
            "a.py": "for r in rows:\n    db.execute('INSERT INTO t VALUES (?)', r)",
            "b.py": "db.executemany('INSERT INTO t VALUES (?)', rows)",
            "c.php": "<?php foreach ($orderIds as $id) { Page::query()->where('id', $id)\n->update([]); }",
        }
    )
    assert [(each.path, each.rule, each.severity) for each in findings] == [
        ("a.py", "write-in-loop", "low"),
        ("c.php", "write-in-loop", "low"),
    ]


def test_a_query_behind_a_method_in_another_file_is_traced(found):
    model = "class Order:\n    def open_lines(self):\n        return Line.objects.filter(order=self)\n"
    (finding,) = found({"models.py": model, "views.py": "for order in orders:\n    order.open_lines()\n"})
    assert [step.place for step in finding.trace] == ["views.py:1", "views.py:2", "models.py:2", "models.py:3"]
    assert "prefetch_related" in finding.fix


def test_a_query_is_found_several_calls_below_a_cursor(found):
    store = 'package s\nfunc (s *Store) TagsOf(id int) { s.loadTags(id) }\nfunc (s *Store) loadTags(id int) { s.db.Query("SELECT a FROM t", id) }'
    loop = "package s\nfunc (b *Builder) All() { for rows.Next() {\nrows.Scan(&entry.ID)\nb.store.TagsOf(entry.ID) } }"
    (finding,) = found({"s/store.go": store, "s/all.go": loop})
    assert (finding.rule, finding.evidence.place, finding.trace[-1].place) == (
        "query-in-loop",
        "s/all.go:4",
        "s/store.go:3",
    )
    assert "IN (...)" in finding.fix


def test_a_maps_method_is_not_taken_for_a_class_of_a_like_name(found):
    view = "class OrderOptions:\n    def get(self, key):\n        return Order.objects.get(id=key)\n"
    assert found({"a.py": view + "for order in orders:\n    order.options.get('a')\n"}) == []


@pytest.mark.parametrize(("adding", "count"), [("self.lines.add(line)", 0), ("totals.add(line)", 1)])
def test_a_method_that_also_links_rows_has_to_run_for_each_item(found, adding, count):
    model = f"class Order:\n    def take_lines(self):\n        line = Line.objects.get(order=self)\n        {adding}\n"
    assert len(found({"models.py": model, "views.py": "for order in orders:\n    order.take_lines()\n"})) == count


@pytest.mark.parametrize(
    ("query", "call"),
    [("user.findFirst", "include: { author: true }"), ("tag.count", "include: { _count: { select: { tags: true } } }")],
)
def test_the_fix_for_prisma_names_the_relation_of_its_schema(found, query, call):
    schema = "model Post {\n  id Int @id\n  author User @relation(fields: [a])\n  tags Tag[]\n}\nmodel User {\n}\nmodel Tag {\n}\n"
    loop = f"async function f() {{\nconst all = await prisma.post.findMany();\nfor (const p of all) await prisma.{query}({{ where: p.id }}); }}"
    (finding,) = found({"prisma/schema.prisma": schema, "a.ts": loop})
    assert f"`{call}`" in finding.fix
    assert [step.line for step in finding.trace] == [2, 3]


def test_code_that_a_request_runs_comes_before_other_code_and_scripts(found):
    loop = "def load_{}(ids):\n    for i in ids:\n        A.objects.get(id=i)\n"
    view = "from work import load_shown\n@app.get('/a')\ndef index():\n    return load_shown([])\n"
    files = {
        "app.py": view,
        "work.py": loop.format("shown") + loop.format("later"),
        "scripts/a.py": loop.format("once"),
    }
    findings = {each.evidence.place: each for each in found(files)}
    severities = {place: each.severity for place, each in findings.items()}
    assert severities == {"work.py:3": "medium", "work.py:6": "low", "scripts/a.py:3": "info"}
    assert "`index`" in findings["work.py:3"].message


def test_waste_elsewhere_in_a_touched_file_is_not_the_tasks_business(shop):
    assert shop.analyse("performance", "Paginate the customers").findings == []
    assert [each.line for each in shop.analyse("performance", "Paginate the orders").findings] == [34]

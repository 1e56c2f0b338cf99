import pytest


def test_a_query_behind_a_method_in_another_file_is_traced(found):
    model = "class Order:\n    def open_lines(self):\n        return Line.objects.filter(order=self)\n"
    (finding,) = found({"models.py": model, "views.py": "for order in orders:\n    order.open_lines()\n"})
    assert [step.place for step in finding.trace] == ["views.py:1", "views.py:2", "models.py:2", "models.py:3"]
    assert "prefetch_related" in finding.fix


def test_a_query_is_found_several_calls_below_a_cursor(found):
    store = 'package s\nfunc (s *Store) TagsOf(id int) { s.loadTags(id) }\nfunc (s *Store) loadTags(id int) { s.db.Query("SELECT a FROM t", id) }'
    loop = "package s\nfunc (b *Builder) All() { for rows.Next() {\nrows.Scan(&entry.ID)\nb.store.TagsOf(entry.ID) } }"
    types = "package s\ntype Store struct { db *sql.DB }\ntype Builder struct { store *Store }"
    (finding,) = found({"s/store.go": store, "s/all.go": loop, "s/types.go": types})
    assert (finding.rule, finding.evidence.place, finding.trace[-1].place) == (
        "query-in-loop",
        "s/all.go:4",
        "s/store.go:3",
    )
    assert "IN (...)" in finding.fix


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
    findings = {finding.evidence.place: finding for finding in found(files, doubtful=True)}
    severities = {place: each.severity for place, each in findings.items()}
    assert severities == {"work.py:3": "medium", "work.py:6": "low", "scripts/a.py:3": "info"}
    assert len(found(files)) == 2
    assert "`index`" in findings["work.py:3"].message


def test_waste_elsewhere_in_a_touched_file_is_not_the_tasks_business(shop):
    assert shop.analyse("performance", "Paginate the customers").findings == []
    assert [each.line for each in shop.analyse("performance", "Paginate the orders").findings] == [34]


def test_one_loop_in_several_drivers_has_one_cause(found):
    loop = 'package db\nfunc {}(ids []int) {{\nfor _, id := range ids {{\ndb.QueryRow("SELECT a FROM t WHERE id = {}", id) }} }}'
    files = {"mysql/note.go": ("Notes", "?"), "postgres/note.go": ("Notes", "$1"), "mysql/tag.go": ("Tags", "?")}
    causes = {
        finding.path: finding.cause for finding in found({path: loop.format(*own) for path, own in files.items()})
    }
    assert causes["mysql/note.go"] == causes["postgres/note.go"] != causes["mysql/tag.go"]


def test_all_loops_over_one_presenter_have_one_cause(found):
    presenter = "def present(order):\n    return User.objects.get(id=order.user_id)\n"
    loop = "def {}(orders):\n    return [present(order) for order in orders]\n"
    first, second = found({"a.py": presenter + loop.format("paid") + loop.format("late")})
    assert first.cause == second.cause

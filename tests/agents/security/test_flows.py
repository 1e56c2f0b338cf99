from textwrap import dedent

from hybridflow.agents.security import cross_file, examine


def places(finding):
    return [each.place for each in finding.trace]


def test_url_parameters_are_input_unless_they_are_numbers(found):
    source = """
        @app.get("/a/<name>/<int:page>")
        def show(name, page, user=Depends(current_user)):
            db.execute(f"SELECT * FROM t LIMIT {page} OFFSET {user}")
            clause = "name = " + name
            db.execute("SELECT * FROM t WHERE " + clause)
    """
    (finding,) = found({"a.py": source})
    assert (finding.severity, finding.cwe, finding.owasp, finding.line) == ("high", 89, "A05:2025 Injection", 5)
    assert [step.line for step in finding.trace] == [2, 4, 5]


PYTHON = {
    "app/__init__.py": "",
    "app/views.py": """
        from .store import Orders
        from . import web

        def search(request):
            Orders().matching(web.field(request, "q"), 10)
            Orders().matching("fixed", web.field(request, "n"))
    """,
    "app/web.py": "def field(source, name):\n    return source.GET[name].strip()\n",
    "app/store.py": """
        class Base:
            def rows(self, text, values=()):
                return self.connection.execute(text, values)

        class Orders(Base):
            def matching(self, words, limit):
                return self.rows(f"SELECT * FROM orders WHERE note LIKE '{words}' LIMIT ?", [limit])
    """,
}


def test_data_is_followed_through_other_files_and_reported_where_it_is_spliced(found):
    (finding,) = found(PYTHON)
    assert (finding.rule, finding.evidence.place) == ("sql-injection", "app/store.py:7")
    assert places(finding) == ["app/web.py:2", "app/views.py:5", "app/store.py:7", "app/store.py:3"]


def test_a_result_is_reused_until_a_file_that_it_read_changes(make_repo, monkeypatch):
    repo, traced = make_repo(PYTHON | {"app/other.py": "A = 1"}), []
    real = cross_file.trace
    monkeypatch.setattr(cross_file, "trace", lambda *given, **how: traced.append(given[0]) or real(*given, **how))

    def rules_after(files):
        traced.clear()
        codebase = repo.write(files).codebase()
        return [each.rule for each in examine(codebase, codebase.paths("source")).findings]

    assert rules_after({}) == ["sql-injection"] and "app/views.py" in traced
    assert rules_after({"app/other.py": "A = 2"}) == ["sql-injection"] and not traced
    assert rules_after({"app/web.py": "def field(source, name):\n    return int(source.GET[name])\n"}) == [
        "sql-quoted-value"
    ]


def test_a_call_that_is_not_understood_lowers_the_confidence(examined):
    source = "import library, os\ndef v(request):\n    os.system(library.tidy(request.GET['c']))"
    assert [(each.rule, each.confidence) for each in examined({"a.py": source}).findings] == [
        ("command-injection", 0.3)
    ]


def test_the_fix_shows_how_the_repository_does_it(found):
    sound = "def one(key):\n    return cur.execute('SELECT 1 FROM t WHERE a = %s', [key])"
    (finding,) = found(
        {"a.py": "def v(request):\n    cur.execute('SELECT 1 FROM t WHERE ' + request.GET['a'])", "b.py": sound}
    )
    assert finding.fix.endswith("`b.py:2` binds values with `%s`.")


def test_recursion_ends_and_is_followed(examined):
    source = """
        import os
        def one(a, b, n):
            os.system(b)
            return other(b, a, n + 1) + other(a + "x", b, n + 2)
        def other(a, b, n):
            return one(a, b, n * 2)
        def v(request):
            one(request.GET["c"], "ls", 0)
    """
    result = examined({"a.py": source})
    assert ([each.line for each in result.findings], result.gave_up) == ([3], [])


def test_calls_that_branch_again_and_again_are_summarised_once(examined):
    chain = "".join(f"def f{n}(x):\n" + f"    f{n + 1}(x)\n" * 10 for n in range(10))
    result = examined({"a.py": f"{chain}def f10(x):\n    eval(x)\ndef v(request):\n    f0(request.GET['c'])"})
    assert (len(result.findings), result.gave_up) == (1, [])


def test_the_report_says_where_calls_went_too_deep(examined):
    chain = "".join(f"def f{n}(x):\n    f{n + 1}(x)\n" for n in range(30))
    result = examined({"a.py": f"def v(request):\n    f0(request.GET['c'])\n{chain}def f30(x):\n    eval(x)"})
    (gap,) = result.gave_up
    assert (gap.evidence[0].quote, result.findings) == ("f0(request.GET['c'])", [])
    assert gap.text == "Data is not followed to its end from `a.py:2`: calls nest more than 12 deep."


def test_deep_nesting_is_reported_and_spares_the_rest(make_repo):
    def nested(name, depth, inside):
        return f"function {name}(req) {{\n" + "for (const x of y) {\n" * depth + inside + "}" * (depth + 1) + "\n"

    calls = "".join(nested(f"f{n}", 60, f"f{n + 1}(req);") for n in range(10)) + nested("g", 40, "eval(req.query.a);")
    codebase = make_repo({"blocks.js": nested("a", 400, ""), "calls.js": calls}).codebase()
    paths = codebase.paths("source")
    result = examine(codebase, paths)
    assert [each.path for each in result.findings] == ["calls.js"]
    assert result.gave_up[0].text == "Data is not followed to its end from `calls.js:1`: the code nests too deeply."
    assert [(each.path, each.reason) for each in codebase.skipped(paths)] == [("blocks.js", "parses only in part")]


def test_a_file_of_20000_lines_is_read_to_its_end(examined):
    filler = "".join(
        f"def f{n}(request):\n    a = request.GET['a']\n    if a:\n        return f{n + 1}\n" for n in range(5000)
    )
    result = examined({"a.py": filler + "def v(request):\n    eval(request.GET['a'])"})
    assert ([each.line for each in result.findings], result.gave_up) == ([20_002], [])


def test_a_function_of_20000_lines_is_read_in_part_and_says_so(examined):
    filler = "".join(f"    if a == {n}:\n        v{n} = a\n" for n in range(10_000))
    result = examined(
        {
            "a.py": f"def v(request):\n    a = request.GET['a']\n    eval(a)\n{filler}def w(request):\n    eval(request.body)"
        }
    )
    assert [each.line for each in result.findings] == [3, 20_005]
    assert [each.text.rpartition(": ")[2] for each in result.gave_up] == ["there are too many ways through the code."]


def test_only_the_code_that_the_task_touches_is_reported(shop):
    shop.write({"ops/backup.py": "def backup(request):\n    os.system(request.GET['disk'])\n"})
    assert {f.path for f in shop.analyse("security", "Paginate the customer search").findings} == {"shop/api.py"}
    everything = shop.analyse("security", "Run a security audit of the whole codebase").findings
    assert {finding.path for finding in everything} == {"shop/api.py", "ops/backup.py"}


def test_the_result_of_a_call_that_went_too_deep_is_in_doubt(examined):
    chain = "".join(f"def f{n}(x):\n    return f{n + 1}(x)\n" for n in range(30))
    result = examined(
        {"a.py": f"def v(request):\n    eval(f0(request.GET['c']))\n{chain}def f30(x):\n    return int(x)"}
    )
    assert ([finding.confidence for finding in result.findings], len(result.gave_up)) == ([0.3], 1)


def test_the_sinks_of_one_input_have_one_cause(found):
    source = """
        def move(request):
            name = request.GET["name"]
            os.remove(name + ".old")
            open(name)
            open(request.GET["other"])

        def show(request):
            open(request.GET["name"])
    """
    removed, opened, other, elsewhere = (finding.cause for finding in found({"a.py": "import os\n" + dedent(source)}))
    assert removed == opened
    assert len({opened, other, elsewhere, ""}) == 4

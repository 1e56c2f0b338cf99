import pytest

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
    assert (finding.severity, finding.cwe, finding.owasp, finding.line) == ("critical", 89, "A05:2025 Injection", 5)
    assert [step.line for step in finding.trace] == [2, 4, 5]


def test_a_views_parameter_is_input_when_its_route_says_so(found):
    view = "def {}(request, key):\n    cur.execute('SELECT 1 FROM t WHERE a = ' + key)\n"
    urls = "from . import views\nurlpatterns = [path('a/<key>', views.text), path('b/<int:key>', views.number)]"
    files = {"app/views.py": "".join(map(view.format, ("text", "number", "helper"))), "app/urls.py": urls}
    assert [each.line for each in found(files)] == [2]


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


CROSSINGS = {
    "a helper that reads the request by itself": {
        "web.py": "from flask import request\ndef field(name):\n    return request.args[name]",
        "views.py": "import os\nfrom web import field as read\ndef run():\n    os.system(read('c'))  # here",
    },
    "a package that exports it again": {
        "jobs/__init__.py": "from .shell import start",
        "jobs/shell.py": "import os\ndef start(*, line):\n    os.system(line)  # here",
        "views.py": "import jobs\ndef run(request):\n    jobs.start(line=request.GET['c'])",
    },
    "an object that keeps it": {
        "job.py": "import os\nclass Job:\n    def __init__(self, a, b):\n        self.a, self.b = a, b\n"
        "    def start(self):\n        os.system(self.a)\n        os.system(self.b)  # here",
        "views.py": "from job import Job\ndef run(request):\n    job = Job('ls', request.GET['c'])\n    job.start()",
    },
    "require": {
        "shell.js": "const cp = require('child_process');\nconst go = (line) => cp.exec(line); // here\nmodule.exports = { start: go };",
        "app.js": "const { start } = require('./shell');\napp.get('/', (req, res) => start(req.query.c));",
    },
    "a default export": {
        "src/shell.ts": "import { exec } from 'node:child_process';\nexport default function go({ line }) {\n  exec(line); // here\n}",
        "src/app.ts": "import start from '@/shell';\napp.get('/', (req, res) => start({ line: req.query.c }));",
    },
    "an injected service": {
        "jobs.service.ts": "import { exec } from 'child_process';\nexport class Runner {\n  go(line: string) { exec(line); } // here\n}",
        "jobs.controller.ts": "import { Runner } from './jobs.service';\nclass C {\n  constructor(private jobs: Runner) {}\n"
        "  @Post() run(@Body() body: Job) { this.jobs.go(body.line); }\n}",
    },
    "a builder in Go": {
        "store/q.go": 'package store\ntype Query struct { order string }\nfunc (q *Query) WithOrder(o string) {\nq.order = "ORDER BY " + o // here\n}\n'
        'func (q *Query) AllRows() {\nq.db.Query("SELECT 1 FROM t " + q.order)\n}\n',
        "ui/list.go": 'package ui\nfunc (h *handler) list(w http.ResponseWriter, r *http.Request) {\nq := h.store.NewQuery()\nq.WithOrder(r.FormValue("o"))\nq.AllRows()\n}\n',
    },
    "a repository in PHP": {
        "app/Repos/Books.php": '<?php\nnamespace App\\Repos;\nclass Books {\n  function sorted($o) { return DB::select("select * from b order by $o"); } // here\n}',
        "app/Http/C.php": "<?php\nnamespace App\\Http;\nuse App\\Repos\\Books;\nclass C {\n  function __construct(protected Books $all) {}\n"
        "  function index(Request $request) { return $this->all->sorted($request->get('o')); }\n}",
    },
    "a Django template": {
        "views.py": "def v(request):\n    return render(request, 'a/p.html', {'hits': [request.GET['q']], 'n': 'x'})",
        "templates/a/p.html": "{{ n|safe }} {{ hits }}\n{% for hit in hits %}{% include 'a/hit.html' %}{% endfor %}",
        "templates/a/hit.html": "{{ hit|escape|safe }}\n{# {{ hit|safe }} #}\n{{ hit|safe }} here",
    },
    "a Jinja block": {
        "app.py": "def v():\n    return render_template('p.html', q=request.args['q'])",
        "templates/p.html": "{{ q }}\n{% autoescape false %}\n{{ q }} here\n{% endautoescape %}\n{{ q }}",
    },
    "a Blade template": {
        "app/C.php": "<?php\nfunction v(Request $request) { $q = $request->input('q'); return view('find.page', compact('q')); }",
        "resources/views/find/page.blade.php": "{{ $q }} {!! e($q) !!}\n{!! $q !!} here",
    },
    "an EJS template": {
        "app.js": "app.get('/', (req, res) => res.render('page', { form: { q: req.query.q, n: 1 } }));",
        "views/page.ejs": "<%= form.q %> <%- form.n %>\n<%- form.q %> here",
    },
    "a Vue component": {
        "A.vue": '<template>\n<p v-html="clean"></p>\n<p v-html="note"></p> here\n</template>\n<script>\nexport default { computed: {\n'
        "note() { return this.$route.query.note; },\nclean() { return DOMPurify.sanitize(this.$route.query.note); } } };\n</script>",
    },
    "a Vue component with setup": {
        "A.vue": '<script setup>\nconst route = useRoute();\nconst note = computed(() => route.query.note);\n</script>\n<template><p v-html="note"></p></template> here',
    },
}


@pytest.mark.parametrize("files", CROSSINGS.values(), ids=CROSSINGS)
def test_data_crosses(found, files):
    marked = [
        (path, n)
        for path, text in files.items()
        for n, line in enumerate(text.split("\n"), 1)
        if line.endswith(" here")
    ]
    assert [(each.path, each.line) for each in found(files)] == marked


@pytest.mark.parametrize(
    ("helper", "use", "is_fault"),
    [
        ("def h(x):\n    return x in SORTS", "if not h(o): return", False),
        ("def h(x):\n    return len(x) < 9", "if not h(o): return", True),
        ("def h(x):\n    if x not in SORTS:\n        raise ValueError", "h(o)", False),
        ("def h(x):\n    if x not in SORTS:\n        log(x)", "h(o)", True),
        ("def h(x):\n    return x if x in SORTS else 'id'", "o = h(o)", False),
        ("def h(x):\n    return x if x in SORTS else 'id'", "h(o)", True),
        ("def h():\n    raise Http404", "if o not in SORTS: h()", False),
        ("def h(x):\n    return ''.join(c for c in x if c.isalnum())", "o = h(o)", False),
        ("", "fine = o in SORTS\n    if not fine: return", False),
        ("", "assert o in SORTS", False),
        ("", "if o in SORTS or request.GET['all']: pass\n    else: return", True),
        ("", "if request.GET['other'] not in SORTS: return", True),
        ("", "o = {'a': o, 'b': 'id'}['b']", False),
        ("", "o = {'a': o, 'b': 'id'}['a']", True),
        ("FIXED = True", "if FIXED: o = 'id'", False),
        ("fixed = True", "if fixed: o = 'id'", True),
        ("", "n = 0\n    for row in rows:\n        n += 1\n    if n == 0: o = 'id'", True),
        ("", "a, o = o, 'id'\n    b = ''\n    for row in rows:\n        o = b\n        b = a", True),
        ("", "try:\n        o = str(int(o))\n    except ValueError:\n        pass", True),
        ("", "try:\n        int(o)\n    except ValueError:\n        return", False),
        ("", "match o:\n        case 'a' | 'b': pass\n        case _: o = 'id'", False),
    ],
)
def test_guards_and_constants(found, helper, use, is_fault):
    view = f"from checks import *\ndef v(request):\n    o = request.GET['o']\n    {use}\n    cur.execute('SELECT 1 FROM t ORDER BY ' + o)\n"
    files = {"checks.py": helper, "views.py": view} if helper.startswith("def") else {"views.py": f"{helper}\n{view}"}
    assert len(found(files)) == is_fault


@pytest.mark.parametrize(("ending", "count"), [('errors.New("unknown")', 0), ("nil", 1)])
def test_a_go_error_that_was_nil_means_that_the_check_passed(found, ending, count):
    source = f"""
        package a
        func known(o string) error {{
            switch o {{
            case "id", "title":
                return nil
            }}
            return {ending}
        }}
        func h(w http.ResponseWriter, r *http.Request) {{
            o := r.FormValue("o")
            if err := known(o); err != nil {{
                return
            }}
            db.Query("SELECT 1 FROM t ORDER BY " + o)
        }}
    """
    assert len(found({"a.go": source})) == count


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

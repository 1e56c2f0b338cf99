import pytest

from hybridflow.agents.security import scan

PY, JS, GO, PHP, JAVA = (
    "def view(request):\n    {}\n",
    "app.get('/x', async (req, res) => {{\n{}\n}});\n",
    "package a\nfunc h(w http.ResponseWriter, r *http.Request) {{\n{}\n}}\n",
    "<?php\nfunction f(Request $request) {{\n{}\n}}\n",
    "class A {{ void f(@RequestParam String name, @RequestParam int n) {{\n{}\n}} }}\n",
)
SUFFIXES = {PY: "py", JS: "js", GO: "go", PHP: "php", JAVA: "java"}
SQL, SHELL, EVAL = "sql-injection", "command-injection", "code-injection"

# Each line is a fault, and the nearest code that is none.
PAIRS = [
    (PY, SQL, "cur.execute(f\"SELECT * FROM t WHERE a = {request.GET['a']}\")", "cur.execute('SELECT * FROM t WHERE a = %s', [request.GET['a']])"),
    (PY, SQL, "a = request.args.get('a'); db.execute('SELECT 1 FROM t WHERE a = %s' % a)", "a = request.args.get('a', type=int); db.execute('SELECT 1 FROM t WHERE a = %s' % a)"),
    (PY, SQL, "a = request.form['a'].strip(); c.execute('DELETE FROM t WHERE a = {}'.format(a))", "a = int(request.form['a']); c.execute('DELETE FROM t WHERE a = {}'.format(a))"),
    (PY, SQL, "q = 'SELECT * FROM t'; q += request.GET['o']; cur.execute(q)", "q = request.GET['o']; q = 'SELECT * FROM t'; cur.execute(q)"),
    (PY, SQL, "o = request.GET['o']\n    if o not in OK: log(o)\n    cur.execute('SELECT 1 FROM t ORDER BY ' + o)", "o = request.GET['o']\n    if o not in OK: abort(400)\n    cur.execute('SELECT 1 FROM t ORDER BY ' + o)"),
    (PY, SQL, "w = []; w.append(request.GET['w']); cur.execute('SELECT 1 FROM t WHERE ' + ' AND '.join(w))", "cur.execute('SELECT 1 FROM t ORDER BY ' + COLUMNS[request.GET['o']])"),
    (PY, SQL, "session.execute(text(f\"SELECT 1 FROM t WHERE {request.args['w']}\"))", "session.execute(select(User).where(User.name == request.args['w']))"),
    (PY, SHELL, "subprocess.run('ping ' + request.GET['h'], shell=True)", "subprocess.run(['ping', request.GET['h']])"),
    (PY, SHELL, "os.system(f\"ping {request.GET['h']}\")", "os.system(f\"ping {shlex.quote(request.GET['h'])}\")"),
    (PY, EVAL, "eval(request.POST['e'])", "ast.literal_eval(request.POST['e'])"),
    (JS, SQL, "const { id } = req.params; await pool.query(`SELECT * FROM t WHERE id = ${id}`);", "const { id } = req.params; await pool.query({ text: 'SELECT * FROM t WHERE id = $1', values: [id] });"),
    (JS, SQL, "await prisma.$queryRawUnsafe(`SELECT * FROM t WHERE a = ${req.body.a}`);", "await prisma.$queryRaw`SELECT * FROM t WHERE a = ${req.body.a}`;"),
    (JS, SHELL, "exec('convert ' + req.query.file);", "pattern.exec(req.query.file);"),
    (JS, EVAL, "eval(req.body.code);", "if (!ALLOWED.includes(req.body.code)) return; eval(req.body.code);"),
    (GO, SQL, 'q := fmt.Sprintf("SELECT * FROM t WHERE a = %s", r.URL.Query().Get("a"))\ndb.QueryContext(ctx, q)', 'db.QueryContext(ctx, "SELECT * FROM t WHERE a = $1", r.URL.Query().Get("a"))'),
    (GO, SHELL, 'exec.Command("sh", "-c", "ls "+r.FormValue("d"))', 'exec.Command("ls", "-l", r.FormValue("d"))'),
    (PHP, SQL, "$a = $request->input('a'); DB::select(\"select * from t where a = $a\");", "$a = (int) $request->input('a'); DB::select(\"select * from t where a = $a\");"),
    (PHP, SQL, "$q->whereRaw('a = ' . $_GET['a']);", "$q->whereRaw('a = ?', [$_GET['a']]);"),
    (PHP, SHELL, "$d = $_GET['d']; `ls $d`;", "system('ls ' . escapeshellarg($_GET['d']));"),
    (JAVA, SQL, 'st.executeQuery("SELECT * FROM t WHERE a = " + name);', 'st.executeQuery("SELECT * FROM t WHERE a = " + n);'),
    (PY, "sql-quoted-value", "def find(name): cur.execute(f\"SELECT * FROM t WHERE a = '{name}'\")", "def find(table): cur.execute(f'SELECT * FROM {table}')"),
]  # fmt: skip


@pytest.mark.parametrize(("frame", "rule", "fault", "near_miss"), PAIRS, ids=[pair[2] for pair in PAIRS])
def test_a_fault_fires_and_its_near_miss_does_not(make_repo, frame, rule, fault, near_miss):
    bad, good = f"bad.{SUFFIXES[frame]}", f"good.{SUFFIXES[frame]}"
    codebase = make_repo({bad: frame.format(fault), good: frame.format(near_miss)}, git=False).codebase()
    assert codebase.facts(good).parsed
    assert [finding.rule for finding in scan(codebase, bad)] == [rule]
    assert list(scan(codebase, good)) == []


def test_url_parameters_are_input_unless_they_are_numbers(make_repo):
    source = """
        @app.get("/a/<name>/<int:page>")
        def show(name, page, user=Depends(current_user)):
            db.execute(f"SELECT * FROM t LIMIT {page} OFFSET {user}")
            clause = "name = " + name
            db.execute("SELECT * FROM t WHERE " + clause)
    """
    (finding,) = scan(make_repo({"a.py": source}).codebase(), "a.py")
    assert (finding.severity, finding.cwe, finding.line) == ("critical", 89, 5)
    assert [step.line for step in finding.trace] == [2, 4, 5]


def test_only_the_code_that_the_task_touches_is_reported(shop):
    shop.write({"ops/backup.py": "def backup(request):\n    os.system(request.GET['disk'])\n"})
    assert {f.path for f in shop.analyse("security", "Paginate the customer search").findings} == {"shop/api.py"}
    everything = shop.analyse("security", "Run a security audit of the whole codebase").findings
    assert {finding.path for finding in everything} == {"shop/api.py", "ops/backup.py"}

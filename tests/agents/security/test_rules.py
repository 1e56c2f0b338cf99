import pytest

from hybridflow.agents.security import rules

PY = "import hashlib, os, pickle, random, re, secrets, shlex, subprocess\ndef view(request):\n    {}\n"
JS = "app.get('/x', async (req, res) => {{\n{}\n}});\n"
GO = 'package a\nimport "math/rand"\nfunc h(w http.ResponseWriter, r *http.Request) {{\n{}\n}}\n'
PHP = "<?php\nfunction f(Request $request) {{\n{}\n}}\n"
JAVA = "class A {{ void f(@RequestParam String name, @RequestParam int n) {{\n{}\n}} }}\n"
MODULE, TSX = "{}\n", "{}\n\n"
SUFFIXES = {PY: "py", JS: "js", GO: "go", PHP: "php", JAVA: "java", MODULE: "py", TSX: "tsx"}
SQL, SHELL, EVAL, XSS, PATH = (
    "sql-injection",
    "command-injection",
    "code-injection",
    "cross-site-scripting",
    "path-traversal",
)
SSRF, REDIRECT, MASS, RANDOM = "server-side-request-forgery", "open-redirect", "mass-assignment", "weak-randomness"
MODEL = "class In(BaseModel):\n  a: str {}\n@app.post('/')\ndef f(given: In): open(given.a)"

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
    (PY, SQL, "a = request.GET['a']\n    if '..' in a: return\n    cur.execute('SELECT 1 FROM t WHERE a = ' + a)", "a = request.GET['a']\n    if not a.isdigit(): return\n    cur.execute('SELECT 1 FROM t WHERE a = ' + a)"),
    (PY, SQL, "cur.execute('SELECT 1 FROM t WHERE a = ' + escape(request.GET['a']))", "cur.execute('SELECT 1 FROM t WHERE a = %d' % request.GET['a'])"),
    (PY, SQL, "a = request.GET['a'].replace(\"'\", \"''\"); cur.execute(f'SELECT 1 FROM t WHERE a = {a}')", "a = request.GET['a'].replace(\"'\", \"''\"); cur.execute(f\"SELECT 1 FROM t WHERE a = '{a}'\")"),
    (PY, SQL, "User.objects.extra(where=['a = ' + request.GET['a']])", "User.objects.extra(where=['a = %s'], params=[request.GET['a']])"),
    (PY, SHELL, "subprocess.run(['sh', '-c', 'ls ' + request.GET['d']])", "subprocess.run(['sh', '-c', 'ls \"$1\"', 'sh', request.GET['d']])"),
    (PY, SHELL, "h = request.GET['h']\n    if re.match(r'\\w+', h): os.system('ping ' + h)", "h = request.GET['h']\n    if re.fullmatch(r'\\w+', h): os.system('ping ' + h)"),
    (PY, "template-injection", "return render_template_string('Hello ' + request.args['n'])", "return render_template_string('Hello {{ n }}', n=request.args['n'])"),
    (PY, "ldap-injection", "conn.search(BASE, f\"(uid={request.GET['u']})\")", "conn.search(BASE, f\"(uid={escape_filter_chars(request.GET['u'])})\")"),
    (PY, "xpath-injection", "tree.xpath(f\"//user[@name='{request.GET['u']}']\")", "tree.xpath('//user[@name=$u]', u=request.GET['u'])"),
    (PY, XSS, "return HttpResponse('<b>%s</b>' % request.GET['n'])", "return HttpResponse(request.GET['n'], content_type='text/plain')"),
    (PY, XSS, "return mark_safe(f\"<b>{request.GET['n']}</b>\")", "return format_html('<b>{}</b>', request.GET['n'])"),
    (PY, XSS, "return web.Response(text=request.query['n'], content_type='text/html')", "return web.Response(text=request.query['n'])"),
    (PY, PATH, "open(os.path.join(ROOT, request.GET['f']))", "open(os.path.join(ROOT, os.path.basename(request.GET['f'])))"),
    (PY, PATH, "p = os.path.join(ROOT, request.GET['f'])\n    if p.startswith(ROOT): open(p)", "p = os.path.realpath(os.path.join(ROOT, request.GET['f']))\n    if p.startswith(ROOT): open(p)"),
    (PY, PATH, "f = request.GET['f']\n    if f.split('.')[-1] in KINDS: (ROOT / f).read_text()", "p = (ROOT / request.GET['f']).resolve()\n    if p.is_relative_to(ROOT): p.read_text()"),
    (PY, PATH, "f = request.files['f']; f.save(os.path.join(ROOT, f.filename))", "f = request.files['f']; f.save(os.path.join(ROOT, secure_filename(f.filename)))"),
    (PY, SSRF, "requests.get(request.GET['url'])", "requests.get('https://api.example.org/items/' + request.GET['id'])"),
    (PY, SSRF, "requests.get('https://api.example.org' + request.GET['p'])", "u = request.GET['url']\n    if urlparse(u).hostname in HOSTS: requests.get(u)"),
    (PY, REDIRECT, "return redirect(request.GET.get('next', '/'))", "n = request.GET['next']\n    if not url_has_allowed_host_and_scheme(n, None): n = '/'\n    return redirect(n)"),
    (PY, REDIRECT, "n = request.GET['next']\n    if n.startswith('/'): return redirect(n)", "return redirect('/search?q=' + request.GET['q'])"),
    (PY, "unsafe-deserialisation", "pickle.loads(base64.b64decode(request.COOKIES['s']))", "json.loads(base64.b64decode(request.COOKIES['s']))"),
    (PY, "unsafe-deserialisation", "yaml.load(request.body, Loader=yaml.Loader)", "yaml.load(request.body, Loader=yaml.SafeLoader)"),
    (PY, "unsafe-xml", "lxml.etree.fromstring(request.body, lxml.etree.XMLParser(resolve_entities=True))", "lxml.etree.fromstring(request.body, lxml.etree.XMLParser(resolve_entities=False))"),
    (PY, "input-as-trusted-state", "request.session['role'] = request.POST['role']", "request.session['theme'] = request.POST['theme']"),
    (PY, MASS, "User.objects.create(**request.POST.dict())", "User.objects.create(name=request.POST['name'])"),
    (PY, MASS, "for k, v in request.json.items(): setattr(user, k, v)", "for k, v in request.json.items():\n        if k in EDITABLE: setattr(user, k, v)"),
    (PY, "reflected-origin", "response['Access-Control-Allow-Origin'] = request.headers['Origin']", "if request.headers['Origin'] in SITES: response['Access-Control-Allow-Origin'] = request.headers['Origin']"),
    (PY, RANDOM, "token = ''.join(random.choice(LETTERS) for _ in range(20))", "token = ''.join(secrets.choice(LETTERS) for _ in range(20)); delay = random.random()"),
    (PY, "secret-in-log", "password = request.POST['password']; logger.info('login with %s', password)", "password = request.POST['password']; logger.info('length %s', len(password))"),
    (PY, "weak-hash", "hashlib.md5(password.encode()).hexdigest()", "hashlib.md5(page.encode()).hexdigest()"),
    (PY, "weak-cipher", "Crypto.Cipher.AES.new(key, AES.MODE_ECB)", "Crypto.Cipher.AES.new(key, AES.MODE_GCM)"),
    (PY, "insecure-cookie", "response.set_cookie('session', sid, httponly=True)", "response.set_cookie('theme', 'dark')"),
    (PY, "script-readable-cookie", "response.set_cookie('session', sid, secure=True)", "response.set_cookie('session', sid, secure=True, httponly=True)"),
    (PY, "token-check-off", "jwt.decode(t, options={'verify_signature': False})", "jwt.decode(t, KEY, options={'verify_aud': False})"),
    (PY, "tls-check-off", "requests.get(URL, verify=False)", "if config.ignore_tls: requests.get(URL, verify=False)"),
    (MODULE, "csrf-check-off", "@csrf_exempt\n@login_required\ndef pay(request): pass", "@csrf_exempt\ndef webhook(request): pass"),
    (MODULE, "csrf-check-off", "MIDDLEWARE = ['django.contrib.sessions.middleware.SessionMiddleware']", "MIDDLEWARE = ['django.contrib.sessions.middleware.SessionMiddleware', 'django.middleware.csrf.CsrfViewMiddleware']"),
    (MODULE, "open-cors", "app.add_middleware(CORSMiddleware, allow_origins=['*'], allow_credentials=True)", "app.add_middleware(CORSMiddleware, allow_origins=['*'])"),
    (MODULE, "debug-on", "if __name__ == '__main__':\n    app.run(debug=True)", "DEBUG = os.environ.get('DEBUG') == '1'"),
    (MODULE, "weak-hash", "from hashlib import sha1 as digest\ndef hash_password(raw): return digest(raw)", "from hashlib import sha256 as sha1\ndef hash_password(raw): return sha1(raw)"),
    (MODULE, XSS, "@app.route('/hi')\ndef hi():\n    return 'Hello ' + request.args['n']", "@app.route('/hi')\ndef hi():\n    return {'hello': request.args['n']}"),
    (MODULE, XSS, "@app.get('/hi', response_class=HTMLResponse)\ndef hi(n: str):\n    return f'<b>{n}</b>'", "@app.get('/hi')\ndef hi(n: str):\n    return f'<b>{n}</b>'"),
    (MODULE, SQL, "class Q(BaseModel):\n    a: str\n@app.post('/q')\ndef q(body: Q):\n    db.execute(f'SELECT 1 FROM t WHERE {body.a}')", "class Q(BaseModel):\n    a: int\n@app.post('/q')\ndef q(body: Q):\n    db.execute(f'SELECT 1 FROM t WHERE {body.a}')"),
    (MODULE, SQL, "class F(forms.Form):\n    a = forms.CharField()\ndef v(request):\n    f = F(request.POST)\n    if f.is_valid(): cur.execute('SELECT 1 FROM t ORDER BY ' + f.cleaned_data['a'])", "class F(forms.Form):\n    a = forms.ChoiceField()\ndef v(request):\n    f = F(request.POST)\n    if f.is_valid(): cur.execute('SELECT 1 FROM t ORDER BY ' + f.cleaned_data['a'])"),
    (MODULE, SHELL, "class V(View):\n    def get(self, *args):\n        os.system(self.request.GET['c'])", "class V(View):\n    def get(self, *args):\n        os.system(self.request.user.home)"),
    (MODULE, SQL, "async def h(request):\n    d = await request.post()\n    await cur.execute('SELECT 1 FROM t WHERE a = ' + d['a'])", "async def h(request):\n    await cur.execute('SELECT 1 FROM t WHERE a = ' + request.app['a'])"),
    (JS, SQL, "const { query } = req; db.query('SELECT 1 FROM t WHERE a = ' + query.a);", "const { user } = req; db.query('SELECT 1 FROM t WHERE a = ' + user.a);"),
    (JS, SQL, "const w = []; Object.keys(req.query).forEach(k => w.push(`${k} = 1`)); db.query('SELECT 1 FROM t WHERE ' + w.join(' AND '));", "db.query(`SELECT 1 FROM t WHERE a IN (${req.body.ids.map(() => '?').join()})`, req.body.ids);"),
    (JS, SQL, "let o = req.query.o; switch (o) { case 'a': break; default: log(o); } db.query('SELECT 1 FROM t ORDER BY ' + o);", "let o = req.query.o; switch (o) { case 'a': case 'b': break; default: return; } db.query('SELECT 1 FROM t ORDER BY ' + o);"),
    (JS, SHELL, "require('child_process').exec(`ls ${req.query.d}`);", "const d = req.query.d; if (!/^\\w+$/.test(d)) return; exec(`ls ${d}`);"),
    (JS, SHELL, "spawn('ls', [req.query.d], { shell: true });", "spawn('ls', [req.query.d]);"),
    (JS, EVAL, "users.find({ $where: `this.a > ${req.query.a}` });", "users.find({ a: { $gt: req.query.a } });"),
    (JS, "template-injection", "ejs.render('<p>' + req.query.n);", "ejs.render('<p><%= n %>', { n: req.query.n });"),
    (JS, XSS, "res.status(404).send(`No ${req.params.id}`);", "res.status(404).send({ id: req.params.id });"),
    (JS, PATH, "res.sendFile(path.join(ROOT, req.query.f));", "res.sendFile(req.query.f, { root: ROOT });"),
    (JS, PATH, "fs.readFileSync(req.file.originalname);", "fs.readFileSync(req.file.path);"),
    (JS, SSRF, "await axios.get(req.body.url);", "await axios.post(`${API}/items`, req.body);"),
    (JS, REDIRECT, "res.redirect(req.query.to);", "const to = req.query.to; if (to.startsWith('/') && !to.startsWith('//')) res.redirect(to);"),
    (JS, "unsafe-xml", "libxml.parseXml(req.body.x, { noent: true });", "libxml.parseXml(req.body.x);"),
    (JS, MASS, "await prisma.user.update({ where: { id }, data: { ...req.body } });", "await prisma.user.update({ where: { id }, data: schema.parse(req.body) });"),
    (JS, PATH, "require('fs').readFileSync(DIR + new URL(req.body.u).search);", "require('fs').readFileSync(DIR + new URL(req.body.u).hostname);"),
    (JS, MASS, "await User.create(req.body);", "const { name } = req.body; await User.create({ name });"),
    (JS, "unverified-token", "jwt.decode(req.headers.authorization);", "jwt.verify(req.headers.authorization, KEY);"),
    (JS, RANDOM, "user.resetToken = Math.random().toString(36).slice(2);", "row.key = Math.random().toString(36).slice(2);"),
    (JS, "tls-check-off", "new https.Agent({ rejectUnauthorized: false });", "new https.Agent({ rejectUnauthorized: !ignoreTls });"),
    (JS, "open-cors", "app.use(cors({ origin: true, credentials: true }));", "app.use(cors({ origin: SITES, credentials: true }));"),
    (TSX, SQL, "router.get('/', ({ query }, res) => db.query(`SELECT 1 FROM t WHERE ${query.a}`));", "function List({ query }) { db.query(`SELECT 1 FROM t WHERE ${query.a}`); }"),
    (TSX, SQL, "class C { @Get() f(@Query('a') a: string) { this.db.query(`SELECT 1 FROM t WHERE ${a}`); } }", "class C { @Get() f(@Query('a', ParseIntPipe) a) { this.db.query(`SELECT 1 FROM t WHERE ${a}`); } }"),
    (TSX, SSRF, "export async function GET(request: NextRequest) { return fetch(request.nextUrl.searchParams.get('u')); }", "export function View() { return fetch(useSearchParams().get('u')); }"),
    (TSX, SSRF, "export async function GET(request: Request) { const { searchParams } = new URL(request.url); return fetch(searchParams.get('u')); }", "export async function GET(request: Request) { const { origin } = new URL(request.url); return fetch(origin); }"),
    (TSX, XSS, "function P() { const [p] = useSearchParams(); return <p dangerouslySetInnerHTML={{ __html: p.get('q') }} />; }", "function P() { const [p] = useSearchParams(); return <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(p.get('q')) }} />; }"),
    (TSX, XSS, "class C { f() { this.route.queryParams.subscribe(p => { this.h = this.s.bypassSecurityTrustHtml(p['q']); }); } }", "class C { f() { this.route.queryParams.subscribe(p => { this.h = p['q']; }); } }"),
    (TSX, XSS, "box.innerHTML = new URLSearchParams(location.search).get('q');", "box.textContent = new URLSearchParams(location.search).get('q');"),
    (TSX, REDIRECT, "window.location.href = new URLSearchParams(location.search).get('next');", "window.location.href = '/find' + location.search;"),
    (GO, SQL, 'o := r.FormValue("o")\nswitch o {\ncase "a":\nlog(o)\n}\ndb.Query("SELECT 1 FROM t ORDER BY " + o)', 'o := r.FormValue("o")\nswitch o {\ncase "a", "b":\ndefault:\no = "a"\n}\ndb.Query("SELECT 1 FROM t ORDER BY " + o)'),
    (GO, SQL, 'var v In\njson.NewDecoder(r.Body).Decode(&v)\ndb.Exec(fmt.Sprintf("DELETE FROM t WHERE a = %s", v.A))', 'stmt, _ := db.Prepare("DELETE FROM t WHERE a = ?")\nstmt.Exec(r.FormValue("a"))'),
    (GO, SQL, 'func(c *gin.Context) { db.Order(c.Query("o")).Find(&x) }(nil)', 'func(c *gin.Context) { db.Where("a = ?", c.Query("o")).Find(&x) }(nil)'),
    (GO, XSS, 'fmt.Fprintf(w, "<b>%s</b>", r.URL.Query().Get("n"))', 'fmt.Fprintf(w, "<b>%s</b>", html.EscapeString(r.URL.Query().Get("n")))'),
    (GO, PATH, 'os.ReadFile(filepath.Join(root, r.FormValue("f")))', 'f := r.FormValue("f")\nif strings.Contains(f, "..") { return }\nos.ReadFile(filepath.Join(root, f))'),
    (GO, SSRF, 'http.Get(r.FormValue("u"))', 'u, _ := url.Parse(r.FormValue("u"))\nif u.Host != "example.org" { return }\nhttp.Get(u.String())'),
    (GO, REDIRECT, 'http.Redirect(w, r, r.FormValue("to"), 302)', 'http.Redirect(w, r, "/item/"+r.FormValue("id"), 302)'),
    (GO, "insecure-cookie", 'http.SetCookie(w, &http.Cookie{Name: "session", HttpOnly: true})', 'r.AddCookie(&http.Cookie{Name: "session", Value: v})'),
    (GO, RANDOM, 'token := fmt.Sprint(rand.Int())', 'wait := rand.Int()'),
    (PHP, SQL, "DB::select('select * from t where a = ' . $request->id);", "DB::select('select * from t where a = ' . $request->user()->id);"),
    (PHP, SQL, "$request->validate(['o' => 'required|string']); $q->orderByRaw($request->input('o'));", "$request->validate(['o' => 'required|in:a,b']); $q->orderByRaw($request->o);"),
    (PHP, XSS, "echo 'Hello ' . $_GET['n'];", "echo 'Hello ' . htmlspecialchars($_GET['n']);"),
    (PHP, EVAL, "include $_GET['page'] . '.php';", "if (in_array($_GET['page'], PAGES)) { include $_GET['page'] . '.php'; }"),
    (PHP, PATH, "readfile(storage_path($request->get('f')));", "readfile($request->file('f')->getRealPath());"),
    (PHP, REDIRECT, "return redirect(request('to'));", "return redirect()->route('find', ['q' => request('q')]);"),
    (PHP, "unsafe-deserialisation", "unserialize($_COOKIE['c']);", "unserialize($_COOKIE['c'], ['allowed_classes' => false]);"),
    (PHP, MASS, "$user->forceFill($request->all());", "$user->forceFill($request->only('name'));"),
    (PY, PATH, "shutil.copyfile(request.GET['f'], out)", "shutil.copyfileobj(request.files['f'].stream, out)"),
    (PY, PATH, "ROOT.joinpath(request.GET['f']).read_text()", "ROOT.joinpath(Path(request.GET['f']).name).read_text()"),
    (PY, PATH, "a, b = os.path.splitext(request.GET['f']); open(ROOT + a)", "a, b = os.path.splitext(request.GET['f']); open(ROOT + b)"),
    (PY, PATH, "open(f\"up/{request.files['f'].filename}\")", "open(f\"up/{request.FILES['f'].name}\")"),
    (PY, PATH, "p = Path(ROOT, request.GET['f'])\n    if p.suffix != '.a': return\n    p.read_text()", "p = Path(ROOT, request.GET['f'])\n    if p.parent != ROOT: return\n    p.read_text()"),
    (PY, PATH, "p = request.GET['f']\n    if os.path.isfile(p):\n        open(p)", "os.path.isfile(ROOT)"),
    (PY, XSS, "mark_safe('<a href=\"?' + request.GET['q'])", "mark_safe('<a href=\"?' + request.GET.copy().urlencode())"),
    (PY, REDIRECT, "redirect(request.headers.get('X-Next'))", "redirect(request.headers.get('Referer') or request.referrer)"),
    (MODULE, REDIRECT, "class V(View):\n  def get_success_url(self): return self.request.GET['next']", "class V(View):\n  def get_success_url(self): return '/a?b=' + self.request.GET['next']"),
    (MODULE, PATH, "@app.post('/')\ndef f(a: str = Form()): open(a)", "@app.post('/')\ndef f(a: bytes = File()): open(a)"),
    (MODULE, PATH, "@app.get('/')\ndef f(a: str = Query(pattern='^a.*$')): open(a)", "@app.get('/')\ndef f(a: str = Query(pattern='^(a|b)$')): open(a)"),
    (MODULE, PATH, "@app.get('/')\ndef f(a: Annotated[str, Query(pattern='a')]): open(a)", "@app.get('/')\ndef f(a: Annotated[str, Query(pattern='^a+$')]): open(a)"),
    (MODULE, PATH, MODEL.format("= Field(max_length=9)"), MODEL.format("= Field(pattern=r'^\\w+$')")),
    (MODULE, PATH, MODEL.format("\n  @field_validator('b')\n  def v(c, x): pass"), MODEL.format("\n  @field_validator('a')\n  def v(c, x): pass")),
    (JS, SHELL, "const run = util.promisify(cp.exec); await run(`ls ${req.query.d}`);", "const run = util.promisify(cp.execFile); await run('ls', [req.query.d]);"),
    (JS, SQL, "repo.createQueryBuilder('u').orderBy(`u.${req.query.s}`);", "knex('u').orderBy(req.query.s);"),
    (JS, PATH, "fs.unlinkSync(`up/${req.query.f}`);", "fs.unlinkSync(`up/a${path.extname(req.query.f)}`);"),
    (JS, "script-readable-cookie", "res.cookie('token', t, { secure: true, maxAge: 9 });", "res.cookie('token', ''); res.cookie('token', 'gone', { maxAge: -1 });"),
    (GO, SSRF, 's.client.Get(r.FormValue("u"))', 's.client.Get(ctx, r.FormValue("u"))'),
    (GO, PATH, 'os.Rename(tmp, r.FormValue("f"))', 'os.Rename(tmp, "a"+filepath.Ext(r.FormValue("f")))'),
    (GO, PATH, 'os.Open(filepath.Join(root, filepath.Clean(r.FormValue("f"))))', 'os.Open(filepath.Join(root, filepath.Clean("/"+r.FormValue("f"))))'),
    (GO, "debug-on", "gin.SetMode(gin.DebugMode)", "switch mode {\ncase Dev:\ngin.SetMode(gin.DebugMode)\n}"),
    (PHP, SSRF, "$c = new Client(); $c->request('GET', $request->input('u'));", "$c = new Client(); $c->request('GET', '/find', ['query' => $request->input('u')]);"),
    (PHP, PATH, "file_get_contents($request->input('f'));", "file_get_contents($request->file('f'));"),
    (PY, XSS, "r = make_response(request.GET['q']); r.mimetype = 'text/html'", "r = make_response(request.GET['q']); r.mimetype = 'text/plain'"),
    (MODULE, "open-cors", "CORS_ALLOW_ALL_ORIGINS = True\nCORS_ALLOW_CREDENTIALS = True", "CORS_ALLOW_ALL_ORIGINS = True"),
    (MODULE, "debug-on", "class ProductionConfig:\n  DEBUG = True", "class TestingConfig:\n  DEBUG = True"),
    (GO, "secret-in-log", 'log.Printf("%v", accessToken)', 'log.Printf("%v", ErrBadAccessToken)'),
]  # fmt: skip


@pytest.mark.parametrize(("frame", "rule", "fault", "near_miss"), PAIRS, ids=[pair[2] for pair in PAIRS])
def test_a_fault_fires_and_its_near_miss_does_not(found, frame, rule, fault, near_miss):
    findings = found(
        {f"a/bad.{SUFFIXES[frame]}": frame.format(fault), f"b/good.{SUFFIXES[frame]}": frame.format(near_miss)}
    )
    assert [(each.path[:5], each.rule) for each in findings] == [("a/bad", rule)]
    assert findings[0].cwe and findings[0].owasp and findings[0].fix and findings[0].trace


def test_html_of_unknown_origin_is_of_low_confidence(examined):
    page = "const P = ({{ post }}) => <p dangerouslySetInnerHTML={{{{ __html: {} }}}} />;"
    findings = examined({"a.tsx": page.format("post.body"), "b.tsx": page.format("sanitize(post.body)")}).findings
    assert [(each.path, each.rule, each.confidence < 0.5) for each in findings] == [("a.tsx", "raw-html", True)]


def test_every_rule_has_a_pair():
    assert {pair[1] for pair in PAIRS} | {"raw-html"} == rules.FAULTS.keys()

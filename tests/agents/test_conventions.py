"""Pattern's rules, each on a departure and on a near miss, and the conventions that it gives a brief."""

import pytest

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.pattern.catalogue import RULES, TOPICS
from hybridflow.routing.workspace import Workspace

WORDS = "apple berry cherry date elder fig grape hazel ivy juniper kiwi lemon".split()


def many(path, text, count=10):
    """`@@` stands for each of some words, and `^^` for the same with a capital. One path gets all the texts."""
    files = {}
    for word in WORDS[:count]:
        name, content = (each.replace("@@", word).replace("^^", word.title()) for each in (path, text))
        files[name] = files.get(name, "") + content
    return files


def go(package, text):
    return f"package {package}\n{text}"


def audit(repo, known=None):
    workspace = Workspace.open(repo.root)
    codebase, settings = workspace.codebase, workspace.settings.audit
    scope = read_scope(codebase, settings, True)
    tally = Tally(codebase, scope, [scan("pattern", codebase, scope.paths, settings)])
    earlier = [] if known is None else [Earlier(Comparison(kind="baseline", against="then"), known)]
    return tally.audit(earlier), tally.to_remember()


FUNCTIONS = many("app/@@.py", "def load_@@():\n    row_count = 1\n")
FORMS = many("app/@@/forms.py", "class ^^Form(forms.Form):\n    name = Field()\n")
CONTROLLERS = many("app/Controllers/^^Controller.php", "<?php\nclass ^^Controller extends Controller {}\n")
MODELS = many("app/@@/models.py", "class ^^(Model):\n    pass\n") | many(
    "app/@@/forms.py", "from app.@@.models import ^^\nx = 1\n"
)
STORAGE = many(
    "app/storage/@@.go",
    go("storage", 'func Get^^() error {\n\tdb.Query("SELECT a FROM @@")\n\treturn errors.New("store: no @@")\n}\n'),
)
ORM = many("app/@@.py", "def find():\n    return ^^.objects.filter(a=1)\n")
RAISING = many("app/@@.py", "def send():\n    raise SendError('@@')\n") | {
    "app/errors.py": "class SendError(Exception):\n    pass\n"
}
CATCHING = many("app/@@.py", "def send():\n    try:\n        post()\n    except OSError:\n        retry()\n")
CHECKING = many("app/@@.go", go("app", "func ^^() {\n\tuser, err := store.User()\n}\n"))
REFUSING = many("app/@@.go", go("app", "func ^^(w Writer) {\n\tresponse.ServerError(w)\n}\n"))
LOGGING = many("app/@@.go", go("app", 'func ^^() {\n\tslog.Info("@@")\n}\n'))
SETTINGS = many("app/@@.py", "def limit():\n    return settings.LIMIT\n")
GUARDED = many("app/views.py", "@app.get('/@@')\n@login_required\ndef @@(request):\n    return page()\n")
VALIDATING = many(
    "app/views.py",
    "@app.post('/@@')\ndef @@(request):\n    form = NoteForm(request.POST)\n    if form.is_valid():\n        keep(form.cleaned_data['text'])\n",
) | {"app/forms.py": "class NoteForm(Form):\n    text = Field()\n"}
TESTS = many(
    "tests/test_@@.py",
    "from tests.base import AppTestCase\nclass ^^Test(AppTestCase):\n    def test_the_@@(self):\n        self.assertTrue(1)\n",
) | {"tests/base.py": "class AppTestCase(TestCase):\n    pass\n"}
EVENTS = many("server/socket.js", "socket.on('@@', () => {\n  checkLogin(socket);\n});\n")
PERMITTED = many("routes.php", "<?php Route::put('/@@/{id}', [NoteController::class, '@@']); ?>\n", 7) | {
    "app/NoteController.php": "<?php\nclass NoteController {\n"
    + many("", "  function @@($id) { $this->checkPermission('@@'); }\n", 6)[""]
}
A_TEST = "from tests.base import AppTestCase\nclass NoteTest(AppTestCase):\n    def test_one(self):\n        self.assertTrue(1)\n    def test_two(self):\n        self.assertTrue(1)\n"


def php(text):
    return f"<?php\n{text}\n"


def twice(path, text):
    """Twenty-four files, for the rules that no vocabulary vouches for."""
    return many(path, text, 12) | many(
        path.replace("@@", "old@@").replace("^^", "Old^^"), text.replace("@@", "old@@").replace("^^", "Old^^"), 12
    )


def py(body):
    return "def f(request, code):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def func(body, head="F()"):
    return go("app", f"func {head} {{\n{body}\n}}\n")


CLOSING = twice("app/@@.go", func("rows, err := db.Open()\ndefer rows.Close()", "^^()"))
RETURNING = twice("app/@@.go", func("if bad {\nresponse.JSONError(w)\nreturn\n}\nresponse.JSON(w)", "^^()"))
OWNED = many(
    "app/api.py",
    "def @@(request, code):\n    note = fetch(Note, code=code)\n    if note.team_id != request.team:\n        deny()\n",
    7,
)
NOTES = {"app/models.py": "class Note(Model):\n    pass\n", "app/access.py": "def note_for(request):\n    pass\n"}
SERVICES = many("app/^^Page.php", php("class ^^Page { function __construct(Mailer $mailer) {} }")) | {
    "mail/Mailer.php": php("class Mailer {}")
}
SCOPED = many("app/storage/@@.go", func('db.Query("SELECT a FROM @@ WHERE user_id=$1", userID)', "^^(userID int)"))
PACKAGES = many("app/hooks/@@/@@.go", go("@@", 'func Send() error {\n\treturn errors.New("@@: no")\n}\n'), 12)
COMMANDS = many("app/commands/@@.py", "def handle(self):\n    self.stdout.write(^^.objects.filter(a=1))\n")
PREPARED = many("tests/test_@@.py", "class ^^Test(AppTestCase):\n    def setUp(self):\n        super().setUp()\n") | {
    "tests/base.py": "class AppTestCase(TestCase):\n    def setUp(self):\n        pass\n"
}
CHANGING = many(
    "app/views.py",
    "@app.post('/@@')\ndef @@(request):\n    note = find()\n    check_access(note)\n    note.save()\n@app.post('/all-@@')\ndef all_@@(request):\n    tags = every()\n    tags.save()\n",
    5,
)
SIGNING_IN = many("tests/test_@@.py", "def test_it(self):\n" + "    self.client.login()\n" * 10)

# The rule, a repository with a convention, a path, what departs when added there, and what does not: there, or elsewhere.
CASES = [
    ("name-case", FUNCTIONS, "app/new.py", "def loadNote():\n    pass\n", "def setUp():\n    pass\n"),
    ("name-case", FUNCTIONS, "app/new.py", "def f():\n    rowCount = 1\n", "def f(cursor):\n    rowCount = cursor.rowCount\n"),
    ("name-case", FUNCTIONS, "app/new.py", "def loadNote(): pass\n", "def loadA(): pass\ndef loadB(): pass\ndef loadC(): pass\n"),
    ("name-case", TESTS, "tests/test_new.py", A_TEST.replace("test_one", "testOne"), A_TEST),
    ("name-suffix", FORMS, "app/new/forms.py", "class Note(forms.Form):\n    pass\n", "class Note(forms.Field):\n    pass\n"),
    ("name-case", many("app/@@.py", "MAX_ROWS = 1\n"), "app/new.py", "maxRows = 1\n", "max_rows = 1\nRowType = dict\n"),
    ("name-suffix", TESTS, "tests/test_new.py", A_TEST.replace("NoteTest", "TestNote"), A_TEST.replace("NoteTest", "NoteTests")),
    ("name-spelling", many("app/@@.go", go("app", "func Find(@@ID, new^^ID int) {}\n")), "app/new.go", go("app", "func F(noteId int) {}\n"), go("app", "func F(idle, noteIdea int) {}\n")),
    ("name-spelling", many("app/@@.go", go("app", "func (s *Store) ^^() {}\n")), "app/new.go", go("app", "func (store *Store) F() {}\n"), go("app", "func (c *Cache) F() {}\n")),
    ("file-name", many("app/@@_list.go", go("app", "func A() {}\n")), "app/noteList.go", go("app", "func B() {}\n"), {"app/note_list.go": go("app", "func B() {}\n")}),
    ("file-name", TESTS, "tests/note_checks.py", A_TEST, "def test_client():\n    pass\n"),
    ("missing-base-class", CONTROLLERS, "app/Controllers/NoteController.php", "<?php\nclass NoteController {}\n", "<?php\ntrait NoteController {}\n"),
    ("misplaced-code", FORMS, "app/apple/views.py", "class NoteForm(forms.Form):\n    pass\n", "class NotePage(View):\n    pass\n"),
    ("misplaced-code", many("app/@@/views.py", "@app.get('/@@')\n@login_required\ndef show(request):\n    pass\n"), "app/fig/forms.py", "@login_required\ndef note(request):\n    pass\n", "def note(request):\n    pass\n"),
    ("misplaced-code", TESTS, "app/test_note.py", A_TEST, {"tests/app/test_note.py": A_TEST}),
    ("import-against-layers", MODELS, "app/new/models.py", "from app.fig.forms import x\n", "if TYPE_CHECKING:\n    from app.fig.forms import x\n"),
    ("import-against-layers", GUARDED | many("jobs/@@.py", "x = 1\n"), "jobs/new.py", "from app.views import fig\n", {"jobs/urls.py": "from app.views import fig\n"}),
    ("request-in-data-layer", STORAGE, "app/storage/new.go", go("storage", "func Find(r *http.Request) {}\n"), go("storage", "func Find(request *model.NoteRequest) {}\n")),
    ("environment-outside-config", SETTINGS, "app/new.py", "x = os.getenv('LIMIT')\n", {"app/config.py": "x = os.getenv('LIMIT')\n", "app/new.py": "x = os.getenv('HOME')\n"}),
    ("generic-error", RAISING, "app/new.py", "def f():\n    raise Exception('no')\n", "def f():\n    raise NotImplementedError('no')\n"),
    ("generic-error", RAISING, "app/new.py", "def f():\n    raise ValueError('no')\n", "def f():\n    raise Http404('no')\n"),
    ("swallowed-error", CATCHING, "app/new.py", "try:\n    f()\nexcept Exception:\n    pass\n", "try:\n    f()\nexcept Exception:\n    pass  # optional\ntry:\n    f()\nexcept KeyError:\n    pass\n"),
    ("swallowed-error", CHECKING, "app/new.go", go("app", "func F() {\n\tuser, _ := store.User()\n}\n"), go("app", "func F() {\n\tuser, _ := cache.User()\n}\n")),
    ("swallowed-error", STORAGE | many("app/ui/@@.go", go("ui", "func ^^() {\n\terr := storage.Get^^()\n}\n")), "app/ui/new.go", go("ui", "func F() {\n\tstorage.GetFig()\n\tdone()\n}\n"), go("ui", "func F() {\n\tdefer storage.GetFig()\n\tfile.Close()\n}\n")),
    ("swallowed-error", many("app/@@.go", go("app", "func ^^() error {\n\tif err != nil {\n\t\treturn err\n\t}\n}\n")), "app/new.go", go("app", "func F() error {\n\tif err != nil {\n\t\treturn nil\n\t}\n}\n"), go("app", "func F() *Note {\n\tif err != nil {\n\t\treturn nil\n\t}\n}\n")),
    ("abrupt-exit", STORAGE, "app/storage/new.go", go("storage", "func Open() {\n\tpanic(err)\n}\n"), go("storage", "func MustOpen() {\n\tpanic(err)\n}\n")),
    ("error-prefix", STORAGE, "app/storage/new.go", go("storage", 'func F() error {\n\treturn errors.New("no note")\n}\n'), go("storage", 'var ErrNone = errors.New("no note")\n')),
    ("response-by-hand", REFUSING, "app/new.go", go("app", 'func F(w Writer) {\n\thttp.Error(w, "no", 500)\n}\n'), {"app/response/r.go": go("response", 'func ServerError(w Writer) {\n\thttp.Error(w, "no", 500)\n}\n')}),
    ("print-for-logging", LOGGING, "app/new.go", go("app", 'func F() {\n\tfmt.Fprintln(os.Stderr, "a")\n}\n'), go("app", 'func F() {\n\tfmt.Fprintln(w, "a")\n}\n')),
    ("second-logger", LOGGING, "app/new.go", go("app", 'func F() {\n\tlog.Printf("a")\n}\n'), {"client/new.go": go("client", 'func F() {\n\tlog.Printf("a")\n}\n')}),
    ("log-format", many("app/@@.py", "def f(a):\n    logger.info('@@ %s', a)\n"), "app/new.py", "def f(a):\n    logger.info(f'note {a}')\n", "def f(a):\n    logger.info('note')\n"),
    ("sql-built-from-strings", STORAGE, "app/storage/new.go", go("storage", 'func F(t string) {\n\tdb.Query("SELECT a FROM " + t)\n}\n'), go("storage", 'func F(t string) {\n\tdb.Query("SELECT a FROM b WHERE c = $1", t)\n}\n')),
    ("sql-beside-orm", ORM, "app/new.py", "def f():\n    cursor.execute('SELECT a FROM note')\n", "def f():\n    cursor.execute('SELECT 1')\n"),
    ("query-outside-data-layer", STORAGE, "app/ui/new.go", go("ui", 'func F() {\n\tdb.Query("SELECT a FROM b")\n}\n'), {"app/database/new.go": go("database", 'func F() {\n\tdb.Query("SELECT a FROM b")\n}\n')}),
    ("unvalidated-input", VALIDATING, "app/views.py", "@app.post('/n')\ndef note(request):\n    keep(request.POST['a'])\n", "def checked(request):\n    NoteForm(request.POST).is_valid()\n@app.post('/n')\ndef note(request):\n    checked(request)\n    keep(request.POST['a'])\n"),
    ("raw-input", VALIDATING, "app/views.py", "@app.post('/n')\ndef note(request):\n    NoteForm(request.POST).is_valid()\n    keep(request.POST['text'])\n", "@app.post('/n')\ndef note(request):\n    NoteForm(request.POST).is_valid()\n    keep(request.POST['next'])\n"),
    ("missing-guard", GUARDED, "app/views.py", "@app.get('/n')\ndef note(request: AuthenticatedRequest):\n    return page()\n", "@app.get('/signup')\ndef join(request):\n    return page()\n"),
    ("missing-guard", EVENTS, "server/socket.js", "socket.on('note', () => {\n  save();\n});\n", "function mine() { checkLogin(socket); }\nsocket.on('note', () => {\n  mine();\n});\n"),
    ("missing-guard", PERMITTED, "app/NoteController.php", "  function grape($id) { save($id); }\n}\n", "  function grape($id) { if (!userCan('a')) { deny(); } }\n}\n"),
    ("test-base-class", TESTS, "tests/test_new.py", A_TEST.replace("(AppTestCase)", "(unittest.TestCase)"), A_TEST.replace("(AppTestCase)", "(LiveServerTestCase)")),
    ("test-style", TESTS, "tests/test_new.py", A_TEST + "        assert a == 1\n", A_TEST + '        assert a\n        source = """\n        assert a == 1\n"""\n'),
    ("test-style", SIGNING_IN, "tests/test_new.py", "def test_it(self):\n    self.client.force_login()\n", "def test_it(self):\n    self.client.logout()\n"),
    ("argument-form", twice("app/@@.py", py("record(Event.EDIT)")), "app/new.py", py("record('edit')"), py("record(code)")),
    ("argument-form", twice("app/@@.py", py("warn(tr('@@'))")), "app/new.py", py("warn('No note')"), py("warn(request.reason())")),
    ("argument-form", twice("app/@@.php", php("check(['@@' => ['a', 'b']]);")), "app/new.php", php("check(['c' => 'a|b']);"), php("check(['c' => $rules]);")),
    ("argument-form", twice("app/@@.py", py("send(code, timeout=5)")), "app/new.py", py("send(code)"), py("send(code, 5)")),
    ("key-scheme", twice("app/@@.py", py("link(name='my-@@')")), "app/new.py", py("link(name='note')"), py("link(name='admin-note')")),
    ("key-scheme", twice("app/@@.py", py("count('@@_id')")), "app/new.py", py("count('noteId')"), py("count('note')")),
    ("key-scheme", twice("app/@@.py", py("tr('@@')")), "app/new.py", py("tr('No such note')"), py("tr('no_note')")),
    ("missing-step", CLOSING, "app/new.go", func("rows, err := db.Open()\nuse(rows)"), func("rows, err := db.Open()\nreturn rows")),
    ("missing-step", RETURNING, "app/new.go", func("if bad {\nresponse.JSONError(w)\n}\nsave()"), func("save()\nif bad {\nresponse.JSONError(w)\n}")),
    ("missing-step", OWNED, "app/api.py", py("note = fetch(Note, code=code)\nnote.pause()"), py("note = fetch(Note, secret=code)\nnote.pause()")),
    ("missing-step", twice("app/@@.py", py("try:\n    parse(code)\nexcept ValueError:\n    deny()")), "app/new.py", py("parse(code)"), py("unparse(code)")),
    ("missing-step", twice("app/@@.py", "@task\n@atomic\ndef @@():\n    pass\n"), "app/new.py", "@task\ndef note():\n    pass\n", "@cached\ndef note():\n    pass\n"),
    ("missing-step", PREPARED, "tests/test_new.py", "class NoteTest(AppTestCase):\n    def setUp(self):\n        self.a = 1\n", "class Helper(Thread):\n    def setUp(self):\n        self.a = 1\n"),
    ("bypassed-helper", twice("app/@@.py", "from clock import now\n" + py("now()")), "app/new.py", "import datetime\n" + py("datetime.now()"), "import clock\n" + py("clock.now()")),
    ("bypassed-helper", twice("app/@@.py", py("digest(code)")) | {"app/keys.py": "def digest(text):\n    return hashlib.new('sha256', text)\n"}, "app/new.py", py("hashlib.new('sha256', code)"), py("hashlib.new('md5', code)")),
    ("bypassed-helper", twice("app/@@.php", php("config('a');")), "app/new.php", php("Config::get('a');"), php("Config::flush();")),
    ("bypassed-helper", twice("app/@@.php", php("trans('pages.@@');")), "app/new.php", php("__('pages.note');"), php("__('other.note');")),
    ("bypassed-helper", RETURNING | many("web/@@.go", func("response.HTMLError(w)", "^^()")), "app/new.go", func("response.HTMLError(w)"), {"web/new.go": func("response.HTMLError(w)")}),
    ("bypassed-helper", many("app/@@.py", "url = LaxURLField()\n") | {"app/fields.py": "class LaxURLField(forms.URLField):\n    pass\n"}, "app/new.py", "url = forms.URLField()\n", "url = forms.CharField()\n"),
    ("bypassed-helper", NOTES | many("app/@@.py", py("note = note_for(request)")), "app/new.py", py("note = fetch(Note, code=code)"), py("note = fetch(Note, code=code, owner=request.user)")),
    ("bypassed-helper", SERVICES, "app/NotePage.php", php("class NotePage { function __construct(FigPage $a) { app(Mailer::class); } }"), php("class NotePage { function send() { app(Mailer::class); } }")),
    ("bypassed-helper", twice("app/@@.py", "from django.conf import settings\n"), "app/new.py", "from site import settings\n", "from django.conf import global_settings\n"),
    ("bypassed-helper", many("app/@@.py", "from app.net.client import fetch\n") | {"app/net/client.py": "def fetch(url):\n    requests.get(url)\n"}, "app/new.py", py("urlopen(code)"), {"app/net/new.py": py("urlopen(code)")}),
    ("name-spelling", twice("app/@@.py", py("ctx = {}\nrender(ctx)")), "app/new.py", py("context = {}\nrender(context)"), py("mail_ctx = {}\nrender(mail_ctx)")),
    ("name-spelling", twice("app/@@.go", func("", "^^(w Writer)")), "app/new.go", func("", "F(writer Writer)"), func("", "F(writer, other Writer)")),
    ("name-case", twice("app/@@.go", go("app", 'type ^^ struct {\n\tA int `json:"@@_id"`\n}\n')), "app/new.go", go("app", 'type N struct {\n\tA int `json:"noteId"`\n}\n'), {"hook/new.go": go("hook", 'type N struct {\n\tA int `json:"noteId"`\n}\n')}),
    ("file-name", many("app/@@_views.py", "@app.get('/@@')\ndef show():\n    pass\n") | many("app/@@.py", "x = 1\n") | many("api/@@.py", "@app.get('/@@')\ndef show():\n    pass\n"), "app/note.py", "@app.get('/n')\ndef show():\n    pass\n", {"app/note_view.py": "@app.get('/n')\ndef show():\n    pass\n"}),
    ("misplaced-code", many("app/messages.py", "class ^^Reply:\n    pass\n"), "app/new.py", "class NoteReply:\n    pass\n", {"jobs/new.py": "class NoteReply:\n    pass\n"}),
    ("misplaced-code", many("app/Middleware/^^.php", php("class ^^ { function handle($request, $next) {} }")), "app/Util/Note.php", php("class Note { function handle($request, $next) {} }"), php("class Note { function handle($job, $queue) {} }")),
    ("import-against-layers", STORAGE | PACKAGES | {"go.mod": "module x\n"}, "app/hooks/note/note.go", go("note", 'import "x/app/storage"\nfunc F() {}\n'), {"app/jobs/note.go": go("jobs", 'import "x/app/storage"\nfunc F() {}\n')}),
    ("error-prefix", PACKAGES, "app/hooks/fig/fig.go", 'func A() error {\n\treturn errors.New("fig: a")\n}\nfunc B() error {\n\treturn errors.New("no b")\n}\n', 'var ErrNone = errors.New("none")\n'),
    ("swallowed-error", twice("app/@@.php", php("try { a(); } catch (SendException $e) { b(); }")), "app/new.php", php("try { a(); } catch (SendException $e) { }"), php("try { a(); } catch (SendException $e) {\n// It is optional.\n}")),
    ("log-format", many("app/@@.go", func('slog.Info("@@", a)', "^^()")), "app/new.go", func('slog.Info(fmt.Sprintf("note %d", a))'), func('slog.Info("note")')),
    ("print-for-logging", COMMANDS, "app/commands/new.py", py("print(code)"), {"scripts/new.py": py("print(code)")}),
    ("sql-beside-orm", COMMANDS, "app/commands/new.py", py("cursor.execute('DELETE FROM note WHERE a = 1')"), py("cursor.execute('VACUUM')")),
    ("unscoped-query", SCOPED, "app/storage/new.go", func('db.Query("SELECT a FROM note WHERE id=$1", id)', "F(userID, id int)"), func('db.Query("SELECT a FROM users WHERE id=$1", userID)', "F(userID int)")),
    ("import-against-layers", many("ui/@@.py", "@app.get('/@@')\ndef show():\n    pass\n") | many("api/@@.py", "@app.get('/@@')\ndef show():\n    pass\n"), "ui/fig.py", "from api.kiwi import show\nfrom api.date import show\n", "from ui.date import show\n"),
    ("missing-guard", CHANGING, "app/views.py", "@app.post('/n')\ndef drop(request):\n    note = find()\n    note.delete()\n", "@app.post('/n')\ndef drop(request):\n    draft = find()\n    draft.delete()\n"),
    ("unvalidated-input", VALIDATING, "app/views.py", "@app.post('/n')\ndef note(request):\n    a = request.POST.get('a')\n    if a in known:\n        save(a)\n", "@app.post('/n')\ndef note(request):\n    a = request.POST.get('a')\n    if a in known:\n        show(a)\n"),
]  # fmt: skip


def added(files, more):
    return files | {path: files.get(path, "") + text for path, text in more.items()}


@pytest.mark.parametrize(("rule", "files", "path", "departing", "near_miss"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_on_a_departure_and_not_on_a_near_miss(make_repo, rule, files, path, departing, near_miss):
    repo = make_repo(added(files, {path: departing}), git=False)
    result, _ = audit(repo)
    assert [(each.rule, each.path) for each in result.findings] == [(rule, path)]
    finding = result.findings[0]
    example, _, line = finding.fix.rpartition("See `")[2].removesuffix("`.").rpartition(":")
    assert " of " in finding.message
    assert added(files, {path: departing})[example].split("\n")[int(line) - 1].strip()
    (repo.root / path).unlink()
    repo.write(added(files, near_miss if isinstance(near_miss, dict) else {path: near_miss}))
    assert audit(repo)[0].findings == []


def test_every_rule_has_a_case_and_every_topic_a_rule():
    assert {case[0] for case in CASES} == {rule.id for rule in RULES}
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


PATHS = many("app/@@.py", "from pathlib import Path\n", 12) | many("app/@@s.py", "from pathlib import Path\n", 12)
HOOKS = {f"src/page{number}.js": "import { useMemo } from 'react';\n" for number in range(24)}
CREATING = many(
    "src/@@.js", "import { create } from 'proto';\nexport const a = create(A);\nexport const b = create(B);\n", 14
)
PYTESTS = {f"tests/test_{number}.py": "def test_it():\n    assert a == 1\n    assert b == 2\n" for number in range(24)}
TYPED = many("app/@@.py", "T = TypeVar('T', bound=kinds.Thing)\n", 12)
STOP = 'func load() {\n\tlog.Fatalf("no data")\n}\n'


@pytest.mark.parametrize(
    ("usual", "departing", "only_alike"),
    [
        (STORAGE, {"app/storage/x.go": go("storage", STOP)}, {"app/storage/x/main.go": go("main", STOP + "func main() {}\n")}),
        (PATHS, {"app/x.py": "from app.paths import Path\n", "app/paths.py": "from other import *\n"}, {"app/x.py": "from fastapi import Path\n"}),
        (HOOKS, {"src/x.js": "import { useMemo } from 'preact';\n"}, {"src/x.js": "import { useMemo } from '@/own';\n", "src/own.js": "export function useMemo() {}\n"}),
        (CREATING, {"src/x.js": "import Legacy from 'legacy';\nLegacy.create(A);\n"}, {"src/x.js": "Object.create(null);\n"}),
        (PYTESTS, {"tests/notes_test.py": "def test_notes():\n    assert a == 1\n"}, {"tests/conftest.py": "@fixture\ndef test_image():\n    pass\n"}),
        (PYTESTS, {"tests/test_x.py": "def test_x(self):\n    self.assertTrue(a)\n    self.assertTrue(b)\n"}, {"tests/test_x.py": "def test_x():\n" + "    with pytest.raises(A):\n        f()\n" * 2}),
        (TYPED | many("app/f_@@.py", "send('T', bound=kinds.Thing)\n", 12), {"app/x.py": "send('T', bound='Thing')\n"}, {"app/x.py": "T = TypeVar('T', bound='Thing')\n"}),
        (FORMS, {"app/x/forms.py": "class XForm:\n    name = Field()\n"}, {"app/x/forms.py": "class XForm(str, Enum):\n    A = 'a'\n"}),
    ],
    ids=["program", "class of a library", "own namesake", "built-in", "conftest", "raises", "type", "enumeration"],
)  # fmt: skip
def test_what_only_looks_like_a_departure_is_none(make_repo, usual, departing, only_alike):
    assert {each.path for each in audit(make_repo(usual | departing, "departing"))[0].findings} == {
        next(iter(departing))
    }
    assert audit(make_repo(usual | only_alike, "alike"))[0].findings == []

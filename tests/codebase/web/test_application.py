"""The tables of handlers, routes and guards."""

import pytest

from hybridflow.codebase.web.application import Applications
from hybridflow.codebase.web.guard_names import IDENTITY, RIGHTS
from hybridflow.codebase.web.wiring import routes_in


def application(make_repo, files):
    codebase = make_repo(files, git=False).codebase()
    (only,) = Applications(codebase, codebase.paths("source")).values()
    return only


def routes(application):
    """By URL: the handler's file and name, and the guards."""
    return {
        route.pattern: (
            route.handler and f"{route.handler.path} {route.handler.name}",
            [guard.name for guard in application.guards.of_route(route)],
        )
        for route in application.routes.all
    }


def test_a_bound_or_wrapped_method_is_reached_through_a_router_in_a_field(make_repo):
    files = {
        "notes.js": """
            class NoteController {
              show(req, res) {}
              edit(req, res) {}
              load(req, res, next) { if (!req.user) return res.sendStatus(403) }
            }
            module.exports = new NoteController()
        """,
        "other.js": "class Other {\n show(req, res) {}\n edit(req, res) {}\n}",
        "api.js": """
            const NoteController = require('./notes')
            class Api {
              constructor() { this.router = express.Router() }
              init() {
                this.router.get('/a', NoteController.load.bind(this), NoteController.show.bind(this))
                this.router.put(
                  '/b',
                  traced(NoteController.edit.bind(this), { slow: true })
                )
              }
            }
            module.exports = Api
        """,
        "server.js": """
            const Api = require('./api')
            const app = express()
            const api = new Api()
            app.use('/api', requireLogin, api.router)
        """,
    }
    found = application(make_repo, files)
    assert routes(found) == {
        "/api/a": ("notes.js NoteController.show", ["requireLogin", "NoteController.load"]),
        "/api/b": ("notes.js NoteController.edit", ["requireLogin"]),
    }
    assert [handler.short_name for handler in found.handlers.all] == ["show", "edit"]


def test_handlers_routers_and_prefixes_are_told_from_their_namesakes(make_repo):
    module = "PREFIX = '/{0}'\nrouter = APIRouter()\n@router.get('/')\ndef index(): ...\n"
    main = """
        import notes as first
        from users import PREFIX as USERS, router as second
        app = FastAPI()
        app.include_router(first.router, prefix=first.PREFIX)
        app.include_router(second, prefix=USERS, dependencies=[Depends(require_login)])
    """
    files = {"notes.py": module.format("notes"), "users.py": module.format("users"), "main.py": main}
    assert routes(application(make_repo, files)) == {
        "/notes/": ("notes.py index", []),
        "/users/": ("users.py index", ["require_login"]),
    }


def test_a_controller_that_is_named_in_a_string_is_found_with_what_it_inherits(make_repo):
    files = {
        "routes/web.php": "<?php\nRoute::get('/a', 'NoteController@index');\n",
        "app/NoteController.php": "<?php\nnamespace App;\nclass NoteController extends Listing {}\n",
        "app/Listing.php": "<?php\nnamespace App;\nclass Listing {\nfunction index() {}\n}\n",
        "app/Other.php": "<?php\nnamespace App;\nclass Other {\nfunction index() {}\n}\n",
    }
    assert routes(application(make_repo, files)) == {"/a": ("app/Listing.php Listing.index", [])}


def test_routers_that_are_mounted_on_each_other_end(make_repo):
    code = """
        a = APIRouter()
        b = APIRouter()
        a.include_router(b, prefix='/b')
        b.include_router(a, prefix='/a')
        @b.get('/x')
        def show(): ...
    """
    found = application(make_repo, {"app.py": code})
    assert (list(routes(found)), found.routes.too_deep) == (["/b/x"], {})


def test_each_handler_says_how_it_was_found(make_repo):
    views = """
        def note(request):
            if request.method == "GET":
                return show(request)
            return edit(request)
        def show(request): ...
        def edit(request): ...
        def forgotten(request): ...
        class Notes(ListView):
            def get(self, request): ...
    """
    files = {"urls.py": "import views\nurlpatterns = [path('note/', views.note)]", "views.py": views}
    handlers = application(make_repo, files).handlers
    found = {handler.name: handler.found_by for handler in handlers.all}
    assert found == {"show": "route", "edit": "route", "forgotten": "neighbours", "Notes.get": "convention"}
    assert [handler.name for handler in handlers.comparable] == ["show", "edit", "forgotten"]
    dispatcher = handlers.comparable[0].dispatchers[0]
    assert [endpoint.label for endpoint in handlers.endpoints_at("views.py", dispatcher.line + 1)] == ["note/"]


def test_a_handler_without_a_route_is_behind_the_middleware_of_its_neighbours(make_repo):
    files = {
        "routes.php": "<?php\nRoute::middleware('auth')->group(function () {\nRoute::get('/', [Notes::class, 'index']);\n});",
        "Notes.php": "<?php\nclass Notes {\nfunction index() {}\nfunction export() {}\n}\n",
    }
    found = application(make_repo, files)
    assert [found.guards.of(handler, IDENTITY).name for handler in found.handlers.all] == ["auth", "auth"]


def test_logging_in_and_a_client_of_another_server_are_no_guards(make_repo):
    files = {
        "views.py": """
            import accounts, sharing
            @app.post("/join")
            def join(): accounts.login()
            @app.post("/send")
            def send(): sharing.send()
            @app.post("/remove")
            def remove(): sharing.remove()
        """,
        "accounts.py": "def login(): authenticate()",
        "sharing.py": "import client\ndef send(): client.post()\ndef remove(): _own()\ndef _own(): check_permission()",
        "client.py": "def post(): authenticate()",
    }
    found = application(make_repo, files)
    guarded = {
        handler.name: [purpose for purpose in (IDENTITY, RIGHTS) if found.guards.of(handler, purpose)]
        for handler in found.handlers.all
    }
    assert guarded == {"join": [], "send": [], "remove": [RIGHTS]}


def test_routes_among_scripts_count_only_where_there_are_no_others(make_repo):
    route = "@app.get('/{}')\n@login_required\ndef show(): ...\n"
    alone = application(make_repo, {"cmd/web.py": route.format("a")})
    assert routes(alone) == {"/a": ("cmd/web.py show", ["login_required"])}
    files = {"examples/web.py": route.format("a"), "app.py": route.format("b")}
    assert list(routes(application(lambda *given, **how: make_repo(*given, name="other", **how), files))) == ["/b"]


@pytest.mark.parametrize(
    ("path", "source", "route"),
    [
        ("a.py", "@app.post('/x')\ndef make(): pass", ("POST", "/x", "make")),
        ("a.py", "urls = [path('x/', views.show)]", ("", "x/", "views.show")),
        ("a.js", "router.get('/x', auth, (req, res) => {})", ("GET", "/x", "")),
        ("a.ts", "class A {\n@Get(':id')\nfind() {} }", ("GET", ":id", "find")),
        ("a.go", 'package a\nfunc f() { mux.HandleFunc("PUT /x", h.save) }', ("PUT", "/x", "h.save")),
        ("a.php", "<?php Route::get('x', [Books::class, 'list']);", ("GET", "x", "Books.list")),
        ("A.java", 'class A { @GetMapping("/x") void show() {} }', ("GET", "/x", "show")),
        ("a.py", "@patch('os.getenv')\ndef test(): pass", None),
        ("a.py", "@patch(MODULE + '.x')\ndef test(): pass", None),
        ("a.js", "axios.post('/x', body)", None),
    ],
)
def test_routes(make_repo, path, source, route):
    codebase = make_repo({path: source}, git=False).codebase()
    assert [found[:3] for found in routes_in(codebase, path)] == ([route] if route else [])

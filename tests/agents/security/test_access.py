"""Routes with their prefixes and guards, and what a finding about access shows."""

import pytest

from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.security.access import survey
from hybridflow.config.settings import AuditSettings
from hybridflow.routing.workspace import Workspace

WORDS = "show edit copy move share".split()

FRAMEWORKS = {
    "django": (
        {
            "site/urls.py": 'urlpatterns = [path("shop/", include("shop.urls"))]\n',
            "shop/urls.py": """
                from shop import views
                inner = [path("edit/", views.edit), path("rest/", views.Rest.as_view())]
                urlpatterns = [path("<int:pk>/", include(inner)), path("all/", views.All.as_view()), path("", views.home)]
            """,
            "shop/views.py": """
                @login_required
                def edit(request, pk): pass
                def home(request): pass
                class All(LoginRequiredMixin, ListView): pass
                class Rest(APIView):
                    permission_classes = [IsAdminUser]
            """,
        },
        {"/shop/<int:pk>/edit/": ["login_required"], "/shop/<int:pk>/rest/": ["IsAdminUser"], "GET /shop/all/": ["LoginRequiredMixin"], "/shop/": []},
    ),
    "flask": (
        {
            "app/main.py": 'from app.notes import bp as notes\napp = Flask(__name__)\napp.register_blueprint(notes, url_prefix="/notes")\n',
            "app/notes.py": """
                bp = Blueprint("notes", __name__)
                @bp.before_request
                def gate():
                    if not g.user: abort(401)
                @bp.route("/new", methods=["POST"])
                def new(): pass
            """,
        },
        {"POST /notes/new": ["gate"]},
    ),
    "fastapi": (
        {
            "app/main.py": 'from app import items\nV1 = "/v1"\napp = FastAPI()\napp.include_router(items.router, prefix=V1, dependencies=[Depends(verify_token)])\n',
            "app/items.py": 'router = APIRouter(prefix="/items")\n@router.get("/{id}")\ndef one(id, user=Depends(get_current_user)): pass\n',
        },
        {"GET /v1/items/{id}": ["verify_token", "get_current_user"]},
    ),
    "aiohttp": (
        {
            "app.py": """
                async def stats(request): pass
                admin = web.Application(middlewares=[auth_middleware])
                admin.add_routes([web.get("/stats", stats)])
                admin.router.add_post("/stats", stats)
                app = web.Application()
                app.add_subapp("/admin", admin)
            """
        },
        {"GET /admin/stats": ["auth_middleware"], "POST /admin/stats": ["auth_middleware"]},
    ),
    "express": (
        {
            "app.js": 'const authRoutes = require("./notes");\nconst app = express();\napp.use("/notes", cors(), authRoutes);\n',
            "notes.js": """
                const notes = express.Router();
                notes.get("/early", (req, res) => {});
                notes.use(requireAuth);
                notes.post("/late", isAdmin, (req, res) => {});
                notes.route("/both").get((req, res) => {});
                module.exports = notes;
            """,
        },
        {"GET /notes/early": [], "POST /notes/late": ["requireAuth", "isAdmin"], "GET /notes/both": ["requireAuth"]},
    ),
    "nest": (
        {
            "main.ts": 'app.setGlobalPrefix("api");\n',
            "cats.ts": '@Controller("cats")\nexport class Cats {\n  @UseGuards(JwtAuthGuard)\n  @Get(":id")\n  one(id: string) {}\n}\n',
        },
        {"GET /api/cats/:id": ["JwtAuthGuard"]},
    ),
    "next": (
        {"src/app/(main)/api/notes/[id]/route.ts": "export async function GET(request) {\n  await requireAuth(request);\n}\n"},
        {"GET /api/notes/[id]": ["requireAuth"]},
    ),
    "net/http": (
        {
            "main.go": """
                package main
                func api() http.Handler {
                    mux := http.NewServeMux()
                    mux.HandleFunc("GET /notes", list)
                    return withAuth(mux)
                }
                func main() {
                    root := http.NewServeMux()
                    root.Handle("/v1/", http.StripPrefix("/v1", api()))
                }
                func list(w http.ResponseWriter, r *http.Request) {}
            """
        },
        {"GET /v1/notes": ["withAuth"]},
    ),
    "gorilla": (
        {
            "main.go": """
                package main
                func main() {
                    r := mux.NewRouter()
                    s := r.PathPrefix("/v1").Subrouter()
                    s.HandleFunc("/notes", list).Methods("GET")
                    s.Use(authMiddleware)
                }
                func list(w http.ResponseWriter, r *http.Request) {}
            """
        },
        {"GET /v1/notes": ["authMiddleware"]},
    ),
    "express, wrapped and exported by name": (
        {
            "main.js": 'const routes = require("./routes");\napp.use("/", routes.pages);\napp.use("/api", routes.api);\n',
            "routes.js": """
                const first = Router(), second = Router();
                first.get("/home", asyncHandler(locals.layout), (req, res) => {});
                second.get("/a", validators.addAdmin, asyncHandler(auth.jwt), (req, res) => {});
                second.get("/b", IS_CLOSED ? auth.jwt : skip, (req, res) => {});
                module.exports = { pages: first, api: second };
            """,
        },
        {"GET /home": [], "GET /api/a": ["auth.jwt"], "GET /api/b": ["auth.jwt"]},
    ),
    "django rest framework": (
        {
            "shop/urls.py": 'from shop import api\nurlpatterns = [path("a/", include(api.a_router.urls)), path("b/", include(api.b_router.urls))]\n',
            "shop/api.py": 'a_router = SimpleRouter()\na_router.register("x", X)\nb_router = SimpleRouter()\nb_router.register("y", Y)\n',
        },
        {"/a/x": [], "/b/y": []},
    ),
    "net/http, with spread middleware": (
        {"main.go": 'package main\nfunc main() {\nmux.HandleFunc("GET /a", adapt(deps, list, more...))\nmux.HandleFunc("GET /b", auth.RequireClient(list))\n}\nfunc list() {}\n'},
        {"GET /a": [], "GET /b": ["auth.RequireClient"]},
    ),
    "laravel, with middleware in the controller": (
        {
            "routes/web.php": "<?php\nuse App\\Mark;\nRoute::get('/a', [Notes::class, 'index']);\nRoute::post('/a', [Notes::class, 'store']);\nRoute::post('/b', Mark::class);\n",
            "app/Notes.php": "<?php\nclass Notes {\nfunction __construct() {\n$this->middleware('auth', ['except' => ['index']]);\n}\nfunction index() {}\nfunction store() {}\n}\n",
            "app/Mark.php": "<?php\nnamespace App;\nclass Mark {\nfunction __construct() {\n$this->middleware('auth');\n}\nfunction __invoke() {}\n}\n",
        },
        {"GET /a": [], "POST /a": ["auth"], "POST /b": ["auth"]},
    ),
    "gin": (
        {
            "main.go": 'package main\nfunc main() {\nr := gin.Default()\nadmin := r.Group("/admin", AuthRequired())\nnotes(admin)\nr.GET("/ping", list)\n}\n',
            "notes.go": 'package main\nfunc notes(parent *gin.RouterGroup) {\nparent.GET("/notes", list)\n}\nfunc list(c *gin.Context) {}\n',
        },
        {"GET /admin/notes": ["AuthRequired"], "GET /ping": []},
    ),
    "laravel": (
        {
            "app/Provider.php": "<?php\nRoute::prefix('api')->middleware('api')->group(base_path('routes/api.php'));\n",
            "app/Kernel.php": "<?php\nclass Kernel {\nprotected $middlewareGroups = ['api' => [ApiAuthenticate::class]];\n}\n",
            "routes/api.php": """
                <?php
                Route::prefix('notes')->middleware(['auth:sanctum', 'throttle:9'])->group(function () {
                    Route::get('/', [Notes::class, 'index']);
                    Route::put('/{id}', [Notes::class, 'update'])->middleware('can:edit');
                });
            """,
            "app/Notes.php": "<?php\nclass Notes {\nfunction __construct() {\n$this->middleware('admin')->only('update');\n}\nfunction index() {}\nfunction update($id) {}\n}\n",
        },
        {"GET /api/notes/": ["ApiAuthenticate", "auth:sanctum"], "PUT /api/notes/{id}": ["ApiAuthenticate", "auth:sanctum", "can:edit", "admin"]},
    ),
}  # fmt: skip


def surveyed(repo):
    codebase = repo.codebase()
    return survey(codebase, codebase.paths("source"))[:2]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_routes_have_their_prefixes_and_guards(make_repo, framework):
    files, expected = FRAMEWORKS[framework]
    routes, _ = surveyed(make_repo(files, git=False))
    assert {f"{each.method} {each.pattern}".strip(): [g.name for g in each.guards] for each in routes} == expected


def flask(usual, odd):
    """Each is a decorator and a body."""
    frame = '@app.post("/notes/<id>/{}")\n{}\ndef {}(id):\n    {}\n'
    views = [(word, *usual) for word in WORDS] + [("odd", *odd)]
    return {"app.py": "".join(frame.format(word, guard, word, body) for word, guard, body in views)}


LOGIN, LOAD = "@login_required", "note = Note.query.get(id)"
OWNED = f"{LOAD}\n    if note.owner_id != current_user.id: abort(403)"


def test_a_finding_shows_the_route_the_load_and_a_siblings_check(make_repo):
    (finding,) = surveyed(make_repo(flask((LOGIN, OWNED), (LOGIN, LOAD)), git=False))[1]
    route, load, check = finding.trace
    assert (route.quote, load.quote, finding.quote) == ('@app.post("/notes/<id>/odd")', LOAD, LOAD)
    assert check.place in finding.fix
    assert "note.owner_id != current_user.id" in finding.fix and "abort(403)" in check.quote


def limits(repo):
    """Those of a first audit and of one that is answered from the cache."""
    runs = []
    for _ in range(2):
        workspace = Workspace.open(repo.root)
        codebase, settings = workspace.codebase, workspace.settings.audit
        result = scan("security", codebase, read_scope(codebase, settings, use_cache=True).paths, settings)
        assert result.reported == []
        runs.append([(limit.text, limit.evidence[0].path) for limit in result.gave_up if "for access" in limit.text])
    assert runs[0] == runs[1]
    return runs[0]


def test_routes_beside_a_long_chain_are_checked(make_repo):
    branches = "if mode == 0:\n    pass\n" + "elif mode == 1:\n    pass\n" * 900
    codebase = make_repo({"app.py": flask((LOGIN, "pass"), ("", "pass"))["app.py"] + branches}, git=False).codebase()
    result = scan("security", codebase, ["app.py"], AuditSettings())
    assert ([finding.rule for finding in result.reported], result.gave_up) == (["missing-authorization"], [])


def test_a_route_under_too_many_mounts_is_a_listed_limit(make_repo):
    mounts = "".join(f"r{at + 1} = APIRouter()\nr{at + 1}.include_router(r{at})\n" for at in range(40))
    repo = make_repo({"app.py": f"r0 = APIRouter()\n@r0.get('/')\ndef home(): ...\n{mounts}"}, git=False)
    assert [path for _, path in limits(repo)] == ["app.py"]


def test_a_handler_with_a_long_chain_is_no_limit(make_repo):
    branches = "if id == 0:\n        pass\n" + "    elif id == 1:\n        pass\n" * 900
    files = {"urls.py": "from views import show\nurlpatterns = [path('<id>', show)]"}
    assert limits(make_repo({**files, "views.py": f"def show(request, id):\n    {branches}"}, git=False)) == []


def test_each_handler_whose_helpers_are_too_long_is_a_listed_limit(make_repo):
    helpers = (
        "def lengthy(id):\n"
        + "    show(1, 2, 3)\n" * 3000
        + "    return fetch(id)\ndef fetch(id):\n    return Note.get(id)\n"
    )
    views = flask((LOGIN, "lengthy(id)"), (LOGIN, LOAD))["app.py"]
    repo = make_repo({"app.py": f"from own import lengthy\n{views}", "own.py": helpers}, git=False)
    assert [("too much code" in text, path) for text, path in limits(repo)] == [(True, "app.py")] * len(WORDS)

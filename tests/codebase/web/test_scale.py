"""An audit's work grows in step with the routes of one file."""

import sys
from collections import Counter

import pytest

from hybridflow.agents.audit.composing import Tally
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.registry import AUDITORS
from hybridflow.config.settings import AuditSettings

# For each file: its start, what is repeated for each route, and its end. Every tenth route lacks its guard.
APPLICATIONS = {
    "decorated": {
        "app.py": (
            "app = Flask(__name__)\n",
            "@app.post('/notes/<id>/r#')\n@GUARD\ndef view#(id):\n    note = Note.query.get(id)\n"
            "    eval(request.args['a'])\n    for tag in note.tags:\n        Tag.query.get(tag)\n",
            "",
        )
    },
    "registered in place": {
        "app.js": ("const app = express();\n", "app.post('/r#/:id', GUARD, (req) => {\n  eval(req.query.a);\n});\n", "")
    },
    "registered by name": {
        "urls.py": ("import views\nurlpatterns = [\n", "    path('r#/<id>', views.view#),\n", "]\n"),
        "views.py": ("", "@GUARD\ndef view#(request, id):\n    return Note.objects.get(id=id)\n", ""),
    },
    "methods": {
        "a.ts": ("@Controller('a')\nclass A {\n", "  @Get('r#')\n  @UseGuards(GUARD)\n  view#() { load(); }\n", "}\n")
    },
    "mounted": {
        "app.js": (
            "const app = express();\n",
            "const r# = express.Router();\nr#.get('/:id', GUARD, (req) => load(req));\napp.use('/r#', r#);\n",
            "",
        )
    },
}


def steps(make_repo, application, routes):
    """How many lines each of the product's functions runs in an audit."""

    def repeated(text):
        guards = ("login_required" if n % 10 else "cached" for n in range(routes))
        return "".join(text.replace("#", str(n)).replace("GUARD", guard) for n, guard in enumerate(guards))

    files = {path: start + repeated(route) + end for path, (start, route, end) in APPLICATIONS[application].items()}
    codebase, settings, counts = make_repo(files, git=False).codebase(), AuditSettings(), Counter()

    def count(frame, *_):
        counts[frame.f_code] += 1
        return count

    earlier = sys.gettrace()
    sys.settrace(lambda frame, *_: count if frame.f_globals.get("__name__", "").startswith("hybridflow.") else None)
    try:
        scope = read_scope(codebase, settings, use_cache=False)
        audit = Tally(codebase, scope, [scan(agent, codebase, scope.paths, settings) for agent in AUDITORS]).audit()
    finally:
        sys.settrace(earlier)
    assert len(audit.routes) == routes
    return counts


@pytest.mark.parametrize("application", APPLICATIONS)
def test_four_times_the_routes_cost_no_function_eight_times_the_work(make_repo, application):
    few, many = steps(make_repo, application, 30), steps(make_repo, application, 120)
    grown = [code.co_qualname for code, count in many.items() if count > max(8 * few[code], 1000)]
    assert not grown, " ".join(grown)

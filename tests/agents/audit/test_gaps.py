"""A syntax error costs only the function that holds it."""

import re

import pytest

from hybridflow.agents.audit.composing import Earlier, Tally
from hybridflow.agents.audit.results import Comparison
from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.config.settings import AuditSettings
from hybridflow.reports.findings import skipped_line

# The start of a file, one function and the end. In a function, `@` is its name and `~` the place for one more line.
FILES = {
    "a.py": ("", "def @(request):\n    ~\n    q = request.GET['@']\n    eval(q)\n\n", ""),
    "b.py": ("class A:\n", "    @login\n    def @(self, request):\n        ~\n        eval(request.GET['@'])\n\n", ""),
    "a.js": ("", "function @(req) {\n  ~\n  const q = req.query.@;\n  eval(q);\n}\n", ""),
    "b.js": ("", "app.get('/@', (req, res) => {\n  ~\n  eval(req.query.@);\n});\n", ""),
    "c.js": ("module.exports = (app) => {\n", "  app.get('/@', (req) => {\n    ~\n    eval(req.query.@);\n  });\n", "};\n"),
    "a.ts": ("class A {\n", "  @(req: Request) {\n    ~\n    eval(req.query.@);\n  }\n", "}\n"),
    "a.php": ("<?php\nclass A\n{\n", "    function @()\n    {\n        ~\n        eval($_GET['@']);\n    }\n", "}\n"),
    "a.go": ("package a\n", 'func @(r *http.Request) {\n\t~\n\tdb.Query("SELECT a FROM t WHERE a = " + r.FormValue("@"))\n}\n', ""),
}  # fmt: skip
NAMES = ("first", "broken", "mended", "last")
ERRORS = ("act(1,", "x = = 1;", "if (x) {", "}", "x = [1, (2;", 'x = "a;')


def audit(repo, known=None):
    codebase, settings = repo.codebase(), AuditSettings()
    scope = read_scope(codebase, settings, use_cache=True)
    tally = Tally(codebase, scope, [scan("security", codebase, scope.paths, settings)])
    earlier = [Earlier(Comparison(kind="baseline", against="then"), known)] if known else []
    return tally.audit(earlier), tally.to_remember(known or ())


def written(path, **edits):
    start, function, end = FILES[path]
    functions = (edits.get(name, str)(re.sub(r"@(?!login)", name, function)) for name in NAMES)
    return {path: start + "".join(functions).replace("~", "act();") + end}


def mend(function):
    return re.sub(r"request\.GET\[.*?\]|req\.query\.\w+|\$_GET\[.*?\]|r\.FormValue\(.*?\)", '"1"', function)


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("path", FILES)
def test_other_functions_are_still_judged(make_repo, path, error):
    repo = make_repo(written(path), git=False)
    _, known = audit(repo)
    first, broken, mended, last = known
    edited = written(path, broken=lambda function: mend(function).replace("~", error), mended=mend)
    result, remembered = audit(repo.write(edited), known)
    assert (result.fixed, result.findings) == ([mended], [])
    assert [finding.line for finding in result.remaining] == [first.line, last.line]
    assert remembered == [first, broken, last]


@pytest.mark.parametrize("path", FILES)
def test_a_finding_whose_own_line_is_broken_and_moved_is_not_fixed(make_repo, path):
    repo = make_repo(written(path), git=False)
    _, known = audit(repo)
    edited = written(
        path,
        first=lambda function: function.replace("~", "act();" + "\n" * 20),
        broken=lambda function: re.sub(r"(eval|Query)\(", r"\1((,", function),
    )
    result, remembered = audit(repo.write(edited), known)
    assert (result.fixed, len(remembered)) == ([], 4)


SINK = "def run(code):\n    eval(code)\n\n"
READER = "def read():\n    return request.GET['a']\n\n"


@pytest.mark.parametrize(
    ("text", "sound", "broken"),
    [
        (SINK + "def view(request):\n    run(request.GET['a'])\n", "run(request", "run(,(request"),
        (READER + "def view():\n    eval(read())\n", "def read():", "def read(:"),
        (SINK + READER + "def view():\n    run(read())\n", "return request.GET['a']", "return (,["),
        ("from flask import request as r\n\ndef view():\n    eval(r.args['a'])\n", "request as r", "(,"),
    ],
    ids=["caller", "callee", "caller's callee", "import"],
)
def test_a_finding_whose_data_comes_from_broken_code_is_not_fixed(make_repo, text, sound, broken):
    repo = make_repo({"a.py": text}, git=False)
    _, known = audit(repo)
    result, remembered = audit(repo.write({"a.py": text.replace(sound, broken)}), known)
    assert (result.fixed, len(known), len(remembered)) == ([], 1, 1)


def test_the_report_names_the_lines(make_repo):
    result, _ = audit(make_repo(written("a.py", broken=lambda function: function.replace("~", "act(1,")), git=False))
    assert skipped_line(result.files.skipped).endswith("See `a.py` (a syntax error in lines 6-9).")

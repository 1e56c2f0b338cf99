"""Long chains are read in full, and true depth costs only its own function."""

import pytest

from hybridflow.agents.audit.scanning import scan
from hybridflow.agents.audit.scope import read_scope
from hybridflow.agents.registry import AUDITORS
from hybridflow.codebase.semantic.scopes import read_scopes
from hybridflow.codebase.syntax.analysis import parse
from hybridflow.codebase.syntax.extract import extract
from hybridflow.codebase.syntax.flattening import MAX_DEPTH
from hybridflow.codebase.syntax.packing import pack, unpack
from hybridflow.codebase.syntax.templates import read_template
from hybridflow.codebase.web.wiring import routes_in
from hybridflow.config.settings import AuditSettings

N = 2 * MAX_DEPTH
# A function with a body, and another after it.
FILES = {
    "a.py": "def long(request, a):\n    x = request.GET['x']\n    BODY\n\ndef other(request):\n    eval(request.GET['y'])\n",
    "a.js": "function long(req, a) {\n  const x = req.query.x;\n  BODY\n}\nfunction other(req) {\n  eval(req.query.y);\n}\n",
    "a.php": "<?php\nfunction long($a) {\n  $x = $_GET['x'];\n  BODY\n}\nfunction other() {\n  eval($_GET['y']);\n}\n",
    "a.go": 'package a\nfunc long(r *http.Request, a T) {\n  x := r.FormValue("x")\n  BODY\n}\nfunc other(r *http.Request) {\n  db.Query("SELECT a FROM t WHERE a = " + r.FormValue("y"))\n}\n',
    "A.java": "class A {\nvoid lengthy(T a) {\n  BODY\n}\nvoid other() {\n  go();\n}\n}\n",
    "a.rs": "fn long(a: T) {\n  BODY\n}\nfn other() {\n  go();\n}\n",
    "a.dart": "void long(T a) {\n  BODY\n}\nvoid other() {\n  go();\n}\n",
}
SINKS = {
    "a.py": "eval(x)",
    "a.js": "eval(x)",
    "a.php": "eval($x)",
    "a.go": 'db.Query("SELECT a FROM t WHERE a = " + x)',
}


def each(piece, times=N):
    return "".join(piece.replace("#", str(n)) for n in range(times))


CHAINS = {
    "else if": "if (a == -1) { f(); }" + each(" else if (a == #) {\nf#(); }", 1000) + " else { SINK; }",
    "sum": "y = SINK" + each(" +\na.b#") + ";",
    "sums and differences": "y = SINK" + each(" + a.b# -\na.c") + ";",
    "bits": "y = SINK" + each(" |\na.b#") + ";",
    "or": "y = " + each("a == # ||\n") + "SINK;",
    "and": "y = SINK" + each(" &&\na != #") + ";",
    "methods": "y = a.first(SINK)" + each(".\nm#(1)") + ";",
    "ternary": "y = " + each("a == # ? f#() :\n") + "SINK;",
    "switch": "switch (a) {" + each("case #: f#(); break;\n") + "default: SINK; }",
}
PYTHON = {
    "else if": "if a == -1: f()" + each("\n    elif a == #: f#()", 1000) + "\n    else: SINK",
    "ternary": "y = " + each("f#() if a == # else ") + "SINK",
    "switch": "match a:" + each("\n      case #: f#()") + "\n      case _: SINK",
}
OTHERS = {
    ("a.go", "ternary"): "if v := g(); v {}" + each(" else if v := g#(); v {\n}") + " else { SINK }",
    ("a.rs", "ternary"): "if let A(v) = a {}" + each(" else if let B#(v) = a {\nf(v); }") + " else { SINK; }",
    ("a.rs", "switch"): "match a {" + each("# => f#(),\n") + "_ => SINK }",
    ("a.php", "ternary"): "if ($a) {}" + each(" elseif ($a == #) {\nf#(); }") + " else { SINK; }",
}


def source(path, body):
    if path == "a.php":
        body = body.replace("y =", "$y =").replace("a.", "$a->").replace(".\n", "\n->").replace("a ==", "$a ==")
        body = body.replace("$$", "$").replace("(a)", "($a)").replace("a !=", "$a !=")
    return FILES[path].replace("BODY", body.replace("SINK", SINKS.get(path, "sink(a)")))


def chain(path, kind):
    if path == "a.py":
        plain = CHAINS[kind].replace("\n", " ").replace("||", "or").replace("&&", "and")
        return source(path, PYTHON.get(kind, plain))
    return source(path, OTHERS.get((path, kind), CHAINS[kind]))


def audit(repo):
    codebase, settings = repo.codebase(), AuditSettings()
    paths = read_scope(codebase, settings, use_cache=True).paths
    scans = [scan(agent, codebase, paths, settings) for agent in AUDITORS]
    findings = [finding for one in scans for finding in one.reported]
    return findings, [limit.text for one in scans for limit in one.gave_up], codebase.skipped(paths)


@pytest.mark.parametrize("kind", CHAINS)
@pytest.mark.parametrize("path", FILES)
def test_a_long_chain_is_read_to_its_end(make_repo, path, kind):
    repo = make_repo({path: chain(path, kind)}, git=False)
    findings, gave_up, skipped = audit(repo)
    assert (gave_up, skipped) == ([], [])
    if path in SINKS:
        assert [finding.symbol for finding in findings] == ["long", "other"]
    else:
        assert [use.name for use in repo.codebase().facts(path).uses].count("sink") == 1


NESTS = {
    "calls": "y = " + "f(" * N + "1" + ")" * N + ";",
    "sums": "y = " + '"a" + (\n' * N + "1" + ")" * N + ";",
    "blocks": "while (a) {\n" * N + "f();" + "}" * N,
    "branches": "if (a) {\n" * N + "f();" + "}" * N,
    "lists": "y = " + "[1,\n" * N + "]" * N + ";",
    "callbacks": "f(() => {\n" * N + "})" * N,
    "patterns": "g(function (" + "[\n" * 1000 + "b" + "]" * 1000 + ") {});",
    "items": "for (const " + "[" * N + "b" + "]" * N + " of a) {}",
}


@pytest.mark.parametrize(
    ("path", "kind"), [*(("a.js", kind) for kind in NESTS), *((path, "calls") for path in FILES if path != "a.js")]
)
def test_true_depth_costs_only_its_function_and_is_named(make_repo, path, kind):
    text = source(path, NESTS[kind])
    findings, _, (skipped,) = audit(make_repo({path: text}, git=False))
    assert [finding.symbol for finding in findings] == (["other"] if path in SINKS else [])
    tree = parse(path, text)
    (gap,), other = tree.gaps, extract(tree).symbols[-1]
    assert (gap.is_function, other.name, gap.last < other.line) == (True, "other", True)
    assert skipped.parts == [str(gap)] and str(gap).startswith("too deep nesting in line")
    assert unpack(pack(tree)) == tree and read_scopes(tree).names


def test_a_long_chain_keeps_what_its_tests_prove(make_repo):
    allowed = "if x == 'a': y = x" + each("\n    elif x == 'a#': y = x") + "\n    else: return\n    eval(y)"
    any_of = "if " + each("x == 'a#' or ") + "x == 'a': eval(x)"
    for safe in allowed, any_of:
        unsafe = safe.replace("x == 'a200'", "a")
        for body, symbols in (safe, ["other"]), (unsafe, ["long", "other"]):
            findings, *_ = audit(make_repo({"a.py": source("a.py", body)}, git=False))
            assert [finding.symbol for finding in findings] == symbols


def test_data_passes_along_a_long_chain_of_methods(make_repo):
    findings, *_ = audit(make_repo({"a.py": source("a.py", "eval(x" + ".strip()" * N + ")")}, git=False))
    assert [finding.symbol for finding in findings] == ["long", "other"]


def test_every_route_of_a_long_chain_is_found_on_its_line(make_repo):
    codebase = make_repo({"a.js": "app" + each("\n.get('/r#', show#)")}, git=False).codebase()
    assert [(route.pattern, route.line) for route in routes_in(codebase, "a.js")] == [
        (f"/r{n}", n + 2) for n in range(N)
    ]
    assert codebase.facts("a.js").symbols == ()


@pytest.mark.parametrize(
    "text",
    ["{% if a %}" + each("{% elif a# %}") + "{{ last|safe }}{% endif %}", each("{% if a# %}") + "{{ last|safe }}"],
    ids=["elif", "nested"],
)
def test_a_template_is_read_to_its_end(text):
    template = read_template("a.html", text)
    assert "last" in template.names

from hybridflow.agents.security import examine

VIEW = "from store import find\ndef view(request):\n    find(request.GET['a'])\n"
UNSAFE = "def find(a):\n    cursor.execute('SELECT * FROM t WHERE a = ' + a)\n"
SAFE = "def find(a):\n    cursor.execute('SELECT * FROM t WHERE a = %s', [a])\n"


def test_a_traced_flow_is_not_reused_once_a_barrel_leads_elsewhere(make_repo):
    """The flow reads the two ends. Only the resolver reads the barrel between them."""
    repo = make_repo({"view.py": VIEW, "store/old.py": UNSAFE, "store/new.py": SAFE})

    def found_with(module):
        codebase = repo.write({"store/__init__.py": f"from .{module} import find\n"}).codebase()
        return [finding.path for finding in examine(codebase, codebase.paths("source")).findings]

    assert [found_with(module) for module in ("old", "new", "old")] == [["store/old.py"], [], ["store/old.py"]]

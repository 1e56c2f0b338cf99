"""What further rounds of research follow up."""

from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.core.rounds import follow_up
from hybridflow.agents.registry import REGISTRY


def rounds(repo, prompt):
    """The files that each further round adds."""
    codebase = repo.codebase()
    request, added = Request(prompt, find_focus(prompt, codebase)), []
    while True:
        reports = {"security": REGISTRY["security"].analyse(request, codebase)}
        following, agents = follow_up(request, reports, None, codebase, REGISTRY)
        if not agents:
            return added
        added.append([path for path, _ in following.leads[len(request.leads) :]])
        request = following


def test_rounds_follow_calls_for_as_long_as_they_find_something(make_repo):
    def chain(statement):
        return {
            "checkout.py": "from one import first\n\n\ndef checkout(r):\n    first(r)\n",
            "one.py": f"from two import second\n\n\ndef first(request):\n    {statement}\n    second()\n",
            "two.py": "from three import third\n\n\ndef second():\n    third()\n",
            "three.py": "def third():\n    pass\n",
        }

    assert rounds(make_repo(chain("pass"), "quiet"), "Change the checkout") == [["one.py"]]
    faulty = make_repo(chain("os.system(request.GET['a'])"), "faulty")
    assert rounds(faulty, "Change the checkout") == [["one.py"], ["two.py"]]

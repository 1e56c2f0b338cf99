import sys

import pytest

from hybridflow.agents.core.preparing import hold
from hybridflow.codebase.syntax import held, parsed
from hybridflow.codebase.syntax.held import HELD


@pytest.fixture
def resident(monkeypatch):
    """This process holds what it is asked about, as the runner does."""
    for name, value in vars(held.Held()).items():
        monkeypatch.setattr(HELD, name, value)
    HELD.megabytes = 1e6

    def ask_about(repo):
        codebase = repo.codebase()
        codebase.prepare_facts(codebase.files)
        HELD.want_model(codebase.snapshot)
        for wanted in HELD.take_wanted(is_last=True):
            list(hold(wanted))

    return ask_about


def modules(word, count=3):
    return {
        f"m{n}.py": "".join(f"def {word}{n}_{at}(a):\n    return a.b{at}()\n" for at in range(60)) for n in range(count)
    }


def test_an_edit_costs_the_model_and_one_files_facts(resident, make_repo, monkeypatch):
    resident(repo := make_repo(modules("first")))
    assert repo.codebase().held_model
    codebase, analyse, analysed = repo.write({"m1.py": "def other(): pass\n"}).codebase(), parsed.reading.analyse, []
    monkeypatch.setattr(parsed.reading, "analyse", lambda *given: analysed.append(given[-1]) or analyse(*given))
    monkeypatch.setattr(codebase.caches.facts, "read", lambda *_: None)
    assert [codebase.facts(path).symbols[0].name for path in codebase.files] == ["first0_0", "other", "first2_0"]
    assert (codebase.held_model, analysed) == (None, ["m1.py"])


def test_the_least_recently_used_make_room(resident, make_repo):
    repos = [make_repo(modules(name, 25), name) for name in "abcde"]
    resident(repos[0])
    held.collect_garbage()
    before = sys.getallocatedblocks()
    resident(repos[1])
    held.collect_garbage()
    # There is room for these two, and most of a third.
    HELD.megabytes = (before + 1.8 * (sys.getallocatedblocks() - before)) * held._BYTES_PER_BLOCK / 1e6
    for repo in repos[2:]:
        resident(repo)
    assert [bool(repo.codebase().held.files) for repo in (repos[0], repos[1], repos[-1])] == [False, False, True]

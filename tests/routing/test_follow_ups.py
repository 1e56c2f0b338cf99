import pytest

from hybridflow.flows import ask
from hybridflow.routing import route

FILES = {
    "hooks.py": "def deliver_webhook(event):\n    post(event)\n",
    "export.py": "def export_invoices(timeout):\n    pass\n",
}


@pytest.fixture
def repo(make_repo):
    made = make_repo(FILES)
    ask("How do we deliver a webhook?", repo=made.root, manual=True)
    return made


def test_a_follow_up_takes_over_the_last_subject_and_says_so(repo):
    ask("thanks!", repo=repo.root, manual=True)
    brief = ask("and where would I add a timeout to that?", repo=repo.root, manual=True)
    assert (brief.route.follows, brief.route.request) == ("deliver webhook", "change")
    assert brief.files[0].path == "hooks.py"
    assert 'follow-up to your last request, which was about "deliver webhook"' in brief.notes[0]
    assert route("who calls it?", repo=repo.root).task == "who calls deliver webhook?"


@pytest.mark.parametrize(
    "prompt",
    [
        "The export is slow, fix it",
        "Is it possible to export invoices?",
        "Explain this export",
        "Add a flag that skips invoices",
        "How does the export work?",
    ],
)
def test_a_prompt_with_a_subject_of_its_own_is_no_follow_up(repo, prompt):
    assert route(prompt, repo=repo.root).follows is None


def test_with_nothing_before_it_there_is_nothing_to_follow(make_repo):
    assert route("who calls it?", repo=make_repo(FILES, "other").root).follows is None

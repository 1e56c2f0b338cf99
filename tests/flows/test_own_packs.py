"""A change to a repository's own pack reaches the next answer, whether or not git knows the file."""

import pytest

OWN = ".hybridflow/libraries/ours.toml"
VIEWS = "import shelf\n\ndef keep_note(request):\n    shelf.keep(request.GET['note'])\n"


def pack(name):
    return {OWN: f'language = "python"\n[[security.sinks]]\nrule = "code-injection"\ncalls = "{name}"\n'}


@pytest.fixture(params=["", ".hybridflow/\n"], ids=["tracked", "ignored"])
def repo(request, make_repo):
    return make_repo({"notes/views.py": VIEWS, ".gitignore": request.param, **pack("shelf.kepp")})


def test_an_audit_notes_a_wrong_name_and_uses_the_corrected_one(repo, cli):
    def audit():
        result = cli("audit", "--repo", repo, "--only", "security", "--no-engine", "--format", "json").json()
        notes = [note for note in result["notes"] if OWN in note]
        return [finding["rule"] for finding in result["findings"]], notes

    note = f"`{OWN}`: security.sinks[1]: `shelf.kepp` matches nothing in the code. Did you mean `shelf.keep`?"
    assert audit() == audit() == ([], [note])
    repo.write(pack("shelf.keep"))
    assert audit() == (["code-injection"], [])


def test_a_question_is_answered_anew(repo, cli):
    def ask():
        result = cli("ask", "/security keep_note in notes/views.py", "--repo", repo, "--no-engine", "--format", "json")
        return result.json()["cached"], "code-injection" in str(result.json())

    assert [ask(), ask()] == [(False, False), (True, False)]
    repo.write(pack("shelf.keep"))
    assert ask() == (False, True)

"""Patterns for chains and for text, and a repository's own conventions."""

import re

import pytest

from hybridflow.codebase.libraries import runners
from hybridflow.codebase.libraries.format.chains import chain_set
from hybridflow.codebase.libraries.format.texts import any_of
from hybridflow.codebase.libraries.loading import OwnPack, checked
from hybridflow.codebase.libraries.migrations import next_migration
from hybridflow.config.errors import InputError

OWN = ".hybridflow/libraries/ours.toml"


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        (
            "request.POST.**",
            "request.POST request.POST[] request.POST.get request.POST().a",
            "request.POSTED a.request.POST",
        ),
        ("**.send", "send a.send a.b().send", "send.a resend"),
        ("**.*.send", "a.send a.b.send", "send"),
        ("a.**.c", "a.c a.b.c a.c.c a().c", "a.c.d b.c"),
        ("request().**", "request() request().a", "request request.a"),
        ("set*", "set setUp", "a.setUp set.a"),
    ],
)
def test_two_stars_stand_for_any_parts(pattern, fitting, other):
    chains = chain_set([pattern])
    assert [chain for chain in f"{fitting} {other}".split() if chain in chains] == fitting.split()


def test_a_pattern_with_many_stars_takes_no_time():
    assert ".".join("a" * 60) not in chain_set(["**.a." * 30 + "*b.a"])


@pytest.mark.parametrize(
    ("marker", "fitting", "other"),
    [("app.use(", "this.app.use(a)", "myapp.use(a)"), ("@test", " * @test", "@testdox"), ("a.*(", "a.Bc(", "a.b.c(")],
)
def test_a_marker_is_whole_words(marker, fitting, other):
    assert [bool(re.search(any_of([marker]), text)) for text in (fitting, other)] == [True, False]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[conventions.names]\nexit = "a.b"', "'exit' is unknown. Did you mean 'exits'?"),
        ('[conventions.written]\nexits = "^a|b"', "this is no chain of names"),
        ('[capabilities.email]\nasked = "post"', "'email' is unknown. Did you mean 'mail'?"),
        ('[conventions]\nmiddleware_lists = "a*b*c"', "only one `*`"),
        ('[process_state]\nlocks = "{,lock}"', "it is empty"),
        ('[[testing.runners]]\ncommand = "a"\nwhen = [{ file = "b" }]', "Did you mean 'files'?"),
    ],
)
def test_a_wrong_entry_is_refused(text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        checked(OwnPack(OWN, f'language = "python"\n{text}'))


def test_a_repositorys_own_commands_come_first_and_hold_no_shell_syntax(make_repo):
    pack = """
        language = "python"
        [[testing.runners]]
        command = "make test; FILES={path_list}"
        [migrations]
        command = "make migration $(id) NAME={name}"
        signs = "changes/"
        folders = "changes"
    """
    codebase = make_repo(
        {OWN: pack, "manage.py": "", "test_a.py": "", "db/changes/001_a.sql": ""}, git=False
    ).codebase()
    assert runners.test_command(codebase, codebase.packs, ["test_a.py"], "test_a.py") == "make 'test;' FILES=test_a.py"
    assert next_migration("a.py", "due date", codebase, codebase.libraries)[2:] == (
        "db/changes/002_due_date.sql",
        "make migration '$(id)' NAME=due_date",
    )

import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.codebase.libraries.format.names import NameIndex, fits
from hybridflow.codebase.libraries.format.pack import Language
from hybridflow.codebase.libraries.loading import Packs, headings

OWN = ".hybridflow/libraries/ours.toml"


def test_every_built_in_pack_is_valid_and_has_a_name_of_its_own():
    packs = {(pack.language, pack.name) for language in get_args(Language) for pack in Packs().of(language)}
    assert sorted(packs) == sorted((heading.language, heading.name) for heading in headings())
    assert all(name for _, name in packs)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('language = "python"\npakages = ["a"]', "there is no key called 'pakages'. Did you mean 'packages'?"),
        ('language = "pyton"', "language: 'pyton' is unknown. Did you mean 'python'?"),
        ('name = "Ours"', "language: this key is missing"),
        ('language = "go"\n[types]\n"a.(b|c)" = "a.D"', "this is no qualified name"),
        (f'language = "go"\n[types]\n"{"{a,b}" * 40}" = "a.D"', "so split it"),
        ("language = ", "is not valid TOML"),
        ('schema = 2\nlanguage = "go"', "Upgrade hybridflow"),
    ],
)
def test_a_wrong_pack_is_one_line_that_names_its_file(make_repo, cli, text, said):
    result = cli("audit", "--no-engine", "--repo", make_repo({OWN: text}))
    assert (result.status, result.err.count("\n"), OWN in result.err, said in result.err) == (2, 1, True, True), (
        result.err
    )


def test_a_pack_outside_the_repository_is_not_read(make_repo, cli, tmp_path):
    (tmp_path / "private.toml").write_text('token = "hunter2"')
    repo = make_repo({OWN: ""})
    (repo.root / OWN).unlink()
    (repo.root / OWN).symlink_to(tmp_path / "private.toml")
    result = cli("search", "anything", "--repo", repo)
    assert (result.status, "no file of this repository" in result.err, "token" in result.err) == (2, True, False)


def test_a_type_is_known_whatever_the_variable_is_called(make_repo):
    pack = 'language = "python"\n[types]\n"shelf.{connect(),Store.where()}" = "shelf.Store"'
    repo = make_repo({OWN: pack, "a.py": "import shelf\nthing = shelf.connect()\nthing.where().order()\n"})
    assert repo.codebase().resolver.resolve("a.py", 3, "thing.where().order").library == "shelf.Store.order"


def test_an_index_finds_names_by_choice_and_by_star():
    index = NameIndex([(["os.exec*"], "wild"), (["os.{execv,system}", "os.*.run"], "plain")])
    assert [index.find(name) for name in ("os.execv", "os.a.run", "os.a.b.run", "os.exec.b")] == [
        ["plain", "wild"],
        ["plain"],
        [],
        [],
    ]


@given(st.text("ab*.", max_size=6), st.text("ab.", max_size=6))
def test_a_star_stands_for_letters_within_one_part(pattern, name):
    assert fits(pattern, name) == bool(re.fullmatch("[^.]*".join(map(re.escape, pattern.split("*"))), name))

import json

import pytest

from hybridflow.agents.audit.baseline import read_baseline
from hybridflow.components.advisor import ledger
from hybridflow.config.errors import InputError
from hybridflow.config.settings import Settings


def test_environment_beats_repository_beats_user(home, make_repo, monkeypatch):
    home.settings_file.write_text('risks = ["multi-team"]\nexclude = ["a/"]\n[thresholds]\nmoderate = 2\ncomplex = 8')
    repo = make_repo(
        {".hybridflow.toml": 'schema = 1\nrisks = ["high-impact"]\nexclude = ["b/"]\nthresholds.complex = 9'}
    )
    monkeypatch.setenv("HYBRIDFLOW_EXCLUDE", "c/, d/")
    settings = Settings.load(home, repo.root)
    assert (settings.exclude, settings.risks) == (("c/", "d/"), ("high-impact",))
    assert (settings.thresholds.moderate, settings.thresholds.complex) == (2, 9)


def test_pyproject_is_read_and_a_broken_one_matters_only_if_it_is_ours(home, make_repo):
    repo = make_repo({"pyproject.toml": '[tool.hybridflow]\nexclude = ["x"]'})
    assert Settings.load(home, repo.root).exclude == ("x",)
    assert Settings.load(home, repo.write({"pyproject.toml": "[[["}).root) == Settings(runner_megabytes=0)
    with pytest.raises(InputError, match=r"pyproject\.toml is not valid TOML"):
        Settings.load(home, repo.write({"pyproject.toml": "[tool.hybridflow]\n= 1"}).root)


def test_a_repository_cannot_choose_where_things_are_stored(home, make_repo):
    settings = Settings.load(home, make_repo({".hybridflow.toml": "cache_in_repository = true"}).root)
    assert not settings.cache_in_repository
    assert settings.notes == ["Ignored `cache_in_repository` in .hybridflow.toml: only your own settings may set it."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exclud = []", "no setting 'exclud'. Did you mean 'exclude'"),
        ("thresholds.complx = 3", "Did you mean 'complex'"),
        ("cache_hours = -1", "cache_hours: Input should be greater than 0"),
        ("schema = 2", "has schema 2, and this version reads 1. Upgrade"),
        ('schema = "1"', "schema is the text '1', and not a number. Write 1, without quotes.$"),
        ("schema = 0", "schema is 0, which is no format's number. Write 1.$"),
        ("schema = 1.5", "no format's number"),
        ("schema = 2026-01-01", "no format's number"),
    ],
)
def test_wrong_settings_are_named(home, text, message):
    home.settings_file.write_text(text)
    with pytest.raises(InputError, match=message):
        Settings.load(home)


@pytest.mark.parametrize(("schema", "advice"), [("1", "without quotes"), (None, "Write 1"), (2, "Upgrade")])
def test_only_a_later_schema_asks_for_an_upgrade(tmp_path, schema, advice):
    file = tmp_path / ledger.FILE
    file.write_text(json.dumps({"schema": schema, "kind": "hybridflow-baseline"}))
    with pytest.raises(InputError, match=advice):
        read_baseline(file)
    with pytest.raises(InputError, match=advice), ledger.opened(tmp_path, []):
        pass
    assert file.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_alike_however_they_were_saved(home, encoding, newline):
    home.settings_file.write_bytes(f'# mine{newline}exclude = ["café"]{newline}'.encode(encoding))
    assert Settings.load(home).exclude == ("café",)

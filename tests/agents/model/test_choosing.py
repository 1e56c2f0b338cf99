import pytest

from hybridflow.config.errors import InputError
from hybridflow.config.models import choose_model
from hybridflow.config.settings import Settings
from hybridflow.flows.engine.environment import for_worker
from hybridflow.flows.engine.server import Server

LOCAL = "http://127.0.0.1:1/v1"
FILE = 'model = "anthropic"\nmodel_key = "filed"\n'


@pytest.fixture
def choose(home, monkeypatch, tmp_path):
    def run(flag=None, file="", **variables):
        home.settings_file.write_text(file)
        for name, value in variables.items():
            monkeypatch.setenv(name if name.endswith("API_KEY") else f"HYBRIDFLOW_{name}", value)
        return choose_model(Settings.load(home, tmp_path), flag)

    return run


def test_neither_a_key_nor_a_repository_turns_a_model_on(choose, tmp_path):
    (tmp_path / ".hybridflow.toml").write_text(f'model = "openai:a"\nmodel_url = "{LOCAL}"')
    assert choose(ANTHROPIC_API_KEY="a", OPENAI_API_KEY="b", MODEL_KEY="c") is None
    assert choose("none", FILE) is None


@pytest.mark.parametrize(
    ("flag", "file", "variables", "key"),
    [
        (None, FILE, {}, "filed"),
        (None, FILE, {"MODEL_KEY": "given"}, "given"),
        ("anthropic", "", {"ANTHROPIC_API_KEY": "own", "OPENAI_API_KEY": "other"}, "own"),
        ("anthropic", "", {"ANTHROPIC_API_KEY": "own", "MODEL_URL": LOCAL}, ""),
        ("openai:a", FILE, {"OPENAI_API_KEY": "own"}, "own"),
        (None, FILE, {"MODEL_URL": LOCAL}, ""),
        ("openai:a", f'model_url = "{LOCAL}"\nmodel_key = "filed"', {"OPENAI_API_KEY": "own"}, "filed"),
    ],
)
def test_a_key_goes_only_where_it_belongs(choose, flag, file, variables, key):
    choice = choose(flag, file, **variables)
    assert choice.key == key and "key" not in repr(choice)


@pytest.mark.parametrize(
    ("flag", "file", "variables", "says"),
    [
        ("antropic", "", {}, "Did you mean 'anthropic'"),
        ("openai", "", {}, "openai:NAME"),
        ("anthropic", "", {}, "needs a key"),
        ("openai:a", "", {"MODEL_URL": "localhost:11434"}, "has to be like"),
        ("openai:a", "", {"MODEL_URL": "http://me:4711@127.0.0.1"}, "no password"),
        ("openai:a", "", {"MODEL_KEY": "sk-ant-4711"}, "not sent to OpenAI"),
        ("anthropic", "", {"MODEL_KEY": "4711\u200b"}, "Copy it again"),
        ("anthropic", "model_key = 4711", {}, "model_key"),
    ],
)
def test_a_wrong_choice_is_explained_without_the_key(choose, flag, file, variables, says):
    with pytest.raises(InputError, match=says) as raised:
        choose(flag, file, **variables)
    assert "4711" not in str(raised.value)


def test_one_commands_model_does_not_pass_to_the_engines_worker(monkeypatch, tmp_path):
    for name in ("MODEL", "MODEL_URL", "MODEL_KEY"):
        monkeypatch.setenv(f"HYBRIDFLOW_{name}", "a")
    assert not [name for name in for_worker(tmp_path, Server("http://127.0.0.1:1/api", "")) if "_MODEL" in name]

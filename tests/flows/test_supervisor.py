from types import SimpleNamespace

import pytest

from hybridflow.config.errors import EngineError
from hybridflow.flows.engine import supervisor
from hybridflow.flows.engine.control import Engine
from hybridflow.flows.schedules import installing


def test_an_idle_engine_looks_for_work_after_a_request_and_now_and_then(home, monkeypatch):
    asked = []
    monkeypatch.setattr(installing, "install", lambda *_: None)
    own = supervisor.Supervisor(Engine(home), SimpleNamespace(call=lambda path, _: asked.append(path)))

    def looks(now, last_request):
        monkeypatch.setattr(supervisor, "time", SimpleNamespace(monotonic=lambda: now))
        asked.clear()
        assert own.tend(last_request) is False
        return bool(asked)

    moments = [(100, 99), (102, 99), (104, 103), (106, 103), (115, 103)]
    assert [looks(*each) for each in moments] == [True, False, True, False, True]


def test_an_engine_whose_environment_was_moved_says_so(home, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "old/bin/python"))
    with pytest.raises(EngineError, match=r"old/bin/python, was moved or removed.*hybridflow engine stop"):
        supervisor.Supervisor(Engine(home), None).tend(0)

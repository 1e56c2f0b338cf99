"""Whole commands with a model."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

API = {"path": "shop/api.py", "line": 11, "quote": "request.args"}
DB = {"path": "shop/db.py", "line": 4, "quote": "def connect"}
MARKUP = "<b>[bold]\x1b[2J"


def claim(text, at=API):
    return {"text": text, "evidence": [at]}


def good(call):
    if not call.form:
        return [("read", {"path": "shop/db.py"})] if not call.turn else None
    is_security = "security finding" in call.text
    return {
        "Ranking": {"files": [{"at": DB, "reason": "Every route opens it."}, {"at": API | {"line": 1}, "reason": "No."}]},
        "Notes": {"notes": [claim("Routes read their input first.")]},
        "Examination": {
            "verdicts": [{"finding": 1, "stands": False, "why": claim("A proxy filters it.")}] * is_security,
            "findings": [{"at": DB, "severity": "low", "cwe": 404, "message": "Never closed.", "fix": "Close it."}] * is_security,
        },
        "Choice": {"choice": 1, "why": claim("One place serves all routes.", DB)},
        "Answer": {"sentences": [claim(f"Count requests in `connect`. {MARKUP}", DB)]},
    }.get(call.form)  # fmt: skip


def test_a_model_changes_the_answer_and_its_claims_are_marked(server, shop, cli, model, provider, rate_limiting):
    def ask(*flags):
        return cli("ask", rate_limiting, "--repo", shop, *flags)

    plain, model.script = ask("--format", "json").json(), good
    assert not model.calls and plain["files"][0]["path"] == "shop/auth.py" and plain["model"] is None
    result = ask("--format", "json", "--model", provider)
    brief, requests = result.json(), len(model.calls)
    assert result.status == 0 and brief["files"][0]["path"] == "shop/db.py"
    assert brief["answer"][0]["evidence"][0]["line"] == 4 and brief["model"]["dropped"] == 1
    assert (brief["model"]["requests"], brief["model"]["input_tokens"]) == (requests, 1000 * requests)
    assert (brief["model"]["dollars"] is not None) == (provider == "anthropic")
    tiers = {each["name"]: each["model"].split("-")[1] for each in brief["agents"] if provider == "anthropic"}
    assert {name for name, tier in tiers.items() if tier == "haiku"} == tiers.keys() & {"explore", "pattern"}
    assert len(brief["agents"]) == 5 and all(each["usage"]["requests"] for each in brief["agents"])
    analysed = [each for each in brief["findings"] if not each["model"]]
    assert [each["id"] for each in analysed] == [each["id"] for each in plain["findings"]]
    assert analysed[0]["review"]["stands"] is False and len(brief["findings"]) == len(analysed) + 1

    # Only on the conflict does an agent see what another said, and then once.
    first_round = [each for each in model.calls if each.form not in ("Choice", "Answer")]
    assert not any("Every route opens it" in each.text or "A proxy" in each.text for each in first_round)
    heard = [each for each in model.calls if each.form == "Choice"]
    assert len(heard) == 2 and all(
        "Every route opens it" in each.text and "shop/auth.py" in each.text for each in heard
    )
    where = next(each for each in brief["consensus"]["decisions"] if each["topic"] == "where")
    assert (where["status"], where["recommendation"]) == ("agreed", "shop/db.py")

    shop.write({"tools/colours.py": "RED = 1"})
    text = " ".join(ask("--model", provider, "--verbose").out.split())
    assert ask("--model", provider, "--format", "json").json()["cached"] and len(model.calls) == requests
    assert text.startswith("Count requests in connect. <b>[bold]\\x1b[2J [shop/db.py:4] (model)")
    assert all(each in text for each in ("Never closed. (model)", "The model disputes this", "no request", "1 claim"))

    run = brief["run_url"].rpartition("/")[2]
    stored = [list(server.every(f"/{kind}/filter", {})) for kind in ("artifacts", "flow_runs", "task_runs", "logs")]
    assert "tokens in and" in str([each for each in stored[0] if each["flow_run_id"] == run])
    files = (
        each for each in Path(os.environ["HYBRIDFLOW_HOME"]).rglob("*") if each.is_file() and "ui" not in each.parts
    )
    assert model.key not in str(stored) + text and not any(model.key.encode() in each.read_bytes() for each in files)


@pytest.mark.parametrize("failing", ["", "Answer"])
def test_a_fault_exits_3_and_is_not_cached(server, shop, cli, model, failing):
    model.script = lambda call: (401, "authentication_error", model.key, {}) if call.form == failing else None
    asked = "ask", "/security the API", "--repo", shop, "--model", "openai:local"
    result = cli(*asked)
    assert result.status == 3 and "refused the key" in " ".join(result.out.split()) and "shop/api.py:12" in result.out
    assert model.key not in result.out + result.err
    model.script = lambda call: None
    assert cli(*asked).status == 0


def test_an_audit_shows_the_model_only_its_new_findings(server, make_repo, injection, cli, model, tmp_path):
    repo, baseline = make_repo({"old.py": injection("old", "cats")}), tmp_path / "baseline.json"
    cli("audit", "--repo", repo, "--write-baseline", baseline)

    def audit(*flags):
        return cli("audit", "--repo", repo, "--baseline", baseline, "--model", "anthropic", "--fail-on", "high", *flags)

    assert audit().status == 0 and not model.calls
    repo.write({"new.py": injection("new", "dogs")})
    model.script = lambda call: (529, "overloaded_error", "", {"retry-after": "0"})
    assert audit().status == 3
    why = claim("Only <staff> call it.", {"path": "new.py", "line": 1, "quote": "def new"})
    model.script = lambda call: {"verdicts": [{"finding": 1, "stands": False, "why": why}]} if call.form else None
    result = audit("--format", "json")
    assert result.status == 1 and result.json()["findings"][0]["review"]["stands"] is False
    assert all("dogs" in each.text and "cats" not in each.text for each in model.calls)
    model.calls.clear()
    assert "disputes this: Only &lt;staff&gt;" in audit("--format", "html").out and not model.calls


@pytest.mark.parametrize("arguments", [["ask", "Check if the orders are secure"], ["audit"]], ids=["ask", "audit"])
def test_ctrl_c_does_not_wait_for_the_model(server, shop, model, command, eventually, arguments):
    model.script = lambda call: model.release.wait() and None
    with subprocess.Popen(
        [command, *arguments, "--repo", shop, "--model", "openai:local"],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"HYBRIDFLOW_MODEL_SECONDS": "3000"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            eventually(lambda: model.calls or run.poll() is not None)
            run.send_signal(signal.SIGINT)
            errors = run.communicate(timeout=90)[1]
            assert (run.returncode, "Traceback" in errors) == (130, False), errors
        finally:
            run.kill()


# Read now, since the tests' environment is cleared of such variables.
LLAMA = os.environ.get("LLAMA_SERVER_URL")


@pytest.mark.skipif(not LLAMA, reason="LLAMA_SERVER_URL names no llama.cpp server")
def test_a_real_llama_cpp_server(server, shop, cli, monkeypatch):
    """A tiny model will do. It may talk nonsense, but the server has to accept every request."""
    monkeypatch.setenv("HYBRIDFLOW_MODEL_URL", LLAMA)
    monkeypatch.setenv("HYBRIDFLOW_MODEL_CONTEXT", "600")
    monkeypatch.setenv("HYBRIDFLOW_MODEL_REPLY", "300")
    asked = "ask", "/security the API", "--repo", shop, "--format", "json"
    plain, result = cli(*asked).json(), cli(*asked, "--model", "openai:local")
    brief, codebase = result.json(), shop.codebase()
    print(brief["agents"], brief["model"])
    assert result.status == (0 if brief["complete"] else 3)
    assert all(each["usage"]["requests"] >= 2 and each["usage"]["output_tokens"] for each in brief["agents"])
    assert all(not each["error"] or "stronger model" in each["error"] for each in brief["agents"])
    assert {each["id"] for each in plain["findings"]} <= {each["id"] for each in brief["findings"]}
    cited = [
        *brief["findings"],
        *(at for each in (*brief["answer"], *brief["observations"]) for at in each["evidence"]),
    ]
    assert all(each["quote"] in codebase.lines(each["path"])[each["line"] - 1] for each in cited)

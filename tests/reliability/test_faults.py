"""An error that nobody expected is one line, a log and exit 3. One that hybridflow raises stays itself."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import pytest
from mcp import Client

from hybridflow.cli.assistant import server as mcp_server
from hybridflow.cli.assistant import tools
from hybridflow.config import faults
from hybridflow.config.errors import HybridflowError, InputError
from hybridflow.flows import ask, audit


def log_named_in(text):
    return Path(re.search(r"The traceback is in (\S+\.log)", text)[1])


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def in_the_command(statement):
    return f"""
        import sys, threading, hybridflow.cli.main
        def fail(*_):
            {statement}
        hybridflow.cli.main.run = fail
    """


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        (in_the_command("fail()"), "RecursionError"),
        (in_the_command("raise BaseException('a panic\\nin \\x1b[2Jhttps://me:hunter2@host')"), "a panic in"),
        (in_the_command("sys.exit(1)"), "SystemExit"),
        (in_the_command("(thread := threading.Thread(target=lambda: 1 / 0)).start(); thread.join()"), "ZeroDivision"),
        ("import sys; sys.modules['cyclopts'] = None", "cyclopts"),
        ("import sys; sys.modules['platformdirs'] = None", "platformdirs"),
    ],
    ids=["recursion", "no Exception", "a library exits", "in a thread", "an import", "the import that finds the home"],
)
def test_an_unexpected_error_is_one_line_a_log_and_exit_3(process, monkeypatch, tmp_path, before, cause):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    result = process("engine", "status", before=before)
    assert (result.status, result.err.count("\n"), cause in result.err) == (3, 1, True), result.err
    assert "hunter2" not in result.err and "\x1b" not in result.err
    log = log_named_in(result.err)
    assert ("Traceback" in log.read_text(), log.stat().st_mode & 0o077) == (True, 0)


def test_an_error_that_a_library_logs_shows_no_traceback(process):
    logged = "import logging; logging.getLogger('asyncio').error('Task failed', exc_info=ValueError('odd'))"
    result = process("engine", "status", before=in_the_command(logged))
    assert (result.status, result.err.count("\n"), "odd" in log_named_in(result.err).read_text()) == (0, 1, True)


def test_a_hook_that_cannot_be_imported_lets_the_prompt_through(process):
    broken = "import sys; sys.modules['hybridflow.cache.git'] = None"
    result = process("hook", before=broken, input=json.dumps({"prompt": "Refactor it"}))
    assert (result.status, result.out, log_named_in(result.err).is_file()) == (0, "", True)


def test_output_that_cannot_be_written_is_exit_3(command):
    with Path(__file__).open() as read_only:
        done = subprocess.run([command, "engine", "status"], stdout=read_only, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "Standard output" in done.stderr) == (3, 1, True)


def test_old_logs_go(home):
    for _ in range(25):
        last = log_named_in(faults.log(ValueError()))
    assert (len(list(home.logs.iterdir())), last.is_file()) == (20, True)


def test_the_mcp_server_answers_with_the_line_and_goes_on(shop, monkeypatch):
    async def talk():
        async with Client(mcp_server.build(shop.root)) as client:
            with monkeypatch.context() as patch:
                patch.setattr(tools, "search_codebase", raising(BaseException("a panic")))
                failed = await client.call_tool("search", {"prompt": "orders"})
            return failed, await client.call_tool("search", {"prompt": "orders"})

    failed, answered = asyncio.run(talk())
    assert (failed.is_error, answered.is_error) == (True, False)
    assert "a panic" in log_named_in(failed.content[0].text).read_text()


def test_a_forked_agent_that_panics_or_cannot_send_its_result_is_a_failed_agent(server, shop, process):
    broken = """
        import os
        from hybridflow.agents.audit import scanning
        from hybridflow.codebase.syntax import parsed
        real, parsed.cores = scanning.scan, lambda: 2
        def scan(agent, *rest):
            if agent == "pattern":
                raise BaseException("a panic")
            return real(agent, *rest) if agent == "security" else lambda: "no pickle"
        scanning.scan = scan
    """
    result = process("audit", "--repo", shop, "--fail-on", "low", "--format", "json", before=broken)
    errors = {run["name"]: run["error"] for run in result.json()["agents"]}
    assert (result.status, errors["security"], "pickle" in errors["performance"]) == (3, None, True)
    assert ", in scan\n" in log_named_in(errors["pattern"]).read_text()


def test_since_in_a_blobless_clone_gives_its_own_message(server, make_repo, injection, cli, tmp_path):
    origin = make_repo({"a.py": "x = 1"}, "origin").commit(files={"a.py": injection()})
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", "--filter=blob:none", origin.root.as_uri(), tmp_path / "clone")
    result = cli("audit", "--repo", tmp_path / "clone", "--since", "HEAD~1")
    assert re.fullmatch(rf"hybridflow: {re.escape(str(tmp_path))}/clone lacks files of the commit .*\n", result.err)
    assert result.status == 3


@pytest.mark.parametrize(
    ("place", "run"),
    [
        ("hybridflow.agents.audit.scanning.scan", lambda repo: audit(repo=repo)),
        ("hybridflow.agents.audit.composing.Tally.audit", lambda repo: audit(repo=repo)),
        ("hybridflow.tasks.research.run_agent", lambda repo: ask("Refactor the orders", repo=repo, agent=True)),
        ("hybridflow.tasks.research.compose", lambda repo: ask("Refactor the orders", repo=repo, agent=True)),
    ],
    ids=["an auditor", "an audit's flow", "a researcher", "a task"],
)
def test_bad_input_that_is_found_inside_a_flow_reaches_the_caller_as_itself(server, shop, monkeypatch, place, run):
    # This imports Prefect with hybridflow's settings, before the patch would.
    audit(repo=shop.root, only="pattern")
    monkeypatch.setattr(place, raising(error := InputError("That is wrong. Correct it.")))
    with pytest.raises(InputError) as raised:
        run(shop.root)
    assert raised.value is error
    (last,) = server.call(
        "/flow_runs/filter", {"sort": "START_TIME_DESC", "limit": 1, "flow_runs": {"tags": {"all_": ["repo:shop"]}}}
    )
    assert (last["state_name"], last["state"]["message"]) == ("Failed", str(error))


def test_an_unexpected_error_inside_a_flow_is_logged(server, shop, monkeypatch):
    monkeypatch.setattr("hybridflow.agents.audit.composing.Tally.audit", raising(KeyError("odd")))
    with pytest.raises(HybridflowError, match=r"^Unexpected error \(KeyError: 'odd'\)") as raised:
        audit(repo=shop.root)
    assert "in audit\n" in log_named_in(str(raised.value)).read_text()

"""What hybridflow asks of the machine that it runs on."""

import json
import os
import re
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[2]
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open(os.environ["CONNECTIONS"], "a") as log:
        print(os.getpid(), host, file=log)
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError("This test lets nothing leave the machine.")

sys.addaudithook(watch)
"""


def test_a_full_run_opens_no_connection_beyond_loopback(shop, process, tmp_path, rate_limiting):
    """Every Python process is watched, the engine too. Opting out of telemetry is left to the product."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WATCHER)
    log = tmp_path / "connections"
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "CONNECTIONS": str(log)}
    variables = {name: value for name, value in variables.items() if name not in ("DO_NOT_TRACK", "CI")}
    for arguments in ["ask", rate_limiting], ["ask", rate_limiting], ["audit"], ["advise"], ["check-agents"]:
        assert process(*arguments, "--repo", shop, env=variables).status == 0
    assert len(process("runs", "--format", "json", env=variables).json()["runs"]) == 3
    engine = process("engine", "status", "--format", "json", env=variables).json()["pid"]
    seen = [line.split() for line in log.read_text().splitlines()]
    assert {host.strip("b'") for _, host in seen} == {"127.0.0.1"}
    assert str(engine) in {pid for pid, _ in seen}


def test_the_answers_are_the_same_without_fork_or_linuxs_calls(server, shop, process, modules, rate_limiting):
    shop.write(modules(40))
    elsewhere = """
        import os, multiprocessing.popen_fork, sys
        del os.fork
        from hybridflow.codebase.syntax import parsed
        parsed._WORTH_NEW_PROCESSES = {}
        vars(os).pop("sched_getaffinity", None)
        if hasattr(os, "process_cpu_count"):
            os.process_cpu_count = os.cpu_count
    """

    def answers(before):
        common = "--repo", shop, "--no-cache", "--format", "json"
        brief = process("ask", rate_limiting, *common, before=before).json()
        audit = process("audit", *common, before=before).json()
        assert brief["complete"] and audit["complete"] and audit["findings"]
        kept = {name: brief[name] for name in ("files", "plan", "findings", "consensus", "rounds")}
        return json.dumps([kept, audit["findings"], audit["routes"]])

    in_threads, in_new_processes = elsewhere.format(1000), elsewhere.format(40)
    assert answers(in_threads) == answers(in_new_processes) == answers("")


def test_an_audit_whose_flows_are_shared_out_finds_the_same(server, make_repo, process):
    store = "def run_{0}(text):\n    cursor.execute('SELECT 1 FROM t WHERE ' + text)\n"
    view = "from store{0} import run_{0}\ndef show(request):\n    run_{0}(request.GET['a'])\n"
    repo = make_repo(
        {f"{kind}{n}.py": text.format(n) for n in range(20) for kind, text in (("store", store), ("view", view))}
    )
    arguments = "audit", "--only", "security", "--repo", repo, "--format", "json"
    sharing = "from hybridflow.codebase.dataflow import cross_file; cross_file._WORTH_SHARING = 1"
    helped = process(*arguments, before=sharing).json()
    assert len(helped["findings"]) == 20
    assert helped["findings"] == process(*arguments, "--no-cache", before=sharing + "000").json()["findings"]


def test_an_agent_whose_process_dies_is_a_failed_agent(server, shop, process):
    dying = """
        import os
        from hybridflow.agents.audit import scanning
        real, parent = scanning.scan, os.getpid()
        def scan(agent, *rest):
            if agent == "pattern" and os.getpid() != parent:
                os.kill(os.getpid(), 9)
            return real(agent, *rest) if agent == "security" else 1 / 0
        scanning.scan = scan
    """
    result = process("audit", "--repo", shop, "--format", "json", before=dying)
    runs = {each["name"]: each for each in result.json()["agents"]}
    assert (result.status, [each["status"] for each in runs.values()]) == (3, ["ok", "failed", "failed"])
    cause, _, log = runs["performance"]["error"].partition(". The traceback is in ")
    assert (cause, ", in scan\n" in Path(log).read_text()) == ("ZeroDivisionError: division by zero", True)


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2, which Debian 12 ships, matches `(?:a|b)*+` wrongly. `(?>(?:a|b)*)` means the same, and works."""
    folders = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values()
    sources = {path: path.read_text(encoding="utf-8") for name in folders for path in (PROJECT / name).rglob("*.py")}
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert sources
    assert [path for path, text in sources.items() if possessive.search(text)] == []

"""A process that is killed or interrupted, at the worst moment."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from pydantic import TypeAdapter

from hybridflow.cache.store import Store
from hybridflow.components.advisor import history

KILLED = -signal.SIGKILL


def dying(module, name, when="True"):
    """Python that kills its process in place of a call. `calls` counts them."""
    owner, _, last = f"module.{name}".rpartition(".")
    return f"""
        import os, importlib, itertools
        module, counter = importlib.import_module({module!r}), itertools.count(1)
        real = {owner}.{last}
        def dying(*arguments, **options):
            calls = next(counter)
            return os.kill(os.getpid(), 9) if {when} else real(*arguments, **options)
        {owner}.{last} = dying
    """


@pytest.mark.parametrize(
    "moment",
    [
        dying("hybridflow.codebase.search.index", "_documents", "calls == 3"),
        # After the commit, and before the manifest says so.
        dying("hybridflow.codebase.search.index", "write_atomically", "calls == 2"),
        dying("diskcache", "Cache.set", "calls == 3"),
    ],
    ids=["among the documents", "before the manifest", "in the cache's transaction"],
)
def test_a_kill_while_indexing_leaves_the_next_search_right(make_repo, process, cli, modules, moment):
    repo = make_repo(modules(6, "old") | {"kept.py": "def steady_name(): pass"})
    assert cli("search", "old_aaa0", "--repo", repo).status == 0
    repo.write(modules(6, "fresh"))
    assert process("search", "anything", "--repo", repo, before=moment).status == KILLED

    def symbols(prompt):
        files = cli("search", prompt, "--repo", repo, "--format", "json").json()["files"]
        return [symbol["name"] for file in files for symbol in file["symbols"]]

    assert symbols("fresh_aaa0")[0] == "fresh_aaa0"
    assert symbols("steady_name") == ["steady_name"]
    # The files go back to what the last whole index had, which the half-written one does not.
    repo.write(modules(6, "old"))
    assert symbols("old_aaa0")[0] == "old_aaa0"
    assert repo.codebase().index.size == 7


def test_a_kill_in_a_cache_write_keeps_what_was_stored(tmp_path):
    store, number = Store(tmp_path / "store", 1), TypeAdapter(int)
    store.put("kept", 1, number)
    script = f"""{dying("diskcache", "Cache.set", "calls == 3")}
        from pathlib import Path
        from hybridflow.cache.store import Store
        Store(Path({str(store.folder)!r}), 1).put_many(dict.fromkeys(["kept", "a", "b"], b"2"))
    """
    assert subprocess.run([sys.executable, "-c", f"if True:{script}"]).returncode == KILLED
    assert [store.get(name, number) for name in ("kept", "a", "b")] == [1, None, None]
    store.put("a", 3, number)
    assert store.get("a", number) == 3


def test_a_kill_in_a_baseline_write_keeps_the_old_one(server, make_repo, process, cli, injection, tmp_path):
    repo, baseline = make_repo({"a.py": injection()}), tmp_path / "accepted" / "baseline.json"
    baseline.parent.mkdir()
    arguments = "audit", "--repo", repo, "--write-baseline", baseline
    assert cli(*arguments).status == 0
    before = baseline.read_bytes()
    repo.write({"b.py": injection("other", "orders")})
    moment = dying("pathlib", "Path.replace", "str(arguments[1]).endswith('baseline.json')")
    assert process(*arguments, before=moment).status == KILLED
    assert baseline.read_bytes() == before

    (left,) = set(baseline.parent.iterdir()) - {baseline}
    os.utime(left, (0, 0))
    assert cli(*arguments).status == 0
    assert len(json.loads(baseline.read_text())["findings"]) == 2
    assert list(baseline.parent.iterdir()) == [baseline]


def test_a_kill_in_a_history_write_keeps_the_earlier_prompts(shop, process, cli, home):
    assert cli("ask", "Fix the first", "--repo", shop).status == 0
    moment = dying("pathlib", "Path.replace", "str(arguments[1]).endswith('history.jsonl')")
    assert process("ask", "Fix the second", "--repo", shop, before=moment).status == KILLED
    assert cli("ask", "Fix the third", "--repo", shop).status == 0
    entries, unread = history.read(history.folder_of(home, shop.root))
    assert ([each.prompt for each in entries], unread) == (["Fix the first", "Fix the third"], 0)


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    ("stage", "arguments"),
    [
        ("hybridflow.codebase.files.contents.load", ["audit"]),
        ("hybridflow.agents.audit.scanning.scan", ["audit"]),
        ("hybridflow.tasks.research.run_agent", ["ask", "Refactor the widgets", "--path", "research"]),
    ],
    ids=["parsing", "auditing", "researching"],
)
def test_an_interrupted_run_ends_and_leaves_no_process(
    server, make_repo, modules, eventually, tmp_path, stage, arguments, sign
):
    """The work never ends by itself, so a run that waited for it would never end either."""
    repo, stuck = make_repo(modules(40)), tmp_path / "stuck"
    module, _, name = stage.rpartition(".")
    script = (
        f"import importlib, signal, time; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"setattr(importlib.import_module({module!r}), {name!r}, lambda *_: (open({str(stuck)!r}, 'w'), time.sleep(3600)))\n"
        "from hybridflow.cli.start import main; main()"
    )
    program = [sys.executable, "-P", "-c", script, *arguments, "--repo", repo]
    run = psutil.Popen(program, stderr=subprocess.PIPE, text=True, start_new_session=True)
    family = [run]

    def own_runs():
        runs = server.call("/flow_runs/filter", {"sort": "START_TIME_DESC"})
        return [each for each in runs if each["parameters"].get("repository") == str(repo.root)]

    def tasks():
        query = {"flow_runs": {"id": {"any_": [each["id"] for each in own_runs()]}}}
        return {each["state_type"] for each in server.call("/task_runs/filter", query)}

    try:
        eventually(stuck.exists)
        family += run.children(recursive=True)
        # A terminal signals the whole group. A kill reaches the one process.
        os.killpg(run.pid, sign) if sign == signal.SIGINT else run.kill()
        errors = run.communicate(timeout=90)[1]
        assert (run.returncode, "Traceback" in errors) == (130 if sign == signal.SIGINT else KILLED, False), errors
        eventually(lambda: not any(map(is_running, family)))
        if sign == signal.SIGINT and "contents" not in stage:
            assert [each["state_type"] for each in own_runs()] == ["CANCELLED"]
            eventually(lambda: tasks() == {"COMPLETED", "CANCELLED"}, 30)
    finally:
        for each in filter(is_running, family):
            each.kill()


def test_an_interrupted_pool_is_quiet_when_it_learns_of_its_processes_deaths_first():
    script = """
import concurrent.futures.process, os, signal, time
from hybridflow.codebase import processes

def work(number):
    if number == 1:
        time.sleep(0.3)
        os.kill(os.getppid(), signal.SIGINT)
    time.sleep(3600)

def shutdown_late(pool, **_):
    pool._executor_manager_thread.join()

signal.signal(signal.SIGINT, signal.default_int_handler)
concurrent.futures.process.ProcessPoolExecutor.shutdown, processes.cores = shutdown_late, lambda: 2
try:
    list(processes.map_jobs(work, range(50), processes=True, batch=1))
except KeyboardInterrupt:
    print("interrupted")
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, timeout=90)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

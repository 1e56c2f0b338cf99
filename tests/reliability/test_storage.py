"""A home that is full, read-only or damaged."""

import ctypes
import gc
import os
import resource
import sqlite3

import pytest

from hybridflow.components.advisor import history
from hybridflow.flows.engine.control import Engine


def on_a_full_disk():
    """No file can grow beyond this."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


def as_an_ordinary_user():
    if os.geteuid() == 0:
        drop_capability, overrides_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_capability, overrides_permissions) == 0


COMMANDS = [["search", "orders"], ["ask", "Check if the orders are secure"], ["audit"], ["engine", "start"]]


def with_repo(arguments, repo):
    return arguments if arguments[0] == "engine" else [*arguments, "--repo", repo]


@pytest.mark.parametrize("arguments", COMMANDS, ids=lambda each: each[0])
def test_a_full_disk_is_one_clear_line_and_does_no_harm(shop, process, cli, home, arguments):
    result = process(*with_repo(arguments, shop), preexec_fn=on_a_full_disk)
    assert result.status == 3
    (line,) = [each for each in result.err.splitlines() if each.startswith("hybridflow: ")]
    assert str(home.config) in line and "free space" in line
    assert cli("search", "orders", "--repo", shop, "--format", "json").json()["files"]


def test_a_full_disk_costs_nothing_that_was_cached(shop, process, cli):
    arguments = "ask", "Fix a typo in the orders", "--repo", shop, "--format", "json"
    assert cli(*arguments).json()["cached"] is False
    process("ask", "Fix a typo in the customers", "--repo", shop, preexec_fn=on_a_full_disk)
    assert cli(*arguments).json()["cached"] is True


def test_a_result_that_does_not_fit_leaves_the_old_file(server, shop, process, tmp_path):
    report = tmp_path / "report.json"
    report.write_text("the last report")
    full = """
        import errno, os
        def fsync(descriptor):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.fsync = fsync
    """
    result = process("audit", "--repo", shop, "--format", "json", "--output", report, before=full)
    assert (result.status, report.read_text()) == (3, "the last report")
    assert f"{report} could not be used: No space left on device" in result.err
    assert not list(tmp_path.glob(".writing-*"))


@pytest.mark.parametrize("is_used", [False, True], ids=["new", "used"])
@pytest.mark.parametrize("arguments", COMMANDS, ids=lambda each: each[0])
def test_a_read_only_home_is_one_clear_line(shop, process, cli, home, arguments, is_used):
    if is_used:
        assert cli("ask", "Fix a typo in the orders", "--repo", shop).status == 0
        # That closes the cache's database, as the end of a real command does, and SQLite then removes its log.
        gc.collect()
    paths = [home.config, *home.config.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        result = process(*with_repo(arguments, shop), preexec_fn=as_an_ordinary_user)
    finally:
        for path in paths:
            path.chmod(0o700)
    assert result.status == 3
    (line,) = [each for each in result.err.splitlines() if each.startswith("hybridflow: ")]
    assert str(home.config) in line and "HYBRIDFLOW_HOME" in line


def test_every_file_of_the_cache_may_be_rubbish(shop, cli, home):
    arguments = "ask", "Fix a typo in the orders", "--repo", shop, "--format", "json"
    first = cli(*arguments).json()
    for path in filter(lambda each: each.is_file(), list(home.cache.rglob("*"))):
        path.write_bytes(b"\xff rubbish" * 900)
    again = cli(*arguments).json()
    assert (again["cached"], again["files"]) == (False, first["files"])
    assert cli(*arguments).json()["cached"] is True


def test_a_damaged_history_of_prompts_is_set_aside(shop, cli, home):
    cli("ask", "Fix the first", "--repo", shop)
    folder = history.folder_of(home, shop.root)
    newer = b'{"schema": 2, "said": "by a later version"}\n'
    damaged = (folder / history.FILE).read_bytes() + newer + b'\xff\x00{"schema": 1, "at'
    (folder / history.FILE).write_bytes(damaged)
    cli("ask", "Fix the second", "--repo", shop)
    assert [each.read_bytes() for each in folder.glob("*.damaged-*")] == [damaged]
    assert [each.prompt for each in history.read(folder)[0]] == ["Fix the first", "Fix the second"]
    assert newer in (folder / history.FILE).read_bytes()


def test_the_engine_starts_over_a_damaged_history_stale_locks_and_a_damaged_state(home, process):
    engine = Engine(home)
    database = engine.folder / "prefect" / "prefect.db"
    database.parent.mkdir(parents=True)
    with sqlite3.connect(database) as connection:
        connection.execute("create table flow_run (name text)")
        connection.executemany("insert into flow_run values (?)", [("a run " * 50,)] * 500)
    connection.close()
    whole = database.read_bytes()
    damaged = whole[:8192] + b"\xff" * 20_000 + whole[28_192:]
    database.write_bytes(damaged)
    for name in ("running.lock", "control.lock", "leases.lock", "engine.json"):
        (engine.folder / name).write_text(str(os.getpid()))

    started = process("engine", "start", "--format", "json")
    (aside,) = database.parent.glob("damaged-*/prefect.db")
    assert aside.read_bytes() == damaged
    assert str(aside.parent) in started.err
    assert started.json()["running"] is True
    assert process("runs", "--format", "json").json()["runs"] == []

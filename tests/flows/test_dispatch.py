import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from hybridflow.flows import ask

SERVER = str(Path(__file__).with_name("tool_server.py"))


@pytest.fixture
def call(cli, shop):
    return lambda *arguments: cli(*arguments, "--repo", shop)


@pytest.fixture
def own_server(home):
    def define(command=sys.executable, args=(SERVER,), seconds=120):
        definition = f"[mcp_servers.own]\ncommand = {json.dumps(command)}\nargs = {json.dumps(args)}"
        home.settings_file.write_text(f"tool_seconds = {seconds}\n{definition}")

    return define


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("/explroe the cart", "Did you mean '/explore'"),
        ("/plan", "/plan needs a task"),
        ("/prompt-technical --agnet x", "has no flag --agnet"),
        ("/prompt-technical --agent --manual x", "exclude one another"),
        ("/audit the cart", "Write /audit, with any of"),
        ("/audit secrity", "Did you mean 'security'"),
        ("@repo search query:x", "Write @repo.search"),
        ("@rpo.search query:x", "Did you mean 'repo'"),
        ("@repo.serch query:x", "Did you mean 'search'"),
        ('@repo.search query:"x', "is not closed"),
        ("@repo.search", "needs the parameter 'query'. Write @repo.search query:TEXT [limit:INTEGER]"),
        ("@repo.search query:x limt:2", "Did you mean 'limit'"),
        ("@repo.search query:x limit:many", "limit: 'many' is not of type 'integer'"),
        ("@repo.read path:shop/apy.py", "Did you mean 'shop/api.py'"),
        ("@repo.read path:../outside.txt", "no file that hybridflow reads"),
        ("@repo.read path:link.txt", "It is skipped: a link"),
        ("@repo.read path:.env", "may hold secrets"),
        ("@repo.read path:shop/api.py start:999", "none in that range"),
    ],
)
def test_a_wrong_command_is_one_line_and_status_2(shop, call, prompt, cause):
    shop.write({"../outside.txt": "secret", ".env": "A=secret"})
    (shop.root / "link.txt").symlink_to("../outside.txt")
    result = call("ask", prompt)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_the_built_in_tools(shop, call):
    shop.write({"errors/404.py": "# ```\x1b[2J\nmissing = 404\n"})
    assert [
        each["path"] for each in call("ask", "@repo.search query:404 limit:1", "--format", "json").json()["files"]
    ] == ["errors/404.py"]
    (defined,) = ask("@repo.symbol name:auth_required", repo=shop.root).result.data["definitions"]
    assert (defined["path"], [use["line"] for use in defined["uses"]]) == ("shop/auth.py", [16, 23, 29])
    assert (
        call("ask", "@repo.read path:./errors/404.py start:2").out
        == "errors/404.py, lines 2 to 2 of 2.\n2  missing = 404\n"
    )
    assert "````text\n1  # ```\\x1b[2J\n" in call("ask", "@repo.read path:errors/404.py", "--format", "markdown").out


def test_a_broken_list_of_servers_matters_only_to_a_call_that_needs_it(shop, call):
    shop.write({".mcp.json": "{"})
    assert [call("ask", prompt).status for prompt in ("@repo.search query:a", "@jane.doe says hello", "/help")] == [
        0
    ] * 3
    assert ".mcp.json is not valid JSON" in call("ask", "@docs.find a:1").err
    shop.write({".mcp.json": {"servers": {}}})
    assert 'has no "mcpServers"' in call("tools", "list").err
    shop.write({".mcp.json": {"mcpServers": {"bad": {"args": "x"}, "good": {"command": "x"}}}})
    assert "good, not approved, runs x" in call("tools", "list").out


def test_help_lists_what_can_be_run(shop, call):
    shop.write(
        {".claude/commands/ship.md": "---\ndescription: Ship it\n---\nx", ".mcp.json": {"mcpServers": {"docs": {}}}}
    )
    out = call("ask", "/help").out
    assert all(
        text in out
        for text in ("/prompt-technical [--manual | --agent] TASK", "Ship it", "@repo.symbol name:", "@docs.")
    )


def test_slash_commands_reach_their_executors(server, shop, call):
    shop.write({".claude/commands/ship.md": "Fix $ARGUMENTS !`touch ran` $(touch ran)"})
    planned = call("ask", "/plan Rename `auth_required`", "--format", "json").json()
    assert ([run["name"] for run in planned["agents"]], planned["plan"][0]["paths"]) == (["plan"], ["shop/auth.py"])
    assert len(ask("/security", repo=shop.root).findings) == 3
    assert call("ask", "/audit performance").out.startswith("1 finding (1 medium) in 4 files.")
    assert ask("/ship the invoices", repo=shop.root).files[0].path == "shop/api.py"
    assert list(shop.root.rglob("ran")) == []


def test_a_server_of_the_users_is_called_over_standard_input(own_server, call, home, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "private")
    own_server()
    answered = call("ask", "@own.repeat text:12 times:2")
    assert (answered.status, answered.out) == (0, "@own.repeat answered.\n1212\n")
    assert call("ask", "@own.surroundings", "--format", "json").json()["result"]["data"] == {"folder": str(home.config)}
    assert "@own.repeat text:TEXT [times:INTEGER]" in call("tools", "list", "own").out


@pytest.mark.parametrize(
    ("prompt", "definition", "status", "cause"),
    [
        ("@own.repaet text:a", {}, 2, "Did you mean 'repeat'"),
        ("@own.repeat times:2", {}, 2, "needs the parameter 'text'"),
        ("@own.repeat text:a times:10", {}, 3, "That is too often"),
        ("@own.die", {}, 3, "Its last words were: out of memory"),
        ("@own.any", {"command": "no-such-program"}, 3, "cannot start: 'no-such-program'"),
        ("@own.any", {"args": ["-c", "print('hello')"]}, 3, "The server 'own' failed"),
        ("@own.any", {"args": ["${UNSET_TOKEN}"]}, 2, "needs the variable UNSET_TOKEN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_call_that_fails_says_why(own_server, call, prompt, definition, status, cause):
    own_server(**definition)
    result = call("ask", prompt)
    assert (result.status, result.err.count("\n") <= 1) == (status, True)
    assert cause in result.err + result.out


def test_a_server_that_hangs_is_given_up_on_and_ended(own_server, call, home):
    own_server("sh", ["-c", "echo $$ > pid; exec sleep 600"], seconds=1)
    result = call("ask", "@own.hang")
    assert (result.status, "did not answer within 1 s" in result.err) == (3, True)
    with pytest.raises(ProcessLookupError):
        os.kill(int((home.config / "pid").read_text()), 0)


def test_a_repositorys_server_starts_only_as_it_was_approved(shop, call, cli, make_repo, home, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "t")
    script = f'touch started; exec "{sys.executable}" "{SERVER}"'
    definition = {"command": "sh", "args": ["-c", script], "env": {"A_TOKEN": "${MY_TOKEN}-${NONE:-x}"}}
    settings = '[mcp_servers.docs]\ncommand = "sh"\nargs = ["-c", "touch started"]'
    shop.write({".mcp.json": {"mcpServers": {"docs": definition}}, ".hybridflow.toml": settings})
    home.settings_file.write_text("tool_seconds = 120")

    def is_refused(result):
        return (
            result.status == 2 and "tools approve docs" in result.err and not list(home.config.parent.rglob("started"))
        )

    assert is_refused(call("ask", "@docs.surroundings"))
    assert is_refused(call("tools", "list", "docs"))
    assert "${MY_TOKEN}" in call("tools", "approve", "docs").out
    elsewhere = make_repo({".mcp.json": {"mcpServers": {"docs": definition}}})
    assert is_refused(cli("ask", "@docs.surroundings", "--repo", elsewhere))
    assert ask("@docs.surroundings", repo=shop.root).result.data == {"folder": str(shop.root), "A_TOKEN": "t-x"}
    (shop.root / "started").unlink()

    shop.write({".mcp.json": {"mcpServers": {"docs": definition | {"env": {"B": "${MY_TOKEN}"}}}}})
    assert is_refused(call("ask", "@docs.surroundings"))
    call("tools", "approve", "docs")
    call("tools", "revoke", "docs")
    assert call("tools", "list", "--format", "json").json()["servers"][0]["approved"] is False


def test_a_server_is_called_over_http(call, home, eventually, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("MY_TOKEN", "hunter2")
    address = f"http://127.0.0.1:{port}/mcp?key=${{MY_TOKEN}}"
    home.settings_file.write_text(f'[mcp_servers.web]\nurl = "{address}"\nheaders = {{ X-Key = "${{MY_TOKEN}}" }}')
    down = call("ask", "@web.repeat text:a")
    assert (down.status, "The server 'web' failed" in down.err, "hunter2" in down.err) == (3, True, False)

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, SERVER, str(port)]) as process:
        try:
            eventually(is_listening)
            assert call("ask", "@web.header name:x-key").out.endswith("\nhunter2\n")
            assert call("ask", "@web.die").status == 3
        finally:
            process.kill()

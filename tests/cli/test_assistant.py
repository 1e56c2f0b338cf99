"""`init`, `hook` and `mcp`."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from mcp import Client, StdioServerParameters

from hybridflow.config.settings import Settings

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
THEIRS = {
    SETTINGS: {
        "permissions": {"allow": ["Bash(café:*)"]},
        "hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "./greet.sh"}]}]},
    },
    SERVERS: {"mcpServers": {"db": {"command": "db-server"}}},
}


def stored(repo, name):
    return json.loads((repo.root / name).read_text(encoding="utf-8"))


def test_init_shows_and_adds_and_keeps_what_is_there(make_repo, cli, home):
    repo = make_repo(THEIRS)
    assert '+    "hybridflow": {' in cli("init", "--repo", repo, "--dry-run").out
    assert repo.git("status", "--porcelain") == ""
    assert "hook" in cli("init", "--repo", repo).out
    theirs, ours = stored(repo, SETTINGS)["hooks"]["UserPromptSubmit"]
    assert theirs == THEIRS[SETTINGS]["hooks"]["UserPromptSubmit"][0]
    assert ours["hooks"][0]["command"].endswith("hybridflow hook") and ours["hooks"][0]["timeout"] == 10
    assert list(stored(repo, SERVERS)["mcpServers"]) == ["db", "hybridflow"]
    assert Settings.load(home, repo.root).model_dump() == Settings(runner_megabytes=0).model_dump()
    assert cli("init", "--repo", repo, "--format", "json").json()["changes"] == []
    cli("init", "--repo", repo, "--remove")
    assert {name: stored(repo, name) for name in THEIRS} == THEIRS
    assert not (repo.root / ".hybridflow.toml").exists()


def test_removing_leaves_a_new_repository_as_it_was_but_for_edited_settings(shop, cli, home):
    cli("init", "--repo", shop)
    file = shop.root / ".hybridflow.toml"
    file.write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", file.read_text()))
    assert Settings.load(home, shop.root).audit.low_confidence
    cli("init", "--repo", shop, "--remove")
    assert shop.git("status", "--porcelain") == "?? .hybridflow.toml\n"
    assert not (shop.root / ".claude").exists()


def test_init_does_not_shadow_the_settings_in_pyproject(make_repo, cli):
    repo = make_repo({"pyproject.toml": '[tool.hybridflow]\nexclude = ["x/"]\n'})
    assert [each["path"] for each in cli("init", "--repo", repo, "--format", "json").json()["changes"]] == [
        SETTINGS,
        SERVERS,
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_init_keeps_a_file_s_line_ends_and_indent(make_repo, cli, encoding):
    repo = make_repo({SETTINGS: json.dumps(THEIRS[SETTINGS], indent="\t").replace("\n", "\r\n").encode(encoding)})
    cli("init", "--repo", repo)
    assert (repo.root / SETTINGS).read_bytes().startswith(b'{\r\n\t"permissions"')
    assert stored(repo, SETTINGS)["permissions"] == THEIRS[SETTINGS]["permissions"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (SERVERS, '{"mcpServers": {,}}', "not valid JSON"),
        (SETTINGS, '{"hooks": []}', "should be an object"),
        (SETTINGS, "[]", "one object"),
    ],
)
def test_a_file_that_does_not_parse_leaves_all_untouched(make_repo, cli, name, text, said):
    repo = make_repo({name: text})
    result = cli("init", "--repo", repo)
    assert (result.status, repo.git("status", "--porcelain")) == (2, "")
    assert name in result.err and said in result.err


@pytest.fixture
def hook(command, shop):
    """Unless a test is about the time limit, the hook gets all the time that a busy machine needs."""
    unhurried = (
        "from hybridflow.config import limits; limits.HOOK_SECONDS = 120; from hybridflow.cli.start import main; main()"
    )

    def call(prompt=None, *arguments, given=None, is_timed=False):
        program = [command] if is_timed else [sys.executable, "-P", "-c", unhurried]
        event = {"prompt": prompt, "cwd": str(shop.root / "shop"), "session_id": "s", "transcript_path": "t"}
        given = json.dumps(event).encode() if given is None else given
        done = subprocess.run([*program, "hook", *arguments], input=given, capture_output=True)
        assert done.returncode == 0
        if not done.stdout:
            return ""
        output = json.loads(done.stdout)["hookSpecificOutput"]
        assert output["hookEventName"] == "UserPromptSubmit" and len(output["additionalContext"]) <= 10_000
        return output["additionalContext"]

    return call


def test_the_hook_answers_at_once_and_has_the_index_built_meanwhile(hook, rate_limiting, eventually, home):
    first = hook(rate_limiting)
    assert "Lead: backend-python" in first and "mcp__hybridflow__ask" in first and "index is being built" in first
    assert "`shop/auth.py:" in eventually(lambda: "Likely files" in (text := hook(rate_limiting)) and text)
    assert not home.engine.exists()
    with FileLock(next(home.cache.glob("warming-*.lock"))):
        assert next(home.cache.glob("indexes/*/*/manifest.json")).is_file()


def test_the_hook_does_not_wait_for_an_index_that_another_process_holds(hook, shop, cli, rate_limiting, home):
    cli("search", "anything", "--repo", shop)
    with FileLock(next(home.cache.glob("indexes/*.lock"))):
        assert "Likely files" not in hook(rate_limiting, is_timed=True)
    assert "Likely files" in hook(rate_limiting)


def test_the_hook_gives_a_cached_brief_until_a_file_changes(hook, shop, cli, server, rate_limiting):
    step = cli("ask", rate_limiting, "--repo", shop, "--format", "json").json()["plan"][0]["action"]
    assert step.replace("`", "")[:40] in hook(rate_limiting)
    shop.write({"shop/new.py": "LIMIT = 1\n"})
    assert "researched before" not in (text := hook(rate_limiting)) and "Likely files" in text


def test_the_hook_is_silent_unless_there_is_something_to_say(hook, shop, cli, rate_limiting):
    cli("search", "anything", "--repo", shop)
    for prompt in (
        "Fix the typo",
        "yes",
        " ",
        None,
        f"<task-notification>\n{rate_limiting}",
        f"/review {rate_limiting}",
    ):
        assert hook(prompt) == ""
    for given in (b"", b"{", b"[]", b"\xff\x00\x01", json.dumps({"prompt": rate_limiting, "cwd": "/no/such"}).encode()):
        assert hook(given=given) == ""
    assert "Likely files" in hook(rate_limiting + " \x1b[2J \ud800", "--no-such-flag", "x")
    shop.write({".hybridflow.toml": "exclude = ["})
    assert hook(rate_limiting) == ""


def test_the_official_client_calls_every_tool(command, shop, server, rate_limiting):
    started = StdioServerParameters(command=command, args=["mcp"], env=dict(os.environ), cwd=shop.root)
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async def session():
        async with Client(started) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments, progress_callback=note)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert [each.name for each in tools] == ["ask", "route", "search", "audit"]
            assert all(each.output_schema and len(each.description) < 130 for each in tools)
            assert (await call("route", prompt=rate_limiting))["path"] == "research"
            assert (await call("search", prompt="auth token", limit=2))["files"][0]["path"] == "shop/auth.py"
            whole, audit = await asyncio.gather(call("ask", prompt=rate_limiting, max_tokens=20_000), call("audit"))
            assert whole["complete"] and whole["plan"] and not whole["omitted"]
            assert any(message.startswith("Running") for message in progress)
            for finding in audit["findings"]:
                assert finding["quote"] in Path(shop.root, finding["path"]).read_text().split("\n")[finding["line"] - 1]
            assert "sql-injection" in [each["rule"] for each in audit["findings"]]
            short = await call("ask", prompt=rate_limiting, max_tokens=600)
            assert short["cached"] and len(json.dumps(short, indent=2, ensure_ascii=False)) <= 2400
            assert short["omitted"]
            assert all(len(short[name]) + count == len(whole[name]) for name, count in short["omitted"].items())
            assert "The prompt is empty" in await call("ask", prompt=" ")
            assert "not a command" in await call("ask", prompt="@repo.read path:shop/auth.py")
            assert "no commit called 'nope'" in await call("audit", since="nope")

    asyncio.run(session())

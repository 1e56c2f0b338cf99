"""Help, completion, colour and pipes."""

import os
import pty
import shlex
import subprocess

import pytest

from hybridflow.cli.examples import EXAMPLES
from hybridflow.cli.main import whole_app


def test_every_command_shows_examples_that_parse(commands, cli):
    for name in {"", *(path.split()[0] for path in commands)}:
        shown = " ".join(cli(*name.split(), "--help").out.split())
        for example in EXAMPLES[name]:
            assert f"hybridflow {example}" in shown
            whole_app().parse_args(shlex.split(example), exit_on_error=False, print_error=False)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("au", "audit"), ("audit --wr", "--write-baseline"), ("schedule pa", "pause"), ("audit --format sa", "sarif")],
)
def test_bash_completes(cli, typed, offered):
    words = f"hybridflow {typed}"
    script = f"""{cli("completion", "bash").out}
        COMP_WORDS=({words}) COMP_CWORD={len(typed.split())} COMP_LINE="{words}" COMP_POINT={len(words)}
        _hybridflow; echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split() == [offered]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_every_command(commands, cli, shell):
    script = cli("completion", shell).out
    assert all(word in script for path in commands for word in path.split())


def on_a_terminal(arguments, **variables):
    ours, theirs = pty.openpty()
    kept = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    subprocess.run(arguments, stdout=theirs, env=kept | {"TERM": "xterm-256color"} | variables, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        return terminal.read(65536).decode()


def test_colour_is_for_terminals_that_want_it(command, shop):
    arguments, cyan = [command, "search", "orders", "--limit", "1", "--repo", shop.root], "\x1b[36m"
    assert cyan in on_a_terminal(arguments)
    plain = on_a_terminal(arguments, NO_COLOR="1")
    assert "shop/api.py" in plain and "\x1b[3" not in plain
    piped = subprocess.run(arguments, capture_output=True, text=True)
    assert "shop/api.py" in piped.stdout and "\x1b" not in piped.stdout + piped.stderr


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["ask", "Fix a typo in the orders"], 0),
        (["--help"], 0),
        (["audit", "--fail-on", "high", "--format", "json"], 1),
    ],
)
def test_a_reader_that_has_gone_changes_no_exit_status(server, command, shop, arguments, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([command, *arguments], cwd=shop.root, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"")

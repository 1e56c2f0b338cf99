"""The product as users get it: installed elsewhere, and run in a repository that would trip it up if it could."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
NOT_SHIPPED = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")


def run(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def contents(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def test_a_wheel_starts_its_engine_and_answers(make_repo, shop, tmp_path, rate_limiting):
    answers_without_using_or_writing_the_repositorys_files("wheel", make_repo, shop, tmp_path, rate_limiting)


def test_a_copy_from_a_git_url_answers(server, make_repo, shop, tmp_path, rate_limiting):
    answers_without_using_or_writing_the_repositorys_files("git URL", make_repo, shop, tmp_path, rate_limiting)


def answers_without_using_or_writing_the_repositorys_files(source, make_repo, shop, tmp_path, rate_limiting):
    shutil.copytree(PROJECT, tmp_path / "project", ignore=NOT_SHIPPED)
    project = make_repo(name="project")
    target = f"git+{project.root.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, project.root)
        (target,) = tmp_path.glob("*.whl")
    # The new environment borrows this one's libraries, to need no network. It does not see the editable install,
    # because the `.pth` files of a borrowed folder are not read.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    next((tmp_path / "venv").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        target,
        cwd=tmp_path,
    )
    assert str(tmp_path / "venv") in run(python, "-P", "-c", "import hybridflow.config as c; print(c.__file__)")

    with socket.create_server(("127.0.0.1", 0)) as trap:
        trap.setblocking(False)
        address = f"http://127.0.0.1:{trap.getsockname()[1]}/api"
        boom = "open('imported', 'w').close()\nraise SystemExit('the repository was imported')\n"
        shop.write(
            dict.fromkeys(["config/__init__.py", "tasks.py", "prefect.py", "signal.py", "hybridflow/__init__.py"], boom)
        )
        # Enough files to be parsed in other processes.
        shop.write({f"many/m{number}.py": f"x = {number}" for number in range(260)})
        shop.write(
            {
                ".env": f"PREFECT_API_URL={address}\nPREFECT_HOME=./home\nPREFECT_RESULTS_PERSIST_BY_DEFAULT=maybe\n",
                "prefect.toml": f'[api]\nurl = "{address}"\nrequest_timeout = "never"\n',
                "pyproject.toml": f'[tool.prefect]\napi.url = "{address}"\nclient.max_retries = "many"\n',
            }
        )
        before = contents(shop.root)
        brief = json.loads(
            run(tmp_path / "venv/bin/hybridflow", "ask", rate_limiting, "--format", "json", cwd=shop.root)
        )
        assert [agent["status"] for agent in brief["agents"]] == ["ok"] * 5
        assert brief["files"][0]["path"] == "shop/auth.py"
        if source == "wheel":
            assert "<h1>4 findings" in run(tmp_path / "venv/bin/hybridflow", "audit", "--format", "html", cwd=shop.root)
        else:
            script = "from hybridflow.flows import ask; print(ask('Check if the orders are secure').complete)"
            assert run(python, "-P", "-c", script, cwd=shop.root) == "True\n"
        assert contents(shop.root) == before
        assert not Path(os.environ["HOME"], ".prefect").exists()
        with pytest.raises(BlockingIOError):
            trap.accept()

"""Repositories as they are. Each has one fault, which search, research and an audit all have to get to."""

import subprocess

import pytest

from hybridflow.config import limits

SOURCE = (
    '# café\ndef find_orders(request):\n    return cursor.execute("SELECT * FROM a WHERE b = " + request.GET["b"])\n'
)
STATES = {}


def state(make):
    STATES[make.__name__] = make


@state
def submodule(make_repo):
    repo = make_repo({"main.py": ""})
    repo.git("submodule", "add", "-q", make_repo({"views.py": SOURCE}, "library").root, "library")
    return repo.commit(), "library/views.py"


@state
def submodule_that_was_never_fetched(make_repo):
    repo = make_repo({"views.py": SOURCE})
    repo.git("submodule", "add", "-q", make_repo({"lib.py": ""}, "library").root, "library")
    return cloned(repo.commit(), make_repo), "views.py"


@state
def shallow_clone(make_repo):
    return cloned(make_repo({"a.py": ""}).commit(files={"views.py": SOURCE}), make_repo, "--depth=1"), "views.py"


@state
def sparse_clone_without_blobs(make_repo):
    origin = make_repo({"web/views.py": SOURCE, "elsewhere/views.py": SOURCE + "\n"})
    origin.git("config", "uploadpack.allowFilter", "true")
    repo = cloned(origin, make_repo, "--sparse", "--filter=blob:none")
    repo.git("sparse-checkout", "set", "web")
    return repo, "web/views.py"


@state
def merge_conflict(make_repo):
    repo = make_repo({"views.py": f"{SOURCE}\nlimit = 1\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit(files={"views.py": f"{SOURCE}\nlimit = 2\n"}).git("checkout", "-q", "main")
    with pytest.raises(subprocess.CalledProcessError):
        repo.commit(files={"views.py": f"{SOURCE}\nlimit = 3\n"}).git("merge", "side")
    return repo, "views.py"


@state
def links_that_loop_or_leave(make_repo):
    repo, outside = make_repo({"views.py": SOURCE}), make_repo({"theirs.py": SOURCE}, "outside")
    links = {"self.py": "self.py", "up": ".", "out": outside.root, "out.py": outside.root / "theirs.py", "gone.py": "x"}
    for name, target in links.items():
        (repo.root / name).symlink_to(target)
    return repo.commit(), "views.py"


@state
def odd_names(make_repo):
    path = "-rf dir/naïve 'x' \"y\" $(z) [*] 日本.py"
    others = ["line\nbreak.py", "tab\t.py", "back\\slash.py", ":(glob).py", "\x1b[31m.py", ".py", "a" * 250 + ".py"]
    return make_repo({path: SOURCE} | dict.fromkeys(others, "x = 1")), path


@state
def binary_minified_and_huge_files(make_repo):
    files = {
        "views.py": SOURCE,
        "picture.py": bytes(range(256)) * 50,
        "bundle.js": "function find_orders(a){return eval(a)};" * 20_000,
        "huge.py": SOURCE.replace("find_orders", "f") + "#" * limits.MAX_FILE_BYTES,
        "nested.py": "x = " + "[" * 3000 + "]" * 3000,
    }
    return make_repo(files), "views.py"


@state
def subfolder(make_repo):
    make_repo({"service/views.py": SOURCE, "other/views.py": SOURCE})
    return make_repo(name="repo/service", git=False), "views.py"


for _name, _data in {
    "latin_1": SOURCE.encode("latin-1"),
    "utf_16": SOURCE.encode("utf-16"),
    "bom_and_crlf": SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
}.items():
    STATES[_name] = lambda make_repo, data=_data: (make_repo({"views.py": data}), "views.py")


def cloned(origin, make_repo, *options):
    origin.git("clone", "-q", *options, origin.root.as_uri(), origin.root.with_name("clone"))
    return make_repo(name="clone", git=False)


@pytest.mark.parametrize("name", STATES)
def test_the_fault_is_found_on_its_line(server, make_repo, cli, name):
    repo, path = STATES[name](make_repo)
    fault = [(path, 3, SOURCE.splitlines()[2].strip())]

    def run(*arguments):
        result = cli(*arguments, "--repo", repo, "--format", "json")
        assert result.status == 0, result.out + result.err
        return result.json()

    assert run("search", "find_orders")["files"][0]["path"] == path
    for answer in run("audit"), run("ask", "Check if find_orders is secure", "--path", "research"):
        assert [(each["path"], each["line"], each["quote"]) for each in answer["findings"]] == fault


def test_what_is_skipped_is_listed(server, make_repo, cli):
    repo, _ = STATES["binary_minified_and_huge_files"](make_repo)
    skipped = cli("audit", "--repo", repo, "--format", "json").json()["files"]["skipped"]
    assert {each["path"]: each["reason"] for each in skipped} == {
        "picture.py": "binary",
        "huge.py": "over 2 MB",
        "bundle.js": "generated",
        "nested.py": "parses only in part",
    }


def test_a_prompt_over_the_limit_is_refused_and_one_at_it_is_answered(shop, process):
    text = ("Fix a typo in the orders. A long log follows.\n" + "line 12: something went wrong\n" * 70_000)[
        : limits.MAX_PROMPT_CHARACTERS
    ]
    assert process("search", "-", "--repo", shop, input=text).status == 0
    refused = process("ask", "-", "--repo", shop, input=text + "x")
    assert (refused.status, "the limit is 2,000,000" in refused.err) == (2, True)


def test_a_repository_over_the_limit_is_refused_before_a_file_is_read(shop, cli, monkeypatch):
    monkeypatch.setattr("hybridflow.cache.snapshot.MAX_FILES", 3)
    monkeypatch.setattr("hybridflow.cache.snapshot.content_hash", None)
    result = cli("search", "orders", "--repo", shop)
    assert (result.status, "the limit is 3. Give --repo a subfolder" in result.err) == (2, True)

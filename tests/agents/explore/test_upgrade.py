"""What stands on a library or on a version of the language."""

import pytest

WEB = {
    "package.json": '{\n"dependencies": {\n"chart.js": "^4.1.0",\n"chartjs-plugin-zoom": "2.0.0",\n"next": "14.0.0",\n'
    '"dayjs": "1.0.0",\n"moment": "2.0.0"\n}\n}\n',
    "src/plot.js": 'import { Chart } from "chart.js/auto";\nexport const plot = (node) => new Chart(node);\n',
    "src/zoom.js": 'import "chartjs-plugin-zoom";\n',
    "src/clock.js": 'export const now = () => import("moment");\n',
    "next.config.js": "module.exports = {};\n",
}


def ask(repo, prompt):
    return repo.analyse("explore", prompt, "upgrade").answer


def places(answer, heading):
    return [place.place for claim in answer.claims if claim.heading == heading for place in claim.evidence]


def test_the_pin_the_importers_and_the_companions(make_repo):
    answer = ask(make_repo(WEB), "What does the next Chart.js major touch?")
    assert answer.certainty == "sure"
    assert answer.summary.startswith("`chart.js ^4.1.0` is pinned at `package.json:3`. It is imported in 1 source file")
    assert places(answer, "Packages that go with it") == ["package.json:4"]
    assert places(answer, "Importers") == ["src/plot.js:1", "src/plot.js:2"]
    assert places(answer, "Through the packages that go with it") == ["src/zoom.js:1"]
    assert "changelog was not read" in answer.unfollowed[0].text


@pytest.mark.parametrize("prompt", ["replace moment with dayjs", "Use Day.js instead of moment"])
def test_the_one_that_is_replaced_is_the_subject(make_repo, prompt):
    answer = ask(make_repo(WEB), prompt)
    assert (places(answer, "Importers"), places(answer, "Already here")) == (["src/clock.js:1"], ["package.json:6"])


def test_a_file_that_is_named_for_it_is_its_configuration(make_repo):
    assert places(ask(make_repo(WEB), "Get this onto Next 15"), "Its configuration") == ["next.config.js:1"]


@pytest.mark.parametrize(
    ("prompt", "files", "importer"),
    [
        ("bump PyYAML", {"requirements/base.txt": "PyYAML==6.0\n", "a.py": "import yaml\n"}, "a.py:1"),
        ("bump Pillow", {"requirements.txt": "Pillow\n", "a.py": "from PIL import Image\n"}, "a.py:1"),
        (
            "pgx v4 to v5",
            {
                "go.mod": "module shop\nrequire github.com/jackc/pgx/v4 v4.1.0\n",
                "a.go": 'package a\nimport "github.com/jackc/pgx/v4/pgxpool"\n',
            },
            "a.go:2",
        ),
        (
            "upgrade Laravel",
            {
                "composer.json": {"require": {"laravel/framework": "^10"}},
                "composer.lock": {
                    "packages": [{"name": "laravel/framework", "autoload": {"psr-4": {"Illuminate\\": "src"}}}]
                },
                "app/A.php": "<?php\nuse Illuminate\\Support\\Str;\n",
            },
            "app/A.php:2",
        ),
    ],
)
def test_an_import_may_be_named_otherwise_than_its_package(make_repo, prompt, files, importer):
    assert places(ask(make_repo(files), prompt), "Importers") == [importer]


def test_private_modules_stand_out(make_repo):
    repo = make_repo({"requirements.txt": "scraper==1\n", "a.py": "import scraper\nfrom scraper._text import clean\n"})
    assert places(ask(repo, "bump scraper"), "Private parts") == ["a.py:2"]


def test_a_gem_is_found_by_its_constant(make_repo):
    repo = make_repo({"Gemfile": "gem 'rest-client', '~> 2.0'\n", "app/feed.rb": "RestClient.get(url)\n"})
    answer = ask(repo, "bump rest-client")
    assert places(answer, "Pin") == ["Gemfile:1"]
    assert places(answer, "Named in code that is not parsed") == ["app/feed.rb:1"]


def test_many_importers_are_counted(make_repo):
    users = {f"app/view{number}.py": "from flask import abort\nabort(404)\n" for number in range(20)}
    answer = ask(make_repo({"requirements.txt": "flask==2.0\n", **users}), "Flask 3")
    sizes = [claim.text for claim in answer.claims if claim.heading == "Size"]
    assert sizes[0] == "Files by API: `abort` (20)."
    assert "Files by folder: `app/`" in sizes[1]


def test_a_runtime_is_set_in_manifests_images_and_jobs(make_repo):
    repo = make_repo(
        {
            "pyproject.toml": '[project]\nrequires-python = ">=3.10"\n',
            "Dockerfile": "FROM python:3.10-slim\n",
            ".github/workflows/ci.yml": "uses: actions/setup-python@v5\npython-version: '3.11'\n",
            "pictures.py": "import imghdr\n",
        }
    )
    answer = ask(repo, "Move to Python 3.13")
    assert places(answer, "Where the version is set") == [
        "pyproject.toml:2",
        "Dockerfile:1",
        ".github/workflows/ci.yml:2",
    ]
    assert places(answer, "Modules that were dropped") == ["pictures.py:1"]


def test_a_package_that_no_manifest_names_is_not_here(make_repo):
    answer = ask(make_repo(WEB), "Upgrade momemt to 3")
    assert answer.summary == "Not here: no manifest names `momemt`, and no file imports it. The nearest: `moment`."


def test_a_name_that_a_file_hands_on_is_still_the_librarys(make_repo):
    repo = make_repo(
        {
            "requirements.txt": "requests==2.31\n",
            "net.py": "from requests.adapters import HTTPAdapter\n",
            "tls.py": "from net import HTTPAdapter\n\nclass Pinned(HTTPAdapter):\n    pass\n",
        }
    )
    assert places(ask(repo, "Upgrade requests to 2.32"), "Importers") == ["tls.py:1", "tls.py:3", "net.py:1"]


def test_a_request_about_all_packages_gets_the_manifests(make_repo):
    assert "5 packages can be found in `package.json`" in ask(make_repo(WEB), "update our dependencies").summary


def test_a_module_that_is_called_itself_is_used_on_those_lines(make_repo):
    files = {
        "package.json": {"dependencies": {"croner": "8.1.2"}},
        "jobs.js": 'const Cron = require("croner");\n\nfunction start() {\n  return new Cron("* * * * *");\n}\n',
    }
    assert places(ask(make_repo(files), "bump croner to v9"), "Importers") == ["jobs.js:1", "jobs.js:4"]


def test_a_package_is_known_by_its_repositorys_name_and_the_workspaces_own_are_no_pins(make_repo):
    files = {
        "package.json": {"dependencies": {"@shop/billing": "workspace:*", "stripe": "^13.2.0"}},
        "pay.js": 'import Stripe from "stripe";\n',
    }
    answer = ask(make_repo(files), "We're on stripe-node 13 and the billing period moved in v18. What must we update?")
    assert answer.summary.startswith("`stripe ^13.2.0` is pinned")


def test_a_package_that_several_extras_ask_for_has_each_line(make_repo):
    manifest = '[project]\nname = "x"\n[project.optional-dependencies]\nweb = ["flask", "Pillow"]\nart = ["Pillow"]\n'
    answer = ask(make_repo({"pyproject.toml": manifest, "x.py": "import PIL\n"}), "Upgrade Pillow")
    assert [place.line for claim in answer.claims if claim.heading == "Pin" for place in claim.evidence] == [4, 5]

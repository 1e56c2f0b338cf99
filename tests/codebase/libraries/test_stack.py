"""The frameworks that manifests ask for, each with its version and its line."""

import pytest

from hybridflow.codebase.libraries import runners
from hybridflow.codebase.libraries.stack import frameworks

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
<properties><orm>6.4</orm></properties>
<dependencies><dependency>
<artifactId>hibernate-core</artifactId>
<version>${orm}</version>
</dependency></dependencies></project>"""


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements-dev.txt", "-r base.txt\n# flask\nDjango[argon2]>=5.0,<6 ; python_version > '3' \\\n  --hash=sha256:0\n", [("Django", ">=5.0,<6", 3)]),
        ("pyproject.toml", '[project]\nname = "flask"\nkeywords = [\n"django",\n]\n[dependency-groups]\npytest = [\n"pytest",\n]', [("pytest", "", 8)]),
        ("pyproject.toml", '[tool.poetry.group.web.dependencies]\nfastapi = {extras = ["all"], version = "^0.1"}', [("FastAPI", "^0.1", 2)]),
        ("setup.py", 'NEEDS = ["flask==3.0"]\nsetup(keywords=["django"], install_requires=NEEDS)', [("Flask", "3.0", 1)]),
        ("setup.cfg", "[options]\ninstall_requires =\n  celery>=5\n", [("Celery", ">=5", 3)]),
        ("package.json", '{"scripts": {"jest": "jest"},\n"overrides": {"vue": "3"},\n"devDependencies": {"jest": "^29"}}', [("Jest", "^29", 3)]),
        ("package.json", '{"dependencies": {\n"express": "^4"\n<<<<<<< HEAD', [("Express", "", 2)]),
        ("package.json", '{"dependencies": ["express"], "devDependencies": {"jest": 3}}', [("Jest", "", 1)]),
        ("go.mod", "module x\ngo 1.22\nrequire (\n\tgorm.io/gorm v1.25.0\n)\n", [("Go", "1.22", 2), ("GORM", "v1.25.0", 4)]),
        ("Cargo.toml", '[features]\nrocket = []\n[dependencies.tokio]\nversion = "1"\n', [("Tokio", "1", 3)]),
        ("pubspec.yaml", "name: a\ndependencies:\n    dio: 5.10\n", [("Dio", "5.10", 3)]),
        ("pom.xml", POM, [("Hibernate", "6.4", 4)]),
        ("build.gradle", "plugins {\n  id 'org.springframework.boot' version '3.2.0'\n}", [("Spring Boot", "3.2.0", 2)]),
    ],
)  # fmt: skip
def test_frameworks(name, text, expected, make_repo):
    found = frameworks(make_repo({name: text}, git=False).codebase())
    assert [(framework.name, framework.version, framework.evidence.line) for framework in found] == expected


def test_a_browser_test_with_the_projects_own_fixtures_is_run_by_playwright(make_repo):
    files = {
        "package.json": '{"devDependencies": {"vitest": "3.0.0"}}',
        "playwright.config.ts": "export default {};\n",
        "e2e/login.spec.ts": 'import { test } from "./fixtures";\n',
        "src/sum.test.ts": 'import { test } from "vitest";\n',
    }
    codebase, tests = make_repo(files).codebase(), ["e2e/login.spec.ts", "src/sum.test.ts"]
    commands = [runners.test_command(codebase, codebase.packs, tests, like=test) for test in tests]
    assert commands == ["npx playwright test e2e/login.spec.ts", "npx vitest run src/sum.test.ts"]

import pytest

from hybridflow.codebase.libraries.runners import test_command as command_for
from hybridflow.codebase.libraries.stack import frameworks
from hybridflow.codebase.search import reading
from hybridflow.codebase.search.matches import search

FILES = {
    "billing/invoices.py": "def exportInvoices():\n    return 1\n\n\ndef void_invoice():\n    return 2\n",
    "billing/taxes.py": "def vat():\n    return 0.2\n",
    "web/throttle.js": "export class Throttle {}\n",
    "tests/test_invoices.py": "def test_export_invoices():\n    assert True\n",
    "scripts/backup.rb": "def nightly_backup\nend\n",
    "README.md": "# Billing\n",
}


@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("Exporting an invoice is broken", "billing/invoices.py"),
        ("Add tests for exporting invoices", "tests/test_invoices.py"),
        ("Loosen the rate limit", "web/throttle.js"),
        ("The nightly backup", "scripts/backup.rb"),
        ('Billing crashes\n  File "/srv/app/billing/taxes.py", line 2', "billing/taxes.py"),
        ("Fix the typo in the README", "README.md"),
        ('vat AND ("x:* OR [', "billing/taxes.py"),
    ],
)
def test_the_right_file_comes_first(make_repo, prompt, path):
    assert search(make_repo(FILES).codebase(), prompt, 3)[0].path == path


def test_a_result_names_its_symbol_and_says_why(make_repo):
    file = search(make_repo(FILES).codebase(), "void an invoice", 1)[0].file
    assert (file.symbols[0].name, file.evidence.line, file.evidence.quote) == ("void_invoice", 5, "def void_invoice():")
    assert '"void" in its symbol names' in file.reason


def test_only_what_changed_is_read_and_known_content_is_not_parsed_again(make_repo, monkeypatch):
    repo = make_repo(FILES)
    assert repo.codebase().index.size == len(FILES)
    read, parsed, read_entry, parse = [], [], reading.read_entry, reading.parse
    monkeypatch.setattr(reading, "read_entry", lambda root, job: read.append(job) or read_entry(root, job))
    monkeypatch.setattr(reading, "parse", lambda path, text, **how: parsed.append(path) or parse(path, text, **how))
    repo.write({"billing/taxes.py": "def customs_duty():\n    pass\n"})
    repo.git("mv", "web/throttle.js", "web/limiter.js")
    codebase = repo.codebase()
    assert [match.path for match in search(codebase, "customs duty", 5)] == ["billing/taxes.py"]
    assert [match.path for match in search(codebase, "throttle", 5)] == ["web/limiter.js"]
    assert search(codebase, "vat", 5) == []
    assert ([job.path for job in read], parsed) == (["billing/taxes.py", "web/limiter.js"], ["billing/taxes.py"])


def test_parsing_on_all_cores_gives_the_same_index(make_repo, monkeypatch, cli):
    arguments = ("search", "invoice", "--repo", make_repo(FILES), "--format", "json")
    serial = cli(*arguments).json()["files"]
    cli("cache", "clear")
    monkeypatch.setattr("hybridflow.codebase.syntax.parsed._WORTH_NEW_PROCESSES", 1)
    monkeypatch.setattr("hybridflow.codebase.syntax.parsed._WORTH_COPIES", 1)
    assert cli(*arguments).json()["files"] == serial != []


@pytest.mark.parametrize("victim", ["meta.json", "manifest.json", "*.term"])
def test_a_damaged_index_is_rebuilt(make_repo, home, victim):
    repo = make_repo(FILES)
    assert repo.codebase().index.size == len(FILES)
    damaged = list((home.cache / "indexes").rglob(victim))
    for path in damaged:
        path.write_bytes(b"rubbish")
    assert damaged
    assert search(repo.codebase(), "vat", 1)[0].path == "billing/taxes.py"


def test_a_file_that_changes_during_a_run_is_not_kept_under_its_old_hash(make_repo):
    repo = make_repo({"a.py": "def old_name(): pass"})
    codebase = repo.codebase()
    repo.write({"a.py": "def new_name(): pass"})
    assert codebase.index.size == 1
    assert not codebase.is_whole
    restored = repo.write({"a.py": "def old_name(): pass"}).codebase()
    assert [symbol.name for symbol in search(restored, "old_name", 1)[0].symbols] == ["old_name"]


@pytest.mark.parametrize(
    ("importer", "source", "target"),
    [
        ("src/app/a.py", "from app.core import money", "src/app/core/money.py"),
        ("app/web/a.py", "from ..core import thing", "app/core/__init__.py"),
        ("web/src/pages/a.ts", "import x from '@/lib/money'", "web/src/lib/money.ts"),
        ("web/a.js", "require('./lib')", "web/lib/index.js"),
        ("cmd/a.go", 'package a\nimport "x.dev/v2/internal/money"', "internal/money/cents.go"),
        ("app/A.php", "<?php use Shop\\Core\\Money;", "app/Core/Money.php"),
        ("app/lib/a.dart", "import 'package:shop_app/core/money.dart';", "app/lib/core/money.dart"),
        ("src/main/java/shop/A.java", "import shop.core.Money;", "src/main/java/shop/core/Money.java"),
        ("src/a.rs", "use crate::core::money::Cents;", "src/core/money.rs"),
    ],
)
def test_imports_resolve(make_repo, importer, source, target):
    codebase = make_repo({importer: source, target: "", "other/money.txt": ""}).codebase()
    assert codebase.imports.imported_by(importer) == {target}


def test_a_namesake_is_not_a_caller(make_repo):
    codebase = make_repo(
        {
            "a.py": "def total(): pass",
            "b.py": "from a import total\nx = total()",
            "c.py": "def total(): pass\nx = total()",
            "d.py": "import a\nx = basket.total()",
        }
    ).codebase()
    users = codebase.uses.users("a.py", codebase.facts("a.py").symbols[0])
    assert [(user.path, user.use.line) for user in users] == [("b.py", 2)]


@pytest.mark.parametrize(
    ("manifest", "text", "expected"),
    [
        ("requirements.txt", "# flask==1\nDjango==5.1.2\n", ("Django", "5.1.2", 2)),
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  "fastapi[standard]>=0.114,<1",\n]',
            ("FastAPI", ">=0.114,<1", 3),
        ),
        ("web/package.json", '{"dependencies": {\n"express": "~4.22.1"}}', ("Express", "~4.22.1", 2)),
        ("composer.json", '{"require": {"laravel/framework": "^10.10"}}', ("Laravel", "^10.10", 1)),
        ("go.mod", "require (\n\tgithub.com/gin-gonic/gin v1.9.1\n)", ("Gin", "v1.9.1", 2)),
        ("pubspec.yaml", "dependencies:\n  dio: ^5.4.0\n", ("Dio", "^5.4.0", 2)),
        ("Cargo.toml", '[dependencies]\naxum = { version = "0.7" }', ("axum", "0.7", 2)),
    ],
)
def test_frameworks_come_with_version_and_place(make_repo, manifest, text, expected):
    found = frameworks(make_repo({manifest: text}).codebase())
    assert [(each.name, each.version, each.evidence.line) for each in found] == [expected]


@pytest.mark.parametrize(
    ("test", "others", "expected"),
    [
        ("site/app/tests/test_a.py", {"site/manage.py": ""}, "cd site && python manage.py test app.tests.test_a"),
        ("tests/cart/tests.py", {"tests/runtests.py": ""}, "cd tests && python runtests.py cart.tests"),
        ("tests/test_$(x).py", {"pytest.ini": ""}, "pytest 'tests/test_$(x).py'"),
        ("pkg/a_test.go", {"go.mod": ""}, "go test ./pkg"),
        ("a.test.js", {"package.json": '{"devDependencies": {"jest": "29"}}'}, "npx jest a.test.js"),
        ("a.test.js", {}, None),
    ],
)
def test_the_command_that_runs_a_test(make_repo, test, others, expected):
    codebase = make_repo({test: ""} | others).codebase()
    assert command_for(codebase, codebase.packs, [test], like=test) == expected

"""Which files an import means, with good manifests, broken ones and none."""

import json

import pytest

from hybridflow.agents.audit.since import findings_at
from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.runner import run_agent
from hybridflow.routing.workspace import Workspace


@pytest.fixture
def modules(make_repo):
    def make(manifests, paths):
        files = dict.fromkeys(paths.split(), "\n\n") | manifests
        return make_repo(files, git=False).codebase().modules

    return make


def answers(modules, importer, expected):
    """In the shape of `expected`, which maps each module to its files, separated by spaces."""
    return {module: " ".join(modules.files(importer, module)) for module in expected}


def aliases(paths, **more):
    return {"compilerOptions": {"paths": paths}, **more}


# The manifests, the other files, the importer, and what each module means.
CASES = {
    "javascript: suffixes": (
        {},
        "a/x.ts a/user.ts a/user.service.ts a/both.js a/both.ts a/box/index.tsx a/box.d.ts a/types.d.ts a/m.mts a/C.vue a/index.ts a.ts",
        "a/main.ts",
        {"./x.js": "a/x.ts", "./user.service": "a/user.service.ts", "./both": "a/both.ts", "./box": "a/box/index.tsx", "./types": "a/types.d.ts",
         "./types.js": "a/types.d.ts", "./m.mjs": "a/m.mts", "./C.vue": "a/C.vue", "./x?url": "a/x.ts", ".": "a/index.ts", "./user.css": "", "../../x": ""},
    ),
    "javascript: an untyped importer takes the untyped file": ({}, "both.js both.ts", "main.js", {"./both": "both.js", "./both.js": "both.js"}),
    "javascript: a folder with a package.json": ({"zip/package.json": {"main": "core.js"}}, "zip/core.js zip/index.js", "main.js", {"./zip": "zip/core.js"}),
    "javascript: generated files are left out": ({}, "dist/a.js b.min.js", "main.js", {"./dist/a": "", "./b.min.js": ""}),
    "javascript: no manifest": (
        {},
        "web/src/cart.ts web/src/lib/db.ts admin/src/lib/db.ts web/src/pages/fs.ts",
        "web/src/pages/home.ts",
        {"@/lib/db": "web/src/lib/db.ts", "~/cart": "web/src/cart.ts", "$lib/db": "web/src/lib/db.ts", "fs": "", "node:fs": "", "react": ""},
    ),
    "javascript: a library is not a file of the same name": (
        {"package.json": {"dependencies": {"redis": "^4", "@nestjs/common": "^10", "lodash": "^4"}}},
        "src/redis.ts src/common/index.ts src/lodash/get.ts src/client.ts",
        "src/main.ts",
        {"redis": "", "@nestjs/common": "", "lodash/get": "", "@undeclared/client": ""},
    ),
    "tsconfig: paths and baseUrl": (
        {"tsconfig.json": {"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["gone/*", "app/*"], "@/ui/*": ["kit/*"], "store": ["state/root.ts"]}}}},
        "src/app/cart.ts src/app/ui/box.ts src/kit/box.ts src/state/root.ts src/pages/cart.ts src/money.ts",
        "src/pages/home.ts",
        {"@/cart": "src/app/cart.ts", "@/ui/box": "src/kit/box.ts", "store": "src/state/root.ts", "money": "src/money.ts"},
    ),
    "tsconfig: comments, trailing commas, a BOM and CRLF": (
        {"jsconfig.json": b'\xef\xbb\xbf{\r\n  // Aliases\r\n  "compilerOptions": {/* all */ "paths": {"x/*": ["./lib/*"],},},\r\n}\r\n'},
        "lib/a.js", "main.js", {"x/a": "lib/a.js"},
    ),
    "tsconfig: the last of several bases wins, and paths are relative to it": (
        {"app/tsconfig.json": {"extends": ["../one", "../shared/two.json"]}, "one.json": aliases({"db": ["old/db"]}), "shared/two.json": aliases({"db": ["./db"]})},
        "old/db.ts shared/db.ts", "app/main.ts", {"db": "shared/db.ts"},
    ),
    "tsconfig: a base in a workspace package": (
        {"app/tsconfig.json": {"extends": "@acme/config/base.json"}, "config/package.json": {"name": "@acme/config"}, "config/base.json": aliases({"own/*": ["${configDir}/source/*"]})},
        "app/source/a.ts", "app/main.ts", {"own/a": "app/source/a.ts"},
    ),
    "tsconfig: the reference that includes the importer": (
        {"tsconfig.json": {"files": [], "references": [{"path": "./tsconfig.node.json"}, {"path": "./tsconfig.app.json"}, {"path": "."}]},
         "tsconfig.node.json": aliases({"env": ["tools/env"]}, include=["tools"]), "tsconfig.app.json": aliases({"env": ["src/config/env"]}, include=["src/**/*.ts"])},
        "tools/env.ts src/config/env.ts", "src/main.ts", {"env": "src/config/env.ts"},
    ),
    "workspace: exports": (
        {"ui/package.json": {"name": "@acme/ui", "exports": {".": {"types": "./all.d.ts", "import": {"default": "./all.ts"}}, "./forms": ["./gone.ts", "./parts/form.ts"], "./icons/*": "./art/*.tsx"}}},
        "ui/all.d.ts ui/all.ts ui/parts/form.ts ui/art/star.tsx", "app/main.ts",
        {"@acme/ui": "ui/all.ts", "@acme/ui/forms": "ui/parts/form.ts", "@acme/ui/icons/star": "ui/art/star.tsx"},
    ),
    "workspace: entries that are not built": (
        {"a/package.json": {"name": "a", "main": "dist/cjs/start.js"}, "b/package.json": {"name": "b", "exports": {"./*": "./made/*.mjs"}},
         "b/tsconfig.json": {"compilerOptions": {"outDir": "made", "rootDir": "code"}}, "c/package.json": {"name": "c"}},
        "a/src/start.ts a/src/index.ts a/src/deep/x.ts b/code/y.ts c/src/index.ts", "app/main.ts",
        {"a": "a/src/start.ts", "a/dist/deep/x": "a/src/deep/x.ts", "b/y": "b/code/y.ts", "c": "c/src/index.ts"},
    ),
    "workspace: a version means the registry unless the package is a member": (
        {"package.json": {"workspaces": ["packages/*"], "dependencies": {"kit": "^1", "vue": "^3", "renamed": "file:tools/x"}},
         "packages/kit/package.json": {"name": "kit"}, "demo/package.json": {"name": "vue"}},
        "packages/kit/index.js demo/index.js tools/x/index.js", "main.js", {"kit": "packages/kit/index.js", "vue": "", "renamed": "tools/x/index.js"},
    ),
    "package.json: imports": (
        {"package.json": {"imports": {"#db": {"node": "./server/store.js"}, "#own/*": "./dist/parts/*.js"}}},
        "server/store.js src/parts/a.ts", "src/main.ts", {"#db": "server/store.js", "#own/a": "src/parts/a.ts"},
    ),
    "go: go.mod": (
        {"go.mod": 'module "example.org/shop" // ours\n\nreplace (\n\tother.org/money v1.0.0 => ./forks/money\n\tother.org/x => other.org/y v1.0.0\n)\n'},
        "shop.go store.go store/a.go store/b.go store/a_test.go forks/money/coin/c.go proto/p.go", "cmd/main.go",
        {"example.org/shop/store": "store/a.go store/b.go", "example.org/shop": "shop.go store.go", "other.org/money/coin": "forks/money/coin/c.go", "google.golang.org/protobuf/proto": ""},
    ),
    "go: go.work chooses between modules of one name": (
        {"go.work": "use (\n ./app\n ./new\n)\n", "app/go.mod": "module app\n", "new/go.mod": "module x.org/lib\n", "attic/go.mod": "module x.org/lib\n"},
        "new/l.go attic/l.go", "app/main.go", {"x.org/lib": "new/l.go"},
    ),
    "go: no manifest": ({}, "store/a.go internal/web/w.go fmt/f.go", "main.go", {"x.org/shop/store": "store/a.go", "x.org/shop/internal/web": "internal/web/w.go", "fmt": ""}),
    "php: PSR-4": (
        {"composer.json": {"autoload": {"psr-4": {"Shop\\": ["app/", "more"], "Shop\\Old\\": "legacy"}}, "autoload-dev": {"psr-4": {"Tests\\": "tests/"}}}},
        "app/Http/Request.php more/Cart.php legacy/Till.php tests/Base.php app/boot.php", "app/Kernel.php",
        {"Shop/Cart": "more/Cart.php", "Shop/Old/Till": "legacy/Till.php", "Tests/Base": "tests/Base.php", "Illuminate/Http/Request": "", "./boot.php": "app/boot.php"},
    ),
    "php: no manifest": (
        {"app/Http/Request.php": "<?php\nnamespace App\\Http;\n", "lib/Cart.php": "<?php namespace Shop\\Orders;\n"},
        "", "index.php", {"App/Http/Request": "app/Http/Request.php", "Illuminate/Http/Request": "", "Shop/Orders/Cart": "lib/Cart.php"},
    ),
    "python: the standard library is not a package's module": (
        {}, "pkg/__init__.py pkg/json.py pkg/logging/__init__.py pkg/logging/config.py pkg/tools.py", "pkg/main.py",
        {"json": "", "logging": "", "logging/config": "", "tools": "", "./json": "pkg/json.py", "pkg/json": "pkg/json.py", "./": "pkg/__init__.py"},
    ),
    "python: nor that of a package without __init__.py": ({}, "pkg/json.py", "pkg/main.py", {"json": "", "pkg/json": "pkg/json.py"}),
    "python: a script's folder, and src": ({}, "scripts/helper.py src/shop/__init__.py", "scripts/run.py", {"helper": "scripts/helper.py", "shop": "src/shop/__init__.py"}),
    "python: the folder of manage.py": (
        {}, "site/manage.py site/core/mail.py site/profile/__init__.py site/profile/models.py", "site/core/views.py",
        {"core/mail": "site/core/mail.py", "django/core/mail": "", "profile/models": "site/profile/models.py"},
    ),
    "python: a declared library is not a subpackage of its name": (
        {"requirements.txt": "Celery==5.4\n"}, "manage.py shop/__init__.py shop/celery/schedules.py shop/users/models.py", "shop/tasks.py",
        {"celery/schedules": "", "users/models": "shop/users/models.py"},
    ),
    "python: a package in a folder of another name": (
        {"pyproject.toml": '[tool.setuptools.package-dir]\n"acme.cli" = "commands"\n'}, "commands/run.py", "tests/test_a.py", {"acme/cli/run": "commands/run.py"},
    ),
    **{
        f"python: {tool}": ({name: text}, "code/shop/__init__.py", "tests/test_a.py", {"shop": "code/shop/__init__.py"})
        for tool, name, text in (
            ("setuptools", "pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["code"]'),
            ("setup.cfg", "setup.cfg", "[options]\npackage_dir =\n  = code\n"),
            ("poetry", "pyproject.toml", '[tool.poetry]\npackages = [{include = "shop", from = "code"}]'),
            ("hatch", "pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["code/shop"]'),
            ("pdm", "pyproject.toml", '[tool.pdm.build]\npackage-dir = "code"'),
            ("flit, in another project", "code/pyproject.toml", '[tool.flit.module]\nname = "shop"'),
        )
    },
    "rust: crate, self and super": (
        {"Cargo.toml": '[package]\nname = "shop"'}, "src/lib.rs src/prices.rs src/cart/mod.rs src/cart/line.rs src/cart/line/tax.rs src/cart/total.rs", "src/cart/line.rs",
        {"crate": "src/lib.rs", "crate/prices": "src/prices.rs", "crate/cart": "src/cart/mod.rs", "super": "src/cart/mod.rs", "super/total": "src/cart/total.rs",
         "super/super/prices": "src/prices.rs", "self/tax": "src/cart/line/tax.rs", "tax": "src/cart/line/tax.rs", "crate/prices/Price": "", "std/prices": ""},
    ),
    "rust: a binary is a crate of its own": (
        {"Cargo.toml": '[package]\nname = "my-shop"'}, "src/lib.rs src/config.rs src/bin/till/main.rs src/bin/till/config.rs", "src/bin/till/app.rs",
        {"crate/config": "src/bin/till/config.rs", "my_shop/config": "src/config.rs"},
    ),
    "rust: a workspace": (
        {"Cargo.toml": '[workspace.dependencies]\ncash = {path = "money", package = "shop-money"}', "money/Cargo.toml": '[package]\nname = "shop-money"\n[lib]\npath = "root.rs"'},
        "money/root.rs money/coin.rs tests/common/mod.rs", "tests/pay.rs",
        {"cash": "money/root.rs", "shop_money/coin": "money/coin.rs", "self/common": "tests/common/mod.rs"},
    ),
    "dart: pubspec names": (
        {"app/pubspec.yaml": "name: shop\n", "shared/pubspec.yaml": "name: common\n"}, "app/lib/cart.dart app/lib/http.dart shared/lib/cart.dart", "app/lib/main.dart",
        {"shop/lib/cart.dart": "app/lib/cart.dart", "common/lib/cart.dart": "shared/lib/cart.dart", "http/lib/http.dart": "", "./cart.dart": "app/lib/cart.dart", "dart:io": ""},
    ),
    "dart: no manifest": ({}, "lib/cart.dart", "lib/main.dart", {"shop/lib/cart.dart": "lib/cart.dart"}),
    "java: classes and packages": (
        {}, "src/main/java/a/b/Cart.java src/main/java/a/b/Line.java src/main/java/util/List.java plain/c/d/Till.java", "src/main/java/a/App.java",
        {"a/b/Cart": "src/main/java/a/b/Cart.java", "a/b": "src/main/java/a/b/Cart.java src/main/java/a/b/Line.java", "java/util/List": "", "org/x/a/b/Cart": "", "c/d/Till": "plain/c/d/Till.java"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_files(case, modules):
    manifests, paths, importer, expected = CASES[case]
    found = modules(manifests, f"{paths} {importer}")
    assert answers(found, importer, expected) == expected
    assert found.notes == []


def test_files_that_need_no_import(modules):
    found = modules(
        {
            "composer.json": {"autoload": {"psr-4": {"Shop\\": ["app", "more"]}}},
            "lib/cart.dart": "library cart;\npart 'src/line.dart';\npart 'total.dart';\n",
            "lib/src/line.dart": "part of '../cart.dart';\n",
            "lib/total.dart": "part of cart;\n",
        },
        "s/a.go s/b.go s/a_test.go app/A.php more/B.php app/Http/C.php lib/other.dart x/a.py x/b.py "
        "src/main/java/a/A.java src/test/java/a/ATest.java other/src/main/java/a/B.java",
    )
    library = "lib/cart.dart lib/src/line.dart lib/total.dart"
    expected = {
        "s/a.go": "s/a.go s/b.go",
        "s/a_test.go": "s/a.go s/a_test.go s/b.go",
        "app/A.php": "app/A.php more/B.php",
        "src/test/java/a/ATest.java": "src/main/java/a/A.java src/test/java/a/ATest.java",
        **dict.fromkeys(library.split(), library),
        "lib/other.dart": "",
        "x/a.py": "",
    }
    assert {path: " ".join(sorted(found.package(path))) for path in expected} == expected


def test_folders_without_a_file(modules):
    found = modules(
        {"composer.json": {"autoload": {"psr-4": {"Acme\\Shop\\": "app"}}}},
        "space/inner/a.py pkg/__init__.py logging/x.py app/Http/C.php src/lib.rs src/inline/a.rs",
    )
    asked = {
        "main.py": "space space/inner ./space pkg logging requests",
        "index.php": "Acme Acme/Shop/Http Acme/Shop/Gone Illuminate",
        "src/lib.rs": "crate/inline crate crate/gone std",
    }
    folders = [module for path in asked for module in asked[path].split() if found.is_folder(path, module)]
    assert folders == ["space", "space/inner", "./space", "Acme", "Acme/Shop/Http", "crate/inline"]


WEB = ("src/main.ts", "@/lib/db", "src/lib/db.ts")


@pytest.mark.parametrize(
    ("manifests", "question", "cause"),
    [
        ({"tsconfig.json": '{"compilerOptions": '}, WEB, "tsconfig.json is not valid JSON (line 1"),
        ({"tsconfig.json": "[]"}, WEB, "tsconfig.json does not hold keys and values"),
        ({"tsconfig.json": "[" * 100_000}, WEB, "tsconfig.json is nested too deeply"),
        ({"tsconfig.json": {"extends": "./a"}, "a.json": {"extends": "./tsconfig.json"}}, WEB, "a.json extends itself through tsconfig.json"),
        ({"tsconfig.json": {"extends": "./gone.json"}}, WEB, "tsconfig.json extends ./gone.json, which is not in the repository"),
        ({"package.json": "<<<<<<< HEAD"}, WEB, "package.json is not valid JSON"),
        ({"go.mod": "go 1.22\n"}, ("main.go", "x.org/shop/store", "store/a.go"), "go.mod has no `module` line"),
        ({"go.mod": "module x.org/shop\nrequire (\n"}, ("main.go", "x.org/shop/store", "store/a.go"), "go.mod is not valid go.mod syntax (the `require` block"),
        ({"composer.json": "{"}, ("index.php", "App/Models/User", "app/Models/User.php"), "composer.json is not valid JSON"),
        ({"pyproject.toml": "[tool"}, ("main.py", "shop/cart", "code/shop/cart.py"), "pyproject.toml is not valid TOML"),
        ({"my-kit/Cargo.toml": "name = "}, ("src/main.rs", "my_kit", "my-kit/src/lib.rs"), "my-kit/Cargo.toml is not valid TOML"),
        ({"pubspec.yaml": "name: [shop"}, ("lib/main.dart", "shop/lib/cart.dart", "lib/cart.dart"), "pubspec.yaml is not valid YAML"),
    ],
)  # fmt: skip
def test_a_broken_manifest_is_named_and_paths_stand_in(manifests, question, cause, modules):
    importer, module, target = question
    found = modules(manifests, f"{importer} {target}")
    [note] = found.notes
    assert note.startswith(cause) and note.endswith("matched by their paths instead.")
    assert found.files(importer, module) == [target]


def test_a_base_that_a_tool_makes_and_a_broken_fixture_need_no_note(modules):
    manifests = {"tsconfig.json": {"extends": ["./.nuxt/tsconfig.json", "@tsconfig/node20"]}, "tests/package.json": "{"}
    assert modules(manifests, "a.ts").notes == []


@pytest.mark.parametrize("wrong", [None, 3, "", [[], 3, {}], {"": None, "*": 3, ".": [3]}])
def test_values_of_the_wrong_type_count_as_missing(wrong, modules):
    def fields(names):
        return dict.fromkeys(names.split(), wrong)

    found = modules(
        {
            "tsconfig.json": {**fields("extends references include"), "compilerOptions": fields("paths baseUrl outDir")},
            "package.json": fields("name imports workspaces dependencies"),
            "kit/package.json": {"name": "kit", **fields("exports main module types")},
            "composer.json": {"autoload": fields("psr-4 classmap"), "autoload-dev": wrong},
            "pubspec.yaml": json.dumps({"name": [wrong]}),
            "pyproject.toml": "[tool]\npoetry = 3\nhatch = []\n[tool.setuptools]\npackage-dir = {a = 3}\npackages = 3",
            "Cargo.toml": "package = 3\nbin = [3]\nlib = []\ntarget = {a = 3}\ndependencies = {kit = 3}",
        },
        "kit/index.ts src/db.ts a/B.php lib/a.dart a/b.py src/lib.rs",
    )  # fmt: skip
    assert found.files("main.ts", "kit") == ["kit/index.ts"]
    assert found.files("main.ts", "#/db") == ["src/db.ts"]
    assert found.files("index.php", "a/B") == ["a/B.php"]
    assert found.files("main.py", "a/b") == ["a/b.py"]
    assert found.files("main.dart", "shop/lib/a.dart") == ["lib/a.dart"]
    assert found.files("src/lib.rs", "kit") == []
    assert found.notes == []


def test_the_digest_follows_what_answers_depend_on(make_repo):
    files = {"tsconfig.json": {"extends": "./base.json"}, "base.json": {}, "a.ts": "1", "A.php": "<?php\n", "a.dart": "\n\n", "b.dart": "\n\n"}  # fmt: skip
    repo = make_repo(files, git=False)

    def changes_with(edit):
        before = repo.codebase().modules.digest
        return repo.write(edit).codebase().modules.digest != before

    assert not changes_with({"a.ts": "22", "data.json": {}, "A.php": "<?php\necho 1;", "a.dart": "var a;"})
    assert changes_with({"base.json": aliases({})})
    assert changes_with({"b.ts": "1"})
    assert changes_with({"A.php": "<?php\nnamespace Shop;"})
    assert changes_with({"a.dart": "part 'b.dart';"})


SHOP = {
    "app.js": """
        const { run } = require("store");
        const app = require("express")();
        app.get("/orders", (req, res) => res.json(run(req.query.name)));
        """,
    "safe.js": "exports.run = (name) => db.query('SELECT * FROM orders WHERE name = ?', [name]);\n",
    "unsafe.js": "exports.run = (name) => db.query(`SELECT * FROM orders WHERE name = '${name}'`);\n",
}


def stores_with(module):
    return {"jsconfig.json": {"extends": "./aliases.json"}, "aliases.json": aliases({"store": [module]})}


def test_an_edited_manifest_changes_cached_results(make_repo):
    repo = make_repo(SHOP | stores_with("./safe"))

    def rules():
        workspace = Workspace.open(repo.root)
        codebase, prompt = workspace.codebase, "Review the security of the orders route in app.js"
        request = Request(prompt, find_focus(prompt, codebase))
        template = workspace.templates.templates[workspace.templates.defaults["security"]]
        outcome = run_agent("security", template, request, codebase, True)
        return [finding.rule for finding in outcome.report.findings]

    assert "sql-injection" not in rules()
    repo.write(stores_with("./unsafe"))
    assert "sql-injection" in rules()


def test_an_earlier_commit_is_read_with_its_own_manifests(make_repo):
    repo = make_repo(SHOP | stores_with("./unsafe")).write(stores_with("./safe"))
    workspace = Workspace.open(repo.root)
    # Unlike Security, Performance asks for no configuration file. The earlier audit must have them all the same.
    taken = []
    moved = workspace.codebase.at
    workspace.codebase.at = lambda snapshot: taken.append(snapshot) or moved(snapshot)
    findings_at("HEAD", workspace.codebase, workspace.settings, ["performance"], True)
    assert {"jsconfig.json", "aliases.json"} <= set(taken[0].files)
    known = findings_at("HEAD", workspace.codebase, workspace.settings, ["security"], True)
    assert "sql-injection" in [finding.rule for finding in known]


def test_audits_briefs_and_symbols_name_a_broken_manifest_on_every_run(make_repo, cli, server):
    repo = make_repo(SHOP | {"jsconfig.json": "{"})
    for command in (("audit", "--only", "security"), ("ask", "Fix a typo in app.js"), ("ask", "@repo.symbol name:run")):
        for _ in range(2):
            notes = cli(*command, "--repo", repo, "--format", "json").json()["notes"]
            assert [note for note in notes if note.startswith("jsconfig.json is not valid JSON")], command


def test_a_folder_that_is_a_package_is_imported_by_its_name(make_repo):
    files = {"__init__.py": "", "models.py": "", "views.py": "", "api/orders.py": ""}
    modules = make_repo(files, name="shop", git=False).codebase().modules
    assert modules.files("api/orders.py", "shop/models") == ["models.py"]
    assert modules.files("api/orders.py", "shop") == ["__init__.py"]
    assert modules.files("api/orders.py", "flask/views") == []

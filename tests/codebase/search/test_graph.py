import pytest

from hybridflow.codebase.search.graph import Graph

FILES = {
    "shop/urls.py": "from shop import views\n\nurlpatterns = [path('cart/', views.cart)]\n",
    "shop/views.py": "from shop.carts import total\n\n\ndef cart(request):\n    return render(request, 'shop/cart.html', total())\n",
    "shop/carts.py": "from shop.taxes import Base, vat\n\n\nclass Cart(Base):\n    pass\n\n\ndef total():\n    return vat()\n",
    "shop/taxes.py": "class Base:\n    pass\n\n\ndef vat():\n    return 1\n",
    "shop/unrelated.py": "def vat():\n    return 'shop/cart'\n\n\nx = vat()\n",
    "scripts/close_day.py": "from shop.taxes import vat\n\nvat()\n",
    "templates/shop/cart.html": "{% extends 'base.html' %}\n<script src=\"{% static 'js/cart.js' %}\"></script>\n",
    "templates/base.html": "<html></html>\n",
    "static/js/cart.js": "let open = true;\n",
    "tests/test_carts.py": "def test_page(client):\n    client.get('/cart/')\n",
    "tests/test_money.py": "from shop.taxes import vat\n\n\ndef test_vat():\n    assert vat()\n",
}


@pytest.fixture
def codebase(make_repo):
    return make_repo(FILES).codebase()


@pytest.mark.parametrize(
    ("path", "links"),
    [
        ("shop/urls.py", {("routes to", "shop/views.py", 3), ("uses", "shop/views.py", 3)}),
        ("shop/views.py", {("calls", "shop/carts.py", 5), ("renders", "templates/shop/cart.html", 5)}),
        ("shop/carts.py", {("extends", "shop/taxes.py", 4), ("calls", "shop/taxes.py", 9)}),
        ("templates/shop/cart.html", {("renders", "templates/base.html", 1), ("loads", "static/js/cart.js", 2)}),
        ("tests/test_carts.py", {("tests", "shop/carts.py", 2)}),
        ("tests/test_money.py", {("tests", "shop/taxes.py", 5)}),
        ("shop/unrelated.py", set()),
    ],
)
def test_a_files_links(codebase, path, links):
    assert {(link.kind, link.target, link.line) for link in Graph(codebase).out(path)} == links


@pytest.mark.parametrize(
    ("path", "sources"),
    [
        ("shop/taxes.py", {"shop/carts.py", "scripts/close_day.py", "tests/test_money.py"}),
        ("templates/shop/cart.html", {"shop/views.py"}),
        ("static/js/cart.js", {"templates/shop/cart.html"}),
    ],
)
def test_links_are_found_from_their_other_end(codebase, path, sources):
    assert {link.source for link in Graph(codebase).into(path)} == sources


def test_routes_and_scripts_reach_a_function_through_its_callers(codebase):
    ways = Graph(codebase).ways_in("shop/taxes.py", codebase.outline("shop/taxes.py").symbols[1])
    assert [(way.path, way.line, [each.name for each in way.chain]) for way in ways] == [
        ("scripts/close_day.py", 3, ["vat"]),
        ("shop/urls.py", 3, ["total", "vat"]),
    ]


def test_a_librarys_class_is_not_the_projects_own_of_that_name(make_repo):
    files = {
        "app/Http/Request.php": "<?php\nnamespace Shop\\Http;\nclass Request {}",
        "app/A.php": "<?php use Illuminate\\Http\\Request;",
        "app/B.php": "<?php use Shop\\Http\\Request;",
    }
    imports = make_repo(files).codebase().imports
    assert [imports.imported_by(path) for path in ("app/A.php", "app/B.php")] == [set(), {"app/Http/Request.php"}]


@pytest.mark.parametrize(
    ("home", "definition", "ours", "theirs"),
    [
        ("mail/send.go", "package mail\nfunc SendNote() {}", 'package a\nimport m "x.dev/app/mail"\nfunc f() { m.SendNote() }', 'package a\nimport m "other.dev/push"\nfunc f() { m.SendNote() }'),
        ("mail/send.js", "module.exports = class M { static sendNote() {} }", "const m = require('../mail/send');\nm.sendNote();", "const m = require('push');\nm.sendNote();"),
        ("mail/send.ts", "export function sendNote() {}", "import * as m from '../mail/send';\nm.sendNote();", "import m from 'push';\nm.sendNote();"),
        ("mail/send.py", "def send_note(): ...", "import mail.send as m\nm.send_note()", "import push as m\nm.send_note()"),
    ],
)  # fmt: skip
def test_a_modules_alias_says_whose_function_is_called(make_repo, home, definition, ours, theirs):
    suffix = home.rpartition(".")[2]
    codebase = make_repo({home: definition, f"a/ours.{suffix}": ours, f"b/theirs.{suffix}": theirs}).codebase()
    graph, symbol = Graph(codebase), codebase.outline(home).symbols[-1]
    assert [user.path for user in codebase.uses.users(home, symbol)] == [f"a/ours.{suffix}"]
    assert [link.source for link in graph.into(home, (symbol,))] == [f"a/ours.{suffix}"]

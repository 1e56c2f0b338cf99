import pytest

from hybridflow.codebase.semantic.sources import Definition


@pytest.fixture
def uses_of(make_repo, cli):
    """The sure and the possible uses that `@repo.symbol` lists for the first definition of a name."""

    def ask(files, name):
        reply = cli("ask", f"@repo.symbol name:{name}", "--repo", make_repo(files), "--format", "json").json()
        first = reply["result"]["data"]["definitions"][0]
        return tuple([f"{use['path']}:{use['line']}" for use in first[kind]] for kind in ("uses", "possible_uses"))

    return ask


def test_a_use_is_found_through_barrels_of_any_depth(uses_of):
    barrels = {f"b{level}/index.ts": f"export * from '../b{level + 1}';" for level in range(400)}
    files = {
        "b400/index.ts": "export { badgeColour } from './colour';",
        "b400/colour.ts": "export function badgeColour() {}",
        "profile.ts": "import { badgeColour } from './b0';\nbadgeColour();",
    }
    assert uses_of(barrels | files, "badgeColour") == (["profile.ts:2"], [])


@pytest.mark.parametrize(
    "files",
    [
        {"a.ts": "export function shorten() {}", "c.ts": "import { shorten as clip } from './a';\nclip();"},
        {"a.ts": "function shorten() {}\nexport { shorten as cut };", "c.ts": "import { cut as clip } from './a';\nclip();"},
        {"a.ts": "export default function shorten() {}", "c.ts": "import clip from './a';\nclip();"},
        {"a.ts": "export default function shorten() {}", "b.ts": "export { default as cut } from './a';", "c.ts": "import { cut } from './b';\ncut();"},
        {"a.js": "module.exports = function shorten() {};", "c.js": "const clip = require('./a');\nclip();"},
        {"a.py": "def shorten(): ...", "b.py": "from a import shorten as cut", "c.py": "from b import cut\ncut()"},
        {"a.py": "def shorten(): ...", "c.py": "def f():\n    from a import shorten as cut; cut()"},
    ],
    ids=["import", "export", "default", "default in a barrel", "commonjs", "python", "inside a function"],
)  # fmt: skip
def test_a_use_is_found_under_another_name(uses_of, files):
    assert uses_of(files, "shorten") == ([f"{list(files)[-1]}:2"], [])


@pytest.mark.parametrize("name", ["t", "db", "_", "$t"])
def test_a_name_may_be_short(uses_of, name):
    files = {"a.js": f"export function {name}() {{}}", "b.js": f"import {{ {name} }} from './a';\n{name}();"}
    assert uses_of(files, name) == (["b.js:2"], [])


def test_what_cannot_be_resolved_is_a_possible_use_and_what_means_something_else_is_none(uses_of):
    files = {
        "a.py": "class Base:\n    def send(self):\n        return 1\nclass Mail(Base):\n    def send(self):\n        return 2",
        "b.py": """
            import socket
            from a import Base, Mail
            def f(mail: Mail, base: Base, anything, wire: socket.socket):
                mail.send()
                base.send()
                anything.send()
                wire.send()
                getattr(mail, "send")
            """,
        "templates/page.html": "<p>\n{{ mail.send }}",
    }
    assert uses_of(files, "Mail.send") == (["b.py:4"], ["b.py:5", "b.py:6", "b.py:8", "templates/page.html:2"])


def test_an_import_through_an_alias_that_no_manifest_explains_is_a_possible_use(uses_of):
    files = {
        "src/deep/money.js": "export function charge() {}",
        "app.js": "import { charge } from 'Lib/money';\ncharge();",
    }
    assert uses_of(files, "charge") == ([], ["app.js:2"])


def test_a_method_that_is_assigned_is_found_by_its_class(uses_of):
    files = {
        "note.js": "class Note {}\nNote.parse = function () {};\nexport default Note;",
        "app.js": "import Note from './note';\nNote.parse();\nJSON.parse();",
    }
    assert uses_of(files, "Note.parse")[0] == ["app.js:2"]


def test_the_text_says_how_many_uses_are_only_possible(make_repo, cli):
    repo = make_repo({"a.py": "class Mail:\n    def send(self): ...\ndef f(thing):\n    thing.send()"})
    assert "1 possible use, where the name was not resolved" in cli("ask", "@repo.symbol name:send", "--repo", repo).out


def test_an_answer_does_not_depend_on_what_was_asked_before(make_repo):
    source = """
        class Leaf:
            def touch(self): ...
        def even(n):
            return odd(n) if n else Leaf()
        def odd(n):
            return even(n)
        even(1).touch()
        odd(1).touch()
        """
    repo, questions = make_repo({"a.py": source}), [(7, "even().touch"), (8, "odd().touch")]
    for order in questions, questions[::-1]:
        resolver = repo.codebase().resolver
        assert [[at.symbol.name for at in resolver.resolve("a.py", *asked).known] for asked in order] == [["touch"]] * 2


def test_a_value_at_the_end_of_a_very_long_chain_is_a_possible_use(make_repo):
    steps = "".join(f"v{number + 1} = v{number}\n" for number in range(2000))
    codebase = make_repo(
        {"a.py": f"class Leaf:\n    def touch(self): ...\nv0 = Leaf()\n{steps}v2000.touch()"}
    ).codebase()
    found = codebase.uses.of(Definition("a.py", codebase.outline("a.py").symbols[1]))
    assert (found.sure, [user.use.line for user in found.possible]) == ([], [2004])


@pytest.mark.parametrize(("name", "is_followed"), [("sendInvoice", True), ("send", False), ("indexOf", False)])
def test_a_lone_namesake_is_followed_only_when_its_name_says_much(make_repo, name, is_followed):
    resolver = (
        make_repo({"a.js": f"class Mail {{ {name}() {{}} }}\nfunction f(thing) {{ thing.{name}(); }}"})
        .codebase()
        .resolver
    )
    assert [certainty for _, certainty in resolver.resolve("a.js", 2, f"thing.{name}").targets] == ["by name"]
    assert (resolver.definition("a.js", 2, f"thing.{name}") is not None) == is_followed


def test_a_constructor_is_used_where_its_class_is_called(uses_of):
    files = {
        "Visit.java": "class Visit { Visit() {} }",
        "Desk.java": "class Desk {\n  Visit last;\n  void book() { Visit visit = new Visit(); }\n}",
    }
    assert uses_of(files, "Visit.Visit")[0] == ["Desk.java:3"]

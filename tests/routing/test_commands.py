import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.config.assistant import Definition
from hybridflow.config.errors import InputError
from hybridflow.routing import command_kind, extract_command, is_command, parse_parameters, route


@pytest.mark.parametrize(
    "prompt",
    [
        "/srv/app/main.py:12 crashes",
        "/api/users returns 500",
        "/main.py is slow",
        "/tmp is full",
        "/worker:12 hangs",
        "// a comment",
        "/ 2 is wrong here",
        "@property is missing",
        "@pytest.fixture is never called",
        '@repo.get("/x") fails',
        "@src/main.py has a bug",
        "@README.md",
        "@repo.py is too long",
        "@jane.doe note: the export is broken",
        "@jane.doe https://example.invalid/a is down",
        "Please run @repo.search query:x",
        "Use the search tool to find the cart",
    ],
)
def test_these_are_messages(prompt):
    assert (is_command(prompt), command_kind(prompt), extract_command(prompt)) == (False, "message", None)


@pytest.mark.parametrize(
    ("prompt", "name", "arguments"),
    [
        ("/help", "help", ""),
        ("\n /my-plugin:do-it  it's here\n  and here ", "my-plugin:do-it", "it's here\n  and here"),
        ('/plan\n"unclosed', "plan", '"unclosed'),
    ],
)
def test_a_slash_command_keeps_its_arguments(prompt, name, arguments):
    command = extract_command(prompt)
    assert (command_kind(prompt), command.name, command.arguments) == ("slash", name, arguments)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("a:5 b:-1.5e3 c:true d:null", {"a": 5, "b": -1500.0, "c": True, "d": None}),
        ('a:"5" b:007 c:1.2.3 d:True e:1e999', {"a": "5", "b": "007", "c": "1.2.3", "d": "True", "e": "1e999"}),
        ("who:o'brien url:https://a.invalid/b:c", {"who": "o'brien", "url": "https://a.invalid/b:c"}),
        ('a:"one\ntwo"\n  dry-run:false', {"a": "one\ntwo", "dry-run": False}),
        (r'a:"C:\new\d+ \\ \"x\"" b:""', {"a": r'C:\new\d+ \ "x"', "b": ""}),
        ('a:[1, "b c"] b:{"c": true} c:[id].tsx', {"a": [1, "b c"], "b": {"c": True}, "c": "[id].tsx"}),
    ],
)
def test_parameters(text, expected):
    parsed = extract_command(f"@my-server.do-it {text}").parameters
    assert json.dumps(parsed) == json.dumps(parse_parameters(text)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ('@repo.search query:"open', "the quote after query: is not closed"),
        ('@unknown.tool query:"open \\"', "is not closed"),
        ("@repo.search the cart", "'the' is no parameter"),
        ("@known.tool query: cart", "'query:' is no parameter"),
        ('@repo.search query:"a"b', "text follows the closing quote"),
        ("@repo.search query:a query:b", "given twice"),
    ],
)
def test_malformed_parameters_are_an_error(prompt, cause):
    assert command_kind(prompt, ["known"]) == "mcp"
    with pytest.raises(InputError, match=cause):
        extract_command(prompt, ["known"])


SCALARS = (
    st.text()
    | st.booleans()
    | st.none()
    | st.integers(-(10**17), 10**17)
    | st.floats(allow_nan=False, allow_infinity=False)
)
KEYS = st.from_regex(r"[a-z_][a-zA-Z0-9_-]{0,8}", fullmatch=True)


@given(
    st.dictionaries(KEYS, SCALARS | st.lists(SCALARS) | st.dictionaries(st.text(), SCALARS)),
    st.sampled_from([" ", "\n", " \t "]),
)
def test_parameters_survive_being_written_and_read(parameters, space):
    def written(value):
        return (
            '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"' if isinstance(value, str) else json.dumps(value)
        )

    prompt = space.join(["@server.tool", *(f"{key}:{written(value)}" for key, value in parameters.items())])
    assert json.dumps(extract_command(prompt).parameters) == json.dumps(parameters)


@given(st.text(st.sampled_from('@/.:"\\ \na1[{-'), max_size=30))
def test_any_text_is_a_message_a_command_or_a_clear_error(text):
    try:
        command = extract_command(f"@repo.a {text}")
    except InputError as error:
        assert str(error).startswith("@repo.a: ")
    else:
        assert command.name == "repo.a"
    assert command_kind(text) in ("message", "slash", "mcp")


@pytest.mark.parametrize(
    ("prompt", "path", "agents"),
    [
        ("/explore the password reset", "complex", ["explore"]),
        ("/security", "complex", ["security"]),
        ("/research the cart", "research", ["explore", "plan", "pattern", "security", "performance"]),
        ("/prompt-technical --manual How should we refactor all of it?", "simple", []),
        ("/prompt-technical Refactor the --agent flag", "moderate", ["explore", "plan", "pattern"]),
        ("/audit", "simple", []),
    ],
)
def test_a_command_sets_the_route(make_repo, prompt, path, agents):
    chosen = route(prompt, repo=make_repo({"a.py": ""}).root)
    assert (chosen.kind, chosen.path, chosen.agents, chosen.problem) == ("slash", path, agents, None)


@pytest.mark.parametrize(
    ("header", "body", "expanded", "needs_words"),
    [
        ("", "Move $0 to $1", "Move cart to the shop", True),
        ("", "Move $ARGUMENTS[1], $ARGUMENTS[0] and $2", "Move the shop, cart and $2", True),
        ("", "Fix $1", 'cart "the shop"\n\nFix the shop', True),
        ("", r"Charge \$1 and \$ARGUMENTS for $ARGUMENTS", 'Charge $1 and $ARGUMENTS for cart "the shop"', False),
        ("", r"\\$0 $1 \$HOME $what", r"\\cart the shop \$HOME $what", True),
        ("arguments: what where", "Move $what to $where, not $whatever", "Move cart to the shop, not $whatever", False),
        ("arguments: [to, to-do, why] # in order", r"$to-do: $to$why \$to $in", "the shop: cart $to $in", False),
        ("arguments:\n  - what\n  - 'where'", "$where $what", "the shop cart", False),
    ],
)
def test_arguments_are_filled_in_as_claude_code_does(header, body, expanded, needs_words):
    command = Definition.parse("a.md", f"---\nname: a\n{header}\n---\n{body}")
    assert (command.expanded('cart "the shop"'), command.needs_words) == (expanded, needs_words)


def test_the_repositorys_commands_and_skills_are_expanded_and_scored(make_repo, tmp_path):
    (tmp_path / "secret.md").write_text("Refactor it")
    repo = make_repo(
        {
            ".gitignore": ".claude",
            ".claude/commands/team/tidy.md": "\ufeff---\r\ndescription: a: b\r\n---\r\nRefactor $1, not $0, for $100.".encode(),
            ".claude/skills/ship/SKILL.md": "---\nname: ship\n---\nImplement $ARGUMENTS. !`touch ran`",
            ".claude/commands/plain.md": "/audit it",
        }
    )
    (repo.root / ".claude/commands/leak.md").symlink_to(tmp_path / "secret.md")
    for prompt, task, base in (
        ('/team:tidy carts "the orders"', "Refactor the orders, not carts, for $100.", 5),
        ("/tidy it's all", "Refactor all, not it's, for $100.", 10),
        ("/ship caching $1", "Implement caching $1. !`touch ran`", 7),
        ("/plain now", "now\n\n/audit it", 0),
    ):
        chosen = route(prompt, repo=repo.root)
        assert (chosen.kind, chosen.task, chosen.score.base) == ("slash", task, base)
    assert "/tidy needs arguments" in route("/tidy", repo=repo.root).problem
    assert "no command called /leak" in route("/leak", repo=repo.root).problem


def test_a_url_that_the_repository_serves_is_no_command(shop):
    assert route("/orders returns 500", repo=shop.root).kind == "message"
    assert route("/zeppelins returns 500", repo=shop.root).kind == "slash"

"""Any text at all, and texts made of each format's own pieces, give a result that holds or a clear error."""

import json
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from hybridflow.agents.audit.baseline import read_baseline
from hybridflow.agents.audit.imported.sarif import read_runs
from hybridflow.agents.core.focus.task import read_task
from hybridflow.agents.performance.waste.backtracking import attack_on
from hybridflow.cache.checkout import Source
from hybridflow.codebase.libraries import stack
from hybridflow.codebase.search.query import parse_query, paths_in
from hybridflow.components.delegation.shell import programs
from hybridflow.components.delegation.tools import Grants
from hybridflow.config.agent_templates import AgentTemplates
from hybridflow.config.assistant import Definition
from hybridflow.config.errors import InputError
from hybridflow.config.rules import Rules
from hybridflow.config.settings import Thresholds
from hybridflow.config.specialists import Catalogue
from hybridflow.config.text import decode
from hybridflow.flows.schedules.timing import parse_cron

ANY = st.text(st.characters(exclude_categories=["Cs"]), max_size=6)


def made_of(pieces, most=25):
    return st.lists(st.sampled_from([*pieces.split(), " ", "\n"]) | ANY, max_size=most).map("".join)


def documents(keys):
    """JSON whose names are mostly the format's own, in any place and with any value."""
    names = st.sampled_from(keys.split())
    leaves = st.none() | st.booleans() | st.integers(-2, 300) | st.floats(-9, 9) | names | ANY
    values = st.recursive(
        leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(names, v, max_size=5), max_leaves=14
    )
    return st.dictionaries(names, values, max_size=4)


@given(st.binary(max_size=40), st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0"]))
def test_bytes_are_text_that_can_be_written_again_or_no_text(data, mark):
    text = decode(mark + data)
    assert text is None or text.encode().decode() == text


@given(made_of("--- --- name: tools: disallowedTools: Read Bash( ) , [ ] - # | * $1 $ARGUMENTS \" '"), ANY)
def test_an_agents_header_keeps_all_text_and_cites_its_own_lines(text, arguments):
    for whole in text, f"---\ntools: {text}\n---\n{text}":
        found, lines = Definition.parse("a.md", whole), whole.split("\n")
        assert found.head + found.body == whole
        assert all(lines[entry.line - 1].startswith(name) for name, entry in found.entries.items())
        assert all(tool in lines[line - 1] for tool, line in (Grants.of(found).declared or {}).items())
        assert found.name and isinstance(found.expanded(arguments), str)


@given(made_of("git ls npm sudo if then fi | && ; $( ) ` ' \" \\ <<EOF EOF # A=1 > {"))
def test_a_shell_scripts_programs_stand_on_their_lines(text):
    lines = text.split("\n")
    assert all(program in lines[number] for number, program in programs(lines))


@settings(max_examples=300)
@given(made_of(r"( ) (?: (?= (?<n> [ ] [^ a b - \d \w \ . | * + ? {2,} {1,40} ^ $ \1", most=12))
@example("^(a+)+$")
def test_an_attack_on_a_pattern_repeats_something(pattern):
    attack = attack_on(pattern)
    assert attack is None or attack.repeated


@given(made_of("Add rename to like the ` \" a.py src/b.ts :12 File , line 3 http://x.io/a ``` foo_bar fooBar() don't"))
def test_a_prompt_names_only_paths_that_it_holds(prompt):
    assert all(path.rpartition("/")[2] in prompt for path in paths_in(prompt))
    assert parse_query(prompt) == parse_query(prompt) and read_task(prompt).intent


@given(made_of("https:// ssh:// git@ file:// host :22 :x / @ [ ] ? # %2F team/name .git", most=6))
def test_a_git_address_never_keeps_or_repeats_its_password(rest):
    try:
        assert "hunter2" not in Source.parse(f"https://me:hunter2@{rest}").location
    except InputError as error:
        assert "hunter2" not in str(error)


@given(made_of("* 0 5 61 / - , MON @daily L # ?", most=12))
def test_a_cron_line_is_refused_or_stays_as_it_is(text):
    with suppress(InputError):
        assert parse_cron(parse_cron(text)) == parse_cron(text)


SARIF = "runs results tool driver name rules id ruleId ruleIndex message text locations physicalLocation artifactLocation uri uriBaseId index region startLine snippet level properties tags codeFlows"


@settings(max_examples=150)
@given(documents(SARIF), documents(SARIF), documents(SARIF))
def test_any_sarif_is_read_or_refused(tmp_path, run, result, place):
    file = tmp_path / "log.sarif"
    results = [{"ruleId": "a", "locations": [{"physicalLocation": place}]} | result]
    file.write_text(
        json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": results} | run]})
    )
    with suppress(InputError):
        assert len(read_runs(file)) == 1


@settings(max_examples=200)
@given(
    documents(
        "schema rules id name weight triggers thresholds complex min user_factors risk_multipliers multiplier critical_topics"
        " templates type agent prompt trigger_mappings specialists intents lead sides always_active kind findings"
    )
)
def test_any_rule_file_or_baseline_is_read_or_refused_by_name(tmp_path, document):
    (folder := tmp_path / ".claude/config").mkdir(parents=True, exist_ok=True)
    readers = {
        "complexity-rules.json": lambda: Rules.load(tmp_path, Thresholds()),
        "agent-templates.json": lambda: AgentTemplates.load(tmp_path),
        "specialists.json": lambda: Catalogue.load(tmp_path, tmp_path),
        "baseline.json": lambda: [*read_baseline(folder / "baseline.json"), None],
    }
    for name, read in readers.items():
        (folder / name).write_text(json.dumps(document))
        try:
            assert read()
        except InputError as error:
            assert name in str(error)


@given(
    made_of('{ } [ ] : , = " dependencies require react django gin-gonic/gin laravel/framework flutter ^1.2 >=4 v1.9')
)
def test_a_manifests_frameworks_stand_on_their_lines(make_repo, text):
    names = (
        "package.json",
        "pyproject.toml",
        "requirements.txt",
        "go.mod",
        "composer.json",
        "pubspec.yaml",
        "Cargo.toml",
    )
    codebase = make_repo(dict.fromkeys(names, text.replace("\0", "").encode()), git=False).codebase()
    assert all(codebase.confirms(each.evidence) for each in stack.frameworks(codebase))
